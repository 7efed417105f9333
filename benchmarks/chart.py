"""The speed-ups that have targets, as an SVG bar chart on a logarithmic scale."""

import math
import textwrap
from html import escape

from benchmarks.lines import FORM_NAMES, Line, ratio_text
from benchmarks.results import Row

_WIDTH, _MARGIN, _BARS_LEFT, _BARS_RIGHT, _TOP = 840, 16, 400, 760, 52
_BAR, _TEXT_LINE, _LABEL_LENGTH = 16, 17, 52
_COLORS = {"numpy": "#4c86c6", "numba": "#1f9d74"}
_FAINT, _BOLD = 'fill="#667085" font-size="12"', 'font-weight="bold"'


def chart(topics: dict[str, list[Line]]) -> str:
    shown = {topic: [*filter(_is_shown, lines)] for topic, lines in topics.items()}
    ratios = [row.ratio for lines in shown.values() for line in lines for row in line.values()]
    axis, y = _Axis(ratios), _TOP
    shapes = []
    for topic, lines in shown.items():
        if lines:
            shapes.append(_text(_MARGIN, y + 18, topic, _BOLD))
            y += 26
        for line in lines:
            y += _draw_line(shapes, axis, line, y)
    return "\n".join(
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{y + 28}" '
            'font-family="sans-serif" font-size="13">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *_legend(),
            *axis.grid(y),
            *shapes,
            "</svg>\n",
        )
    )


class _Axis:
    def __init__(self, ratios: list[float]) -> None:
        self._low = math.floor(math.log10(min([*ratios, 1])))
        self._high = math.ceil(math.log10(max([*ratios, 10])))

    def x(self, ratio: float) -> int:
        share = (math.log10(ratio) - self._low) / (self._high - self._low)
        return round(_BARS_LEFT + share * (_BARS_RIGHT - _BARS_LEFT))

    def grid(self, bottom: int) -> list[str]:
        shapes = []
        for ratio in (10.0**power for power in range(self._low, self._high + 1)):
            x, color = self.x(ratio), "#98a2b3" if ratio == 1 else "#e4e7ec"
            shapes.append(f'<path d="M{x} {_TOP}V{bottom}" stroke="{color}"/>')
            shapes.append(_text(x, bottom + 16, f"{ratio:,g}x", f'{_FAINT} text-anchor="middle"'))
        return shapes


def _is_shown(line: Line) -> bool:
    return any(row.kind == "speed-up" and row.target for row in line.values())


def _draw_line(shapes: list[str], axis: _Axis, line: Line, top: int) -> int:
    """Returns its height."""
    first = next(iter(line.values()))
    labels = [(words, "") for words in textwrap.wrap(first.work, _LABEL_LENGTH)]
    labels += [(words, _FAINT) for words in textwrap.wrap(f"against {first.rival}", _LABEL_LENGTH)]
    for number, (words, style) in enumerate(labels, 1):
        shapes.append(_text(_MARGIN, top + _TEXT_LINE * number - 4, words, style))
    height = _TEXT_LINE * len(labels)
    for number, row in enumerate(line.values()):
        shapes += _bar(
            axis, row, round(top + height / 2 + (_BAR + 2) * (number - (len(line) - 1) / 2))
        )
    return height + 12


def _bar(axis: _Axis, row: Row, y: int) -> list[str]:
    label = ratio_text(row).removesuffix(" as fast") + ", missed" * (not row.is_met)
    stroke = f'stroke="{_COLORS[row.form]}" stroke-width="{_BAR}"'
    shapes = [
        f'<path d="M{axis.x(1)} {y}H{axis.x(row.ratio)}" {stroke}/>',
        _text(axis.x(max(row.ratio, row.target or 1)) + 8, y + 5, label),
    ]
    if row.target:
        tick = f"M{axis.x(row.target)} {y - _BAR // 2 - 1}v{_BAR + 2}"
        shapes.append(f'<path d="{tick}" stroke="#000" stroke-width="2"/>')
    return shapes


def _legend() -> list[str]:
    shapes = [_text(_MARGIN, 28, "Times as fast. A black tick is the target.", _BOLD)]
    for number, (form, name) in enumerate(FORM_NAMES.items()):
        x = _BARS_LEFT + 100 * number
        shapes.append(f'<path d="M{x} 23h{_BAR}" stroke="{_COLORS[form]}" stroke-width="{_BAR}"/>')
        shapes.append(_text(x + _BAR + 6, 28, name))
    return shapes


def _text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words.replace("`", ""))}</text>'
