"""What a model remembers of the files that it came from."""

from dataclasses import dataclass
from typing import Literal

FileFormat = Literal["gltf", "fbx", "obj", "ply", "stl"]


@dataclass(frozen=True)
class ForeignClip:
    """A clip that `Model.with_clips` took from another file."""

    #: Its index in `model.clips`.
    index: int
    #: The file that it came from, as given to `load_model`.
    path: str
    #: Its name in that file. The model may know it by another.
    name: str


@dataclass(frozen=True)
class Origin:
    """The file behind a model. A model built in code has `Origin()`."""

    #: The kind of file. GLB and VRM files count as "gltf".
    format: FileFormat | None = None
    #: As given to `load_model`.
    path: str | None = None
    #: A glTF file's `extensionsRequired`.
    required_extensions: tuple[str, ...] = ()
    #: A glTF file's `extensionsUsed`.
    used_extensions: tuple[str, ...] = ()
    #: The length of the file's unit. The model itself is in metres already.
    metres_per_unit: float = 1.0
    #: The clips that `Model.with_clips` took from other files.
    foreign_clips: tuple[ForeignClip, ...] = ()
    #: The `Part.mesh_index` of each mesh that the file deforms in a way that cullproof does not,
    #: such as by dual quaternions. Its real shape may reach outside its bounds.
    approximated_meshes: tuple[int, ...] = ()


def helper_name(owner: str, role: str) -> str:
    """The name of a node that a loader adds beneath `owner`, to hold a second transform."""
    return f"{owner} ({role})"


def numbered_name(node: int) -> str:
    """What a loader calls a node that has no name in its file."""
    return f"node_{node}"
