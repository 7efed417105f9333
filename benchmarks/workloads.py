"""One step of each kind of work, using only the API of release 0.1.0, so that it can run too."""

import os
from collections.abc import Callable
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks.scenery import cube, mesh_data, scattered, turning_cameras
from meshcore import DynamicMesh, Material, Model, compose, load_model
from meshcore.arrays import Floats
from renderer import Camera, Renderer, Scene

#: Does one numbered step, and returns a count by which two sides can be compared.
Work = Callable[[int], int]

CULL_HALF_SIZE, CULL_FAR = (500, 500, 500), 465  # which leaves about 8% in view
FRAME_HALF_SIZE, FRAME_FAR = (200, 10, 200), 88  # and these about 5%
FRAME_SIZE = (640, 360)
SINGLE_SIDED = Material(double_sided=False)  # as Panda3D draws them
CHARACTER = Path(os.environ.get("CULLPROOF_CORPUS", "")).resolve() / "models" / "Mannequiny.glb"
RUN = "run_root.001"
OVER_THE_CROWD = Camera.perspective((0, 60, 80), (0, 0, 0))


def updating(size: int, with_indices: bool = True) -> Work:
    data = mesh_data(size)
    mesh, arrays = DynamicMesh(*data), data[: 1 + with_indices]

    def update(_: int) -> int:
        mesh.update(*arrays)
        return size

    return update


def editing(size: int) -> Work:
    rng, revisions = np.random.default_rng(0), count(1)
    mesh = DynamicMesh(rng.random((size, 3), np.float32), [0, 1, 2])
    rows, firsts = rng.random((1000, 3), np.float32), rng.integers(size - 1000, size=997).tolist()

    def edit(step: int) -> int:
        if not (result := mesh.try_update_range(next(revisions), firsts[step % 997], rows)):
            raise RuntimeError(f"the edit was refused: {result}")
        return len(rows)

    return edit


def culling(size: int, is_moving: bool = False) -> Work:
    transforms, cameras = scattered(size, CULL_HALF_SIZE), turning_cameras(CULL_FAR)
    scene = Scene()
    crowd = scene.add_many(cube(), transforms)

    def frame(step: int) -> int:
        if is_moving:
            crowd.set_transforms(transforms)
        return scene.cull(cameras[step % len(cameras)]).visible_count

    return frame


def start_times(model: Model, size: int) -> Floats:
    return np.random.default_rng(0).uniform(0, model.clips[model.clip_index(RUN)].duration, size)


def on_the_ground(size: int) -> Floats:
    return compose(np.random.default_rng(1).uniform(-30, 30, (size, 3)) * (1, 0, 1))


def posed_in_view(scene: Scene) -> int:
    visibility = scene.cull(OVER_THE_CROWD)
    if visibility.visible_count != visibility.posed_count:
        raise RuntimeError("every character should be posed and in view")
    return visibility.posed_count


def running_crowd(size: int) -> Work:
    model, scene = load_model(CHARACTER), Scene()
    crowd, starts = scene.add_many(model, on_the_ground(size)), start_times(model, size)
    clip = model.clip_index(RUN)

    def frame(step: int) -> int:
        crowd.set_pose(clip, starts + step / 60, loop=True)
        return posed_in_view(scene)

    return frame


def different_rigs(size: int) -> Work:
    models, scene = [load_model(CHARACTER) for _ in range(size)], Scene()
    things = [scene.add(*each) for each in zip(models, on_the_ground(size), strict=True)]
    runners = list(zip(things, start_times(models[0], size).tolist(), strict=True))
    clip = models[0].clip_index(RUN)

    def frame(step: int) -> int:
        for thing, start in runners:
            thing.set_pose(clip, start + step / 60, loop=True)
        return posed_in_view(scene)

    return frame


def black_renderer(size: tuple[int, int] = FRAME_SIZE) -> Renderer:
    return Renderer.headless(size, samples=0, background=(0, 0, 0))


def drawing(gl: Renderer, scenes: list[Scene], cameras: list[Camera], cull: bool = True) -> Work:
    def frame(step: int) -> int:
        stats = gl.draw(scenes[step % len(scenes)], cameras[step % len(cameras)], cull)
        gl.ctx.finish()
        return stats.triangles

    return frame


def drawing_cubes(size: int) -> Work:
    scene = Scene()
    scene.add_many(cube(), scattered(size, FRAME_HALF_SIZE), material=SINGLE_SIDED)
    return drawing(black_renderer(), [scene], turning_cameras(FRAME_FAR))


def adding(size: int) -> Work:
    meshes, transforms = [cube() for _ in range(size)], scattered(size, CULL_HALF_SIZE)
    camera = turning_cameras(CULL_FAR)[0]

    def build(_: int) -> int:
        scene = Scene()
        for mesh, transform in zip(meshes, transforms, strict=True):
            scene.add(mesh, transform)
        return scene.cull(camera).visible_count

    return build
