"""Giving a model the extra nodes that another FBX file's scale tracks need.

A Maya joint can be scaled without scaling its children. The FBX reader then puts the scale on a
child node of its own, but only in a file that does scale the joint. So a clip's file may have such
nodes where the character's has none.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from meshcore.animation.rig import Node
from meshcore.model.origin import helper_name

if TYPE_CHECKING:
    from meshcore.model.model import Model


def scaled_joint(model: Model, node: int) -> int | None:
    """The joint whose scale this node holds, if it is a helper."""
    name, parent = model.nodes[node].name, model.nodes[node].parent
    is_helper = parent is not None and name == helper_name(model.nodes[parent].name, "scale")
    return parent if is_helper else None


def with_scale_helpers(
    model: Model, other: Model, matches: Mapping[int, int]
) -> tuple[Model, dict[int, int]]:
    """`model`, posing as it did, with the helpers that it lacks; and `matches` with those too."""
    nodes, matches = list(model.nodes), dict(matches)
    helpers: dict[int | None, int] = {}
    for source in sorted(
        {track.node for clip in other.clips for track in clip.tracks} - {*matches}
    ):
        if (owner := scaled_joint(other, source)) in matches:
            joint = matches[owner]
            helpers[joint] = matches[source] = len(nodes)
            nodes.append(Node(helper_name(nodes[joint].name, "scale"), joint))
    if not helpers:
        return model, matches

    # A joint's children take its scale, except those that the clips' file keeps beside the helper.
    unscaled = {
        target
        for source, target in matches.items()
        if (parent := other.nodes[source].parent) in matches
        and matches[parent] == nodes[target].parent
    }
    for index, node in enumerate(nodes):
        if node.parent in helpers and index not in unscaled:
            nodes[index] = replace(node, parent=helpers[node.parent])
    skins = {
        skin: replace(skin, joints=np.array([helpers.get(j, j) for j in skin.joints.tolist()]))
        for skin in {part.skin for part in model.parts if part.skin}
    }
    parts = []
    for part in model.parts:
        if part.skin:
            part = replace(part, skin=skins[part.skin])
        elif not len(nodes[part.node].weights):  # morph weights tie a part to its node
            part = replace(part, node=helpers.get(part.node, part.node))
        parts.append(part)
    grown = type(model)(
        model.name,
        nodes,
        parts,
        model.clips,
        warnings=model.warnings,
        faults=model.faults,
        origin=model.origin,
    )
    return grown, matches
