"""Builds the city into a `Scene`, and moves it. None of this needs OpenGL or a window."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from app.demos.city import cameras, ground, props, sky
from app.demos.city.balloons import Balloons
from app.demos.city.furnishing import furnish
from app.demos.city.houses import Houses
from app.demos.city.plan import KERB, PITCH, Plan
from app.demos.city.towers import tower_meshes
from app.demos.city.traffic import Cars, Walkers
from app.demos.foxes import fox_lod
from app.demos.solids import PAINTED, Solid
from meshcore import DynamicMesh, compose
from meshcore.arrays import Floats
from renderer import Camera, Crowd, Lod, Scene, Thing

# The metres at which each coarser level takes over.
_BUILDING_SWITCHES = 75.0, 170.0
_PROP_SWITCHES = 45.0, 120.0


class _Entry(NamedTuple):
    """One call of `Scene.add`, or of `Scene.add_many` if `transforms` is (N, 4, 4)."""

    levels: Sequence[DynamicMesh]
    switches: Sequence[float]
    transforms: Floats


class City:
    """The same `seed` gives the same city. At the default size it has about 10,000 objects.

    With `uses_levels` off, everything is always drawn at its finest level of detail.
    """

    #: Every one has meshes of its own, and its place in this list as its `data`.
    buildings: list[Thing]
    props: list[Crowd]
    foxes: Crowd
    cars: Crowd

    def __init__(self, seed: int = 1, blocks_per_side: int = 15, uses_levels: bool = True) -> None:
        random = np.random.default_rng(seed)
        self.plan = plan = Plan(blocks_per_side, random)
        self.scene = Scene()
        self.scene.sun = sky.SUN
        self.time = 0.0

        meshes = Houses(plan.houses, random).meshes()
        meshes += tower_meshes(plan.towers, plan.tower_centrality, random)
        places = np.concatenate((plan.houses.transforms, plan.towers.transforms))
        self._buildings = [
            _Entry(levels, _BUILDING_SWITCHES, place)
            for levels, place in zip(meshes, places, strict=True)
        ]
        self._props = [_prop_entry(*placing) for placing in furnish(plan.blocks, random)]
        self._walkers = Walkers(plan.blocks, random)
        self._traffic = Cars(plan.blocks, random)
        self._car = _prop_entry(props.car(props.CAR_PAINTS[2], False), np.empty((0, 4, 4)))

        self._add_scenery(random)
        self.balloons = Balloons(self.scene)
        self._add_objects(uses_levels)

    def animate(self, time: float) -> None:
        """Bring everything to `time` seconds. Any time may follow any other."""
        self.time = time
        self._walkers.animate(self.foxes, time)
        self.cars.set_transforms(self._traffic.transforms(time))
        self.balloons.animate(time)

    def set_uses_levels(self, uses_levels: bool) -> None:
        """This replaces the handles in `buildings`, `props`, `foxes` and `cars`."""
        handles: list[Thing | Crowd] = [*self.buildings, *self.props, self.foxes, self.cars]
        for handle in handles:
            self.scene.remove(handle)
        self._add_objects(uses_levels)

    def street_camera(self, aspect: float = 16 / 9) -> Camera:
        """From the square, up the avenue toward downtown."""
        return cameras.camera_of(cameras.street_orbit(), aspect)

    def aerial_camera(self, aspect: float = 16 / 9) -> Camera:
        """Over the square, with most of the city in view."""
        return cameras.camera_of(cameras.aerial_orbit(), aspect)

    def random_street_camera(self, random: np.random.Generator, aspect: float = 16 / 9) -> Camera:
        """At eye level in any street, looking in any direction."""
        offset = random.permutation((random.uniform(KERB, PITCH / 2), random.uniform(-KERB, KERB)))
        eye = random.choice(self.plan.blocks) + np.insert(offset, 1, random.uniform(1.6, 3))
        heading = random.uniform(0, 2 * np.pi)
        ahead = np.sin(heading), random.uniform(-0.2, 0.3), np.cos(heading)
        return Camera.perspective(eye, eye + ahead, 55, aspect, 0.3, cameras.FAR_PLANE)

    def _add_scenery(self, random: np.random.Generator) -> None:
        scene, plan = self.scene, self.plan
        #: The sky and the countryside.
        self.backdrop = scene.add(sky.backdrop(plan.radius, random).mesh(), material=sky.MATERIAL)
        for handle in (
            self.backdrop,
            scene.add(ground.block(random).mesh(), material=PAINTED),
            scene.add_many(ground.block().mesh(), compose(plan.blocks), material=PAINTED),
        ):
            handle.casts_shadow = False

    def _add_objects(self, uses_levels: bool) -> None:
        self.uses_levels, scene = uses_levels, self.scene

        def drawable(entry: _Entry) -> Lod | DynamicMesh:
            if not uses_levels or len(entry.levels) == 1:
                return entry.levels[0]
            return Lod(entry.levels, entry.switches[: len(entry.levels) - 1])

        self.buildings = [
            scene.add(drawable(entry), entry.transforms, material=PAINTED)
            for entry in self._buildings
        ]
        for number, building in enumerate(self.buildings):
            building.data = number
        *self.props, self.cars = (
            scene.add_many(drawable(entry), entry.transforms, material=PAINTED)
            for entry in (*self._props, self._car)
        )
        fox = self._walkers.model
        self.foxes = scene.add_many(fox_lod(fox) if uses_levels else fox, np.empty((0, 4, 4)))
        self.animate(self.time)


def _prop_entry(levels: Sequence[Solid], transforms: Floats) -> _Entry:
    return _Entry([solid.mesh() for solid in levels], _PROP_SWITCHES, transforms)
