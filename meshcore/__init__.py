"""Bounds, frusta, validated meshes and animated models. Nothing here needs OpenGL."""

from meshcore.errors import ModelError
from meshcore.formats import load_model
from meshcore.geometry.bounds import Bounds
from meshcore.geometry.frustum import Frustum
from meshcore.geometry.transforms import compose
from meshcore.mesh.dynamic import DynamicMesh
from meshcore.mesh.results import UpdateError, UpdateResult
from meshcore.mesh.snapshot import MeshSnapshot
from meshcore.model.model import Model
from meshcore.model.pose import Pose
from meshcore.parts.material import Material
from meshcore.parts.texture import Texture
from meshcore.proof.proven import ProvenBounds

__all__ = [
    "Bounds",
    "DynamicMesh",
    "Frustum",
    "Material",
    "MeshSnapshot",
    "Model",
    "ModelError",
    "Pose",
    "ProvenBounds",
    "Texture",
    "UpdateError",
    "UpdateResult",
    "compose",
    "load_model",
]
