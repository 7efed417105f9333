"""Lines of numbers, parsed with no Python for each line or number."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meshcore.arrays import Floats, Ints
from meshcore.formats.finite import FLOAT32_MAX, are_finite
from meshcore.formats.messages import quoted
from meshcore.formats.runs import run_starts
from meshcore.formats.text import decode_text

NEWLINE, SPACE = ord("\n"), ord(" ")

# How Microsoft's C library prints NaN and infinity: "-1.#IND00", "1.#QNAN", "-nan(ind)".
_NOT_FINITE = re.compile(rb"[-+]?(1\.#[A-Z]+\d*(e[-+]\d+)?|nan\(\w*\))", re.IGNORECASE)
_WORD = re.compile(rb"[^\x00-\x20]+")
# Spaces divide the numbers, so a comma can only be a decimal one.
_PLAIN = bytes.maketrans(bytes(range(SPACE)) + b",", b" " * SPACE + b".")
_BLOCK_SIZE = 1 << 20


@dataclass(frozen=True)
class NumberRows:
    """Rows of any lengths, end to end."""

    text: bytes
    values: Floats
    #: For each row, how many values it has, and the index of its first.
    lengths: Ints
    firsts: Ints
    #: The indices of the values whose words are no numbers at all. Those values are NaN.
    junk: Ints

    @classmethod
    def parse(cls, text: bytes, *, expect_integers: bool = False) -> "NumberRows":
        """One row for each line of `text`, which ends in a line feed. A blank line has length 0."""
        characters = np.frombuffer(text, np.uint8)
        starts = np.flatnonzero(run_starts(characters > SPACE))
        ends = starts.searchsorted(np.flatnonzero(characters == NEWLINE))
        lengths = np.diff(ends, prepend=0)
        values, junk = _numbers(text, starts, expect_integers)
        return cls(text, values, lengths, ends - lengths, junk)

    def columns(self, first: int, stop: int, missing: float = np.nan) -> Floats:
        """(rows, stop - first): those values of each row, with `missing` where a row is short."""
        width = int(self.lengths[0]) if len(self.lengths) else 0
        if width >= stop and (self.lengths == width).all():
            return self.values.reshape(-1, width)[:, first:stop]
        columns = np.arange(first, stop)
        result = np.full((len(self.lengths), len(columns)), missing, np.float64)
        is_present = columns < self.lengths[:, None]
        result[is_present] = self.values[(self.firsts[:, None] + columns)[is_present]]
        return result

    def row_of(self, value: int) -> int:
        return int((self.firsts + self.lengths).searchsorted(value, "right"))

    def complaint(self, value: int) -> str:
        """Why a value will not do as a coordinate."""
        row = self.row_of(value)
        words = _WORD.findall(self.text.split(b"\n", row + 1)[row])
        word = quoted(decode_text(words[value - self.firsts[row]]))
        return f"{word} is not {'a' if value in self.junk else 'a finite'} number"

    def first_bad_value(self, column_count: int) -> int | None:
        """The first value that is junk, or in the leading columns and not finite in float32."""
        found = self.junk[:1].tolist()
        if not are_finite(leading := self.columns(0, column_count, 0.0)):
            row, column = np.argwhere(~(np.abs(leading) <= FLOAT32_MAX))[0]
            found.append(int(self.firsts[row] + column))
        return min(found, default=None)


def _numbers(text: bytes, starts: Ints, expect_integers: bool) -> tuple[Floats, Ints]:
    """Block by block, so that one odd word sends only its neighbours through Python."""
    values, junk = np.empty(len(starts)), []
    cuts = np.unique(starts.searchsorted(np.arange(0, len(text) + _BLOCK_SIZE, _BLOCK_SIZE)))
    for first, stop in zip(cuts[:-1].tolist(), cuts[1:].tolist(), strict=True):
        block = text[starts[first] : starts[stop] if stop < len(starts) else None].translate(_PLAIN)
        numbers = _plain_numbers(block, stop - first, expect_integers)
        if numbers is not None:
            values[first:stop] = numbers
            continue
        for index, word in enumerate(block.split(), first):
            try:
                values[index] = float(word.replace(b"_", b"?"))  # Python would read "1_0" as 10
            except ValueError:
                values[index] = np.nan
                if not _NOT_FINITE.fullmatch(word):
                    junk.append(index)
    return values, np.array(junk, np.intp)


def _plain_numbers(block: bytes, count: int, expect_integers: bool) -> NDArray[Any] | None:
    """The block's `count` numbers, or None if NumPy cannot read every word as one."""
    # NumPy reads a lone sign as the integer 0, so signs are allowed only before digits.
    is_whole = expect_integers and not block.translate(None, b"0123456789 -")
    dtype = np.int64 if is_whole and b"- " not in block else np.float64
    try:
        # Older NumPy stops at a bad word and does not raise. It then misses the number we add.
        numbers = np.fromstring(block + b" 0", dtype, sep=" ")
    except (ValueError, DeprecationWarning):
        return None
    return numbers[:-1] if len(numbers) == count + 1 else None
