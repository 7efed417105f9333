"""What a scene is culled for."""

from meshcore import Frustum
from renderer.camera import Camera


class View:
    """Distances and levels of detail are measured from `camera`, and its frustum is tested."""

    __slots__ = ("camera", "viewport")

    def __init__(self, camera: Camera, viewport: tuple[int, int] | None) -> None:
        self.camera = require_camera(camera)
        self.viewport = None if viewport is None else checked_size(viewport, "viewport")

    def frustum(self, pixel_radius: float = 0.0) -> Frustum:
        """For geometry that is drawn this many pixels beyond its vertices."""
        return self.camera.frustum_for_pixels(pixel_radius, self.viewport)


def require_camera(camera: object) -> Camera:
    if not isinstance(camera, Camera):
        raise TypeError(f"camera must be a Camera, not {type(camera).__name__}")
    return camera


def checked_size(size: tuple[int, int], name: str) -> tuple[int, int]:
    try:
        width, height = size
        if width >= 1 and height >= 1 and width == int(width) and height == int(height):
            return int(width), int(height)
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{name} must be (width, height) in whole pixels, 1 or more, not {size!r}")
