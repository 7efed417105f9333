"""OBJ, PLY and STL."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from meshcore import Material
from tests.meshcore.formats.samples import ASCII_STL, HOUSE, OBJ, binary_stl, corners, ply
from tests.support.gltf import TRIANGLE, image_bytes

HOUSE_CORNERS = [HOUSE[index] for index in (0, 1, 2, 0, 2, 3, 3, 2, 4)]
VERTICES = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

TEXT_SPELLINGS = {
    "clean": lambda text: text,
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "blank and indented lines": lambda text: "\n" + text.replace("\n", " \n\n  "),
    "decimal commas": lambda text: text.replace("0.5", "0,5").replace("1.0e", "1,0e"),
}


@pytest.mark.parametrize("respell", TEXT_SPELLINGS.values(), ids=TEXT_SPELLINGS)
@pytest.mark.parametrize(
    ("text", "expected"),
    [(OBJ, HOUSE_CORNERS), (ply("ascii").decode(), HOUSE_CORNERS), (ASCII_STL, TRIANGLE.tolist())],
    ids=["obj", "ply", "stl"],
)
def test_text_however_it_was_saved(load, text, expected, respell):
    assert corners(load(respell(text), "wrong.GLB")) == expected


def test_obj_uvs_start_at_the_top_and_normals_are_kept(load):
    (part,) = load(OBJ).parts
    mesh = part.primitive.mesh
    assert part.name == "house"
    assert mesh.uvs[mesh.indices[:2]].tolist() == [[0, 1], [1, 0.75]]
    assert (mesh.normals == [0, 0, 1]).all()


def test_negative_indices_count_back_from_where_they_stand(load):
    text = f"{VERTICES}f -3 -2 -1 # first\nv 5 0 0\nv 6 0 0\nv 5 1 0 1.0\nf -3 \\\n-2 -1\n"
    assert corners(load(text)) == [*TRIANGLE.tolist(), *(TRIANGLE + np.array([5, 0, 0])).tolist()]


def test_faces_of_different_layouts_lines_and_points(load):
    model = load(f"{VERTICES}vt 0 0\nvn 0 0 1\nf 1//1 2//1 3//1\nf 3/1 2/1 1/1\nl 1 2 3\np 2\n")
    kinds = [part.primitive.mesh.topology for part in model.parts]
    assert kinds == ["triangles", "triangles", "lines", "points"]
    assert corners(model) == TRIANGLE[[0, 1, 2, 2, 1, 0, 0, 1, 1, 2, 1]].tolist()


def test_obj_vertex_colours_become_linear(load):
    primitive = load("v 0 0 0 1 0.5 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").parts[0].primitive
    assert_allclose(primitive.mesh.colors[:2], [[1, 0.214, 0], [1, 1, 1]], atol=1e-3)
    assert primitive.material.color == (1, 1, 1, 1)


def test_an_obj_without_faces_is_a_point_cloud(load):
    model = load(VERTICES)
    assert (model.parts[0].primitive.mesh.topology, corners(model)) == ("points", TRIANGLE.tolist())
    assert "no faces" in model.warnings[0]


@pytest.mark.parametrize(
    "image", ["my wood.tga", "-s 1 1 1 -clamp on my wood.tga", "C:\\Users\\me\\my wood.tga"]
)
def test_obj_materials(load, tmp_path, image):
    wood = image_bytes(image_format="TGA")
    (tmp_path / "my wood.tga").write_bytes(wood)
    (tmp_path / "my crate.mtl").write_text(
        f"newmtl Material #1\nKd 1 0 0\nd 0.5\n\nnewmtl Material #2\n\tKd 0 0 0\n\tmap_Kd {image}\n"
    )
    faces = "usemtl Material #1\nf 1/1 2/1 3/1\nusemtl Material #2\nf 3/1 2/1 1/1\n"
    model = load(f"mtllib my crate.mtl\no crate\n{VERTICES}vt 0 0\n{faces}")
    glass, textured = (part.primitive.material for part in model.parts)
    assert [part.name for part in model.parts] == ["crate.Material #1", "crate.Material #2"]
    assert glass == Material((1, 0, 0, 0.5), alpha_mode="BLEND")
    assert (textured.color, textured.texture.image) == ((1, 1, 1, 1), wood)
    assert model.warnings == ()


@pytest.mark.parametrize(("name", "cause"), [("a.mtl", "not exist"), ("../../a.mtl", "--root")])
def test_an_unreadable_material_library_is_a_warning(load, tmp_path, name, cause):
    (tmp_path / "a.mtl").write_text("newmtl red\nKd 1 0 0")
    model = load(f"mtllib {name}\n{VERTICES}usemtl red\nf 1 2 3", "game/models/a.obj")
    assert model.parts[0].primitive.material == Material()
    assert cause in model.warnings[0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("f 1 2 4", "there is no vertex 4; the file has 3"),
        ("f 0 1 2", "there is no vertex 0"),
        ("f -4 -2 -1", "there is no vertex -4"),
        ("f 1 2 x", "'x' is not an index"),
        ("f 1 2 /1", "'/1' is not an index"),
        ("f 1/1 2/1 -/1", "'-/1' is not an index"),
        ("f 1 2 2.5", "'2.5' is not an index"),
        ("v1 2 3", "'v1' needs a space"),
        ("v 1 2 3 v 4 5 6", "'v' is not a number"),
        ("v 1 2 1e39", "'1e39' is not a finite number"),
        ("v 1 2 -1.#IND00", "'-1.#IND00' is not a finite number"),
        ("v 1 2", "a vertex needs 3 numbers"),
        ("v 1 2 nan", "'nan' is not a finite number"),
        ("v 1 2 three", "'three' is not a number"),
    ],
)
def test_a_bad_obj_line_is_named(refusal, line, cause):
    assert refusal(f"{VERTICES}vt 0 0\n{line}\nf 1 2 3").startswith(f"line 5: {cause}")


@pytest.mark.parametrize("encoding", ["binary_little_endian", "binary_big_endian"])
@pytest.mark.parametrize("faces", [[[0, 1, 2, 3], [3, 2, 4]], [[0, 1, 2], [0, 2, 3], [3, 2, 4]]])
@pytest.mark.parametrize("ending", [b"", b"\n"])
def test_binary_ply_with_any_polygons(load, encoding, faces, ending):
    assert corners(load(ply(encoding, faces=faces) + ending)) == HOUSE_CORNERS


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian"])
def test_a_ply_without_faces_is_a_point_cloud(load, encoding):
    assert corners(load(ply(encoding, faces=[]))) == HOUSE


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian"])
@pytest.mark.parametrize("index", [-1, 5])
def test_a_ply_index_out_of_range(refusal, encoding, index):
    assert f" {index} " in refusal(ply(encoding, faces=[[0, 1, index]]))


@pytest.mark.parametrize("faces", [[[0, 1, 2]], [[0, 1, 2, 3]]])
def test_a_signalling_nan_in_a_binary_ply(refusal, faces):
    data = ply("binary_big_endian", faces=faces).replace(b"\x3f\x80\0\0", b"\x7f\x80\0\1", 1)
    assert "vertex 1 is not finite" in refusal(data)


def small_ply(vertex_properties, vertex_values, face_properties="", face_values=""):
    def declared(properties):
        return "".join(f"property {each}\n" for each in properties.split(",") if each)

    return (
        "ply\nformat ascii 1.0\ncomment TextureFile skin.png\nelement vertex 3\n"
        + declared(f"float x,float y,float z,{vertex_properties}")
        + "element face 1\n"
        + declared(f"list uchar int vertex_index,{face_properties}")
        + "end_header\n"
        + "".join(f"{x} {y} {z} {vertex_values}\n" for x, y, z in TRIANGLE)
        + f"3 2 0 1 {face_values}\n"
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ("uchar red,uchar green,uchar blue", "255 0 0"),
        ("float red,float green,float blue", "1 0 0"),
        ("", "", "uchar red,uchar green,uchar blue", "255 0 0"),
    ],
)
def test_ply_colours(load, arguments):
    assert load(small_ply(*arguments)).parts[0].primitive.mesh.colors.tolist() == [[1, 0, 0]] * 3


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("float s,float t", "0.5 0.25"), [[0.5, 0.75]] * 3),
        (("", "", "list uchar float texcoord", "6 0 0 1 0 1 1"), [[0, 1], [1, 1], [1, 0]]),
    ],
)
def test_ply_textures(load, tmp_path, arguments, expected):
    (tmp_path / "skin.png").write_bytes(image_bytes())
    model = load(small_ply(*arguments))
    primitive = model.parts[0].primitive
    assert corners(model) == TRIANGLE[[2, 0, 1]].tolist()
    assert primitive.mesh.uvs[primitive.mesh.indices].tolist() == expected
    assert primitive.material.texture.image == image_bytes()


@pytest.mark.parametrize("header", [b"", b"solid made by a CAD program", b"{not JSON}", b"ply "])
@pytest.mark.parametrize("ending", [b"", b"\r\n"])
def test_binary_stl_whatever_its_header_says(load, header, ending):
    expected = [*TRIANGLE.tolist(), *(TRIANGLE + 1).tolist()]
    assert corners(load(binary_stl(header) + ending)) == expected


def test_stl_facet_colours(load):
    mesh = load(binary_stl(b"COLOR=\0\0\xff\xff", codes=(31, 0x8000))).parts[0].primitive.mesh
    assert mesh.colors[[0, 3]].tolist() == [[1, 0, 0], [0, 0, 1]]


def test_each_stl_solid_is_a_part(load):
    model = load(f"{ASCII_STL}\n{ASCII_STL.upper()}\n")
    assert [part.name for part in model.parts] == ["vertex normal test", "VERTEX NORMAL TEST"]


@pytest.mark.parametrize(
    ("vertex", "cause"),
    [
        ("1 0", "a vertex needs 3 numbers"),
        ("1 0 nan", "'nan' is not a finite"),
        ("1 x 0", "'x' is not"),
    ],
)
def test_a_bad_stl_vertex_is_named(refusal, vertex, cause):
    text = f"{ASCII_STL}\n{ASCII_STL.replace('vertex 1 0 0', f'vertex {vertex}')}"
    assert refusal(text).startswith(f"line 14: {cause}")


def test_static_files_have_one_scene(load, refusal):
    assert load(OBJ, scene=0).parts
    assert "no scene 1" in refusal(OBJ, scene=1)
