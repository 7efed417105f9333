"""The body of an ASCII PLY file, which should have one row on each line."""

from contextlib import suppress

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.errors import ModelError
from meshcore.formats.messages import counted
from meshcore.formats.number_rows import NEWLINE, SPACE, NumberRows
from meshcore.formats.ply.header import CORNERS, Element, Header
from meshcore.formats.ply.table import Table
from meshcore.formats.runs import spans
from meshcore.formats.source import Source
from meshcore.formats.text import plain_lines

#: The properties that geometry is unknown without. A flaw in any other is only a warning.
_ESSENTIAL = {
    "vertex": {"x", "y", "z"},
    "face": {CORNERS},
    "tristrips": {CORNERS},
    "edge": {"vertex1", "vertex2"},
}


def read_ascii(header: Header, source: Source) -> dict[Element, Table]:
    text = plain_lines(bytes(header.body))
    characters = np.frombuffer(text, np.uint8)
    stops = np.flatnonzero(characters == NEWLINE) + 1
    is_filled = np.maximum.reduceat(characters, np.append(0, stops[:-1])) > SPACE
    stops = np.append(0, stops[is_filled])

    elements = [each for each in header.elements if each.properties]
    row_count = len(stops) - 1
    if row_count != sum(each.count for each in elements) and (rows := _unwrapped(elements, text)):
        source.warn("Its rows are not one to a line; other programs may misread it.")
        return {element: _table(element, lines, source) for element, lines in rows.items()}

    tables, first = {}, 0
    for element in elements:
        if first + element.count > row_count:
            raise element.truncated(row_count - first)
        start, first = stops[first], first + element.count
        if element.count:
            tables[element] = _table(element, text[start : stops[first]], source)
    if first < row_count and elements:
        outcome, last = "are left out", _last_element(elements, text[stops[first] :])
        if last.name in ("vertex", "face"):
            start = stops[first - last.count]
            with suppress(ModelError):
                tables[last] = _table(last, text[start:], source)
                outcome = "are read too"
        more = counted(row_count - first, "more row")
        source.warn(f"It has {more} than its header says. The extra rows {outcome}.")
    return tables


def _last_element(elements: list[Element], extra_rows: bytes) -> Element:
    """The one that rows beyond the header's counts belong to.

    A point cloud often declares 0 faces, and so does a writer that forgot to count them.
    """
    filled = [each for each in elements if each.count] or elements
    last = filled[-1]
    is_as_wide = len(extra_rows.lstrip().split(b"\n", 1)[0].split()) == len(last.properties)
    faces = [each for each in elements[elements.index(last) :] if each.name == "face"]
    return faces[0] if faces and not is_as_wide else last


def _unwrapped(elements: list[Element], text: bytes) -> dict[Element, bytes]:
    """Each element's rows, one to a line, if the words are just what the header lists; else {}."""
    words, cursor, rows = text.split(), 0, {}
    for element in (each for each in elements if each.count):
        lines = []
        for _ in range(element.count):
            start = cursor
            for each in element.properties:
                if cursor >= len(words):
                    return {}
                if each.length_code:
                    if not words[cursor].isdigit() or len(words[cursor]) > 9:
                        return {}
                    cursor += int(words[cursor])
                cursor += 1
            lines.append(b" ".join(words[start:cursor]) + b"\n")
        rows[element] = b"".join(lines)
    return rows if cursor == len(words) else {}


def _table(element: Element, text: bytes, source: Source) -> Table:
    rows = NumberRows.parse(text, expect_integers=element.name != "vertex")
    firsts = rows.firsts[rows.lengths > 0]
    stops = firsts + rows.lengths[rows.lengths > 0]
    essential = _ESSENTIAL.get(element.name, set())

    def refusal(row: int, cause: str) -> ModelError:
        return ModelError(f"{element.name} {row}: {cause}")

    table, cursors = Table(), firsts.copy()
    for each in element.properties:
        lengths: Ints = np.ones(len(firsts), np.intp)
        if each.length_code:
            stored = rows.values.take(cursors, mode="clip")
            is_length = (cursors < stops) & (stored >= 0) & (stored < stops - cursors)
            # A length that will not do makes its row too short.
            lengths = np.where(is_length & (stored % 1 == 0), stored, stops - firsts).astype(
                np.intp
            )
            cursors += 1
        is_short = cursors + lengths > stops
        if is_short.any() and each.name in essential:
            row = int(is_short.argmax())
            count = counted(stops[row] - firsts[row], "number")
            raise refusal(row, f"it has {count}, which is too few for its {each.name}")
        if not is_short.any():
            places = spans(cursors, lengths) if each.length_code else cursors
            values: Floats = rows.values[places]
            if each.name in essential and not np.isfinite(values).all():
                bad = int(places[np.isfinite(values).argmin()])
                raise refusal(int(stops.searchsorted(bad, "right")), rows.complaint(bad))
            if each.length_code:
                table.lists.setdefault(each.name, (lengths, values))
            else:
                table.scalars.setdefault(each.name, values)
        cursors = cursors + lengths

    if len(wrong := np.flatnonzero(cursors != stops)) and essential:
        row = int(wrong[0])
        cause = f"it has {stops[row] - firsts[row]} numbers, which is not what the header lists"
        # Only what comes first in a row is sure to be where the header says.
        if {each.name for each in element.properties[: len(essential)]} != essential:
            raise refusal(row, cause)
        source.warn(
            f"{element.name.capitalize()} {row}: {cause}. Only the {', '.join(sorted(essential))} "
            f"of each {element.name} are read."
        )
        return Table(
            {name: values for name, values in table.scalars.items() if name in essential},
            {name: values for name, values in table.lists.items() if name in essential},
        )
    return table
