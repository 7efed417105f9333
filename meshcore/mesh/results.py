"""The outcomes of a mesh update."""

from enum import Enum, auto
from typing import Any


class UpdateResult(Enum):
    """What became of an update. Only `APPLIED` is truthy; every other result changed nothing."""

    #: The new snapshot is active.
    APPLIED = auto()
    #: No vertices.
    EMPTY_VERTICES = auto()
    #: Triangles with no indices, or a count that is not a multiple of 3 (of 2, for lines).
    INVALID_TRIANGLE_COUNT = auto()
    #: NaN, infinity, or a coordinate too large for float32.
    NON_FINITE_VERTEX = auto()
    #: An index that is negative, or not below the vertex count.
    INDEX_OUT_OF_RANGE = auto()
    #: A revision that is not above the active one.
    STALE_REVISION = auto()
    #: Vertices or indices that are not numbers, or not in the expected shape.
    INVALID_SHAPE = auto()
    #: An index with a fraction, or NaN.
    NON_INTEGER_INDEX = auto()
    #: An attribute of the wrong shape or length, not finite, or with a name that is not free.
    INVALID_ATTRIBUTE = auto()
    #: A range update that does not lie within the mesh's vertices.
    INVALID_RANGE = auto()
    #: A revision that is not an integer.
    INVALID_REVISION = auto()

    def __bool__(self) -> bool:
        return self is UpdateResult.APPLIED


class UpdateError(ValueError):
    """A refused update. The mesh is unchanged."""

    def __init__(self, result: UpdateResult, message: str, position: int | None = None) -> None:
        super().__init__(message)
        #: Why it was refused.
        self.result = result
        #: The vertex, or the place in the flat indices, that is at fault, if there is one.
        self.position = position

    def __reduce__(self) -> tuple[Any, ...]:
        return UpdateError, (self.result, str(self), self.position)
