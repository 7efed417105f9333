"""The HTML for one file. Every string from a file goes through `text`."""

import base64
import html
import re
from collections.abc import Mapping, Sequence

from app.output.terminal import printable
from app.output.wording import counted
from app.reports.audit.run import Run, by_engine, clip_label, evidence, metres, percent
from meshcore.audit.engines.engine import Engine
from meshcore.audit.results import Escape, FileReport, Finding

_PLOTS_SHOWN = 6
_PLOT_WIDTH, _PLOT_HEIGHT = 200, 50

#: WebP images, by the `id` of their finding.
Pictures = Mapping[int, bytes]


def text(value: str) -> str:
    return html.escape(printable(value))


def file_section(run: Run, report: FileReport, anchor: str, pictures: Pictures) -> str:
    head = f'<section class="file" id="{anchor}"><h2>{text(report.file)}</h2>'
    if report.error:
        return f'{head}<p class="error">{text(report.error)}</p></section>'
    facts = (
        f"{counted(report.part_count, 'mesh')}, {counted(len(report.clip_names), 'clip')}, "
        f"{metres(report.rest_diagonal)} from corner to corner at rest."
    )
    engines = by_engine(run, report.findings)
    if safe := [engine.title for engine, findings in engines if not findings]:
        facts += f' <span class="safe">Safe in {", ".join(safe)}.</span>'
    body = [
        _engine_block(run, report, engine, findings, pictures)
        for engine, findings in engines
        if findings
    ]
    if notes := [*(fault.message for fault in report.faults), *report.warnings]:
        items = "".join(f"<li>{text(note)}</li>" for note in notes)
        body.append(f'<h3>Faults and warnings in the file</h3><ul class="notes">{items}</ul>')
    return f'{head}<p class="quiet">{facts}</p>{"".join(body)}</section>'


def _engine_block(
    run: Run, report: FileReport, engine: Engine, findings: Sequence[Finding], pictures: Pictures
) -> str:
    caveat = f'<p class="caveat">{text(engine.caveat)}</p>' if engine.caveat else ""
    copy_all = '<button data-copy="all">Copy all fixes</button>'
    copy_all = copy_all if engine.fix_finds_mesh and len(findings) > 1 else ""
    cards = "".join(
        _card(run, report, finding, findings[0], pictures.get(id(finding))) for finding in findings
    )
    return (
        f'<div class="engine"><div class="engine-head"><h3>{engine.title}: '
        f"{counted(len(findings), 'mesh')} can vanish</h3>{copy_all}</div>{caveat}{cards}"
        f'<p class="quiet small">Assumes {text(engine.assumes)} {evidence(engine)}</p></div>'
    )


def _card(
    run: Run, report: FileReport, finding: Finding, first: Finding, picture: bytes | None
) -> str:
    worst, fix = finding.worst, finding.fix
    moment = text(clip_label(worst)) + ("" if worst.clip is None else f" at {worst.time:.2f} s")
    instructions = re.sub("`(.*?)`", r"<code>\1</code>", text(fix.instructions))
    command = run.view_command(report.file, report.clip_names, worst)
    return (
        f'<details class="finding"{" open" if finding is first else ""}><summary>'
        f'<b class="name">{text(finding.name)}</b><span class="moment">{moment}</span>'
        f'<svg class="bar" viewBox="0 0 100 6" preserveAspectRatio="none" aria-hidden="true">'
        f'<rect width="{100 * finding.share / first.share:.0f}" height="6"/></svg>'
        f'<span class="amount"><b>{metres(worst.overshoot)}</b> outside</span></summary>'
        f'<div class="evidence">{_figure(picture) if picture else ""}<div>'
        f"<p>At its worst this mesh is outside by <b>{percent(finding.share)}</b> of the model's "
        f"size. {_extent(report, finding)} It is node {finding.node}, primitive "
        f"{finding.primitive} in the file.</p>{_plots(finding)}</div></div>"
        f"<h4>The fix</h4><p>{instructions}</p>{_copyable(fix.code, 'fix')}"
        f"<h4>See this moment</h4>{_copyable(printable(command), 'command')}</details>"
    )


def _extent(report: FileReport, finding: Finding) -> str:
    count = sum(escape.clip is not None for escape in finding.escapes)
    places = ["at rest"] * (count < len(finding.escapes))
    places += [f"in {count} of {counted(len(report.clip_names), 'clip')}"] * bool(count)
    return f"It leaves its bounds {' and '.join(places)}."


def _figure(picture: bytes) -> str:
    return (
        f'<figure><img src="data:image/webp;base64,{base64.b64encode(picture).decode()}" '
        'alt="The worst pose, with the engine\'s bounds drawn around it">'
        '<figcaption><i class="key bounds"></i>The engine\'s bounds '
        '<i class="key outside"></i>Outside them</figcaption></figure>'
    )


def _plots(finding: Finding) -> str:
    """One plot per clip, all on one scale."""
    plots = [_plot(e, finding.worst.overshoot) for e in finding.escapes if e.clip is not None]
    if not plots:
        return ""
    shown = f'<div class="plots">{"".join(plots[:_PLOTS_SHOWN])}</div>'
    if rest := plots[_PLOTS_SHOWN:]:
        shown += (
            f'<details class="more"><summary>{counted(len(rest), "more clip")}</summary>'
            f'<div class="plots">{"".join(rest)}</div></details>'
        )
    return f"<h4>Distance outside, over each clip</h4>{shown}"


def _plot(escape: Escape, highest: float) -> str:
    duration = escape.curve[-1][0]
    # A clip of one pose has no width of its own.
    curve = sorted({*escape.curve, (escape.time, escape.overshoot)})
    if not duration:
        curve = [(0.0, escape.overshoot), (1.0, escape.overshoot)]
    across, up = _PLOT_WIDTH / curve[-1][0], (_PLOT_HEIGHT - 3) / highest
    line = " ".join(f"{t * across:.0f},{_PLOT_HEIGHT - value * up:.1f}" for t, value in curve)
    when = f"<span>worst at {escape.time:.2f} s</span><span>of {duration:.2f} s</span>"
    name, width, height = text(clip_label(escape)), _PLOT_WIDTH, _PLOT_HEIGHT
    return (
        f'<div class="plot"><p><span title="{name}">{name}</span><b>{metres(escape.overshoot)}</b>'
        f'</p><svg viewBox="0 0 {width} {height}" preserveAspectRatio="none" aria-hidden="true">'
        f'<polygon points="0,{height} {line} {width},{height}"/>'
        f'<path d="M{escape.time * across:.0f} 0V{height}"/></svg><p class="quiet">'
        f"{when if duration else 'a single pose'}</p></div>"
    )


def _copyable(code: str, kind: str) -> str:
    return (
        f'<div class="copyable"><pre class="{kind}">{html.escape(code)}</pre>'
        '<button data-copy="one">Copy</button></div>'
    )
