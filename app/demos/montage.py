"""A character dashes out of its rest-pose box, and the camera goes with it."""

import moderngl
import numpy as np

from app.demos.demo import ease
from app.demos.vanishing import VanishingDemo
from app.sample import sample_model_path
from app.shell.orbit import Orbit
from app.ui import widgets
from meshcore import load_model
from renderer import Camera

_DASH_START = 0.8  # seconds into the loop
_SLOW_MOTION = 0.6
_FADE_SECONDS = 0.25


class MontageDemo(VanishingDemo):
    heading = "A dash leaves its box"
    summary = "Joints carry the fox five metres. S switches between a live box and the rest pose's."
    noun = "fox"
    loop_seconds = 5.6
    moment = _DASH_START + 1.36 / _SLOW_MOTION  # near the end of the leap

    def __init__(self, ctx: moderngl.Context) -> None:
        super().__init__(ctx, Orbit((0, 1.4, 0.3), distance=4.7, yaw=-80, pitch=9))
        self._model = load_model(sample_model_path())
        self._dash = self._model.clips[self._model.clip_index("dash")]
        self._travel = np.zeros(3)
        end = self._model.pose(self._dash, self._dash.duration)
        self.extent = self._model.rest_bounds.union(end.exact_bounds())
        self.thing = self.scene.add(self._model)
        self.animate()

    @property
    def _clip_time(self) -> float:
        return min(max((self.time - _DASH_START) * _SLOW_MOTION, 0.0), self._dash.duration)

    def animate(self) -> None:
        idle, dash = self._model.pose("idle", self.time), self._model.pose("dash", self._clip_time)
        pose = idle.blend(dash, ease(self.time, _DASH_START - _FADE_SECONDS, _DASH_START))
        self.thing.pose = pose
        travel = pose.node_matrix("root")[3, :3] * (1, 0, 1)
        self.orbit.move(travel - self._travel)
        self._travel = travel

    def camera(self, aspect: float) -> Camera:
        return self.orbit.camera(aspect)

    def narration(self) -> str:
        if self.is_stale:
            return "The fox dashes. Its box stays where it stood."
        return "The fox dashes. Its box follows every joint."

    def subject_rows(self) -> None:
        widgets.row("Clip", f"dash, at {self._clip_time:.2f} s")
