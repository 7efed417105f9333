"""`cullproof view`: open a model in a window, or take its pictures without one."""

from __future__ import annotations

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from app.audit import flags
from app.commands import options
from app.errors import UsageError
from app.sample import sample_model_path
from app.signals import import_uninterrupted

if TYPE_CHECKING:
    from collections.abc import Callable

    import moderngl

    from app.viewer.finding.screen import FindingViewer
    from app.viewer.viewer import Viewer
    from meshcore import Model

    MakeScreen = Callable[[moderngl.Context], Viewer | FindingViewer]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="glTF, GLB, VRM, FBX, OBJ, PLY or STL (default: the bundled model)",
    )
    pose = parser.add_mutually_exclusive_group()
    pose.add_argument("--rest", action="store_true", help="open in the rest pose")
    pose.add_argument("--clip", metavar="NAME", help="a name, else an index (default: the first)")
    parser.add_argument("--time", type=float, metavar="T", help="open paused, T seconds in")
    parser.add_argument("--stale", action="store_true", help="start with rest-pose bounds")
    parser.add_argument("--scene", metavar="NAME", help="a glTF scene's index, else its name")
    parser.add_argument(
        "--lod",
        nargs="*",
        type=Path,
        metavar="FILE",
        help="coarser levels of detail, in order; the bundled model has its own",
    )
    parser.add_argument(
        "--lod-distances",
        nargs="+",
        type=float,
        metavar="METRES",
        help="where each of those takes over (default: at half the screen size of the one before)",
    )
    options.add_clips(parser)
    flags.add_also_in_place(parser)
    options.add_root(parser)
    options.add_picture_options(parser, "a picture", "the clip")

    finding = parser.add_argument_group("to open on a finding of `cullproof audit`")
    finding.add_argument(
        "--engine",
        choices=flags.ENGINE_NAMES,
        metavar="NAME",
        help=f"show a mesh vanish as it would in one of {', '.join(flags.ENGINE_NAMES)}",
    )
    finding.add_argument(
        "--mesh", metavar="MESH", help="NODE:PRIMITIVE, else a name (default: the worst)"
    )
    finding.add_argument(
        "--fixes", type=Path, metavar="FILE", help="show where it outgrows these recorded fixes"
    )
    flags.add_threshold(finding)


def run(args: argparse.Namespace) -> int:
    _check_flags(args)
    import_uninterrupted("slimgui")

    from app.output.pictures import save_still
    from app.shell.offscreen import run_offscreen
    from app.shell.window import has_display, run_window
    from meshcore.kernels import use_numpy

    use_numpy()  # one model is too little work to be worth waiting for a compile
    file = str(args.file or sample_model_path())
    make_screen = _finding_screen(file, args) if args.engine else _model_screen(file, args)
    wants_window = not (args.screenshot or args.record)
    if wants_window and has_display():
        run_window(make_screen)
        return 0
    still_path = options.stand_in_path("cullproof-view.png") if wants_window else args.screenshot
    with run_offscreen(make_screen) as offscreen:
        if still_path:
            save_still(still_path, offscreen.still())
        if args.record:
            offscreen.screen.prepare_recording()
            offscreen.record(args.record)
    if wants_window:
        options.announce_stand_in(still_path, "the finding" if args.engine else "the model")
    return 0


def _check_flags(args: argparse.Namespace) -> None:
    if args.time is not None and not math.isfinite(args.time):
        raise UsageError(f"--time must be a finite number of seconds, not {args.time}")
    flags.check_threshold(args.threshold)
    for name in ("mesh", "fixes", "threshold"):
        if getattr(args, name) is not None and not args.engine:
            raise UsageError(f"--{name} is for a finding, so it needs --engine")
    if args.engine and args.stale:
        raise UsageError("--engine culls by that engine's bounds, so it cannot go with --stale")
    if args.lod_distances and args.lod is None:
        raise UsageError("--lod-distances says where levels switch, so it needs --lod")
    if args.lod == [] and args.file:
        raise UsageError(f"--lod needs the files of the coarser levels of {args.file}")
    if args.engine and args.lod is not None:
        raise UsageError("--engine cannot go with --lod: an audit covers one file at a time")
    if args.engine and args.scene:
        raise UsageError("--engine cannot go with --scene: an audit covers the default scene")
    if args.fixes and not args.fixes.exists():
        raise UsageError(f"there is no fixes file {args.fixes}")
    options.check_picture_paths(args)


def _model_screen(file: str, args: argparse.Namespace) -> MakeScreen:
    from app.clips import load_clip_files, with_fitting_clips
    from app.demos.foxes import fox_levels
    from app.viewer.levels import lod_of
    from app.viewer.subject import Subject, opening_clip
    from app.viewer.viewer import Viewer
    from meshcore import load_model
    from meshcore.audit.jobs.clip_files import Character

    model = load_model(file, scene=args.scene and _index_or_name(args.scene), root=args.root)
    own_clip_count = len(model.clips)
    model = with_fitting_clips(model, load_clip_files(args.clips, args.root))
    # Someone who names clip files wants to see those.
    clip = own_clip_count if len(model.clips) > own_clip_count else opening_clip(model)
    model = Character.assemble(model, (), also_in_place=args.also_in_place).model
    if args.rest or args.clip is not None:
        clip = None if args.rest else _find_clip(model, args.clip)
    coarser = [load_model(path, root=args.root) for path in args.lod or ()]
    if args.lod == []:
        coarser = list(fox_levels()[1:])
    lod = lod_of([model, *coarser], args.lod_distances) if coarser else None
    subject = Subject(model, clip, args.time, lod)
    if args.stale:
        subject.toggle_rest_bounds()
    return lambda ctx: Viewer(ctx, subject, args.root)


def _finding_screen(file: str, args: argparse.Namespace) -> MakeScreen:
    from app.viewer.finding.opening import open_case
    from app.viewer.finding.screen import FindingViewer

    case = open_case(file, args)
    if args.rest or args.clip is not None:
        case.go_to_clip(None if args.rest else _find_clip(case.model, args.clip))
    if args.time is not None:
        case.playback.seek(args.time)
    return lambda ctx: FindingViewer(ctx, case)


def _find_clip(model: Model, key: str) -> int:
    """Names go first, because exporters do name clips "1"."""
    is_name = any(clip.name == key for clip in model.clips)
    try:
        return model.clip_index(key if is_name else _index_or_name(key))
    except ValueError as error:
        raise UsageError(str(error)) from None


def _index_or_name(key: str) -> int | str:
    return int(key) if key.isdecimal() and len(key) < 10 else key
