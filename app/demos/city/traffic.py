"""What moves: foxes that walk and pause, and cars. Each is a function of the time alone."""

from typing import NamedTuple

import numpy as np

from app.demos.city import plan
from app.demos.foxes import fox_levels
from app.demos.shapes import yaw_quaternions
from meshcore import compose
from meshcore.arrays import Floats
from renderer import Crowd

_GOLDEN_RATIO = (1 + 5**0.5) / 2  # Its multiples spread evenly, and never bunch.
_CAR_SPEED = 5.0  # metres a second
#: A fox's pace through one stroll, by share of the stroll: it walks, slows, stands and sets off.
_PACE = (0.0, 0.6, 0.66, 0.94, 1.0), (1.0, 1.0, 0.0, 0.0, 1.0)
_SHARES = np.linspace(0, 1, 501)
#: The integral of the pace: how much of the stroll so far has been spent walking.
_WALKED = np.concatenate(([0], np.interp(_SHARES[1:] - 0.001, *_PACE).cumsum() / 500))


class Routes(NamedTuple):
    """N closed paths, each a square with rounded corners. With the widest rounding, a circle."""

    centers: Floats  # (N, 3)
    #: From the centre to a side, in metres.
    reach: Floats
    corner_radius: Floats
    #: 1 for anticlockwise as seen from above, and -1 for clockwise.
    direction: Floats
    #: Where on the path each starts, as a share of its length.
    start: Floats

    def transforms(self, metres: float | Floats) -> Floats:
        """(N, 4, 4): the place after travelling so far, with +Z facing forward."""
        radius = self.corner_radius
        straight, arc = 2 * (self.reach - radius), radius * np.pi / 2
        travelled = self.start * 4 * (straight + arc) + self.direction * metres
        side, along = np.divmod(travelled, straight + arc)
        turn = np.maximum(along - straight, 0) / radius
        # On the side at +Z, which runs toward +X. `side` quarter turns then carry it into place.
        x = np.minimum(along, straight) - straight / 2 + radius * np.sin(turn)
        z = straight / 2 + radius * np.cos(turn)
        cos, sin = np.cos(side * np.pi / 2), np.sin(side * np.pi / 2)
        places = self.centers + np.stack((x * cos + z * sin, 0 * x, z * cos - x * sin), axis=1)
        return compose(places, yaw_quaternions(turn + (side + self.direction) * np.pi / 2))


class Walkers:
    """Foxes on the pavements nearest the square, and in rings around its fountain."""

    def __init__(self, blocks: Floats, random: np.random.Generator) -> None:
        nearest = blocks[np.linalg.norm(blocks, axis=1).argsort(kind="stable")]
        homes = np.concatenate((nearest[:8].repeat(14, axis=0), nearest[8:].repeat(2, axis=0)))
        rings = np.arange(4.5, 13.5, 1.0).repeat(3)
        way = random.choice((-1.0, 1.0), len(homes))
        count = len(rings) + len(homes)
        self._routes = Routes(
            np.concatenate((np.zeros((len(rings), 3)), homes)) + (0, plan.KERB_HEIGHT, 0),
            np.concatenate((rings, plan.FOOTWAY + 0.4 * way)),
            np.concatenate((rings, np.full(len(homes), 1.5))),
            np.concatenate((np.resize(np.repeat((1.0, -1.0), 3), len(rings)), way)),
            np.arange(count, dtype=np.float64) * _GOLDEN_RATIO % 1,
        )
        self._stroll_seconds = random.uniform(9, 14, count)
        self._head_start = random.random(count)

        fox = fox_levels()[0]
        self.model = fox.in_place()
        self._speed = float(fox.root_motion("walk", 0, 1, loop=True)[2])
        pastimes = [fox.clip_index(name) for name in ("idle", "puff")]
        self._pastimes = random.choice(pastimes, count, p=(0.8, 0.2))

    def __len__(self) -> int:
        return len(self._pastimes)

    def animate(self, crowd: Crowd, time: float) -> None:
        """The walk clip advances with the distance covered, so that feet do not slide."""
        strolls, share = np.divmod(time / self._stroll_seconds + self._head_start, 1)
        walked = (strolls * _WALKED[-1] + np.interp(share, _SHARES, _WALKED)) * self._stroll_seconds
        crowd.set_transforms(self._routes.transforms(walked * self._speed))
        crowd.set_pose("walk", walked, loop=True)
        standing = (share - _PACE[0][1]) * self._stroll_seconds
        crowd.blend(self._pastimes, standing, 1 - np.interp(share, *_PACE), loop=True)


class Cars:
    """Each keeps to the right and circles one block, so no two paths cross."""

    def __init__(self, blocks: Floats, random: np.random.Generator) -> None:
        ones = np.ones(len(blocks))
        self._routes = Routes(
            blocks, plan.DRIVING_LANE * ones, 5 * ones, -ones, random.random(len(blocks))
        )

    def transforms(self, time: float) -> Floats:
        return self._routes.transforms(_CAR_SPEED * time)
