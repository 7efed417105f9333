"""Frames of one repeated mesh, against Panda3D and against drawing only what is in view."""

from collections.abc import Iterator

from benchmarks.peers.process import panda3d
from benchmarks.results import Row, require_same_work
from benchmarks.scenery import FOV, NEAR, covered_pixels, cube, scattered, turning_cameras
from benchmarks.timing import interleaved, timed
from benchmarks.workloads import (
    FRAME_FAR,
    FRAME_HALF_SIZE,
    FRAME_SIZE,
    SINGLE_SIDED,
    black_renderer,
    drawing,
)
from renderer import Scene

TOPIC = "Frames"

_WORK = "Frame of 20k cubes, 5% in view"


class _World:
    def __init__(self) -> None:
        self.scene, self.mesh = Scene(), cube()
        self.transforms = scattered(20_000, FRAME_HALF_SIZE)
        self.cameras = turning_cameras(FRAME_FAR)
        self.crowd = self.scene.add_many(self.mesh, self.transforms, material=SINGLE_SIDED)
        share = self.scene.cull(self.cameras[0]).visible_count / len(self.crowd)
        require_same_work("the share in view and 5%", 0.05, share, 0.15)


def against_preculled() -> Iterator[Row]:
    world = _World()
    with black_renderer() as gl:
        scenes = [Scene() for _ in world.cameras]
        for scene, camera in zip(scenes, world.cameras, strict=True):
            in_view = world.scene.cull(camera).visible_indices(world.crowd)
            scene.add_many(world.mesh, world.transforms[in_view], material=SINGLE_SIDED)
            gl.draw(scene, camera)
        culled = drawing(gl, [world.scene], world.cameras)
        preculled = drawing(gl, scenes, world.cameras, cull=False)
        require_same_work("triangles", culled(0), preculled(0), 0)
        ours, floor = interleaved(timed(culled), timed(preculled))
    yield Row(_WORK, ours, "drawing the pre-culled set", floor, "cost", 1.3)


def against_panda3d() -> Iterator[Row]:
    world = _World()
    with panda3d() as panda, black_renderer() as gl:
        views = [camera.view.tolist() for camera in world.cameras]
        panda.ask("open", size=FRAME_SIZE, lens=(FOV, NEAR, FRAME_FAR), views=views)
        panda.ask("load_cubes", path=panda.hand_over(world.transforms))
        rivals = panda.contender("plain"), panda.contender("cells")
        frame = drawing(gl, [world.scene], world.cameras)
        frame(0)
        for rival in rivals:
            rival(range(1))
            covered = covered_pixels(gl.read_pixels())
            require_same_work("covered pixels", covered, panda.ask("covered_pixels"), 0.01)
        ours, plain, cells = interleaved(timed(frame), *rivals)
    yield Row(_WORK, ours, "Panda3D, plain graph", plain, "speed-up", 4)
    yield Row(_WORK, ours, "Panda3D, flattened cells", cells, "speed-up")


BENCHMARKS = {"panda3d": against_panda3d, "preculled": against_preculled}
