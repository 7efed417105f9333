"""Concave faces, far coordinates, and the array routines beneath the OBJ, PLY and STL readers."""

import random

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from meshcore import compose
from meshcore.formats import number_rows
from meshcore.formats.number_rows import NumberRows
from meshcore.formats.welding import weld
from tests.meshcore.formats.samples import ELL, SQUARE, area, corners, odd_ply, ply
from tests.support.gltf import image_bytes
from tests.support.rigs import turn


def obj(vertices, faces):
    rows = [f"v {x!r} {y!r} {z!r}" for x, y, z in np.asarray(vertices, float).tolist()]
    return "\n".join(rows + ["f " + " ".join(str(i + 1) for i in face) for face in faces])


def double_ply(vertices, faces):
    header, end, _ = ply("binary_little_endian", vertices, faces).partition(b"end_header\n")
    rows = b"".join(bytes([len(face)]) + np.int32(face).tobytes() for face in faces)
    return header.replace(b"float", b"double") + end + np.float64(vertices).tobytes() + rows


def stl(vertices, faces):
    loops = (
        "".join(f"vertex {x!r} {y!r} {z!r}\n" for x, y, z in vertices[face].tolist())
        for face in faces
    )
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    return f"solid\n{facets}endsolid"


WRITERS = {
    "obj": obj,
    "ascii ply": lambda vertices, faces: ply("ascii", vertices.tolist(), faces),
    "binary ply": double_ply,
    "stl": stl,
}
each_writer = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)

RING = [(0, 0), (4, 0), (4, 4), (0, 4), (0, 0), (1, 1), (1, 3), (3, 3), (3, 1), (1, 1)]
OUTLINES = {
    "ell": (ELL, 5),
    "dart": ([(0, 0), (2, 1), (4, 0), (2, 3)], 4),
    "ring": (RING, 12),
    "straight corners": ([(0, 0), (1, 0), (2, 0), (2, 2), (1, 1), (0, 2), (0, 1)], 3),
}


@each_writer
@pytest.mark.parametrize(("outline", "expected"), OUTLINES.values(), ids=OUTLINES)
def test_a_concave_face_is_filled_from_any_corner_and_in_any_plane(load, write, outline, expected):
    rng, size = np.random.default_rng(0), len(outline)
    flat = np.column_stack((outline, np.zeros(size)))
    for start in range(size):
        rotation = compose(rotation=turn(rng.normal(size=3), rng.uniform(0, 360)))[:3, :3]
        model = load(write(flat @ rotation, [np.roll(range(size), start).tolist()]))
        a, b, c = np.reshape(corners(model), (-1, 3, 3)).transpose(1, 0, 2)
        assert area(model) == pytest.approx(expected, rel=1e-5)
        assert (np.cross(b - a, c - a) @ rotation[2] > -1e-5).all()
        assert model.warnings == ()


@each_writer
@pytest.mark.parametrize(
    ("place", "size"),
    [((500_000.11, 5_400_000.06, 300), 0.15), ((-4e6, 3e6, 4e6), 900.123), ((700, 0, 0), 1e-4)],
)
def test_survey_coordinates_keep_their_shape(load, write, place, size):
    tile = np.multiply(SQUARE, size) + place
    model = load(write(tile, [[0, 1, 2, 3]]))
    assert_allclose(model.pose().vertices(0), tile, rtol=0, atol=1e-6 * size)
    assert model.warnings == ()


@each_writer
def test_ordinary_coordinates_stay_as_the_file_has_them(load, write):
    model = load(write(np.multiply(SQUARE, 1.1) + 30, [[0, 1, 2, 3]]))
    assert model.nodes[0].translation == (0, 0, 0)


def test_a_stray_point_at_the_origin_does_not_spoil_a_scan(load):
    scan = np.random.default_rng(0).random((50, 3)) + (500_000, 5_400_000, 300)
    assert_allclose(corners(load(obj([(0, 0, 0), *scan], [])))[1:], scan, rtol=0, atol=1e-6)


def test_small_pieces_that_lie_far_apart_are_warned_of(load):
    tile = np.multiply(SQUARE, 0.15)
    model = load(obj([*tile, *tile + 5_400_000.06], [range(4), range(4, 8)]))
    assert "too wide for its detail" in model.warnings[0]


@pytest.mark.parametrize("encoding", ["ascii", "binary_big_endian"])
def test_ply_faces_strips_and_edges(load, encoding):
    model = load(odd_ply(encoding))
    faces, strips, edges = (part.primitive.mesh for part in model.parts)
    assert faces.colors[faces.indices[::3]].tolist() == [[1, 0, 0]] * 4 + [[0, 1, 0]]
    assert faces.uvs[faces.indices[-3:]].tolist() == [[0, 1], [1, 1], [1, 0]]
    assert strips.indices.tolist() == [0, 1, 5, 5, 1, 2, 2, 3, 4]
    assert (edges.topology, edges.indices.tolist(), model.warnings) == ("lines", [0, 4], ())


def test_obj_uvs_of_one_two_or_three_numbers(load):
    model = load("v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5\nvt 0.25 0.25\nvt 0.5 0.5 9\nf 1/1 2/2 3/3")
    assert model.parts[0].primitive.mesh.uvs.tolist() == [[0.5, 1], [0.25, 0.75], [0.5, 0.5]]


def test_mtl_fills_the_metallic_roughness_model(load, tmp_path):
    (tmp_path / "wall_normal.png").write_bytes(image_bytes())
    (tmp_path / "a.mtl").write_text(
        "newmtl a\nPm 1\nPr 0.25\nKe 0 3 0\nmap_Bump -bm 1 wall_normal.png"
    )
    model = load("mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1")
    material = model.parts[0].primitive.material
    assert (material.metallic, material.roughness, material.emissive) == (1, 0.25, (0, 3, 0))
    assert material.normal_texture.image == image_bytes()


@pytest.mark.parametrize("expect_integers", [False, True])
def test_number_rows_equal_a_plain_parse(monkeypatch, expect_integers):
    monkeypatch.setattr(number_rows, "_BLOCK_SIZE", 16)
    words = [
        "1",
        "-20",
        "007",
        "2.5",
        "1e3",
        "+4",
        "-",
        "1-2",
        "--1",
        "1.2.3",
        "x",
        "3x",
        "nan",
        "0x10",
    ]

    def number(word):
        try:
            return float(word)
        except ValueError:
            return np.nan

    for seed in range(300):
        rng = random.Random(seed)
        rows = [rng.choices(words, [20, 20, *[1] * 12], k=rng.randrange(5)) for _ in range(6)]
        text = "".join(rng.choice([" ", "\t", "  "]).join(row) + "\n" for row in rows)
        parsed = NumberRows.parse(text.encode(), expect_integers=expect_integers)
        assert parsed.lengths.tolist() == [len(row) for row in rows]
        assert_array_equal(parsed.values, [number(word) for row in rows for word in row])


@pytest.mark.parametrize("value_count", [1, 3, 500])
def test_welding_keeps_the_data_of_every_corner(value_count):
    rng = np.random.default_rng(0)
    vertices, rows = rng.integers(9, size=400), rng.integers(value_count, size=(400, 2))
    kept, indices = weld(vertices, [rows[:, :1], rows[:, 1]])
    assert_array_equal(vertices[kept][indices], vertices)
    assert_array_equal(rows[kept][indices], rows)
    if value_count < 500:
        assert len(kept) == len(np.unique(np.column_stack((vertices, rows)), axis=0))
