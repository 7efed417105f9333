"""Where each of a BVH's leaves is clear of a switch, so that a survey need not read it."""

import numpy as np

from meshcore.arrays import Bools, Floats
from meshcore.kernels.switches import LEAF, PAST, SHORT, Zones
from renderer.levels.members import BOXES_IN_CACHE, Members
from renderer.levels.switches import Switches
from renderer.spatial.clusters import fold


@np.errstate(over="ignore", invalid="ignore")  # a point times a missing switch is NaN
def zones_of(members: Members, switches: Switches) -> Zones:
    """For members that were just measured, so that a leaf is settled on whichever side it is."""
    centers = members.tree.leaf_boxes()[:3]
    shape = len(switches.edges), centers.shape[1]
    spheres, spans = np.empty((4, shape[1]), np.float32), np.empty((2, *shape), np.float32)
    spheres[:3] = centers
    for first in range(0, len(members.kinds), BOXES_IN_CACHE):
        block = slice(first, first + BOXES_IN_CACHE)
        leaves = slice(block.start // LEAF, block.stop // LEAF)
        boxes = members.tree.boxes[:6, block].astype(np.float64)
        corners = abs(boxes[:3] - centers[:, leaves].repeat(LEAF, axis=1)) + boxes[3:]
        is_member, reaches = boxes[3] >= 0, np.linalg.norm(corners, axis=0)
        spheres[3, leaves] = _greatest(reaches, is_member)

        outward, inward = switches.edges.take(members.kinds[block], axis=1).transpose(2, 0, 1)
        has_it = is_member & np.isfinite(inward)
        if switches.is_by_size:
            radii = np.linalg.norm(boxes[3:], axis=0)
            starts, ends = inward * radii, outward * radii
        else:  # a box that lies deep in the sphere meets its switch that much later
            depths = spheres[3, leaves].repeat(LEAF) - reaches
            starts, ends = inward + depths, outward - depths
        spans[:, :, leaves] = -_greatest(-starts, has_it), _greatest(ends, has_it)
    return Zones(spheres, spans, np.full(shape, SHORT | PAST, np.uint8))


def _greatest(values: Floats, counts: Bools) -> Floats:
    """In each leaf, of the values that count."""
    return fold(np.where(counts, values, -np.inf), np.maximum)
