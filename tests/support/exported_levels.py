"""What the tools that make levels of detail do to a model's nodes."""

from dataclasses import replace

import numpy as np

from meshcore import Model
from meshcore.animation.rig import Node
from meshcore.model.origin import numbered_name
from tests.support import rigs


def without_names(model):
    nodes = [replace(node, name=numbered_name(n)) for n, node in enumerate(model.nodes)]
    return Model(model.name, nodes, model.parts, model.clips)


def packed(model, keeps_clips=True):
    """As gltfpack leaves it: each mesh on a nameless child that scales it, and the rest after."""
    shift, holders, parts = len(model.parts), [], []
    for number, part in enumerate(model.parts):
        node, own = model.nodes[part.node], part.primitive
        holder = Node(
            numbered_name(number),
            part.node + shift,
            weights=node.weights,
            target_names=node.target_names,
        )
        _, bracket, material = part.name.partition(" (")
        part = replace(part, name=holder.name + bracket + material, node=number)
        if part.skin:
            part = replace(part, skin=replace(part.skin, joints=part.skin.joints + shift))
        elif part.copies is None:
            targets = None if own.morph_positions is None else own.morph_positions * 8
            holder = replace(holder, scale=(1 / 8,) * 3)
            part = replace(
                part,
                primitive=rigs.primitive(own.mesh.vertices * 8, own.mesh.indices, targets=targets),
            )
        holders.append(holder)
        parts.append(part)
    nodes = [
        replace(
            node,
            name=numbered_name(n + shift) if node.name == numbered_name(n) else node.name,
            parent=None if node.parent is None else node.parent + shift,
            translation=np.multiply(node.translation, 1 + 1e-7),
            weights=(),
            target_names=(),
        )
        for n, node in enumerate(model.nodes)
    ]
    holder_of = {part.node: number for number, part in enumerate(model.parts)}

    def moved(track):
        return replace(
            track, node=holder_of[track.node] if track.channel == "weights" else track.node + shift
        )

    clips = [replace(clip, tracks=tuple(map(moved, clip.tracks))) for clip in model.clips]
    return Model("packed", holders + nodes, parts, clips if keeps_clips else ())
