"""What `cullproof verify` prints, and its pictures."""

import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont
from rich import box
from rich.table import Table

from app.errors import UsageError
from app.output.console import PlainConsole
from app.output.files import check_writable
from app.output.json_document import print_json
from app.output.pictures import save_still
from app.output.terminal import printable, short_names
from app.output.wording import counted
from app.reports.checks import as_fields, check_table, summed
from meshcore import Model
from renderer import CullingCheck, FalseCull, VerifyReport

_MOST_ROWS = 8
_TOTALS = ("views", "draws", "skipped_draws", "wasted_draws")


@dataclass(frozen=True)
class Outcome:
    """One file's results as plain data, so that its model need not be kept."""

    file: str
    error: str | None = None
    views: int = 0
    draws: int = 0
    skipped_draws: int = 0
    wasted_draws: int = 0
    false_culls: list[dict[str, Any]] = field(default_factory=list)
    warnings: tuple[str, ...] = ()
    checks: tuple[CullingCheck, ...] = ()

    @property
    def passed(self) -> bool:
        return not self.false_culls and all(check.passed for check in self.checks)


class Album:
    """Numbered side-by-side pictures. Without a folder, a temporary one is made when needed."""

    def __init__(self, folder: Path | None) -> None:
        self._folder, self._count = folder, 0
        if folder:
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise UsageError(f"cannot make the folder {folder}: {error.strerror}") from None
            check_writable(folder / "false-cull-1.png")

    def add(self, found: FalseCull) -> Path | None:
        if found.picture is None:
            return None
        picture = Image.fromarray(found.picture).convert("RGB")
        pen, font = ImageDraw.Draw(picture), ImageFont.load_default(17)
        captions = (
            f"Culled by {found.explanation.source}",
            "The same view, with culling off",
            "From outside: that view in blue, the bounds in orange",
        )
        for left, words in zip(range(0, picture.width, picture.width // 3), captions, strict=True):
            pen.line((left - 1, 0, left - 1, picture.height), "#667085")
            pen.text((left + 12, 10), words, "white", font, stroke_width=2, stroke_fill="#171a20")

        self._folder = self._folder or Path(tempfile.mkdtemp(prefix="cullproof-verify-"))
        self._count += 1
        save_still(path := self._folder / f"false-cull-{self._count}.png", picture)
        return path


def summarize(
    file: str, model: Model, report: VerifyReport, checks: list[CullingCheck], album: Album
) -> Outcome:
    false_culls = [
        {
            "object": found.name,
            "node": model.parts[found.part].node,
            "primitive": model.parts[found.part].primitive_index,
            "clip": found.clip,
            "clip_name": None if found.clip is None else model.clips[found.clip].name,
            "time": found.time,
            "camera": {"view": found.camera.view, "projection": found.camera.projection},
            "pixels_lost": found.pixels_lost,
            "explanation": str(found.explanation),
            "picture": album.add(found),
        }
        for found in report.false_culls
    ]
    counts = {name: getattr(report, name) for name in _TOTALS}
    return Outcome(
        file, false_culls=false_culls, warnings=model.warnings, checks=tuple(checks), **counts
    )


def print_document(outcomes: list[Outcome], bounds: str, seed: int) -> None:
    files = [
        asdict(outcome) | {"checks": list(map(as_fields, outcome.checks))} for outcome in outcomes
    ]
    print_json({"bounds": bounds, "seed": seed, **_totals(outcomes), "files": files})


def print_table(outcomes: list[Outcome], bounds: str, seed: int) -> None:
    if all(outcome.error for outcome in outcomes):
        return
    console, totals = PlainConsole(), _totals(outcomes)
    for outcome in outcomes:
        for warning in outcome.warnings:
            console.print(printable(f"{outcome.file}: {warning}"), style="dim", soft_wrap=True)
    rows = [(outcome, found) for outcome in outcomes for found in outcome.false_culls]
    rows.sort(key=lambda row: (row[1]["picture"] is None, -row[1]["pixels_lost"]))
    if rows:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for heading in ("Object", "Clip"):
            table.add_column(heading, overflow="fold")
        for heading in ("Time", "Pixels lost", "Picture"):
            table.add_column(heading, justify="right", no_wrap=True)
        files = short_names(outcome.file for outcome in outcomes)
        for outcome, found in rows[:_MOST_ROWS]:
            file = f"{files[outcome.file]}: " if len(outcomes) > 1 else ""
            names = file + found["object"], found["clip_name"] or "(rest)"
            picture = found["picture"].name if found["picture"] else ""
            numbers = f"{found['time']:.3f} s", f"{found['pixels_lost']:,}"
            table.add_row(*map(printable, names), *numbers, picture)
        console.print(table)
        worst = rows[0][1]
        reason = printable(worst["explanation"])
        console.print(
            f"\n{printable(worst['object'])}, in the first row, was {reason[0].lower()}{reason[1:]}"
        )
        console.print(f"Pictures are in {printable(str(worst['picture'].parent))}", soft_wrap=True)
        console.print("--json lists every false cull, with its camera.\n")

    console.print(check_table(summed(check for outcome in outcomes for check in outcome.checks)))
    for outcome in outcomes:
        for kind in (check.kind for check in outcome.checks if not check.passed):
            console.print(
                printable(f"{outcome.file}: the check of {kind} failed."), style="bold red"
            )
    console.print()

    count = totals["false_cull_count"]
    console.print(
        f"{counted(count, 'false cull')} in {totals['views']:,} views "
        f"({bounds} bounds, seed {seed}).",
        style="bold red" if count else "bold green",
    )
    console.print(
        f"Draws: {totals['skipped_draws']:,} culled, {totals['draws']:,} kept, "
        f"of which {totals['wasted_draws']:,} wasted (nothing in view)."
    )


def _totals(outcomes: list[Outcome]) -> dict[str, int]:
    totals = {name: sum(getattr(outcome, name) for outcome in outcomes) for name in _TOTALS}
    return totals | {"false_cull_count": sum(len(outcome.false_culls) for outcome in outcomes)}
