"""The slow, obvious twin of `Scene.raycast`: every triangle of every object, in the world."""

import numpy as np

from meshcore import DynamicMesh, Model
from renderer import Crowd, Leader, Lod
from tests.support.slow_rays import triangle_distances


def world_matrix(thing):
    """For a follower that hangs from a joint, or that takes no pose from its leader."""
    source = thing.bounds_source
    if not isinstance(source, Leader):
        return thing.transform
    socket = np.eye(4) if source.joint is None else source.leader.pose.node_matrix(source.joint)
    return thing.transform @ socket @ world_matrix(source.leader)


def world_triangles(thing):
    """(part, copy, vertices, indices) for all of one object that stops a ray."""
    drawable, matrix = thing.drawable, world_matrix(thing)
    finest = drawable.levels[0] if isinstance(drawable, Lod) else drawable
    if thing.hidden or thing.displacement or thing.billboard:
        return
    if isinstance(finest, DynamicMesh) and finest.active.topology == "triangles":
        placed = finest.active.vertices @ matrix[:3, :3] + matrix[3, :3]
        yield None, 0, placed, finest.active.indices
    for number, part in enumerate(finest.parts if isinstance(finest, Model) else ()):
        if number not in thing.hidden_parts and part.primitive.mesh.topology == "triangles":
            placed = thing.pose.vertices(number) @ matrix[:3, :3] + matrix[3, :3]
            for copy, vertices in enumerate(np.split(placed, part.copy_count)):
                yield number, copy, vertices, part.primitive.mesh.indices


def all_triangles(scene):
    things = [one for each in scene for one in (each if isinstance(each, Crowd) else [each])]
    return [(thing, *found) for thing in things for found in world_triangles(thing)]


def raycast(triangles, origin, direction):
    """(distance, thing, part, copy, corners) of the nearest of `all_triangles`, or None."""
    direction, best = direction / np.linalg.norm(direction), None
    for thing, part, copy, vertices, indices in triangles:
        distances = triangle_distances(vertices, indices, origin, direction)
        if distances.min() < (best[0] if best else np.inf):
            corners = vertices[indices.reshape(-1, 3)[distances.argmin()]]
            best = distances.min(), thing, part, copy, corners
    return best
