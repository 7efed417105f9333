import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from meshcore import kernels
from meshcore.kernels.levels import (
    TOO_SMALL,
    Lens,
    LevelRules,
    Watched,
    choose_levels,
    follow_switches,
)

pytestmark = pytest.mark.usefixtures("each_form")

KINDS = 5


def some_case(seed, size):
    rng = np.random.default_rng(seed)
    boxes = np.vstack((rng.normal(size=(3, size)) * 20, rng.uniform(0.1, 4, (3, size))))
    count = int(rng.integers(4))
    switches = np.sort(rng.uniform(1, 60, (KINDS, 5, 4)))
    switches[:, :, count:] = switches[0, :, 1:] = np.inf
    is_by_size = [None, np.ones(KINDS, bool), rng.random(KINDS) < 0.5][rng.integers(3)]
    vanishing = [None, rng.choice([np.inf, 5, 10], KINDS)][rng.integers(2)]
    rules = LevelRules(switches, count, is_by_size, vanishing)
    lens = Lens(rng.uniform(0.5, 2), rng.choice([0.0, 32.0]))
    kinds = rng.integers(KINDS, size=rng.choice([1, size]))
    last = [None, rng.integers(5, size=size, dtype=np.uint8)][rng.integers(2)]
    return boxes, rng.normal(size=3), lens, rules, kinds, last


def plain_choice(box, eye, lens, rules, kind, last):
    center, half = box[:3], box[3:]
    distance = lens.standoff or math.dist(center, eye)
    size = math.hypot(*half) * lens.zoom / distance
    switches = rules.switches[kind, last, : rules.switch_count]
    if rules.is_by_size is not None and rules.is_by_size[kind]:
        level, gaps = sum(size < 1 / switches), [abs(distance * (1 - s * size)) for s in switches]
    else:
        gap = math.dist(np.clip(eye, center - half, center + half), eye)
        level, gaps = sum(gap > switches), [abs(gap - s) for s in switches]
    if rules.vanishing is not None:
        level += TOO_SMALL * (size < 1 / rules.vanishing[kind])
        gaps.append(abs(distance * (1 - rules.vanishing[kind] * size)))
    return level + 1, min(gaps, default=np.inf)


@settings(max_examples=150)
@given(st.integers(0, 2**32), st.integers(1, 40))
def test_each_box_gets_what_the_plain_rule_gives_it(seed, size):
    boxes, eye, lens, rules, kinds, last = some_case(seed, size)
    expected = [
        plain_choice(box, eye, lens, rules, kinds[n % len(kinds)], 0 if last is None else last[n])
        for n, box in enumerate(boxes.T)
    ]
    choices, clearances = zip(*expected, strict=True)
    rough = choose_levels(boxes.astype(np.float32), eye, lens, rules.in_float32(), kinds, last)
    assert_allclose(rough.clearances, clearances, 0, 1e-4)
    chosen = choose_levels(boxes, eye, lens, rules, kinds, last)
    assert_array_equal(chosen.choices, choices)
    assert_allclose(chosen.clearances, clearances, 0, 1e-12)


@settings(max_examples=100)
@given(st.integers(0, 2**32))
def test_a_box_alone_in_numpy_gets_the_same_bits_even_if_empty_or_a_point(seed):
    boxes, eye, lens, rules, kinds, last = some_case(seed, 20)
    boxes[:, 3], boxes[3:, 4] = np.nan, 0
    together = choose_levels(boxes.copy(), eye, lens, rules, kinds, last)
    for n in range(20):
        own = kinds[[n % len(kinds)]], None if last is None else last[[n]]
        with kernels.using("numpy"):
            alone = choose_levels(boxes[:, [n]].copy(), eye, lens, rules, *own)
        assert [each.item() for each in alone] == [each[n] for each in together]


@pytest.mark.parametrize("eye", [np.ones(3), np.zeros(3)])
def test_a_box_of_no_size_is_below_every_screen_size_even_at_the_eye(eye):
    switches = np.array([[[10, 1e9, np.inf]]] * 2)
    rules = LevelRules(switches, 3, np.ones(2, bool), np.array([np.inf, 1e9]))
    chosen = choose_levels(np.zeros((6, 2)), eye, Lens(1.0, 0.0), rules, np.arange(2))
    assert chosen.choices.tolist() == [3, 3 + TOO_SMALL]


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
