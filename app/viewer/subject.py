"""One open model: its scene, its playback, and the culling settings that the user has chosen."""

import numpy as np

from app.viewer.playback import Playback
from meshcore import Bounds, Model
from renderer import (
    Bodies,
    BoundsSource,
    Camera,
    Fixed,
    FrameStats,
    Hit,
    Live,
    Lod,
    Scene,
    Verdict,
    WholeClip,
)

SOURCES: dict[BoundsSource, str] = {
    Live(): "Live: a box on each joint",
    WholeClip(): "Whole clip, proven",
    Fixed(): "Rest pose",
    Fixed(follow_root=True): "Rest pose, moved by the root",
    Bodies(): "Bodies fitted to the skin",
}

_FRAMING_SAMPLES = 9
_MOST_GROWTH = 1e6  # A typed value could otherwise make a box too large to draw or to frame.


def opening_clip(model: Model) -> int | None:
    return 0 if model.clips else None


class Subject:
    def __init__(
        self,
        model: Model,
        clip: int | None = None,
        time: float | None = None,
        lod: Lod | None = None,
    ) -> None:
        """A `clip` of None is the rest pose. `model` is the finest level of `lod`, if given."""
        self.model, self.lod = model, lod
        self.playback = Playback(model, clip, time)
        self.scene = Scene()
        self.thing = self.scene.add(lod or model)
        nodes = {part.node for part in model.parts}
        self.morphed_nodes = sorted(node for node in nodes if len(model.nodes[node].weights))
        self.selected_part: int | None = None
        #: The parts that the last frame found occluded. None stands for the whole model.
        self.occluded: list[int | None] = []
        #: Why the last change of a setting was refused, if it was.
        self.refusal = ""
        #: A length typical of the model, for sizing the ground and the steps of controls.
        self.size = model.rest_bounds.diagonal or 1.0
        self.show_pose()

    def show_pose(self) -> None:
        self.pose = self.thing.pose = self.playback.pose()

    def change(self, setting: str, value: object) -> None:
        """Set an attribute of the model's `Thing`. A refused value changes nothing."""
        previous = getattr(self.thing, setting)
        try:
            setattr(self.thing, setting, value)
        except ValueError as error:
            self.refusal = str(error)
            return
        self.refusal = ""
        room = _MOST_GROWTH * max(self.size, self.pose.bounds().diagonal)
        if self.thing.world_bounds().diagonal > room:
            setattr(self.thing, setting, previous)
            self.refusal = f"{setting} would make the bounds over a million times the model's size"

    def toggle_rest_bounds(self) -> None:
        self.change("bounds_source", Fixed() if self.thing.bounds_source.is_safe else Live())

    def select(self, hit: Hit | None) -> None:
        """The part that was hit, or the whole model. A coarser level's selects its original."""
        if hit is None or hit.thing != self.thing or hit.part is None:
            self.selected_part = None
        elif self.lod:
            originals = self.lod.original_parts(hit.level, hit.part)
            self.selected_part = originals[0] if len(originals) == 1 else None
        else:
            self.selected_part = hit.part

    def part_box(self, part: int) -> Bounds:
        """The box that the part is culled by, or its live one if parts are not culled alone."""
        has_own_box = self.thing.bounds_source.is_safe and not self.lod
        return self.thing.world_bounds(part) if has_own_box else self.pose.bounds(part)

    def note_occlusion(self, stats: FrameStats, camera: Camera) -> None:
        """Work out `occluded` from a frame that was culled for `camera`."""
        visibility, thing = stats.visibility, self.thing
        if self.lod or not visibility.is_visible(thing):  # a `Lod` is occluded whole, or not at all
            is_occluded = stats.occluded and visibility.explain(thing).verdict is Verdict.OCCLUDED
            self.occluded = [None] if is_occluded else []
            return
        # Of a model that is drawn, only occlusion leaves out a part that is shown and in view.
        in_view = camera.frustum.touches(self.pose.batch.part_boxes[..., 0].T).nonzero()[0]
        shown = sorted({*in_view.tolist()} - thing.hidden_parts)
        self.occluded = [part for part in shown if not visibility.is_visible(thing, part)]

    def extent(self) -> Bounds:
        """The posed model, together with the box that culling takes it to be in."""
        return self.pose.bounds().union(self.thing.world_bounds())

    def framing_box(self) -> Bounds:
        """The posed model. While it plays, also the room that it takes later in its clip."""
        box, playback = self.pose.exact_bounds(), self.playback
        if box.is_empty or not playback.is_playing:
            return box
        times = np.linspace(0, playback.duration, _FRAMING_SAMPLES)
        sizes = [self.model.pose(playback.clip, time).exact_bounds().size for time in times]
        return box.padded(np.maximum(np.max(sizes, axis=0) - box.size, 0) / 2)
