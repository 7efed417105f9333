"""Mistakes in a mesh that cullproof is immune to, but that give other engines wrong bounds."""

from collections.abc import Iterator, Sequence

import numpy as np

from meshcore.arrays import Floats32
from meshcore.formats.gltf.accessors import dequantized
from meshcore.formats.gltf.document import Accessor
from meshcore.formats.messages import counted
from meshcore.geometry.bounds import Bounds
from meshcore.mesh.snapshot import MeshSnapshot
from meshcore.parts.part import FaultKind, Primitive

# Shares of the mesh's diagonal. Draco moves vertices after min and max were taken, by up to half a
# step of a grid that may have only 7 bits.
_BOX_TOLERANCE, _DRACO_BOX_TOLERANCE = 1e-3, 5e-3
_STRAY_DISTANCE = 0.1
# Exporters print six decimal places, or six significant digits.
_PRINTED_ROUNDING = 1e-5
# Four weights, each rounded to a byte, can miss 1 by 2 / 255.
_WEIGHT_SUM_TOLERANCE = 0.01


def declared_bounds(accessor: Accessor) -> Bounds | None:
    """The accessor's min and max, dequantised, or None unless they make a box."""
    try:
        with np.errstate(over="ignore"):
            return Bounds(*dequantized(np.array((accessor.min, accessor.max), float), accessor))
    except (TypeError, ValueError, OverflowError):
        return None


def min_max_fault(primitive: Primitive, *, is_draco: bool) -> str | None:
    actual = primitive.mesh.bounds
    share = _DRACO_BOX_TOLERANCE if is_draco else _BOX_TOLERANCE
    found = []
    if mismatch := _mismatch(primitive.declared_bounds, actual, share * actual.diagonal):
        found.append(f"of its positions {mismatch}")
    targets = () if primitive.morph_positions is None else primitive.morph_positions
    wrong = []
    for index, offsets in enumerate(targets):
        box = Bounds.from_vertices(offsets)
        tolerance = _BOX_TOLERANCE * max(actual.diagonal, box.diagonal)
        declared = primitive.declared_morph_bounds[index]
        if (declared or offsets.any()) and (mismatch := _mismatch(declared, box, tolerance)):
            wrong.append(f"of its morph target {index} {mismatch}")
    found += wrong[:1]
    if not found:
        return None
    others = f" ({len(wrong)} targets are affected)" if len(wrong) > 1 else ""
    return (
        f"the stored min and max {', and those '.join(found)}{others}. "
        "Engines that trust them get the wrong bounds; export the model again."
    )


def _mismatch(declared: Bounds | None, actual: Bounds, tolerance: float) -> str | None:
    if declared is None:
        return "are missing or malformed"
    tolerance += _PRINTED_ROUNDING * max(float(np.abs((actual.min, actual.max)).max()), 0.1)
    if (distance := declared.overshoot(actual)) > tolerance:
        return f"are too small, by {distance:.3g} units"
    if (distance := actual.overshoot(declared)) > tolerance:
        return f"are too large, by {distance:.3g} units"
    return None


def weight_faults(stored: Floats32) -> Iterator[tuple[FaultKind, str]]:
    sums = np.maximum(stored, 0).sum(axis=1, dtype=np.float64)
    if count := int((stored < 0).any(axis=1).sum()):
        yield (
            "negative-weights",
            f"skin weights are negative on {_vertices(count)}. cullproof treats those as 0.",
        )
    if count := int((sums == 0).sum()):
        yield (
            "zero-weights",
            f"skin weights are all zero on {_vertices(count)}. cullproof binds each to its first "
            "joint, but other engines may pull it to the origin; paint weights there.",
        )
    if len(wrong := sums[(sums > 0) & (np.abs(sums - 1) > _WEIGHT_SUM_TOLERANCE)]):
        worst = wrong[np.argmax(np.abs(wrong - 1))]
        yield (
            "unnormalized-weights",
            f"skin weights do not add up to 1 on {_vertices(len(wrong))} (at worst {worst:.3g}). "
            "cullproof rescales them, but not every engine does; normalise them before export.",
        )


def stray_fault(meshes: Sequence[MeshSnapshot]) -> str | None:
    """`meshes` share their vertices, as the materials of one mesh often do."""
    vertices = meshes[0].vertices
    is_used = np.zeros(len(vertices), bool)
    for mesh in meshes:
        is_used[mesh.indices] = True
    if is_used.all():
        return None
    box, unused = Bounds.from_vertices(vertices[is_used]), vertices[~is_used]
    distances = np.maximum(box.min - unused, unused - box.max).max(axis=1)
    if not (count := int((distances > _STRAY_DISTANCE * box.diagonal).sum())):
        return None
    return (
        f"its bounds are inflated by {_vertices(count)} that nothing uses, up to "
        f"{distances.max():.3g} units outside the rest. Delete loose vertices before export."
    )


def _vertices(count: int) -> str:
    return counted(count, "vertex", "vertices")
