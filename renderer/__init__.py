"""Scenes, cameras and a moderngl renderer that never culls a visible object."""

from meshcore.bounds.bodies import Box, Capsule, Sphere
from meshcore.model.fitting import fit_bodies
from renderer.camera import Camera
from renderer.culling.explanation import Explanation, Verdict
from renderer.culling.visibility import Visibility
from renderer.gpu.context import OpenGLUnavailableError
from renderer.gpu.programs import ShaderError
from renderer.overlay import Overlay
from renderer.renderer import FrameStats, Renderer
from renderer.scene.handles import Crowd, Thing
from renderer.scene.look import Displacement
from renderer.scene.scene import Scene
from renderer.scene.sources import Bodies, BoundsSource, Fixed, Leader, Live, WholeClip
from renderer.verify.check import verify_model, verify_scene
from renderer.verify.report import FalseCull, VerifyReport

__all__ = [
    "Bodies",
    "BoundsSource",
    "Box",
    "Camera",
    "Capsule",
    "Crowd",
    "Displacement",
    "Explanation",
    "FalseCull",
    "Fixed",
    "FrameStats",
    "Leader",
    "Live",
    "OpenGLUnavailableError",
    "Overlay",
    "Renderer",
    "Scene",
    "ShaderError",
    "Sphere",
    "Thing",
    "Verdict",
    "VerifyReport",
    "Visibility",
    "WholeClip",
    "fit_bodies",
    "verify_model",
    "verify_scene",
]
