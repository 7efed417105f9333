"""Boxes and spheres proven over the rest pose and every clip of a model, and kept."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from meshcore.arrays import Floats
from meshcore.audit.excerpts import Excerpt, Excerpts
from meshcore.geometry.bounds import Bounds
from meshcore.model.model import Model
from meshcore.proof.motion import Motion
from meshcore.proof.proven import ClipProof, proven_radii
from meshcore.proof.skinning import Skinner

_TOLERANCE = 0.005


class Proofs:
    """Asking about several parts at once is cheaper than asking about each in turn."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.excerpts = Excerpts(model)
        #: Kept here by `sampling`, since every engine that builds the same model shares its proofs.
        self.sampled_clips: dict[Hashable, list[Any]] = {}
        self._boxes: dict[tuple[Skinner, int | None, int | None], Bounds] = {}
        self._radii: dict[tuple[Skinner, int | None, bytes], float] = {}
        tracks = (track for clip in model.clips for track in clip.tracks)
        #: The nodes whose own transform any clip drives.
        self.animated = {track.node for track in tracks if track.channel != "weights"}

    def boxes(
        self, skinners: Sequence[Skinner], frame: int | None, clip_count: int | None = None
    ) -> list[Bounds]:
        """With a `clip_count`, only the model's first clips are covered."""
        key = self.equivalent_frame(frame), clip_count
        missing = (each for each in skinners if (each, *key) not in self._boxes)
        for group in self._by_excerpt(missing):
            boxes = [Bounds.empty()] * len(group)
            for motion in self._motions(group, *key):
                boxes = list(map(Bounds.union, boxes, ClipProof(motion, _TOLERANCE).parts))
            self._boxes.update(zip(((each, *key) for each in group), boxes, strict=True))
        return [self._boxes[each, *key] for each in skinners]

    def radii(self, skinners: Sequence[Skinner], frame: int | None, centers: Floats) -> list[float]:
        """About one of (skinners, 3) `centers` each."""
        frame, center_of = self.equivalent_frame(frame), dict(zip(skinners, centers, strict=True))
        keys = {each: (each, frame, center.tobytes()) for each, center in center_of.items()}
        for group in self._by_excerpt(s for s, key in keys.items() if key not in self._radii):
            own = np.array([center_of[each] for each in group])
            radii = [proven_radii(each, own, _TOLERANCE) for each in self._motions(group, frame)]
            self._radii.update(zip(map(keys.__getitem__, group), np.max(radii, 0), strict=True))
        return [float(self._radii[keys[each]]) for each in skinners]

    def equivalent_frame(self, frame: int | None) -> int | None:
        """The highest node whose space is always this one's, or None for model space."""
        while frame is not None and frame not in self.animated:
            node = self.model.nodes[frame]
            channels = (*node.translation, *node.rotation[:3], *node.scale)
            if node.shear is not None or channels != (0, 0, 0, 0, 0, 0, 1, 1, 1):
                break
            frame = node.parent
        return frame

    def _by_excerpt(self, skinners: Iterable[Skinner]) -> list[list[Skinner]]:
        groups: defaultdict[Excerpt, list[Skinner]] = defaultdict(list)
        for skinner in skinners:
            groups[self.excerpts.of(skinner.part)].append(skinner)
        return list(groups.values())

    def _motions(
        self, skinners: Sequence[Skinner], frame: int | None, clip_count: int | None = None
    ) -> Iterator[Motion]:
        """The rest pose, and each clip that makes a difference to these parts in this frame."""
        excerpt = self.excerpts.of(skinners[0].part)
        rest = excerpt.motion(skinners, frame)
        yield rest
        for index, clip in enumerate(excerpt.clips):
            is_wanted = clip_count is None or clip < clip_count
            if is_wanted and (motion := rest.playing(index)).is_driven:
                yield motion
