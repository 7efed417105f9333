"""A flaw that moves no vertex is a warning, and no row is dropped without one."""

import json
import struct

import numpy as np
import pytest

from tests.meshcore.formats.samples import (
    ASCII_STL,
    HOUSE,
    binary_stl,
    corners,
    fingerprint,
    ply,
    rich_gltf,
)
from tests.support.gltf import TRIANGLE

VERTICES = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
NAN = float("nan")
STL_FACET = "facet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet"


def triangle_ply(declared, values, encoding="ascii", face_row="3 0 1 2", face_declared=""):
    """`values` follows each position: text, or for a binary file, bytes."""
    header = (
        f"ply\nformat {encoding} 1.0\nelement vertex 3\n"
        + "".join(f"property {each}\n" for each in ["float x", "float y", "float z", *declared])
        + f"element face 1\nproperty list uchar int vertex_indices\n{face_declared}end_header\n"
    )
    if encoding == "ascii":
        return header + "".join(f"{x} {y} {z} {values}\n" for x, y, z in TRIANGLE) + face_row
    rows = b"".join(struct.pack("<3f", *row) + values for row in TRIANGLE)
    return header.encode() + rows + struct.pack("<B3i", 3, 0, 1, 2)


def floats(*names):
    return [f"float {name}" for name in names]


BINARY = "binary_little_endian"
STATIC_FLAWS = {
    "obj uv": (f"{VERTICES}vt nan 0\nf 1/1 2/1 3/1", "UVs are not finite"),
    "obj windows nan": (f"{VERTICES}vt -1.#IND00 1.#QNAN\nf 1/1 2/1 3/1", "UVs are not finite"),
    "obj normal": (f"{VERTICES}vn -nan(ind) 0 inf\nf 1//1 2//1 3//1", "normals are not finite"),
    "obj short normal": (f"{VERTICES}vn 0 1\nf 1//1 2//1 3//1", "normals are not finite"),
    "obj colour": (VERTICES.replace("\n", " nan 0 0\n") + "f 1 2 3", "colours are not finite"),
    "obj uv index": (f"{VERTICES}vt 0 0\nf 1/2 2/1 3/1", "leads nowhere on 1 corner, from line 5"),
    "obj two corners": (f"{VERTICES}f 1 2\nf\nf 1 2 3", "fewer than 3 corners"),
    "obj one end": (f"{VERTICES}l 1\nf 1 2 3", "fewer than 2 ends"),
    "obj unknown line": (f"{VERTICES}f 1 2 3\nface 1 2 3", "'face' on line 5"),
    "ply normal": (triangle_ply(floats("nx", "ny", "nz"), "nan 0 1"), "normals are not finite"),
    "ply uv": (triangle_ply(floats("s", "t"), struct.pack("<2f", NAN, 0), BINARY), "UVs are not"),
    "ply colour": (triangle_ply(floats("red", "green", "blue"), "0 inf 0"), "colours are not"),
    "ply unused": (triangle_ply(floats("quality"), "nan"), "'quality' is not finite"),
    "ply word": (triangle_ply(["string label"], "wall"), "'string'"),
    "ply 64 bits": (triangle_ply(["uint64 time"], bytes(8), BINARY), "'uint64'"),
    "ply C type": (triangle_ply(["uint16_t ring"], bytes(2), BINARY), "'uint16_t'"),
    "ply long of 8 bytes": (triangle_ply(["long id"], b"\1" * 8, BINARY), "'long'"),
    "ply long of 4 bytes": (triangle_ply(["ulong a", "ulong b"], b"\1" * 8, BINARY), "'ulong'"),
    "ply wrapped rows": (triangle_ply([], "", face_row="3\n0 1 2"), "not one to a line"),
    "ply on one line": (triangle_ply([], "").replace("0 \n", "0 "), "not one to a line"),
    "ply uncounted faces": (triangle_ply([], "").replace("face 1", "face 0"), "1 more row"),
    "ply half": (triangle_ply(["half gain"], bytes(2), BINARY), "'half'"),
    "ply long vertices": (triangle_ply([], "7"), "Vertex 0: it has 4 numbers"),
    "ply short vertices": (
        triangle_ply(floats("nx", "ny", "nz"), ""),
        "Vertex 0: it has 3 numbers",
    ),
    "ply long face": (
        triangle_ply([], "", face_row="3 0 1 2 2 9 9", face_declared="property uchar red\n"),
        "Face 0: it has 7 numbers",
    ),
    "ply two corners": (ply("ascii", TRIANGLE, [[0, 1], [0, 1, 2]]), "fewer than 3 corners"),
    "binary ply no corners": (ply(BINARY, TRIANGLE, [[], [0, 1, 2]]), "fewer than 3 corners"),
    "ply joined files": (triangle_ply([], "") + "\nply\nend_header", "extra rows are left out"),
    "ply other element": (
        triangle_ply(
            [], "", face_row="3 0 1 2\n5", face_declared="element cell 1\nproperty int a\n"
        ),
        "element 'cell', with 1 row, is left out",
    ),
    "stl normal": (ASCII_STL.replace("0 0 1", "nan nan nan"), "normals are not finite"),
    "stl mistyped vertices": (
        ASCII_STL.replace("endsolid", "facet outer loop vortex 1 2 3 endloop endfacet\nendsolid"),
        "left out, from 'vortex 1 2 3",
    ),
    "binary stl normal": (
        binary_stl(codes=[0]).replace(
            struct.pack("<3f", 0, 0, 1), struct.pack("<3f", NAN, 0, 1), 1
        ),
        "normals are not finite",
    ),
    "stl two corners": (
        ASCII_STL.replace(" facet", "facet\nvertex 9 9 9\nvertex 8 8 8\nendfacet\nfacet", 1),
        "fewer than 3 corners",
    ),
}


@pytest.mark.parametrize(("content", "words"), STATIC_FLAWS.values(), ids=STATIC_FLAWS)
def test_a_flaw_in_a_static_file(load, content, words):
    model = load(content)
    assert corners(model) == TRIANGLE.tolist()
    assert words in " ".join(model.warnings)


@pytest.mark.parametrize("ending", [b"\r", b"\r\r\n", b"\n\r", b"\r\n"])
@pytest.mark.parametrize("first_byte", [0, 10, 13])
def test_a_binary_ply_header_with_odd_line_endings(load, ending, first_byte):
    (x,) = struct.unpack("<f", bytes([first_byte, 0, 0, 64]))
    header, end, body = ply(BINARY, [[x, 0, 0], *HOUSE], []).partition(b"end_header\n")
    model = load((header + end).replace(b"\n", ending) + body)
    assert corners(model) == [[x, 0, 0], *HOUSE]
    assert bool(model.warnings) == (ending != b"\r\n")


def test_a_binary_ply_property_of_unknown_size_hides_the_geometry(refusal):
    assert "is not a PLY header line" in refusal(triangle_ply(["quad big"], bytes(16), BINARY))


def test_a_long_ply_row_is_refused_if_the_indices_may_have_shifted(refusal):
    text = triangle_ply([], "", face_row="1 3 0 1 2 7").replace(
        "face 1\n", "face 1\nproperty int a\n"
    )
    assert refusal(text).startswith("face 0: it has 6 numbers")


@pytest.mark.parametrize(
    "content",
    [
        triangle_ply([], "", face_row="3 0 1 2\n3 0 1 2"),
        binary_stl(codes=[0]) + binary_stl(codes=[0])[84:],
        binary_stl(codes=[]) + 2 * binary_stl(codes=[0])[84:],
    ],
    ids=["ply", "stl", "stl that says 0"],
)
def test_rows_beyond_the_count_in_the_header_are_read(load, content):
    model = load(content, "a.stl")
    assert corners(model) == 2 * TRIANGLE.tolist()
    assert "than its header says" in model.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{VERTICES}f -3 -2 -1\n" * 2,
        f"\ufeff{VERTICES}f -3 -2 -1" * 2,
        f"{VERTICES}f 1 2 3\n{VERTICES.upper()}F 4 5 6",
        f"{VERTICES}f 1 2 3\n{VERTICES}f 4 5 6".replace(" ", "\xa0"),
        f"{VERTICES}f 1 2 3 # in C:\\\nf 1 2 3",
        f"\ufeff{ASCII_STL}" * 2,
        "solid\n" + 2 * f"{' '.join(ASCII_STL.split()[4:-1])}\n" + "endsolid",
        f"solid a {STL_FACET}\n{STL_FACET}\nendsolid a",
        f"solid a {STL_FACET} {STL_FACET} endsolid a",
    ],
    ids=[
        "joined",
        "joined mid-line",
        "capitals",
        "no-break spaces",
        "backslash",
        "stl",
        "one-line facets",
        "facet after the name",
        "stl on one line",
    ],
)
def test_rows_in_disguise_are_read(load, text):
    model = load(text)
    assert (corners(model), model.warnings) == (2 * TRIANGLE.tolist(), ())


@pytest.mark.parametrize(
    ("attributes", "words"),
    [
        ({"TANGENT": [NAN, 0, 0, 1]}, "its TANGENT is left out"),
        ({"TEXCOORD_3": [NAN, 0]}, "its TEXCOORD_3 is left out"),
        ({"NORMAL": [NAN, 0, 0]}, "normals are not finite on 3 vertices"),
        ({"NORMAL": [0, 1]}, "its NORMAL is left out"),
        ({"NORMAL": 99}, "accessors[99] does not exist"),
        ({"TEXCOORD_0": [0, 1, 0]}, "has 3 components"),
        ({"COLOR_0": [np.inf, 0, 0]}, "colours are not finite"),
        ({"WEIGHTS_0": [1, 0, 0, 0]}, "its skinning is left out"),
        ({"material": 3}, "materials[3] does not exist"),
        ({"indices": [0, 1, 2, 0, 1]}, "the last of its triangles lacks a corner"),
    ],
)
def test_a_flaw_in_a_gltf_primitive(gltf, load, attributes, words):
    gltf.show(gltf.primitive(TRIANGLE, **attributes))
    model = load(gltf)
    assert corners(model) == TRIANGLE.tolist()
    assert words in model.warnings[0]


@pytest.mark.parametrize("change", [{"type": "VEC7"}, {"componentType": 5130}, {"count": 9}])
def test_an_odd_accessor_that_nothing_reads(gltf, load, change):
    gltf.show(gltf.primitive(TRIANGLE, _BATCH=gltf.accessor([1, 2, 3], **change)))
    assert "its _BATCH is left out" in load(gltf).warnings[0]


@pytest.mark.parametrize("name", ["NORMAL", "TANGENT"])
def test_nan_in_the_shading_of_a_morph_target(gltf, load, name):
    primitive = gltf.primitive(TRIANGLE, targets=[[0, 0, 1]], NORMAL=[0, 0, 1])
    primitive["targets"][0][name] = gltf.accessor(TRIANGLE * NAN)
    gltf.show(primitive, weights=[1])
    model = load(gltf)
    assert corners(model) == (TRIANGLE + (0, 0, 1)).tolist()
    assert "not finite" in model.warnings[0]


def test_a_normal_that_is_not_finite_comes_from_its_triangles(gltf, load):
    gltf.show(gltf.primitive(TRIANGLE, NORMAL=[[NAN, 0, 0], [1, 0, 0], [1, 0, 0]]))
    assert load(gltf).parts[0].primitive.mesh.normals.tolist() == [[0, 0, 1], [1, 0, 0], [1, 0, 0]]


@pytest.mark.parametrize("value", ["red", [1, 0], [NAN, 0, 0, 1]])
def test_a_malformed_material_keeps_the_rest_of_itself(load, value):
    gltf = rich_gltf()
    gltf["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = value
    model = load(gltf)
    assert fingerprint(model)[:2] == fingerprint(load(rich_gltf()))[:2]
    assert model.parts[0].primitive.material.texture
    assert "materials[0].pbrMetallicRoughness.baseColorFactor" in model.warnings[0]


def test_bare_nan_in_json_matters_only_where_it_moves_something(gltf, load, refusal):
    gltf.show(name="NaN", extras={"mass": NAN})
    model = load(gltf)
    assert (model.parts[0].name, "a bare NaN" in model.warnings[0]) == ("NaN", True)
    gltf["nodes"][0]["scale"] = [1, -np.inf, 1]
    assert "Infinity" in json.dumps(gltf)
    assert refusal(gltf).startswith("nodes[0].scale[1]")


@pytest.mark.parametrize(
    "name", ["KHR_interactivity", "EXT_structural_metadata", "KHR_audio_emitter"]
)
def test_a_required_extension_that_moves_nothing_is_a_warning(gltf, load, name):
    gltf.show()
    gltf.uses(name, required=True)
    gltf["asset"] |= {"version": "2.1", "minVersion": "2.0"}
    model = load(gltf)
    assert name in model.warnings[0]
    assert model.origin.required_extensions == (name,)


def test_hidden_nodes_hide_all_beneath_them_unless_a_clip_can_show_them(gltf, load):
    def visible(flag):
        return {"KHR_node_visibility": {"visible": flag}}

    gltf.uses("KHR_node_visibility", required=True)
    spare = gltf.show(name="spare", extensions=visible(False))
    gltf.show(name="inside", parent=spare, extensions=visible(True))
    gltf.show(name="plain")
    assert load(gltf).warnings == ()
    flash = gltf.show(name="flash", extensions=visible(False))
    gltf.show(name="spark", parent=flash)
    gltf.animation(
        "fire", (None, f"/nodes/{flash}/extensions/KHR_node_visibility/visible", [0], [[1]])
    )
    assert [part.name for part in load(gltf).parts if part.is_hidden] == ["spare", "inside"]


@pytest.mark.parametrize(
    "content",
    [
        triangle_ply([], "").upper().replace("PLY", "ply"),
        triangle_ply(["float scalar field"], bytes(4), BINARY),
        triangle_ply(["unsigned short ring"], bytes(2), BINARY),
    ],
    ids=["capitals", "space in a name", "unsigned"],
)
def test_other_spellings_of_a_ply_header(load, content):
    assert corners(load(content)) == TRIANGLE.tolist()


def test_a_mistyped_ply_property_is_refused_since_it_would_shift_the_positions(refusal):
    text = triangle_ply([], "7").replace("property float y", "proprety float q\nproperty float y")
    assert refusal(text) == "line 5: 'proprety float q' is not a PLY header line"


@pytest.mark.parametrize("size", [50, 77, 512])
def test_the_padding_after_a_binary_stl_is_not_read_as_facets(load, size):
    model = load(binary_stl(codes=[0]) + bytes(size), "a.stl")
    assert (corners(model), model.warnings) == (TRIANGLE.tolist(), ())


@pytest.mark.parametrize("material", [-1, 7, "steel"])
def test_primitives_whose_material_does_not_exist(gltf, load, material):
    gltf.show(gltf.primitive(material=material), gltf.primitive(), name="cart")
    model = load(gltf)
    assert [part.name for part in model.parts] == ["cart.0", "cart.1"]
    assert "material is left out" in model.warnings[0]


def test_a_malformed_name_is_left_out_but_a_malformed_transform_is_refused(gltf, load, refusal):
    gltf.show(name={"en": "cart"})
    assert "nodes[0].name is left out" in load(gltf).warnings[0]
    gltf["nodes"][0]["scale"] = "large"
    assert refusal(gltf).startswith("nodes[0].scale")


def test_a_ply_long_that_could_have_either_size_is_refused(refusal):
    assert "4 bytes or 8" in refusal(triangle_ply(["long id"], b"\1" * 4, BINARY))
