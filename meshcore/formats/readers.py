"""The table of readers."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

from meshcore.formats.extra import is_installed
from meshcore.formats.source import Source
from meshcore.model.model import Model
from meshcore.model.origin import FileFormat


@dataclass(frozen=True)
class Reader:
    #: The format's name in messages.
    label: str
    #: Lower-case endings to look for in a folder. Loading itself goes by a file's content.
    suffixes: tuple[str, ...]
    #: A module with `read(data, source)`. It is imported on first use, with its libraries.
    module: str
    #: Whether `read` takes a third argument, the scene.
    has_scenes: bool = False
    #: An optional library without which no file of this format can be read.
    library: str | None = None

    def function(self) -> Callable[..., Model]:
        read: Callable[[bytes, Source], Model] = import_module(self.module).read
        return read


READERS: dict[FileFormat, Reader] = {
    "gltf": Reader(
        "glTF", (".glb", ".gltf", ".vrm"), "meshcore.formats.gltf.reader", has_scenes=True
    ),
    "fbx": Reader("FBX", (".fbx",), "meshcore.formats.fbx.reader", library="ufbx"),
    "obj": Reader("OBJ", (".obj",), "meshcore.formats.obj.reader"),
    "ply": Reader("PLY", (".ply",), "meshcore.formats.ply.reader"),
    "stl": Reader("STL", (".stl",), "meshcore.formats.stl"),
}

#: The endings of every format that has a reader.
MODEL_SUFFIXES = frozenset(suffix for reader in READERS.values() for suffix in reader.suffixes)


def readable_suffixes() -> tuple[str, ...]:
    """Those of `MODEL_SUFFIXES` whose libraries are installed, in order."""
    usable = (each for each in READERS.values() if not each.library or is_installed(each.library))
    return tuple(sorted(suffix for reader in usable for suffix in reader.suffixes))
