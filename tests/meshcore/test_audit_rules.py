"""Each engine's rule and fix, on rigs small enough for the answers to be derived."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meshcore import Bounds, Model
from meshcore.animation.rig import Node
from meshcore.audit.engines import ENGINES
from meshcore.audit.excerpts import Excerpts
from meshcore.audit.inspection import audit_model
from meshcore.audit.rounding import outward
from meshcore.audit.stretch import Stretch
from meshcore.geometry.transforms import transform_points
from meshcore.parts.part import Part, Skin
from tests.support.audit_rigs import (
    DIAGONAL,
    STILL,
    assert_just_above,
    findings,
    limb,
    morphing,
    morphing_limb,
    move,
    only_finding,
)
from tests.support.rigs import CUBE, clip, primitive, random_model, skin, track, turn


@pytest.mark.parametrize("engine", ENGINES)
def test_a_rigid_mesh_is_safe_wherever_it_goes(engine):
    spin = track(0, "rotation", [0, 1], [turn((1, 1, 0), 0), turn((1, 1, 0), 170)])
    grow = track(0, "scale", [0, 1, 2], [(1, 1, 1), (9, 9, 9), STILL])
    clips = [move(0, (50, 0, 0)), clip("spin", spin, grow)]
    model = Model("rigid", [Node("cube")], [Part("cube", 0, primitive())], clips)
    assert findings(model, engine, threshold=0) == ()


@pytest.mark.parametrize("engine", ["godot", "bevy"])
def test_per_joint_boxes_follow_any_skeleton(engine):
    assert findings(limb(move(2, (10, 0, 0))), engine) == ()


@pytest.mark.parametrize("engine", ["unreal", "unity"])
def test_a_box_on_the_root_bone_follows_root_motion(engine):
    assert findings(limb(move(1, (10, 0, 0))), engine) == ()


def test_unreal_wants_extensions_in_centimetres_with_z_up():
    finding = only_finding(limb(move(2, (1, 2, -3))), "unreal")
    assert (finding.worst.clip, finding.worst.time) == (0, 1)
    assert finding.worst.overshoot == pytest.approx(3)
    assert_just_above(finding.fix.values["positive_bounds_extension"], (100, 0, 200), 540)
    assert_just_above(finding.fix.values["negative_bounds_extension"], (0, 300, 0), 540)


def test_unreal_does_not_turn_its_box_with_the_root_but_unity_does():
    quarter = track(1, "rotation", [0, 1], [turn((0, 0, 1), 0), turn((0, 0, 1), 90)])
    model = limb(clip("turn", quarter))
    finding = only_finding(model, "unreal")
    assert finding.worst.time == pytest.approx(0.5, abs=0.02)
    assert finding.worst.overshoot == pytest.approx(np.sqrt(0.5) - 0.5, abs=1e-3)
    assert findings(model, "unity") == ()


def test_unreals_fix_holds_whether_or_not_the_box_follows_the_root():
    """The root goes 4 along x and the limb 1 back: the cube is 3 ahead, or 1 behind the root."""
    both = clip("move", *move(1, (4, 0, 0)).tracks, *move(2, (-1, 0, 0)).tracks)
    finding = only_finding(limb(both), "unreal")
    assert finding.worst.overshoot == pytest.approx(1)
    assert_just_above(finding.fix.values["positive_bounds_extension"], (300, 0, 0), 520)
    assert_just_above(finding.fix.values["negative_bounds_extension"], (100, 0, 0), 520)


def test_unreals_fix_holds_whether_or_not_transforms_are_baked():
    """At rest the root lifts the cube by 2, which an unbaked box knows nothing of."""
    model = limb(move(2, (1, 0, 0)), root=Node("root", translation=(0, 2, 0)))
    values = only_finding(model, "unreal").fix.values
    assert_just_above(values["positive_bounds_extension"], (100, 0, 200), 250)


def test_unity_wants_a_mirrored_centre_under_the_root_bones_scale():
    model = limb(move(2, (4, 2, 0)), root=Node("root", translation=(7, 7, 7), scale=(10, 10, 10)))
    finding = only_finding(model, "unity")
    assert finding.worst.overshoot == pytest.approx(40)
    assert finding.fix.values["center"] == pytest.approx((-2, 1, 0), abs=0.02)
    assert_just_above(finding.fix.values["extent"], (2.5, 1.5, 0.5), 6)
    full_size = ", ".join(f"{2 * half:.4g}f" for half in finding.fix.values["extent"])
    assert f"new Vector3({full_size})" in finding.fix.code


def test_unity_prefers_the_skeleton_that_the_file_names():
    assert findings(limb(move(2, (4, 0, 0)), skeleton=2), "unity") == ()


def test_unity_must_keep_updating_if_its_root_bone_collapses():
    shrink = clip("shrink", track(2, "scale", [0, 1], [(1, 1, 1), STILL]))
    nodes = [Node("cube"), Node("joint"), Node("named as the skeleton")]
    joints = Skin(np.array([1]), np.eye(4)[None], skeleton=2)
    part = Part("cube", 0, primitive(joints=[0], weights=[1]), skin=joints)
    fix = only_finding(Model("collapse", nodes, [part], [shrink]), "unity").fix
    assert fix.code == "renderer.updateWhenOffscreen = true;"


@pytest.mark.parametrize(
    ("weights", "overshoot"),
    [([1, 0], None), ([0.5, 0.5], None), ([1, 1], 2), ([-1, 0], 2), ([3, 0], 4)],
)
def test_godot_covers_one_morph_at_a_time(weights, overshoot):
    found = findings(morphing(weights, (2, 0, 0), (2, 0, 0)), "godot")
    assert [f.worst.overshoot for f in found] == ([pytest.approx(overshoot)] if overshoot else [])


def test_godot_wants_a_corner_and_a_size_in_the_meshs_space():
    model = morphing([1, 1], (2, 0, 0), (2, 0, 0), translation=(9, 9, 9), scale=(3, 3, 3))
    finding = only_finding(model, "godot")
    position, size = finding.fix.values["position"], finding.fix.values["size"]
    assert finding.worst.overshoot == pytest.approx(6)
    assert_just_above(np.negative(position), (0.5, 0.5, 0.5), 5.2)
    assert_just_above(np.add(position, size), (4.5, 0.5, 0.5), 5.2)


@pytest.mark.parametrize("engine", ["godot", "bevy", "unreal", "unity"])
def test_morphs_under_a_skin_escape(engine):
    assert only_finding(morphing_limb(), engine).worst.overshoot == pytest.approx(5)


def test_bevy_wants_corners_in_the_entitys_space():
    values = only_finding(morphing_limb(), "bevy").fix.values
    assert_just_above(values["max"], (0.5, 5.5, 0.5), 6.2)
    assert_just_above(np.negative(values["min"]), (0.5, 0.5, 0.5), 6.2)


def test_bevy_tests_a_turned_box_where_unity_tests_the_box_around_it():
    """A long rod turned 45 degrees slides sideways by 1, measured across it or along an axis."""
    rod = primitive(CUBE * (20, 1, 1), targets=[(0, 1, 0)])
    node = Node("rod", rotation=turn((0, 0, 1), 45), weights=[0.0])
    slide = clip("slide", track(0, "weights", [0], [[1]]))
    model = Model("rod", [node], [Part("rod", 0, rod)], [slide])
    assert only_finding(model, "bevy").worst.overshoot == pytest.approx(1)
    assert only_finding(model, "unity").worst.overshoot == pytest.approx(np.sqrt(0.5))


def test_a_fix_holds_however_many_influences_the_engine_reads():
    """With four influences the limb has a weight of 0.25 and moves the cube 5; with five, 4."""
    nodes = [Node("cube"), Node("root"), Node("limb", parent=1), Node("fifth", parent=1)]
    cube = primitive(joints=[1, 0, 0, 0, 2], weights=[0.2] * 5)
    clips = [move(2, (20, 0, 0)), move(3, (0, 20, 0))]
    model = Model("five", nodes, [Part("cube", 0, cube, skin=skin(1, 2, 3))], clips)
    values = only_finding(model, "unity").fix.values
    far_corner = np.multiply(values["center"], (-1, 1, 1)) + values["extent"]
    assert_just_above(far_corner, (5.5, 4.5, 0.5), 8)


def test_the_threshold_is_a_share_of_the_rest_diagonal():
    model = limb(move(2, (0.1 * DIAGONAL, 0, 0)))
    assert findings(model, "unity", threshold=0.101) == ()
    assert findings(model, "unity", threshold=0.099)[0].share == pytest.approx(0.1)


def test_the_worst_of_several_clips_leads():
    model = limb(move(2, (1, 0, 0)), move(2, (3, 0, 0)), move(2, STILL), move(2, (2, 0, 0)))
    assert [escape.clip for escape in only_finding(model, "unity").escapes] == [1, 3, 0]


def test_a_brief_whip_between_sparse_keys_is_found():
    """Almost all of a full turn happens within a thousandth of the clip."""
    zero = np.zeros(4)
    keys = [[zero, (0, 0, 1e-3, 1), zero], [zero, (0, 0, 1e-3, -1.3), zero]]
    whip = clip("whip", track(2, "rotation", [0, 1], keys, "CUBICSPLINE"))
    overshoot = only_finding(limb(whip), "unity").worst.overshoot
    assert overshoot == pytest.approx(np.sqrt(0.5) - 0.5, abs=0.005)


def test_the_moment_before_a_step_is_reported_on_its_own_side():
    out = track(2, "translation", [0, 1, 1, 2], [STILL, (5, 0, 0), STILL, STILL])
    worst = only_finding(limb(clip("snap back", out)), "unity").worst
    assert 0.99 < worst.time < 1
    assert worst.overshoot == pytest.approx(5 * worst.time)


def test_rotations_that_are_not_unit_quaternions_get_a_warning():
    model = limb(root=Node("root", rotation=(0, 0, 0, 1.5)))
    (warning,) = audit_model(model, "limb", ["threejs"], 0.01).warnings
    assert "not unit quaternions (off by up to 0.5)" in warning


@given(st.integers(0, 2**32 - 1))
@settings(max_examples=8)
def test_three_js_spheres_hold_random_rigs_as_the_engine_scales_them(seed):
    original = random_model(seed, joint_count=4, vertex_count=12)
    body, *rigid = original.parts
    stored = body.primitive.influences.stored_weights[:, :4]
    four = primitive(
        body.primitive.mesh.vertices,
        body.primitive.mesh.indices,
        body.primitive.influences.joints[:, :4],
        stored,
        body.primitive.morph_positions,
    )
    model = Model(
        "four",
        original.nodes,
        [Part("body", body.node, four, skin=body.skin), *rigid],
        original.clips,
    )
    found = findings(original, "threejs")
    assert found
    for finding in found:
        part = next(part for part in model.parts if part.node == finding.node)
        for index, each in enumerate(model.clips):
            poses = model.poses(index, np.linspace(0, each.duration, 400))
            matrices = poses.node_matrices([part.node])[:, 0]
            centers = transform_points(np.array([finding.fix.values["center"]]), matrices)
            scales = np.linalg.norm(matrices[:, :3, :3], axis=2).max(axis=1)
            reaches = np.linalg.norm(poses.vertices(part) - centers, axis=2).max(axis=1)
            assert (reaches <= finding.fix.values["radius"] * scales).all()


@given(st.integers(0, 2**32 - 1))
@settings(max_examples=30)
def test_unevenness_is_never_underestimated(seed):
    rng = np.random.default_rng(seed)
    keys = rng.normal(0, 0.5, (3, 3, 3))
    keys[:, 1] = rng.uniform(0.5, 2, (3, 3))
    model = limb(clip("squash", track(1, "scale", [0, 1, 2], keys, "CUBICSPLINE")))
    matrices = model.poses(0, np.linspace(0, 2, 200)).node_matrices([1])[:, 0, :3, :3]
    stretch = Stretch(model.pose(), Excerpts(model).tracks)
    assert np.linalg.cond(matrices).max() <= stretch.inherited_unevenness(2) * (1 + 1e-9)


@given(st.floats(-1e9, 1e9), st.floats(0, 1e9))
def test_typed_numbers_are_rounded_outward(start, size):
    box = Bounds([start] * 3, [start + size, start, start])
    low, high = outward(box)
    assert (low < box.min).all()
    assert (high > box.max).all()


def test_a_fix_has_room_for_an_engine_that_uses_16_bit_quaternions_as_they_are(monkeypatch):
    """A half turn by a quaternion that is 3e-5 too long scales by 1.00012, here on 5 joints."""
    box = Bounds((0, 0, 0), (9.999, 0, 0))
    assert outward(box)[1][0] > 9.999 * 1.00012**5
    monkeypatch.setattr("meshcore.audit.rounding.ENGINE_ROUNDING", 0.0)
    assert outward(box)[1][0] < 9.999 * 1.00012**5
