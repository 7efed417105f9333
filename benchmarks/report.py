"""The results as a Markdown table and an SVG chart."""

import math
import os
import platform
import re
from html import escape
from pathlib import Path

import numpy as np

from benchmarks.peers.process import versions
from benchmarks.results import Row
from renderer import OpenGLUnavailableError, Renderer

HEADER = (
    "| Work | cullproof | Compared with | Its figure | Ratio | Target |\n"
    "| --- | --- | --- | --- | --- | --- |"
)
_DOCS = Path(__file__).parent.parent / "docs"


def table_line(row: Row) -> str:
    ratio = f"{row.ratio:.3g}x" + (" as fast" if row.kind == "speed-up" else "")
    target = ""
    if row.target is not None:
        bound = "at least" if row.kind == "speed-up" else "at most"
        target = f"{bound} {row.target:g}x: {'met' if row.is_met else '**missed**'}"
    figures = _figure(row.ours, row.unit), row.rival, _figure(row.theirs, row.unit)
    return f"| {' | '.join((row.work, *figures, ratio, target))} |"


def write_docs(rows: list[Row]) -> Path:
    """Replace the part of the manual's page that lies between its two markers."""
    (_DOCS / "images" / "performance.svg").write_text(_chart(rows), "utf-8")
    results = "\n".join((HEADER, *map(table_line, rows), "", _machine()))
    page = _DOCS / "performance.md"
    marked = re.compile(r"(?<=<!-- results -->\n).*(?=<!-- end of results -->)", re.DOTALL)
    page.write_text(marked.sub(lambda _: f"{results}\n", page.read_text("utf-8")), "utf-8")
    return page


def _figure(value: float, unit: str) -> str:
    scales = {
        "s": ((1, "s"), (1e-3, "ms"), (1e-6, "µs")),
        "B": ((1e6, "MB"), (1, "bytes")),
    }
    for scale, name in scales.get(unit, ()):
        if value >= scale:
            return f"{value / scale:.3g} {name}"
    return f"{value:.3g}{unit}"


def _machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    try:
        with Renderer.headless() as gl:
            drawn = f"Frames were drawn by {gl.ctx.info['GL_RENDERER']}."
    except OpenGLUnavailableError:
        drawn = "No frames were drawn."
    software = f"Python {platform.python_version()}", f"NumPy {np.__version__}", *sorted(versions)
    return (
        f"Measured on {os.cpu_count()} cores of {named[1] if named else platform.machine()}, "
        f"{platform.system()}, with {', '.join(software)}. {drawn}"
    )


def _chart(rows: list[Row]) -> str:
    """Speed-ups as bars on a logarithmic scale, with a tick at each target."""
    rows = [row for row in rows if row.kind == "speed-up"]
    left, decade, pitch, top = 330, 130, 42, 46
    bottom = top + pitch * len(rows)

    def x(ratio: float) -> float:
        return left + decade * math.log10(ratio)

    def text(at: float, y: float, words: str, style: str = "") -> str:
        return f'<text x="{at:.0f}" y="{y}" {style}>{escape(words.replace("`", ""))}</text>'

    faint = 'fill="#667085" font-size="12"'
    shapes = [text(16, 26, "Times as fast. The black tick is the target.", 'font-weight="bold"')]
    for ratio in (1, 10, 100, 1000):
        shapes.append(f'<path d="M{x(ratio):.0f} {top}V{bottom}" stroke="#d9dde5"/>')
        shapes.append(text(x(ratio), bottom + 16, f"{ratio}x", f'{faint} text-anchor="middle"'))
    for row, y in zip(rows, range(top, bottom, pitch), strict=True):
        color = "#1f9d74" if row.is_met else "#e08a1e"
        shapes += [
            text(16, y + 17, row.work),
            text(16, y + 32, f"against {row.rival}", faint),
            f'<path d="M{left} {y + 20}H{x(row.ratio):.0f}" stroke="{color}" stroke-width="20"/>',
            text(x(max(row.ratio, row.target or 1)) + 8, y + 25, f"{row.ratio:.3g}x"),
        ]
        if row.target:
            shapes.append(f'<path d="M{x(row.target):.0f} {y + 6}v28" stroke="#000"/>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{bottom + 28}" '
        'font-family="sans-serif" font-size="14">\n<rect width="100%" height="100%" fill="#fff"/>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )
