"""Stopping cleanly when asked to."""

import importlib
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Terminated(KeyboardInterrupt):
    """SIGTERM. As an exception it removes drafts and ends workers, just as Ctrl-C does."""


@contextmanager
def terminating_cleanly() -> Iterator[None]:
    def stop(*_: object) -> None:
        raise Terminated

    with _handling(signal.SIGTERM, stop):
        yield


def import_uninterrupted(module: str) -> None:
    """For an extension that aborts the process if an exception is raised while it starts up."""
    received: list[int] = []

    def hold(number: int, _: object) -> None:
        received.append(number)

    with _handling(signal.SIGINT, hold), _handling(signal.SIGTERM, hold):
        importlib.import_module(module)
    for number in received:
        signal.raise_signal(number)


@contextmanager
def _handling(number: int, handler: Callable[[int, object], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # only it may set handlers
        yield
        return
    previous = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, previous)
