"""One object of each type that release 0.1.0 hands to a program, made as that program would."""

from app.sample import sample_model_path
from meshcore import (
    Bounds,
    DynamicMesh,
    Material,
    Texture,
    UpdateError,
    UpdateResult,
    compose,
    load_model,
)
from meshcore.audit import audit_file
from renderer import (
    Bodies,
    Box,
    Camera,
    Capsule,
    Displacement,
    Fixed,
    Leader,
    Live,
    Overlay,
    Scene,
    Sphere,
    Verdict,
    WholeClip,
    verify_model,
)

TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
LIFT = "vec3 displace(vec3 position, vec3 normal) { return vec3(0, 1, 0); }"


def specimens(gl):
    model, mesh, scene = load_model(sample_model_path()), DynamicMesh(TRIANGLE, [0, 1, 2]), Scene()
    thing, crowd = scene.add(model), scene.add_many(model, compose([(0, 0, 0), (2, 0, 0)]))
    lifted = scene.add(mesh)
    lifted.displacement = Displacement(LIFT, 1)
    camera = Camera.perspective((0, 1, 6), (0, 1, 0))
    stats = gl.draw(scene, camera)
    part = next(part for part in model.parts if part.influences)
    verified = verify_model(model, Fixed(), views=40)
    audited = audit_file(sample_model_path(), engines=["godot"])
    return {
        "Bodies": Bodies(),
        "Bounds": Bounds((0, 0, 0), (1, 1, 1)),
        "BoundsSource": Live(),
        "Box": Box("root", (1, 1, 1)),
        "Camera": camera,
        "Capsule": Capsule("root", 1, (0, 0, 0), (0, 1, 0)),
        "Clip": model.clips[0],
        "Crowd": crowd,
        "Displacement": lifted.displacement,
        "DynamicMesh": mesh,
        "Escape": audited.findings[0].worst,
        "Explanation": stats.visibility.explain(thing),
        "FalseCull": verified.false_culls[0],
        "FileReport": audited,
        "Finding": audited.findings[0],
        "Fix": audited.findings[0].fix,
        "Fixed": Fixed(),
        "FrameStats": stats,
        "Frustum": camera.frustum,
        "Influences": part.influences,
        "Leader": Leader(thing),
        "Live": Live(),
        "Material": Material(),
        "MeasuredDisplacement": gl.measure_displacement(lifted),
        "MeshSnapshot": mesh.active,
        "Model": model,
        "Node": model.nodes[0],
        "Overlay": Overlay(),
        "Part": part,
        "Pose": model.pose("idle", 0.5),
        "Primitive": part.primitive,
        "ProvenBounds": model.clip_bounds(None),
        "Renderer": gl,
        "Scene": scene,
        "Skin": part.skin,
        "Sphere": Sphere("root", 1),
        "Texture": Texture(b""),
        "Thing": thing,
        "UpdateError": UpdateError(UpdateResult.STALE_REVISION, "stale"),
        "UpdateResult": UpdateResult,
        "Verdict": Verdict,
        "VerifyReport": verified,
        "Visibility": stats.visibility,
        "WholeClip": WholeClip(),
    }
