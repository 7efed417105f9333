"""What the child process sends back: a scene in metres with Y up, as types that `marshal` takes.

Arrays are the bytes of float64 or uint32 values. References are indices into the scene's lists.
"""

from typing import TypedDict

Vector = tuple[float, ...]
#: Four rows of three numbers, the last being the translation.
Matrix = tuple[Vector, ...]


class Node(TypedDict):
    name: str
    parent: int | None
    translation: Vector
    rotation: Vector
    scale: Vector
    #: "geometry" or "scale" for a node that ufbx added to hold that of its parent, else "".
    helper: str
    is_hidden: bool
    mesh: int | None
    materials: list[int]
    #: From its mesh's space into the scene's, at rest.
    scene_from_mesh: Matrix


class Attribute(TypedDict):
    values: bytes
    #: For each corner, a row of `values`. One that leads nowhere is 0xFFFFFFFF.
    indices: bytes


class Cluster(TypedDict):
    joint: int | None
    joint_from_mesh: Matrix
    #: From the joint's space into the scene's: when the skin was bound, and at rest.
    bound: Matrix
    at_rest: Matrix
    vertices: bytes
    weights: bytes


class BlendShape(TypedDict):
    #: The channel's weight at which this shape is in full effect.
    full_weight: float
    vertices: bytes
    offsets: bytes
    normal_offsets: bytes
    #: Blender's vertex group: a factor for each offset, or empty.
    factors: bytes


class BlendChannel(TypedDict):
    name: str
    weight: float
    shapes: list[BlendShape]


class Mesh(TypedDict):
    vertices: bytes
    #: For each face, its first corner and how many it has.
    faces: bytes
    face_materials: bytes
    corners: bytes
    normals: Attribute | None
    colors: Attribute | None
    uv_sets: dict[str, Attribute]
    clusters: list[Cluster]
    channels: list[BlendChannel]
    #: How it is deformed, beyond what linear skinning and blend shapes do.
    unsupported: list[str]


class Texture(TypedDict):
    #: The paths that the file gives for it, the likeliest first.
    paths: list[bytes]
    embedded: bytes
    is_clamped: tuple[bool, bool]
    uv_set: str
    uv_transform: Matrix


class Material(TypedDict):
    name: str
    color: Vector
    opacity: float
    metallic: float
    roughness: float
    emissive: Vector
    #: By "color", "opacity", "metallic", "roughness", "normal" and "emissive".
    textures: dict[str, Texture]


class Stack(TypedDict):
    name: str
    duration: float
    #: A node, a channel, and keys as rows of a time and then a value.
    tracks: list[tuple[int, str, bytes]]
    #: By mesh and blend channel, keys as rows of a time, a percentage and two unused numbers.
    weights: dict[tuple[int, int], bytes]
    #: The nodes whose visibility it animates, and at some time turns on.
    made_visible: list[int]


class Scene(TypedDict):
    metres_per_unit: float
    has_axes: bool
    nodes: list[Node]
    meshes: list[Mesh]
    materials: list[Material]
    stacks: list[Stack]
    #: How many the file has of each kind of thing that is not read.
    left_out: dict[str, int]
    #: What ufbx corrected: its name for the flaw, and its description.
    flaws: list[tuple[str, str]]
