"""Turns an animator's controls into joint keys.

A control is a named number that changes over time and is zero at rest:

- `JOINT.pitch`, `.yaw`, `.roll`: degrees about X, Y and Z. Positive pitch tips a joint's top
  forward. On the right side yaw and roll are mirrored, so equal values make a symmetric pose.
- `root.y`, `root.z`, `hips.y`: metres.
- `foot.L.y`, `foot.L.z`, `foot.L.pitch`, and the same for `.R`: the ankle relative to the root.
  The legs are solved to reach it, which keeps planted feet on the ground.
- A morph target's name: its weight.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .fox import MORPH_TARGETS
from .rig import NAMES, rest_offset, rest_position
from .shapes import Floats


@dataclass(frozen=True)
class Clip:
    name: str
    times: Floats  # (K,) seconds
    translations: dict[str, Floats]  # joint: (K, 3)
    rotations: dict[str, Floats]  # joint: (K, 4) XYZW
    weights: Floats | None  # (K, targets)


def ease(times: Floats, key_times: Sequence[float], key_values: Sequence[float]) -> Floats:
    """A cubic through the keys that starts and ends at rest and never overshoots one."""
    spans = np.diff(key_times)
    values = np.array(key_values, dtype=np.float64)
    slopes = np.diff(values) / spans
    # The harmonic mean of neighbouring slopes keeps each span monotone.
    product, total = slopes[:-1] * slopes[1:], slopes[:-1] + slopes[1:]
    tangents = np.zeros_like(values)
    np.divide(2 * product, total, out=tangents[1:-1], where=product > 0)

    key = np.searchsorted(key_times[1:-1], times, side="right")
    s = (times - np.take(key_times, key)) / spans[key]
    lean = spans[key] * s * (1 - s) * (tangents[key] * (1 - s) - tangents[key + 1] * s)
    return np.asarray(values[key] + np.diff(values)[key] * s * s * (3 - 2 * s) + lean)


def bake(name: str, times: Floats, controls: Mapping[str, Floats | float]) -> Clip:
    """Sample `controls` into a clip. A name with `*` for its side sets both sides."""
    zero = np.zeros_like(times)
    curves: defaultdict[str, Floats] = defaultdict(lambda: zero)
    for control, curve in controls.items():
        for side in "LR":
            curves[control.replace("*", side)] = zero + curve
    for side in "LR":
        _solve_leg(curves, side)

    translations = {
        joint: rest_offset(joint) + np.stack([zero, curves[f"{joint}.y"], curves[f"{joint}.z"]], 1)
        for joint in ("root", "hips")
    }
    rotations = {}
    for joint in NAMES:
        angles = np.stack([curves[f"{joint}.{turn}"] for turn in ("pitch", "yaw", "roll")])
        if angles.any():
            angles[1:] *= -1 if joint.endswith(".R") else 1
            rotations[joint] = _quaternions(angles)
    weights = np.stack([curves[target] for target in MORPH_TARGETS], axis=1)
    return Clip(name, times, translations, rotations, weights if weights.any() else None)


def _solve_leg(curves: dict[str, Floats], side: str) -> None:
    """Two-bone IK in the side plane. Thigh and shin are equally long, so the knee is isosceles."""
    thigh, shin, foot = f"thigh.{side}", f"shin.{side}", f"foot.{side}"
    tilt = np.radians(curves["hips.pitch"])
    socket = rest_offset(thigh)[1]
    socket_y = rest_position("hips")[1] + curves["hips.y"] + socket * np.cos(tilt)
    down = socket_y - rest_position(foot)[1] - curves[f"{foot}.y"]
    back = socket * np.sin(tilt) - curves[f"{foot}.z"]
    reach = np.hypot(down, back) / (2 * np.linalg.norm(rest_offset(shin)))

    swing = np.degrees(np.arctan2(back, down))
    bend = np.degrees(np.arccos(np.minimum(reach, 1)))
    curves[f"{thigh}.pitch"] = swing - bend - curves["hips.pitch"]
    curves[f"{shin}.pitch"] = 2 * bend
    curves[f"{foot}.pitch"] = curves[f"{foot}.pitch"] - swing - bend


def _quaternions(angles: Floats) -> Floats:
    """(3, K) degrees of pitch, yaw and roll, applied as roll, then pitch, then yaw."""
    (sx, sy, sz), (cx, cy, cz) = np.sin(np.radians(angles) / 2), np.cos(np.radians(angles) / 2)
    components = [
        sx * cy * cz + cx * sy * sz,
        cx * sy * cz - sx * cy * sz,
        cx * cy * sz - sx * sy * cz,
        cx * cy * cz + sx * sy * sz,
    ]
    return np.stack(components, axis=1)
