"""Freeing GPU objects when what they were made for is gone."""

import weakref
from collections import deque
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar, cast


class Releasable(Protocol):
    def release(self) -> None: ...


_Resource = TypeVar("_Resource", bound=Releasable)


def discard(resource: Releasable) -> None:
    """Release it. In "context_gc" mode moderngl would release it again, and fail, if it could."""
    resource.release()
    if type(resource).__module__ == "moderngl":
        vars(resource).pop("ctx", None)


class OwnedResources:
    """GPU objects filed under an owner, which is held weakly.

    An owner can die on any thread and with any context current, so its objects only join a queue
    then, and are released at the next `collect`.
    """

    def __init__(self) -> None:
        self._by_owner: dict[weakref.ref[Any], dict[Hashable, Releasable]] = {}
        self._dead: deque[weakref.ref[Any]] = deque()
        #: Counts the calls of `collect`, which starts each frame.
        self.round = 0

    def get(self, owner: object, key: Hashable, make: Callable[[], _Resource]) -> _Resource:
        resources = self._by_owner.get(weakref.ref(owner))
        if resources is None:
            resources = self._by_owner[weakref.ref(owner, self._dead.append)] = {}
        if key not in resources:
            resources[key] = make()
        return cast(_Resource, resources[key])

    def collect(self) -> None:
        self.round += 1
        while self._dead:
            for resource in self._by_owner.pop(self._dead.popleft(), {}).values():
                discard(resource)

    def release(self) -> None:
        self._dead.extend(self._by_owner)
        self.collect()
