"""Which skins Godot's importer merges into one Skeleton3D, and where it puts that."""

from meshcore.model.model import Model
from meshcore.parts.part import Skin


def skeleton_spaces(model: Model) -> dict[Skin, int | None]:
    """For each skin, the node that its Skeleton3D hangs from, or None for the scene's root.

    A skin takes in every node between its joints and the lowest node above them all, and every
    skin that hangs anywhere beneath those joins it. So the skeleton hangs from the parent of the
    highest node that any skin has taken in.
    """
    skins = dict.fromkeys(part.skin for part in model.parts if part.skin)
    roots = {skin: _roots(model, skin) for skin in skins}
    taken = {root for each in roots.values() for root in each}
    spaces = {}
    for skin, own in roots.items():
        highest = [node for node in model.rig.ancestry(min(own)) if node in taken][-1]
        spaces[skin] = model.nodes[highest].parent
    return spaces


def _roots(model: Model, skin: Skin) -> set[int]:
    """The lowest nodes with one parent that between them are, or are above, every joint."""
    depths = model.rig.depths
    by_depth: dict[int, set[int]] = {}
    for joint in skin.joints.tolist():
        by_depth.setdefault(int(depths[joint]), set()).add(joint)
    level: set[int] = set()
    highest = min(by_depth)
    for depth in range(max(by_depth), 0, -1):
        level |= by_depth.get(depth, set())
        parents = {model.nodes[node].parent or 0 for node in level}
        if depth <= highest and len(parents) == 1:
            return level
        level = parents
    return level | by_depth.get(0, set())
