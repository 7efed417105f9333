"""A mesh or a model, as one scene holds it. GPU copies live as long as these do."""

from __future__ import annotations

import weakref
from collections import deque
from functools import cached_property

import numpy as np

from meshcore import DynamicMesh, Model
from meshcore.arrays import Floats
from meshcore.geometry import boxes
from meshcore.geometry.rounding import GPU_ROUNDING
from meshcore.model.model import REST
from meshcore.model.poses import Poses


class MeshAsset:
    """Pins one snapshot per frame, so the cull and the draw agree while other threads update."""

    name = "mesh"

    def __init__(self, mesh: DynamicMesh, changes: deque[weakref.ref[MeshAsset]]) -> None:
        self.drawable = mesh
        self.topologies = (mesh.active.topology,)
        self.recipe_ids: set[int] = set()
        self._changes = changes
        self._is_queued = False
        mesh.watch(self)  # before reading `active`, so that no update can slip between the two
        self.snapshot = mesh.active

    def mesh_changed(self) -> None:
        if not self._is_queued:
            self._is_queued = True
            self._changes.append(weakref.ref(self))

    def pin_active(self) -> bool:
        """Move on to the mesh's newest snapshot. True if its bounds differ."""
        self._is_queued = False
        old, self.snapshot = self.snapshot, self.drawable.active
        return old.bounds != self.snapshot.bounds


class ModelAsset:
    def __init__(self, model: Model) -> None:
        self.drawable = model
        self.name = model.name
        self.topologies = tuple(part.primitive.mesh.topology for part in model.parts)
        self.recipe_ids: set[int] = set()
        self._clip_boxes: dict[int, Floats] = {}

    @cached_property
    def rest(self) -> Poses:
        return self.drawable.pose().batch

    def clip_boxes(self, clip: int) -> Floats:
        """(parts, 6, 1): each part's box, proven for the whole clip."""
        if clip == REST or not self.topologies:
            return self.rest.part_boxes
        if clip not in self._clip_boxes:
            parts = range(len(self.topologies))
            rows = np.array(
                [boxes.from_bounds(self.drawable.clip_bounds(clip, part=p)) for p in parts]
            )
            for box, part in zip(rows, self.drawable.parts, strict=True):
                # The GPU skins coordinates of this size, however small the part itself is.
                reach = np.abs(part.primitive.mesh.bounds.corners()).max()
                reach *= np.abs(self.rest.palette(part)[:, :, :3]).max()
                box[3:] += GPU_ROUNDING * (4 * box[3:].max() + reach)
            self._clip_boxes[clip] = rows
        return self._clip_boxes[clip]


Asset = MeshAsset | ModelAsset
