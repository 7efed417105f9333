"""Culling still objects, moving objects and animated characters, against three.js."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.peers.process import Peer, three_js
from benchmarks.results import Row, Unavailable, require_same_work
from benchmarks.scenery import cube, scattered, turning_cameras
from benchmarks.timing import interleaved, timed
from meshcore import compose, load_model
from meshcore.arrays import Floats
from renderer import Camera, Scene

_HALF_SIZE = (500, 500, 500)
_FAR = 465  # which leaves about 8% in view


def still_objects() -> Iterator[Row]:
    with three_js() as three:
        for name, size in (("100k", 100_000), ("1M", 1_000_000)):
            ours, theirs = _race(three, "cull", size, moving=False)
            work = f"Cull {name} still objects"
            yield Row(work, ours, "three.js `intersectsBox`", theirs, "speed-up", 25)


def moving_objects() -> Iterator[Row]:
    with three_js() as three:
        ours, theirs = _race(three, "move_and_cull", 100_000, moving=True)
    rival = "three.js `applyMatrix4` + `intersectsBox`"
    yield Row("Move 100k objects, then cull", ours, rival, theirs, "speed-up", 5)


def growth() -> Iterator[Row]:
    worlds = [scattered(size, _HALF_SIZE) for size in (100_000, 1_000_000)]
    for name, moving in (("cull", False), ("move and cull", True)):
        frames = [timed(_frame(world, moving)) for world in worlds]
        copies = [timed(_copier(world)) for world in worlds]
        small, large, small_copy, large_copy = interleaved(*frames, *copies, turns=8, steps=6)
        limit = max(large_copy / small_copy, 10)
        work = f"Growth of {name} time, 100k to 1M"
        yield Row(work, large / small, "a plain copy's, or 10x", limit, "cost", 1.2, "x")


def characters() -> Iterator[Row]:
    path = Path(os.environ.get("CULLPROOF_CORPUS", "")).resolve() / "models" / "Mannequiny.glb"
    if not path.is_file():
        raise Unavailable("set CULLPROOF_CORPUS to a folder with models/Mannequiny.glb")
    model, rng, scene = load_model(path), np.random.default_rng(0), Scene()
    clip = model.clip_index("run_root.001")
    starts = rng.uniform(0, model.clips[clip].duration, 1000)
    crowd = scene.add_many(model, compose(rng.uniform(-30, 30, (1000, 3)) * (1, 0, 1)))
    camera = Camera.perspective((0, 60, 80), (0, 0, 0))

    def frame(step: int) -> None:
        crowd.set_pose(clip, starts + step / 60, loop=True)
        visibility = scene.cull(camera)
        if not visibility.visible_count == visibility.posed_count == 1000:
            raise RuntimeError("every character should be posed and in view")

    with three_js() as three:
        three.ask("load_characters", path=str(path), clip=clip, starts=starts.tolist())
        ours, posing = interleaved(timed(frame), three.contender("pose"))
        work = "Pose and bound 1,000 characters"
        yield Row(work, ours, "three.js, posing alone", posing, "speed-up", 5)
        (bounding,) = interleaved(three.contender("pose_and_bound"), turns=3, steps=1)
        yield Row(work, ours, "three.js, posing + `computeBoundingBox`", bounding, "speed-up")


def _race(three: Peer, name: str, size: int, moving: bool) -> list[float]:
    transforms = scattered(size, _HALF_SIZE)
    frame = _frame(transforms, moving)
    cameras = [camera.view_projection.ravel().tolist() for camera in turning_cameras(_FAR)]
    three.ask("load_cubes", path=three.hand_over(transforms), cameras=cameras)
    for step, (_, theirs) in enumerate(three.ask("run", name=name, steps=list(range(10)))):
        require_same_work("visible counts", frame(step), theirs, 1e-4)
    require_same_work("the share in view and 8%", 0.08, frame(0) / size, 0.15)
    return interleaved(timed(frame), three.contender(name))


def _frame(transforms: Floats, moving: bool) -> Callable[[int], int]:
    scene, cameras = Scene(), turning_cameras(_FAR)
    crowd = scene.add_many(cube(), transforms)

    def frame(step: int) -> int:
        if moving:
            crowd.set_transforms(transforms)
        return scene.cull(cameras[step % len(cameras)]).visible_count

    return frame


def _copier(source: Floats) -> Callable[[int], None]:
    destination = np.empty_like(source)
    return lambda _: np.copyto(destination, source)


BENCHMARKS = {
    "still": still_objects,
    "moving": moving_objects,
    "characters": characters,
    "growth": growth,
}
