"""Runs the benchmarks, prints their table, and after a full run writes it into the manual."""

import argparse
import sys

from benchmarks import culling, frames, memory, meshes, report
from benchmarks.results import Unavailable
from renderer import OpenGLUnavailableError

BENCHMARKS = {
    "updates": meshes.updates,
    "edits": meshes.edits,
    "still": culling.still_objects,
    "moving": culling.moving_objects,
    "characters": culling.characters,
    "panda3d": frames.against_panda3d,
    "preculled": frames.against_preculled,
    "growth": culling.growth,
    "memory": memory.memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.py bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"only these, of: {', '.join(BENCHMARKS)}")
    names = parser.parse_args().names
    for name in set(names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {name!r}")

    rows = []
    print(report.HEADER)
    for name in names or BENCHMARKS:
        try:
            for row in BENCHMARKS[name]():
                print(report.table_line(row), flush=True)
                rows.append(row)
        except (Unavailable, OpenGLUnavailableError) as reason:
            print(f"Skipped {name}: {reason}", file=sys.stderr)
    if not names:
        print(f"Wrote {report.write_docs(rows)}")


if __name__ == "__main__":
    main()
