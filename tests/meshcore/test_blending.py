"""Batches of poses with layers over them, in both forms of the kernels."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from meshcore import Model
from meshcore.animation.blending import WHOLE_BODY, Layer
from meshcore.animation.rig import Node
from meshcore.geometry import boxes
from meshcore.kernels import using
from meshcore.model.model import REST
from meshcore.model.poses import Poses
from meshcore.parts.part import Part
from tests.support import rigs, slow_posing

pytestmark = pytest.mark.usefixtures("each_form")

seeds = st.integers(0, 10_000)
RESULTS = "state", "matrices", "part_boxes", "box"


def some_request(model, seed, count, layer_count=2):
    rng = np.random.default_rng(seed)

    def some_clips():
        clips = rng.integers(REST, len(model.clips), count)
        return clips, rng.random(count) * model.durations[clips]

    layers = [
        Layer(
            *some_clips(),
            rng.uniform(-0.2, 1.2, count).clip(0, 1),
            rng.integers(-4, len(model.nodes), count).clip(WHOLE_BODY),
        )
        for _ in range(layer_count)
    ]
    return *some_clips(), layers


def columns_of(request, columns):
    clips, times, layers = request
    return clips[columns], times[columns], [Layer(*(a[columns] for a in each)) for each in layers]


def or_none(index):
    return None if index < 0 else int(index)


@settings(max_examples=15)
@given(seeds)
def test_layers_match_the_specification_and_pose_blend(seed):
    model = rigs.random_model(seed, vertex_count=4)
    clips, times, layers = some_request(model, seed, 3)
    poses = model.poses(clips, times, layers)
    for n in range(3):
        channels = slow_posing.channels_at(model, or_none(clips[n]), times[n])
        pose = model.pose(or_none(clips[n]), times[n])
        for layer in layers:
            moment = or_none(layer.clips[n]), layer.times[n]
            mix = layer.weights[n], or_none(layer.under[n])
            other = slow_posing.channels_at(model, *moment)
            channels = slow_posing.blended(model, channels, other, *mix)
            pose = pose.blend(model.pose(*moment), *mix)
        for index, part in enumerate(model.parts):
            expected = slow_posing.posed_vertices(model, part, channels=channels)
            assert_allclose(poses.vertices(part)[n], expected, atol=1e-7)
            assert_allclose(pose.vertices(index), expected, atol=1e-7)


@settings(max_examples=50)
@given(seeds)
def test_boxes_hold_every_vertex_and_agree_with_numpy(seed):
    model = rigs.random_model(seed)
    request = some_request(model, seed, 20)
    poses = model.poses(*request)
    for part, part_box in zip(model.parts, poses.part_boxes, strict=True):
        vertices = poses.vertices(part).transpose(1, 2, 0)
        for low, high in (boxes.to_corners(part_box), boxes.to_corners(poses.box)):
            assert ((low <= vertices) & (vertices <= high)).all()
    with using("numpy"):
        expected = model.poses(*request)
    for name in RESULTS[1:]:
        assert_allclose(getattr(poses, name), getattr(expected, name), rtol=1e-10, atol=1e-10)


@settings(max_examples=20)
@given(seeds, st.sampled_from([1, 2, 6, 20]), st.sampled_from([0, 1, 3, 20]))
def test_a_pose_is_the_same_to_the_last_bit_in_any_batch(seed, joint_count, target_count):
    model = rigs.random_model(seed, joint_count, target_count=target_count)
    request = some_request(model, seed, 37)
    together = model.poses(*request)
    for columns in ([0], [36], [5, 3], range(1, 20)):
        alone = model.poses(*columns_of(request, list(columns)))
        for name in RESULTS:
            assert_array_equal(getattr(alone, name), getattr(together, name)[..., columns])
        for part in model.parts:
            assert_array_equal(alone.palette(part), together.palette(part)[columns])


@pytest.mark.parametrize("first", RESULTS)
def test_results_do_not_depend_on_the_order_they_are_asked_in(first):
    model = rigs.random_model(1)
    request = some_request(model, 1, 12_000)  # several blocks
    poses, expected = model.poses(*request), model.poses(*columns_of(request, slice(-9, None)))
    getattr(poses, first)
    for name in reversed(RESULTS):
        assert_array_equal(getattr(poses, name)[..., -9:], getattr(expected, name))


@pytest.mark.parametrize(
    "columns", [np.array([4, 0, 4]), slice(1, 4), np.empty(0, int), np.arange(5) > 2], ids=str
)
@pytest.mark.parametrize("known", ["model", *RESULTS])
def test_take_gives_those_columns(columns, known):
    model = rigs.random_model(2)
    poses = model.poses(*some_request(model, 2, 5))
    getattr(poses, known)
    taken = poses.take(columns)
    assert len(taken) == len(np.arange(5)[columns])
    for name in RESULTS:
        assert_array_equal(getattr(taken, name), getattr(poses, name)[..., columns])
    assert_array_equal(taken.palette(model.parts[0]), poses.palette(model.parts[0])[columns])


def test_take_recomputes_nothing(monkeypatch):
    model = rigs.random_model(2)
    poses = model.poses(*some_request(model, 2, 5))
    assert poses.box.shape == (6, 5)
    monkeypatch.setattr(poses._batch._layout, "run", None)
    taken = poses.take(np.array([3, 1]))
    assert [getattr(taken, name).shape[-1] for name in RESULTS] == [2] * 4


def test_a_weight_of_zero_and_a_mask_leave_the_rest_exactly_as_it_was():
    model = rigs.random_model(5)
    clips, times, prop = np.array([0, 0]), np.array([0.3, 0.3]), model.node_index("prop")
    layer = Layer(1 - clips, times, np.array([0, 0.5]), np.array([WHOLE_BODY, prop]))
    is_changed = model.poses(clips, times, [layer]).state != model.poses(clips, times).state
    assert not is_changed[:, 0].any()
    assert is_changed[model.rig.rows(prop, "weights"), 1].all()
    own_rows = {*model.rig.rows(prop, "weights"), *model.rig.rows(prop, "rotation")}
    assert set(np.flatnonzero(is_changed[:, 1])) <= own_rows


def test_layers_go_over_hand_set_states_as_over_clips():
    model = rigs.random_model(6)
    clips, times, layers = some_request(model, 6, 9)
    state = model.poses(clips, times).state.copy()
    poses = model.poses_from_states(state, layers)
    assert_array_equal(poses.box, model.poses(clips, times, layers).box)


def test_changing_the_inputs_afterwards_changes_nothing():
    model = rigs.random_model(7)
    clips, times, layers = some_request(model, 7, 9)
    expected, state = model.poses(clips, times, layers).box, model.poses(clips, times).state.copy()
    later = model.poses(clips, times, layers), model.poses_from_states(state, layers)
    for array in (clips, times, state, *layers[0]):
        array[:] = 0
    for poses in later:
        assert_array_equal(poses.box, expected)


@pytest.mark.parametrize("degrees", [1e-7, 1, 90, 179.999, 180, 181, 359])
@pytest.mark.parametrize("weight", [0.25, 1])
def test_a_blend_turns_at_an_even_rate_the_short_way(degrees, weight):
    model = rigs.skinned_cube(
        rigs.clip("", rigs.track(1, "rotation", [0], [rigs.turn([0, 0, 1], degrees)]))
    )
    poses = model.poses(REST, np.zeros(1), [Layer(0, 0.0, weight, WHOLE_BODY)])
    angle = np.radians(weight * (degrees if degrees <= 180 else degrees - 360))
    x_axis = poses.node_matrices([1])[0, 0, 0, :2]
    assert_allclose(x_axis, [np.cos(angle), np.sin(angle)], rtol=0, atol=2e-15)


def test_a_zero_quaternion_blends_as_no_rotation():
    keys = np.zeros((2, 3, 4))
    keys[:, 1, 2] = 1, -1  # the spline passes through zero halfway
    model = rigs.skinned_cube(rigs.clip("", rigs.track(1, "rotation", [0, 1], keys, "CUBICSPLINE")))
    layer = Layer(0, np.array([0, 0.5]), 0.5, WHOLE_BODY)
    x_axes = model.poses(0, np.array([0.5, 0]), [layer]).node_matrices([1])[:, 0, 0, :3]
    assert_allclose(np.abs(x_axes), [[0, 1, 0]] * 2, atol=1e-15)


def test_pinned_nodes_carry_those_beneath_them():
    nodes = [Node("a", None, (1, 0, 0)), Node("b", 0, (1, 0, 0)), Node("c", 1, (1, 0, 0))]
    model = Model("chain", nodes, [Part("tip", 2, rigs.primitive())])
    pinned = np.array([1]), np.vstack((np.eye(3), [0, 5, 0]))[None, ..., None]
    poses = Poses(model, model.rig.rest.repeat(2, axis=1), pinned=pinned)
    assert_allclose(poses.take(slice(1, 2)).box[:3].T, [[1, 5, 0]])
    assert poses.node_matrices([0, 1, 2])[1, :, 3, :2].tolist() == [[1, 0], [0, 5], [1, 5]]


@pytest.mark.parametrize(
    ("clip", "layers"),
    [
        (2, []),
        (-2, []),
        (0, [Layer(2, 0, 1, -1)]),
        (0, [Layer(0, 0, 1, 9)]),
        (0, [Layer(0, 0, 1, -2)]),
    ],
)
def test_a_clip_or_node_that_does_not_exist_is_an_error(clip, layers):
    with pytest.raises(IndexError, match="out of range"):
        _ = rigs.random_model(0).poses(clip, np.zeros(2), layers).box


def test_a_track_of_the_wrong_width_is_an_error():
    model = rigs.skinned_cube(rigs.clip("", rigs.track(1, "scale", [0, 1], [[1, 1], [2, 2]])))
    with pytest.raises(ValueError, match="scale track of node 1 has 2 keys of 3 numbers"):
        model.pose(0).bounds()
