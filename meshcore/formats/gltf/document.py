"""The parts of a glTF document that cullproof reads. References are checked where followed."""

from typing import Annotated, Any

from msgspec import Meta, field

from meshcore.animation.clip import Interpolation
from meshcore.formats.gltf.material_structs import Image, Material, Sampler, Texture, Vrm0
from meshcore.formats.gltf.structs import Named, Number, Size, Struct, Vector3


class Buffer(Struct, frozen=True):
    byte_length: Size = 0
    uri: str = ""


class MeshoptView(Struct, frozen=True):
    buffer: Size
    byte_length: Size
    byte_stride: Size
    count: Size
    mode: str
    byte_offset: Size = 0
    filter: str = "NONE"


class ViewExtensions(Struct, frozen=True):
    meshopt_ext: MeshoptView | None = field(default=None, name="EXT_meshopt_compression")
    meshopt_khr: MeshoptView | None = field(default=None, name="KHR_meshopt_compression")


class BufferView(Struct, frozen=True):
    buffer: Size
    byte_length: Size
    byte_offset: Size = 0
    byte_stride: Size = 0
    extensions: ViewExtensions = ViewExtensions()


class SparseValues(Struct, frozen=True):
    buffer_view: Size
    byte_offset: Size = 0


class SparseIndices(Struct, frozen=True):
    buffer_view: Size
    component_type: Size
    byte_offset: Size = 0


class Sparse(Struct, frozen=True):
    count: Size
    indices: SparseIndices
    values: SparseValues


class Accessor(Struct, frozen=True):
    component_type: Size
    count: Size
    type: str
    buffer_view: Size | None = None
    byte_offset: Size = 0
    normalized: bool = False
    sparse: Sparse | None = None
    #: Never trusted, so nonsense here is a fault to report and not an error.
    min: Any = None
    max: Any = None


class Draco(Struct, frozen=True):
    buffer_view: Size
    attributes: dict[str, Size]


class PrimitiveExtensions(Struct, frozen=True):
    draco: Draco | None = field(default=None, name="KHR_draco_mesh_compression")


class Primitive(Struct, frozen=True):
    attributes: dict[str, int] = field(default_factory=dict)
    indices: Size | None = None
    material: Size | None = None
    mode: Annotated[int, Meta(ge=0, le=6)] = 4
    targets: tuple[dict[str, int], ...] = ()
    extensions: PrimitiveExtensions = PrimitiveExtensions()
    extras: Any = None


class Mesh(Named, frozen=True):
    primitives: tuple[Primitive, ...] = ()
    weights: tuple[Number, ...] = ()
    extras: Any = None


class Instancing(Struct, frozen=True):
    attributes: dict[str, Size] = field(default_factory=dict)


class Visibility(Struct, frozen=True):
    visible: Any = True


class NodeExtensions(Struct, frozen=True):
    visibility: Visibility = field(default=Visibility(), name="KHR_node_visibility")
    instancing: Instancing | None = field(default=None, name="EXT_mesh_gpu_instancing")


class Node(Named, frozen=True):
    children: tuple[Size, ...] = ()
    mesh: Size | None = None
    skin: Size | None = None
    matrix: Annotated[tuple[Number, ...], Meta(min_length=16, max_length=16)] | None = None
    translation: Vector3 = (0.0, 0.0, 0.0)
    rotation: tuple[Number, Number, Number, Number] = (0.0, 0.0, 0.0, 1.0)
    scale: Vector3 = (1.0, 1.0, 1.0)
    weights: tuple[Number, ...] = ()
    extensions: NodeExtensions = NodeExtensions()


class Scene(Named, frozen=True):
    nodes: tuple[Size, ...] = ()


class Skin(Struct, frozen=True):
    joints: tuple[Size, ...] = ()
    inverse_bind_matrices: Size | None = None
    skeleton: int | None = None


class Pointer(Struct, frozen=True):
    pointer: str


class TargetExtensions(Struct, frozen=True):
    pointer: Pointer | None = field(default=None, name="KHR_animation_pointer")


class Target(Struct, frozen=True):
    path: str
    node: Size | None = None
    extensions: TargetExtensions = TargetExtensions()


class Channel(Struct, frozen=True):
    sampler: Size
    target: Target


class AnimationSampler(Struct, frozen=True):
    input: Size
    output: Size
    interpolation: Interpolation = "LINEAR"


class Animation(Named, frozen=True):
    channels: tuple[Channel, ...] = ()
    samplers: tuple[AnimationSampler, ...] = ()


class DocumentExtensions(Struct, frozen=True):
    vrm: Vrm0 = field(default=Vrm0(), name="VRM")


class Document(Struct, frozen=True):
    accessors: tuple[Accessor, ...] = ()
    animations: tuple[Animation, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    images: tuple[Image, ...] = ()
    materials: tuple[Material, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    nodes: tuple[Node, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    scene: Size = 0
    scenes: tuple[Scene, ...] = ()
    skins: tuple[Skin, ...] = ()
    textures: tuple[Texture, ...] = ()
    extensions_required: tuple[str, ...] = ()
    #: Only passed on, so nonsense here is no error.
    extensions_used: Any = None
    extensions: DocumentExtensions = DocumentExtensions()
