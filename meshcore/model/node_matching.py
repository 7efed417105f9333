"""Finding, by name, which node of one model stands for which node of another."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from meshcore.errors import ModelError
from meshcore.model.origin import numbered_name

if TYPE_CHECKING:
    from meshcore.model.model import Model

# Maya's namespaces and paths, and Mixamo's namespace after a tool has removed its colon.
_PREFIX = re.compile(r"^.*[:|]|^mixamorig\d*_?", re.IGNORECASE)
# Exporters swap these for one another: "Upper Arm.L" may come back as "Upper_Arm_L".
_SEPARATORS = re.compile(r"[\s._-]+")


def match_nodes(model: Model, other: Model, names: Mapping[str, str]) -> dict[int, int]:
    """For each node of `other` that has one, the index of its counterpart in `model`.

    `names` goes first, then equal names, then names that are equal without prefixes, then those
    that also differ in case and separators. No node is matched twice.
    """
    theirs, ours = _named_nodes(other), _named_nodes(model)
    matches = {}
    if [node.parent for node in other.nodes] == [node.parent for node in model.nodes]:
        # Nodes without names can be told apart only in two copies of one hierarchy.
        matches = {i: i for i in range(len(model.nodes)) if i not in theirs and i not in ours}
    matches |= _mapped(model, theirs, ours, names)
    joints = skin_joints(model)
    animated = {track.node for clip in other.clips for track in clip.tracks}

    for spelling in (str, _without_prefix, loose_name):
        candidates = _grouped(ours, set(matches.values()), spelling)
        for name, sources in _grouped(theirs, matches, spelling).items():
            targets = candidates.get(name, [])
            if len(sources) != len(targets):
                # A mesh often shares its name with the joint that moves it.
                sources = [node for node in sources if node in animated] or sources
                targets = [node for node in targets if node in joints] or targets
            if len(sources) == len(targets):
                pairs = zip(
                    _in_tree_order(other, sources), _in_tree_order(model, targets), strict=True
                )
                matches.update(pairs)
    return matches


def skin_joints(model: Model) -> set[int]:
    skins = {part.skin for part in model.parts if part.skin}
    return {joint for skin in skins for joint in skin.joints.tolist()}


def loose_name(name: str) -> str:
    """What is left of a name after the changes that exporters make to it."""
    return _SEPARATORS.sub("", _without_prefix(name)).casefold() or name


def _in_tree_order(model: Model, namesakes: list[int]) -> list[int]:
    """An order that does not depend on how a file numbers its nodes."""

    def place(node: int) -> tuple[int, str]:
        parent = model.nodes[node].parent
        parent_name = "" if parent is None else loose_name(model.nodes[parent].name)
        return int(model.rig.depths[node]), parent_name

    return sorted(namesakes, key=place) if len(namesakes) > 1 else namesakes


def _without_prefix(name: str) -> str:
    return _PREFIX.sub("", name) or name


def _named_nodes(model: Model) -> dict[int, str]:
    """All but the nodes that a loader had to name after their index."""
    return {i: node.name for i, node in enumerate(model.nodes) if node.name != numbered_name(i)}


def _grouped(
    names: Mapping[int, str], taken: Iterable[int], spelling: Callable[[str], str]
) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for node in sorted(names.keys() - taken):
        groups[spelling(names[node])].append(node)
    return groups


def _mapped(
    model: Model, theirs: Mapping[int, str], ours: Mapping[int, str], names: Mapping[str, str]
) -> dict[int, int]:
    if not names:
        return {}
    sources = {name: node for node, name in theirs.items()}
    targets = {name: node for node, name in ours.items()}
    bare_sources = {_without_prefix(name): node for name, node in sources.items()}
    bare_targets = {_without_prefix(name): node for name, node in targets.items()}
    matches: dict[int, int] = {}
    for source_name, target_name in names.items():
        if not isinstance(source_name, str) or not isinstance(target_name, str):
            raise TypeError(f"names must map text to text, not {source_name!r} to {target_name!r}")
        target = targets.get(target_name, bare_targets.get(target_name))
        if target is None:
            raise ModelError(
                f"names maps {source_name!r} to {target_name!r}, but {model.name} has no such "
                "node. The keys are names in the clips' file, and the values names in the model"
            )
        # One map may serve many files, so a key that this file lacks is no mistake.
        if (source := sources.get(source_name, bare_sources.get(source_name))) is not None:
            if target in matches.values():
                raise ModelError(f"names maps more than one node to {target_name!r}")
            matches[source] = target
    return matches
