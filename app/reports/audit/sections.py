"""The HTML for one file. Every string from a file goes through `text`."""

import base64
import html
import re
from collections import Counter
from collections.abc import Mapping, Sequence

from app.audit.outcome import Entry, Outcome, Status
from app.audit.plugins import PLUGINS
from app.output.paths import short_path
from app.output.terminal import printable
from app.output.wording import counted, listed, metres, percent
from app.reports.audit import phrases
from app.reports.audit.commands import view_command
from app.reports.audit.phrases import clip_label
from app.reports.audit.run import Run
from meshcore.audit.engines.engine import Engine
from meshcore.audit.results import Escape, FileReport, Finding

_PLOTS_SHOWN = 6
_PLOT_WIDTH, _PLOT_HEIGHT = 200, 50

#: WebP images, by the `id` of their finding.
Pictures = Mapping[int, bytes]


def text(value: str) -> str:
    return html.escape(printable(value))


def tone(status: Status) -> str:
    """The CSS class that colours a status."""
    if status.vanishes or status is Status.UNREADABLE:
        return "bad"
    if status is Status.NO_MESHES:
        return "quiet"
    return "unknown" if status in (Status.REFUSED, Status.NOT_TESTED) else "good"


def plugin_section(run: Run, engine: Engine, *, is_open: bool) -> str:
    plugin = PLUGINS[engine.name]
    commands = "\n".join(plugin.commands)
    setting = phrases.plugins_setting(run, engine)
    return (
        f'<details class="plugin"{" open" * is_open}>'
        f"<summary>The best fix in {engine.title} is the plug-in</summary>"
        "<p>It holds skinned and morphed meshes in every pose, blends included, with no numbers "
        f"to type for each asset.</p>{_copyable(commands, 'setup')}"
        f"<p>{text(plugin.last_step)}</p>{_copyable(plugin.code, 'setup')}"
        f'<p class="quiet">To pass the audit, set <code>{text(setting)}</code> in '
        "<code>cullproof.toml</code>.</p></details>"
    )


def file_section(run: Run, outcome: Outcome, anchor: str, pictures: Pictures) -> str:
    report = outcome.report
    head = f'<section class="file" id="{anchor}"><h2>{text(short_path(report.file))}</h2>'
    if report.error:
        return f'{head}<p class="bad">{text(report.error)}</p></section>'
    clips = counted(len(report.clip_names), "clip")
    if report.clip_files:
        clips += f" (with those of {counted(len(report.clip_files), 'other file')})"
    facts = (
        f"{counted(report.part_count, 'mesh')}, {clips}, "
        f"{metres(report.rest_diagonal)} from corner to corner at rest."
    )
    if safe := [each.title for each in run.engines if outcome.statuses[each.name] is Status.SAFE]:
        facts += f' <span class="good">Safe in {listed(safe)}.</span>'
    body = [_list("Not tested", list(phrases.gaps(outcome)))]
    body += [
        _engine_block(run, report, engine, entries, pictures)
        for engine in run.engines
        if (entries := outcome.entries_in(engine.name))
    ]
    body.append(_list("Faults and warnings in the file", phrases.notes(outcome)))
    return f'{head}<p class="quiet">{facts}</p>{"".join(body)}</section>'


def _list(heading: str, sentences: Sequence[str]) -> str:
    items = "".join(f"<li>{text(sentence)}</li>" for sentence in sentences)
    return f'<h3>{heading}</h3><ul class="notes">{items}</ul>' if items else ""


def _engine_block(
    run: Run, report: FileReport, engine: Engine, entries: Sequence[Entry], pictures: Pictures
) -> str:
    pending = [entry for entry in entries if entry.needs_action]
    statuses = Counter(Status.OPEN if e.status.vanishes else e.status for e in entries)
    caveat = f'<p class="caveat">{text(engine.caveat)}</p>' if engine.caveat and pending else ""
    copy_all = '<button data-copy="all">Copy all fixes</button>'
    copy_all = copy_all if engine.fix_finds_mesh and len(pending) > 1 else ""

    cards, widest = [], entries[0].finding.share
    first_with_fix: dict[str, Finding] = {}
    for entry in sorted(entries, key=lambda entry: not entry.needs_action):
        finding = entry.finding
        fix = _fix(entry, first_with_fix.setdefault(finding.fix.target, finding))
        command = view_command(run.plan, report, entry, is_short=True)
        body = _evidence(report, entry, pictures.get(id(finding)))
        body += f"{fix}<h4>See it vanish</h4>{_copyable(printable(command), 'command')}"
        is_open = bool(pending) and entry is pending[0]
        summary = _summary(entry, widest)
        cards.append(f'<details class="finding"{" open" * is_open}>{summary}{body}</details>')
    return (
        f'<div class="engine"><div class="engine-head"><h3>{engine.title}: '
        f"{listed(phrases.finding_counts(statuses))}</h3>{copy_all}</div>{caveat}{''.join(cards)}"
        f'<p class="quiet small">Assumes {text(engine.assumes)} {phrases.evidence(engine)}</p>'
        "</div>"
    )


def _summary(entry: Entry, widest: float) -> str:
    finding, worst = entry.finding, entry.finding.worst
    moment = text(clip_label(worst)) + ("" if worst.clip is None else f" at {worst.time:.2f} s")
    badge = f' <i class="badge">{phrases.STATUS_WORDS[entry.status]}</i>'
    return (
        f'<summary class="{tone(entry.status)}"><span><b class="name">{text(finding.name)}</b>'
        f'{badge * (entry.status is not Status.OPEN)}</span><span class="moment">{moment}</span>'
        f'<svg class="bar" viewBox="0 0 100 6" preserveAspectRatio="none" aria-hidden="true">'
        f'<rect width="{100 * finding.share / widest:.0f}" height="6"/></svg>'
        f'<span class="amount"><b>{metres(worst.overshoot)}</b> outside</span></summary>'
    )


def _evidence(report: FileReport, entry: Entry, picture: bytes | None) -> str:
    finding = entry.finding
    bounds = "its recorded fix" if entry.outgrown_fix else "the engine's own bounds"
    return (
        f'<div class="evidence">{_figure(picture, bounds) if picture else ""}<div>'
        f"<p>At its worst this mesh is outside {bounds} by <b>{percent(finding.share)}</b> of the "
        f"model's size{text(phrases.first_drawn(finding))}. {_extent(report, finding)} It is node "
        f"{finding.node}, primitive {finding.primitive} in the file.</p>"
        f"{_plots(finding)}</div></div>"
    )


def _fix(entry: Entry, first_with_fix: Finding) -> str:
    if not entry.needs_action:
        remedy = "The plug-in" if entry.status is Status.COVERED else "Its recorded fix"
        return f"<h4>The fix</h4><p>{remedy} holds this mesh, so there is nothing to do.</p>"
    heading = "Without the plug-in" if entry.suits_plugin else "The fix"
    if first_with_fix is not entry.finding:
        return f"<h4>{heading}</h4><p>The fix for {text(first_with_fix.name)} holds this too.</p>"
    fix = entry.finding.fix
    instructions = re.sub("`(.*?)`", r"<code>\1</code>", text(fix.instructions))
    return f"<h4>{heading}</h4><p>{instructions}</p>{_copyable(fix.code, 'fix')}"


def _extent(report: FileReport, finding: Finding) -> str:
    count = sum(escape.clip is not None for escape in finding.escapes)
    places = ["at rest"] * (count < len(finding.escapes))
    places += [f"in {count} of {counted(len(report.clip_names), 'clip')}"] * bool(count)
    return f"It leaves its bounds {' and '.join(places)}."


def _figure(picture: bytes, bounds: str) -> str:
    return (
        f'<figure><img src="data:image/webp;base64,{base64.b64encode(picture).decode()}" '
        'alt="The worst pose, with the engine\'s bounds drawn around it">'
        f'<figcaption><i class="key bounds"></i>{bounds.capitalize()} '
        '<i class="key outside"></i>Outside</figcaption></figure>'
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
    if not code:
        return ""
    return (
        f'<div class="copyable"><pre class="{kind}">{html.escape(code)}</pre>'
        '<button data-copy="one">Copy</button></div>'
    )
