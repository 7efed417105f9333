"""The audit as SARIF 2.1.0, with the properties that GitHub's code scanning requires.

Accepted and covered findings are only counted: GitHub would open an alert for a suppressed result.
"""

import hashlib
import json
import os
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import quote

from app.audit.outcome import Entry, Outcome, Status
from app.audit.plugins import PLUGINS
from app.output.files import whole_file
from app.output.paths import project_folder, relative_path
from app.output.terminal import printable
from app.reports.audit import phrases
from app.reports.audit.commands import view_command
from app.reports.audit.run import Run
from app.reports.audit.spool import PLACEHOLDER, SpooledList
from meshcore.audit.engines import ENGINES

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# A binary file has no lines, but GitHub wants a region.
_WHOLE_FILE = {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1}


class _Rule(NamedTuple):
    level: str
    title: str
    description: str
    advice: str


_RULES = {
    "mesh-can-vanish": _Rule(
        "error",
        "A mesh can vanish while it is in view",
        "A clip carries the mesh outside the bounds that the engine culls it by.",
        "Use the engine's cullproof plug-in and list it under `plugins` in cullproof.toml. Or set "
        "the bounds that `cullproof audit` prints, and record them with `--accept`.",
    ),
    "fix-outgrown": _Rule(
        "error",
        "A mesh has outgrown its recorded fix",
        "A clip carries the mesh outside the bounds that were recorded with `--accept`.",
        "Set the new bounds that `cullproof audit` prints, and record them with `--accept`.",
    ),
    "unreadable-file": _Rule(
        "error",
        "A file could not be audited",
        "The file is missing, damaged, or in a format that cullproof does not read.",
        "Mend or export the file again, or list it under `excludes` in cullproof.toml.",
    ),
    "not-tested": _Rule(
        "warning",
        "A mesh was not tested",
        "Nothing shows that this mesh stays within its bounds, usually since no clip moves it.",
        "Name the files that hold its clips, with `--clips` or in cullproof.toml.",
    ),
    "engine-refuses-file": _Rule(
        "warning",
        "An engine would refuse the file",
        "The file needs something that the engine's importer does not support.",
        "Export the file again without it.",
    ),
    "passed-over": _Rule(
        "warning",
        "A model file was passed over",
        "The file is in a format that cullproof does not read, so it was not audited.",
        "Export it as glTF, or list it under `excludes` in cullproof.toml.",
    ),
    "file-note": _Rule(
        "note",
        "A file has a fault or a warning",
        "Something in the file was corrected, left out or not used. It fails no audit.",
        "The message names the cause.",
    ),
}


class SarifReport:
    def __init__(self, run: Run, path: Path, spool: IO[bytes]) -> None:
        self._run, self._path, self._results = run, path, SpooledList(spool, depth=3)
        self._project = project_folder()
        self._occurrences = Counter[str]()

    def add(self, outcome: Outcome) -> None:
        report, file = outcome.report, outcome.report.file
        self._occurrences.clear()
        if report.error:
            self._result("unreadable-file", file, report.error)
        for entry in outcome.entries:
            if entry.status.vanishes:
                self._finding(outcome, entry)
        for refusal in report.refusals:
            self._result("engine-refuses-file", file, refusal.reason, refusal.engine)
        for mesh in report.not_tested:
            self._result("not-tested", file, phrases.untested_sentence(mesh))
        for note in phrases.notes(outcome):
            self._result("file-note", file, note)

    def finish(self) -> None:
        run = self._run
        for each in run.plan.passed_over:
            self._result("passed-over", each.file, f"Passed over: this is {each.reason}.")
        unplayed = run.unplayed_clip_files
        for file in run.unused_clip_files:
            rule = "not-tested" if file in unplayed else "file-note"
            self._result(rule, file, f"Not used: {phrases.UNUSED_CLIPS}.")
        rules = [self._rule(name) for name in _RULES]
        totals = sum(run.findings_in.values(), Counter[Status]())
        only_run = {
            "tool": {
                "driver": {"name": "cullproof", "version": version("cullproof"), "rules": rules}
            },
            "invocations": [
                {"executionSuccessful": run.exit_status != 2, "exitCode": run.exit_status}
            ],
            "properties": {
                "engines": run.plan.engines,
                "acceptedFindings": totals[Status.ACCEPTED],
                "coveredFindings": totals[Status.COVERED],
            },
            "results": PLACEHOLDER,
        }
        document = {"$schema": _SCHEMA, "version": "2.1.0", "runs": [only_run]}
        with whole_file(self._path) as stream:
            stream.writelines(map(str.encode, self._results.within(document)))

    def _level(self, rule: str) -> str:
        level = _RULES[rule].level
        return "error" if level == "warning" and self._run.plan.is_strict else level

    def _rule(self, name: str) -> dict[str, object]:
        rule = _RULES[name]
        return {
            "id": name,
            "name": name.title().replace("-", ""),
            "shortDescription": {"text": rule.title},
            "fullDescription": {"text": rule.description},
            "help": {"text": rule.advice, "markdown": rule.advice},
            "defaultConfiguration": {"level": self._level(name)},
        }

    def _finding(self, outcome: Outcome, entry: Entry) -> None:
        finding, fix, engine = entry.finding, entry.finding.fix, ENGINES[entry.finding.engine]
        view = view_command(self._run.plan, outcome.report, entry, is_short=True)
        sentences = [phrases.finding_sentence(entry), engine.caveat]
        if not engine.was_run:
            sentences.append(phrases.evidence(engine))
        if entry.suits_plugin:
            sentences.append(f"The plug-in ends this ({PLUGINS[engine.name].commands[0]}).")
        sentences.append(f"To see it and its fix, run: {view}")
        self._result(
            "fix-outgrown" if entry.status is Status.OUTGROWN else "mesh-can-vanish",
            outcome.report.file,
            " ".join(filter(None, sentences)),
            f"{engine.name} {fix.target} {finding.primitive}",
            {
                "engine": engine.name,
                "mesh": finding.name,
                "overshoot": finding.worst.overshoot,
                "fix": {**fix.values, "instructions": fix.instructions, "code": fix.code},
            },
        )

    def _result(
        self,
        rule: str,
        file: str,
        message: str,
        subject: str | None = None,
        properties: dict[str, object] | None = None,
    ) -> None:
        """`subject` names the problem without its numbers, so an alert outlives a re-export."""
        uri = self._uri(file)
        identity = json.dumps([rule, uri, subject or message])
        self._occurrences[identity] += 1
        digest = hashlib.sha256(identity.encode()).hexdigest()[:16]
        location = {"artifactLocation": {"uri": uri}, "region": _WHOLE_FILE}
        self._results.append(
            {
                "ruleId": rule,
                "ruleIndex": list(_RULES).index(rule),
                "level": self._level(rule),
                "message": {"text": _plain_text(message)},
                "locations": [{"physicalLocation": location}],
                "partialFingerprints": {
                    "primaryLocationLineHash": f"{digest}:{self._occurrences[identity]}"
                },
                **({"properties": properties} if properties else {}),
            }
        )

    def _uri(self, file: str) -> str:
        """Relative to the repository's top folder, or absolute for a file outside it."""
        relative = relative_path(file, self._project)
        if relative.is_absolute() or relative.parts[:1] == ("..",):
            return Path(os.path.abspath(file)).as_uri()  # noqa: PTH100 (it also removes "..")
        return quote(os.fsencode(relative.as_posix()))


def _plain_text(message: str) -> str:
    """SARIF reads {0} as a placeholder and [text](target) as a link (sections 3.11.5 and 6)."""
    text = printable(message).replace("{", "{{").replace("}", "}}")
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return text
