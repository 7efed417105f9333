"""Where the props go."""

from collections.abc import Iterator, Sequence

import numpy as np

from app.demos.city import plan, props
from app.demos.city.plan import around
from app.demos.city.props import Prop
from app.demos.shapes import yaw_quaternions
from meshcore import compose
from meshcore.arrays import Floats

#: A prop, and the (N, 4, 4) transforms of its copies.
Placing = tuple[Prop, Floats]

_SQUARE = np.array([(0, plan.KERB_HEIGHT, 0)])


def furnish(blocks: Floats, random: np.random.Generator) -> Iterator[Placing]:
    """The streets around `blocks`, which is (N, 3), and the square."""
    pavements, line = blocks + _SQUARE, plan.FURNITURE_LINE

    def some(transforms: Floats, share: float) -> Floats:
        return transforms[random.random(len(transforms)) < share]

    trees = np.concatenate(
        (
            some(around(pavements, [-10, 10], line), 0.85),
            some(around(pavements, [3.0], 4.0), 0.4),
            around(_SQUARE, [-20.5, -13, 13], 20.5),
        )
    )
    turns = yaw_quaternions(random.uniform(0, 2 * np.pi, len(trees)))
    trees = compose((0, 0, 0), turns, random.uniform(0.8, 1.15, (len(trees), 1))) @ trees
    yield from _shared_out([props.tree(leaves, random) for leaves in props.LEAVES], trees, random)

    # The square's first side, where the camera stands, has no lamps.
    lamps = around(pavements, [-17.5, 0], line), around(_SQUARE, [-6.5, 6.5], 17.5)[2:]
    yield props.lamp(), np.concatenate(lamps)
    benches = some(around(pavements, [5.0], line, 180), 0.4), around(_SQUARE, [-10, 10], 18, 180)
    yield props.bench(), np.concatenate(benches)
    pots = some(around(pavements, [-4.0], line), 0.4), around(_SQUARE, [-12, -8, 8, 12], 18)
    yield from _shared_out([*map(props.planter, props.CLOTHS[::2])], np.concatenate(pots), random)
    parked = some(around(blocks, [-13, -7, 1, 7, 13], plan.PARKING_LANE, -90), 0.29)
    cars = [props.car(paint, n % 3 == 0) for n, paint in enumerate(props.CAR_PAINTS)]
    yield from _shared_out(cars, parked, random)

    yield props.fountain(), compose(_SQUARE)
    tables = np.concatenate((around(_SQUARE, [-16.5, 12.5], 15.5), around(_SQUARE, [-11.0], 13.8)))
    yield from _shared_out([*map(props.parasol, props.CLOTHS)], tables, random)
    nearby = blocks[(np.abs(blocks[:, 0]) < plan.PITCH) & (blocks[:, 0] < 0)] + (0, 8.5, 0)
    strings = around(nearby, [-17, 0, 17], plan.BUILDING_LINE).reshape(-1, 4, 3, 4, 4)[:, 1]
    yield props.bunting(plan.PITCH - 2 * plan.BUILDING_LINE), strings.reshape(-1, 4, 4)


def _shared_out(
    kinds: Sequence[Prop], transforms: Floats, random: np.random.Generator
) -> Iterator[Placing]:
    chosen = random.integers(len(kinds), size=len(transforms))
    return ((prop, transforms[chosen == number]) for number, prop in enumerate(kinds))
