import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from meshcore.kernels.levels import Lens, LevelRules, choose_levels
from meshcore.kernels.switches import (
    LEAF,
    PAST,
    SHORT,
    Margin,
    Surveyed,
    Watched,
    Zones,
    follow_switches,
    survey_switches,
)

pytestmark = pytest.mark.usefixtures("each_form")

KINDS = 4
WEIGHTS = np.float32([1, -2, 3, -1])
LENSES = [None, Lens(1.5, 0.0), Lens(1.5, 32.0)]
ZOOMS = [(lens, 0.1) for lens in LENSES[1:]]


def some_survey(rng, leaves):
    """Three switches, which the first kind lacks. Its zones are random, and not true."""
    shape = leaves, LEAF
    boxes = np.vstack((rng.normal(size=(3, *shape)) * 20, rng.uniform(0.1, 2, (3, *shape))))
    boxes[3:, rng.random(shape) < 0.1] = -1e30
    edges = np.sort(rng.uniform(5, 50, (3, KINDS, 2)))[..., ::-1] * (1, -1)
    edges[:, 0] = np.inf
    edges, kinds = edges.astype(np.float32, order="C"), rng.integers(KINDS, size=shape)
    ahead = np.array([pairs[kinds, rng.integers(2, size=shape)] for pairs in edges])
    slots, worths = rng.permutation(leaves * LEAF).reshape(shape), np.uint8([1, 1, 128])
    spheres = np.vstack((rng.normal(size=(3, leaves)) * 20, rng.uniform(0, 5, leaves)))
    spans = np.sort(rng.uniform(5, 60, (2, 3, leaves)), axis=0)
    sides = rng.choice(np.uint8([0, SHORT, PAST, SHORT | PAST]), (3, leaves))
    surveyed = Surveyed(boxes.astype(np.float32).reshape(6, -1), slots, kinds, edges, ahead, worths)
    return surveyed, Zones(spheres.astype(np.float32), spans.astype(np.float32), sides)


def plain_side(zones, number, leaf, eye, lens, margin):
    *center, radius = zones.spheres[:, leaf].tolist()
    start, end = zones.spans[:, number, leaf] * (lens.zoom if lens else 1)
    distance, radius = (
        (lens.standoff, 0) if lens and lens.standoff else (math.dist(center, eye), radius)
    )
    spread = radius + margin.metres + margin.share * (distance + radius)
    return SHORT * (distance + spread < start) + PAST * (distance - spread > end)


def plain_measure(box, eye, lens):
    """The box's distance, and the metres that an edge of 1 stands for."""
    center, half = box[:3], box[3:]
    if lens is None:
        return math.dist(np.clip(eye, center - half, center + half), eye), 1
    return lens.standoff or math.dist(center, eye), math.hypot(*half) * lens.zoom


@pytest.mark.parametrize(("lens", "share"), [*((each, 0) for each in LENSES), *ZOOMS])
@pytest.mark.parametrize(("leaves", "metres"), [(8, 0.01), (40, 3), (904, 40)])
def test_a_survey_applies_what_is_clearly_crossed_in_the_leaves_that_are_unsettled(
    leaves, metres, lens, share
):
    margin = Margin(metres, share)
    rng = np.random.default_rng(0)
    (surveyed, zones), eye = some_survey(rng, leaves), rng.normal(size=3)
    choices = np.full(leaves * LEAF, 60, np.uint8)

    ahead, sides, expected, near = surveyed.ahead.copy(), zones.sides.copy(), choices.tolist(), []
    for number, leaf in itertools.product(range(3), range(leaves)):
        sides[number, leaf] = side = plain_side(zones, number, leaf, eye, lens, margin)
        for lane in () if side & zones.sides[number, leaf] else range(LEAF):
            box = surveyed.boxes[:, leaf * LEAF + lane].astype(float)
            edge = ahead[number, leaf, lane]
            if box[3] < 0:
                continue
            distance, scale = plain_measure(box, eye, lens)
            lead = float(edge) * scale - math.copysign(distance, edge)
            if lead < -(metres + share * distance):
                pair = surveyed.edges[number, surveyed.kinds[leaf, lane]]
                ahead[number, leaf, lane] = pair[int(edge > 0)]
                worth = int(surveyed.worths[number])
                expected[surveyed.slots[leaf, lane]] += worth if edge > 0 else -worth
            elif lead <= metres + share * distance:
                near.append((number * leaves + leaf) * LEAF + lane)

    assert survey_switches(surveyed, zones, eye, lens, margin, choices).tolist() == near
    assert choices.tolist() == [choice % 256 for choice in expected]
    assert_array_equal(surveyed.ahead, ahead)
    assert_array_equal(zones.sides, sides)
    assert len(set(expected)) > 1


@pytest.mark.parametrize("each_form", ["numba"], indirect=True)
def test_compiled_code_writes_nothing_outside_its_arrays():
    surveyed, zones = some_survey(np.random.default_rng(0), 8)
    view, choices = (np.zeros(3), None, Margin(0.01)), np.ones(8 * LEAF, np.uint8)
    with pytest.raises(ValueError, match="do not fit"):
        survey_switches(surveyed._replace(slots=surveyed.slots[:4]), zones, *view, choices)
    with pytest.raises(IndexError, match="out of range"):
        survey_switches(surveyed, zones, *view, choices[:1])

    watched, view = some_watch(np.random.default_rng(0), 30), (WEIGHTS, 0.5, np.zeros(3), None)
    for name in Watched._fields:
        with pytest.raises(ValueError, match="do not fit"):
            follow_switches(watched._replace(**{name: getattr(watched, name)[1:]}), *view, choices)
    with pytest.raises(IndexError, match="out of range"):
        follow_switches(watched, *view, choices[:1])


def some_watch(rng, count):
    """Its sieve is random, and not true. It has whole numbers, whose sums are exact."""
    return Watched(
        sieve=rng.integers(-9, 10, (4, count)).astype(np.float32),
        limits=rng.normal(size=(count, 2)).astype(np.float32),
        edges=rng.uniform(5, 25, (count, 2)),
        boxes=np.vstack((rng.normal(size=(3, count)) * 10, rng.choice([0.0, 3], (3, count)))),
        is_beyond=rng.random(count) < 0.5,
        slots=rng.integers(8, size=count),
        worths=rng.choice(np.uint8([0, 1, 128]), count),
    )


@pytest.mark.parametrize("lens", LENSES)
@pytest.mark.parametrize("count", [1, 2, 8, 31, 70_000])
def test_what_the_sieve_lets_through_is_measured_and_applied(count, lens):
    rng = np.random.default_rng(count)
    watched, eye, choices = some_watch(rng, count), rng.normal(size=3), np.full(8, 60, np.uint8)

    sieve, is_beyond, expected = watched.sieve.copy(), watched.is_beyond.copy(), choices.tolist()
    for n in np.flatnonzero((WEIGHTS @ sieve > 0.5) != is_beyond):
        distance, scale = plain_measure(watched.boxes[:, n], eye, lens)
        was = int(is_beyond[n])
        is_beyond[n] = now = int(distance > watched.edges[n, was] * scale)
        sieve[-1, n] = watched.limits[n, now]
        expected[watched.slots[n]] += (now - was) * int(watched.worths[n])

    follow_switches(watched, WEIGHTS, 0.5, eye, lens, choices)
    assert choices.tolist() == [choice % 256 for choice in expected]
    assert_array_equal(watched.is_beyond, is_beyond)
    assert_array_equal(watched.sieve, sieve)


@settings(max_examples=100)
@given(st.integers(0, 2**32), st.sampled_from(LENSES))
def test_a_watched_box_changes_level_at_the_same_bit_as_any_other(seed, lens):
    rng, count = np.random.default_rng(seed), 9
    box, eye = np.append(rng.normal(size=3) * 9 + 20, rng.uniform(0.1, 3, 3)), rng.normal(size=3)
    distance, scale = plain_measure(box, eye, lens)
    edges = distance / scale + np.arange(-4, 5) * np.spacing(distance / scale)
    boxes, kinds = box[:, None].repeat(count, axis=1), np.arange(count)
    rules = LevelRules(edges.reshape(-1, 1, 1), 1, np.full(count, lens is not None), None)
    expected = choose_levels(boxes.copy(), eye, lens or Lens(1.0, 0.0), rules, kinds)

    choices = np.ones(count, np.uint8)
    watched = some_watch(rng, count)._replace(
        edges=edges.repeat(2).reshape(-1, 2), boxes=boxes, slots=kinds, worths=choices.copy()
    )
    watched.is_beyond[:] = False
    follow_switches(watched, WEIGHTS, -math.inf, eye, lens, choices)
    assert choices.tolist() == expected.tolist()
    assert set(choices) == {1, 2}
