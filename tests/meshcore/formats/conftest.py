import pytest

from meshcore import ModelError, load_model
from tests.support.gltf import Gltf


@pytest.fixture
def gltf():
    return Gltf()


@pytest.fixture
def load(tmp_path):
    """Load a `Gltf`, bytes or text, from a file of the given name."""

    def load(content, name="model.glb", **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Gltf):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_model(path, **options)

    return load


@pytest.fixture
def refusal(load, tmp_path):
    """Like `load`, for a file that must be refused: the message, after the file's name."""

    def refusal(content, name="model.glb", **options):
        with pytest.raises(ModelError) as caught:
            load(content, name, **options)
        start, _, rest = str(caught.value).partition(": ")
        assert start == str(tmp_path / name)
        assert "\n" not in rest
        return rest

    return refusal
