"""Whether ten times the data takes ten times as long.

One set of 1M is compared with ten different sets of 100k, taken in turn. Both sides then read the
same amount of memory, so the caches favour neither, and the limit can be a plain 1.2x.
"""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.forms import available_forms, in_each_form
from benchmarks.results import Row
from benchmarks.timing import interleaved
from benchmarks.workloads import Work, culling, updating

TOPIC = "Growth"


def growth() -> Iterator[Row]:
    yield from growth_rows("Full update, 1M vertices", updating)
    yield from growth_rows("Cull 1M still objects", culling)
    yield from growth_rows("Move 1M objects, then cull", partial(culling, is_moving=True))


def growth_rows(
    work: str, make: Callable[[int], Work], size: int = 1_000_000, steps: int = 4
) -> Iterator[Row]:
    whole, tenths, forms = make(size), [make(size // 10) for _ in range(10)], available_forms()

    def each_tenth(step: int) -> int:
        return sum(tenth(step) for tenth in tenths)

    seconds = interleaved(*in_each_form(whole), *in_each_form(each_tenth), turns=6, steps=steps)
    for form, ours, theirs in zip(forms, seconds, seconds[len(forms) :], strict=False):
        yield Row(work, ours, "ten sets of 100k", theirs, "cost", 1.2, form=form)


BENCHMARKS = {"growth": growth}
