"""Runs the benchmarks and prints their rows. A full run also writes them into the manual."""

import argparse
import sys
import traceback
from time import perf_counter

from benchmarks import report
from benchmarks.record import load_results, save_results
from benchmarks.results import Unavailable
from benchmarks.running import find_benchmarks, run_alone
from renderer import OpenGLUnavailableError


def main() -> None:
    known = find_benchmarks()
    parser = argparse.ArgumentParser(prog="run.py bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"only these, of: {', '.join(known)}")
    parser.add_argument("--write", action="store_true", help="update their rows in the manual")
    options = parser.parse_args()
    for name in set(options.names) - set(known):
        parser.error(f"there is no benchmark {name!r}")

    results, failures = load_results(), []
    for name in options.names or known:
        print(name, flush=True)
        start = perf_counter()
        try:
            results[name] = run_alone(known[name])
            print(f"  took {perf_counter() - start:.0f} s", flush=True)
        except (Unavailable, OpenGLUnavailableError) as reason:
            print(f"  skipped: {reason}", file=sys.stderr)
        except Exception:  # the rest still run, and its old rows are not left standing
            traceback.print_exc()
            results.pop(name, None)
            failures.append(name)
        if options.write or not options.names:  # after each, so that Ctrl-C loses little
            results = {each: results[each] for each in known if each in results}
            save_results(results)
            report.write_docs(list(results.values()))
    if failures:
        sys.exit(f"These failed: {', '.join(failures)}")


if __name__ == "__main__":
    main()
