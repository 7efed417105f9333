"""Finding the benchmarks, and running one."""

import pkgutil
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import NamedTuple

import benchmarks
from benchmarks.peers.process import versions
from benchmarks.record import Result, describe_machine
from benchmarks.report import plain_line
from benchmarks.results import Row
from benchmarks.timing import in_child_process
from meshcore import kernels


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


def run_alone(benchmark: Benchmark) -> Result:
    """In a process of its own, so that what ran before cannot change its caches or its heap."""
    return in_child_process(_run, benchmark)


def _run(benchmark: Benchmark) -> Result:
    kernels.use_numpy()
    rows = []
    for row in benchmark.run():
        print(f"  {plain_line(row)}", flush=True)
        rows.append(row)
    return Result(benchmark.topic, describe_machine(), sorted(versions), rows)
