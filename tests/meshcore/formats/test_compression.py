"""Draco and meshopt, and life without the `formats` extra."""

import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.meshcore.formats import samples
from tests.meshcore.formats.samples import corners, draco_gltf, meshopt_gltf
from tests.support.gltf import data_uri
from tests.support.rigs import CUBE, CUBE_INDICES


@pytest.fixture
def without_extra(monkeypatch):
    """Call it once the test's file is built."""

    def remove():
        for name in list(sys.modules):
            if name.startswith("trimesh."):
                monkeypatch.delitem(sys.modules, name)
        for name in ("DracoPy", "meshopt", "trimesh"):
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
    "build",
    [
        draco_gltf,
        meshopt_gltf,
        samples.binary_stl,
        lambda: samples.ply("ascii"),
        lambda: samples.OBJ,
    ],
    ids=["draco", "meshopt", "stl", "ply", "obj"],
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
