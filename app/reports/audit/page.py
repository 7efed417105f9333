"""The audit as one self-contained page. Sections wait on disk until they can be put worst first."""

import base64
import hashlib
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from importlib import resources
from pathlib import Path
from string import Template
from typing import IO

from app.output.files import whole_file
from app.output.wording import counted
from app.reports.audit.pictures import SIZE, draw_findings
from app.reports.audit.run import COVERAGE, Run, by_engine, evidence, percent
from app.reports.audit.sections import Pictures, file_section, text
from meshcore.audit.results import FileReport
from renderer import OpenGLUnavailableError, Renderer

_PICTURES_PER_ENGINE = 16


@dataclass(frozen=True, slots=True)
class _Entry:
    """A file's row in the index, followed by its section, in the spool."""

    urgency: tuple[bool, float]
    is_notable: bool
    start: int
    row_size: int
    section_size: int


class Page:
    def __init__(self, run: Run, path: Path, spool: IO[bytes], stack: ExitStack) -> None:
        """`stack` closes the renderer, if a picture ever needs one."""
        self._run, self._path, self._spool, self._stack = run, path, spool, stack
        self._entries: list[_Entry] = []
        self._picture_note = ""

    def add(self, report: FileReport) -> None:
        anchor, pictures = f"file-{len(self._entries)}", self._pictures(report)
        is_notable = bool(report.error or report.findings or report.faults or report.warnings)
        row = self._row(report, anchor if is_notable else None).encode()
        section = file_section(self._run, report, anchor, pictures).encode()
        urgency = bool(report.error), report.findings[0].share if report.findings else 0.0
        self._entries.append(
            _Entry(urgency, is_notable, self._spool.tell(), len(row), len(section))
        )
        self._spool.write(row + section)

    def finish(self) -> None:
        style, script = _resource("page.css"), _resource("page.js")
        run = self._run
        page = Template(_resource("page.html")).substitute(
            style=style,
            script=script,
            style_hash=_digest(style),
            script_hash=_digest(script),
            headline=self._headline(),
            threshold=percent(run.threshold),
            coverage=COVERAGE,
            picture_note=self._picture_note,
            engines="".join(self._engine_cards()),
            index_state="hidden" if run.file_count == 1 else "",
            engine_columns="".join(f"<th>{engine.title}</th>" for engine in run.engines),
        )
        top, middle, bottom = page.encode().split(b"<!-- each file -->")
        entries = sorted(self._entries, key=lambda entry: entry.urgency, reverse=True)
        with whole_file(self._path) as stream:
            stream.write(top)
            for entry in entries:
                stream.write(self._read(entry.start, entry.row_size))
            stream.write(middle)
            for entry in entries:
                if entry.is_notable or run.file_count == 1:
                    stream.write(self._read(entry.start + entry.row_size, entry.section_size))
            stream.write(bottom)

    def _read(self, start: int, size: int) -> bytes:
        self._spool.seek(start)
        return self._spool.read(size)

    def _headline(self) -> str:
        run = self._run
        if not run.audited_count:
            return "No file could be read"
        if run.file_count == 1:
            return "This model can vanish on screen" if run.affected_count else "This model is safe"
        unread = f", and {counted(run.error_count, 'file')} could not be read" * bool(
            run.error_count
        )
        total = counted(run.audited_count, "model")
        return f"{run.affected_count or 'None'} of {total} can vanish on screen{unread}"

    def _engine_cards(self) -> list[str]:
        run = self._run
        return [
            f'<details class="verdict {"bad" if run.finding_counts[engine.name] else "good"}">'
            f"<summary><b>{engine.title}</b> <span>{run.verdict(engine)}</span></summary>"
            f"<p>{text(engine.rule)}</p><p>Assumes {text(engine.assumes)}</p>"
            f"<p>{evidence(engine)}</p></details>"
            for engine in (run.engines if run.audited_count else ())
        ]

    def _row(self, report: FileReport, anchor: str | None) -> str:
        name = f'<a href="#{anchor}">{text(report.file)}</a>' if anchor else text(report.file)
        if report.error:
            cells = f'<td class="error" colspan="{len(self._run.engines) + 1}">unreadable</td>'
        else:
            cells = "".join(
                f'<td class="bad">{percent(findings[0].share)}</td>'
                if findings
                else '<td class="safe">safe</td>'
                for _, findings in by_engine(self._run, report.findings)
            )
            cells += f"<td>{len(report.faults) or ''}</td>"
        return f"<tr><td>{name}</td>{cells}</tr>"

    def _pictures(self, report: FileReport) -> Pictures:
        groups = by_engine(self._run, report.findings)
        chosen = [finding for _, findings in groups for finding in findings[:_PICTURES_PER_ENGINE]]
        if not chosen or self._gl is None:
            return {}
        try:
            images = draw_findings(self._gl, report.file, self._run.root, chosen)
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
