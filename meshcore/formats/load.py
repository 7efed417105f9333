"""The way in for every model file."""

from os import PathLike
from pathlib import Path

import numpy as np

from meshcore.errors import ModelError
from meshcore.formats.detect import detect_format
from meshcore.formats.messages import located
from meshcore.formats.overflow import check_overflow
from meshcore.formats.readers import READERS
from meshcore.formats.source import Source
from meshcore.kernels import using
from meshcore.model.model import Model


@using("numpy")  # meshes that are checked once are not worth starting Numba for
def load_model(
    path: str | PathLike[str],
    *,
    scene: int | str | None = None,
    root: str | PathLike[str] | None = None,
) -> Model:
    """Read a glTF, GLB, VRM, FBX, OBJ, PLY or STL file, whatever its name, or raise `ModelError`.

    `scene` is an index or a name; without one, the file's default scene is loaded. The files that
    the model refers to must lie beneath `root`, by default the parent of the model's folder.
    """
    with located(str(path)):
        try:
            model = _read(Source(Path(path), None if root is None else Path(root)), scene)
        except MemoryError:
            raise ModelError("there is not enough memory to load it") from None
        check_overflow(model)
    return model


def _read(source: Source, scene: int | str | None) -> Model:
    data = source.read_model()
    reader = READERS[detect_format(data, source.path.suffix)]
    if not reader.has_scenes and scene not in (None, 0):
        raise ModelError(f"there is no scene {scene!r}; {reader.label} files have only scene 0")
    # A file's NaN and infinity pass through arithmetic before a check names their place.
    with np.errstate(invalid="ignore", over="ignore"):
        return reader.function()(data, source, *[scene] * reader.has_scenes)
