"""Giant fox balloons. One has drifted from its mooring, which is what stale bounds get wrong."""

import numpy as np

from app.demos.foxes import fox_levels, fox_lod
from app.demos.shapes import yaw_quaternions
from meshcore import compose
from renderer import Scene

_SCALE = 4.2
_MOORING = (20.5, 0, 2)
#: Behind the street camera, where its shadow falls across the square.
_DRIFTED_TO = (-13, 15, 25.5)
#: As a quaternion: tipped on its back, so that its shadow reads as a fox from the street.
_TIPPED = -0.533, 0.11, 0.07, 0.836
_OVER_THE_ROOFS = (-84, 46, -150), (26, 36, -115)
_FULLY_PUFFED = 1.75  # seconds into the clip, give or take the rocking


class Balloons:
    def __init__(self, scene: Scene) -> None:
        self._model = fox_levels()[0]
        mooring = compose(_MOORING, scale=_SCALE)
        #: Its transform stays at the mooring, and its root joint carries it away.
        self.stray = scene.add(self._model, mooring)
        self._drift = (np.append(_DRIFTED_TO, 1) @ np.linalg.inv(mooring))[:3]
        self._others = scene.add_many(
            fox_lod(self._model),
            compose(_OVER_THE_ROOFS, yaw_quaternions([0.5, -0.5]), 1.7 * _SCALE),
        )

    def animate(self, time: float) -> None:
        rocking = _FULLY_PUFFED + 0.4 * np.sin(time * np.pi / 3 + np.arange(3))
        pose = self._model.pose("puff", rocking[0]).with_weights({"tail": 0})
        self.stray.pose = pose.with_joint("root", translation=self._drift, rotation=_TIPPED)
        self._others.set_pose("puff", rocking[1:])
