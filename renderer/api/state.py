"""What a `Scene` and its handles share."""

from typing import Any
from weakref import WeakValueDictionary

from renderer.frame.world import World
from renderer.lights import Sun
from renderer.queue.records import DrawRecords


class SceneState:
    def __init__(self) -> None:
        self.world = World()
        self.table = self.world.table
        #: By slot, the handles that `add` and `add_many` gave out and the user still holds.
        self.handles = WeakValueDictionary[int, Any]()
        self.sun: Sun | None = None
        self._records = DrawRecords()

    @property
    def records(self) -> DrawRecords:
        if self._records.is_changing:  # it was interrupted, and can be made again from the styles
            self._records = DrawRecords()
        return self._records

    def __reduce__(self) -> tuple[Any, ...]:
        """Objects cannot be copied, since the copies would not hear of their meshes' updates."""
        if self.table.born.values.any():
            raise TypeError(
                "a scene that holds objects cannot be pickled or deep-copied, and nor can its "
                "handles: copy the meshes and models, and add them to a new Scene"
            )
        return SceneState, (), {"sun": self.sun}
