"""The table of pixel checks that `verify` and `doctor` both print."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from renderer import CullingCheck

_NAMES = {
    "frustum": "Frustum",
    "shadows": "Shadow casters",
    "levels": "Levels of detail",
    "occlusion": "Occlusion",
}


def check_table(checks: Iterable[CullingCheck]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    table.add_column("Culling")
    for heading in ("Views", "Left out", "Pixels changed"):
        table.add_column(heading, justify="right")
    table.add_column("Broken control")
    table.add_column("Result")
    for check in checks:
        numbers = (f"{n:,}" for n in (check.views, check.left_out, check.pixels_changed))
        control = "caught" if check.control_pixels_changed else "MISSED"
        verdict = Text("pass", "green") if check.passed else Text("FAIL", "bold red")
        table.add_row(_NAMES[check.kind], *numbers, control, verdict)
    return table


def as_fields(check: CullingCheck) -> dict[str, Any]:
    return asdict(check) | {"passed": check.passed}


def summed(checks: Iterable[CullingCheck]) -> list[CullingCheck]:
    """One for each kind. If any of a kind missed its control, so does their sum."""
    by_kind: dict[str, list[CullingCheck]] = {}
    for check in checks:
        by_kind.setdefault(check.kind, []).append(check)
    return [
        CullingCheck(
            kind,
            sum(check.views for check in own),
            sum(check.pixels_changed for check in own),
            sum(check.left_out for check in own),
            sum(check.control_pixels_changed for check in own)
            * all(check.control_pixels_changed for check in own),
        )
        for kind, own in by_kind.items()
    ]
