"""Handing out runs of a long array, and reusing those that come back."""

from bisect import bisect_left


class RangeAllocator:
    """First fit, merging neighbouring holes.

    Each call takes effect in one assignment, so an interruption can leak a run but never hands the
    same one out twice.
    """

    def __init__(self) -> None:
        # Ascending (start, stop) pairs. The last is the endless space after all that is in use.
        self._holes: list[tuple[int, int]] = [(0, 1 << 62)]

    @property
    def end(self) -> int:
        """Every run in use lies below this."""
        return self._holes[-1][0]

    def allocate(self, length: int) -> int:
        """The start of a run of `length` that is not in use."""
        for index, (start, stop) in enumerate(self._holes):
            if stop - start >= length:
                rest = [(start + length, stop)] if stop - start > length else []
                self._holes[index : index + 1] = rest
                return start
        raise MemoryError

    def free(self, start: int, length: int) -> None:
        if length == 0:
            return
        holes, stop = self._holes, start + length
        first = last = bisect_left(holes, (start, stop))
        if first and holes[first - 1][1] == start:
            first -= 1
            start = holes[first][0]
        if holes[last][0] == stop:
            stop = holes[last][1]
            last += 1
        holes[first:last] = [(start, stop)]
