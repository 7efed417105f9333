"""What goes on the reference pages, and in which order."""

from typing import NamedTuple


class Page(NamedTuple):
    file: str
    package: str
    #: Each heading, with the names under it. The page must hold all of the package's `__all__`.
    topics: dict[str, str]


PAGES = [
    Page(
        "reference-meshcore.md",
        "meshcore",
        {
            "Geometry": "Bounds Frustum compose",
            "Meshes": "DynamicMesh MeshSnapshot UpdateResult UpdateError MeshWatcher",
            "Materials": "Material Texture",
            "Models and poses": "load_model Model Pose ProvenBounds ModelError",
            "Inside a model": "Clip Node Part Primitive Skin Influences",
            "A model's file": "Origin ForeignClip FileFault",
        },
    ),
    Page(
        "reference-renderer.md",
        "renderer",
        {
            "Scenes": "Scene Thing Crowd Lod Sun Hit",
            "Drawing": "Camera Renderer FrameStats Overlay OpenGLUnavailableError",
            "Culling": "Visibility Explanation Verdict LevelChoice",
            "Bounds sources": "BoundsSource Live WholeClip Fixed Leader Bodies",
            "Bodies": "fit_bodies Body Box Sphere Capsule",
            "Shaders": "Displacement MeasuredDisplacement Shading ShaderError",
            "Checking a scene": "verify_scene verify_model VerifyReport FalseCull",
            "Checking a driver": "verify_culling CullingCheck",
        },
    ),
    Page(
        "reference-audit.md",
        "meshcore.audit",
        {
            "Running an audit": "audit_file audit_files",
            "Results": "FileReport Finding Escape Outline UntestedMesh Refusal",
            "Fixes": "Fix RecordedFix FixCheck",
        },
    ),
    Page(
        "reference-kernels.md",
        "meshcore.kernels",
        {
            "Choosing a form": "use_numpy using active_form",
            "Compiling": "compile_kernels on_compile",
        },
    ),
]

#: Classes that users receive and never construct, so their constructors are not shown.
RECEIVED = """
    MeshSnapshot MeshWatcher UpdateResult UpdateError Model Pose ProvenBounds ModelError
    Clip Node Part Primitive Skin Influences FileFault Origin ForeignClip
    Thing Crowd Hit FrameStats OpenGLUnavailableError Visibility Explanation Verdict LevelChoice
    Body MeasuredDisplacement ShaderError VerifyReport FalseCull CullingCheck
    FileReport Finding Escape Outline UntestedMesh Refusal Fix FixCheck
"""

#: Members that have no underscore because other subpackages use them. They are not promised.
INTERNAL = {
    "Body": "swept_box",
    "Clip": "tracks",
    "Frustum": "depths encloses touches weights",
    "Influences": "bindings normalized used_joints",
    "Material": "is_plain",
    "MeshSnapshot": "options streams",
    "Model": "clip_times joint_boxes poses poses_from_states rig skinner skinners",
    "Overlay": "grid lines",
    "Part": "binding_nodes binding_offsets in_pieces skin_weights",
    "Pose": "batch",
}
