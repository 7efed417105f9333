"""The character's body: a fox in a jacket and scarf, and the ways it puffs up."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from .rig import JOINTS
from .shapes import Floats, Ring, Surface, ellipsoid, loft, smoothstep, spindle, unit

ORANGE, CREAM, COCOA, PINK = "#f0843a", "#fff2de", "#55352c", "#ffc2ad"
TEAL, MINT, NAVY, GOLD, LEATHER = "#22a3a8", "#d5f0e6", "#39496e", "#ffc93f", "#8c5535"
INK, WHITE = "#221c26", "#ffffff"

MORPH_TARGETS = ("belly", "cheeks", "tail")

Morph = Callable[[Floats], Floats]  # rest positions -> displacements at weight 1


@dataclass(frozen=True)
class Part:
    surface: Surface
    chain: tuple[str, ...]  # the joints it follows, from the body outward
    morphs: dict[str, Morph] = field(default_factory=dict)


def parts_by_material() -> dict[str, list[Part]]:
    return {
        "fur": [_head(), *_both(_ear(), _inner_ear(), _tuft(), *_paw()), _tail()],
        "clothes": [_jacket(), *_scarf(), *_both(_sleeve(), _leg(), _boot())],
        "face": [_nose(), *_both(*_eye())],
    }


def _both(*left: Part) -> list[Part]:
    """Parts of the left side and their mirror images. Every morph is symmetric already."""
    right = [
        Part(part.surface.mirrored(), tuple(j.replace(".L", ".R") for j in part.chain), part.morphs)
        for part in left
    ]
    return [*left, *right]


def _swell_belly(positions: Floats) -> Floats:
    height = (positions[:, 1:2] - 0.66) / 0.25
    roundness = np.sqrt(np.clip(1 - height**2, 0, 1))
    return (positions - (0, 0.8, -0.06)) * (1.25, 0.45, 1.75) * roundness


def _swell_cheeks(positions: Floats) -> Floats:
    # Whatever lies inside a ball at each cheek is pushed out toward the ball's surface.
    centres = np.where(positions[:, :1] < 0, -1, 1) * (0.19, 0, 0) + np.array([0, 1.14, 0.1])
    outward = positions - centres
    inside = smoothstep(0.26, 0.02, np.linalg.norm(outward, axis=1, keepdims=True))
    aside = smoothstep(0.0, 0.14, np.abs(positions[:, :1]))
    return np.asarray((0.1 * unit(outward) + centres * (0.4, 0, 0)) * inside * aside)


def _swell_tail(positions: Floats) -> Floats:
    far = smoothstep(-0.14, -0.45, positions[:, 2:])
    return (positions - (0, 0.56, -0.32)) * (1.2, 1.0, 0.9) * far


def _on_head(surface: Surface, *joints: str) -> Part:
    return Part(surface, joints or ("head",), {"cheeks": _swell_cheeks})


def _head() -> Part:
    sections = [  # z, y, width, depth; from the nape to the snout
        (-0.25, 1.22, 0, 0),
        (-0.23, 1.22, 0.115, 0.10),
        (-0.175, 1.22, 0.21, 0.175),
        (-0.095, 1.22, 0.275, 0.228),
        (0.0, 1.22, 0.30, 0.245),
        (0.09, 1.217, 0.283, 0.23),
        (0.16, 1.21, 0.238, 0.195),
        (0.21, 1.195, 0.178, 0.148),
        (0.245, 1.168, 0.118, 0.094),
        (0.285, 1.152, 0.082, 0.064),
        (0.335, 1.15, 0.056, 0.045),
        (0.365, 1.153, 0.032, 0.027),
        (0.375, 1.155, 0, 0),
    ]
    # Two close meridians on each side keep the edge of the pale muzzle crisp.
    angles = [*np.linspace(-4, 184, 13), *np.linspace(187, 353, 11)]
    surface = loft([Ring((0, y, z), w, d, ORANGE) for z, y, w, d in sections], angles, (0, 0, 1))
    pale = np.zeros(len(surface.positions), dtype=bool)
    pale[1:-1].reshape(-1, len(angles))[2:, 13:] = True
    return _on_head(surface.painted(pale, CREAM))


def _ear() -> Part:
    profile = [
        (0, 0, ORANGE),
        (0.12, 0.105, ORANGE),
        (0.38, 0.115, ORANGE),
        (0.68, 0.074, ORANGE),
        (0.71, 0.069, COCOA),
        (0.92, 0.027, COCOA),
        (1, 0, COCOA),
    ]
    return Part(spindle((0.135, 1.32, -0.02), (0.27, 1.7, -0.02), profile, 10, 0.5), ("ear.L",))


def _inner_ear() -> Part:
    profile = [(0, 0, PINK), (0.2, 0.062, PINK), (0.48, 0.062, PINK), (0.8, 0.029, PINK)]
    ends = (0.152, 1.37, 0.022), (0.238, 1.61, 0.008)
    return Part(spindle(*ends, [*profile, (1, 0, PINK)], 8, 0.42), ("ear.L",))


def _tuft() -> Part:
    profile = [(0, 0, CREAM), (0.25, 0.085, CREAM), (0.55, 0.07, CREAM), (0.82, 0.03, CREAM)]
    ends = (0.17, 1.16, 0.05), (0.385, 1.105, 0.0)
    return _on_head(spindle(*ends, [*profile, (1, 0, CREAM)], 8, 0.8, across=(0, 0, 1)))


def _eye() -> list[Part]:
    outward = (0.42, 0.22, 1)
    return [
        _on_head(ellipsoid((0.118, 1.262, 0.211), (0.04, 0.054, 0.022), INK, 12, outward)),
        _on_head(ellipsoid((0.114, 1.285, 0.228), (0.013, 0.015, 0.007), WHITE, 6, outward)),
    ]


def _nose() -> Part:
    return _on_head(ellipsoid((0, 1.172, 0.366), (0.037, 0.027, 0.027), INK, 8))


def _jacket() -> Part:
    sections = [  # y, width, colour
        (0.44, 0, NAVY),
        (0.47, 0.12, NAVY),
        (0.53, 0.185, NAVY),
        (0.575, 0.192, NAVY),
        (0.578, 0.208, MINT),
        (0.608, 0.209, MINT),
        (0.614, 0.205, TEAL),
        (0.69, 0.202, TEAL),
        (0.77, 0.19, TEAL),
        (0.85, 0.175, TEAL),
        (0.92, 0.15, TEAL),
        (0.97, 0.10, TEAL),
        (1.0, 0, TEAL),
    ]
    rings = [Ring((0, y, 0), width, width * 0.82, colour) for y, width, colour in sections]
    return Part(loft(rings, 18), ("hips", "spine", "chest"), {"belly": _swell_belly})


def _scarf() -> list[Part]:
    roll = [(0, 0), (0.04, 0.14), (0.25, 0.178), (0.55, 0.186), (0.9, 0.16), (1, 0)]
    collar = spindle((0, 0.905, 0.02), (0, 1.03, 0), [(*row, GOLD) for row in roll], 14, 0.92)
    end = [
        Ring((0.04, 0.98, -0.12), 0, 0, GOLD),
        Ring((0.055, 0.96, -0.18), 0.042, 0.02, GOLD),
        Ring((0.09, 0.87, -0.26), 0.058, 0.018, GOLD),
        Ring((0.12, 0.79, -0.29), 0.066, 0.016, GOLD),
        Ring((0.15, 0.71, -0.31), 0.068, 0.014, GOLD),
        Ring((0.16, 0.67, -0.32), 0, 0, GOLD),
    ]
    return [Part(collar, ("chest",)), Part(loft(end, 6), ("scarf.1", "scarf.2"))]


def _sleeve() -> Part:
    profile = [
        (-0.2, 0, TEAL),
        (-0.1, 0.052, TEAL),
        (0.08, 0.068, TEAL),
        (0.36, 0.063, TEAL),
        (0.52, 0.06, TEAL),
        (0.68, 0.059, TEAL),
        (0.84, 0.059, TEAL),
        (0.85, 0.068, MINT),
        (0.96, 0.066, MINT),
        (0.97, 0, MINT),
    ]
    return Part(
        spindle(JOINTS["arm.L"][1], JOINTS["hand.L"][1], profile, 10), ("arm.L", "forearm.L")
    )


def _paw() -> list[Part]:
    palm = ellipsoid((0.393, 0.603, 0), (0.055, 0.063, 0.072), COCOA, 10, (0.62, -0.79, 0))
    thumb = ellipsoid((0.372, 0.608, 0.055), (0.024, 0.024, 0.038), COCOA, 6, (0, -0.5, 1))
    return [Part(palm, ("hand.L",)), Part(thumb, ("hand.L",))]


def _leg() -> Part:
    sections = [  # y, radius, colour
        (0.60, 0, NAVY),
        (0.54, 0.085, NAVY),
        (0.45, 0.088, NAVY),
        (0.37, 0.078, NAVY),
        (0.32, 0.073, NAVY),
        (0.27, 0.069, NAVY),
        (0.222, 0.066, NAVY),
        (0.22, 0.083, CREAM),
        (0.18, 0.083, CREAM),
        (0.177, 0.07, LEATHER),
        (0.08, 0.067, LEATHER),
        (0.04, 0, LEATHER),
    ]
    rings = [Ring((0.1, y, 0), radius, radius, colour) for y, radius, colour in sections]
    return Part(loft(rings, 10), ("thigh.L", "shin.L", "foot.L"))


def _boot() -> Part:
    sections = [  # y, z, width, depth, colour
        (0.0, 0.045, 0, 0, COCOA),
        (0.0, 0.045, 0.08, 0.135, COCOA),
        (0.026, 0.045, 0.085, 0.141, COCOA),
        (0.03, 0.045, 0.081, 0.136, LEATHER),
        (0.075, 0.043, 0.078, 0.129, LEATHER),
        (0.112, 0.03, 0.06, 0.096, LEATHER),
        (0.13, 0.02, 0, 0, LEATHER),
    ]
    rings = [Ring((0.104, y, z), width, depth, colour) for y, z, width, depth, colour in sections]
    return Part(loft(rings, 12, (0, 1, 0)), ("foot.L",))


def _tail() -> Part:
    sections = [  # y, z, radius, colour
        (0.58, -0.08, 0, ORANGE),
        (0.55, -0.15, 0.045, ORANGE),
        (0.525, -0.215, 0.064, ORANGE),
        (0.512, -0.28, 0.088, ORANGE),
        (0.51, -0.345, 0.113, ORANGE),
        (0.522, -0.41, 0.135, ORANGE),
        (0.548, -0.47, 0.15, ORANGE),
        (0.586, -0.524, 0.157, ORANGE),
        (0.635, -0.568, 0.156, ORANGE),
        (0.69, -0.6, 0.148, ORANGE),
        (0.745, -0.622, 0.133, ORANGE),
        (0.76, -0.628, 0.128, CREAM),
        (0.81, -0.645, 0.108, CREAM),
        (0.87, -0.668, 0.075, CREAM),
        (0.93, -0.70, 0.038, CREAM),
        (0.98, -0.745, 0, CREAM),
    ]
    rings = [Ring((0, y, z), radius, radius, colour) for y, z, radius, colour in sections]
    return Part(loft(rings, 14), ("tail.1", "tail.2", "tail.3"), {"tail": _swell_tail})
