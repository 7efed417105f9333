"""Giant fox balloons. One has drifted from its mooring, which is what stale bounds get wrong."""

import numpy as np

from app.demos.foxes import fox_levels
from app.demos.shapes import yaw_quaternions
from meshcore import compose
from renderer import Lod, Scene

_SCALE = 4.2
_MOORING = (20.5, 0, -6)
#: Behind the street camera, where its shadow falls across the square.
_DRIFTED_TO = (-15.5, 15, 25)
_OVER_THE_ROOFS = (-88, 52, -150), (24, 36, -95)
_FULLY_PUFFED = 1.75  # seconds into the clip, give or take the rocking


class Balloons:
    def __init__(self, scene: Scene) -> None:
        self._model, *coarser = fox_levels()
        mooring = compose(_MOORING, yaw_quaternions(np.radians(-70)), _SCALE)
        #: Its transform stays at the mooring, and its root joint carries it away.
        self.stray = scene.add(self._model, mooring)
        self._drift = (np.append(_DRIFTED_TO, 1) @ np.linalg.inv(mooring))[:3]
        self._others = scene.add_many(
            Lod([self._model, coarser[0]], distances=[60]),
            compose(_OVER_THE_ROOFS, yaw_quaternions([0.5, -0.5]), 1.7 * _SCALE),
        )

    def animate(self, time: float) -> None:
        rocking = _FULLY_PUFFED + 0.4 * np.sin(time * np.pi / 3 + np.arange(3))
        pose = self._model.pose("puff", rocking[0])
        self.stray.pose = pose.with_joint("root", translation=self._drift)
        self._others.set_pose("puff", rocking[1:])
