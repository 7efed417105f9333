"""A scene whose levels are tracked beside one whose levels are measured."""

import numpy as np

from meshcore import compose
from renderer import Camera, Lod, Scene
from tests.support.plain_levels import drawn_levels
from tests.support.rigs import cube_mesh

COUNT = 4000
BEHIND = compose((0, 0, 500))


class Twins:
    """A scene, and a copy with no BVH, whose objects are measured in float64 in every cull."""

    def __init__(self, lods, places):
        self.scene, self._plain = Scene(), Scene()
        self._plain._state.world.index._cluster_if_worthwhile = lambda: None
        shares = list(zip(lods, np.array_split(places, len(lods)), strict=True))
        self.crowds = [self.scene.add_many(lod, share) for lod, share in shares]
        self._twins = [self._plain.add_many(lod, share) for lod, share in shares]

    def move(self, kind, index, place):
        self.crowds[kind][index].transform = self._twins[kind][index].transform = place

    def hide(self, kind, index, is_hidden):
        self.crowds[kind][index].hidden = self._twins[kind][index].hidden = is_hidden

    def expected(self, camera):
        return drawn_levels(self._plain.cull(camera))

    def check(self, camera):
        visibility = self.scene.cull(camera)
        assert drawn_levels(visibility) == self.expected(camera)
        return visibility


def places(rng, count, half_size=30):
    scales = rng.uniform(0.2, 2, (count, 3))
    return compose(rng.uniform(-half_size, half_size, (count, 3)), scale=scales)


def mixed_lods(hysteresis):
    mesh = cube_mesh()
    return [
        Lod([mesh] * 3, [15, 30], hysteresis=hysteresis),
        Lod([mesh] * 8, 20 + np.arange(7) / 10, hysteresis=hysteresis, min_screen_size=0.04),
        Lod([mesh] * 3, screen_sizes=[0.08, 0.05], hysteresis=hysteresis),
        Lod([mesh], min_screen_size=0.06),
        mesh,
    ]


def from_z(z):
    return Camera.perspective((0, 0, z), (0, 0, -999), 100)
