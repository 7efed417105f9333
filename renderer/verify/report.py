"""What a check found."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from renderer.api.handles import Thing
from renderer.camera import Camera
from renderer.culling.explanation import Explanation


@dataclass
class FalseCull:
    """An object, or one part of it, that was culled although it puts pixels on screen."""

    #: The object that was lost.
    thing: Thing
    #: Its part's or its model's name, or "mesh".
    name: str
    #: An index into the model's parts; 0 for a mesh.
    part: int
    #: The clip's index, where the object is a model showing a moment of one clip.
    clip: int | None
    #: That moment, in seconds.
    time: float | None
    #: The view in which it happened.
    camera: Camera = field(repr=False)
    #: How many pixels differ from the picture without that culling.
    pixels_lost: int
    #: Why the cull left it out.
    explanation: Explanation = field(repr=False)
    #: RGBA, kept for the worst few: the view with culling, without it, and from outside.
    picture: NDArray[np.uint8] | None = field(default=None, repr=False)
    #: Which culling lost it: "frustum", "shadow" (its shadow is missing) or "occlusion".
    kind: str = "frustum"


@dataclass
class VerifyReport:
    """What `verify_scene` and `verify_model` return."""

    #: How many views were compared.
    views: int = 0
    #: Worst first.
    false_culls: list[FalseCull] = field(default_factory=list, repr=False)
    #: Primitives submitted with culling on, counting each instance.
    draws: int = 0
    #: Those that culling left out.
    skipped_draws: int = 0
    #: Draws that would leave no pixel even with nothing in front of them.
    wasted_draws: int = 0

    @property
    def passed(self) -> bool:
        """Whether there was no false cull."""
        return not self.false_culls

    def __str__(self) -> str:
        return (
            f"{len(self.false_culls):,} false culls in {self.views:,} views; "
            f"{self.wasted_draws:,} of {self.draws:,} draws wasted"
        )
