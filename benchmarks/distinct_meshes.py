"""Frames in which every object has a mesh of its own, as in a real level."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.peers.by_hand import HandWritten
from benchmarks.peers.process import panda3d
from benchmarks.props import CAMERAS, FAR, INDICES, Props, as_glb, as_png, images, props
from benchmarks.results import Row, require_same_work
from benchmarks.scenery import FOV, NEAR, covered_pixels
from benchmarks.timing import interleaved, timed, without_rasterising
from benchmarks.workloads import SINGLE_SIDED, Work, black_renderer, drawing
from meshcore import DynamicMesh, load_model
from meshcore.geometry.transforms import transform_points
from renderer import Renderer, Scene

TOPIC = "Frames"

_SIZE = (320, 180)
_BY_HAND = "a hand-written moderngl loop"
_MESHES = "5,000 different meshes, all new to the view"
_PROPS = "500 loaded props with 50 textures"
_UPDATED = "1,000 small meshes, each updated"

#: Our frame, the hand-written one, and the loop that holds the latter's picture.
Race = tuple[Work, Callable[[int], None], HandWritten]


def distinct_meshes() -> Iterator[Row]:
    given = props(5000, sides=2)
    with panda3d() as panda, black_renderer(_SIZE) as gl:
        views = [camera.view.tolist() for camera in CAMERAS]
        panda.ask("open", size=_SIZE, lens=(FOV, NEAR, FAR), views=views)
        panda.ask("load_props", count=5000, sides=2)
        frames = [drawing(gl, [each], CAMERAS) for each in (scene_of(given)[0], _merged(given))]
        for step in range(2):
            panda.contender("props")(range(step, step + 1))
            for frame in frames:
                require_same_work("triangles", 500_000, frame(step), 0)
                covered = covered_pixels(gl.read_pixels())
                require_same_work("covered pixels", covered, panda.ask("covered_pixels"), 0.01)
        rivals = *map(timed, frames), panda.contender("props")
        ours, merged, theirs = interleaved(*rivals, turns=8, steps=4)
    yield Row(f"Draw {_MESHES}", ours, "the same triangles as one mesh", merged, "cost", 1.5)
    yield Row(f"Draw {_MESHES}", ours, "Panda3D, plain graph", theirs, "speed-up", 1.5)


def loaded_props() -> Iterator[Row]:
    yield _against_a_loop(f"Draw {_PROPS}", props_race, 2, is_drawn=True)


def updated_meshes() -> Iterator[Row]:
    yield _against_a_loop(f"Draw {_UPDATED}", updates_race, None, is_drawn=True)


def submitting() -> Iterator[Row]:
    yield from without_rasterising(_submitting)


def _submitting() -> Iterator[Row]:
    yield _against_a_loop(f"Submit {_MESHES}", meshes_race, 1, is_drawn=False)
    yield _against_a_loop(f"Submit {_PROPS}", props_race, None, is_drawn=False)
    yield _against_a_loop(f"Submit {_UPDATED}", updates_race, None, is_drawn=False)


def _against_a_loop(
    work: str, set_up: Callable[[Renderer], Race], target: float | None, is_drawn: bool
) -> Row:
    with black_renderer(_SIZE) as gl:
        ours, theirs, loop = set_up(gl)
        for step in range(2):
            require_same_work("triangles", ours(step), loop.triangle_count, 0)
            theirs(step)
            if is_drawn:
                covered = covered_pixels(gl.read_pixels())
                require_same_work("covered pixels", covered, covered_pixels(loop.pixels()), 0.01)
        seconds = interleaved(timed(ours), timed(theirs), steps=6)
    return Row(work, seconds[0], _BY_HAND, seconds[1], "cost", target)


def meshes_race(gl: Renderer) -> Race:
    given = props(5000, sides=2)
    loop = HandWritten(gl.ctx, _SIZE, given, sides=2)
    return drawing(gl, [scene_of(given)[0]], CAMERAS), loop.frame, loop


def props_race(gl: Renderer) -> Race:
    given, textures, scene = props(500), images(50), Scene()
    pngs = [as_png(image) for image in textures]
    with tempfile.TemporaryDirectory() as folder:
        for number, (vertices, transform) in enumerate(zip(*given, strict=True)):
            path = Path(folder, f"{number}.glb")
            path.write_bytes(as_glb(vertices, pngs[number % len(pngs)]))
            scene.add(load_model(path), transform)
    loop = HandWritten(gl.ctx, _SIZE, given, textures)
    return drawing(gl, [scene], CAMERAS[:1]), loop.frame, loop


def updates_race(gl: Renderer) -> Race:
    given = props(1000)
    shapes = list(given.vertices), list(given.vertices[::-1].copy())
    (scene, meshes), loop = scene_of(given), HandWritten(gl.ctx, _SIZE, given)
    draw = drawing(gl, [scene], CAMERAS[:1])

    def ours(step: int) -> int:
        for mesh, vertices in zip(meshes, shapes[step % 2], strict=True):
            mesh.update(vertices)
        return draw(step)

    def theirs(step: int) -> None:
        loop.update(shapes[step % 2])
        loop.frame(step)

    return ours, theirs, loop


def scene_of(given: Props) -> tuple[Scene, list[DynamicMesh]]:
    scene, meshes = Scene(), [DynamicMesh(each, INDICES) for each in given.vertices]
    for mesh, transform in zip(meshes, given.transforms, strict=True):
        scene.add(mesh, transform, material=SINGLE_SIDED)
    return scene, meshes


def _merged(given: Props) -> Scene:
    """One mesh for each of two sides."""
    scene = Scene()
    for side in np.split(transform_points(given.vertices.astype(np.float64), given.transforms), 2):
        indices = INDICES + side.shape[1] * np.arange(len(side))[:, None]
        mesh = DynamicMesh(side.reshape(-1, 3).astype(np.float32), indices.ravel())
        scene.add(mesh, material=SINGLE_SIDED)
    return scene


BENCHMARKS = {
    "distinct": distinct_meshes,
    "props": loaded_props,
    "updated": updated_meshes,
    "submit": submitting,
}
