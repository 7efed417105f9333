"""How each bounds source computes its boxes, for many objects of one asset at once.

All boxes here are in object space, before displacement and margins.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from meshcore import Bounds, Pose
from meshcore.arrays import Floats, Ints
from meshcore.bounds.bodies import Body, BodySet
from meshcore.geometry import boxes
from meshcore.model.model import REST
from meshcore.model.poses import Poses
from meshcore.proof.culling_boxes import clip_culling_boxes
from renderer.scene.assets import Asset
from renderer.storage.slots import grouped

#: In place of a clip index: the pose is blended or hand-set.
NO_SINGLE_CLIP = -2


class PosedObjects(Protocol):
    """N objects of one asset. None of them is posed until `map` is called."""

    def clips(self) -> Ints:
        """(N,): the one clip that each plays, `REST`, or `NO_SINGLE_CLIP`."""

    def map(self, measure: Callable[[Poses], Floats]) -> Floats:
        """(..., N or 1): `measure` of their poses, joined along the last axis."""

    def subset(self, columns: Ints) -> PosedObjects: ...


class LiveMeasure:
    """The current vertices, or the joint boxes of the current pose. The other measures amend it."""

    #: Whether `parts` may be called, so that a model's parts are culled one by one.
    has_part_boxes = True

    def __init__(self, asset: Asset) -> None:
        self.asset = asset

    def meshes(self) -> Bounds:
        """The box of what is not posed, which all objects share."""
        return self.asset.mesh_bounds()

    def whole(self, objects: PosedObjects) -> Floats:
        """(6, N or 1): the box of what is posed."""
        return objects.map(lambda poses: poses.box)

    def parts(self, objects: PosedObjects) -> Floats:
        """(parts, 6, N or 1)."""
        return objects.map(lambda poses: poses.part_boxes)


class WholeClipMeasure(LiveMeasure):
    def __init__(self, asset: Asset) -> None:
        super().__init__(asset)
        self._proven: dict[int, Floats] = {}

    def whole(self, objects: PosedObjects) -> Floats:
        return boxes.union(self.parts(objects))

    def parts(self, objects: PosedObjects) -> Floats:
        model, clips = self.asset.posed, objects.clips()
        assert model
        rows = np.empty((len(model.parts), 6, len(clips)))
        for clip, columns in grouped(np.arange(len(clips)), clips):
            if clip in (REST, NO_SINGLE_CLIP) or not model.parts:
                rows[..., columns] = super().parts(objects.subset(columns))
            else:
                if clip not in self._proven:
                    self._proven[clip] = clip_culling_boxes(model, clip)
                rows[..., columns] = self._proven[clip]
        return rows


class FixedMeasure(LiveMeasure):
    has_part_boxes = False

    def __init__(self, asset: Asset, follows_root: bool) -> None:
        super().__init__(asset)
        self._root = asset.posed.root_joint if asset.posed and follows_root else None

    def meshes(self) -> Bounds:
        return self.asset.initial_mesh_bounds()

    def whole(self, objects: PosedObjects) -> Floats:
        assert self.asset.posed
        box = boxes.from_bounds(self.asset.posed.rest_bounds)
        if self._root is None:
            return box
        travel = objects.map(self._root_position) - self._root_position(self.asset.rest)
        moved: Floats = box + np.concatenate((travel, np.zeros_like(travel)))
        return moved

    def _root_position(self, poses: Poses) -> Floats:
        assert self._root is not None
        return poses.node_matrices([self._root])[:, 0, 3, :3].T


class BodyMeasure(LiveMeasure):
    has_part_boxes = False

    def __init__(self, asset: Asset, bodies: Sequence[Body], min_size: float) -> None:
        super().__init__(asset)
        assert asset.posed
        self._bodies = BodySet(asset.posed, bodies, min_size)

    def whole(self, objects: PosedObjects) -> Floats:
        return objects.map(self._bodies.box)


class CustomMeasure(LiveMeasure):
    """Asks a user's function for each object, in Python."""

    has_part_boxes = False

    def __init__(self, asset: Asset, ask: Callable[[Pose | None], Bounds]) -> None:
        super().__init__(asset)
        self._ask = ask

    def meshes(self) -> Bounds:
        return Bounds.empty() if self.asset.posed else self._ask(None)

    def whole(self, objects: PosedObjects) -> Floats:
        return objects.map(self._each)

    def _each(self, poses: Poses) -> Floats:
        each = (Pose(poses.take(slice(n, n + 1))) for n in range(len(poses)))
        return np.concatenate([boxes.from_bounds(self._ask(pose)) for pose in each], axis=1)
