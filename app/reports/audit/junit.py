"""The audit as JUnit XML: one test case for each file in each engine."""

import re
import shutil
from collections import Counter
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from app.audit.outcome import Entry, Outcome, Status
from app.audit.plugins import PLUGINS
from app.output.files import whole_file
from app.output.paths import short_path
from app.output.terminal import printable
from app.reports.audit import phrases
from app.reports.audit.commands import view_command
from app.reports.audit.run import Run
from meshcore.audit.engines.engine import Engine


class JunitReport:
    def __init__(self, run: Run, path: Path, spool: IO[bytes]) -> None:
        self._run, self._path, self._spool = run, path, spool
        #: Test cases, by the tag of their result. A case that passes has none.
        self._counts = Counter[str]()
        #: A gap in the audit is skipped, unless it is to fail the build.
        self._gap = "error" if run.plan.is_strict else "skipped"

    def add(self, outcome: Outcome) -> None:
        report = outcome.report
        if report.error:
            self._case(report.file, "read", "error", report.error)
            return
        for engine in self._run.engines:
            entries, status = outcome.entries_in(engine.name), outcome.statuses[engine.name]
            failing = [entry for entry in entries if entry.status.vanishes]
            gaps = list(phrases.gaps(outcome, engine.name))
            output = [
                f"{entry.finding.name}: {phrases.STATUS_WORDS[entry.status]}"
                for entry in entries
                if not entry.status.vanishes
            ]
            output += phrases.notes(outcome)
            if failing:
                message = phrases.finding_sentence(failing[0])
                details = [*self._details(outcome, engine, failing), *gaps]
                self._case(report.file, engine.name, "failure", message, details, output)
            elif gaps:
                self._case(report.file, engine.name, self._gap, gaps[0], gaps, output)
            elif status is Status.NO_MESHES:
                self._case(report.file, engine.name, "skipped", "It has no meshes.", [], output)
            else:
                self._case(report.file, engine.name, output=output)

    def finish(self) -> None:
        for each in self._run.plan.passed_over:
            self._case(each.file, "read", self._gap, f"Passed over: this is {each.reason}.")
        unplayed = self._run.unplayed_clip_files
        for file in self._run.unused_clip_files:
            result = self._gap if file in unplayed else "skipped"
            self._case(file, "clips", result, f"Not used: {phrases.UNUSED_CLIPS}.")
        counts = self._counts
        totals = (
            f'tests="{counts.total()}" failures="{counts["failure"]}" errors="{counts["error"]}"'
        )
        head = (
            f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="cullproof" {totals}>\n'
            f'  <testsuite name="cullproof audit" {totals} skipped="{counts["skipped"]}">\n'
        )
        self._spool.seek(0)
        with whole_file(self._path) as stream:
            stream.write(head.encode())
            shutil.copyfileobj(self._spool, stream)
            stream.write(b"  </testsuite>\n</testsuites>\n")

    def _details(self, outcome: Outcome, engine: Engine, failing: list[Entry]) -> list[str]:
        lines = [phrases.finding_sentence(entry) for entry in failing]
        lines += [*filter(None, [engine.caveat]), phrases.evidence(engine)]
        if any(entry.suits_plugin for entry in failing):
            lines += ["", f"The best fix is the plug-in: {PLUGINS[engine.name].commands[0]}"]
        for fix in {entry.finding.fix.target: entry.finding.fix for entry in failing}.values():
            lines += ["", f"For {fix.target}: {fix.instructions}", *fix.code.splitlines()]
        view = view_command(self._run.plan, outcome.report, failing[0], is_short=True)
        return [*lines, "", f"See it: {view}"]

    def _case(
        self,
        file: str,
        check: str,
        result: str = "",
        message: str = "",
        details: list[str] | None = None,
        output: list[str] | None = None,
    ) -> None:
        path = _text(short_path(file))
        # Some viewers show only the name, so it has the file too.
        case = ElementTree.Element("testcase", classname=path, name=f"{path}: {check}", file=path)
        if result:
            element = ElementTree.SubElement(case, result, message=_text(message))
            element.text = "\n".join(map(_text, details or [message]))
        if output:
            ElementTree.SubElement(case, "system-out").text = "\n".join(map(_text, output))
        ElementTree.indent(case, level=2)
        self._counts[result] += 1
        self._spool.write(f"    {ElementTree.tostring(case, encoding='unicode')}\n".encode())


def _text(line: str) -> str:
    """XML cannot hold control codes, U+FFFE or U+FFFF, even escaped."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(line))
