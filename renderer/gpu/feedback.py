"""Reading vertices back from the very vertex shader that draws them."""

from dataclasses import dataclass

import moderngl
import numpy as np

from meshcore.arrays import Floats
from meshcore.geometry.transforms import transform_points
from renderer.camera import Camera
from renderer.draws import Draw, draws_of
from renderer.gpu.geometry import Geometry
from renderer.gpu.ownership import discard
from renderer.gpu.painter import Painter, Tally
from renderer.scene.handles import Thing
from renderer.scene.look import Displacement

_FACING_Z = Camera.from_matrices(np.eye(4), np.eye(4))  # only billboards care


@dataclass(frozen=True)
class MeasuredDisplacement:
    """What a displacement asked for, before clamping. Declare either value as `max_offset`."""

    length: float
    per_axis: tuple[float, float, float]
    #: Whether the declared `max_offset` cut any of it off.
    is_clamped: bool


def measured(offsets: Floats, declared: Displacement) -> MeasuredDisplacement:
    sizes = np.where(np.isnan(offsets), 0, np.abs(offsets))  # as the shader treats NaN
    per_axis, length = sizes.max(axis=0, initial=0), np.linalg.norm(sizes, axis=1).max(initial=0)
    is_clamped = (per_axis > declared.axis_limits).any() or length > declared.length_limit
    return MeasuredDisplacement(float(length), tuple(per_axis.tolist()), bool(is_clamped))


def read_back(painter: Painter, thing: Thing, part: int | str | None) -> tuple[Floats, Floats]:
    """Each (V, 3): world positions, and unclamped displacements in object space.

    Some framebuffer must be bound, or transform feedback yields nothing.
    """
    recipe = thing._recipe
    wanted = np.full((len(recipe.asset.topologies), 1), part is None)
    if part is not None:
        wanted[thing._model.part_index(part)] = True
    thing._world.refresh()
    draws = draws_of(thing._world, recipe, thing._member_slots, wanted, _FACING_Z)
    pieces = [np.empty((2, 0, 3)), *(_run_vertex_stage(painter, draw) for draw in draws)]
    positions, offsets = np.concatenate(pieces, axis=1)
    return positions, offsets


def _run_vertex_stage(painter: Painter, draw: Draw) -> Floats:
    # Without indices, so that each vertex comes back once and in order.
    geometry = Geometry(painter.ctx, painter.instances)
    shape = len(draw.slots), draw.mesh.vertex_count, 2, 3
    output = painter.ctx.buffer(reserve=int(np.prod(shape)) * 4)
    try:
        geometry.sync({name: each for name, each in draw.mesh.streams.items() if name != "indices"})
        program, _ = painter.prepare(draw, {"FEEDBACK"}, np.zeros(3), Tally(), geometry)
        array = geometry.vertex_array(program)
        array.transform(output, moderngl.POINTS, vertices=shape[1], instances=shape[0])
        values = np.frombuffer(output.read(), np.float32).reshape(shape).astype(np.float64)
    finally:
        geometry.release()
        discard(output)
    positions = transform_points(values[:, :, 0], draw.transforms)
    return np.stack((positions, values[:, :, 1])).reshape(2, -1, 3)
