"""The volume that an engine culls one mesh by, in any pose, for drawing."""

from itertools import product
from typing import get_args

import numpy as np

from meshcore.animation.clip import Channel
from meshcore.audit.asset import Asset, NoFiniteBoundsError
from meshcore.audit.engines import ENGINES
from meshcore.audit.engines.engine import Values
from meshcore.audit.proofs import Proofs
from meshcore.audit.results import Outline
from meshcore.audit.volumes import Placement, PoseBatch
from meshcore.model.model import Model
from meshcore.model.pose import Pose


class EngineBounds:
    """One primitive on one node, as the engine of this name bounds it.

    `first_drawn_clip` is that of a `Finding`. With `values`, those of a `Fix`, the volume is the
    one that the engine has once that fix is applied.
    """

    def __init__(
        self,
        model: Model,
        engine: str,
        node: int,
        primitive: int,
        *,
        first_drawn_clip: int | None = None,
        values: Values | None = None,
    ) -> None:
        rules = ENGINES[engine]
        #: The model as the engine builds and skins it. Its parts are numbered as the file's.
        self.model = rules.imported(model)
        places = [(part.node, part.primitive_index) for part in self.model.parts]
        if (node, primitive) not in places:
            raise ValueError(f"{model.name} has no primitive {primitive} on node {node}")
        #: The index of the mesh in `model.parts`.
        self.part = places.index((node, primitive))

        asset, part = Asset(Proofs(self.model), rules.readings), self.model.parts[self.part]
        self._placement: Placement | None = None
        try:
            with np.errstate(all="ignore"):
                if values is not None:
                    self._placement = rules.placement_with_values(asset, part, values)
                elif first_drawn_clip is not None:
                    choices = rules.first_frames(asset, part, [first_drawn_clip])
                    placement = choices and choices.placement(first_drawn_clip)
                    self._placement = placement or rules.placement(asset, part)
                else:
                    self._placement = rules.placement(asset, part)
        except NoFiniteBoundsError:
            pass

    def outline(self, pose: Pose) -> Outline | None:
        """The volume in model space, or None if the engine never culls the mesh wrongly."""
        if self._placement is None:
            return None
        if pose.model is not self.model:
            pose = self.model.pose(*pose.moment) if pose.moment else self._with_state_of(pose)
        with np.errstate(all="ignore"):
            volumes = self._placement(PoseBatch(pose.batch))
            if len(volumes) == 1:
                return volumes[0].outline(0)
            points = pose.vertices(self.part).T[None]
            return min(volumes, key=lambda volume: volume.overshoots(points)[0]).outline(0)

    def _with_state_of(self, pose: Pose) -> Pose:
        """An engine's model has the file's nodes in the file's order, and perhaps more after."""
        own, other = self.model.rig, pose.model.rig
        state = own.rest.copy()
        for node, channel in product(range(len(other.nodes)), get_args(Channel)):
            state[own.rows(node, channel)] = pose.batch.state[other.rows(node, channel)]
        return Pose(self.model.poses_from_states(state))
