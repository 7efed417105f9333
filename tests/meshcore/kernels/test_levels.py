import math
from bisect import bisect_left

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from meshcore import kernels
from meshcore.kernels.levels import TOO_SMALL, Lens, LevelRules, choose_levels

pytestmark = pytest.mark.usefixtures("each_form")

KINDS = 5
INFINITY = 0x7FF << 52


def as_float(bits):
    return np.int64(bits).view(np.float64).item()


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
    choices, clearances = np.array(expected).T
    assert_array_equal(choose_levels(boxes.copy(), eye, lens, rules, kinds, last), choices)
    for own, error in (rules, 1e-12), (rules.in_float32(), 1e-4):
        for n in np.flatnonzero(np.isfinite(clearances) & (clearances > error)):
            for tolerance, choice in (
                (clearances[n] - error, choices[n]),
                (clearances[n] + error, 0),
            ):
                copy = boxes.astype(own.switches.dtype)
                assert choose_levels(copy, eye, lens, own, kinds, last, tolerance)[n] == choice


@settings(max_examples=100)
@given(st.integers(0, 2**32))
def test_a_box_alone_in_numpy_gets_the_same_bits_even_if_empty_or_a_point(seed):
    boxes, eye, lens, rules, kinds, last = some_case(seed, 20)
    boxes[:, 3], boxes[3:, 4] = np.nan, 0

    def together(n, tolerance):
        return choose_levels(boxes.copy(), eye, lens, rules, kinds, last, tolerance)[n]

    @kernels.using("numpy")
    def alone(n, tolerance):
        own = kinds[[n % len(kinds)]], None if last is None else last[[n]]
        return choose_levels(boxes[:, [n]].copy(), eye, lens, rules, *own, tolerance).item()

    for n in range(20):
        # The least tolerance that leaves no choice, found among the bit patterns of floats.
        least = bisect_left(
            range(1, INFINITY), True, key=lambda k, n=n: not together(n, as_float(k))
        )
        for tolerance in 0, as_float(least), as_float(min(least + 1, INFINITY - 1)):
            assert alone(n, tolerance) == together(n, tolerance)


@pytest.mark.parametrize("eye", [np.ones(3), np.zeros(3)])
def test_a_box_of_no_size_is_below_every_screen_size_even_at_the_eye(eye):
    switches = np.array([[[10, 1e9, np.inf]]] * 2)
    rules = LevelRules(switches, 3, np.ones(2, bool), np.array([np.inf, 1e9]))
    chosen = choose_levels(np.zeros((6, 2)), eye, Lens(1.0, 0.0), rules, np.arange(2))
    assert chosen.tolist() == [3, 3 + TOO_SMALL]
