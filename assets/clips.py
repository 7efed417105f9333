"""The character's performances, written in the controls that `posing` describes."""

import numpy as np

from .posing import Clip, bake, ease
from .shapes import Floats

Sheet = dict[str, tuple[float, ...]]  # one row per control, one column per key pose


def idle() -> Clip:
    """Breathes, looks about and wags. Each wave fits the clip a whole number of times."""
    times = np.linspace(0, 3, 31)

    def wave(cycles: int, lag: float = 0.0) -> Floats:
        return np.sin(2 * np.pi * cycles * times / 3 - lag)

    controls: dict[str, Floats | float] = {
        "hips.y": -0.018 + 0.01 * wave(2),
        "spine.roll": 2 * wave(1),
        "chest.pitch": 2 * wave(2, 0.8),
        "head.yaw": 13 * wave(1),
        "head.roll": 4 * wave(1, 1.2),
        "ear.*.roll": 4 * wave(2, 1.6),
        "arm.*.roll": -12 + 2.5 * wave(2, 0.8),
        "forearm.*.pitch": -22 + 4 * wave(2, 1.4),
        "scarf.1.roll": 7 * wave(2, 1),
        "tail.1.yaw": 16 * wave(2),
        "tail.2.yaw": 14 * wave(2, 0.9),
        "tail.3.roll": 12 * wave(2, 1.8),
    }
    return bake("idle", times, controls)


def walk() -> Clip:
    """Two steps. The root moves forward exactly as fast as the planted foot moves back."""
    seconds, step = 0.8, 0.4
    times = np.linspace(0, seconds, 25)

    def wave(cycles: int, lag: float = 0.0) -> Floats:
        return np.cos(2 * np.pi * cycles * times / seconds - lag)

    controls: dict[str, Floats | float] = {
        "root.z": 2 * step * times / seconds,
        "hips.y": -0.035 - 0.017 * wave(2),
        "spine.pitch": 5.0,
        "spine.roll": 3 * wave(1, 1.5),
        "chest.yaw": 9 * wave(1),
        "head.yaw": -7 * wave(1),
        "ear.*.pitch": 6 * wave(2, 1.2),
        "arm.*.roll": -18.0,
        "arm.L.pitch": 32 * wave(1),
        "arm.R.pitch": -32 * wave(1),
        "forearm.*.pitch": -30.0,
        "scarf.1.pitch": 12 + 7 * wave(2, 1),
        "tail.1.yaw": 14 * wave(1, 0.8),
        "tail.2.yaw": 12 * wave(1, 1.7),
    }
    for side, head_start in (("L", 0), ("R", 1)):
        is_lifted, progress = np.divmod((2 * times / seconds + head_start) % 2, 1)
        swing = np.where(is_lifted, -np.cos(np.pi * progress), 1 - 2 * progress)
        controls[f"foot.{side}.z"] = step / 2 * swing
        controls[f"foot.{side}.y"] = 0.08 * is_lifted * np.sin(np.pi * progress)
        controls[f"foot.{side}.pitch"] = 16 * is_lifted * np.sin(2 * np.pi * progress)
    return bake("walk", times, controls)


# fmt: off
_DASH: Sheet = {
    #                   stand crouch  lunge   step   push   leap  float  reach   land   skid  stand
    "time":            (    0,  0.36,  0.54,  0.70,  0.82,  1.02,  1.24,  1.42,  1.54,  1.70,  2.0),
    "root.z":          (    0,     0,  0.40,  1.15,  1.70,  2.70,  3.75,  4.52,  4.88,   5.0,  5.0),
    "root.y":          (    0,     0,  0.02,  0.03,  0.04,  0.62,  0.62,  0.10,     0,     0,    0),
    "hips.y":          (-0.02, -0.19, -0.10, -0.09, -0.07,     0,     0, -0.03, -0.21, -0.17, -.02),
    "hips.pitch":      (    0,    20,    32,    22,    24,    24,    14,    -6,    10,    14,    0),
    "spine.pitch":     (    0,    14,     8,     6,     2,    -4,     0,     2,    14,    10,    0),
    "chest.yaw":       (    0,   -14,    16,     0,   -16,   -18,   -12,     0,     0,     0,    0),
    "head.pitch":      (    0,   -20,   -28,   -20,   -22,   -22,   -10,     8,    -2,   -12,    0),
    "head.yaw":        (    0,    12,   -13,     0,    13,    14,    10,     0,     0,     0,    0),
    "foot.L.z":        (    0,     0,  0.22,  0.14, -0.30, -0.40, -0.30,  0.10,  0.02,     0,    0),
    "foot.L.y":        (    0,     0,  0.17,     0,  0.06,  0.30,  0.30,  0.05,     0,     0,    0),
    "foot.L.pitch":    (    0,     0,     0,    -8,    45,   100,    90,   -10,     0,     0,    0),
    "foot.R.z":        (    0,     0, -0.32, -0.24,  0.16,  0.33,  0.35,  0.24,  0.14,  0.10,    0),
    "foot.R.y":        (    0,     0,  0.07,  0.26,  0.22,  0.27,  0.20,  0.03,     0,     0,    0),
    "foot.R.pitch":    (    0,     0,    48,    85,    20,   -25,   -38,   -25,     0,     0,    0),
    "arm.L.pitch":     (    0,   -35,    50,     0,   -70,  -105,   -95,   -40,   -35,   -25,    0),
    "arm.R.pitch":     (    0,    55,   -75,   -10,    45,    60,    45,   -20,   -35,   -25,    0),
    "arm.*.roll":      (  -12,    -8,   -12,   -10,    -8,     0,    10,    50,    25,     5,  -12),
    "forearm.*.pitch": (  -22,   -70,   -65,   -75,   -55,   -30,   -25,   -20,   -35,   -40,  -22),
    "ear.*.pitch":     (    0,     8,   -28,   -34,   -32,   -42,   -30,   -12,    26,    -8,    0),
    "scarf.1.pitch":   (    0,   -10,    15,    35,    25,    20,    50,    70,    35,    -5,    0),
    "scarf.2.pitch":   (    0,     0,     5,    35,    10,    30,    10,    35,    45,     5,    0),
    "tail.1.pitch":    (    0,     5,   -25,   -10,   -12,   -25,     0,    28,    10,   -12,    0),
    "tail.2.pitch":    (    0,    10,   -22,   -28,   -18,   -30,   -24,     0,    14,    -8,    0),
    "tail.3.pitch":    (    0,    10,   -15,   -30,   -20,   -28,   -30,   -15,    18,     4,    0),
}

_PUFF: Sheet = {
    #                   stand inhale   gulp   gulp   full  drift  drift   sigh   land  stand
    "time":            (    0,  0.35,  0.65,  1.00,  1.35,  1.75,  2.15,  2.50,  2.70,  3.0),
    "cheeks":          (    0,     0,     1,   0.7,     1,   0.9,     1,   0.1,     0,    0),
    "belly":           (    0,     0,  0.15,   0.9,     1,  0.92,     1,  0.15,     0,    0),
    "tail":            (    0,     0,     0,  0.15,     1,  0.92,     1,   0.5,     0,    0),
    "root.y":          (    0,     0,     0,  0.08,  0.32,  0.45,  0.40,  0.03,     0,    0),
    "hips.y":          (-0.02, -0.09, -0.01,     0,     0,     0,     0, -0.02, -0.12, -.02),
    "root.roll":       (    0,     0,     0,     0,     5,    -6,     4,     0,     0,    0),
    "head.pitch":      (    0,    12,   -14,    -8,   -10,    -6,   -10,     4,    12,    0),
    "ear.*.roll":      (    0,   -14,     8,    -6,   -16,    -8,   -16,     8,   -22,    0),
    "arm.*.roll":      (  -12,   -16,    22,    58,    78,    56,    78,    40,    -4,  -12),
    "forearm.*.pitch": (  -22,   -55,   -20,    -8,     0,   -10,     0,   -10,   -35,  -22),
    "foot.L.z":        (    0,     0,     0,     0,  0.12, -0.10,  0.10,     0,     0,    0),
    "foot.R.z":        (    0,     0,     0,     0, -0.10,  0.12, -0.10,     0,     0,    0),
    "foot.*.pitch":    (    0,     0,     0,    22,    35,    30,    35,     5,     0,    0),
    "scarf.1.pitch":   (    0,     0,    10,    45,    55,    50,    55,    30,     0,    0),
    "tail.1.yaw":      (    0,     0,     0,     0,    20,   -20,    18,    -6,     0,    0),
}
# fmt: on


def dash() -> Clip:
    """Crouches, lunges, takes a stride and leaps. The root joint carries it five metres."""
    return _perform("dash", _DASH, keys_per_second=25)


def puff() -> Clip:
    """Inflates cheeks, belly and tail, one on top of another, and floats like a balloon."""
    return _perform("puff", _PUFF, keys_per_second=15)


def _perform(name: str, sheet: Sheet, keys_per_second: int) -> Clip:
    key_times = sheet["time"]
    times = np.linspace(0, key_times[-1], round(key_times[-1] * keys_per_second) + 1)
    controls = {key: ease(times, key_times, row) for key, row in sheet.items() if key != "time"}
    return bake(name, times, controls)
