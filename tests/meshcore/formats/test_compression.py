"""Draco and meshopt, and life without the `formats` extra."""

import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from meshcore.formats import readable_suffixes
from tests.meshcore.formats import samples
from tests.meshcore.formats.samples import corners, draco_gltf, meshopt_gltf
from tests.support.gltf import COMPONENT_TYPES, data_uri
from tests.support.rigs import CUBE, CUBE_INDICES


@pytest.fixture
def without_extra(monkeypatch):
    """Call it once the test's file is built."""

    def remove():
        for name in ("DracoPy", "meshopt", "mapbox_earcut", "ufbx"):
            monkeypatch.setitem(sys.modules, name, None)

    return remove


@pytest.mark.parametrize(
    "options", [{}, {"preserve_order": True}, {"create_metadata": True}, {"quantization_bits": 8}]
)
def test_a_skinned_draco_mesh_loads_without_false_faults(load, options):
    vertices = CUBE * [1, 0.377, 0.211]
    model = load(draco_gltf(vertices, **options))
    box = model.rest_bounds
    assert_allclose([box.center, box.size], [[0, 0, 5], [1, 0.377, 0.211]], atol=4e-3)
    assert model.parts[0].primitive.mesh.triangle_count == 12
    assert model.faults == ()


@pytest.mark.parametrize("length", [1, 8, 12, 20, -5])
def test_truncated_draco(refusal, length):
    message = refusal(draco_gltf(damage=lambda stream: stream[:length]))
    assert message.startswith("meshes[0].primitives[0]: its Draco data is corrupt")


def test_a_draco_header_cannot_claim_gigabytes(refusal):
    huge = b"\xff\xff\xff\xff\x07"
    assert "over the limit" in refusal(draco_gltf(damage=lambda s: s[:12] + huge + s[13:]))


@pytest.mark.parametrize("extension", ["EXT_meshopt_compression", "KHR_meshopt_compression"])
@pytest.mark.parametrize("mode", ["TRIANGLES", "INDICES"])
def test_meshopt(load, extension, mode):
    triangles = np.reshape(corners(load(meshopt_gltf(extension, mode))), (-1, 3, 3))
    # The codec may rotate a triangle's corners.
    assert_allclose(triangles.sum(axis=1), CUBE[CUBE_INDICES].sum(axis=1))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"byteLength": 20}, "corrupt"),
        ({"filter": "SEPIA"}, "corrupt"),
        ({"count": 2**31}, "over the limit"),
    ],
)
def test_bad_meshopt(refusal, change, cause):
    gltf = meshopt_gltf()
    gltf["bufferViews"][0]["extensions"]["EXT_meshopt_compression"] |= change
    assert cause in refusal(gltf).partition("bufferViews[0]: ")[2]


@pytest.mark.parametrize(
    "build", [draco_gltf, meshopt_gltf, lambda: samples.rich_fbx().to_binary()]
)
def test_a_missing_extra_is_named(refusal, without_extra, build):
    content = build()
    without_extra()
    assert '`pip install ".[formats]"` in the project\'s folder' in refusal(content)


def test_an_uncompressed_fallback_needs_no_extra(load, without_extra):
    gltf = meshopt_gltf()
    gltf["buffers"][1]["uri"] = data_uri(gltf.binary)
    without_extra()
    assert corners(load(gltf)) == CUBE[CUBE_INDICES.ravel()].tolist()


def test_fbx_is_not_searched_for_without_the_extra(without_extra):
    assert ".fbx" in readable_suffixes()
    without_extra()
    assert readable_suffixes() == (".glb", ".gltf", ".obj", ".ply", ".stl", ".vrm")


def test_static_files_need_the_extra_only_for_concave_faces(load, without_extra):
    without_extra()
    for content in (samples.OBJ, samples.ply("ascii"), samples.binary_stl()):
        assert load(content).warnings == ()
    outline = "".join(f"v {x} {y} 0\n" for x, y in samples.ELL)
    assert "needs mapbox_earcut" in load(f"{outline}f 1 2 3 4 5 6").warnings[0]


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2"])
@pytest.mark.parametrize("is_normalized", [False, True])
def test_quantised_draco_positions_are_scaled_by_their_accessor(load, dtype, is_normalized):
    top = np.iinfo(dtype).max
    # The decoder gives integer positions as floats, which is what this stream holds.
    gltf = draco_gltf((CUBE + 0.5) * top)
    gltf["accessors"][0] |= {"componentType": COMPONENT_TYPES[dtype], "normalized": is_normalized}
    model = load(gltf)
    assert_allclose(model.rest_bounds.size, 1 if is_normalized else top, rtol=1e-3)
    assert model.faults == ()
