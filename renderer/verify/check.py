"""Drawing each view twice, with and without the frustum test, and comparing the id buffers."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from meshcore import Model
from meshcore.arrays import Ints
from renderer.api.access import state_of
from renderer.api.handles import thing_at
from renderer.api.scene import Scene
from renderer.api.visibility import Visibility
from renderer.camera import Camera
from renderer.culling.cull import cull
from renderer.culling.view import View
from renderer.frame.prepare import prepare
from renderer.passes.ids import NOTHING, draw_ids
from renderer.queue.instances import Instances, kept_pieces
from renderer.renderer import Renderer, device_of
from renderer.scene.sources import BoundsSource, Live
from renderer.storage.slots import is_among
from renderer.verify.cameras import grazing_camera
from renderer.verify.pictures import side_by_side
from renderer.verify.report import FalseCull, VerifyReport
from renderer.verify.scenes import lost_shadow, lost_to_occlusion

_SIZE = (192, 108)
_PICTURES_KEPT = 4
_VIEWS_PER_POSE = 4


def verify_scene(
    scene: Scene,
    cameras: Iterable[Camera],
    *,
    renderer: Renderer | None = None,
    occlusion: bool = False,
) -> VerifyReport:
    """Check your own scene from your own cameras. A generator may edit the scene between them.

    If it has a sun with shadows, their casters are checked too, and with `occlusion` so is that.
    Without a `renderer`, a small headless one is made for the call.
    """
    if renderer is None:
        with Renderer.headless(_SIZE) as own:
            return verify_scene(scene, cameras, renderer=own, occlusion=occlusion)
    report = VerifyReport()
    pictured: list[FalseCull] = []
    for camera in cameras:
        found = _check_view(renderer, scene, camera, report)
        if not found and scene.sun and scene.sun.shadows:
            found = lost_shadow(renderer, scene, camera)
        if not found and occlusion:
            found = lost_to_occlusion(renderer, scene, camera)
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
    state, view = state_of(scene), View(camera, gl.size)
    frame = prepare(state.world)
    culled = cull(frame, view)
    kept = kept_pieces(culled, state.records)
    everything = kept_pieces(cull(frame, view, uses_frustum=False), state.records)
    shown, truth = _id_buffer(gl, kept, camera), _id_buffer(gl, everything, camera)

    report.views += 1
    report.draws += len(kept.slots)
    report.skipped_draws += len(everything.slots) - len(kept.slots)
    report.wasted_draws += _count_wasted(gl, kept, camera, shown)

    found = []
    for key, count in zip(*np.unique(truth[truth != shown], return_counts=True), strict=True):
        slot, part = divmod(int(key), 1 << 32)
        thing, asset = thing_at(state, slot), state.table.style_of(slot).asset
        name, moment, own_part = "mesh", None, asset.pieces[part].part
        if own_part:
            name, moment = own_part.name, thing.pose.moment
        why = Visibility(state, culled).explain(thing, part if own_part and not asset.lod else None)
        clip, time = moment or (None, None)
        found.append(FalseCull(thing, name, part, clip, time, camera, int(count), why))
    return found


def _id_buffer(gl: Renderer, instances: Instances, camera: Camera) -> Ints:
    with device_of(gl).active():
        return draw_ids(device_of(gl), instances, camera, gl.size)


def _count_wasted(gl: Renderer, instances: Instances, camera: Camera, ids: Ints) -> int:
    """Peel off what shows and draw the rest again, so that being hidden is not counted as waste."""
    while len(seen := np.unique(ids[ids != NOTHING])):
        instances = instances.subset(~is_among(instances.keys, seen))
        if len(instances.slots) == 0:
            break
        ids = _id_buffer(gl, instances, camera)
    return len(instances.slots)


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
