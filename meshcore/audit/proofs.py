"""Boxes and spheres proven over the rest pose and every clip of a model, and kept."""

from collections.abc import Iterator, Sequence

import numpy as np

from meshcore.arrays import Floats
from meshcore.geometry.bounds import Bounds
from meshcore.model.model import REST, Model
from meshcore.proof.motion import Motion
from meshcore.proof.proven import ClipProof, proven_radii
from meshcore.proof.skinning import Skinner

_TOLERANCE = 0.005


class Proofs:
    """Asking about several parts at once is cheaper than asking about each in turn."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._boxes: dict[tuple[Skinner, int | None], Bounds] = {}
        self._radii: dict[tuple[Skinner, int | None, bytes], float] = {}
        tracks = (track for clip in model.clips for track in clip.tracks)
        #: The nodes whose own transform any clip drives.
        self.animated = {track.node for track in tracks if track.channel != "weights"}

    def boxes(self, skinners: Sequence[Skinner], frame: int | None) -> list[Bounds]:
        frame = self.simplest(frame)
        if missing := [each for each in skinners if (each, frame) not in self._boxes]:
            boxes = [Bounds.empty()] * len(missing)
            for motion in self._motions(missing, frame):
                boxes = list(map(Bounds.union, boxes, ClipProof(motion, _TOLERANCE).parts))
            self._boxes.update(zip(((each, frame) for each in missing), boxes, strict=True))
        return [self._boxes[each, frame] for each in skinners]

    def radii(self, skinners: Sequence[Skinner], frame: int | None, centers: Floats) -> list[float]:
        frame = self.simplest(frame)
        keys = [(each, frame, c.tobytes()) for each, c in zip(skinners, centers, strict=True)]
        if missing := [index for index, key in enumerate(keys) if key not in self._radii]:
            motions = self._motions([skinners[index] for index in missing], frame)
            radii = np.max([proven_radii(m, centers[missing], _TOLERANCE) for m in motions], axis=0)
            self._radii.update(zip((keys[index] for index in missing), radii.tolist(), strict=True))
        return [self._radii[key] for key in keys]

    def simplest(self, frame: int | None) -> int | None:
        """The highest node whose space is always this one's, or None for model space."""
        while frame is not None and frame not in self.animated:
            node = self.model.nodes[frame]
            channels = (*node.translation, *node.rotation[:3], *node.scale)
            if node.shear is not None or channels != (0, 0, 0, 0, 0, 0, 1, 1, 1):
                break
            frame = node.parent
        return frame

    def _motions(self, skinners: Sequence[Skinner], frame: int | None) -> Iterator[Motion]:
        rest = Motion(self.model, REST, skinners, frame)
        yield rest
        for clip in range(len(self.model.clips)):
            yield rest.playing(clip)
