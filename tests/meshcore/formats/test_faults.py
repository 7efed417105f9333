"""What is corrected and reported."""

import numpy as np
import pytest

from meshcore import Bounds
from tests.support.gltf import TRIANGLE
from tests.support.rigs import CUBE, CUBE_INDICES


@pytest.mark.parametrize(
    ("low", "high", "cause"),
    [
        ([0, 0, 0], [0, 0, 0], "too small, by 5.5 units"),
        ([4.5, -0.5, -0.5], [9.5, 0.5, 0.5], "too large, by 4 units"),
        (None, None, "missing"),
        ([9, 9, 9], [0, 0, 0], "malformed"),
        ([0, None, 0], [1e300, "x"], "malformed"),
    ],
)
def test_min_and_max_are_reported_but_not_trusted(gltf, load, low, high, cause):
    positions = gltf.accessor(CUBE + np.array([5, 0, 0]), min=low, max=high)
    gltf.node(mesh=gltf.mesh(gltf.primitive(), gltf.primitive(positions, CUBE_INDICES), name="box"))
    model = load(gltf)
    assert model.pose().exact_bounds(1) == Bounds([4.5, -0.5, -0.5], [5.5, 0.5, 0.5])
    (fault,) = model.faults
    assert (fault.kind, fault.mesh, fault.primitive) == ("wrong-min-max", 0, 1)
    assert fault.message.startswith("Mesh 'box', primitive 1: ")
    assert cause in fault.message


def test_a_morph_targets_min_and_max(gltf, load):
    gltf.show(gltf.primitive(targets=[[1, 0, 0], gltf.accessor(CUBE, max=[0, 0, 0])]))
    (fault,) = load(gltf).faults
    assert "morph target 1 are too small" in fault.message


@pytest.mark.parametrize(("scale", "offset"), [(1e-4, 0), (1 / 3, 0), (1 / 3, 54321)])
def test_min_and_max_printed_with_few_digits_are_no_fault(gltf, load, scale, offset):
    vertices = CUBE * scale * np.e + offset
    low, high = ([float(f"{round(x, 6):.6g}") for x in row] for row in vertices[[0, -1]])
    gltf.show(gltf.primitive(gltf.accessor(vertices, min=low, max=high), CUBE_INDICES))
    assert load(gltf).faults == ()


@pytest.mark.parametrize(
    ("stored", "kinds", "weights"),
    [
        ([-0.5, 1, 0, 0], ["negative-weights"], [0, 1, 0, 0]),
        ([0, 0, 0, 0], ["zero-weights"], [1, 0, 0, 0]),
        ([-1, 0, 0, 0], ["negative-weights", "zero-weights"], [1, 0, 0, 0]),
        ([1, 3, 0, 0], ["unnormalized-weights"], [0.25, 0.75, 0, 0]),
        ([127 / 255, 127 / 255, 0, 0], [], [0.5, 0.5, 0, 0]),
    ],
)
def test_weights_are_corrected_and_reported(gltf, load, stored, kinds, weights):
    rows = [stored, [1, 0, 0, 0], [1, 0, 0, 0]]
    primitive = gltf.primitive(TRIANGLE, JOINTS_0=[0, 1, 0, 0], WEIGHTS_0=rows)
    gltf.show(primitive, skin=gltf.skin([gltf.node(), gltf.node()]))
    model = load(gltf)
    assert model.parts[0].influences.weights[0].tolist() == weights
    assert [fault.kind for fault in model.faults] == kinds
    assert model.warnings == tuple(fault.message for fault in model.faults)
    assert all("on 1 vertex" in warning for warning in model.warnings)


@pytest.mark.parametrize(("x", "kinds"), [(100, ["stray-vertices"]), (1.01, [])])
def test_unused_vertices_matter_only_far_off(gltf, load, x, kinds):
    gltf.show(gltf.primitive([*TRIANGLE, [x, 0, 0]], [0, 1, 2]))
    assert [fault.kind for fault in load(gltf).faults] == kinds


def test_vertices_that_another_primitive_uses_are_not_stray(gltf, load):
    shared = gltf.accessor([*TRIANGLE, *TRIANGLE + 100])
    gltf.show(gltf.primitive(shared, [0, 1, 2]), gltf.primitive(shared, [3, 4, 5]))
    assert load(gltf).faults == ()
