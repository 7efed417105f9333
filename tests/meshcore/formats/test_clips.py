import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.support.rigs import turn


def x_at(model, time):
    return model.pose(0, time).exact_bounds().center[0]


def test_a_spline_overshoots_its_keys(gltf, load):
    keys = np.zeros((2, 3, 3))
    keys[0, 2, 0], keys[1, 0, 0] = 8, -8
    gltf.animation("hop", (gltf.show(), "translation", [0, 1], keys, "CUBICSPLINE"))
    assert x_at(load(gltf), 0.5) == pytest.approx(2)


def test_a_repeated_key_time_is_a_jump(gltf, load):
    places = [[x, 0, 0] for x in (0, 1, 10, 11)]
    gltf.animation("cut", (gltf.show(), "translation", [0, 1, 1, 2], places))
    model = load(gltf)
    assert [x_at(model, time) for time in (0.5, 1, 1.5)] == [0.5, 10, 10.5]


def test_rotations_may_be_integers_or_of_any_length(gltf, load):
    quarter = turn([0, 0, 1], 90)
    node = gltf.show(rotation=quarter * 3)
    gltf.animation("hold", (node, "rotation", [0], [quarter]))
    packed = gltf.accessor([quarter * 20000], "i2", normalized=True)
    gltf["animations"][0]["samplers"][0]["output"] = packed
    model = load(gltf)
    for pose in (model.pose(), model.pose("hold")):
        assert_allclose(pose.node_matrix(node)[0], [0, 1, 0, 0], atol=1e-12)


@pytest.mark.parametrize(
    ("pointer", "values", "expected"),
    [
        ("/nodes/0/translation", [[0, 0, 0], [4, 0, 0]], [2, 0, 0]),
        ("/nodes/0/weights", [[0, 0], [1, 2]], [0.5, 1, 0]),
        ("/nodes/0/weights/1", [0, 6], [0, 3, 0]),
        ("/meshes/0/weights", [[0, 0], [2, 2]], [1, 1, 0]),
    ],
)
def test_animation_pointers(gltf, load, pointer, values, expected):
    gltf.show(gltf.primitive(targets=[[1, 0, 0], [0, 1, 0]]))
    gltf.animation("pointed", (None, pointer, [0, 1], values))
    assert load(gltf).pose(0, 0.5).exact_bounds().center.tolist() == expected


def test_a_pointer_to_a_material_is_a_warning(gltf, load):
    gltf.show()
    gltf.animation("fade", (None, "/materials/0/emissiveFactor", [0, 3], [[0, 0, 0], [1, 1, 1]]))
    model = load(gltf)
    assert (model.clips[0].tracks, model.clips[0].duration) == ((), 3)
    assert "'fade' also animates" in model.warnings[0]


def test_channels_that_can_move_nothing_are_dropped(gltf, load):
    node = gltf.show()
    gltf.animation("idle", (node, "weights", [0, 9], [0, 1]), (node, "scale", [9], [[2, 2, 2]]))
    del gltf["animations"][0]["channels"][1]["target"]["node"]
    clip = load(gltf).clips[0]
    assert (clip.tracks, clip.duration) == ((), 0)
