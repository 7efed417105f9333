import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from meshcore import kernels

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and every process below it inherits that.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart():
    """Compile first, so that no test, nor a program that one starts, waits or prints a notice.

    This runs before pytest-xdist starts its workers, so they only read Numba's cache.
    """
    kernels.compile_kernels()


@pytest.fixture(autouse=True)
def _same_kernels_afterwards():
    """A command that is run in this process may call `use_numpy`."""
    before = kernels.forms._default
    yield
    kernels.forms._default = before


@pytest.fixture(params=["numpy", "numba"])
def each_form(request):
    """Runs a test twice: with the NumPy kernels, and with the Numba ones."""
    if request.param == "numba" and not os.environ.get("CI"):
        pytest.importorskip("numba", reason="the `fast` extra is not installed")
    with kernels.using(request.param):
        assert kernels.compile_kernels() == request.param
        yield request.param


@pytest.fixture(scope="session")
def corpus():
    """The folder that holds `models/` and `truth/`."""
    folder = os.environ.get("CULLPROOF_CORPUS")
    if not folder:
        pytest.skip("set CULLPROOF_CORPUS to the folder of public test models")
    return Path(folder)


@pytest.fixture(scope="module")
def gl():
    """A small headless renderer."""
    from tests.support.gl import headless

    with headless() as renderer:
        yield renderer


@pytest.fixture(scope="session")
def character():
    """The bundled model."""
    from app.sample import sample_model_path
    from meshcore import load_model

    return load_model(sample_model_path())
