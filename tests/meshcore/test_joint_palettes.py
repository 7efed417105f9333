"""Skinning as a shader does it, from the public palette and in float32."""

from fractions import Fraction

import numpy as np
import pytest
from numpy.testing import assert_allclose

from meshcore import Model, compose
from meshcore.animation.rig import Node
from meshcore.parts.part import Part, Skin
from tests.support import rigs

pytestmark = pytest.mark.usefixtures("each_form")


def shaded(model, pose, part, palette):
    """(V, 3): morph, then skin, in the palette's precision."""
    primitive, node = model.parts[part].primitive, model.parts[part].node
    points = primitive.mesh.vertices
    if primitive.morph_positions is not None:
        shares = pose.morph_weights(node).astype(np.float32)
        points = points + np.tensordot(shares, primitive.morph_positions, 1)
    joints, weights = model.skin_weights(part)
    matrices = (palette[joints] * weights[..., None, None]).sum(axis=1)
    return ((points[..., None] * matrices[:, :3]).sum(axis=1) + matrices[:, 3])[:, :3]


@pytest.mark.parametrize("seed", range(5))
def test_the_palette_and_weights_give_the_posed_vertices(seed):
    model = rigs.random_model(seed)
    pose = model.pose(0, 0.7)
    for part in ("body", "prop"):
        palette, index = pose.joint_palette(part), model.part_index(part)
        assert_allclose(shaded(model, pose, index, palette), pose.vertices(part), atol=1e-3)
        assert (palette[..., 3] == [0, 0, 0, 1]).all()
    copies = [shaded(model, pose, 2, matrix[None]) for matrix in pose.joint_palette("pebbles")]
    assert_allclose(np.concatenate(copies), pose.vertices("pebbles"), atol=1e-3)


@pytest.mark.parametrize(
    ("given", "width"), [([1], 4), ([1, 0, 0, 0, 0, 3], 4), ([1, 2, 3, 4, 5], 8)]
)
def test_weights_come_heaviest_first_in_sets_of_four(given, width):
    count = len(given)
    primitive = rigs.primitive(joints=range(count), weights=given)
    model = Model("", [Node("")] * count, [Part("", 0, primitive, skin=rigs.skin(*range(count)))])
    joints, weights = model.skin_weights(0)
    assert (joints.shape, joints.dtype, weights.dtype) == ((8, width), np.int32, np.float32)
    assert_allclose(weights[0], sorted([*np.divide(given, sum(given)), *[0] * 8])[::-1][:width])
    assert joints[0, 0] == len(model.pose().joint_palette(0)) - 1


def far_from_its_bind_pose(rng):
    """Vertices lie a kilometre from the origin, and the inverse bind matrix brings them back."""
    place = rng.uniform(500, 1000, 3)
    primitive = rigs.primitive(rigs.CUBE + place, joints=[0], weights=[1])
    part = Part("", 0, primitive, skin=Skin(np.array([0]), compose(-place)[None]))
    return Model("", [Node("", rotation=rng.normal(size=4))], [part])


def joints_far_apart(rng):
    """Two small cubes of one part, a kilometre apart."""
    vertices = np.vstack((rigs.CUBE, rigs.CUBE)) / 3
    primitive = rigs.primitive(vertices, joints=np.arange(16)[:, None] // 8, weights=[1])
    nodes = [Node(""), Node("", translation=rng.uniform(500, 1000, 3))]
    return Model("", nodes, [Part("", 0, primitive, skin=rigs.skin(0, 1))])


def escapes_in_float32(make_model):
    """How many of twenty models a shader, working from their first joint, draws out of bounds."""
    count = 0
    for seed in range(20):
        model = make_model(np.random.default_rng(seed))
        pose = model.pose()
        palette, anchor = pose.batch.palette(model.parts[0])[0].copy(), pose.node_matrix(0)[3, :3]
        palette[:, 3] -= anchor
        drawn = shaded(model, pose, 0, palette.astype(np.float32)) + anchor
        count += not pose.bounds().contains(drawn)
    return count


@pytest.mark.parametrize(
    ("pad", "make_model"),
    [("JOINT_BOX_ROUNDING", far_from_its_bind_pose), ("PART_BOX_ROUNDING", joints_far_apart)],
)
def test_float32_skinning_stays_in_bounds_only_with_each_pad(pad, make_model, monkeypatch):
    assert escapes_in_float32(make_model) == 0
    monkeypatch.setattr(f"meshcore.bounds.joint_boxes.{pad}", 0.0)
    assert escapes_in_float32(make_model) > 0


def test_a_distant_box_holds_its_vertices_only_with_the_float64_pad(monkeypatch):
    def is_held():
        vertices = (rigs.CUBE * 0.6).astype(np.float32)
        nodes, parts = [Node("", translation=(1e15, 0, 0))], [Part("", 0, rigs.primitive(vertices))]
        edge = Model("", nodes, parts).pose().bounds().max[0]
        return Fraction(edge) >= Fraction(1e15) + Fraction(float(vertices.max()))

    assert is_held()
    monkeypatch.setattr("meshcore.bounds.joint_boxes.CPU_ROUNDING", 0.0)
    assert not is_held()
