import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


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
