"""Whole-clip boxes against a vertex shader's float32 arithmetic, and the pads that they rest on."""

import numpy as np
import pytest

from meshcore import Bounds, Model, compose
from meshcore.animation.rig import Node
from meshcore.geometry import boxes
from meshcore.parts.part import Part, Skin
from meshcore.proof import culling_boxes, motion, proven
from meshcore.proof.culling_boxes import clip_culling_boxes
from tests.support import slow_posing
from tests.support.rigs import CUBE, clip, primitive, random_model, skin, track, turn

FAR = 100_000.3
SHAPE = CUBE * 0.9 + 0.01

pytestmark = pytest.mark.filterwarnings("ignore:these vertices are so far from the origin")


def shader_vertices(model, part, pose):
    """One pose of a part, with every sum in float32, and translations relative to one binding's."""
    single = np.float32
    position = part.primitive.mesh.vertices.copy()
    if part.primitive.morph_positions is not None:
        for weight, offsets in zip(
            pose.morph_weights(part.node), part.primitive.morph_positions, strict=True
        ):
            position += single(weight) * offsets
    nodes = np.array([pose.node_matrix(node) for node in part.binding_nodes.tolist()])
    palette = (part.binding_offsets @ nodes)[..., :3]
    anchor = palette[0, 3].copy()
    palette[:, 3] -= anchor
    palette = palette.astype(single)
    if influences := part.influences:
        blended = np.zeros((len(position), 4, 3), single)
        for bindings, weights in zip(influences.bindings.T, influences.weights.T, strict=True):
            blended += weights.astype(single)[:, None, None] * palette[bindings]
    else:
        blended = palette[:, None]
    posed = (position[..., None] * blended[..., :3, :]).sum(axis=-2) + blended[..., 3, :]
    assert posed.dtype == single
    return posed.reshape(-1, 3) + anchor


def worst_overshoot(model, index=0):
    rows, duration = clip_culling_boxes(model, index), model.durations[index]
    poses = [model.pose(None if index < 0 else index, t) for t in np.linspace(0, duration, 23)]
    return max(
        boxes.to_bounds(box[:, 0]).overshoot(
            Bounds.from_vertices(shader_vertices(model, part, pose))
        )
        for box, part in zip(rows, model.parts, strict=True)
        for pose in poses
    )


def still(node):
    return clip("still", track(node, "scale", [0, 1], [(1, 1, 1)] * 2))


def cancelling_morphs():
    cube = primitive(SHAPE, targets=[(FAR, 0, 0), (-FAR, 0, 0)])
    return Model("morphs", [Node("cube", weights=[1, 1])], [Part("cube", 0, cube)], [still(0)])


def morph_weights_that_grow_and_cancel():
    cube = primitive(SHAPE, targets=[(1, 0, 0), (-1, 0, 0)])
    grow = clip("grow", track(0, "weights", [0, 1], [[0, 0], [FAR, FAR]]))
    return Model("weights", [Node("cube", weights=[0, 0])], [Part("cube", 0, cube)], [grow])


def many_morphs_that_round_the_same_way():
    """Each small offset is just over half a float32 step of the sum that it is added to."""
    targets = [(2.0**17, 0, 0), *[(0.0079, 0, 0)] * 400, (-(2.0**17), 0, 0)]
    node = Node("cube", weights=[1] * len(targets))
    return Model("many", [node], [Part("cube", 0, primitive(SHAPE, targets=targets))], [still(0)])


def joints_that_part_ways():
    cube = primitive(SHAPE, joints=[0, 1], weights=[0.5, 0.5])
    ways = [
        track(n, "translation", [0, 1], [(0, 0, 0), (x, 0, 0)]) for n, x in ((1, FAR), (2, -FAR))
    ]
    nodes = [Node("cube"), Node("left"), Node("right")]
    return Model("joints", nodes, [Part("cube", 0, cube, skin=skin(1, 2))], [clip("part", *ways)])


def a_distant_mesh_that_its_bind_matrix_brings_back():
    cube = primitive(SHAPE + FAR, joints=[0], weights=[1])
    joints = Skin(np.array([1]), compose([-FAR] * 3)[None])
    spin = clip("spin", track(1, "rotation", [0], [turn((1, 2, 3), 40)]))
    return Model(
        "bind", [Node("cube"), Node("joint")], [Part("cube", 0, cube, skin=joints)], [spin]
    )


def copies_far_apart():
    copies = compose([(-FAR, 0, 0), (0.3, 0, 0)], turn((1, 2, 3), 40))
    return Model("copies", [Node("a")], [Part("a", 0, primitive(SHAPE), copies=copies)], [still(0)])


CANCELLING = [
    cancelling_morphs,
    morph_weights_that_grow_and_cancel,
    many_morphs_that_round_the_same_way,
    joints_that_part_ways,
    a_distant_mesh_that_its_bind_matrix_brings_back,
]


@pytest.mark.parametrize("build", [*CANCELLING, copies_far_apart])
@pytest.mark.parametrize("index", [0, -1])
def test_the_box_holds_what_a_shader_computes(build, index):
    assert worst_overshoot(build(), index) == 0


@pytest.mark.parametrize("build", CANCELLING)
def test_it_would_not_without_the_pad(build, monkeypatch):
    monkeypatch.setattr(culling_boxes, "posing_rounding", lambda count: 0.0)
    assert worst_overshoot(build()) > 0


@pytest.mark.parametrize("seed", range(5))
def test_random_rigs_are_held_and_the_pad_is_slight(seed):
    model = random_model(seed)
    assert worst_overshoot(model) == 0
    for index, box in enumerate(clip_culling_boxes(model, 0)):
        bare = model.clip_bounds(0, part=index)
        assert bare.overshoot(boxes.to_bounds(box[:, 0])) < 1e-3 * bare.diagonal


def test_travel_far_from_the_origin_costs_no_padding():
    away = clip("away", track(1, "translation", [0, 1], [(1e7, 0, 0), (1e7, 1, 0)]))
    cube = primitive(joints=[0, 1], weights=[0.5, 0.5])
    nodes = [Node("cube"), Node("root"), Node("limb", parent=1)]
    model = Model("far", nodes, [Part("cube", 0, cube, skin=skin(1, 2))], [away])
    assert clip_culling_boxes(model, 0)[0, 3:, 0] == pytest.approx((0.5, 1, 0.5), abs=0.01)


def test_a_model_with_no_parts_has_no_boxes():
    assert clip_culling_boxes(Model("bare", [Node("only")], []), -1).shape == (0, 6, 1)


def test_a_proven_box_holds_its_vertices_once_they_are_float32(monkeypatch):
    def overshoot():
        node = Node("cube", translation=(0.1, 0.2, 0.3), rotation=turn((1, 2, 3), 40))
        model = Model("cube", [node], [Part("cube", 0, primitive())])
        rounded = Bounds.from_vertices(model.pose().vertices(0).astype(np.float32))
        return model.clip_bounds(None).overshoot(rounded)

    assert overshoot() == 0
    monkeypatch.setattr(proven, "FLOAT32_SHARE_OF_TOLERANCE", 0.0)
    assert overshoot() > 0


def test_a_proven_box_holds_vertices_that_were_posed_in_another_order(monkeypatch):
    """With no room for float32, only the pad for float64 is left between the two."""

    def slowly_posed_box(model):
        parts = [slow_posing.posed_vertices(model, part) for part in model.parts]
        return Bounds.from_vertices(np.concatenate(parts))

    def overshoot():
        models = [random_model(seed) for seed in range(10)]
        return max(
            model.clip_bounds(None).overshoot(box)
            for model in models
            for box in (model.rest_bounds, slowly_posed_box(model))
        )

    monkeypatch.setattr(proven, "FLOAT32_SHARE_OF_TOLERANCE", 0.0)
    assert overshoot() == 0
    monkeypatch.setattr(motion, "chain_rounding", lambda depth: 0.0)
    assert overshoot() > 0
