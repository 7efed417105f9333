"""Refusing a model whose numbers, each finite, would overflow once posing multiplies them."""

import math
from collections import defaultdict
from functools import cache

import numpy as np

from meshcore.animation.clip import Track
from meshcore.errors import ModelError
from meshcore.formats.limits import LARGEST_VALUE
from meshcore.formats.messages import quoted
from meshcore.model.model import Model
from meshcore.parts.part import Primitive


def check_overflow(model: Model) -> None:
    """Bound every scale and distance from above, over the rest pose and all clips."""
    animated: defaultdict[tuple[int, str], float] = defaultdict(float)
    for clip in model.clips:
        for track in clip.tracks:
            if track.channel != "rotation":
                key = track.node, track.channel
                animated[key] = max(animated[key], _peak(track))

    def peak(node: int, channel: str) -> float:
        return float(max([animated[node, channel], *map(abs, getattr(model.nodes[node], channel))]))

    scales, distances = [0.0] * len(model.nodes), [0.0] * len(model.nodes)
    for index in np.argsort(model.rig.depths).tolist():
        node = model.nodes[index]
        scale = 1.0 if node.parent is None else scales[node.parent]
        distance = 0.0 if node.parent is None else distances[node.parent]
        shear = 1.0 if node.shear is None else float(np.linalg.norm(node.shear, 2))
        scales[index] = scale * peak(index, "scale") * shear
        distances[index] = distance + scale * peak(index, "translation")
        largest = max(scales[index], distances[index], peak(index, "weights"))
        _require_in_range(largest, f"nodes[{index}] ({quoted(node.name)})")

    node_scales, node_distances = np.array(scales), np.array(distances)
    extents = cache(_extents)
    for part in model.parts:
        size, morph_size = extents(part.primitive)
        size += morph_size and morph_size * peak(part.node, "weights")
        bound_size = (size + 1) * float(np.abs(part.binding_offsets).max())
        nodes = part.binding_nodes
        reach = bound_size * float(node_scales[nodes].max()) + float(node_distances[nodes].max())
        place = f"meshes[{part.mesh_index}] on nodes[{part.node}] ({quoted(part.name)})"
        _require_in_range(max(size, bound_size, reach), place)


def _peak(track: Track) -> float:
    if track.interpolation != "CUBICSPLINE":
        return float(np.abs(track.values).max())
    arriving, values, leaving = np.abs(track.values).max(axis=(0, 2)).tolist()
    return float(values + (arriving + leaving) * (track.times[-1] - track.times[0]))


def _extents(primitive: Primitive) -> tuple[float, float]:
    """The largest coordinate, and the most that all morph targets at weight 1 can add to it."""
    box, targets = primitive.mesh.bounds, primitive.morph_positions
    offsets = [] if targets is None else [float(np.abs(target).max()) for target in targets]
    return float(np.abs((box.min, box.max)).max()), math.fsum(offsets)


def _require_in_range(value: float, place: str) -> None:
    if not value <= LARGEST_VALUE:
        raise ModelError(
            f"{place}: its positions, scales or morph weights can reach {value:.3g}, at rest or "
            f"in a clip, which is over the limit of {LARGEST_VALUE:g}"
        )
