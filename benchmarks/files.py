"""Loading large files, against trimesh and against the cost of starting Python."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.fbx_files import Curve, Fbx
from benchmarks.results import Row, Unavailable, require_same_work
from benchmarks.timing import interleaved, timed
from meshcore import compose, load_model
from meshcore.arrays import Floats, Ints

_FACE_COUNT = 1_000_000
#: As on a Mixamo character, whose clips are keyed on every frame.
_VERTEX_COUNT, _JOINT_COUNT, _FRAME_COUNT = 25_000, 65, 120


def text_files() -> Iterator[Row]:
    vertices, triangles = _million_triangles()
    yield _against_trimesh("OBJ", ".obj", _obj(vertices, triangles))
    yield _against_trimesh("OBJ with UVs and normals", ".obj", _shaded_obj(vertices, triangles))


def binary_files() -> Iterator[Row]:
    vertices, triangles = _million_triangles()
    quads = _terrain(round(_FACE_COUNT**0.5) + 1)
    yield _against_trimesh("binary PLY", ".ply", _ply(vertices, triangles), turns=15)
    yield _against_trimesh("binary PLY, as quads", ".ply", _ply(*quads), turns=15)
    yield _against_trimesh("binary STL", ".stl", _stl(vertices, triangles), turns=9)


def fbx_character() -> Iterator[Row]:
    if not find_spec("ufbx"):
        raise Unavailable("it needs ufbx, from the `formats` extra")
    command = [sys.executable, "-c", "import numpy, ufbx"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "character.fbx")
        path.write_bytes(character().to_binary())
        loading = timed(lambda _: load_model(path))
        starting = timed(lambda _: subprocess.run(command, check=True))
        ours, theirs = interleaved(loading, starting, turns=9, steps=1)
    work = f"Load an FBX character, {_VERTEX_COUNT:,} vertices"
    yield Row(work, ours, "starting Python with NumPy and ufbx", theirs, "cost", 2)


def _against_trimesh(kind: str, suffix: str, data: bytes, turns: int = 2) -> Row:
    """By its quickest route: no welding or repair, and not `load_mesh`, which makes a copy."""
    if not find_spec("trimesh"):
        raise Unavailable("it needs trimesh, from the `bench` extra")
    import trimesh

    counts: dict[str, int] = {}

    def ours(_: int) -> None:
        counts["ours"] = sum(part.primitive.mesh.triangle_count for part in load_model(path).parts)

    def theirs(_: int) -> None:
        mesh = trimesh.load(path, process=False)
        assert isinstance(mesh, trimesh.Trimesh)
        counts["theirs"] = len(mesh.faces)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"terrain{suffix}")
        path.write_bytes(data)
        seconds = interleaved(timed(ours), timed(theirs), turns=turns, steps=1)
    require_same_work("triangle counts", counts["ours"], counts["theirs"], 0)
    return Row(f"Load 1M faces of {kind}", seconds[0], "trimesh", seconds[1], "cost", 1.5)


def character() -> Fbx:
    """A sheet with normals and UVs, four weights a vertex, and a clip that turns every joint."""
    rng, fbx = np.random.default_rng(0), Fbx()
    vertices, quads = _terrain(round(_VERTEX_COUNT**0.5) + 1)
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    normals = rng.normal(size=vertices.shape)[triangles]
    uvs = vertices[triangles][..., ::2]
    mesh = fbx.mesh([fbx.node("Body")], vertices, triangles.tolist(), normals=normals, uvs=uvs)
    joints = [fbx.node("mixamorig:Hips")]
    for index in range(1, _JOINT_COUNT):
        joints.append(fbx.node(f"mixamorig:Joint{index}", joints[max(index - 5, 0)]))
    weights = np.zeros((len(vertices), _JOINT_COUNT))
    chosen = rng.integers(_JOINT_COUNT, size=(len(vertices), 4))
    np.put_along_axis(weights, chosen, rng.random(chosen.shape), axis=1)
    fbx.skin(mesh, joints, weights, compose(np.zeros((_JOINT_COUNT, 3))))
    times = np.arange(_FRAME_COUNT) / 30
    curves: list[Curve] = [
        (joint, slot, times, rng.random((_FRAME_COUNT, 3)))
        for joint in joints
        for slot in ("Lcl Rotation", "Lcl Translation")
    ]
    fbx.stack("mixamo.com", *curves)
    return fbx


def _terrain(side: int) -> tuple[Floats, Ints]:
    x, z = np.mgrid[:side, :side].reshape(2, -1) / side
    vertices = np.column_stack((x, np.sin(9 * x) * np.cos(7 * z) / 10, z))
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    return vertices, corners + (0, 1, side + 1, side)


def _million_triangles() -> tuple[Floats, Ints]:
    vertices, quads = _terrain(round((_FACE_COUNT / 2) ** 0.5) + 2)
    return vertices, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _lines(template: str, rows: Floats | Ints) -> bytes:
    return (template * len(rows) % tuple(rows.ravel().tolist())).encode()


def _obj(vertices: Floats, faces: Ints) -> bytes:
    return _lines("v %.6f %.6f %.6f\n", vertices) + _lines("f %d %d %d\n", faces + 1)


def _shaded_obj(vertices: Floats, faces: Ints) -> bytes:
    return (
        _lines("v %.6f %.6f %.6f\n", vertices)
        + _lines("vt %.6f %.6f\n", vertices[:, ::2])
        + _lines("vn %.4f 1.0000 %.4f\n", vertices[:, ::2])
        + _lines("f %d/%d/%d %d/%d/%d %d/%d/%d\n", np.repeat(faces + 1, 3, axis=1))
    )


def _ply(vertices: Floats, faces: Ints) -> bytes:
    header = (
        f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    rows = np.empty(len(faces), [("size", "u1"), ("corners", "<i4", faces.shape[1])])
    rows["size"], rows["corners"] = faces.shape[1], faces
    return header.encode() + vertices.astype("<f4").tobytes() + rows.tobytes()


def _stl(vertices: Floats, faces: Ints) -> bytes:
    rows = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("code", "<u2")])
    rows["corners"] = vertices[faces]
    return bytes(80) + len(faces).to_bytes(4, "little") + rows.tobytes()


TOPIC = "Loading files"
BENCHMARKS = {"text-files": text_files, "binary-files": binary_files, "fbx": fbx_character}
