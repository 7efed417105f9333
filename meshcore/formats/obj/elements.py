"""An OBJ's faces, lines and points, with every index absolute and counted from 0."""

import re
from dataclasses import dataclass

import numpy as np

from meshcore.arrays import Bools, Floats, Ints
from meshcore.errors import ModelError
from meshcore.formats.messages import counted, quoted
from meshcore.formats.number_rows import NEWLINE, SPACE, NumberRows
from meshcore.formats.obj.statements import Statements
from meshcore.formats.runs import run_starts
from meshcore.formats.source import Source

_SLASH = ord("/")
_CORNER = re.compile(rb"-?\d+(\.0*)?(/(-?\d+(\.0*)?)?)*")
_ATTRIBUTE_NAMES = {"vt": "texture coordinate", "vn": "normal"}


@dataclass(frozen=True)
class Elements:
    #: For each element, its line and how many corners it has.
    lines: Ints
    sizes: Ints
    #: For each corner, its vertex.
    vertices: Ints
    #: By "vt" and "vn", where the file has them: each corner's index, and whether each element
    #: has a sound one on all its corners.
    attributes: dict[str, tuple[Ints, Bools]]


def read_elements(keyword: str, statements: Statements, source: Source) -> Elements:
    lines, text = statements.lines(keyword), statements.arguments(keyword)
    sizes, fields = _split_corners(text)
    if not (fields[0] == np.rint(fields[0])).all():
        raise _bad_index(text, lines, statements)

    def absolute(numbers: Floats, listed: Ints) -> tuple[Ints, Bools]:
        """Indices into the rows on the lines `listed`, and which of them exist."""
        if numbers.min(initial=0) < 0:  # counted back from the last row so far
            so_far = np.repeat(listed.searchsorted(lines), sizes)
            numbers = np.where(numbers < 0, numbers + so_far + 1, numbers)
        exists = (numbers >= 1) & (numbers <= len(listed))
        return np.where(exists, numbers - 1, 0).astype(np.intp), exists

    def place(corner: int) -> str:
        return statements.place(lines[np.cumsum(sizes).searchsorted(corner, "right")])

    vertices, exists = absolute(fields[0], statements.lines("v"))
    if not exists.all():
        corner = int(exists.argmin())
        number, count = fields[0][corner], len(statements.lines("v"))
        why = "they are numbered from 1" if number == 0 else f"the file has {count:,}"
        raise ModelError(f"{place(corner)}: there is no vertex {number:.0f}; {why}")

    attributes = {}
    for (name, noun), numbers in zip(_ATTRIBUTE_NAMES.items(), fields[1:], strict=False):
        # Some exporters write indices for texture coordinates or normals that they leave out.
        if keyword != "f" or not len(listed := statements.lines(name)):
            continue
        indices, exists = absolute(numbers, listed)
        is_whole = np.ones(len(sizes), bool)
        if not exists.all():
            is_whole[np.repeat(np.arange(len(sizes)), sizes)[~exists]] = False
        if len(wrong := np.flatnonzero(~exists & (numbers != 0))):
            source.warn(
                f"The index of a {noun} leads nowhere on {counted(len(wrong), 'corner')}, from "
                f"{place(wrong[0])}. Those faces go without."
            )
        attributes[name] = indices, is_whole
    return Elements(lines, sizes, vertices, attributes)


def _split_corners(text: bytes) -> tuple[Ints, list[Floats]]:
    """Each line's corner count, and up to three numbers a corner. One that is left out is 0."""
    if b"/" not in text:
        rows = NumberRows.parse(text, expect_integers=True)
        return rows.lengths, [rows.values]
    # A line feed after each corner makes a row of it, and the lines are counted apart.
    characters = np.frombuffer(text.replace(b"//", b"/0/") + b" ", np.uint8)
    is_gap = characters <= SPACE
    ends = np.flatnonzero(run_starts(is_gap)[1:]) + 1
    sizes = np.diff(ends.searchsorted(np.flatnonzero(characters == NEWLINE), "right"), prepend=0)
    spaced = np.where(is_gap | (characters == _SLASH), np.uint8(SPACE), characters)
    spaced[ends] = NEWLINE
    spaced[1:][is_gap[:-1] & (characters[1:] == _SLASH)] = ord("?")  # a corner with no vertex
    rows = NumberRows.parse(spaced.tobytes(), expect_integers=True)
    columns = rows.columns(0, min(int(rows.lengths.max()), 3), missing=0)
    return sizes, list(np.ascontiguousarray(columns.T))


def _bad_index(text: bytes, lines: Ints, statements: Statements) -> ModelError:
    words = (
        (line, word)
        for line, row in zip(lines, text.split(b"\n"), strict=False)
        for word in row.split()
    )
    line, word = next(pair for pair in words if not _CORNER.fullmatch(pair[1]))
    shown = quoted(word.decode(errors="replace"))
    return ModelError(f"{statements.place(line)}: {shown} is not an index, or indices")
