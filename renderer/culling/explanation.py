"""Why an object was drawn or culled: the cull stage's tests, run again on that one object."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from meshcore import Bounds
from meshcore.geometry import boxes
from meshcore.geometry.frustum import PLANE_NAMES
from meshcore.geometry.rounding import GPU_ROUNDING
from renderer.culling.stage import CullResult
from renderer.scene.handles import Thing
from renderer.scene.sources import BoundsSource, Live, WholeClip
from renderer.scene.table import CUSTOM, NO_SLOT
from renderer.scene.world import World


class Verdict(Enum):
    DRAWN = "drawn"
    HIDDEN = "hidden"
    OUTSIDE = "outside"
    TOO_NEAR = "too near"
    TOO_FAR = "too far"
    #: A model with no geometry.
    EMPTY = "empty"


@dataclass(frozen=True)
class Explanation:
    """A structured answer that prints as a sentence. Lengths are metres in the world."""

    verdict: Verdict
    #: Where the bounds came from, and the box that was tested.
    source: BoundsSource
    bounds: Bounds
    #: How far the real geometry sticks out of `bounds`; 0 if it does not.
    overshoot: float
    #: OUTSIDE: "left", "right", "bottom", "top", "near" or "far".
    plane: str | None = None
    #: By how much the failed test failed.
    margin: float | None = None
    #: TOO_NEAR and TOO_FAR: the draw distance that was crossed.
    limit: float | None = None
    #: OUTSIDE: the whole box is in view but no part is, and this part came closest.
    nearest_part: str | None = None
    #: The object was edited after the cull, so this describes it as it is now.
    is_edited: bool = False

    @property
    def is_drawn(self) -> bool:
        return self.verdict is Verdict.DRAWN

    @property
    def sticks_out(self) -> bool:
        return self.overshoot > 0

    def __str__(self) -> str:
        sentences = [self._reason()]
        if self.sticks_out:
            sentences.append(f"The real geometry sticks out of them by {_metres(self.overshoot)}.")
        elif self.verdict not in (Verdict.HIDDEN, Verdict.EMPTY):
            sentences.append("The real geometry is inside them.")
        if self.is_edited:
            sentences.append("(Edited since the cull: this describes the object as it is now.)")
        return " ".join(sentences)

    def _reason(self) -> str:
        bounds = f"its {self.source}{'' if self.source.is_safe else ' (unsafe)'}"
        margin, limit = _metres(self.margin or 0), _metres(self.limit or 0)
        match self.verdict:
            case Verdict.DRAWN:
                return f"Drawn: {bounds} pass every test."
            case Verdict.HIDDEN:
                return f"Not drawn: it is hidden, so {bounds} were not tested."
            case Verdict.EMPTY:
                return "Not drawn: the model has no geometry."
            case Verdict.TOO_FAR:
                return f"Culled, too far: {bounds} are {margin} beyond max_distance, {limit}."
            case Verdict.TOO_NEAR:
                return f"Culled, too near: {bounds} end {margin} short of min_distance, {limit}."
        outside = f"{margin} outside the {self.plane} plane"
        if self.nearest_part is None:
            return f"Culled: {bounds} are {outside}."
        return f"Culled: by {bounds} no part is in view; {self.nearest_part!r} is {outside}."


def explain(world: World, result: CullResult, thing: Thing, part: int | None) -> Explanation:
    table, view, slot = world.table, result.view, thing._slot
    leader = int(table.leader[slot])
    if table.is_moved[slot] or (leader != NO_SLOT and table.is_moved[leader]):
        world.refresh()
    recipe, source = thing._recipe, thing.bounds_source
    if isinstance(source, WholeClip) and table.clip[slot] == CUSTOM:
        source = Live()

    # What the frustum tested: the whole box, then those of the parts in question.
    whole = world.index.boxes(np.array([slot]))
    radius = float(recipe.pixel_radii.max(initial=0))
    parts = list(range(len(recipe.pixel_radii))) if part is None else [part]
    part_boxes = world.part_boxes(recipe, np.array([slot])) if recipe.culls_parts else None
    own_box = whole if part is None or part_boxes is None else part_boxes[part]

    bounds = boxes.to_bounds(own_box[:, 0])
    real = Bounds.from_vertices(world.exact_vertices(slot, part, view.camera))
    overshoot = bounds.overshoot(real)
    noise = GPU_ROUNDING * bounds.diagonal + 1e-12 * np.abs(bounds.center).max()
    facts = {
        "source": source,
        "bounds": bounds,
        "overshoot": overshoot if overshoot > noise else 0.0,
        "is_edited": bool(table.refreshed[slot] > result.clock),
    }

    def answer(verdict: Verdict, **details: str | float | None) -> Explanation:
        return Explanation(verdict, **facts, **details)  # type: ignore[arg-type]

    if table.hidden[slot]:
        return answer(Verdict.HIDDEN)
    if bounds.is_empty:
        return answer(Verdict.EMPTY)
    if not table.never_distance_cull[slot]:
        nearest, farthest = (float(d[0]) for d in boxes.distance_range(whole, view.camera.eye))
        if nearest > (limit := float(table.max_distance[slot])):
            return answer(Verdict.TOO_FAR, margin=nearest - limit, limit=limit)
        if farthest < (limit := float(table.min_distance[slot])):
            return answer(Verdict.TOO_NEAR, margin=limit - farthest, limit=limit)
    if view.uses_frustum:
        depths, name = view.frustum(radius).depths(whole)[:, 0], None
        if part_boxes is not None and (part is not None or depths.min() >= 0):
            each = {p: view.frustum(recipe.pixel_radii[p]).depths(part_boxes[p]) for p in parts}
            closest = max(each, key=lambda p: each[p].min())
            depths = each[closest][:, 0]
            name = thing._model.parts[closest].name if part is None else None
        if depths.min() < 0:
            plane = PLANE_NAMES[int(depths.argmin())]
            return answer(
                Verdict.OUTSIDE, plane=plane, margin=-float(depths.min()), nearest_part=name
            )
    return answer(Verdict.DRAWN)


def _metres(length: float) -> str:
    return f"{length:.2f} m" if length >= 0.1 else f"{length:.2g} m"
