"""What each engine's importer does to a file: its renderers, skeletons, weights and refusals."""

import numpy as np
import pytest

from meshcore import Model, compose
from meshcore.animation.rig import Node
from meshcore.audit.engines import ENGINES
from meshcore.audit.inspection import audit_model
from meshcore.model.origin import ForeignClip, Origin
from meshcore.parts.part import Part, Skin
from tests.support.audit_rigs import (
    assert_just_above,
    findings,
    limb,
    morphing,
    morphing_limb,
    move,
    only_finding,
)
from tests.support.rigs import CUBE, clip, primitive, skin, track, turn


def test_bevy_aligns_a_joints_box_with_the_mesh_and_not_with_the_joint():
    """A box aligned with this joint would stand 0.5 clear of the cube, and hide the morph."""
    joint = Node("joint", rotation=turn((0, 0, 1), 45))
    joints = Skin(np.array([1]), compose(rotation=turn((0, 0, 1), -45))[None])
    cube = primitive(joints=[0], weights=[1], targets=[(0.4, 0, 0)])
    morph = clip("morph", track(0, "weights", [0, 1], [[0], [1]]))
    nodes = [Node("cube", weights=[0.0]), joint]
    model = Model("turned", nodes, [Part("cube", 0, cube, skin=joints)], [morph])
    assert only_finding(model, "bevy").worst.overshoot == pytest.approx(0.4)


@pytest.mark.parametrize("weights", [[1 / 6] * 6, [0.5, 0.3, 0, 0], [0] * 4])
def test_bevy_is_not_tested_with_weights_that_it_misreads(weights):
    cube = primitive(joints=[0] * len(weights), weights=weights)
    nodes = [Node("cube"), Node("joint")]
    model = Model("six", nodes, [Part("cube", 0, cube, skin=skin(1))], [move(1, (1, 0, 0))])
    report = audit_model(model, "six", ["bevy", "threejs"], 0.01)
    assert [(mesh.name, mesh.engine) for mesh in report.not_tested] == [("cube", "bevy")]
    assert "Bevy reads four weights" in report.warnings[0]


def test_bevys_code_imports_what_it_names():
    skinned, rigid = (
        only_finding(m, "bevy").fix.code for m in (morphing_limb(), morphing([1], (3, 0, 0)))
    )
    for code in (skinned, rigid):
        imports, _, statements = code.partition("commands")
        for name in ("Aabb", "NoAutoAabb", "DynamicSkinnedMeshBounds"):
            assert (name in imports) == (name in statements)
    assert "DynamicSkinnedMeshBounds" in skinned


def with_origin(model, **origin):
    return Model(model.name, model.nodes, model.parts, model.clips, origin=Origin(**origin))


def test_unity_gives_a_small_primitive_its_own_box_and_a_fix_for_its_whole_node():
    model = limb(move(2, (3, 0, 0)))
    (small,) = model.parts
    large = primitive(CUBE * 10, joints=[0], weights=[1])
    parts = [small, Part("large", 0, large, primitive_index=1, skin=small.skin)]
    finding = only_finding(Model("two", model.nodes, parts, model.clips), "unity")
    assert (finding.name, finding.worst.overshoot) == ("cube", pytest.approx(3))
    assert_just_above(finding.fix.values["extent"], (5, 5, 5), 18)
    assert "updateWhenOffscreen = false" in finding.fix.code


def test_a_mesh_whose_deformer_is_approximated_is_not_tested():
    model = with_origin(limb(move(1, (1, 0, 0))), format="fbx", approximated_meshes=(0,))
    (mesh,) = audit_model(model, "a.fbx", ["godot"], 0.01).not_tested
    assert (mesh.engine, mesh.reason) == (None, "has a deformer that cullproof only approximates")


def test_unity_negates_z_for_vrm_0():
    model = with_origin(limb(move(2, (4, 0, 2))), format="gltf", used_extensions=("VRM",))
    assert only_finding(model, "unity").fix.values["center"] == pytest.approx((2, 0, -1), abs=0.02)


def test_unity_fits_an_fbx_to_its_own_clips_so_only_another_files_clip_escapes():
    model = limb(move(2, (4, 0, 0)), move(2, (7, 0, 0)))
    assert findings(with_origin(model, format="fbx"), "unity") == ()
    borrowed = with_origin(model, format="fbx", foreign_clips=(ForeignClip(1, "run.fbx", "move"),))
    (escape,) = only_finding(borrowed, "unity").escapes
    assert (escape.clip, escape.overshoot) == (1, pytest.approx(3, abs=0.03))


@pytest.mark.parametrize("engine", ENGINES)
def test_an_fbx_is_said_to_be_audited_as_gltf_where_the_rule_is_the_gltf_loaders(engine):
    foreign = (ForeignClip(0, "morph.fbx", "morph"),)
    model = with_origin(morphing_limb(), format="fbx", foreign_clips=foreign)
    report = audit_model(model, "a.fbx", [engine], 0.01)
    needs_converting = engine in ("threejs", "babylon", "bevy")
    assert any("converted to glTF" in each for each in report.warnings) == needs_converting
    assert ("converted to glTF" in report.findings[0].fix.instructions) == needs_converting


def test_godot_and_bevy_refuse_a_file_that_requires_compression_but_not_one_that_offers_it():
    draco = ("KHR_draco_mesh_compression",)
    offered = with_origin(limb(), format="gltf", used_extensions=draco)
    assert audit_model(offered, "a", list(ENGINES), 0.01).refusals == ()
    required = with_origin(limb(), format="gltf", required_extensions=draco)
    refusals = audit_model(required, "a", list(ENGINES), 0.01).refusals
    assert [refusal.engine for refusal in refusals] == ["godot", "bevy"]
    assert draco[0] in refusals[0].reason


def test_godot_fixes_a_face_in_the_space_of_the_skeleton_that_it_merges_into():
    """The face's own skin would put its space at the neck, 1.5 up. The body's puts it at 0."""
    nodes = [Node("face", weights=[0.0]), Node("body"), Node("hip", translation=(0, 1.5, 0))]
    nodes.append(Node("head", parent=2))
    bound = {"joints": [0], "weights": [1]}
    face = Part("face", 0, primitive(targets=[(1, 0, 0)], **bound), skin=skin(3))
    body = Part("body", 1, primitive(**bound), skin=skin(2))
    morph = clip("morph", track(0, "weights", [0, 1], [[0], [1]]))
    alone, merged = (Model("a", nodes, parts, [morph]) for parts in ([face], [face, body]))
    fixes = [only_finding(model, "godot").fix for model in (alone, merged)]
    assert [fix.space for fix in fixes] == ["node hip", "model"]
    assert [fix.values["position"][1] for fix in fixes] == pytest.approx([-0.5, 1], abs=0.01)


def test_godot_draws_a_vertex_without_weight_at_its_skeletons_origin():
    nodes = [Node("cube"), Node("rig", translation=(0, 50, 0)), Node("joint", parent=1)]
    cube = primitive(joints=[0], weights=[[0]] + [[1]] * 7)
    model = Model("a", nodes, [Part("cube", 0, cube, skin=skin(2))], [move(2, (5, 0, 0))])
    assert only_finding(model, "godot").worst.overshoot == pytest.approx(4.5)
