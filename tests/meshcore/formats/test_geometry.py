"""Accessors, primitives, nodes, scenes and skins."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from meshcore import Bounds, compose
from tests.meshcore.formats.samples import corners, rich_gltf, sparse_rows
from tests.support.gltf import TRIANGLE
from tests.support.rigs import CUBE, turn


def test_importing_meshcore_imports_no_parser():
    code = "import sys, meshcore; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "meshcore.formats" in modules
    assert not {"msgspec", "trimesh", "PIL", "DracoPy", "meshopt"} & set(modules)


def test_interleaved_attributes(gltf, load):
    view = gltf.view(np.float32(np.hstack([TRIANGLE * 0 + 7, TRIANGLE])).tobytes(), byteStride=24)
    shared = {"bufferView": view, "componentType": 5126, "count": 3, "type": "VEC3"}
    position = gltf.add("accessors", byteOffset=12, **shared)
    gltf.show(gltf.primitive(position, NORMAL=gltf.add("accessors", **shared)))
    mesh = load(gltf).parts[0].primitive.mesh
    assert mesh.vertices.tolist() == TRIANGLE.tolist()
    assert (mesh.normals == 7).all()


@pytest.mark.parametrize("has_base", [True, False])
def test_sparse_values_replace_the_base(gltf, load, has_base):
    index = gltf.accessor(TRIANGLE, sparse=sparse_rows(gltf, [2], [[0, 9, 0]]))
    if not has_base:
        del gltf["accessors"][index]["bufferView"]
    gltf.show(gltf.primitive(index))
    assert corners(load(gltf)) == [[0, 0, 0], [has_base, 0, 0], [0, 9, 0]]


@pytest.mark.parametrize(
    ("dtype", "normalized", "stored", "expected"),
    [
        ("i1", True, [-128, 127], [-1, 1]),
        ("u1", True, [51, 255], [0.2, 1]),
        ("i2", True, [16384, 32767], [16384 / 32767, 1]),
        ("u2", True, [0, 65535], [0, 1]),
        ("i2", False, [-300, 300], [-300, 300]),
    ],
)
def test_quantised_positions_and_their_declared_bounds(
    gltf, load, dtype, normalized, stored, expected
):
    positions = gltf.accessor([[x, 0, 0] for x in stored], dtype, normalized=normalized)
    gltf.show(gltf.primitive(positions, mode=0))
    primitive = load(gltf).parts[0].primitive
    assert_allclose(primitive.mesh.vertices[:, 0], expected, rtol=1e-6)
    assert primitive.declared_bounds == primitive.mesh.bounds


@pytest.mark.parametrize(
    ("mode", "topology", "indices"),
    [
        (0, "points", "012345"),
        (1, "lines", "01 23 45"),
        (2, "lines", "01 12 23 34 45 50"),
        (3, "lines", "01 12 23 34 45"),
        (4, "triangles", "012 345"),
        (5, "triangles", "012 132 234 354"),
        (6, "triangles", "012 023 034 045"),
    ],
)
def test_primitive_modes(gltf, load, mode, topology, indices):
    gltf.show(gltf.primitive(CUBE[:6], mode=mode))
    mesh = load(gltf).parts[0].primitive.mesh
    assert mesh.topology == topology
    assert mesh.indices.tolist() == [int(digit) for digit in indices.replace(" ", "")]


def test_names_numbering_and_sharing(gltf, load):
    pair = gltf.mesh({"attributes": {}}, gltf.primitive(), gltf.primitive(), name="pair")
    outside, first, second = gltf.node(mesh=pair), gltf.node(mesh=pair), gltf.node(mesh=pair)
    gltf["nodes"][second]["name"] = "left"
    gltf.add("scenes", nodes=[first, second, gltf.show()])
    gltf.animation(None, (outside, "scale", [0], [[1, 1, 1]]))
    model = load(gltf, "two words.glb")
    assert model.name == "two words.glb"
    assert [node.name for node in model.nodes] == ["node_0", "node_1", "left", "node_3"]
    assert [part.name for part in model.parts] == ["pair.1", "pair.2", "left.1", "left.2", "node_3"]
    assert [part.primitive_index for part in model.parts] == [1, 2, 1, 2, 0]
    assert model.parts[0].primitive is model.parts[2].primitive
    assert model.clips[0].name == "animation_0"


@pytest.mark.parametrize(
    ("default", "scene", "node"), [(None, None, 0), (1, None, 1), (1, 0, 0), (0, "night", 1)]
)
def test_choosing_a_scene(gltf, load, default, scene, node):
    gltf.update(scene=default)
    for name in ("day", "night"):
        gltf.add("scenes", name=name, nodes=[gltf.show()])
    assert [part.node for part in load(gltf, scene=scene).parts] == [node]


@pytest.mark.parametrize("scene", [1, -1, "dusk"])
def test_an_unknown_scene_is_answered_with_the_known_ones(gltf, refusal, scene):
    gltf.add("scenes", name="day", nodes=[gltf.show()])
    assert refusal(gltf, scene=scene) == f"there is no scene {scene!r}; its scenes are 0 ('day')"


def test_a_file_without_scenes_shows_its_root_nodes(gltf, load):
    gltf.show(parent=gltf.show())
    gltf["scenes"] = []
    assert len(load(gltf).parts) == 2


@pytest.mark.parametrize(
    ("linear", "has_shear"),
    [
        (compose(rotation=turn([1, 2, 3], 170), scale=[2, -3, 4])[:3, :3], False),
        ([[1, 0.5, 0], [0, 1, 0], [0.2, 0, -2]], True),
        ([[1, 0, 0], [0, 0, 0], [0, 0, 1]], True),
        ([[1, 1, 0], [2, 2, 0], [0, 0, 1e-200]], True),
        (np.zeros((3, 3)), True),
    ],
)
def test_any_affine_matrix_is_kept(gltf, load, linear, has_shear):
    matrix = compose([1, 2, 3])
    matrix[:3, :3] = linear
    gltf.show(matrix=matrix.ravel())
    model = load(gltf)
    assert_allclose(model.pose().node_matrix(0), matrix, atol=1e-12)
    assert (model.nodes[0].shear is not None) == has_shear


def test_a_clip_replaces_the_rotation_of_a_rounded_matrix(gltf, load):
    node = gltf.show(matrix=compose(rotation=turn([1, 2, 3], 50)).round(4).ravel())
    gltf.animation("straighten", (node, "rotation", [0], [[0, 0, 0, 1]]))
    assert_allclose(load(gltf).pose(0).node_matrix(node), np.eye(4), atol=1e-3)


def test_a_fifth_influence_counts_and_the_skinned_nodes_transform_does_not(gltf, load):
    joints = [gltf.node(translation=[20 * (index == 4), 0, 0]) for index in range(5)]
    second_set = {"JOINTS_1": [4, 999, 0, 0], "WEIGHTS_1": [0.2, 0, 0, 0]}
    primitive = gltf.primitive(JOINTS_0=[0, 1, 2, 3], WEIGHTS_0=[0.2] * 4, **second_set)
    gltf.show(primitive, skin=gltf.skin(joints, skeleton=joints[1]), scale=[0.01] * 3)
    model = load(gltf)
    assert_allclose(model.pose().vertices(0), CUBE + np.array([4, 0, 0]))
    assert model.parts[0].skin.skeleton == joints[1]


def test_a_skinned_node_without_weights_moves_rigidly(gltf, load):
    gltf.show(skin=gltf.skin([gltf.node()]), translation=[5, 0, 0])
    model = load(gltf)
    assert model.rest_bounds.center.tolist() == [5, 0, 0]
    assert "no weights" in model.warnings[0]


def test_instances_are_placed_within_their_node(gltf, load):
    copies = gltf.instancing(TRANSLATION=[[0, 0, 0], [30, 0, 0]], SCALE=[[1, 1, 1], [2, 2, 2]])
    gltf.show(extensions=copies, scale=[2, 1, 1])
    assert load(gltf).rest_bounds == Bounds([-1, -1, -1], [62, 1, 1])


def test_instancing_on_a_skinned_node_is_ignored(gltf, load):
    primitive = gltf.primitive(JOINTS_0=[0] * 4, WEIGHTS_0=[1, 0, 0, 0])
    copies = gltf.instancing(TRANSLATION=[[30, 0, 0]])
    gltf.show(primitive, skin=gltf.skin([gltf.node()]), extensions=copies)
    model = load(gltf)
    assert model.parts[0].copies is None
    assert "instancing is ignored" in model.warnings[0]


def test_every_primitive_has_as_many_targets_as_its_node_has_weights(gltf, load):
    full = gltf.primitive(targets=[[1, 0, 0], [0, 2, 0]], NORMAL=[0, 0, 1])
    full["targets"].append({"NORMAL": full["attributes"]["NORMAL"], "TEXCOORD_0": -1})
    short = gltf.primitive(targets=[[0, 0, 3]])
    mesh = gltf.mesh(full, short, weights=[1], extras={"targetNames": ["smile"]})
    gltf.node(mesh=mesh)
    gltf.node(mesh=mesh, weights=[0, 1, 0, 9])
    model = load(gltf)
    assert [node.weights for node in model.nodes] == [(1, 0, 0), (0, 1, 0)]
    assert model.nodes[0].target_names == ("smile", "target_1", "target_2")
    first, second = (part.primitive for part in model.parts[:2])
    assert first.morph_positions[:, 0].tolist() == [[1, 0, 0], [0, 2, 0], [0, 0, 0]]
    assert first.morph_normals[:, 0].tolist() == [[0, 0, 0], [0, 0, 0], [0, 0, 1]]
    assert second.morph_positions[:, 0].tolist() == [[0, 0, 3], [0, 0, 0], [0, 0, 0]]
    assert first.declared_morph_bounds[1] == Bounds([0, 2, 0], [0, 2, 0])
    assert not model.faults


def test_no_array_can_be_written(load):
    model = load(rich_gltf())
    owners = [*model.nodes, *(track for clip in model.clips for track in clip.tracks)]
    for part in model.parts:
        owners += filter(None, (part, part.primitive, part.skin, part.influences))
    arrays = [v for owner in owners for v in vars(owner).values() if isinstance(v, np.ndarray)]
    assert len(arrays) >= 15
    for array in arrays:
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True


def test_primitives_are_named_for_their_materials(character):
    assert [part.name for part in character.parts] == ["fox (fur)", "fox (clothes)", "fox (face)"]
