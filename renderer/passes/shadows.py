"""The shadow pass: each cascade's casters, as the sun sees them, into one depth texture."""

from typing import Any

import moderngl
import numpy as np

from meshcore.arrays import Floats, Ints
from renderer.camera import Camera
from renderer.culling.cascades import Cascade, Cascades, fit_cascades
from renderer.culling.casters import cull_casters
from renderer.culling.cull import Culled
from renderer.gpu.depth_targets import DepthTarget
from renderer.gpu.device import Device
from renderer.gpu.painter import Counters, Output
from renderer.gpu.units import TEXTURE_UNITS
from renderer.lights import MAX_CASCADES, Sun
from renderer.passes.lighting import Lighting, sunlight
from renderer.queue.instances import kept_pieces
from renderer.queue.queue import Order, build_queue
from renderer.queue.records import DrawRecords
from renderer.storage.slots import NO_SLOTS, distinct, is_among

# Casters above a cascade's depth range are flattened onto it, and not clipped.
_GL_DEPTH_CLAMP = 0x864F
_NO_FAR_PLANE = (0.0, 0.0, 0.0, 1.0)
_DEFINES = frozenset({"DEPTH_ONLY", "FROM_SUN", "ORTHOGRAPHIC"})


def draw_shadows(
    device: Device,
    sun: Sun | None,
    main: Culled,
    records: DrawRecords,
    camera: Camera,
    culls: bool,
    counters: Counters,
) -> tuple[Lighting, Ints | None]:
    """Returns the light for the colour passes, and the slots that cast, or None without shadows."""
    lighting = sunlight(sun)
    if sun is None or not sun.shadows:
        return lighting, None
    if (cascades := fit_cascades(camera, sun)) is None:
        return lighting, NO_SLOTS
    casters = cull_casters(main, cascades, culls)
    pieces = kept_pieces(casters.culled, records)
    pieces = pieces.subset(records.meshes.is_triangles[records.mesh[pieces.rows]])

    side, maps = sun.resolution, _shadow_maps(device, sun)
    framebuffer: Any = maps.framebuffer
    with device.bound(framebuffer):
        framebuffer.viewport = 0, 0, *maps.size
        framebuffer.clear()
        device.ctx.enable_direct(_GL_DEPTH_CLAMP)
        try:
            for number, (cascade, slots) in enumerate(
                zip(cascades.each, casters.by_cascade, strict=True)
            ):
                framebuffer.viewport = side * (number % 2), side * (number // 2), side, side
                own = pieces.subset(is_among(pieces.slots, slots))
                queue = build_queue(own, camera, Order.SHADOW)
                device.painter.paint(queue, _output(cascades.axes, cascade), counters)
        finally:
            device.ctx.disable_direct(_GL_DEPTH_CLAMP)
    maps.texture.use(TEXTURE_UNITS["u_shadow_maps"])
    uniforms = {**lighting.uniforms, **_lookup_uniforms(cascades, side, maps.size)}
    return Lighting((*lighting.defines, "SHADOWS"), uniforms), distinct(pieces.slots)


def has_color(framebuffer: Any) -> bool:
    """A framebuffer with only depth shows no shadows. A window's lists no attachments at all."""
    return bool(framebuffer.color_attachments or not framebuffer.depth_attachment)


def _shadow_maps(device: Device, sun: Sun) -> DepthTarget:
    """The cascades lie two to a row."""
    size = sun.resolution * min(sun.cascades, 2), sun.resolution * ((sun.cascades + 1) // 2)
    if max(size) > device.largest_side:
        raise ValueError(
            f"{sun.cascades} shadow cascades of resolution {sun.resolution} need a texture of "
            f"{size[0]} by {size[1]}, but this GPU's limit is {device.largest_side} a side"
        )

    def make() -> DepthTarget:
        maps = DepthTarget(device.ctx, size)
        maps.texture.compare_func, maps.texture.filter = "<=", (moderngl.LINEAR, moderngl.LINEAR)
        return maps

    return device.target("shadow maps", size, make)


def _output(axes: Floats, cascade: Cascade) -> Output:
    scale = np.array((1, 1, -1)) / cascade.radius  # depth grows away from the sun
    matrix = np.eye(4, dtype=np.float32)
    matrix[:3, :3], matrix[3, :3] = axes.T * scale, -cascade.center * scale
    uniforms = {
        "u_clip_from_relative": matrix.tobytes(),
        "u_far_plane": _NO_FAR_PLANE,
        "u_to_camera": tuple(axes[2].tolist()),
    }
    return Output(_DEFINES, uniforms, is_mirrored=None)


def _lookup_uniforms(cascades: Cascades, side: int, size: tuple[int, int]) -> dict[str, Any]:
    """As `shadows.glsl` describes them."""
    each = cascades.each + cascades.each[-1:] * (MAX_CASCADES - len(cascades.each))
    return {
        "u_light_axes": cascades.axes.astype(np.float32).tobytes(),
        "u_cascades": np.array([(*c.center, c.radius) for c in each], np.float32).tobytes(),
        "u_cascade_fades": tuple(cascade.fade_depth for cascade in each),
        "u_cascade_ends": tuple(cascade.end_depth for cascade in each),
        "u_view_depth": (*cascades.forward.tolist(), cascades.start_depth),
        "u_shadow_texels": (1 / size[0], 1 / size[1], float(side), float(len(cascades.each))),
    }
