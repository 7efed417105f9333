"""The volume that an engine culls one mesh by, in any pose, for drawing."""

import numpy as np

from meshcore.audit.asset import Asset, NoFiniteBoundsError
from meshcore.audit.engines import ENGINES
from meshcore.audit.engines.engine import Values
from meshcore.audit.proofs import Proofs
from meshcore.audit.results import Outline
from meshcore.audit.volumes import Placement
from meshcore.model.model import Model
from meshcore.model.pose import Pose
from meshcore.model.poses import Poses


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
                    self._placement = rules.recorded(asset, part, values)
                else:
                    self._placement = rules.placement(asset, part)
        except NoFiniteBoundsError:
            pass

    def outline(self, pose: Pose) -> Outline | None:
        """The volume in model space, or None if the engine never culls the mesh wrongly."""
        if self._placement is None:
            return None
        if pose.model is not self.model:
            same_state = Pose(Poses(self.model, pose.batch.state))
            pose = self.model.pose(*pose.moment) if pose.moment else same_state
        with np.errstate(all="ignore"):
            volumes = self._placement(pose.batch)
            if len(volumes) == 1:
                return volumes[0].outline(0)
            points = pose.vertices(self.part).T[None]
            return min(volumes, key=lambda volume: volume.overshoots(points)[0]).outline(0)
