"""`cullproof verify`: draw with and without each kind of culling, and compare the pixels."""

import argparse
import sys
from pathlib import Path

from app.commands import options
from app.errors import UsageError
from app.output.terminal import printable
from app.sample import sample_model_path

_OTHER_KINDS = ("shadows", "levels", "occlusion")
_VIEWS_PER_TRIAL_VIEW = 32


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_paths(parser)
    options.add_clips(parser)
    parser.add_argument(
        "--bounds",
        default="live",
        choices=("live", "clip", "fixed", "bodies"),
        metavar="MODE",
        help="live, clip, fixed or bodies (default: live)",
    )
    parser.add_argument(
        "--views", type=int, default=512, metavar="N", help="per model (default: 512)"
    )
    parser.add_argument("--seed", type=int, default=0, help="picks the views (default: 0)")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument(
        "--pictures",
        type=Path,
        metavar="FOLDER",
        help="where pictures of false culls go (default: a new temporary folder)",
    )
    options.add_root(parser)


def run(args: argparse.Namespace) -> int:
    if args.views < 1:
        raise UsageError(f"--views must be 1 or more, not {args.views}")
    if args.seed < 0:
        raise UsageError(f"--seed must be 0 or more, not {args.seed}")

    from app.clips import load_clip_files, with_fitting_clips
    from app.output.progress import progress
    from app.reports import verify as reports
    from meshcore import ModelError, load_model
    from meshcore.audit.jobs.paths import model_files
    from renderer import Bodies, Fixed, Live, WholeClip, verify_culling, verify_model

    source = {"live": Live, "clip": WholeClip, "fixed": Fixed, "bodies": Bodies}[args.bounds]()
    album = reports.Album(args.pictures)
    paths = args.paths or [sample_model_path()]
    clip_files = load_clip_files(args.clips, args.root)
    model_count = options.count_models(paths)

    def check(file: str) -> reports.Outcome:
        try:
            model = load_model(file, root=args.root)
            # Among several models, props and other rigs are checked with their own clips.
            model = with_fitting_clips(model, clip_files, needs_one=model_count == 1)
        except ModelError as error:
            return reports.Outcome(file, str(error))
        report = verify_model(model, source, views=args.views, seed=args.seed, on_view=advance)
        # Unsafe bounds have had their say above, so here only safe ones are put on trial.
        checks = verify_culling(
            model,
            source if source.is_safe else None,
            kinds=_OTHER_KINDS,
            views=trial_views,
            seed=args.seed,
            on_view=advance,
        )
        return reports.summarize(file, model, report, checks, album)

    outcomes, trial_views = [], -(-args.views // _VIEWS_PER_TRIAL_VIEW)
    total = model_count * (args.views + len(_OTHER_KINDS) * trial_views)
    with progress("checked", total, "views") as advance:
        for file in model_files(paths):
            outcome = (
                check(file) if isinstance(file, str) else reports.Outcome(file.file, file.error)
            )
            if outcome.error:
                print(f"cullproof: {printable(outcome.error)}", file=sys.stderr)
            outcomes.append(outcome)

    (reports.print_document if args.json else reports.print_table)(outcomes, args.bounds, args.seed)
    return options.check_status(
        is_incomplete=any(outcome.error for outcome in outcomes),
        vanishes=any(not outcome.passed for outcome in outcomes),
    )
