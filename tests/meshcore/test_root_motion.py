import numpy as np
import pytest
from numpy.testing import assert_allclose

from meshcore import Model
from meshcore.animation.rig import Node
from meshcore.parts.part import Part
from tests.support import rigs

Z_UP = rigs.turn([1, 0, 0], -90)


def walker(*extra, interpolation="LINEAR", feet_parent=2):
    """Centimetres and Z up under the armature. The hips go 2 m along z, and rise 0.1 m midway."""
    keys = np.array([[0, 0, 100], [5, -100, 110], [0, -200, 100]], float)
    if interpolation == "CUBICSPLINE":
        keys = np.stack((keys * 0 + [9, -40, 3], keys, keys * 0 + [-7, -90, 5]), axis=1)
    nodes = [
        Node("armature", rotation=Z_UP, scale=(0.01, 0.01, 0.01)),
        Node("root", 0),
        Node("hips", 1, (0, 0, 100)),
        Node("spine", 2, (0, 0, 20)),
        Node("feet", feet_parent),
        Node("body"),
    ]
    skinned = rigs.primitive(joints=np.arange(8)[:, None] % 3, weights=[1])
    hips = rigs.track(2, "translation", [0, 1, 2], keys, interpolation)
    clips = [
        rigs.clip("walk", hips, *extra),
        rigs.clip("nod", rigs.track(3, "scale", [1], [[1] * 3])),
    ]
    return Model("walker", nodes, [Part("body", 5, skinned, skin=rigs.skin(2, 3, 4))], clips)


@pytest.mark.parametrize(
    ("start", "end", "options", "expected"),
    [
        (0, 2, {}, [0, 0, 2]),
        (0, 1, {}, [0.05, 0, 1]),
        (0, 1, {"vertical": True}, [0.05, 0.1, 1]),
        (1.5, 9, {}, [-0.025, 0, 0.5]),
        (1.5, 2.5, {"loop": True}, [0, 0, 1]),
        (0, 20, {"loop": True}, [0, 0, 20]),
        (0.5, -4.5, {"loop": True}, [0, 0, -5]),
        (0, 2, {"root": "root"}, [0, 0, 0]),
    ],
)
def test_root_motion_is_in_model_space_and_adds_up_across_loops(start, end, options, expected):
    assert_allclose(walker().root_motion("walk", start, end, **options), expected, atol=1e-12)


def test_arrays_of_times_give_a_displacement_each():
    moves = walker().root_motion("walk", 0, [2, 4, 6], loop=True)
    assert_allclose(moves, [[0, 0, 2], [0, 0, 4], [0, 0, 6]], atol=1e-12)


@pytest.mark.parametrize("vertical", [False, True])
@pytest.mark.parametrize(
    ("model", "tolerance"),
    [
        (walker(), 1e-12),
        (walker(interpolation="STEP"), 1e-12),
        (walker(interpolation="CUBICSPLINE"), 1e-12),
        (
            walker(rigs.track(4, "translation", [0, 2], [[0, 0, 0], [0, -200, 0]]), feet_parent=1),
            1e-12,
        ),
        (walker(rigs.track(0, "rotation", [0, 2], [Z_UP, [0, 0, 0, 1]])), 1e-4),
    ],
    ids=["linear", "step", "spline", "feet beside the hips", "turning armature"],
)
def test_in_place_plus_root_motion_is_the_clip(model, tolerance, vertical):
    still = model.in_place(vertical=vertical)
    for time in np.linspace(0, 2, 14):
        moved = still.pose(0, time).vertices(0) + model.root_motion(0, 0, time, vertical=vertical)
        assert_allclose(moved, model.pose(0, time).vertices(0), atol=tolerance)
        assert_allclose(still.root_motion(0, 0, time, root="hips"), 0, atol=tolerance)


def test_rigid_feet_beside_the_hips_stay_with_them_and_scenery_stays_put():
    steps = rigs.track(4, "translation", [0, 2], [[0, 0, 0], [0, -200, 0]])
    source = walker(steps, feet_parent=1)
    skinned = rigs.primitive(joints=np.arange(8)[:, None] % 2, weights=[1])
    parts = [
        Part("body", 5, skinned, skin=rigs.skin(2, 3, 4)),
        Part("shoes", 4, rigs.primitive()),
        Part("floor", 0, rigs.primitive()),
    ]
    still = Model("walker", source.nodes, parts, source.clips).in_place()
    for part in range(3):
        assert_allclose(still.pose(0, 2).vertices(part), still.pose().vertices(part), atol=1e-12)


def test_clips_that_go_nowhere_are_left_alone():
    model = walker()
    assert model.in_place().clips[1] is model.clips[1]
    assert not model.root_motion("nod", 0, 5, loop=True).any()
    assert not model.root_motion(None, 0, 5, loop=True).any()
    assert Model("nothing", [], []).in_place().clips == ()


def test_a_time_that_is_not_finite_is_refused():
    with pytest.raises(ValueError, match="end must be finite"):
        walker().root_motion(0, 0, np.nan)
