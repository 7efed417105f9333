"""The body of an ASCII PLY file, which has one row on each line."""

from contextlib import suppress

import numpy as np

from meshcore.arrays import Floats, Ints
from meshcore.errors import ModelError
from meshcore.formats.messages import counted
from meshcore.formats.number_rows import NEWLINE, SPACE, NumberRows, spans
from meshcore.formats.ply.header import CORNERS, Element, Header
from meshcore.formats.ply.table import Table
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

    elements = [each for each in header.elements if each.count and each.properties]
    tables, first, row_count = {}, 0, len(stops) - 1
    for element in elements:
        if first + element.count > row_count:
            raise element.truncated(row_count - first)
        start, first = stops[first], first + element.count
        tables[element] = _table(element, text[start : stops[first]], source)
    if first < row_count and elements:
        outcome = "are left out"
        if elements[-1].name in ("vertex", "face"):
            with suppress(ModelError):
                tables[elements[-1]] = _table(elements[-1], text[start:], source)
                outcome = "are read too"
        more = counted(row_count - first, "more row")
        source.warn(f"It has {more} than its header says. The extra rows {outcome}.")
    return tables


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
