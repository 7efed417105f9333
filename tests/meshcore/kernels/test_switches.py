import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from meshcore.kernels.levels import Lens
from meshcore.kernels.switches import (
    LEAF,
    PAST,
    SHORT,
    Surveyed,
    Watched,
    Zones,
    follow_switches,
    survey_switches,
)

pytestmark = pytest.mark.usefixtures("each_form")

KINDS = 4
LENSES = [None, Lens(1.5, 0.0), Lens(1.5, 32.0)]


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
    return SHORT * (distance + radius + margin < start) + PAST * (distance - radius - margin > end)


def plain_lead(box, edge, eye, lens):
    center, half = box[:3], box[3:]
    if lens is None:
        beyond = math.dist(np.clip(eye, center - half, center + half), eye) - abs(edge)
    else:
        distance = lens.standoff or math.dist(center, eye)
        beyond = distance - abs(edge) * math.hypot(*half) * lens.zoom
    return -beyond if edge > 0 else beyond


@pytest.mark.parametrize("lens", LENSES)
@pytest.mark.parametrize(("leaves", "margin"), [(8, 0.01), (40, 3), (904, 40)])
def test_a_survey_applies_what_is_clearly_crossed_in_the_leaves_that_are_unsettled(
    leaves, margin, lens
):
    rng = np.random.default_rng(0)
    (surveyed, zones), eye = some_survey(rng, leaves), rng.normal(size=3)
    choices = np.full(leaves * LEAF, 60, np.uint8)

    ahead, sides, expected, near = surveyed.ahead.copy(), zones.sides.copy(), choices.tolist(), []
    for number, leaf in itertools.product(range(3), range(leaves)):
        sides[number, leaf] = side = plain_side(zones, number, leaf, eye, lens, margin)
        for lane in () if side & zones.sides[number, leaf] else range(LEAF):
            box = surveyed.boxes[:, leaf * LEAF + lane].astype(float)
            edge = ahead[number, leaf, lane]
            lead = plain_lead(box, float(edge), eye, lens) if box[3] >= 0 else math.inf
            if lead < -margin:
                pair = surveyed.edges[number, surveyed.kinds[leaf, lane]]
                ahead[number, leaf, lane] = pair[int(edge > 0)]
                worth = int(surveyed.worths[number])
                expected[surveyed.slots[leaf, lane]] += worth if edge > 0 else -worth
            elif lead <= margin:
                near.append((number * leaves + leaf) * LEAF + lane)

    assert survey_switches(surveyed, zones, eye, lens, margin, choices).tolist() == near
    assert choices.tolist() == [choice % 256 for choice in expected]
    assert_array_equal(surveyed.ahead, ahead)
    assert_array_equal(zones.sides, sides)
    assert len(set(expected)) > 1


@pytest.mark.parametrize("each_form", ["numba"], indirect=True)
def test_compiled_code_writes_nothing_outside_its_arrays():
    surveyed, zones = some_survey(np.random.default_rng(0), 8)
    view, choices = (np.zeros(3), None, 0.01), np.ones(8 * LEAF, np.uint8)
    with pytest.raises(ValueError, match="do not fit"):
        survey_switches(surveyed._replace(slots=surveyed.slots[:4]), zones, *view, choices)
    with pytest.raises(IndexError, match="out of range"):
        survey_switches(surveyed, zones, *view, choices[:1])


@settings(max_examples=100)
@given(st.integers(0, 2**32), st.integers(0, 30), st.sampled_from([1e-9, 30]))
def test_crossed_switches_are_applied_unless_one_is_too_close_to_call(seed, count, tolerance):
    rng = np.random.default_rng(seed)
    boxes = np.vstack((rng.normal(size=(3, 30)) * 10, rng.choice([0.0, 3], (3, 30))))
    inward, outward = np.sort(rng.uniform(5, 25, (2, 30)), axis=0)
    sides = rng.choice([-1.0, 1], 30)
    slots, eye = rng.integers(8, size=30), rng.normal(size=3)
    steps, choices = rng.choice(np.uint8([1, 255, 128]), 30), np.full(8, 60, np.uint8)

    leads = {}
    for n, box in enumerate(boxes.T[:count]):
        gap = math.dist(np.clip(eye, box[:3] - box[3:], box[:3] + box[3:]), eye)
        leads[n] = gap**2 - inward[n] ** 2 if sides[n] > 0 else outward[n] ** 2 - gap**2
    crossed = [n for n, lead in leads.items() if lead <= tolerance]
    is_sure = all(leads[n] < -tolerance for n in crossed)
    expected = choices.tolist(), sides.tolist(), steps.tolist()
    for n in crossed if is_sure else ():
        expected[0][slots[n]] = (expected[0][slots[n]] + int(steps[n])) % 256
        expected[1][n], expected[2][n] = -sides[n], 256 - int(steps[n])

    bands = (outward**2 + inward**2) / 2, (outward**2 - inward**2) / 2
    watched = Watched(boxes, *bands, sides, slots, steps, float(tolerance))
    assert follow_switches(watched, count, eye, choices).tolist() == ([] if is_sure else crossed)
    assert (choices.tolist(), sides.tolist(), steps.tolist()) == expected
