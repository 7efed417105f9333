"""Drawing each view twice, with and without the frustum test, and comparing the id buffers."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np

from meshcore import Model
from meshcore.arrays import Ints
from renderer.camera import Camera
from renderer.culling.stage import without_frustum
from renderer.culling.visibility import Visibility
from renderer.draws import Draw, list_draws
from renderer.renderer import Renderer
from renderer.scene.handles import Thing
from renderer.scene.scene import Scene
from renderer.scene.sources import BoundsSource, Live
from renderer.verify.cameras import grazing_camera
from renderer.verify.pictures import side_by_side
from renderer.verify.report import FalseCull, VerifyReport

_SIZE = (192, 108)
_PICTURES_KEPT = 4
_VIEWS_PER_POSE = 4
_NOTHING = -1


def verify_scene(
    scene: Scene, cameras: Iterable[Camera], *, renderer: Renderer | None = None
) -> VerifyReport:
    """Check your own scene from your own cameras. A generator may edit the scene between them.

    Without a `renderer`, a small headless one is made for the call.
    """
    if renderer is None:
        with Renderer.headless(_SIZE) as own:
            return verify_scene(scene, cameras, renderer=own)
    report = VerifyReport()
    pictured: list[FalseCull] = []
    for camera in cameras:
        found = _check_view(renderer, scene, camera, report)
        if found:
            report.false_culls += found
            _picture_if_among_worst(renderer, scene, max(found, key=_pixels_lost), pictured)
    report.false_culls.sort(key=_pixels_lost, reverse=True)
    return report


def verify_model(
    model: Model,
    source: BoundsSource | None = None,
    *,
    views: int = 512,
    seed: int = 0,
    renderer: Renderer | None = None,
    on_view: Callable[[], object] | None = None,
) -> VerifyReport:
    """Check a model under a bounds source, live by default, over its clips and grazing cameras.

    The same `seed` gives the same views. `on_view` is called after each, to show progress.
    """
    if not isinstance(model, Model):
        raise TypeError(f"this needs a Model, not {type(model).__name__}; try verify_scene")
    if not isinstance(views, int) or views < 1:
        raise ValueError(f"views must be a whole number, 1 or more, not {views!r}")
    scene = Scene()
    thing = scene.add(model)
    thing.bounds_source = source or Live()
    width, height = renderer.size if renderer else _SIZE
    rng = np.random.default_rng(seed)

    def cameras() -> Iterator[Camera]:
        moments = _moments(model, rng)
        for view in range(views if model.parts else 0):
            if view % _VIEWS_PER_POSE == 0:
                thing.set_pose(*next(moments))
                pose = thing.pose
                parts = [pose.vertices(part) for part in range(len(model.parts))]
            # Parts are culled one by one, so each has edges of its own to graze.
            chosen = parts if view % 2 else [parts[rng.integers(len(parts))]]
            yield grazing_camera(np.concatenate(chosen), width / height, rng)
            if on_view:
                on_view()

    return verify_scene(scene, cameras(), renderer=renderer)


def _moments(model: Model, rng: np.random.Generator) -> Iterator[tuple[int | None, float]]:
    """The rest pose, then every clip in turn, over and over: mostly between keys, some on one."""
    yield None, 0.0
    while True:
        for index in rng.permutation(len(model.clips)).tolist():
            clip = model.clips[index]
            if clip.tracks and rng.random() < 0.25:
                yield index, float(rng.choice(clip.tracks[rng.integers(len(clip.tracks))].times))
            else:
                yield index, rng.uniform(0, clip.duration)
        if not model.clips:
            yield None, 0.0


def _check_view(
    gl: Renderer, scene: Scene, camera: Camera, report: VerifyReport
) -> list[FalseCull]:
    world = scene._world
    result = gl._cull(scene, camera, uses_frustum=True)
    kept, everything = (
        [*chain(*list_draws(world, each, camera))]
        for each in (result, without_frustum(world, result))
    )
    shown, truth = _id_buffer(gl, kept, camera), _id_buffer(gl, everything, camera)

    submitted = _submitted(kept)
    report.views += 1
    report.draws += len(submitted)
    report.skipped_draws += len(_submitted(everything)) - len(submitted)
    report.wasted_draws += _count_wasted(gl, kept, camera, shown)

    found = []
    for key, count in zip(*np.unique(truth[truth != shown], return_counts=True), strict=True):
        slot, part = divmod(int(key), 1 << 32)
        thing = Thing(world, slot)
        name, moment, part_index = "mesh", None, None
        if isinstance(model := thing.drawable, Model):
            name, moment, part_index = model.parts[part].name, thing.pose.moment, part
        why = Visibility(world, result).explain(thing, part_index)
        clip, time = moment or (None, None)
        found.append(FalseCull(thing, name, part, clip, time, camera, int(count), why))
    return found


def _id_buffer(gl: Renderer, draws: list[Draw], camera: Camera) -> Ints:
    slots, parts = gl._draw_ids(draws, camera)
    return np.where(slots < 0, _NOTHING, _key(slots, parts))


def _key(slots: Ints, parts: Ints | int) -> Ints:
    """One number for a part of an object."""
    return slots.astype(np.int64) << 32 | parts


def _submitted(draws: list[Draw]) -> Ints:
    keys = (_key(draw.slots, draw.part_index) for draw in draws)
    return np.unique(np.concatenate([np.empty(0, np.int64), *keys]))


def _count_wasted(gl: Renderer, draws: list[Draw], camera: Camera, ids: Ints) -> int:
    """Peel off what shows and draw the rest again, so that being hidden is not counted as waste."""
    while len(seen := np.unique(ids[ids != _NOTHING])):
        rest = (draw.subset(~np.isin(_key(draw.slots, draw.part_index), seen)) for draw in draws)
        draws = [draw for draw in rest if len(draw.slots)]
        if not draws:
            break
        ids = _id_buffer(gl, draws, camera)
    return len(_submitted(draws))


def _picture_if_among_worst(
    gl: Renderer, scene: Scene, found: FalseCull, pictured: list[FalseCull]
) -> None:
    pictured.append(found)
    pictured.sort(key=_pixels_lost, reverse=True)
    if len(pictured) > _PICTURES_KEPT:
        dropped = pictured.pop()
        dropped.picture = None
        if dropped is found:
            return
    found.picture = side_by_side(gl, scene, found)


def _pixels_lost(found: FalseCull) -> int:
    return found.pixels_lost
