"""The audit's shortcuts, each against the slow and obvious search that it stands for."""

import numpy as np
import pytest

from benchmarks import audit_scenes
from meshcore import Model
from meshcore.animation.rig import Node
from meshcore.audit import sampling
from meshcore.audit.engine_bounds import EngineBounds
from meshcore.audit.excerpts import Excerpts
from meshcore.audit.inspection import audit_model
from meshcore.parts.part import Part
from tests.support.rigs import clip, primitive, skin, skinned_cube, track


def findings(model, engine="threejs"):
    return audit_model(model, model.name, [engine], 0.01).findings


def scaling(name, *sizes):
    return clip(name, track(1, "scale", range(len(sizes)), [[size] * 3 for size in sizes]))


def test_a_mesh_that_is_first_drawn_folded_escapes_when_it_unfolds():
    model = skinned_cube(scaling("glide", 1, 0.9), scaling("idle", 0.2, 0.25))
    (finding,) = findings(model)
    assert (finding.first_drawn, finding.first_drawn_clip) == ("idle", 1)
    assert [(each.clip_name, each.time) for each in finding.escapes] == [("glide", 0), ("idle", 1)]
    assert finding.fix.values["radius"] > np.sqrt(3) / 2
    drawn = EngineBounds(model, "threejs", 0, 0, first_drawn_clip=1).outline(model.pose("glide"))
    assert drawn.radius == pytest.approx(finding.outline.radius)
    assert drawn.radius == pytest.approx(
        0.2 * EngineBounds(model, "threejs", 0, 0).outline(model.pose()).radius
    )


def test_the_rest_pose_counts_if_it_alone_leaves_the_sphere_of_a_first_frame():
    (finding,) = findings(skinned_cube(scaling("idle", 0.5, 0.4)))
    assert (finding.first_drawn, [each.clip for each in finding.escapes]) == ("idle", [None])


def test_clips_that_start_at_rest_and_shrink_are_safe():
    assert findings(skinned_cube(scaling("duck", 1, 0.5), scaling("crouch", 1, 0.2))) == ()


def test_a_finding_from_rest_is_not_replaced_by_a_worse_one_from_a_first_frame():
    (alone,) = findings(skinned_cube(scaling("puff", 1, 2)))
    (finding,) = findings(skinned_cube(scaling("puff", 1, 2), scaling("idle", 0.1, 0.1)))
    assert (finding.first_drawn, finding.worst) == (None, alone.worst)


@pytest.mark.parametrize("count", [2, 7, 20])
def test_the_worst_first_frame_is_that_of_trying_every_pair(count):
    model = audit_scenes.clips_of_one_character(count, crouches=True)
    worst = []
    for first in range(count):
        sphere = EngineBounds(model, "threejs", 8, 0, first_drawn_clip=first).outline(model.pose())
        poses = (model.poses(n, each.tracks[0].times) for n, each in enumerate(model.clips))
        points = np.concatenate([each.vertices(model.parts[0]) for each in poses])
        worst.append(np.linalg.norm(points - sphere.points[0], axis=2).max() - sphere.radius)
    (finding,) = findings(model)
    assert finding.first_drawn_clip == np.argmax(worst)
    assert finding.worst.overshoot == pytest.approx(max(worst), rel=0.003)


@pytest.mark.parametrize("engine", ["threejs", "unity", "godot"])
def test_leaving_gaps_in_a_wild_clip_finds_the_same_peak(engine, monkeypatch):
    def worst():
        return findings(audit_scenes.chained_joints(12, bend_each=1.2), engine)[0].worst

    with_gaps = worst()
    monkeypatch.setattr(sampling, "_SHARED_POSES", 10**6)
    without = worst()
    assert (with_gaps.time, with_gaps.overshoot) == pytest.approx((without.time, without.overshoot))


def test_each_object_of_a_scene_gets_the_finding_that_it_has_alone():
    scene = audit_scenes.animated_objects(5, clip_each=True)
    found = {finding.node: finding for finding in findings(scene, "godot")}
    for part in scene.parts:
        (alone,) = findings(Model("one", scene.nodes, [part], scene.clips), "godot")
        together = found[part.node]
        assert (together.worst.clip, together.fix.values) == (part.node, alone.fix.values)
        assert together.worst.overshoot == pytest.approx(alone.worst.overshoot, rel=0.01)


def test_a_character_shares_an_excerpt_with_its_prop_and_not_with_a_stranger():
    nodes = [Node("body"), Node("hand"), Node("sword", parent=1), Node("bird"), Node("rock")]
    parts = [Part("body", 0, primitive(joints=[0], weights=[1]), skin=skin(1))]
    parts += [Part(nodes[node].name, node, primitive()) for node in (2, 3, 4)]
    excerpts = Excerpts(
        Model(
            "scene",
            nodes,
            parts,
            [scaling("wave", 1, 2), clip("fly", track(3, "scale", [0], [[2] * 3]))],
        )
    )
    held = [(list(each.numbers), each.clips) for each in map(excerpts.of, parts)]
    assert held == [([0, 1, 2], [0]), ([0, 1, 2], [0]), ([3], [1]), ([4], [])]
