"""The audit as one self-contained page. Sections wait on disk until they can be put worst first."""

import base64
import hashlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from importlib import resources
from pathlib import Path
from string import Template
from typing import IO

from app.audit.outcome import Outcome, Status
from app.output.files import whole_file
from app.output.paths import short_path
from app.output.wording import counted, listed, percent
from app.reports.audit import phrases
from app.reports.audit.pictures import SIZE, draw_findings
from app.reports.audit.run import Run
from app.reports.audit.sections import Pictures, file_section, plugin_section, text, tone
from meshcore.audit.jobs.single import Task
from renderer import OpenGLUnavailableError, Renderer

_PICTURES_PER_ENGINE = 16
_HEADLINES = {
    Status.OUTGROWN: "has outgrown its recorded fix",
    Status.OPEN: "can vanish on screen",
    Status.REFUSED: "would be refused by an engine",
    Status.NOT_TESTED: "was not fully tested",
    Status.ACCEPTED: "is held by its accepted fixes",
    Status.COVERED: "is covered by the plug-in",
    Status.NO_MESHES: "has no meshes to test",
    Status.SAFE: "is safe",
}
_CELL_WORDS = {Status.OPEN: "", Status.OUTGROWN: "outgrown by ", Status.COVERED: "covered"}


@dataclass(frozen=True, slots=True)
class _Spooled:
    """A file's row in the index, followed by its section, in the spool."""

    urgency: tuple[int, float]
    is_notable: bool
    start: int
    row_size: int
    section_size: int


class Page:
    def __init__(self, run: Run, path: Path, spool: IO[bytes], stack: ExitStack) -> None:
        """`stack` closes the renderer, if a picture ever needs one."""
        self._run, self._path, self._spool, self._stack = run, path, spool, stack
        self._files: list[_Spooled] = []
        self._auditor = run.plan.auditor()
        self._picture_note = ""
        self._engines_to_plug_in: set[str] = set()

    def add(self, outcome: Outcome) -> None:
        anchor, pictures = f"file-{len(self._files)}", self._pictures(outcome)
        is_quiet = outcome.status in (Status.SAFE, Status.NO_MESHES)
        is_notable = not is_quiet or bool(phrases.notes(outcome))
        row = self._row(outcome, anchor if is_notable else None).encode()
        section = file_section(self._run, outcome, anchor, pictures).encode()
        failing = [entry for entry in outcome.entries if entry.status.vanishes]
        urgency = outcome.status.rank, -failing[0].finding.share if failing else 0.0
        self._files.append(
            _Spooled(urgency, is_notable, self._spool.tell(), len(row), len(section))
        )
        self._spool.write(row + section)
        self._engines_to_plug_in.update(e.finding.engine for e in failing if e.suits_plugin)

    def finish(self) -> None:
        style, script = _resource("page.css"), _resource("page.js")
        run = self._run
        suited = [engine for engine in run.engines if engine.name in self._engines_to_plug_in]
        plugins = [plugin_section(run, each, is_open=each is suited[0]) for each in suited]
        left_out = self._left_out_rows()
        is_alone = len(self._files) == 1 and not left_out
        page = Template(_resource("page.html")).substitute(
            style=style,
            script=script,
            style_hash=_digest(style),
            script_hash=_digest(script),
            headline=self._headline(),
            threshold=percent(run.plan.threshold),
            coverage=phrases.COVERAGE,
            picture_note=self._picture_note,
            engines="".join(self._engine_cards()),
            plugins="".join(plugins),
            index_state="hidden" if is_alone else "",
            engine_columns="".join(f"<th>{engine.title}</th>" for engine in run.engines),
            left_out=left_out,
        )
        top, middle, bottom = page.encode().split(b"<!-- each file -->")
        files = sorted(self._files, key=lambda file: file.urgency)
        with whole_file(self._path) as stream:
            stream.write(top)
            for file in files:
                stream.write(self._read(file.start, file.row_size))
            stream.write(middle)
            for file in files:
                if file.is_notable or is_alone:
                    stream.write(self._read(file.start + file.row_size, file.section_size))
            stream.write(bottom)

    def _read(self, start: int, size: int) -> bytes:
        self._spool.seek(start)
        return self._spool.read(size)

    def _headline(self) -> str:
        run = self._run
        if not run.audited_count:
            return "No file could be read" if run.files else "No model was audited"
        if run.files.total() == 1 and not run.plan.passed_over:
            return f"This model {_HEADLINES[next(iter(run.files))]}"
        total = counted(run.audited_count, "model")
        if run.vanishing_count:
            clauses = [f"{run.vanishing_count:,} of {total} can vanish on screen"]
        else:
            clauses = [f"No open finding in {total}"]
        gaps = {
            "not fully tested": run.incomplete_count,
            "passed over": len(run.plan.passed_over),
            "unreadable": run.files[Status.UNREADABLE],
        }
        if counts := [
            f"{counted(count, 'file')} {words}" for words, count in gaps.items() if count
        ]:
            clauses.append(listed(counts))
        return "; ".join(clauses)

    def _engine_cards(self) -> Iterator[str]:
        for engine in self._run.engines if self._run.audited_count else ():
            verdict, status = phrases.engine_verdict(self._run, engine)
            yield (
                f'<details class="verdict"><summary><b>{engine.title}</b> '
                f'<span class="{tone(status)}">{verdict}</span></summary>'
                f"<p>{text(engine.rule)}</p><p>Assumes {text(engine.assumes)}</p>"
                f"<p>{phrases.evidence(engine)}</p></details>"
            )

    def _row(self, outcome: Outcome, anchor: str | None) -> str:
        report, name = outcome.report, text(short_path(outcome.report.file))
        name = f'<a href="#{anchor}">{name}</a>' if anchor else name
        if report.error:
            return self._plain_row(name, "bad", "unreadable")
        cells = ""
        for engine, status in outcome.statuses.items():
            words = _CELL_WORDS.get(status, phrases.STATUS_WORDS[status])
            if status.vanishes:
                shares = (e.finding.share for e in outcome.entries_in(engine) if e.status.vanishes)
                words += percent(max(shares))
            cells += f'<td class="{tone(status)}">{words}</td>'
        return f"<tr><td>{name}</td>{cells}<td>{len(report.faults) or ''}</td></tr>"

    def _left_out_rows(self) -> str:
        run = self._run
        rows = [(each.file, f"passed over: {each.reason}") for each in run.plan.passed_over]
        rows += [(file, f"not used: {phrases.UNUSED_CLIPS}") for file in run.unused_clip_files]
        return "".join(self._plain_row(text(short_path(f)), "unknown", why) for f, why in rows)

    def _plain_row(self, name_html: str, css_class: str, words: str) -> str:
        span = len(self._run.engines) + 1
        cell = f'<td class="{css_class}" colspan="{span}">{text(words)}</td>'
        return f"<tr><td>{name_html}</td>{cell}</tr>"

    def _pictures(self, outcome: Outcome) -> Pictures:
        report, chosen = outcome.report, []
        for engine in outcome.statuses:
            pending = [entry.finding for entry in outcome.entries_in(engine) if entry.needs_action]
            chosen += pending[:_PICTURES_PER_ENGINE]
        if not chosen or self._gl is None:
            return {}
        try:
            character, _ = self._auditor.load(Task(report.file, report.clip_files))
            images = draw_findings(self._gl, character.model, chosen)
            return dict(zip(map(id, chosen), images, strict=True))
        except ValueError as error:  # The file has changed, or is beyond what the GPU can hold.
            self._picture_note = f"Some pictures are left out: {text(str(error))}"
            return {}

    @cached_property
    def _gl(self) -> Renderer | None:
        try:
            return self._stack.enter_context(Renderer.headless(SIZE))
        except OpenGLUnavailableError:
            self._picture_note = "Pictures are left out, because the audit ran without OpenGL."
            return None


def _resource(name: str) -> str:
    return (resources.files(__package__) / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
