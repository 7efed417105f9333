"""Reading vertices back from the very vertex shader that draws them."""

from dataclasses import dataclass

import moderngl
import numpy as np

from meshcore.arrays import Floats
from meshcore.geometry.transforms import transform_points
from renderer.camera import Camera
from renderer.gpu.device import Device
from renderer.gpu.geometry import Geometry
from renderer.gpu.ownership import discard
from renderer.gpu.painter import Counters, Output, Painter, bind_deformation
from renderer.gpu.targets import Target
from renderer.queue.instances import Instances
from renderer.queue.queue import Order, Queue, build_queue
from renderer.scene.appearance import Displacement
from renderer.storage.columns import as_matrices

_FACING_Z = Camera.from_matrices(np.eye(4), np.eye(4))  # only billboards care
_OUTPUT = Output(frozenset({"FEEDBACK"}), {}, None)


@dataclass(frozen=True)
class MeasuredDisplacement:
    """What a displacement asked for, before clamping. Declare either value as `max_offset`."""

    #: The longest offset, in object space.
    length: float
    #: The largest offset along each axis of object space.
    per_axis: tuple[float, float, float]
    #: Whether the declared `max_offset` cut any of it off.
    is_clamped: bool


def measured(offsets: Floats, declared: Displacement) -> MeasuredDisplacement:
    sizes = np.where(np.isnan(offsets), 0, np.abs(offsets))  # as the shader treats NaN
    per_axis, length = sizes.max(axis=0, initial=0), np.linalg.norm(sizes, axis=1).max(initial=0)
    is_clamped = (per_axis > declared.axis_limits).any() or length > declared.length_limit
    return MeasuredDisplacement(float(length), tuple(per_axis.tolist()), bool(is_clamped))


def read_back(
    device: Device, instances: Instances, camera: Camera = _FACING_Z
) -> tuple[Floats, Floats]:
    """Each (V, 3), piece after piece: world positions, and unclamped offsets in object space."""
    # Transform feedback yields nothing unless some framebuffer is bound.
    target = device.target("feedback", (1, 1), lambda: Target(device.ctx, (1, 1)))
    pieces = [np.empty((2, 0, 3))]
    with device.bound(target.framebuffer):
        for index in range(len(instances.slots)):
            if queue := build_queue(instances.subset(np.array([index])), camera, Order.UNSORTED):
                pieces.append(_run_vertex_stage(device.painter, queue))
    positions, offsets = np.concatenate(pieces, axis=1)
    return positions, offsets


def _run_vertex_stage(painter: Painter, queue: Queue) -> Floats:
    """For the copies of one piece. Without indices, so that each vertex comes back once."""
    mesh_id = queue.mesh_ids.item(0)
    snapshot, primitive = queue.meshes.snapshot(mesh_id), queue.meshes.primitive(mesh_id)
    shape = len(queue.mesh_ids), snapshot.vertex_count, 2, 3
    geometry, output = Geometry(painter.ctx), painter.ctx.buffer(reserve=int(np.prod(shape)) * 4)
    try:
        geometry.upload(
            {name: each for name, each in snapshot.streams.items() if name != "indices"}
        )
        if primitive:
            geometry.upload_deformation(primitive)
        painter.stream(queue)
        program = painter.program(queue.batches[0], queue, _OUTPUT, False, Counters())
        program.set({"u_first_instance": 0})
        bind_deformation(program, geometry)
        array = geometry.vertex_array(program)
        array.transform(output, moderngl.POINTS, vertices=shape[1], instances=shape[0])
        values = np.frombuffer(output.read(), np.float32).reshape(shape).astype(np.float64)
    finally:
        geometry.release()
        discard(output)
    positions = transform_points(values[:, :, 0], as_matrices(queue.transforms))
    return np.stack((positions, values[:, :, 1])).reshape(2, -1, 3)
