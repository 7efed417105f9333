"""Runs the benchmarks and prints their rows. A full run also writes them into the manual."""

import argparse
import pkgutil
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from time import perf_counter
from typing import NamedTuple

import benchmarks
from benchmarks import report
from benchmarks.forms import available_forms
from benchmarks.peers.process import versions
from benchmarks.record import Result, describe_machine, load_results, save_results
from benchmarks.results import Row, Unavailable
from renderer import OpenGLUnavailableError


class Benchmark(NamedTuple):
    topic: str
    run: Callable[[], Iterator[Row]]


def find_benchmarks() -> dict[str, Benchmark]:
    """Each module here lists its own in a `BENCHMARKS` dict, and names their heading in `TOPIC`."""
    found = {}
    for info in pkgutil.iter_modules(benchmarks.__path__):
        if not info.name.startswith("_"):
            module = import_module(f"benchmarks.{info.name}")
            topic = getattr(module, "TOPIC", info.name.replace("_", " ").capitalize())
            for name, run in getattr(module, "BENCHMARKS", {}).items():
                found[name] = Benchmark(topic, run)
    return found


def main() -> None:
    known = find_benchmarks()
    parser = argparse.ArgumentParser(prog="run.py bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"only these, of: {', '.join(known)}")
    parser.add_argument("--write", action="store_true", help="update their rows in the manual")
    options = parser.parse_args()
    for name in set(options.names) - set(known):
        parser.error(f"there is no benchmark {name!r}")

    available_forms()
    results, failures = load_results(), []
    for name in options.names or known:
        try:
            results[name] = _run(name, known[name])
        except (Unavailable, OpenGLUnavailableError) as reason:
            print(f"  skipped: {reason}", file=sys.stderr)
        except RuntimeError as reason:  # such as two sides that did different work
            print(f"  failed: {reason}", file=sys.stderr)
            results.pop(name, None)
            failures.append(name)
        if options.write or not options.names:  # after each, so that Ctrl-C loses little
            results = {each: results[each] for each in known if each in results}
            save_results(results)
            report.write_docs(list(results.values()))
    if failures:
        sys.exit(f"These failed: {', '.join(failures)}")


def _run(name: str, benchmark: Benchmark) -> Result:
    print(name, flush=True)
    versions.clear()
    start, rows = perf_counter(), []
    for row in benchmark.run():
        print(f"  {report.plain_line(row)}", flush=True)
        rows.append(row)
    print(f"  took {perf_counter() - start:.0f} s", flush=True)
    return Result(benchmark.topic, describe_machine(), sorted(versions), rows)


if __name__ == "__main__":
    main()
