"""The id pass: which part of which object is nearest in each pixel."""

import numpy as np

from meshcore.arrays import Ints
from renderer.camera import Camera
from renderer.culling.verdicts import part_keys
from renderer.gpu.device import Device, Size
from renderer.gpu.painter import Counters, camera_output
from renderer.gpu.targets import Target
from renderer.queue.instances import Instances
from renderer.queue.queue import Order, build_queue

NOTHING = -1


def draw_ids(device: Device, instances: Instances, camera: Camera, size: Size) -> Ints:
    """(height, width), top row first: the `part_keys` of the nearest surface, or `NOTHING`."""
    target = device.target("ids", size, lambda: Target(device.ctx, size, dtype="f4"))
    output = camera_output(camera, size, "IDS")
    with device.bound(target.framebuffer):
        target.framebuffer.clear()
        for some, order in zip(
            instances.split_off_blended(), (Order.OPAQUE, Order.BLENDED), strict=True
        ):
            device.painter.paint(
                build_queue(some, camera, order, with_ids=True), output, Counters()
            )
    ids = target.read()[..., :2].astype(np.int64)
    return np.where(ids[..., 0] == 0, NOTHING, part_keys(ids[..., 0] - 1, ids[..., 1]))
