"""The settings that need a model: layers of animation, and hidden parts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from meshcore.animation.blending import WHOLE_BODY
from meshcore.arrays import Floats, Ints
from meshcore.model.model import ClipKey
from renderer.api.settings import Settings
from renderer.scene.style_facts import Style
from renderer.scene.table import Restyling
from renderer.scene.table_columns import MAX_LAYERS

ClipKeys = ClipKey | Sequence[ClipKey] | Ints
NodeKeys = int | str | None | Sequence[int | str | None] | Ints


class Character(Settings):
    __slots__ = ()

    def blend(
        self,
        clips: ClipKeys,
        times: ArrayLike,
        weights: ArrayLike,
        under: NodeKeys = None,
        loop: ArrayLike = False,
    ) -> None:
        """Mix a clip over the pose so far, as `Pose.blend` does. `set_pose` drops all such layers.

        `weights` run from 0, which changes nothing, to 1. `under` names a joint: only it and those
        beneath it blend. On a crowd, each is one value or one per instance. There can be 8 layers.
        """
        model, members = self._model, self._members
        indices = self._indices(clips, "clips", model.clip_index)
        seconds = self._clip_times(indices, times, loop)
        shares = self._one_or_each(weights, "weights")
        if not ((shares >= 0) & (shares <= 1)).all():
            worst = shares.ravel()[~((shares >= 0) & (shares <= 1)).ravel()][0]
            raise ValueError(f"weights must be from 0 to 1, not {worst:g}")
        nodes = self._indices(
            under, "under", lambda node: WHOLE_BODY if node is None else model.node_index(node)
        )
        if np.max(self._table.layer_count[members], initial=0) >= MAX_LAYERS:
            raise ValueError(
                f"a pose can have at most {MAX_LAYERS} layers. Call set_pose each frame, which "
                "drops them, before blending again"
            )
        self._table.add_layer(members, (indices, seconds, shares, nodes))

    @property
    def hidden_parts(self) -> frozenset[int]:
        """The parts of a model that are not drawn, as indices into its `parts`.

        Set it to any indices or names. At first it holds those that the file hides.
        """
        return self._hidden_parts(self._style)

    @hidden_parts.setter
    def hidden_parts(self, parts: Sequence[int | str] | frozenset[int]) -> None:
        if isinstance(parts, str | int):
            raise TypeError(f"hidden_parts must be a list of parts, such as [{parts!r}]")
        self._restyle(hidden_parts=frozenset().union(*map(self._parts_named, parts)))

    def hide_part(self, part: int | str, hidden: bool = True) -> None:
        """Hide one part of a model, or show it again. A name means every part that has it."""
        chosen = self._parts_named(part)

        def change(old: Style) -> Style:
            before = self._hidden_parts(old)
            after = before | chosen if hidden else before - chosen
            return old._replace(appearance=old.appearance._replace(hidden_parts=after))

        self._table.restyle(Restyling(self._regrouped(change)))

    def _hidden_parts(self, style: Style) -> frozenset[int]:
        count = len(style.asset.model.parts) if style.asset.model else 0
        return frozenset(
            n for n, is_hidden in enumerate(style.hidden_pieces()[:count]) if is_hidden
        )

    def _parts_named(self, key: int | str) -> frozenset[int]:
        model = self._model
        index = model.part_index(key)
        return frozenset(n for n, part in enumerate(model.parts) if n == index or part.name == key)

    def _play(self, clips: ClipKeys, times: ArrayLike, loop: ArrayLike) -> None:
        indices = self._indices(clips, "clips", self._model.clip_index)
        self._table.play(self._members, indices, self._clip_times(indices, times, loop), None)

    def _clip_times(self, clips: Ints, times: ArrayLike, loop: ArrayLike) -> Floats:
        seconds, model = self._one_or_each(times, "time"), self._model
        if not np.isfinite(seconds).all():
            raise ValueError("time must be a finite number of seconds")
        if isinstance(loop, bool):
            return np.asarray(model.clip_times(clips, seconds, loop=loop))
        wrapped, clamped = (model.clip_times(clips, seconds, loop=way) for way in (True, False))
        return np.where(self._flags(loop, "loop"), wrapped, clamped)

    def _indices(self, keys: Any, name: str, index_of: Callable[[Any], int]) -> Ints:
        """The index of one key for all members, or of one for each."""
        if isinstance(keys, np.ndarray) and keys.ndim == 0:
            keys = keys.item()
        if isinstance(keys, str) or not isinstance(keys, Sequence | np.ndarray) or not self._shape:
            return np.array(index_of(keys))
        if (len(keys),) != self._shape or getattr(keys, "ndim", 1) != 1:
            count = self._shape[0]
            raise ValueError(f"{name} must be one value, or one for each of {count} instances")
        listed = keys.tolist() if isinstance(keys, np.ndarray) else keys
        indices = {key: index_of(key) for key in set(listed)}
        return np.fromiter(map(indices.__getitem__, listed), np.intp, len(listed))
