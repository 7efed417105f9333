"""Gathering rows into the lines that the tables and the chart show, and wording their numbers."""

from benchmarks.record import Result
from benchmarks.results import Row
from meshcore.kernels.forms import Form

#: The same work against the same rival, in each form that it was measured in.
Line = dict[Form, Row]

FORM_NAMES: dict[Form, str] = {"numpy": "NumPy", "numba": "Numba"}
_FIRST_TOPICS = ("Frames", "Culling", "Characters", "Meshes")
_LAST_TOPICS = ("Growth", "Memory", "Against the last release")
_SCALES = {
    "s": ((1, " s"), (1e-3, " ms"), (1e-6, " µs"), (1e-9, " ns")),
    "B": ((1e9, " GB"), (1e6, " MB"), (1e3, " kB"), (1, " bytes")),
    "x": ((1, "x"),),
}


def lines_by_topic(results: list[Result]) -> dict[str, list[Line]]:
    others = sorted({each.topic for each in results} - {*_FIRST_TOPICS, *_LAST_TOPICS})
    topics: dict[str, dict[tuple[str, str], Line]] = {
        topic: {} for topic in (*_FIRST_TOPICS, *others, *_LAST_TOPICS)
    }
    for result in results:
        for row in result.rows:
            topics[result.topic].setdefault((row.work, row.rival), {})[row.form] = row
    return {topic: list(lines.values()) for topic, lines in topics.items() if lines}


def figure(value: float, unit: str) -> str:
    scales, rounded = _SCALES[unit], float(f"{value:.3g}")
    scale, name = next((each for each in scales if rounded >= each[0]), scales[-1])
    return f"{_number(value / scale)}{name}"


def ratio_text(row: Row) -> str:
    """A miss is never rounded to look like its target."""
    text = _number(row.ratio)
    if not row.is_met and float(text.replace(",", "")) == row.target:
        text = f"{row.ratio:.5g}"
    return f"{text}x" + " as fast" * (row.kind == "speed-up")


def target_text(row: Row) -> str:
    if row.target is None:
        return ""
    return f"{'at least' if row.kind == 'speed-up' else 'at most'} {row.target:g}x"


def _number(value: float) -> str:
    """Three significant digits, and never an exponent for a large one."""
    return f"{float(f'{value:.3g}'):,g}"
