"""What `cullproof doctor` prints."""

from dataclasses import dataclass, field
from typing import Any

from rich.table import Table

from app.output.console import PlainConsole
from app.output.json_document import print_json
from app.output.terminal import printable
from app.reports.checks import as_fields, check_table
from renderer import CullingCheck

PICTURE_SIZE = (333, 187)


@dataclass
class Findings:
    machine: dict[str, Any]
    opengl: dict[str, Any] | None = None
    checks: list[CullingCheck] = field(default_factory=list)
    #: Why the checks could not be run, or not to the end.
    error: str | None = None

    @property
    def passed(self) -> bool:
        return self.error is None and all(check.passed for check in self.checks)


def print_document(findings: Findings) -> None:
    checks = [as_fields(check) for check in findings.checks]
    results = {"opengl": findings.opengl, "checks": checks, "error": findings.error}
    print_json({**findings.machine, **results, "passed": findings.passed})


def print_summary(findings: Findings) -> None:
    console, facts = PlainConsole(), Table.grid(padding=(0, 2))
    facts.add_column(style="bold", no_wrap=True)
    facts.add_column()
    for heading, text in _facts(findings):
        facts.add_row(heading, printable(text))
    console.print(facts)
    console.print()
    if findings.checks:
        console.print(check_table(findings.checks))
        console.print()
    if findings.error:
        console.print(f"Not confirmed: {printable(findings.error)}", style="bold red")
    elif findings.passed:
        console.print("Culling changed no pixel on this machine.", style="bold green")
    else:
        console.print(
            "A check failed on this machine. Please report it, with `cullproof doctor --json`.",
            style="bold red",
        )


def _facts(findings: Findings) -> list[tuple[str, str]]:
    machine = findings.machine
    rows = [
        (
            "cullproof",
            f"{machine['cullproof']}, on Python {machine['python']}, {machine['system']}",
        ),
        ("Packages", _versions(machine["packages"])),
    ]
    for extra, packages in machine["extras"].items():
        advice = "" if all(packages.values()) else f'; in the clone: pip install ".[{extra}]"'
        rows.append((f"Extra {extra}", _versions(packages) + advice))
    if opengl := findings.opengl:
        limits = (f"{name.replace('_', ' ')} {value}" for name, value in opengl["limits"].items())
        rows += [
            ("Driver", f"{opengl['renderer']} ({opengl['vendor']})"),
            ("OpenGL", opengl["version"]),
            ("Limits", ", ".join(limits)),
        ]
    return rows


def _versions(packages: dict[str, str | None]) -> str:
    return ", ".join(f"{name} {found or 'not found'}" for name, found in packages.items())
