"""Reading vertices back from the very vertex shader that draws them."""

from dataclasses import dataclass

import moderngl
import numpy as np

from meshcore.arrays import Floats
from renderer.draws import Draw
from renderer.gpu.geometry import Geometry
from renderer.gpu.painter import Painter, Tally


@dataclass(frozen=True)
class MeasuredDisplacement:
    """What a displacement asked for, before clamping. Declare either value as `max_offset`."""

    length: float
    per_axis: tuple[float, float, float]
    #: Whether the declared `max_offset` cut any of it off.
    is_clamped: bool


def run_vertex_stage(painter: Painter, draw: Draw) -> tuple[Floats, Floats]:
    """Each (instances, V, 3): world positions, and unclamped displacements in object space."""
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
        output.release()
    positions = values[:, :, 0] @ draw.transforms[:, :3, :3] + draw.transforms[:, 3:, :3]
    return positions, values[:, :, 1]
