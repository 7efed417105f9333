"""`cullproof view`: open a model in a window, or take its pictures without one."""

from __future__ import annotations

import argparse
import math
from pathlib import Path
from typing import TYPE_CHECKING

from app.commands import options
from app.errors import UsageError
from app.sample import sample_model_path
from app.signals import import_uninterrupted

if TYPE_CHECKING:
    from meshcore import Model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="glTF, GLB, VRM, OBJ, PLY or STL (default: the bundled model)",
    )
    pose = parser.add_mutually_exclusive_group()
    pose.add_argument("--rest", action="store_true", help="open in the rest pose")
    pose.add_argument("--clip", metavar="NAME", help="a name, else an index (default: the first)")
    parser.add_argument("--time", type=float, metavar="T", help="open paused, T seconds in")
    parser.add_argument("--stale", action="store_true", help="start with rest-pose bounds")
    parser.add_argument("--scene", metavar="NAME", help="a glTF scene's index, else its name")
    options.add_root(parser)
    options.add_picture_options(parser, "a picture", "the clip")


def run(args: argparse.Namespace) -> int:
    if args.time is not None and not math.isfinite(args.time):
        raise UsageError(f"--time must be a finite number of seconds, not {args.time}")
    options.check_picture_paths(args)
    import_uninterrupted("slimgui")

    import moderngl

    from app.output.pictures import save_still
    from app.shell.offscreen import run_offscreen
    from app.shell.window import has_display, run_window
    from app.viewer.subject import Subject, opening_clip
    from app.viewer.viewer import Viewer
    from meshcore import load_model

    scene = args.scene and _index_or_name(args.scene)
    model = load_model(args.file or sample_model_path(), scene=scene, root=args.root)
    default_clip = None if args.rest else opening_clip(model)
    clip = default_clip if args.clip is None else _find_clip(model, args.clip)

    def make_screen(ctx: moderngl.Context) -> Viewer:
        subject = Subject(model, clip, args.time)
        if args.stale:
            subject.toggle_rest_bounds()
        return Viewer(ctx, subject, args.root)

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
        options.announce_stand_in(still_path, "the model")
    return 0


def _find_clip(model: Model, key: str) -> int:
    """Names go first, because exporters do name clips "1"."""
    is_name = any(clip.name == key for clip in model.clips)
    try:
        return model.clip_index(key if is_name else _index_or_name(key))
    except ValueError as error:
        raise UsageError(str(error)) from None


def _index_or_name(key: str) -> int | str:
    return int(key) if key.isdecimal() and len(key) < 10 else key
