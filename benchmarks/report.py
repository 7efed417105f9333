"""The results as Markdown tables, one for each topic."""

import re
from pathlib import Path

from benchmarks.chart import chart
from benchmarks.lines import FORM_NAMES, Line, figure, lines_by_topic, ratio_text, target_text
from benchmarks.record import Result
from benchmarks.results import Row

_DOCS = Path(__file__).parent.parent / "docs"
_MARKED = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end of results -->)", re.DOTALL)


def write_docs(results: list[Result], docs: Path = _DOCS) -> None:
    """Redraw the chart, and replace the part of the page that lies between its two markers."""
    topics = lines_by_topic(results)
    (docs / "images" / "performance.svg").write_text(chart(topics), "utf-8")
    tables = [f"## {topic}\n\n{_table(lines)}" for topic, lines in topics.items()]
    text = "\n\n".join((_summary(results), *tables))
    page = docs / "performance.md"
    page.write_text(_MARKED.sub(lambda _: f"{text}\n", page.read_text("utf-8")), "utf-8")


def plain_line(row: Row) -> str:
    """For the terminal."""
    ours, theirs = figure(row.ours, row.unit), figure(row.theirs, row.unit)
    line = f"{row.work}, {FORM_NAMES[row.form]}: {ours}; {row.rival}: {theirs}; {ratio_text(row)}"
    verdict = f" ({target_text(row)}: {'met' if row.is_met else 'MISSED'})"
    return line + verdict * (row.target is not None)


def _summary(results: list[Result]) -> str:
    verdicts = [row.is_met for each in results for row in each.rows if row.target is not None]
    machines = "; and on ".join(dict.fromkeys(each.machine for each in results))
    peers = ", ".join(sorted({peer for each in results for peer in each.peers}))
    return (
        f"{sum(verdicts)} of {len(verdicts)} targets are met. Measured on {machines}."
        + f" The peers were {peers}." * bool(peers)
    )


def _table(lines: list[Line]) -> str:
    forms = [form for form in FORM_NAMES if any(form in line for line in lines)]
    headings = [FORM_NAMES[form] for form in forms] if len(forms) > 1 else ["cullproof"]
    cells = [["Work", "Compared with", *headings, "Target"], ["---"] * (3 + len(forms))]
    for line in lines:
        first = next(iter(line.values()))
        theirs = dict.fromkeys(figure(row.theirs, row.unit) for row in line.values())
        ours = [_cell(line[form]) if form in line else "" for form in forms]
        cells.append([first.work, f"{first.rival}: {' and '.join(theirs)}", *ours, _targets(line)])
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _cell(row: Row) -> str:
    return f"{figure(row.ours, row.unit)}, **{ratio_text(row)}**" + " (missed)" * (not row.is_met)


def _targets(line: Line) -> str:
    texts = {form: target_text(row) for form, row in line.items()}
    if len(distinct := set(texts.values())) == 1:
        return distinct.pop()
    return "; ".join(f"{FORM_NAMES[form]} {text}" for form, text in texts.items() if text)
