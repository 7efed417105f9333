"""What choosing levels of detail adds to a cull, however the camera moves."""

from collections.abc import Iterator, Sequence
from itertools import cycle

import numpy as np

from benchmarks.forms import available_forms, in_each_form
from benchmarks.results import Row, require_same_work
from benchmarks.scenery import FOV, NEAR, cube, scattered, turning_cameras
from benchmarks.timing import interleaved
from benchmarks.workloads import CULL_FAR, CULL_HALF_SIZE, Work
from meshcore import DynamicMesh, compose
from meshcore.arrays import Floats
from renderer import Camera, Crowd, Lod, Scene

TOPIC = "Culling"

_Size = tuple[float, float, float]

_FRAMES_PER_STEP = 180  # timed together, so that work done only now and then is counted
_OBJECTS, _MOVERS = 100_000, 1000
_GROUND = (500, 0, 500)  # half of its size
_NEAR_CUTS = "with a cut in every frame, within 100 m"


def levels() -> Iterator[Row]:
    meshes, turning = [cube() for _ in range(3)], turning_cameras(CULL_FAR)
    running, driving, cutting = _circling(6), _circling(30), _cutting(50)
    by_distance, by_size = Lod(meshes, (150, 300)), Lod(meshes, screen_sizes=(0.02, 0.01))
    switches = [(100 + 5 * number, 300 + number) for number in range(20)]
    kinds = [Lod(meshes, each) for each in switches]
    held = [Lod(meshes, each, hysteresis=0.1, min_screen_size=0.001) for each in switches]
    one_held = Lod(meshes, (150, 300), hysteresis=0.1, min_screen_size=0.001)
    work = "Cull 100k objects and choose their levels"
    yield from _race(f"{work} by distance", [by_distance], turning)
    yield from _race(f"{work} by screen size", [by_size], turning)
    yield from _race("One kind with hysteresis and a smallest size, running", [one_held], running)
    yield from _race(f"One kind by distance, {_NEAR_CUTS}", [by_distance], cutting)
    for name, lods in (
        ("20 kinds of `Lod`", kinds),
        ("20 kinds with hysteresis and a smallest size", held),
    ):
        yield from _race(f"{name}, running at 6 m/s", lods, running)
        yield from _race(f"{name}, driving at 30 m/s", lods, driving)
        yield from _race(f"{name}, running while 1,000 objects move", lods, running, _MOVERS)
        yield from _race(f"{name}, driving while 1,000 objects move", lods, driving, _MOVERS)
        yield from _race(f"{name}, running on flat ground", lods, running, half_size=_GROUND)
        yield from _race(f"{name}, driving on flat ground", lods, driving, half_size=_GROUND)
        yield from _race(f"{name}, {_NEAR_CUTS}", lods, cutting)
        yield from _race(f"{name}, with a cut across the scene in every frame", lods, _cutting(450))
    yield from _race(f"{name}, with a zoom in every frame", held, _zooming())
    sized = [Lod(meshes, screen_sizes=3 / np.array(each), hysteresis=0.1) for each in switches]
    name = "20 kinds by screen size with hysteresis"
    yield from _race(f"{name}, driving at 30 m/s", sized, driving)
    yield from _race(f"{name}, with a zoom in every frame", sized, _zooming())


def _circling(speed: float) -> list[Camera]:
    """At `speed` m/s and 60 frames a second, looking where it goes."""
    angles = np.radians(np.arange(360))
    eyes = speed / 60 / angles[1] * np.stack((np.cos(angles), 0 * angles, np.sin(angles)), axis=1)
    return [_camera(eye, np.cross(eye, (0, 1, 0))) for eye in eyes]


def _cutting(half_size: float) -> list[Camera]:
    rng = np.random.default_rng(0)
    return [_camera(rng.uniform(-half_size, half_size, 3), rng.normal(size=3)) for _ in range(360)]


def _zooming() -> list[Camera]:
    fovs = FOV + 10 * np.sin(np.radians(np.arange(0, 360, 2)))
    return [_camera(np.zeros(3), np.array([0.0, 0, -1]), fov) for fov in fovs]


def _camera(eye: Floats, ahead: Floats, fov: float = FOV) -> Camera:
    return Camera.perspective(eye, eye + ahead, fov, near=NEAR, far=CULL_FAR)


def _race(
    work: str,
    lods: Sequence[Lod],
    cameras: Sequence[Camera],
    movers: int = 0,
    half_size: _Size = CULL_HALF_SIZE,
) -> Iterator[Row]:
    scene, traffic = _scene(lods, movers, half_size)
    visibility = scene.cull(cameras[0])
    chosen = {visibility.level(thing) for thing in visibility.things()[::20]}
    require_same_work("the levels in use", len(lods[0].levels), len(chosen), 0)
    choosing = _tour(scene, traffic, cameras)
    plain = _tour(*_scene([cube() for _ in lods], movers, half_size), cameras)
    require_same_work("visible counts", choosing(0), plain(0), 0)

    forms = available_forms()
    seconds = interleaved(*in_each_form(choosing), *in_each_form(plain), turns=12, steps=1)
    each = [total / _FRAMES_PER_STEP for total in seconds]
    for form, ours, theirs in zip(forms, each, each[len(forms) :], strict=False):
        yield Row(work, ours, "the cull without levels", theirs, "cost", 2, form=form)


def _scene(
    kinds: Sequence[Lod | DynamicMesh], movers: int, half_size: _Size
) -> tuple[Scene, Crowd | None]:
    """Also the crowd that is to move, if any."""
    scene, transforms = Scene(), scattered(_OBJECTS, half_size)
    for kind, own in zip(kinds, np.array_split(transforms[movers:], len(kinds)), strict=True):
        scene.add_many(kind, own)
    return scene, scene.add_many(kinds[0], transforms[:movers]) if movers else None


def _tour(scene: Scene, traffic: Crowd | None, cameras: Sequence[Camera]) -> Work:
    """Each step goes on from the last, so that the camera never jumps unless it is meant to."""
    endless, moves = cycle(cameras), cycle(_swaying(traffic) if traffic else ())

    def frame() -> int:
        if traffic:
            traffic.set_transforms(next(moves))
        return scene.cull(next(endless)).visible_count

    return lambda _: sum(frame() for _ in range(_FRAMES_PER_STEP))


def _swaying(traffic: Crowd) -> list[Floats]:
    """Its transforms in each frame of a metre to and fro."""
    start = traffic.transforms
    return [start @ compose((np.sin(turn), 0, 0)) for turn in np.radians(np.arange(0, 360, 30))]


BENCHMARKS = {"levels": levels}
