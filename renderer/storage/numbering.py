"""Small reusable numbers for objects, so that facts about them can live in arrays."""

from typing import Generic, TypeVar

_Item = TypeVar("_Item")


class Numbering(Generic[_Item]):
    """`put` and `drop` may safely be repeated, as the steps of an atomic edit are."""

    def __init__(self) -> None:
        self.items: dict[int, _Item] = {}
        self._free: dict[int, None] = {}  # an ordered set

    def __getitem__(self, number: int) -> _Item:
        return self.items[number]

    def next_free(self) -> int:
        return next(reversed(self._free), len(self.items))

    def put(self, number: int, item: _Item) -> None:
        self.items[number] = item
        self._free.pop(number, None)

    def drop(self, number: int) -> None:
        self._free[number] = None
        self.items.pop(number, None)
