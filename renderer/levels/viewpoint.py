"""All of a camera that levels of detail depend on. Turning the camera changes none of it."""

import math

from meshcore.arrays import Floats
from meshcore.kernels.levels import LEAST_DISTANCE, Lens
from renderer.camera import Camera

# Any power of two gives the same levels. A large one shows that moving the eye changes no size.
_ORTHOGRAPHIC_STANDOFF = 1024.0
_SPLITTER = 2.0**17 + 1  # which leaves 36 of 53 bits
_ANY_LENS = Lens(zoom=1.0, standoff=0.0)


class Viewpoint:
    __slots__ = ("eye", "lens", "place")

    def __init__(self, camera: Camera, uses_sizes: bool) -> None:
        """If nothing goes by screen size, every camera has the same lens."""
        self.eye = camera.eye
        #: The eye in plain floats, which are quicker to compare.
        self.place: list[float] = self.eye.tolist()
        self.lens = _lens_of(camera) if uses_sizes else _ANY_LENS

    def screen_size(self, box: Floats) -> float:
        """The diagonal of one (6, 1) box as a share of the view's height.

        In perspective it goes by the distance to the centre, and not by depth.
        """
        distance = self.lens.standoff or math.dist(box[:3, 0], self.eye) + LEAST_DISTANCE
        return math.hypot(*box[3:, 0]) * self.lens.zoom / distance


def _lens_of(camera: Camera) -> Lens:
    _, (a, b, c, _), _, (x, y, z, w) = camera.view_projection.T.tolist()  # clip y and clip w
    if per_metre := math.hypot(x, y, z):
        # An off-centre view adds a multiple of the forward direction to clip y: no zoom.
        zoom = math.hypot(b * z - c * y, c * x - a * z, a * y - b * x) / per_metre**2
        return Lens(_steadied(zoom), 0.0)
    standoff = _ORTHOGRAPHIC_STANDOFF
    return Lens(_steadied(math.hypot(a, b, c) / abs(w)) * standoff, standoff)


def _steadied(zoom: float) -> float:
    """Without its last few bits, which turning a camera changes by rounding."""
    scaled = zoom * _SPLITTER  # Veltkamp's splitting
    return scaled - (scaled - zoom)
