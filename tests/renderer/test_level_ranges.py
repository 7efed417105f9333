"""The range that a survey is made for holds the viewpoint, and lasts when the path allows."""

import numpy as np
import pytest

from renderer import Camera
from renderer.levels.ranges import Trail
from renderer.levels.viewpoint import Viewpoint

STRIDE = 20


def at(x, fov=60, make=Camera.perspective):
    return Viewpoint(make((x, 0, 0), (x, 0, -1), fov), uses_sizes=True)


def trail_of(viewpoints):
    trail = Trail(STRIDE)
    for viewpoint in viewpoints:
        trail.add(viewpoint)
    return trail


@pytest.mark.parametrize("is_by_size", [False, True])
@pytest.mark.parametrize("start", [0, 1e15])
def test_every_range_covers_the_last_viewpoint(start, is_by_size):
    rng, trail, x, fov = np.random.default_rng(0), Trail(STRIDE), start, 60
    for _ in range(1000):
        x += rng.normal() * rng.choice([0, 1e-9, 0.1, 9])
        fov = np.clip(fov + rng.normal() * rng.choice([0, 1e-9, 0.1, 9]), 5, 150)
        trail.add(now := at(x, fov, rng.choice([Camera.perspective, Camera.orthographic])))
        for guess in trail.range_ahead, trail.range_around, trail.range_here:
            assert (within := guess(is_by_size)) is None or within.covers(now)


def test_a_walk_is_covered_far_ahead():
    within = trail_of([at(0), at(0.1)]).range_ahead(is_by_size=False)
    assert within.covers(at(5, fov=20))
    assert not within.covers(at(-1))


def test_a_slow_zoom_is_covered_ahead_for_its_own_kind_of_lens():
    within = trail_of([at(0, 60), at(0, 59.9)]).range_ahead(is_by_size=True)
    assert within.covers(at(0, 56))
    assert not within.covers(at(0, 61))
    assert not within.covers(at(0.1, 59))
    assert not within.covers(at(0, 59, Camera.orthographic))


def test_jumps_to_and_fro_are_covered_together():
    trail = trail_of([at(0, 55), at(30, 65)] * 4)
    assert trail.range_ahead(is_by_size=False) is None
    within = trail.range_around(is_by_size=True)
    assert all(within.covers(at(x, fov)) for x in (-3, 0, 15, 33) for fov in (54, 60, 66))


@pytest.mark.parametrize(
    "path",
    [[0] * 7 + [30], [0, 0, 0, 0, 30, 0, 30, 0], range(0, 40, 5), [0, 300] * 4, [0, 30] * 3],
    ids=["one cut", "two glances", "a fast flight", "far apart", "only just begun"],
)
def test_no_wide_range_is_made_where_it_would_not_last_or_not_pay(path):
    assert trail_of(map(at, path)).range_around(is_by_size=False) is None
