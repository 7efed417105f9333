"""Whole frames, against Panda3D and against drawing only what is known to be in view."""

from collections.abc import Iterator

from benchmarks.peers.process import panda3d
from benchmarks.results import Row, require_same_work
from benchmarks.scenery import FOV, NEAR, cube, scattered, turning_cameras
from benchmarks.timing import Contender, interleaved, timed
from meshcore import Material
from renderer import Renderer, Scene

_SIZE = (640, 360)
_FAR = 88  # which leaves about 5% in view
_WORK = "Frame of 20k cubes, 5% in view"
_SINGLE_SIDED = Material(double_sided=False)  # as Panda3D draws them


class _World:
    def __init__(self, gl: Renderer) -> None:
        self.gl, self.scene, self.mesh = gl, Scene(), cube()
        self.transforms, self.cameras = scattered(20_000, (200, 10, 200)), turning_cameras(_FAR)
        self.crowd = self.scene.add_many(self.mesh, self.transforms, material=_SINGLE_SIDED)
        share = self.scene.cull(self.cameras[0]).visible_count / len(self.crowd)
        require_same_work("the share in view and 5%", 0.05, share, 0.15)

    def frames(self, scenes: list[Scene], cull: bool) -> Contender:
        def frame(step: int) -> None:
            self.gl.draw(scenes[step % len(scenes)], self.cameras[step % len(self.cameras)], cull)
            self.gl.ctx.finish()

        return timed(frame)


def against_preculled() -> Iterator[Row]:
    with _renderer() as gl:
        world = _World(gl)
        scenes = [Scene() for _ in world.cameras]
        for scene, camera in zip(scenes, world.cameras, strict=True):
            in_view = world.scene.cull(camera).visible_indices(world.crowd)
            scene.add_many(world.mesh, world.transforms[in_view], material=_SINGLE_SIDED)
            gl.draw(scene, camera)
        ours, floor = interleaved(world.frames([world.scene], True), world.frames(scenes, False))
    yield Row(_WORK, ours, "drawing the pre-culled set", floor, "cost", 1.3)


def against_panda3d() -> Iterator[Row]:
    with panda3d() as panda, _renderer() as gl:
        world = _World(gl)
        views = [camera.view.tolist() for camera in world.cameras]
        path = panda.hand_over(world.transforms)
        panda.ask("load", path=path, size=_SIZE, lens=(FOV, NEAR, _FAR), views=views)
        rivals = panda.contender("plain"), panda.contender("cells")
        frames = world.frames([world.scene], True)
        frames(range(1))
        for rival in rivals:
            rival(range(1))
            covered = int(gl.read_pixels()[..., :3].any(axis=2).sum())
            require_same_work("covered pixels", covered, panda.ask("covered_pixels"), 0.01)
        ours, plain, cells = interleaved(frames, *rivals)
    yield Row(_WORK, ours, "Panda3D, plain graph", plain, "speed-up", 4)
    yield Row(_WORK, ours, "Panda3D, flattened cells", cells, "speed-up")


def _renderer() -> Renderer:
    return Renderer.headless(_SIZE, samples=0, background=(0, 0, 0))


BENCHMARKS = {"panda3d": against_panda3d, "preculled": against_preculled}
