"""The viewer's camera: it frames and follows the model, and can leave the cull camera behind."""

from copy import copy

import numpy as np

from app.shell import views
from app.shell.orbit import Orbit, Vector
from meshcore import Bounds
from renderer import Camera

_SLACK = 0.12  # of the camera's distance; following every sway of an idle would be sickening


class Cameras:
    def __init__(self) -> None:
        self.orbit = Orbit(yaw=-52, fov=32)
        self.follows = True
        #: The orbit that culls, while the user looks at it from outside.
        self.frozen: Orbit | None = None
        self.aspect = 1.0
        self._anchor: Vector | None = None

    @property
    def culling_orbit(self) -> Orbit:
        return self.frozen or self.orbit

    def culling_camera(self) -> Camera:
        return self.culling_orbit.camera(self.aspect)

    def frame(self, box: Bounds) -> None:
        self.orbit.frame(box.min, box.max, self.aspect)
        self._anchor = None

    def follow(self, box: Bounds) -> None:
        """Be pulled along by a model that travels, as if on a leash."""
        if not self.follows or self.frozen or box.is_empty:
            return
        if self._anchor is None:
            self._anchor = box.center
        offset = box.center - self._anchor
        length = float(np.linalg.norm(offset))
        if (excess := length - _SLACK * self.orbit.distance) > 0:
            pull = offset * excess / length
            self._anchor = self._anchor + pull
            self.orbit.move(pull)

    def toggle_frozen(self, box: Bounds) -> None:
        if self.frozen:
            self.orbit, self.frozen = self.frozen, None
        else:
            self.frozen = copy(self.orbit)
            self.orbit = views.onlooker(self.frozen, box, self.aspect)
            self.orbit.yaw, self.orbit.pitch = self.frozen.yaw + 55, 28
