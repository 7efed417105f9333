"""An asset and a bounds source, checked against each other. Objects are posed in batches of one."""

from itertools import count

from meshcore.model.following import SharedSkeleton
from renderer.scene.assets import Asset
from renderer.scene.sources import BoundsSource, Following

_serials = count(1)


class Bounding:
    __slots__ = (
        "__weakref__",
        "asset",
        "covers_displacement",
        "following",
        "measure",
        "serial",
        "skeleton",
        "source",
    )

    def __init__(self, asset: Asset, source: BoundsSource) -> None:
        self.serial = next(_serials)
        self.asset = asset
        self.source = source
        self.measure = source._measure(asset)
        self.covers_displacement = source._covers_displacement
        self.following = source if isinstance(source, Following) else None
        #: The nodes that take their pose from a leader's, if any do.
        self.skeleton = _shared_skeleton(asset, self.following) if self.following else None


def _shared_skeleton(asset: Asset, following: Following) -> SharedSkeleton | None:
    own, leaders = asset.posed, following.leader_asset.posed
    if following.joint is not None or own is None or leaders is None:
        return None
    skeleton = SharedSkeleton(own, leaders)
    if not skeleton and any(part.skin for part in own.parts):
        raise ValueError(
            f"{own.name} has no node named like one of {leaders.name}, so it cannot take its "
            "pose. To carry it on one joint instead, pass `joint`"
        )
    return skeleton or None
