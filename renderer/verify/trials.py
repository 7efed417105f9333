"""One small scene for each kind of culling, with views chosen to be hard for it.

Every view is drawn three ways: as cullproof culls it, without that culling, and with a *control*,
which is the well-known wrong way to do it. A check that misses its control proves nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from meshcore import Bounds, DynamicMesh, Material, Model, compose
from meshcore.animation.rig import Node
from meshcore.arrays import Floats
from meshcore.parts.part import Part, Primitive
from renderer.api.handles import Thing
from renderer.api.scene import Scene
from renderer.camera import Camera
from renderer.lights import Sun
from renderer.renderer import Renderer
from renderer.scene.lod import Lod
from renderer.scene.sources import BoundsSource, Fixed
from renderer.verify.cameras import grazing_camera

_CUBE = Bounds([-0.5] * 3, [0.5] * 3).corners()
_CUBE_INDICES = [
    *(0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 4, 6, 0, 6, 2),
    *(1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3),
]
_ORANGE, _BLUE = Material((0.9, 0.35, 0.1)), Material((0.15, 0.3, 0.8))


class Compared(NamedTuple):
    """One view."""

    pixels_changed: int
    #: How many objects the culling under test left out. If it never does, nothing was shown.
    left_out: int
    control_pixels_changed: int


class Setting(NamedTuple):
    gl: Renderer
    rng: np.random.Generator
    model: Model | None
    source: BoundsSource

    @property
    def aspect(self) -> float:
        return self.gl.size[0] / self.gl.size[1]

    def picture(self, scene: Scene, camera: Camera, cull: bool = True) -> NDArray[np.uint8]:
        self.gl.draw(scene, camera, cull)
        return self.gl.read_pixels()

    def add_subject(self, scene: Scene) -> Thing:
        """The model, or else a block."""
        thing = scene.add(self.model or _cube())
        thing.bounds_source = self.source
        return thing

    def stand(self, subject: Thing, place: Floats, twin: Thing | None = None) -> None:
        """At a random moment of a clip, about a metre across, with its middle at `place`.

        A `twin` gets the same pose and transform.
        """
        things = (subject, twin) if twin else (subject,)
        if self.model and self.model.clips:
            clip = int(self.rng.integers(len(self.model.clips)))
            time = self.rng.uniform(0, self.model.clips[clip].duration)
            for thing in things:
                thing.set_pose(clip, time)
        box = subject.pose.bounds() if self.model else Bounds.from_vertices(_CUBE)
        turned = compose(place, self.rng.normal(size=4), 1.7 / (box.diagonal or 1.0))
        for thing in things:
            thing.transform = compose(-box.center) @ turned


def frustum(setting: Setting) -> Iterator[Compared]:
    """A mesh changes shape, and a sliver of it is in view. The control keeps its first bounds."""
    rng, scene, stale, mesh = setting.rng, Scene(), Scene(), _cube()
    scene.add(mesh)
    stale.add(mesh).bounds_source = Fixed()
    scattered = compose(rng.normal(0, 30, (20, 3)))
    for each in (scene, stale):
        each.add_many(_cube(), scattered)
    while True:
        vertices = _CUBE * rng.uniform(0.2, 3, 3) + rng.normal(0, 3, 3)
        mesh.update(vertices)
        camera = grazing_camera(vertices, setting.aspect, rng)
        left_out = setting.gl.draw(scene, camera).culled
        shown, truth = setting.gl.read_pixels(), setting.picture(scene, camera, cull=False)
        yield Compared(
            _changed(shown, truth), left_out, _changed(setting.picture(stale, camera), truth)
        )


def shadows(setting: Setting) -> Iterator[Compared]:
    """Casters far above the view shade its edge. The control culls them by the view's frustum."""
    rng, scene = setting.rng, Scene()
    scene.add(_cube(), compose((0, -0.5, 0), scale=(80, 1, 80)))
    subject, blocks = setting.add_subject(scene), scene.add_many(_cube(), [np.eye(4)] * 12)
    while True:
        to_sun = np.array((rng.normal(0, 0.6), 1, rng.normal(0, 0.6)))
        scene.sun = Sun(tuple(-to_sun), shadow_distance=rng.uniform(12, 40), resolution=256)
        eye = np.array((rng.normal(0, 2), rng.uniform(3, 6), rng.normal(0, 2)))
        camera = _lens(rng, eye, np.zeros(3), setting.aspect, height=5)
        # The subject's shadow falls on the edge of the view, and the blocks' in and around it.
        x, y = np.roll((rng.choice((0.0, 1.0)), rng.random()), rng.integers(2)) * setting.gl.size
        origin, direction = camera.ray(x, y, setting.gl.size)
        on_floor = origin - direction * origin[1] / min(direction[1], -0.2)
        setting.stand(
            subject, on_floor + rng.normal(0, 0.3, 3) + to_sun * 10 ** rng.uniform(0.3, 2.5)
        )
        spots = rng.normal(size=(12, 3)) * (1, 0, 1) * np.geomspace(1, 30, 12)[:, None]
        blocks.set_transforms(compose(spots + to_sun * rng.uniform(8, 200, (12, 1))))

        subject.casts_shadow = blocks.casts_shadow = True
        stats = setting.gl.draw(scene, camera)
        shown, truth = setting.gl.read_pixels(), setting.picture(scene, camera, cull=False)
        for thing in (subject, *blocks):
            thing.casts_shadow = stats.visibility.is_visible(thing)
        control = _changed(setting.picture(scene, camera), truth)
        yield Compared(_changed(shown, truth), len(scene) - stats.shadow_casters, control)


def levels(setting: Setting) -> Iterator[Compared]:
    """A block and the subject are each close to a switch, and must look like one level alone.

    The control makes each of the block's levels an object, with draw distances to its own bounds.
    It is the block that shows that, since a model may be too sparse to cover a pixel from here.
    """
    rng, switch, place = setting.rng, 7.0, np.array((0.0, 2.0, 0.0))
    pairs = [(near, _beside(near)) for near in (_cube(), setting.model or _cube())]
    # Roughly: the middle of the two, and the size on screen of either with its stand-in.
    middle, size = np.array((0.8, 1.0, 0.0)), 3 / switch / 1.15
    kinds = [(Lod(pair, [switch]), Lod(pair, screen_sizes=[size])) for pair in pairs]
    plain = Scene()
    blocks, subjects = ([_add_unjoined(plain, level) for level in pair] for pair in pairs)
    while True:
        scene, way = Scene(), rng.normal(size=3)
        block, subject = (_add_unjoined(scene, lods[rng.integers(2)]) for lods in kinds)
        subject.bounds_source = setting.source
        setting.stand(subjects[0], place, twin=subject)
        subjects[1].transform = subject.transform
        eye = middle + way / np.linalg.norm(way) * switch * rng.uniform(0.85, 1.35)
        height = 1.15 * switch * rng.uniform(0.8, 1.25)
        camera = _lens(rng, eye, middle, setting.aspect, height, fov=60, depth=4 * switch)
        visibility = setting.gl.draw(scene, camera).visibility
        shown, each = setting.gl.read_pixels(), []

        _show_only(subjects, visibility.level(subject))
        for level in (0, 1):
            _show_only(blocks, level)
            each.append(setting.picture(plain, camera, cull=False))
        blocks[0].hidden, blocks[0].max_distance, blocks[1].min_distance = False, switch, switch
        wrong = setting.picture(plain, camera)
        blocks[0].max_distance, blocks[1].min_distance = None, 0
        control = min(_changed(wrong, picture) for picture in each)
        yield Compared(_changed(shown, each[visibility.level(block) or 0]), 1, control)


def occlusion(setting: Setting) -> Iterator[Compared]:
    """Objects show through a thin slit, past a door that comes and goes, while the camera cuts.

    The control trusts the last frame: what was occluded then is not drawn.
    """
    rng, scene = setting.rng, Scene()
    walls = scene.add_many(_cube(), [np.eye(4)] * 2, material=_BLUE)
    door = scene.add(_cube(), compose((0, 0, 0.3), scale=(3, 40, 0.1)))
    blocks = scene.add_many(
        _cube(), compose(rng.normal(0, 2.5, (30, 3)) - (0, 0, 12)), material=_ORANGE
    )
    subject, hidden_before = setting.add_subject(scene), list[Thing]()
    setting.stand(subject, np.array((0, 0, -3)))
    for view in count():
        door.hidden = view % 2 == 1
        eye = np.array((rng.normal(0, 0.2), rng.normal(0, 1), rng.uniform(4, 7)))
        camera = _lens(rng, eye, rng.normal(0, 1, 3) * (1, 0.5, 0), setting.aspect, height=5)
        slit = 5 / setting.gl.size[1] * rng.choice((0.2, 1, 3, 40))
        walls.set_transforms(
            compose([(-20 - slit / 2, 0, 0), (20 + slit / 2, 0, 0)], scale=(40, 40, 0.01))
        )
        setting.stand(subject, rng.normal(0, 0.5, 3) - (0, 0, 3))

        stats = setting.gl.draw(scene, camera, occlusion=True)
        shown, truth = setting.gl.read_pixels(), setting.picture(scene, camera, cull=False)
        for thing in hidden_before:
            thing.hidden = True
        control = _changed(setting.picture(scene, camera), truth)
        subject.hidden = blocks.hidden = False
        hidden_before = [
            each for each in (subject, *blocks) if not stats.visibility.is_visible(each)
        ]
        yield Compared(_changed(shown, truth), stats.occluded, control)


TRIALS: dict[str, Callable[[Setting], Iterator[Compared]]] = {
    "frustum": frustum,
    "shadows": shadows,
    "levels": levels,
    "occlusion": occlusion,
}


def _cube() -> DynamicMesh:
    return DynamicMesh(_CUBE, _CUBE_INDICES)


def _beside(near: DynamicMesh | Model) -> Model:
    """A coarse level that cannot be taken for `near`: a block that stands next to it.

    Its node places it, since float32 vertices could not follow a model far from the origin.
    """
    box = near.rest_bounds if isinstance(near, Model) else near.active.bounds
    size = box.diagonal or 1.0
    node = Node("stand-in", translation=tuple(box.center + (size, 0, 0)), scale=(size / 2,) * 3)
    return Model("stand-in", [node], [Part(node.name, 0, Primitive(_cube().active))])


def _add_unjoined(scene: Scene, drawable: DynamicMesh | Model | Lod) -> Thing:
    """A hidden copy keeps its meshes out of joined draws, so that two scenes can be compared.

    How those are rasterised depends on an object's bounds, and a `Lod`'s hold all its levels.
    """
    scene.add(drawable).hidden = True
    return scene.add(drawable)


def _show_only(levels: list[Thing], chosen: int | None) -> None:
    for level, thing in enumerate(levels):
        thing.hidden = level != chosen


def _lens(
    rng: np.random.Generator,
    eye: Floats,
    target: Floats,
    aspect: float,
    height: float,
    fov: float | None = None,
    depth: float = 100,
) -> Camera:
    """A perspective camera, or now and then an orthographic one `height` high."""
    if rng.random() < 0.3:
        return Camera.orthographic(eye, target, height, aspect, depth / 1000, depth)
    return Camera.perspective(eye, target, fov or rng.uniform(35, 70), aspect, depth / 1000, depth)


def _changed(picture: NDArray[np.uint8], truth: NDArray[np.uint8]) -> int:
    return int(np.count_nonzero((picture != truth).any(axis=2)))
