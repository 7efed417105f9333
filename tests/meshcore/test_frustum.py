import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from meshcore import Bounds, Frustum
from renderer import Camera
from tests.support.slow_culling import corners_in_view, random_camera

seeds = st.integers(0, 100_000)
clip_coordinates = st.one_of(st.sampled_from([-1.0, 1.0]), st.floats(-1, 1))


@given(seeds, clip_coordinates, clip_coordinates, st.floats(-1, 0.999), st.floats(0, 3))
def test_a_box_with_a_point_in_view_is_never_culled(seed, x, y, z, size):
    rng = np.random.default_rng(seed)
    matrix = random_camera(rng).view_projection
    point = np.array([x, y, z, 1]) @ np.linalg.inv(matrix)
    point = point[:3] / point[3]
    box = Bounds(point - size * rng.random(3) - 1e-9, point + size * rng.random(3) + 1e-9)
    assert Frustum.from_matrix(matrix).intersects(box)


@given(seeds)
def test_the_batched_test_equals_the_corner_by_corner_one(seed):
    rng = np.random.default_rng(seed)
    matrix = random_camera(rng).view_projection
    mins = rng.normal(0, 30, (60, 3))
    maxs = mins + rng.exponential(5, (60, 3))
    corners = np.array([Bounds(*pair).corners() for pair in zip(mins, maxs, strict=True)])
    kept = Frustum.from_matrix(matrix).intersects_many(mins, maxs)
    assert kept.tolist() == corners_in_view(corners, matrix).tolist()


@pytest.mark.parametrize(
    ("center", "is_kept"),
    [
        ((0, 0, -5), True),
        ((0, 0, 5), False),
        ((0, 0, -10.4), True),
        ((0, 0, -10.6), False),
        ((5.5, 0, -5), True),
        ((6.5, 0, -5), False),
        ((0, -6.5, -5), False),
    ],
    ids=["ahead", "behind", "on far", "past far", "on right", "past right", "below"],
)
def test_each_side_of_a_right_angled_view(center, is_kept):
    camera = Camera.perspective((0, 0, 0), (0, 0, -1), fov=90, aspect=1, near=1, far=10)
    assert camera.frustum.intersects(Bounds(center, center).padded(0.5)) is is_kept


def test_a_box_around_the_whole_frustum_is_kept():
    frustum = Camera.perspective((0, 0, 0), (0, 0, -1), far=10).frustum
    assert frustum.intersects(Bounds([-1e3] * 3, [1e3] * 3))


def test_boxes_of_unknown_size_are_kept_and_empty_ones_are_not():
    frustum = Camera.perspective((0, 0, 0), (0, 0, -1)).frustum
    mins = [[-np.inf] * 3, [np.nan, 0, 0], [np.inf] * 3]
    maxs = [[np.inf] * 3, [1, 1, 1], [-np.inf] * 3]
    assert frustum.intersects_many(mins, maxs).tolist() == [True, True, False]
    assert not frustum.intersects(Bounds.empty())
    assert frustum.intersects_many([], []).shape == (0,)


def test_a_matrix_that_is_not_finite_is_refused():
    with pytest.raises(ValueError, match="view_projection must be finite"):
        Frustum.from_matrix(np.full((4, 4), np.nan))


@pytest.mark.parametrize("is_padded", [True, False])
def test_the_plane_slack_keeps_a_point_that_lies_exactly_on_a_plane(is_padded, monkeypatch):
    if not is_padded:
        monkeypatch.setattr("meshcore.geometry.frustum.PLANE_SLACK", 0.0)
    # The left plane is 3x + 7y + 11z + 13 = 0, and whole numbers lie on it without rounding.
    matrix = np.array([[3, 0, 0, 0], [7, 1e-3, 0, 0], [11, 0, 1e-3, 0], [12, 0, 0, 1]])
    grid = np.mgrid[-40:40, -40:40, -40:40].reshape(3, -1).T
    points = grid[grid @ (3, 7, 11) == -13]
    rows = np.vstack((points.T, np.zeros(points.T.shape)))  # boxes with no pad of their own
    assert Frustum.from_matrix(matrix).touches(rows).all() == is_padded
