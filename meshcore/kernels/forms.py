"""Choosing between the NumPy and Numba forms, and loading the Numba one when it is first needed."""

import importlib
import importlib.util
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar
from typing import Any, Literal

Form = Literal["numpy", "numba"]
#: Given what is being compiled, such as "posing", returns a context that lasts as long.
Notice = Callable[[str], AbstractContextManager[object]]

#: Each family of kernels is one module in each form, and is compiled as a whole.
_FAMILIES = {
    "points": "mesh updates",
    "boxes": "culling",
    "levels": "levels",
    "switches": "tracking levels",
    "rigs": "posing",
}
_VARIABLE = "CULLPROOF_KERNELS"


@contextmanager
def _print_notice(subject: str) -> Iterator[None]:
    message = f"compiling the kernels for {subject}, which takes a few seconds, once"
    if sys.stderr is not None:  # a windowed program may have none
        print(f"cullproof: {message} ({_VARIABLE}=numpy skips it)", file=sys.stderr, flush=True)
    yield


_lock = threading.RLock()
_notice: Notice = _print_notice
_default: Form | None = None  # None until the environment has been read
_local: ContextVar[Form | None] = ContextVar("kernels", default=None)
_modules: dict[Form, dict[str, Any]] = {"numpy": {}, "numba": {}}
_is_broken = False


def use_numpy() -> None:
    """Use NumPy from here on, in every thread, so that the program never waits for Numba."""
    global _default
    _default = "numpy"


@contextmanager
def using(form: Form) -> Iterator[None]:
    """Use "numpy" or "numba" in this thread, for one block or one decorated function."""
    if form not in _modules:
        raise ValueError(f'the kernels are "numpy" or "numba", not {form!r}')
    token = _local.set(form)
    try:
        yield
    finally:
        _local.reset(token)


def active_form() -> Form:
    """The form that the next kernel will run in, unless Numba then fails to load."""
    form = _local.get() or _default or _read_environment()
    return "numpy" if _is_broken else form


def compile_kernels() -> Form:
    """Compile every kernel, or load it from the disk cache, so that no frame waits for one later.

    Returns the form in use, which is "numpy" if Numba is missing, turned off or broken.
    """
    for family in _FAMILIES:
        kernels(family)
    return active_form()


def on_compile(notice: Notice | None) -> Notice:
    """Set what is shown while kernels compile, and return what was shown before.

    `notice(subject)` gives a context manager, which is entered only if the disk cache lacks the
    kernels for that subject, such as "posing", and left when they are ready. None restores the
    default, which is one line on standard error.
    """
    global _notice
    previous, _notice = _notice, notice or _print_notice
    return previous


def kernels(family: str) -> Any:
    """The module that holds a family's kernels, in the form in use."""
    form = _local.get() or _default or _read_environment()
    return _modules[form].get(family) or _load(form, family)


def _read_environment() -> Form:
    global _default
    wanted = os.environ.get(_VARIABLE, "").strip().lower()
    if wanted == "numpy":
        _default = "numpy"
    else:
        # Asked for by name, a missing Numba is reported like a broken one.
        _default = "numba" if wanted == "numba" or _is_numba_installed() else "numpy"
    form = _default
    if wanted and wanted not in _modules:
        message = f'{_VARIABLE} must be "numpy" or "numba"; ignoring {wanted!r}'
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return form


def _is_numba_installed() -> bool:
    try:
        return importlib.util.find_spec("numba") is not None
    except (ImportError, ValueError):  # an import hook blocks it
        return False


def _load(form: Form, family: str) -> Any:
    global _is_broken
    with _lock:
        if form == "numba" and not _is_broken:
            try:
                _modules[form][family] = _load_numba(family)
            except Exception as error:  # Numba, LLVM and the cache each fail in their own ways
                _is_broken = True
                _modules[form].clear()
                cause = f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
                warnings.warn(
                    f"Numba cannot be used ({cause}), so cullproof runs on NumPy, more slowly. "
                    "If the cache is at fault, set NUMBA_CACHE_DIR to a new, writable folder. "
                    f"Set {_VARIABLE}=numpy to silence this.",
                    RuntimeWarning,
                    stacklevel=2,
                )
        if family not in _modules[form]:
            _modules[form][family] = importlib.import_module(f"{__package__}.numpy_form.{family}")
        return _modules[form][family]


def _load_numba(family: str) -> Any:
    """Importing a Numba module compiles its kernels, unless the disk cache has them."""
    from numba.core import config, event

    if config.DISABLE_JIT:  # type: ignore[attr-defined]
        raise RuntimeError("NUMBA_DISABLE_JIT is set")

    class FirstCompile(event.Listener):
        has_started = False

        def on_start(self, _: object) -> None:
            if not self.has_started:
                self.has_started = True
                showing.enter_context(_notice(_FAMILIES[family]))

        def on_end(self, _: object) -> None:
            """The notice stays until the whole family is ready."""

    with ExitStack() as showing, event.install_listener("numba:compile", FirstCompile()):
        return importlib.import_module(f"{__package__}.numba_form.{family}")
