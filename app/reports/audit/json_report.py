"""The audit as one JSON document. Files wait on disk, so it is printed whole or not at all."""

import sys
from dataclasses import asdict
from typing import IO

from app.audit.outcome import Entry, Outcome, Status
from app.audit.plugins import PLUGINS
from app.output.json_document import SCHEMA
from app.reports.audit.commands import view_command
from app.reports.audit.phrases import COVERAGE
from app.reports.audit.run import Run
from app.reports.audit.spool import PLACEHOLDER, SpooledList
from meshcore.audit.engines.engine import Engine
from meshcore.audit.results import Escape, FileReport


class JsonReport:
    def __init__(self, run: Run, spool: IO[bytes]) -> None:
        self._run, self._files = run, SpooledList(spool, depth=1)

    def add(self, outcome: Outcome) -> None:
        report, statuses = outcome.report, outcome.statuses
        self._files.append(
            {
                "file": report.file,
                "error": report.error,
                "rest_diagonal": None if report.error else report.rest_diagonal,
                "safe_in": [engine for engine in statuses if statuses[engine] is Status.SAFE],
                "status": statuses,
                "findings": [self._finding(report, entry) for entry in outcome.entries],
                "not_tested": [asdict(mesh) for mesh in report.not_tested],
                "refusals": [asdict(refusal) for refusal in report.refusals],
                "clip_files": report.clip_files,
                "unused_fixes": [
                    {"engine": fix.engine, "target": fix.target} for fix in outcome.unused_fixes
                ],
                "faults": [asdict(fault) for fault in report.faults],
                "warnings": report.warnings,
            }
        )

    def finish(self) -> None:
        run, plan = self._run, self._run.plan
        document = {
            "schema": SCHEMA,
            "exit_status": run.exit_status,
            "threshold": plan.threshold,
            "coverage": COVERAGE,
            "config_file": plan.config.path and str(plan.config.path),
            "fixes_file": str(plan.fixes.path) if plan.fixes.exists or plan.accepts else None,
            "engines": {engine.name: self._engine(engine) for engine in run.engines},
            "passed_over": [asdict(each) for each in plan.passed_over],
            "unused_clip_files": run.unused_clip_files,
            "files": PLACEHOLDER,
        }
        sys.stdout.writelines(self._files.within(document))

    def _engine(self, engine: Engine) -> dict[str, object]:
        plugin = PLUGINS.get(engine.name)
        return {
            "title": engine.title,
            "rule": engine.rule,
            "assumes": engine.assumes,
            "caveat": engine.caveat,
            "checked_in_running_engine": engine.was_run,
            "plugin_command": plugin and plugin.commands[0],
            "runs_plugin": engine.name in self._run.plan.config.settings.plugins,
        }

    def _finding(self, report: FileReport, entry: Entry) -> dict[str, object]:
        finding, fix = entry.finding, entry.finding.fix
        return {
            "engine": finding.engine,
            "node": finding.node,
            "mesh": finding.mesh,
            "primitive": finding.primitive,
            "name": finding.name,
            "status": entry.status,
            **_moment(report, finding.worst),
            "overshoot_share": finding.share,
            "first_drawn": finding.first_drawn,
            "fix": {
                **fix.values,
                "instructions": fix.instructions,
                "code": fix.code,
                "target": fix.target,
            },
            "outgrown_fix": entry.outgrown_fix and dict(entry.outgrown_fix.values),
            "view": view_command(self._run.plan, report, entry),
            "clips": [_moment(report, escape) for escape in finding.escapes],
        }


def _moment(report: FileReport, escape: Escape) -> dict[str, object]:
    return {
        "clip": escape.clip,
        "clip_name": escape.clip_name,
        "clip_file": None if escape.clip is None else report.clip_sources[escape.clip],
        "time": escape.time,
        "overshoot": escape.overshoot,
    }
