"""The answer to "why was it culled?", as data that prints as sentences."""

from dataclasses import dataclass

from meshcore import Bounds
from renderer.culling.levels import LevelChoice
from renderer.culling.verdicts import Verdict
from renderer.scene.sources import BoundsSource


@dataclass(frozen=True)
class Explanation:
    """A structured answer that prints as a sentence. Lengths are metres in the world."""

    #: Whether it was drawn, or which test left it out.
    verdict: Verdict
    #: Where the bounds came from.
    source: BoundsSource
    #: The box that was tested, in the world.
    bounds: Bounds
    #: How far the real geometry sticks out of `bounds`; 0 if it does not.
    overshoot: float
    #: OUTSIDE: "left", "right", "bottom", "top", "near" or "far".
    plane: str | None = None
    #: By how much the failed test failed. For TOO_SMALL it is a share of the view's height.
    margin: float | None = None
    #: TOO_NEAR and TOO_FAR: the draw distance that was crossed. TOO_SMALL: the smallest size.
    #: OCCLUDED: the depth of the farthest surface in front of it.
    limit: float | None = None
    #: OUTSIDE: the whole box is in view but no part is, and this part came closest.
    nearest_part: str | None = None
    #: The object was edited after the cull. Only `overshoot` describes it as it is now.
    is_edited: bool = False
    #: HIDDEN: "itself", "its leader", "its parts" (all are hidden), "its level" (all the parts of
    #: a `Lod`'s chosen level are), "this part", "not in its level" (that level shows nothing in
    #: this part's place) or "not yet added".
    hidden_by: str | None = None
    #: For a `Lod`: which level it has, and why.
    level: LevelChoice | None = None
    #: Whether it was drawn into the sun's shadow maps (for a part: whether that part was).
    #: None if the frame had no shadows.
    casts_into_view: bool | None = None
    #: How many vertices of a mesh no index uses. They count in the bounds, but draw nothing.
    unused_vertices: int = 0

    @property
    def is_drawn(self) -> bool:
        """Whether it passed every test. It always equals `Visibility.is_visible`."""
        return self.verdict is Verdict.DRAWN

    @property
    def sticks_out(self) -> bool:
        """Whether the bounds are too small for the geometry, so that it can vanish."""
        return self.overshoot > 0

    def __str__(self) -> str:
        sentences = [self._reason()]
        if self.sticks_out:
            sentences.append(f"The real geometry sticks out of them by {_metres(self.overshoot)}.")
        elif self.verdict not in (Verdict.HIDDEN, Verdict.EMPTY):
            sentences.append("The real geometry is inside them.")
        has_level = self.verdict not in (Verdict.HIDDEN, Verdict.TOO_SMALL)
        if self.level and (has_level or self.hidden_by in _HIDDEN_BY_LEVEL):
            sentences.append(_level_sentence(self.level))
        if self.casts_into_view is not None and self.verdict is not Verdict.HIDDEN:
            sentences.append(
                "Its shadow may reach the view, so it is drawn into the shadow maps."
                if self.casts_into_view
                else "It casts no shadow into the view."
            )
        if count := self.unused_vertices:
            which = "1 vertex is" if count == 1 else f"{count:,} vertices are"
            sentences.append(f"{which} used by no index, and so not drawn: update the indices too.")
        if self.is_edited and self.hidden_by != "not yet added":
            sentences.append("(Edited since the cull: the verdict and bounds are from before.)")
        return " ".join(sentences)

    def _reason(self) -> str:
        bounds = f"its {self.source}{'' if self.source.is_safe else ' (unsafe)'}"
        margin, limit = self.margin or 0.0, self.limit or 0.0
        by, at = _metres(margin), _metres(limit)
        match self.verdict:
            case Verdict.DRAWN:
                return f"Drawn: {bounds} pass every test."
            case Verdict.HIDDEN if self.hidden_by in _HIDDEN_BY_LEVEL:
                return f"Not drawn: {_HIDDEN_BY_LEVEL[self.hidden_by]}."
            case Verdict.HIDDEN:
                return f"Not drawn: {_HIDDEN[self.hidden_by]}, so {bounds} were not tested."
            case Verdict.EMPTY:
                return "Not drawn: the model has no geometry."
            case Verdict.TOO_FAR:
                return f"Culled, too far: {bounds} are {by} beyond max_distance, {at}."
            case Verdict.TOO_NEAR:
                return f"Culled, too near: {bounds} end {by} short of min_distance, {at}."
            case Verdict.TOO_SMALL:
                size = f"{_percent(limit - margin)} of the view's height"
                return f"Culled, too small: {bounds} span {size}, under {_percent(limit)}."
            case Verdict.OCCLUDED:
                cover = f"surfaces at a depth of at most {at}"
                return f"Culled, occluded: {bounds} are hidden by {cover}, and start {by} behind."
        outside = f"{by} outside the {self.plane} plane"
        if self.nearest_part is None:
            return f"Culled: {bounds} are {outside}."
        return f"Culled: by {bounds} no part is in view; {self.nearest_part!r} is {outside}."


_HIDDEN = {
    None: "it is hidden",
    "itself": "it is hidden",
    "its leader": "it is hidden with its leader",
    "its parts": "all its parts are hidden",
    "this part": "this part is hidden",
    "not yet added": "it was added after the cull",
}
_HIDDEN_BY_LEVEL: dict[str | None, str] = {
    "its level": "every part of its level is hidden",
    "not in its level": "its level shows nothing in this part's place",
}


def _level_sentence(choice: LevelChoice) -> str:
    measured = (
        f"it is {_metres(choice.measured)} away"
        if choice.by == "distance"
        else f"it spans {_percent(choice.measured)} of the view's height"
    )
    if choice.is_held:
        return f"Hysteresis holds it at level {choice.level}, although {measured}."
    return f"It has level {choice.level}, since {measured}."


def _metres(length: float) -> str:
    return f"{length:.2f} m" if abs(length) >= 0.1 else f"{length:.2g} m"


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
