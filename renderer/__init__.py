"""Scenes, cameras and a moderngl renderer that never culls a visible object."""

from meshcore.bounds.bodies import Body, Box, Capsule, Sphere
from meshcore.model.fitting import fit_bodies
from renderer.api.handles import Crowd, Thing
from renderer.api.hit import Hit
from renderer.api.scene import Scene
from renderer.api.visibility import Visibility
from renderer.camera import Camera
from renderer.culling.explanation import Explanation
from renderer.culling.levels import LevelChoice
from renderer.culling.verdicts import Verdict
from renderer.gpu.context import OpenGLUnavailableError
from renderer.gpu.programs import ShaderError
from renderer.lights import Sun
from renderer.overlay import Overlay
from renderer.passes.feedback import MeasuredDisplacement
from renderer.renderer import Renderer
from renderer.scene.appearance import Displacement, Shading
from renderer.scene.lod import Lod
from renderer.scene.sources import Bodies, BoundsSource, Fixed, Leader, Live, WholeClip
from renderer.stats import FrameStats
from renderer.verify.check import verify_model, verify_scene
from renderer.verify.kinds import CullingCheck, verify_culling
from renderer.verify.report import FalseCull, VerifyReport

__all__ = [
    "Bodies",
    "Body",
    "BoundsSource",
    "Box",
    "Camera",
    "Capsule",
    "Crowd",
    "CullingCheck",
    "Displacement",
    "Explanation",
    "FalseCull",
    "Fixed",
    "FrameStats",
    "Hit",
    "Leader",
    "LevelChoice",
    "Live",
    "Lod",
    "MeasuredDisplacement",
    "OpenGLUnavailableError",
    "Overlay",
    "Renderer",
    "Scene",
    "ShaderError",
    "Shading",
    "Sphere",
    "Sun",
    "Thing",
    "Verdict",
    "VerifyReport",
    "Visibility",
    "WholeClip",
    "fit_bodies",
    "verify_culling",
    "verify_model",
    "verify_scene",
]
