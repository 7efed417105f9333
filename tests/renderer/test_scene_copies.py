"""A copy of a scene could hold stale bounds, so only an empty one can be made."""

import copy
import pickle

import numpy as np
import pytest

from renderer import Camera, Scene, Sun
from tests.support.rigs import cube_mesh

CAMERA = Camera.perspective((0, 0, 5), (0, 0, 0))

pytestmark = pytest.mark.parametrize(
    "duplicate",
    [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))],
    ids=["deepcopy", "pickle"],
)


def test_a_scene_with_objects_is_refused_and_so_is_all_that_holds_it(duplicate):
    scene = Scene()
    thing, crowd = scene.add(cube_mesh()), scene.add_many(cube_mesh(), [np.eye(4)])
    for value in scene, thing, crowd, crowd[0], scene.cull(CAMERA):
        with pytest.raises(TypeError, match="add them to a new Scene"):
            duplicate(value)
    assert scene.cull(CAMERA).is_visible(thing)


def test_an_empty_scene_is_copied_with_its_sun_and_shares_nothing(duplicate):
    scene = Scene()
    scene.sun = Sun((0, -1, 0))
    scene.remove(scene.add(cube_mesh()))
    other = duplicate(scene)
    thing = other.add(cube_mesh())
    assert other.cull(CAMERA).is_visible(thing)
    assert repr(other.sun) == repr(scene.sun)
    assert len(scene) == 0
