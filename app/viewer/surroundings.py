"""What the viewer puts around a model: a sun, a ground for its shadow, and a wall to hide it."""

import numpy as np

from app.shell.orbit import Orbit
from app.viewer.overlays import floor_height
from app.viewer.subject import Subject
from meshcore import Bounds, DynamicMesh, Material, compose
from renderer import Sun

_GROUND = Material((0.085, 0.1, 0.135, 1.0), alpha_mode="BLEND", double_sided=False)
_WALL = Material((0.05, 0.06, 0.085))
# The ground's rings: each one's radius, as a share of the model's size, and its opacity.
_RINGS = ((0.0, 0.72), (0.55, 0.7), (0.8, 0.56), (1.05, 0.32), (1.3, 0.12), (1.6, 0.0))
_SPOKES = 48
_BOX_TRIANGLES = (
    *(0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 4, 6, 0, 6, 2),
    *(1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3),
)


class Surroundings:
    """The settings outlast a model. Angles are in degrees, as an `Orbit` has them."""

    def __init__(self) -> None:
        self.has_sun = True
        self.sun_yaw, self.sun_pitch = -12.0, 48.0
        self.uses_occlusion = False

    def surround(self, subject: Subject) -> None:
        self._subject = subject
        self.ground = subject.scene.add(_fading_disc(), material=_GROUND)
        self.ground.casts_shadow = False
        self.ground.blend_order = -1  # or it would cover glass that stands beyond its middle
        # Never culled, so that it is never shown as wireframe beside the model.
        self.ground.positive_extension = self.ground.negative_extension = 1e6
        cube = DynamicMesh(Bounds([-0.5] * 3, [0.5] * 3).corners(), _BOX_TRIANGLES)
        self.wall = subject.scene.add(cube, material=_WALL)
        self.wall.hidden = True

    def update(self, orbit: Orbit) -> None:
        """Keep the ground under the model, and the shadow maps on what `orbit` looks at."""
        subject, size = self._subject, self._subject.size
        x, _, z = subject.pose.bounds().center
        self.ground.transform = compose((x, floor_height(subject.model, size), z), scale=size)
        self.ground.hidden = not self.has_sun
        toward_sun = Orbit(distance=1.0, yaw=self.sun_yaw, pitch=self.sun_pitch).eye
        is_close = orbit.distance < size  # as when inside a level, where near shadows must be finer
        sun = Sun(
            tuple(-toward_sun),
            color=(0.8, 0.75, 0.66),
            sky=(0.32, 0.35, 0.42),
            ground=(0.2, 0.18, 0.17),
            shadow_distance=orbit.distance + 1.5 * size,
            cascades=3 if is_close else 1,
            resolution=1024 if is_close else 2048,
        )
        subject.scene.sun = sun if self.has_sun else None

    def toggle_wall(self, orbit: Orbit) -> None:
        """Stand a wall between `orbit`'s camera and the model, and turn occlusion culling on."""
        if not self.wall.hidden:
            self.wall.hidden = True
            return
        box = self._subject.extent()
        box = Bounds([-0.5] * 3, [0.5] * 3) if box.is_empty else box
        facing = np.eye(4)
        facing[:3, :3] = orbit.camera(1.0).axes
        width, height, depth = box.transformed(facing.T).size + 0.06 * box.diagonal
        slab = compose((0, 0, depth / 2), scale=(width, height, 0.02 * box.diagonal))
        self.wall.transform = slab @ facing @ compose(box.center)
        self.wall.hidden, self.uses_occlusion = False, True
        # A camera that has zoomed in backs off, to about where it frames the model.
        to_wall = (box.center - orbit.target) @ facing[2, :3] + depth / 2
        orbit.distance = max(orbit.distance, to_wall + 1.4 * box.diagonal)


def _fading_disc() -> DynamicMesh:
    """It faces up, so that from beneath there is nothing in the way."""
    angles = np.linspace(0, 2 * np.pi, _SPOKES, endpoint=False)
    radii, opacities = np.array(_RINGS).T
    rim = np.stack((np.sin(angles), np.zeros(_SPOKES), np.cos(angles)), axis=1)
    colors = np.ones((len(_RINGS) * _SPOKES, 4))
    colors[:, 3] = opacities.repeat(_SPOKES)
    numbers = np.arange(len(colors)).reshape(-1, _SPOKES)
    beside = np.roll(numbers, -1, axis=1)
    corners = numbers[:-1], numbers[1:], beside[1:], numbers[:-1], beside[1:], beside[:-1]
    vertices = (radii[:, None, None] * rim).reshape(-1, 3)
    return DynamicMesh(vertices, np.stack(corners, axis=-1).ravel(), colors=colors)
