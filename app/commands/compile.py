"""`cullproof compile`: fill Numba's disk cache, so that no first frame waits for it."""

import argparse
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from app.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It needs Numba: pip install 'cullproof[fast]'. Without that, NumPy is used."


def run(args: argparse.Namespace) -> int:
    from meshcore.kernels import active_form, compile_kernels, on_compile

    if active_form() == "numpy":
        if find_spec("numba") is None:
            print("Nothing to compile: Numba is not installed, so cullproof runs on NumPy.")
            print("For faster posing and culling: pip install 'cullproof[fast]'")
        else:
            print("Nothing to compile: CULLPROOF_KERNELS=numpy turns Numba off.")
        return 0

    compiled: list[str] = []

    @contextmanager
    def announce(subject: str) -> Iterator[None]:
        print(f"Compiling the kernels for {subject}... ", end="", flush=True)
        start = time.monotonic()
        try:
            yield
        except BaseException:
            print("stopped")
            raise
        print(f"{time.monotonic() - start:.1f} s")
        compiled.append(subject)

    previous = on_compile(announce)
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", RuntimeWarning)
            form = compile_kernels()
    finally:
        on_compile(previous)
    if form != "numba":
        sys.stdout.flush()
        raise UsageError(str(caught[-1].message))
    print("The kernels are ready." if compiled else "The kernels are compiled already.")
    return 0
