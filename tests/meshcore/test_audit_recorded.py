"""Fixes as portable data: their targets, checking them again, and drawing them."""

import numpy as np
import pytest

from meshcore.audit.engine_bounds import EngineBounds
from meshcore.audit.engines import ENGINES
from meshcore.audit.inspection import audit_model
from meshcore.audit.results import RecordedFix
from tests.support.gltf import Gltf
from tests.support.rigs import CUBE, CUBE_INDICES

ONE_JOINT = {"JOINTS_0": [1, 0, 0, 0], "WEIGHTS_0": [1, 0, 0, 0]}


def character(folder, reach=1.0, spare_nodes=0, name="face", swing=0.0):
    """A cube that a morph carries 5 * `reach` along x, and that its joint carries `swing` up."""
    gltf = Gltf()
    for _ in range(spare_nodes):
        gltf.node()
    hip = gltf.node(name="hip")
    head = gltf.node(hip, name="head")
    cube = gltf.primitive(targets=[(5, 0, 0)], **ONE_JOINT)
    face = gltf.show(cube, skin=gltf.skin([hip, head]), **({"name": name} if name else {}))
    gltf.animation("pull", (face, "weights", [0, 1], [0, reach]))
    gltf.animation("nod", (head, "translation", [0, 1], [[0, 0, 0], [0, swing, 0]]))
    return gltf.load(folder)


def audit(model, engine, recorded=()):
    return audit_model(model, model.name, [engine], 0.01, recorded=recorded)


def accepted(model, engine):
    fixes = {finding.fix.target: finding.fix for finding in audit(model, engine).findings}
    return [RecordedFix(engine, target, fix.values) for target, fix in fixes.items()]


@pytest.mark.parametrize("name", ["face", None])
@pytest.mark.parametrize("engine", ENGINES)
def test_a_recorded_fix_holds_after_the_nodes_are_renumbered(engine, name, tmp_path):
    recorded = accepted(character(tmp_path, name=name), engine)
    (check,) = audit(character(tmp_path, name=name, spare_nodes=3), engine, recorded).checks
    assert (check.meshes, check.outgrown) == (((5, 0),), ())


@pytest.mark.parametrize("engine", ENGINES)
def test_a_clip_that_grows_leaves_the_recorded_fix(engine, tmp_path):
    recorded = accepted(character(tmp_path), engine)
    (check,) = audit(character(tmp_path, reach=2), engine, recorded).checks
    (finding,) = check.outgrown
    assert (finding.worst.clip_name, finding.worst.time) == ("pull", 1)
    assert finding.worst.overshoot == pytest.approx(5, abs=0.1)


def test_a_fixed_box_is_outgrown_by_a_clip_that_the_engines_own_bounds_follow(tmp_path):
    recorded = accepted(character(tmp_path), "godot")
    report = audit(character(tmp_path, reach=0, swing=3), "godot", recorded)
    assert report.findings == ()
    assert report.checks[0].outgrown[0].worst.overshoot == pytest.approx(3, abs=0.05)


def test_a_fix_whose_mesh_was_renamed_matches_nothing(tmp_path):
    recorded = accepted(character(tmp_path), "threejs")
    (check,) = audit(character(tmp_path, name="mask"), "threejs", recorded).checks
    assert check.meshes == ()


def test_namesakes_keep_their_targets_when_they_swap_numbers(tmp_path):
    def radii(sizes):
        gltf = Gltf()
        cubes = [gltf.primitive(CUBE * n, CUBE_INDICES, targets=[(n, 0, 0)]) for n in sizes]
        nodes = [gltf.show(cube, name="twin") for cube in cubes]
        gltf.animation("pull", *((node, "weights", [0, 1], [0, 4]) for node in nodes))
        return {f.target: f.values["radius"] for f in accepted(gltf.load(tmp_path), "threejs")}

    assert len(radii([1, 2])) == 2
    assert radii([1, 2]) == radii([2, 1])


@pytest.mark.parametrize(
    ("engine", "values", "message"),
    [
        ("threejs", {"center": (0, 0, 0)}, "has center and radius"),
        ("threejs", {"center": (0, 0, 0), "radius": -1}, "radius must not be negative"),
        ("threejs", {"center": None, "radius": 1}, "center"),
        ("godot", {"position": (0, 0), "size": (1, 1, 1)}, "position"),
        ("bevy", {"min": (2, 0, 0), "max": (1, 1, 1)}, "is above max"),
    ],
)
def test_damaged_values_are_named(engine, values, message):
    with pytest.raises(ValueError, match=message):
        ENGINES[engine].checked_values(values)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_drawn_volume_is_the_findings_and_the_fixed_one_holds_the_mesh(engine, tmp_path):
    model = character(tmp_path)
    (finding,) = audit(model, engine).findings
    pose, place = model.pose(finding.worst.clip, finding.worst.time), (finding.node, 0)
    own = EngineBounds(model, engine, *place).outline(pose)
    assert np.array(own.points) == pytest.approx(np.array(finding.outline.points))

    fixed = EngineBounds(model, engine, *place, values=finding.fix.values).outline(pose)
    corners, points = np.array(fixed.points), pose.vertices(0)
    nearest = np.clip(points, corners.min(axis=0), corners.max(axis=0))
    assert np.linalg.norm(points - nearest, axis=1).max() <= fixed.radius


def test_meshes_that_no_clip_moves_are_not_tested(tmp_path):
    gltf = Gltf()
    hip = gltf.node()
    joints = [gltf.node(hip), gltf.node(hip), gltf.node()]
    for name, joint in zip(("carried", "posed", "held at rest"), joints, strict=True):
        gltf.show(gltf.primitive(**ONE_JOINT), name=name, skin=gltf.skin([hip, joint]))
    gltf.show(gltf.primitive(targets=[(1, 0, 0)]), name="morphs, only carried", parent=hip)
    driven = gltf.show(gltf.primitive(targets=[(1, 0, 0)]), name="morphs, driven")
    gltf.show(name="rigid")
    gltf.animation(
        "walk",
        (hip, "translation", [0], [[1, 0, 0]]),
        (joints[2], "rotation", [0, 1], [[0, 0, 0, -1]] * 2),
        (driven, "weights", [0, 1], [0, 1]),
    )
    untested = audit(gltf.load(tmp_path), "threejs").not_tested
    assert {mesh.name: mesh.reason for mesh in untested} == {
        "held at rest": "is skinned, but no clip moves its joints",
        "morphs, only carried": "has morph targets, but no clip drives them",
    }
