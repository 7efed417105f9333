"""Bounds, frusta, validated meshes and animated models. Nothing here needs OpenGL."""

from meshcore.animation.clip import Clip
from meshcore.animation.rig import Node
from meshcore.errors import ModelError
from meshcore.formats import load_model
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.frustum import Frustum
from meshcore.geometry.transforms import compose
from meshcore.mesh.dynamic import DynamicMesh, MeshWatcher
from meshcore.mesh.results import UpdateError, UpdateResult
from meshcore.mesh.snapshot import MeshSnapshot
from meshcore.model.model import Model
from meshcore.model.origin import ForeignClip, Origin
from meshcore.model.pose import Pose
from meshcore.parts.material import Material
from meshcore.parts.part import FileFault, Influences, Part, Primitive, Skin
from meshcore.parts.texture import Texture
from meshcore.proof.proven import ProvenBounds

__all__ = [
    "Bounds",
    "Clip",
    "DynamicMesh",
    "FileFault",
    "ForeignClip",
    "Frustum",
    "Influences",
    "Material",
    "MeshSnapshot",
    "MeshWatcher",
    "Model",
    "ModelError",
    "Node",
    "Origin",
    "Part",
    "Pose",
    "Primitive",
    "ProvenBounds",
    "Skin",
    "Texture",
    "UpdateError",
    "UpdateResult",
    "compose",
    "load_model",
]
