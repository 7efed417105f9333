"""Edits that Ctrl-C cannot leave half done.

An edit first checks its input and works out every new value, changing nothing. What remains is a
list of steps that only store those values, so running a step twice does no harm. If anything
interrupts the steps, they are run again from the start before the exception goes on its way.
"""

from collections.abc import Callable

Step = Callable[[], object]


def commit(*steps: Step) -> None:
    """Run every step, or none if the interruption comes before the first."""
    try:
        for step in steps:
            step()
    except BaseException:
        while True:
            try:
                for step in steps:
                    step()
                break
            except KeyboardInterrupt:  # pressed again; the first one is raised below
                continue
        raise
