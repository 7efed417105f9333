"""`cullproof demo`: run a demo in a window, or take its pictures and figures without one."""

import argparse
from pkgutil import resolve_name

from app.commands import options
from app.demos import DEMOS
from app.signals import import_uninterrupted


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name",
        nargs="?",
        default="quad",
        choices=DEMOS,
        metavar="NAME",
        help="; ".join(f"{name}: {listing.summary}" for name, listing in DEMOS.items()),
    )
    modes = parser.add_mutually_exclusive_group()
    modes.add_argument("--stale", action="store_true", help="start with stale bounds")
    modes.add_argument(
        "--compare", action="store_true", help="show stale and recomputed bounds side by side"
    )
    options.add_picture_options(parser, "the moment of the bug", "one loop")
    parser.add_argument(
        "--json", action="store_true", help="print what culling did at that moment, with no window"
    )


def run(args: argparse.Namespace) -> int:
    options.check_picture_paths(args)
    import_uninterrupted("slimgui")

    from app.output.compiling import prepare_kernels
    from meshcore.kernels import using

    if DEMOS[args.name].uses_numba:
        prepare_kernels()
        _show(args)
    else:
        with using("numpy"):
            _show(args)
    return 0


def _show(args: argparse.Namespace) -> None:
    import moderngl

    from app.demos.comparison import Comparison
    from app.demos.demo import Demo
    from app.output.json_document import print_json
    from app.output.pictures import save_still
    from app.shell.offscreen import run_offscreen
    from app.shell.window import has_display, run_window

    wants_window = not (args.screenshot or args.record or args.json)
    lacks_display = wants_window and not has_display()
    is_compared = args.compare or lacks_display
    size = Comparison.size if is_compared else (1280, 720)
    kind = resolve_name(DEMOS[args.name].where)

    def make_screen(ctx: moderngl.Context) -> Demo | Comparison:
        demo: Demo = kind(ctx)
        demo.set_stale(args.stale)
        return Comparison(demo) if is_compared else demo

    if wants_window and not lacks_display:
        run_window(make_screen, size)
    if args.record:
        with run_offscreen(make_screen, size) as offscreen:
            offscreen.record(args.record)
    if args.screenshot or args.json or lacks_display:
        with run_offscreen(make_screen, size) as offscreen:
            offscreen.play(offscreen.screen.moment)
            picture = offscreen.still()
            if args.screenshot:
                save_still(args.screenshot, picture)
            if args.json:
                print_json(offscreen.screen.report())
        if lacks_display:
            save_still(path := options.stand_in_path("cullproof-demo.png"), picture)
            options.announce_stand_in(path, "stale and recomputed bounds side by side")
