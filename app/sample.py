"""The model that commands use when they are given none."""

from importlib import resources
from pathlib import Path


def sample_model_path() -> Path:
    """A rigged fox with the clips "idle", "dash" and "puff"."""
    # Wheels are installed unpacked, so the resource is always a real file.
    return Path(str(resources.files("app.assets") / "character.glb"))
