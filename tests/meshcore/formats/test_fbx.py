"""What an FBX file holds."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from benchmarks.fbx_files import Z_UP, Fbx
from meshcore import compose, load_model
from tests.meshcore.formats.samples import ELL, HOUSE_FACES, SQUARE, area, corners, rich_fbx
from tests.support.gltf import TRIANGLE, image_bytes

SPELLINGS = {
    "binary": Fbx.to_binary,
    "binary 7.5": lambda fbx: fbx.to_binary(7500),
    "no footer": lambda fbx: fbx.to_binary()[:-160],
    "ascii": Fbx.to_ascii,
    "crlf": lambda fbx: fbx.to_ascii().replace(b"\n", b"\r\n"),
    "utf-16": lambda fbx: fbx.to_ascii().decode().encode("utf-16"),
    "no first comment": lambda fbx: fbx.to_ascii().partition(b"\n")[2],
}


@pytest.fixture
def fbx():
    """In metres."""
    return Fbx(100)


def triangle(fbx, name="tri", **properties):
    node = fbx.node(name, **properties)
    return node, fbx.mesh([node], TRIANGLE, [[0, 1, 2]], uvs=TRIANGLE[:, :2])


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_a_skin_and_a_blend_shape_play_in_metres(load, spell):
    model = load(spell(rich_fbx()), "wrong.glb")
    (part,) = model.parts
    # The knee, at (1, 1), turns a quarter. The roof's tip is half its, and moves 1 m forward.
    expected = np.array([[0, 0, 0], [2, 1, 0], [1, 1, 0], [0, 1, 0], [0.25, 1.25, 1]])
    indices = part.primitive.mesh.indices
    posed = model.pose("kick", 1).vertices(0)[indices]
    assert_allclose(posed, expected[[0, 1, 2, 0, 2, 3, *HOUSE_FACES[1]]], atol=1e-6)
    assert part.primitive.mesh.vertex_count == 5
    assert part.primitive.mesh.uvs[indices[1]].tolist() == [0.5, 1]
    assert part.primitive.material.texture.image == image_bytes()
    assert (model.warnings, model.origin.format, model.origin.metres_per_unit) == ((), "fbx", 0.01)


@pytest.mark.parametrize(
    ("axes", "expected"),
    [
        (Z_UP, [1, 3, -2]),
        (((0, 1), (1, 1), (2, -1)), [1, 2, -3]),
        (((1, 1), (2, 1), (0, -1)), [2, 3, -1]),
    ],
    ids=["z up", "left-handed", "left-handed z up"],
)
def test_any_axes_and_unit_become_y_up_metres(load, axes, expected):
    fbx = Fbx(2.54, axes)
    node = fbx.node("point")
    fbx.mesh([node], [[1, 2, 3]] * 3, [[0, 1, 2]])
    fbx.stack("go", (node, "Lcl Translation", [0, 1], [[0, 0, 0], [1, 2, 3]]))
    model = load(fbx.to_binary())
    for time in (0, 1):
        assert_allclose(
            model.pose("go", time).vertices(0)[0] / 0.0254,
            np.multiply(expected, 1 + time),
            rtol=1e-6,
        )


def test_every_stack_is_a_clip_that_starts_at_0(load, fbx):
    node, _ = triangle(fbx)
    slide = node, "Lcl Translation", [-2, 8], [[-2, 0, 0], [8, 0, 0]]
    fbx.stack("late", slide, span=(3, 5))
    fbx.stack("early", slide, span=(-1, 0))
    fbx.stack("unbounded", slide)
    fbx.stack("empty")
    model = load(fbx.to_binary())
    durations = {clip.name: clip.duration for clip in model.clips}
    assert durations == {"late": 2, "early": 1, "unbounded": 10, "empty": 0}
    for name, first, last in (("late", 3, 5), ("early", -1, 0), ("unbounded", -2, 8)):
        box = model.clip_bounds(name, tolerance=1e-4)
        assert model.pose(name, 0).vertices(0)[0, 0] == pytest.approx(first)
        assert (box.min[0], box.max[0]) == pytest.approx((first, last + 1), abs=1e-2)


def test_a_whole_turn_between_two_keys_is_kept(load, fbx):
    node, _ = triangle(fbx)
    fbx.stack("spin", (node, "Lcl Rotation", [0, 3], [[0, 0, 0], [0, 0, 3 * 360]]))
    model = load(fbx.to_binary())
    assert_allclose(model.pose("spin", 0.5).vertices(0), -TRIANGLE, atol=1e-6)
    (track,) = (each for each in model.clips[0].tracks if each.channel == "rotation")
    assert len(track.times) == 3 * 24 + 1


def test_instances_share_a_primitive_and_may_differ_in_material(load, fbx):
    nodes = [fbx.node(name, translation=(x, 0, 0)) for x, name in enumerate("abc")]
    fbx.mesh(nodes, TRIANGLE, [[0, 1, 2]], materials=[0])
    fbx.connect(fbx.material(nodes[0], "red", DiffuseColor=(1, 0, 0)), nodes[1])
    fbx.material(nodes[2], "glass", DiffuseColor=(0, 0, 1), Opacity=0.25)
    model = load(fbx.to_binary())
    a, b, c = (part.primitive for part in model.parts)
    assert a is b
    assert (a.material.color, c.material.color) == ((1, 0, 0, 1), (0, 0, 1, 0.25))
    assert c.material.alpha_mode == "BLEND"
    assert model.rest_bounds.max[0] == 3


def test_each_material_of_a_mesh_is_a_part(load, fbx):
    node = fbx.node("sign")
    fbx.mesh([node], SQUARE, [[0, 1, 2], [0, 2, 3]], materials=[1, 0])
    fbx.material(node, "wood")
    fbx.material(node, "neon", EmissiveColor=(0, 1, 0), EmissiveFactor=2.0)
    model = load(fbx.to_ascii())
    assert [part.name for part in model.parts] == ["sign (wood)", "sign (neon)"]
    assert corners(model) == [SQUARE[i] for i in (0, 2, 3, 0, 1, 2)]
    assert model.parts[1].primitive.material.emissive == (0, 2, 0)


@pytest.mark.parametrize(
    ("named", "saved"),
    [
        ("..\\maps\\wood.png", "maps/wood.png"),
        ("C:\\art\\Wood.PNG", "models/wood.png"),
        ("/home/artist/wood.png", "models/crate.fbm/wood.png"),
    ],
)
def test_external_textures(load, fbx, tmp_path, named, saved):
    (tmp_path / saved).parent.mkdir(parents=True)
    (tmp_path / saved).write_bytes(image_bytes("blue"))
    material = fbx.material(triangle(fbx)[0], "wood")
    fbx.texture(material, named, WrapModeU=1, Scaling=(2, 3, 1))
    fbx.texture(material, named, "NormalMap")
    material = load(fbx.to_binary(), "models/crate.fbx").parts[0].primitive.material
    assert material.texture.image == material.normal_texture.image == image_bytes("blue")
    assert material.texture.wrap == ("clamp", "repeat")
    assert material.texture.uv_transform == ((2, 0), (0, 3), (0, -2))


def test_a_texture_outside_the_root_is_left_out(load, fbx, tmp_path):
    (tmp_path / "secret.png").write_bytes(image_bytes())
    fbx.texture(fbx.material(triangle(fbx)[0], "wood"), "../../secret.png")
    model = load(fbx.to_binary(), "game/models/a.fbx")
    assert model.parts[0].primitive.material.texture is None
    assert "--root" in model.warnings[0]
    assert load(fbx.to_binary(), "game/models/a.fbx", root=tmp_path).warnings == ()


def test_a_vertex_with_no_weight_follows_the_node_of_its_mesh(load, fbx):
    _, mesh = triangle(fbx)
    joint = fbx.node("joint", translation=(0, 0, 5))
    fbx.skin(mesh, [joint], [[0], [0.2], [0]], [np.eye(4)])
    assert corners(load(fbx.to_binary())) == [[0, 0, 0], [1, 0, 5], [0, 1, 0]]


def test_a_vertex_keeps_all_its_joints(load, fbx):
    joints = [fbx.node(f"joint {z}", translation=(0, 0, z)) for z in range(9)]
    fbx.skin(triangle(fbx)[1], joints, np.ones((3, 9)), [np.eye(4)] * 9)
    assert_allclose(corners(load(fbx.to_binary())), TRIANGLE + (0, 0, 4), atol=1e-6)


def test_in_between_shapes_fade_into_each_other(load, fbx):
    shapes = {25: ([0], [[4, 0, 0]]), 100: ([0], [[0, 0, 3]])}
    channel = fbx.blend_channel(triangle(fbx)[1], "curl", shapes, percent=50)
    fbx.stack("curl", (channel, "DeformPercent", [0, 1.5], [[-25], [125]]))
    model = load(fbx.to_binary())
    assert model.nodes[0].target_names == ("curl at 25%", "curl")
    assert_allclose(model.pose().vertices(0)[0], [8 / 3, 0, 1])
    for time, expected in (
        (0, [-4, 0, 0]),
        (0.5, [4, 0, 0]),
        (1.25, [0, 0, 3]),
        (1.5, [-4 / 3, 0, 4]),
    ):
        assert_allclose(model.pose("curl", time).vertices(0)[0], expected, atol=1e-6)


def test_a_geometric_transform_moves_the_mesh_but_not_the_children(load, fbx):
    parent, _ = triangle(fbx, "parent", GeometricTranslation=(0, 0, 7))
    triangle(fbx, "child", parent=parent)
    model = load(fbx.to_binary())
    depths = {part.name: model.pose().exact_bounds(i).min[2] for i, part in enumerate(model.parts)}
    assert depths == {"parent": 7, "child": 0}


def test_a_hidden_mesh_is_a_hidden_part_unless_a_clip_shows_it(load, fbx):
    triangle(fbx, "spare", Visibility=0.0)
    flash, _ = triangle(fbx, "flash", Visibility=0.0)
    triangle(fbx, "plain")
    fbx.stack("fire", (flash, "Visibility", [0, 1], [[0], [1]]))
    hidden = {part.name: part.is_hidden for part in load(fbx.to_binary()).parts}
    assert hidden == {"spare": True, "flash": False, "plain": False}


def test_concave_faces_and_faces_of_two_corners(load, fbx):
    fbx.mesh([fbx.node("ell")], [(x, y, 0) for x, y in ELL], [[0, 1], range(6)])
    model = load(fbx.to_binary())
    assert area(model) == pytest.approx(5)
    assert "fewer than 3 corners" in model.warnings[0]


@pytest.mark.parametrize("is_skinned", [False, True])
def test_survey_coordinates_keep_their_shape(load, fbx, is_skinned):
    tile = np.multiply(SQUARE, 0.15) + (500_000.11, 5_400_000.06, 300)
    mesh = fbx.mesh([fbx.node("tile")], tile, [range(4)])
    if is_skinned:
        fbx.skin(mesh, [fbx.node("joint")], [[1], [1], [0], [0]], [np.eye(4)])
    assert_allclose(load(fbx.to_binary()).pose().vertices(0), tile, rtol=0, atol=1e-6)


def test_flaws_in_shading_data_are_repaired(load, fbx):
    bad = np.array([[np.nan], [1], [1]])
    fbx.mesh(
        [fbx.node("a")],
        TRIANGLE,
        [range(3)],
        normals=bad * (0, 0, 1),
        uvs=bad * (1, 1),
        colors=bad * np.ones(4),
    )
    model = load(fbx.to_binary())
    assert model.parts[0].primitive.mesh.normals.tolist() == [[0, 0, 1]] * 3
    assert len(model.warnings) == 3


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (
            lambda fbx, node, mesh: fbx.mesh([fbx.node("b")], TRIANGLE, [[0, 1, 3]]),
            "cannot be read as FBX",
        ),
        (
            lambda fbx, node, mesh: fbx.mesh([fbx.node("b")], TRIANGLE * np.nan, [range(3)]),
            "vertex 0 is not",
        ),
        (
            lambda fbx, node, mesh: fbx.node("b", translation=(np.inf, 0, 0)),
            "node 'b' is not finite",
        ),
        (
            lambda fbx, node, mesh: fbx.skin(mesh, [node], [[np.nan]] * 3, [np.eye(4)]),
            "weights are not",
        ),
        (
            lambda fbx, node, mesh: fbx.blend_channel(mesh, "b", {100: ([3], [[1, 0, 0]])}),
            "moves vertex 3",
        ),
        (
            lambda fbx, node, mesh: fbx.stack("b", (node, "Lcl Scaling", [0], [[np.nan] * 3])),
            "clip 'b'",
        ),
    ],
)
def test_flaws_that_leave_the_geometry_unknown_are_errors(refusal, fbx, damage, cause):
    damage(fbx, *triangle(fbx))
    assert cause in refusal(fbx.to_binary())


def test_what_is_not_linear_skinning_is_warned_of(load, fbx):
    node, mesh = triangle(fbx)
    for kind in ("DualQuaternion", "Linear"):
        fbx.skin(mesh, [fbx.node(kind)], [[1]] * 3, [np.eye(4)], kind)
    fbx.connect(fbx.add("Deformer", "", "VertexCacheDeformer"), mesh)
    fbx.stack("drift", (node, "Lcl Translation", [0, 1], [[0, 0, 0], [1, 0, 0]]))
    model = load(fbx.to_binary())
    assert model.origin.approximated_meshes == (model.parts[0].mesh_index,)
    warnings = " ".join(model.warnings)
    for words in ("dual quaternion", "second skin", "geometry cache", "moves after the skin"):
        assert words in warnings


def test_a_character_that_moves_as_a_whole_is_not_warned_of(load, fbx):
    top = fbx.node("top", translation=(3, 0, 0))
    fbx.skin(triangle(fbx, parent=top)[1], [fbx.node("joint", top)], [[1]] * 3, [np.eye(4)])
    fbx.stack("drift", (top, "Lcl Translation", [0, 1], [[0, 0, 0], [1, 0, 0]]))
    assert load(fbx.to_binary()).warnings == ()


def test_clips_from_an_fbx_in_centimetres_play_on_a_gltf(load, gltf):
    hips = gltf.node(
        gltf.node(name="Armature", scale=[0.01] * 3), name="Hips", translation=[0, 100, 0]
    )
    leg = gltf.node(hips, name="Leg", translation=[0, -50, 0])
    skin = gltf.skin([hips, leg], compose(scale=[[100] * 3] * 2))
    gltf.show(gltf.primitive(TRIANGLE, JOINTS_0=[1, 0, 0, 0], WEIGHTS_0=[1, 0, 0, 0]), skin=skin)
    fbx = Fbx()
    hips = fbx.node("mixamorig:Hips", translation=(0, 100, 0))
    leg = fbx.node("mixamorig:Leg", hips, translation=(0, -50, 0))
    fbx.stack(
        "mixamo.com",
        (hips, "Lcl Translation", [0, 1], [[0, 100, 0], [0, 100, 300]]),
        (leg, "Lcl Rotation", [0, 1], [[0, 0, 0], [0, 0, 180]]),
    )
    model = load(gltf).with_clips(load(fbx.to_binary(), "run.fbx"))
    assert_allclose(model.pose("mixamo.com", 1).vertices(0), (0, 0.5, 3) - TRIANGLE, atol=1e-6)
    assert model.warnings == ()


def test_a_clip_that_scales_a_joint_but_not_its_children_plays_on_another_file(load):
    def arm(has_mesh, has_clip):
        fbx = Fbx()
        upper = fbx.node("upper")
        lower = fbx.node("lower", upper, translation=(100, 0, 0), InheritType=2)
        hand = fbx.node("hand", upper, translation=(0, 100, 0))
        if has_mesh:
            mesh = fbx.mesh([fbx.node("skin")], TRIANGLE * 100 + 50, [range(3)])
            fbx.skin(mesh, [upper, lower, hand], np.eye(3), compose(TRIANGLE * 100))
        if has_clip:
            fbx.stack("swell", (upper, "Lcl Scaling", [0, 1], [[1, 1, 1], [2, 3, 4]]))
        return load(fbx.to_binary(), f"{has_mesh}{has_clip}.fbx")

    model = arm(True, False).with_clips(arm(False, True))
    expected = [[1, 1.5, 2], [2.5, 0.5, 0.5], [1, 4.5, 2]]
    for each in (arm(True, True), model):
        assert_allclose(each.pose("swell", 1).vertices(0), expected)
    assert_allclose(model.pose().vertices(0), TRIANGLE + 0.5)
    assert model.warnings == ()


def test_a_rigid_mesh_keeps_its_own_axes_under_a_clip_from_a_z_up_file(load, gltf):
    gltf.show(gltf.primitive(TRIANGLE), name="door")
    fbx = Fbx(100, Z_UP)
    door = fbx.node("door")
    fbx.stack(
        "open",
        (door, "Lcl Rotation", [0, 1], [[0, 0, 0], [0, 0, 90]]),
        (door, "Lcl Scaling", [0, 1], [[1, 1, 1], [1, 1, 2]]),
    )
    model = load(gltf).with_clips(load(fbx.to_binary(), "open.fbx"))
    assert_allclose(
        model.pose("open", 1).vertices(0), [[0, 0, 0], [0, 0, -1], [0, 2, 0]], atol=1e-6
    )


def test_a_uv_index_that_leads_nowhere_is_repaired(load, fbx):
    triangle(fbx)
    text = fbx.to_ascii().replace(b'"Direct"', b'"IndexToDirect"\nUVIndex: *3 {\na: 0,1,7\n}')
    model = load(text)
    assert corners(model) == TRIANGLE.tolist()
    assert "UVs are not finite on 1 vertex" in model.warnings[0]


def reference_rows():
    path = Path(os.environ.get("CULLPROOF_CORPUS", "")) / "fbx" / "truth.json"
    if not path.is_file():
        skip = pytest.mark.skip(reason="set CULLPROOF_CORPUS to the folder of public test models")
        return [pytest.param(None, None, marks=skip)]
    rows = json.loads(path.read_text())
    return [pytest.param(path.with_name(row["file"]), row, id=row["file"]) for row in rows]


@pytest.mark.parametrize(("path", "row"), reference_rows())
def test_poses_match_what_maya_max_and_blender_exported(path, row):
    model = load_model(path)
    assert bool(model.warnings) == ("caveat" in row)
    for pose in () if "caveat" in row else row["poses"]:
        box = model.pose(pose["clip"], pose["time"]).exact_bounds()
        tolerance = 0.003 * np.linalg.norm(np.subtract(pose["max"], pose["min"]))
        assert_allclose([box.min, box.max], [pose["min"], pose["max"]], rtol=0, atol=tolerance)
