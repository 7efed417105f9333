"""Levels of detail: several versions of one object, of which exactly one is drawn."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from meshcore import DynamicMesh, Model
from meshcore.arrays import as_numbers, finite_number
from meshcore.model.levels import merged_levels

MAX_LEVELS = 8


class Lod:
    """Up to eight meshes or models, finest first, to add to a scene as one object.

    Give one switch fewer than there are levels, in one of two ways. `distances` ascend, in metres
    from the eye to the nearest point of the bounds. `screen_sizes` descend, each the bounds'
    diameter as a share of the view's height. The bounds are those of all levels together, so one
    measurement picks exactly one level.

    With `hysteresis`, an object keeps its level until it is that share past a switch. Below
    `min_screen_size` nothing is drawn. Models share one pose, which the first one's clips drive,
    so their skeletons must match.
    """

    def __init__(
        self,
        levels: Sequence[DynamicMesh | Model],
        distances: ArrayLike | None = None,
        *,
        screen_sizes: ArrayLike | None = None,
        hysteresis: float = 0.0,
        min_screen_size: float = 0.0,
    ) -> None:
        self._levels = _checked_levels(levels)
        if distances is not None and screen_sizes is not None:
            raise ValueError("give distances or screen_sizes, not both")
        self._is_by_size = screen_sizes is not None
        switches = screen_sizes if self._is_by_size else distances
        self._switches = _checked_switches(switches, self._is_by_size, len(self._levels))
        self._hysteresis = finite_number(hysteresis, "hysteresis")
        if not 0 <= self._hysteresis < 1:
            raise ValueError(f"hysteresis must be from 0 to below 1, not {self._hysteresis:g}")
        self._min_screen_size = finite_number(min_screen_size, "min_screen_size")
        if self._min_screen_size < 0:
            raise ValueError(f"min_screen_size must not be negative, but is {min_screen_size:g}")
        models = {n: level for n, level in enumerate(self._levels) if isinstance(level, Model)}
        self._merged = merged_levels(models) if models else None

    @property
    def levels(self) -> tuple[DynamicMesh | Model, ...]:
        """Finest first."""
        return self._levels

    @property
    def distances(self) -> tuple[float, ...] | None:
        """The metres at which each next level takes over, or None if it goes by screen size."""
        return None if self._is_by_size else self._switches

    @property
    def screen_sizes(self) -> tuple[float, ...] | None:
        """The sizes below which each next level takes over, or None if it goes by distance."""
        return self._switches if self._is_by_size else None

    @property
    def hysteresis(self) -> float:
        """How far past a switch, as a share of it, an object keeps the level that it has."""
        return self._hysteresis

    @property
    def min_screen_size(self) -> float:
        """The share of the view's height below which nothing is drawn."""
        return self._min_screen_size

    def original_parts(self, level: int, part: int | str) -> tuple[int, ...]:
        """The parts of the first model that a part of any level stands for, if any are known.

        A `Hit` counts parts within its level, while `hide_part` and `explain` take these numbers.
        """
        model = dict(enumerate(self._levels)).get(level)
        if not (self._merged and isinstance(model, Model)):
            raise ValueError(
                f"{self!r} has no model at level {level!r}, and only models have parts"
            )
        return tuple(sorted(self._merged.originals(level, model.part_index(part))))

    def __repr__(self) -> str:
        kind = "screen_sizes" if self._is_by_size else "distances"
        return f"<Lod of {len(self._levels)} levels, {kind} {list(self._switches)}>"


def _checked_levels(levels: Sequence[DynamicMesh | Model]) -> tuple[DynamicMesh | Model, ...]:
    if not isinstance(levels, Sequence):
        raise TypeError(f"levels must be a list of meshes or models, not {type(levels).__name__}")
    if not 1 <= len(levels) <= MAX_LEVELS:
        raise ValueError(f"a Lod has from 1 to {MAX_LEVELS} levels, not {len(levels)}")
    for number, level in enumerate(levels):
        if not isinstance(level, DynamicMesh | Model):
            kind = type(level).__name__
            raise TypeError(f"level {number} must be a DynamicMesh or a Model, not {kind}")
    return tuple(levels)


def _checked_switches(given: ArrayLike | None, is_by_size: bool, levels: int) -> tuple[float, ...]:
    if given is None and levels > 1:
        raise ValueError("give distances or screen_sizes, to say where the levels switch")
    name = "screen_sizes" if is_by_size else "distances"
    switches = np.atleast_1d(as_numbers(() if given is None else given, name)).astype(np.float64)
    if switches.shape != (levels - 1,):
        raise ValueError(f"{levels} levels need {levels - 1} {name}, not {switches.tolist()}")
    if not (np.isfinite(switches) & (switches > 0)).all():
        raise ValueError(f"{name} must be finite and above 0, but are {switches.tolist()}")
    if not (np.diff(switches) * (-1 if is_by_size else 1) > 0).all():
        order = "descending" if is_by_size else "ascending"
        raise ValueError(f"{name} must be in {order} order, but are {switches.tolist()}")
    return tuple(switches.tolist())
