"""The way in for every model file."""

from os import PathLike
from pathlib import Path

from meshcore.errors import ModelError
from meshcore.formats.detect import detect_format
from meshcore.formats.messages import located
from meshcore.formats.overflow import check_overflow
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
    """Read a glTF, GLB, VRM, OBJ, PLY or STL file, whatever its extension, or raise `ModelError`.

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
    file_format = detect_format(data, source.path.suffix)
    # The readers are imported here so that `import meshcore` pays for none of their libraries.
    if file_format == "glTF":
        from meshcore.formats.gltf.reader import read_gltf

        return read_gltf(data, source, scene)
    if scene not in (None, 0):
        raise ModelError(f"there is no scene {scene!r}; {file_format} files have only scene 0")
    from meshcore.formats.static.reader import read_static

    return read_static(file_format, data, source)
