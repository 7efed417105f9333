"""The test of each object's draw distances."""

from meshcore.arrays import Floats, Ints
from meshcore.geometry import boxes
from renderer.culling.verdicts import Rejection, Verdict
from renderer.culling.view import View
from renderer.frame.frame import Frame, Tested


class DistanceTest:
    def __init__(self, frame: Frame, view: View) -> None:
        self._frame, self._eye = frame, view.camera.eye

    def keep(self, slots: Ints) -> Ints:
        world = self._frame.world
        limits = world.min_distance[slots], world.max_distance[slots]
        too_near, too_far = self._excesses(self._frame.boxes(slots), *limits)
        return slots[~((too_near > 0) | (too_far > 0))]

    def rejection(self, slot: int, tested: Tested, part: int | None) -> Rejection | None:
        too_near, too_far = self._excesses(tested.box, tested.min_distance, tested.max_distance)
        if too_far > 0:
            return Rejection(Verdict.TOO_FAR, margin=too_far.item(), limit=tested.max_distance)
        if too_near > 0:
            return Rejection(Verdict.TOO_NEAR, margin=too_near.item(), limit=tested.min_distance)
        return None

    def _excesses(
        self, rows: Floats, minimum: Floats | float, maximum: Floats | float
    ) -> tuple[Floats, Floats]:
        """By how many metres each box is too near, and too far."""
        nearest, farthest = boxes.distance_range(rows, self._eye)
        return minimum - farthest, nearest - maximum
