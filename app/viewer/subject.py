"""One open model: its scene, its playback, and the culling settings that the user has chosen."""

import numpy as np

from app.viewer.playback import Playback
from meshcore import Bounds, Model
from renderer import Bodies, BoundsSource, Fixed, Live, Scene, WholeClip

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
    def __init__(self, model: Model, clip: int | None = None, time: float | None = None) -> None:
        """A `clip` of None is the rest pose."""
        self.model = model
        self.playback = Playback(model, clip, time)
        self.scene = Scene()
        self.thing = self.scene.add(model)
        nodes = {part.node for part in model.parts}
        self.morphed_nodes = sorted(node for node in nodes if len(model.nodes[node].weights))
        self.selected_part: int | None = None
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
