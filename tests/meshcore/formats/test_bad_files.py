"""Each fault is a ModelError that names the file and the place."""

import gzip
import json
import struct
from functools import reduce
from operator import getitem

import numpy as np
import pytest

from meshcore import ModelError, load_model
from tests.meshcore.formats import samples
from tests.meshcore.formats.samples import rich_gltf
from tests.support.gltf import TRIANGLE, data_uri, glb

LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"


@pytest.mark.parametrize(
    ("content", "name", "words"),
    [
        (LFS, "a.glb", ["Git LFS pointer", "git lfs pull"]),
        (b"BLENDER-v305REND", "a.obj", [".blend", "Export it"]),
        (gzip.compress(b"BLENDER", mtime=0), "a.blend", ["this is a Blender", "Export it"]),
        (b"\x28\xb5\x2f\xfd\0\0", "a.blend", ["this is a Blender", "Export it"]),
        ('{"asset": {"version": "1.0"}, "nodes": {}}', "a.gltf", ["glTF 1.0", "convert"]),
        ('{"meshes": {"box": {}}}', "a.gltf", ["glTF 1.0"]),
        (struct.pack("<4sII", b"glTF", 1, 12), "a.glb", ["glTF 1.0"]),
        ('{"asset": {"version": "3.0"}}', "a.gltf", ["'3.0' is not supported"]),
        ('{"asset": {"version": "2.1", "minVersion": "2.1"}}', "a.gltf", ["minVersion", "'2.1'"]),
        ('{"name": "left-pad"}', "a.gltf", ["not glTF"]),
        ('{"asset":\n{"version": "2.0"},\n"scene": NaN}', "a.gltf", ["line 3", "NaN"]),
        ('// mine\n{"asset": {"version": "2.0"}}', "a.gltf", ["line 1: JSON is malformed"]),
        (glb(b"[1]"), "a.glb", ["not glTF"]),
        ("<!DOCTYPE html><html>", "a.glb", ["web page"]),
        ("", "a.obj", ["empty"]),
        ("hello\nworld\n", "a.obj", ["is not a glTF"]),
        ("solid junk\nendsolid\n", "a.stl", ["no geometry"]),
        (bytes(84), "a.stl", ["no geometry"]),
        (samples.ply("ascii", [], []), "a.ply", ["no geometry"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_other_kinds_of_file_are_recognised(refusal, content, name, words):
    message = refusal(content, name)
    assert all(word in message for word in words), message


def test_a_buffer_that_is_an_lfs_pointer(refusal, tmp_path):
    (tmp_path / "a.bin").write_text(LFS)
    assert "buffers[0]: 'a.bin': this is a Git LFS pointer" in refusal(rich_gltf().to_gltf("a.bin"))


def test_a_path_that_is_no_file(tmp_path):
    with pytest.raises(ModelError, match=r"absent\.glb: the file does not exist"):
        load_model(tmp_path / "absent.glb")
    with pytest.raises(ModelError, match="it is a folder"):
        load_model(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "name"),
    [
        (rich_gltf().to_glb(), "a.glb"),
        (json.dumps(rich_gltf().document(data_uri(rich_gltf().binary))), "a.gltf"),
        (samples.binary_stl(), "a.stl"),
        (samples.binary_stl(b"solid in name only"), "a.stl"),
        (samples.ASCII_STL, "a.stl"),
        (samples.ply("ascii"), "a.ply"),
        (samples.ply("binary_little_endian"), "a.ply"),
        (samples.ply("binary_big_endian", faces=[[0, 1, 2]]), "a.ply"),
        (samples.odd_ply("binary_big_endian"), "a.ply"),
        (samples.odd_ply("ascii"), "a.ply"),
    ],
    ids=[
        "glb",
        "gltf",
        "stl",
        "solid stl",
        "ascii stl",
        "ascii ply",
        "ply",
        "triangle ply",
        "odd ply",
        "odd ascii ply",
    ],
)
def test_truncation_at_every_length(load, refusal, content, name):
    assert load(content, name).parts
    for length in range(len(content)):
        refusal(content[:length], name)


def test_a_buffer_truncated_at_every_length(refusal, gltf, tmp_path):
    gltf.show(gltf.primitive(TRIANGLE))
    for length in range(len(gltf.binary)):
        (tmp_path / "a.bin").write_bytes(gltf.binary[:length])
        assert "buffers[0]: it is truncated" in refusal(gltf.to_gltf("a.bin"))


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        ("accessors/0/count", "x", "accessors[0].count: Expected `int`, got `str`"),
        ("accessors/0/count", -1, "accessors[0].count: Expected `int` >= 0"),
        ("accessors/0/count", 2.5, "accessors[0].count: Expected `int`"),
        ("accessors/1/count", 4, "accessors[1]: its 4 elements end at byte 48 of bufferViews[2]"),
        ("accessors/1/byteOffset", 4, "accessors[1]: its 3 elements end at byte 40"),
        ("accessors/1/type", "VEC2", "POSITION: accessors[1]: its type is VEC2"),
        ("accessors/1/componentType", 7, "accessors[1]: 7 is not a componentType"),
        ("accessors/1/bufferView", 99, "accessors[1]: bufferViews[99] does not exist"),
        ("bufferViews/2/byteOffset", 10**6, "bufferViews[2]: it ends at byte 1,000,036"),
        ("bufferViews/2/byteStride", 4, "the byteStride of bufferViews[2] is 4"),
        ("bufferViews/2/buffer", 1, "bufferViews[2]: buffers[1] does not exist"),
        ("accessors/9/sparse/count", 4, "accessors[9]: sparse: it replaces 4 elements"),
        ("accessors/9/count", 2, "accessors[9]: sparse: index 2 is past"),
        ("meshes/0/primitives/0/attributes/POSITION", -1, "accessors[-1] does not exist"),
        ("meshes/0/primitives/0/attributes/WEIGHTS_0", None, "only one of JOINTS_0 and WEIGHTS_0"),
        ("meshes/0/primitives/0/mode", 7, "meshes[0].primitives[0].mode"),
        ("nodes/0/mesh", 2, "nodes[0]: meshes[2] does not exist"),
        ("nodes/0/children", [9], "nodes[0].children: nodes[9] does not exist"),
        ("nodes/0/children", [0, 1], "nodes[0]: it is its own ancestor"),
        ("nodes/3/children", [0], "its own ancestor"),
        ("nodes/2/children", [1], "nodes[1] is already a child of nodes[0]"),
        ("nodes/0/translation", [0, 0], "nodes[0].translation"),
        ("nodes/0/translation/1", "NaN", "nodes[0].translation[1]"),
        ("nodes/0/translation/1", None, "nodes[0].translation[1]"),
        ("nodes/0/translation/1", 1e300, "nodes[0].translation[1]"),
        ("nodes/1/matrix/3", 0.5, "nodes[1]: its matrix is not affine"),
        ("skins/0/joints", [0], "vertex 0 is weighted to joint 1, but skins[0] has only 1"),
        ("skins/0/joints", [0, 9], "skins[0]: nodes[9] does not exist"),
        ("skins/0/joints", [0, 1, 1], "only 2 matrices for 3 joints"),
        ("scenes", [{"nodes": [9]}], "scenes[0]: nodes[9] does not exist"),
        ("scene", 1, "scenes[1] does not exist"),
        ("animations/0/channels/0/sampler", 3, "channels[0]: samplers[3] does not exist"),
        ("animations/0/channels/0/target/node", 4, "channels[0]: nodes[4] does not exist"),
        ("animations/0/samplers/1/interpolation", "LINEAR", "has 6 elements, but 2 LINEAR keys"),
        ("animations/0/samplers/1/interpolation", "BOUNCE", "samplers[1].interpolation"),
    ],
)
def test_a_wrong_value_is_located(refusal, path, value, expected):
    gltf = rich_gltf()
    *parents, last = (int(key) if key.isdigit() else key for key in path.split("/"))
    reduce(getitem, parents, gltf)[last] = value
    assert expected in refusal(gltf)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_every_float_that_moves_a_vertex_must_be_finite(load, refusal, value):
    floats = [i for i, each in enumerate(rich_gltf()["accessors"]) if each["componentType"] == 5126]
    attributes = rich_gltf()["meshes"][0]["primitives"][0]["attributes"]
    assert len(floats) > 15
    for index in floats:
        gltf = rich_gltf()
        view = gltf["bufferViews"][gltf["accessors"][index]["bufferView"]]
        struct.pack_into("<f", gltf.binary, view["byteOffset"], value)
        if index in (attributes["NORMAL"], attributes["TEXCOORD_0"]):
            assert "not finite on 1 vertex" in load(gltf).warnings[0]
        else:
            assert f"accessors[{index}]: element 0 is not finite" in refusal(gltf)


def test_an_index_past_the_vertices(gltf, refusal):
    gltf.show(gltf.primitive(TRIANGLE, [0, 1, 3]))
    assert refusal(gltf).startswith(
        "meshes[0].primitives[0]: index 3 at position 2 is out of range"
    )


def test_key_times_that_go_backwards(gltf, refusal):
    gltf.animation("rewind", (gltf.show(), "scale", [0, 2, 1], np.ones((3, 3))))
    assert "backwards at key 2, from 2 s to 1 s" in refusal(gltf).partition("animations[0]")[2]


def test_scales_that_overflow_only_together(gltf, refusal):
    gltf.show(parent=gltf.node(scale=[1e20] * 3), scale=[1e20] * 3)
    assert refusal(gltf).startswith("nodes[1] ('node_1'): its positions, scales")


def test_a_spline_that_overflows_only_between_keys(gltf, refusal):
    keys = np.zeros((2, 3, 3))
    keys[0, 2] = 1e20
    gltf.animation("far", (gltf.show(), "translation", [0, 1e20], keys, "CUBICSPLINE"))
    assert "over the limit of 1e+30" in refusal(gltf)


def test_morph_weights_that_overflow(gltf, refusal):
    gltf.show(gltf.primitive(targets=[[1e20, 0, 0]]), weights=[1e20])
    assert refusal(gltf).startswith("meshes[0] on nodes[0]")
