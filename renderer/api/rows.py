"""What every handle is underneath: some rows of a scene's table."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from meshcore import Model
from meshcore.arrays import Floats, Ints, as_numbers
from renderer.api.state import SceneState
from renderer.scene.sources import BoundsSource
from renderer.scene.style_facts import Style
from renderer.scene.table import Restyling
from renderer.storage.columns import Column
from renderer.storage.slots import Selection, as_array, grouped

REMOVED = "this object has been removed from its scene"


class Rows:
    """One row. A crowd overrides `_members`, `_all_slots` and `_shape` to stand for many."""

    __slots__ = ("__weakref__", "_born", "_own_slot", "_state", "_table")

    def __init__(self, state: SceneState, slot: int) -> None:
        self._state = state
        self._table = state.table
        self._own_slot = slot
        self._born: int = state.table.born.values.item(slot)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rows) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[SceneState, int, int]:
        return self._state, self._own_slot, self._born

    @property
    def _slot(self) -> int:
        """The slot that settings are read from."""
        if self._table.born.values.item(self._own_slot) != self._born:
            raise ValueError(REMOVED)
        return self._own_slot

    @property
    def _members(self) -> Selection:
        """The slots of the objects that are drawn."""
        return self._slot

    @property
    def _member_slots(self) -> Ints:
        return as_array(self._members)

    @property
    def _all_slots(self) -> Ints:
        """`_members` and `_slot`, ascending."""
        return np.array([self._slot])

    @property
    def _shape(self) -> tuple[int, ...]:
        """The shape of an array with one value for each member."""
        return ()

    @property
    def _style(self) -> Style:
        return self._table.style_of(self._slot)

    @property
    def _model(self) -> Model:
        if (model := self._table.style_of(self._slot).bounding.asset.model) is None:
            raise ValueError("this object is a plain mesh: only models have joints and poses")
        return model

    def _one_or_each(self, values: ArrayLike, name: str, item: tuple[int, ...] = ()) -> Floats:
        array = as_numbers(values, name).astype(np.float64)
        if array.shape not in (item, self._shape + item):
            one = f"{item[0]} numbers" if item else "one value"
            each = f", or that for each of {self._shape[0]} instances" if self._shape else ""
            raise ValueError(f"{name} must be {one}{each}, but has shape {array.shape}")
        return array

    def _flags(self, values: ArrayLike, name: str) -> Floats:
        return self._one_or_each(np.asarray(values, bool).view(np.uint8), name)

    def _reached_by(self, values: Floats, item_ndim: int = 0) -> Selection:
        """One value for all is also kept for instances yet to come."""
        return self._members if values.ndim > item_ndim or not self._shape else self._all_slots

    def _write(self, column: Column, values: Floats, dirty_flags: int) -> None:
        slots = self._reached_by(values, column.default.ndim)
        self._table.set_values(column, slots, values, dirty_flags)

    def _restyle(self, **appearance: Any) -> None:
        """Members of a crowd keep whatever else they have of their own."""
        groups = self._regrouped(
            lambda old: old._replace(appearance=old.appearance._replace(**appearance))
        )
        self._table.restyle(Restyling(groups))

    def _with_source(self, source: BoundsSource) -> list[tuple[Ints, Style]]:
        styles = self._table.styles
        return self._regrouped(lambda old: styles.style(old.asset, old.appearance, source))

    def _regrouped(self, change: Callable[[Style], Style]) -> list[tuple[Ints, Style]]:
        table, slots = self._table, self._all_slots
        groups = grouped(slots, table.style[slots])
        return [(members, change(table.styles[style_id])) for style_id, members in groups]
