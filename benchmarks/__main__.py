"""Runs the benchmarks, prints their table, and after a full run writes it into the manual."""

import argparse
import pkgutil
import sys
from collections.abc import Callable, Iterator
from importlib import import_module

import benchmarks
from benchmarks import report
from benchmarks.results import Row, Unavailable
from renderer import OpenGLUnavailableError


def find_benchmarks() -> dict[str, Callable[[], Iterator[Row]]]:
    """Each module here lists its own in a `BENCHMARKS` dict, by the names that run them."""
    found: dict[str, Callable[[], Iterator[Row]]] = {}
    for module in pkgutil.iter_modules(benchmarks.__path__):
        if not module.name.startswith("_"):
            found |= getattr(import_module(f"benchmarks.{module.name}"), "BENCHMARKS", {})
    return found


def main() -> None:
    known = find_benchmarks()
    parser = argparse.ArgumentParser(prog="run.py bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"only these, of: {', '.join(known)}")
    names = parser.parse_args().names
    for name in set(names) - set(known):
        parser.error(f"there is no benchmark {name!r}")

    rows = []
    print(report.HEADER)
    for name in names or known:
        try:
            for row in known[name]():
                print(report.table_line(row), flush=True)
                rows.append(row)
        except (Unavailable, OpenGLUnavailableError) as reason:
            print(f"Skipped {name}: {reason}", file=sys.stderr)
    if not names:
        print(f"Wrote {report.write_docs(rows)}")


if __name__ == "__main__":
    main()
