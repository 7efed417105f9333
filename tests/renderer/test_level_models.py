"""A coarse level takes the finest one's pose, whatever the tool that made it did to its nodes."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from meshcore import Model
from meshcore.animation.rig import Node
from meshcore.parts.part import Part
from renderer import Lod
from tests.support import rigs
from tests.support.exported_levels import packed, without_names


def as_level(finest, coarse, pose):
    """Each coarse part's vertices, under a pose of the finest model."""
    merged = Lod([finest, coarse], [1])._merged
    poses = merged.model.poses_from_states(merged.widened(pose.batch.state))
    return [poses.vertices(part)[0] for part in merged.model.parts[len(finest.parts) :]]


def assert_same_shape(finest, coarse, pose):
    for number, vertices in enumerate(as_level(finest, coarse, pose)):
        expected = pose.vertices(number)
        assert_allclose(vertices, expected, atol=1e-4 * np.abs(expected).max())


@pytest.mark.parametrize("keeps_clips", [True, False])
@pytest.mark.parametrize("has_names", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_meshes_moved_onto_nameless_children(seed, has_names, keeps_clips):
    finest = rigs.random_model(seed) if has_names else without_names(rigs.random_model(seed))
    for clip in range(len(finest.clips)):
        assert_same_shape(finest, packed(finest, keeps_clips), finest.pose(clip, 0.7))


def test_nameless_nodes_in_one_place_are_told_apart_by_what_hangs_from_them():
    nodes = [Node("node_0"), Node("node_1", 0), Node("node_2")]
    parts = [Part("lid", 1, rigs.primitive()), Part("box", 2, rigs.primitive())]
    lift = rigs.clip("lift", rigs.track(0, "translation", [0, 1], [[0, 0, 0], [0, 3, 0]]))
    finest = Model("chest", nodes, parts, [lift])
    swapped = [Node("node_0"), Node("node_1"), Node("node_2", 1)]
    coarse = Model("far", swapped, [replace(parts[0], node=2), replace(parts[1], node=0)])
    assert_same_shape(finest, coarse, finest.pose("lift", 1))


LIFT = [0, 1], [[0, 0, 0], [0, 3, 0]]


def on_each_node(nodes, *tracks, targets=None):
    """A model with a cube on every node, and a clip if it has tracks."""
    parts = [Part(n.name, i, rigs.primitive(targets=targets)) for i, n in enumerate(nodes)]
    return Model("prop", nodes, parts, [rigs.clip("move", *tracks)] if tracks else [])


@pytest.mark.parametrize("keeps_clips", [True, False])
def test_nameless_siblings_are_not_swapped_when_a_level_drops_a_detail(keeps_clips):
    nodes, lift = [Node("node_0"), Node("node_1")], rigs.track(0, "translation", *LIFT)
    finest = on_each_node([*nodes, Node("node_2", 0)], lift)
    assert_same_shape(finest, on_each_node(nodes, *[lift] * keeps_clips), finest.pose("move", 1))


@pytest.mark.parametrize("keeps_clips", [True, False])
def test_a_nameless_animated_node_under_a_root_that_each_level_names_differently(keeps_clips):
    lift = rigs.track(1, "translation", *LIFT)
    finest = on_each_node([Node("mill, high"), Node("node_1", 0)], lift)
    coarse = on_each_node([Node("mill, low"), Node("node_1", 0)], *[lift] * keeps_clips)
    assert_same_shape(finest, coarse, finest.pose("move", 1))


def test_a_nameless_animated_node_that_was_exported_at_another_moment():
    finest = on_each_node([Node("node_0")], rigs.track(0, "translation", *LIFT))
    coarse = on_each_node([Node("node_0", translation=(0, 1, 0))])
    assert_same_shape(finest, coarse, finest.pose("move", 1))


def test_a_stand_in_keeps_the_scale_that_undoes_its_quantisation():
    finest = on_each_node([Node("node_0")], rigs.track(0, "translation", *LIFT))
    coarse = on_each_node([Node("node_0", scale=(1 / 8,) * 3)])
    assert_allclose(as_level(finest, coarse, finest.pose("move", 1))[0], rigs.CUBE / 8)


@pytest.mark.parametrize("keeps_clips", [True, False])
@pytest.mark.parametrize("names", [("Door", "Door_LOD1"), ("Door.lod0", "Door.lod2")])
def test_a_level_number_at_the_end_of_a_name_is_ignored(names, keeps_clips):
    lift = rigs.track(0, "translation", *LIFT)
    finest = on_each_node([Node(names[0])], lift)
    coarse = on_each_node([Node(names[1])], *[lift] * keeps_clips)
    assert_same_shape(finest, coarse, finest.pose("move", 1))


def test_a_node_with_a_level_number_is_not_taken_for_the_group_that_it_hangs_from():
    nodes = [Node("Door_LOD0", 1, translation=(2, 0, 0)), Node("Door")]
    finest = on_each_node(nodes, rigs.track(1, "translation", *LIFT))
    coarse = on_each_node([Node("Door"), Node("Door_LOD1", 0, translation=(2, 0, 0))])
    pose = finest.pose("move", 1)
    assert_allclose(as_level(finest, coarse, pose), [pose.vertices(1), pose.vertices(0)])


def test_a_node_of_another_name_does_not_move_with_one_in_the_same_place():
    finest = on_each_node([Node("blades")], rigs.track(0, "translation", *LIFT))
    (vertices,) = as_level(finest, on_each_node([Node("tower")]), finest.pose("move", 1))
    assert_allclose(vertices, rigs.CUBE)


@pytest.mark.parametrize("keeps_clips", [True, False])
def test_a_renamed_node_that_both_morphs_and_moves(keeps_clips):
    tracks = [rigs.track(0, "translation", *LIFT), rigs.track(0, "weights", [0, 1], [[0], [1]])]
    finest, coarse = (
        on_each_node([Node(name, weights=[0.0])], *own, targets=[(1, 0, 0)])
        for name, own in (("Cube", tracks), ("Cube.001", tracks * keeps_clips))
    )
    assert_same_shape(finest, coarse, finest.pose("move", 1))


def test_renamed_nodes_with_the_same_morph_targets_go_by_their_places():
    def lids(*sides):
        nodes = [Node(name, translation=(x, 0, 0), weights=[0.0]) for name, x in sides]
        wink = rigs.track(0, "weights", [0, 1], [[0], [1]])
        return on_each_node(nodes, wink, targets=[(0, 1, 0)])

    finest = lids(("left", -2), ("right", 2))
    pose = finest.pose("move", 1)
    right, left = as_level(finest, lids(("right, low", 2), ("left, low", -2)), pose)
    assert_allclose([left, right], [pose.vertices(0), pose.vertices(1)])


def test_a_node_that_is_only_rounded_follows_an_edit_by_hand():
    def knight(scale):
        return Model(
            "knight", [Node("helmet", scale=(scale,) * 3)], [Part("helmet", 0, rigs.primitive())]
        )

    finest = knight(0.01)
    raised = finest.pose().with_joint("helmet", translation=(0, 2, 0))
    assert_same_shape(finest, knight(float(np.float32(0.01))), raised)


def face(name, targets, **place):
    node = Node(name, weights=[0.0] * len(targets), target_names=list(targets), **place)
    return Model(name, [node], [Part(name, 0, rigs.primitive(targets=list(targets.values())))])


def test_a_level_with_some_of_the_morph_targets_in_another_order_and_place():
    finest = face("face", {"smile": (1, 0, 0), "blink": (0, 1, 0), "frown": (0, 0, 1)})
    coarse = face("face_LOD1", {"frown": (0, 0, 1), "smile": (1, 0, 0)}, translation=(10, 0, 0))
    (vertices,) = as_level(finest, coarse, finest.pose().with_weights([0.2, 0.4, 0.8]))
    assert_allclose(vertices, rigs.CUBE + (10.2, 0, 0.8), atol=1e-6)


def test_a_level_keeps_morph_targets_that_the_finest_lacks_at_their_rest_weights():
    finest, coarse = face("face", {"smile": (1, 0, 0)}), face("face", {"pout": (0, 1, 0)})
    coarse = Model("far", [replace(coarse.nodes[0], weights=[0.5])], coarse.parts)
    pose = finest.pose().with_weights([1]).with_joint("face", translation=(0, 0, 3))
    assert_allclose(as_level(finest, coarse, pose)[0], rigs.CUBE + (0, 0.5, 3), atol=1e-6)


def test_a_rigid_part_does_not_leave_its_joint_for_the_sake_of_weights():
    slide = rigs.clip("slide", rigs.track(1, "translation", [0, 1], [[0, 0, 0], [10, 0, 0]]))
    finest = rigs.skinned_cube(slide, targets=[(0, 1, 0)])
    nodes = [Node("joint"), Node("head", 0, weights=[0.0])]
    coarse = Model("far", nodes, [Part("head", 1, rigs.primitive(targets=[(0, 1, 0)]))])
    assert_same_shape(finest, coarse, finest.pose("slide", 1))
