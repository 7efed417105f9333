"""Rays through a scene as it grows, and picking against the cost of a frame."""

from collections.abc import Iterator

import numpy as np

from app.sample import sample_model_path
from benchmarks.meshes import terrain
from benchmarks.results import Row, require_same_work
from benchmarks.scenery import cube, scattered
from benchmarks.timing import Contender, interleaved, timed
from meshcore import DynamicMesh, compose, load_model
from meshcore.geometry.rays import nearest_hit
from renderer import BoundsSource, Camera, Fixed, Live, Renderer, Scene

TOPIC = "Rays"

_RAY_COUNT = 97
_SIZE = (1280, 720)


def scene_rays() -> Iterator[Row]:
    for small, source in ((1_000, Live()), (10_000, Live()), (1_000, Fixed())):
        ours, theirs = interleaved(*(_level_rays(n, source) for n in (30 * small, small)), turns=6)
        work = f"A ray among {30 * small:,} objects, {source}"
        yield Row(work, ours, f"the same among {small:,}", theirs, "cost", 5)

    vertices, indices = terrain(709)
    scene, direction = Scene(), np.array([0.3, -1, 0.2])
    scene.add(DynamicMesh(vertices, indices))
    origins = np.random.default_rng(0).uniform((0, 50, 0), (600, 60, 600), (_RAY_COUNT, 3))
    direction /= np.linalg.norm(direction)
    hit, slow = (
        scene.raycast(origins[0], direction),
        nearest_hit(vertices, indices, origins[0], direction),
    )
    assert hit
    assert slow
    require_same_work("the distances", hit.distance, slow.distance, 1e-12)
    ours, theirs = interleaved(
        timed(lambda step: scene.raycast(origins[step % _RAY_COUNT], direction)),
        timed(lambda step: nearest_hit(vertices, indices, origins[step % _RAY_COUNT], direction)),
        turns=5,
        steps=12,
    )
    work = "`scene.raycast` at a still mesh, 1M triangles"
    yield Row(work, ours, "testing every triangle", theirs, "speed-up", 50)


def picks() -> Iterator[Row]:
    props, crowd, land, one = Scene(), Scene(), Scene(), Scene()
    props.add_many(cube(), scattered(10_000, (100, 1, 100)))
    places = [(x, 0, z) for x in range(-10, 10, 2) for z in range(-10, 10, 2)]
    foxes = crowd.add_many(load_model(sample_model_path()), compose(places))
    foxes.set_pose("idle", np.linspace(0, 3, len(places)))
    land.add(DynamicMesh(*terrain(709)), compose((-17, 0, -17), scale=0.05))
    one.add(cube(), compose(scale=5))
    scenes = {
        "10,000 props": props,
        "100 characters": crowd,
        "one mesh of 1M triangles": land,
        "one cube": one,
    }
    with Renderer.headless(_SIZE) as gl:
        for name, scene in scenes.items():
            ours, theirs = interleaved(*_pick_and_frame(gl, scene), turns=3, steps=2)
            yield Row(f"`pick`, {name}", ours, "a frame at 1280x720", theirs, "cost", 1)


def _level_rays(count: int, source: BoundsSource) -> Contender:
    """Level rays from within a field of props, which grows with their number."""
    rng, scene, half_side = np.random.default_rng(0), Scene(), 3 * count**0.5
    scene.add_many(cube(), scattered(count, (half_side, 1, half_side))).bounds_source = source
    origins = rng.uniform(-0.5, 0.5, (_RAY_COUNT, 3)) * (half_side, 1, half_side)
    rays = list(zip(origins, rng.normal(size=(_RAY_COUNT, 3)) * (1, 0, 1), strict=True))
    return timed(lambda step: scene.raycast(*rays[step % _RAY_COUNT]))


def _pick_and_frame(gl: Renderer, scene: Scene) -> tuple[Contender, Contender]:
    camera = Camera.perspective((0, 7, 14), (0, 0.8, 0))
    if gl.pick(scene, camera, _SIZE[0] // 2, _SIZE[1] // 2) is None:
        raise RuntimeError("the pick met nothing, so it was too easy")

    def frame(_: int) -> None:
        gl.draw(scene, camera)
        gl.ctx.finish()

    return timed(lambda _: gl.pick(scene, camera, _SIZE[0] // 2, _SIZE[1] // 2)), timed(frame)


BENCHMARKS = {"scene-rays": scene_rays, "picks": picks}
