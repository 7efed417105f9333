"""Values that a program pickled under release 0.1.0 still open."""

import base64
import json
import pickle
from pathlib import Path

from numpy.testing import assert_allclose

from meshcore import Bounds, Frustum, Material, UpdateResult
from renderer import Camera, Sphere

PICKLES = json.loads(Path(__file__).with_name("pickles.json").read_text("utf-8"))


def stored(name):
    return pickle.loads(base64.b64decode(PICKLES[name]))


def test_plain_values():
    assert stored("bounds") == Bounds((0, 0, 0), (1, 2, 3))
    assert stored("result") is UpdateResult.APPLIED
    assert isinstance(stored("sphere"), Sphere)
    assert (stored("sphere").joint, stored("sphere").radius) == ("a", 1)


def test_a_material_gets_the_defaults_of_newer_fields():
    material = stored("material")
    texture = material.texture
    assert {material} == {Material((1, 0, 0), texture)}
    assert (texture.image, texture.nearest, texture.revision, texture.uv_set) == (b"x", True, 0, 0)


def test_a_camera_and_its_frustum():
    camera = Camera.perspective((1, 2, 3), (0, 0, 0))
    expected = camera.frustum.planes
    assert_allclose(stored("camera").frustum.planes, expected, atol=1e-9)
    # A stored frustum keeps its planes. A camera's own are padded for the GPU's depth clipping.
    unpadded = Frustum.from_matrix(camera.view_projection).planes
    assert_allclose(stored("frustum").planes, unpadded, atol=1e-9)
