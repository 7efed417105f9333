"""The sun."""

import math
from dataclasses import KW_ONLY, dataclass

import numpy as np

from meshcore.arrays import LARGEST, finite_array, finite_number

MAX_CASCADES = 4


@dataclass(frozen=True)
class Sun:
    """A light infinitely far away, for `Scene.sun`. To change it, use `dataclasses.replace`."""

    #: The way its light travels, in the world. It is kept at unit length.
    direction: tuple[float, ...]
    #: Whether objects cast shadows.
    shadows: bool = True
    _: KW_ONLY
    #: Linear RGB. A white matte surface that faces the sun gets this much light from it.
    color: tuple[float, ...] = (0.95, 0.88, 0.76)
    #: Linear RGB of the ambient light from above.
    sky: tuple[float, ...] = (0.26, 0.31, 0.40)
    #: Linear RGB of the ambient light from below.
    ground: tuple[float, ...] = (0.15, 0.13, 0.11)
    #: How far in front of the camera shadows are drawn, in metres. They fade over the last tenth.
    shadow_distance: float = 100.0
    #: How many shadow maps share that distance, from 1 to 4. Nearer ones are finer.
    cascades: int = 3
    #: The side of each shadow map, in texels.
    resolution: int = 1024

    def __post_init__(self) -> None:
        direction = finite_array(self.direction, "direction", (3,))
        if (largest := np.abs(direction).max()) == 0:
            raise ValueError("direction must not be (0, 0, 0): it is the way the light travels")
        if not 1 / LARGEST < largest < LARGEST:  # its length could overflow, or lose its digits
            direction = direction / largest
        if (distance := finite_number(self.shadow_distance, "shadow_distance")) <= 0:
            raise ValueError(f"shadow_distance must be above 0 metres, not {distance:g}")
        if distance > LARGEST:
            raise ValueError(f"shadow_distance must be below {LARGEST:g} metres, not {distance:g}")
        if not isinstance(self.shadows, int | np.bool_):
            raise TypeError(f"shadows must be True or False, not {self.shadows!r}")
        checked = {
            "direction": tuple((direction / math.hypot(*direction)).tolist()),
            "shadows": bool(self.shadows),
            "shadow_distance": distance,
            "cascades": _whole(self.cascades, "cascades", 1, MAX_CASCADES),
            "resolution": _whole(self.resolution, "resolution", 64, 8192),
        }
        for name in ("color", "sky", "ground"):
            checked[name] = light = tuple(finite_array(getattr(self, name), name, (3,)).tolist())
            if min(light) < 0:
                raise ValueError(f"{name} must not be negative, but is {light}")
            if max(light) > LARGEST:
                raise ValueError(f"{name} must be below {LARGEST:g}, but is {light}")
        self.__dict__.update(checked)


def _whole(value: int, name: str, least: int, most: int) -> int:
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
    return int(value)
