"""Putting an explanation together from what a frame and its culling tests recorded."""

from functools import reduce
from typing import Any

import numpy as np

from meshcore import Bounds
from meshcore.arrays import Ints
from meshcore.geometry import boxes
from meshcore.geometry.rounding import GPU_ROUNDING, PLANE_SLACK
from renderer.api.handles import Thing
from renderer.camera import Camera
from renderer.culling.cull import Culled
from renderer.culling.explanation import Explanation
from renderer.culling.frustum import outside
from renderer.culling.verdicts import Rejection, Verdict
from renderer.frame.frame import Frame, Tested
from renderer.frame.prepare import prepare
from renderer.frame.world import Hiding
from renderer.scene.assets import Asset
from renderer.scene.measures import NO_SINGLE_CLIP
from renderer.scene.sources import LIVE, WholeClip

_HIDDEN_BY = {
    Hiding.HIDDEN: "itself",
    Hiding.WITH_LEADER: "its leader",
    Hiding.EVERY_PART: "its parts",
}


def explain(
    culled: Culled, thing: Thing, part: int | None, was_kept: bool, casters: Ints | None
) -> Explanation:
    """The verdict follows from `was_kept`, so it cannot disagree with the cull."""
    frame, table, slot = culled.frame, culled.frame.table, thing._slot
    now, asset = prepare(frame.world), thing._style.asset
    is_edited = bool(frame.world.refreshed[slot] > frame.clock)
    bounds_now = thing.world_bounds(part)
    facts: dict[str, Any] = {
        "overshoot": _overshoot(now, slot, part, bounds_now, culled.view.camera),
        "is_edited": is_edited,
    }
    if table.born[slot] > frame.clock:
        return Explanation(
            Verdict.HIDDEN, thing.bounds_source, bounds_now, hidden_by="not yet added", **facts
        )

    tested = frame.tested(slot)
    source = thing._as_given(tested.source)
    if isinstance(source, WholeClip) and (
        table.clip[slot] == NO_SINGLE_CLIP or table.layer_count[slot]
    ):
        source = LIVE
    bounds = boxes.to_bounds(tested.box[:, 0]) if is_edited else bounds_now
    if asset.lod and culled.level_test and not bounds.is_empty:
        facts["level"] = culled.level_test.choice(slot, tested, asset.lod)
    if casters is not None:
        level = facts["level"].level if "level" in facts else 0
        facts["casts_into_view"] = slot in casters and _can_cast(asset, part, level, tested)
    snapshots = [mesh.snapshot for mesh in asset.meshes]
    facts["unused_vertices"] = sum(
        each.unused_vertex_count for each in snapshots if not each.options.referenced_only
    )

    if was_kept:
        return Explanation(Verdict.DRAWN, source, bounds, **facts)
    hidden_by = _HIDDEN_BY.get(tested.hiding)
    if hidden_by is None and part is not None and part in tested.hidden_pieces:
        hidden_by = "this part"
    if hidden_by:
        return Explanation(Verdict.HIDDEN, source, bounds, hidden_by=hidden_by, **facts)
    if np.isnan(tested.box).any():
        return Explanation(Verdict.EMPTY, source, bounds, **facts)
    verdict, plane, margin, limit, nearest, hidden_by = _first_rejection(culled, slot, tested, part)
    if hidden_by:
        return Explanation(verdict, source, bounds, hidden_by=hidden_by, **facts)
    name = None if nearest is None else thing._model.parts[nearest].name
    facts |= {"plane": plane, "margin": margin, "limit": limit, "nearest_part": name}
    if verdict is Verdict.OUTSIDE and part is not None and not is_edited:
        facts |= _outside_by_own_box(culled, thing, part, bounds)
    return Explanation(verdict, source, bounds, **facts)


def _can_cast(asset: Asset, part: int | None, level: int, tested: Tested) -> bool:
    """For an object that casts a shadow: whether this part of it does."""
    if part is None:
        return True
    shown = asset.shown_for(part, level, tested.hidden_pieces)
    return any(piece.mesh.snapshot.topology == "triangles" for piece in shown)


def _first_rejection(culled: Culled, slot: int, tested: Tested, part: int | None) -> Rejection:
    for asked in (part, None):  # a part that is in view still goes with its object
        for test in culled.tests:
            if rejection := test.rejection(slot, tested, asked):
                return rejection
    raise AssertionError("an object was left out, yet no test rejects it")


def _outside_by_own_box(culled: Culled, thing: Thing, part: int, bounds: Bounds) -> dict[str, Any]:
    """A part is at least as far out of view as its whole object, and its own figure says more."""
    style = thing._style
    radius = style.appearance.pixel_radius(style.asset.pieces[part].mesh.snapshot.topology)
    found = outside(culled.view.frustum(radius).depths(boxes.from_bounds(bounds))[:, 0])
    return {"plane": found.plane, "margin": found.margin} if found.margin else {}


def _overshoot(frame: Frame, slot: int, part: int | None, bounds: Bounds, camera: Camera) -> float:
    pieces = map(Bounds.from_vertices, frame.exact_vertices(slot, part, camera))
    overshoot = bounds.overshoot(reduce(Bounds.union, pieces, Bounds.empty()))
    noise = GPU_ROUNDING * bounds.diagonal + PLANE_SLACK * np.abs(bounds.center).max()
    return overshoot if overshoot > noise else 0.0
