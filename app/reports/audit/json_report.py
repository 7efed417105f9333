"""The audit as one JSON document. Files wait on disk, so it is printed whole or not at all."""

import json
import sys
import textwrap
from dataclasses import asdict
from typing import IO

from app.output.json_document import SCHEMA
from app.reports.audit.run import COVERAGE, Run, by_engine
from meshcore.audit.results import Escape, FileReport, Finding


class JsonReport:
    def __init__(self, run: Run, spool: IO[bytes]) -> None:
        self._run, self._spool = run, spool

    def add(self, report: FileReport) -> None:
        engines = [] if report.error else by_engine(self._run, report.findings)
        entry = {
            "file": report.file,
            "error": report.error,
            "rest_diagonal": None if report.error else report.rest_diagonal,
            "safe_in": [engine.name for engine, findings in engines if not findings],
            "findings": [self._finding(report, finding) for finding in report.findings],
            "faults": [asdict(fault) for fault in report.faults],
            "warnings": report.warnings,
        }
        self._spool.write(b",\n" if self._spool.tell() else b"\n")
        document = json.dumps(entry, indent=2, allow_nan=False)
        self._spool.write(textwrap.indent(document, "    ").encode())

    def finish(self) -> None:
        engines = {
            engine.name: {
                "title": engine.title,
                "rule": engine.rule,
                "assumes": engine.assumes,
                "caveat": engine.caveat,
                "checked_in_running_engine": engine.was_run,
            }
            for engine in self._run.engines
        }
        head = {"schema": SCHEMA, "threshold": self._run.threshold, "coverage": COVERAGE}
        document = json.dumps(head | {"engines": engines, "files": []}, indent=2)
        before, _, after = document.rpartition("]")
        sys.stdout.write(before)
        self._spool.seek(0)
        sys.stdout.writelines(map(bytes.decode, self._spool))
        print(f"\n  ]{after}")

    def _finding(self, report: FileReport, finding: Finding) -> dict[str, object]:
        fix = finding.fix
        return {
            "engine": finding.engine,
            "node": finding.node,
            "mesh": finding.mesh,
            "primitive": finding.primitive,
            "name": finding.name,
            **_moment(finding.worst),
            "overshoot_share": finding.share,
            "fix": {**fix.values, "instructions": fix.instructions, "code": fix.code},
            "view": self._run.view_command(report.file, report.clip_names, finding.worst),
            "clips": [_moment(escape) for escape in finding.escapes],
        }


def _moment(escape: Escape) -> dict[str, object]:
    return {
        "clip": escape.clip,
        "clip_name": escape.clip_name,
        "time": escape.time,
        "overshoot": escape.overshoot,
    }
