"""What a ray or a pick found."""

from dataclasses import dataclass

from meshcore.arrays import Floats, frozen
from renderer.api.handles import Thing, thing_at
from renderer.api.state import SceneState
from renderer.frame.ray_caster import Contact


@dataclass(frozen=True, eq=False)
class Hit:
    """A point on an object's surface, from `Scene.raycast` or `Renderer.pick`."""

    #: The object, or the one instance of a crowd.
    thing: Thing
    #: An index into the `parts` of the model, or of that `level` of a `Lod`. None for a mesh.
    part: int | None
    #: Its number in the indices of that part or mesh. Of lines or points: that line's or point's.
    triangle: int
    #: (3,), in the world.
    point: Floats
    #: (3,), of unit length, in the world: square to the triangle, on the side that the ray came
    #: from. A line's or a point's runs back along the ray.
    normal: Floats
    #: Metres from the ray's origin.
    distance: float
    #: The level of a `Lod` that was met, where 0 is the finest.
    level: int = 0
    #: Which copy it is, for a part that a file repeats with EXT_mesh_gpu_instancing.
    copy: int = 0


def hit_from(state: SceneState, contact: Contact) -> Hit:
    distance, slot, number, copy, triangle, point, normal = contact
    pieces = state.table.style_of(slot).asset.pieces
    _, part, level = pieces[number]
    first = next(n for n, piece in enumerate(pieces) if piece.level == level)
    index = None if part is None else number - first
    thing = thing_at(state, slot)
    return Hit(thing, index, triangle, frozen(point), frozen(normal), distance, level, copy)
