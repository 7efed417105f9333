"""Checking each kind of culling in pixels, beside a control that the check must catch."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from meshcore import Model
from renderer.renderer import Renderer
from renderer.scene.sources import LIVE, BoundsSource
from renderer.verify.trials import TRIALS, Setting

# Odd both ways, since that is where a depth pyramid can lose a row or a column.
_SIZE = (167, 93)
_MOST_VIEWS_FOR_A_CONTROL = 64


@dataclass(frozen=True)
class CullingCheck:
    """The result for one kind of culling."""

    #: "frustum", "shadows", "levels" or "occlusion".
    kind: str
    #: How many views were compared.
    views: int
    #: Pixels that differed from the picture without this culling, over all views. It must be 0.
    pixels_changed: int
    #: Objects, or levels, that this culling left out, over all views.
    left_out: int
    #: Pixels that a deliberately broken version changed. If it is 0, the check saw nothing.
    control_pixels_changed: int

    @property
    def passed(self) -> bool:
        """No pixel changed, although things were culled and the control was caught."""
        return self.pixels_changed == 0 and self.left_out > 0 and self.control_pixels_changed > 0


def verify_culling(
    model: Model | None = None,
    source: BoundsSource | None = None,
    *,
    kinds: Iterable[str] = tuple(TRIALS),
    views: int = 32,
    seed: int = 0,
    renderer: Renderer | None = None,
    on_view: Callable[[], object] | None = None,
) -> list[CullingCheck]:
    """Check frustum, shadow caster, level and occlusion culling in small scenes of their own.

    `kinds` are any of "frustum", "shadows", "levels" and "occlusion", and by default all.

    `model`, under `source`, is the subject of all but the first; without it a block is. A kind gets
    more than `views` views if its control has not shown itself by then. Without a `renderer`, a
    small headless one with MSAA is made for the call.
    """
    if not isinstance(model, Model | None):
        raise TypeError(f"this needs a Model or None, not {type(model).__name__}")
    if not isinstance(views, int) or views < 1:
        raise ValueError(f"views must be a whole number, 1 or more, not {views!r}")
    kinds = list(kinds)
    for unknown in set(kinds) - TRIALS.keys():
        raise ValueError(f"there is no kind of culling {unknown!r}; the kinds are {list(TRIALS)}")
    if renderer is None:
        with Renderer.headless(_SIZE) as own:
            return verify_culling(
                model, source, kinds=kinds, views=views, seed=seed, renderer=own, on_view=on_view
            )

    subject = model if model and model.parts else None
    checks = []
    for kind in kinds:
        setting = Setting(
            renderer, np.random.default_rng(seed), subject, (source or LIVE) if subject else LIVE
        )
        totals, count = np.zeros(3, np.int64), 0
        for compared in islice(TRIALS[kind](setting), max(views, _MOST_VIEWS_FOR_A_CONTROL)):
            totals, count = totals + compared, count + 1
            if on_view and count <= views:
                on_view()
            if count >= views and totals[1:].all():
                break
        checks.append(CullingCheck(kind, count, *totals.tolist()))
    return checks
