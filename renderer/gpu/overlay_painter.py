"""Drawing an `Overlay`."""

from typing import Any

import moderngl
import numpy as np

from meshcore.geometry.transforms import IDENTITY
from meshcore.mesh.stream import Stream
from renderer.camera import Camera
from renderer.gpu.geometry import Geometry, refill
from renderer.gpu.painter import Painter, camera_uniforms, instance_records
from renderer.overlay import Grid, Lines

_LINE_FEATURES = frozenset({"LINES", "UNLIT", "BLEND"})


def paint_grid(
    painter: Painter, grid: Grid | None, camera: Camera, viewport: tuple[int, int]
) -> None:
    if grid is None:
        return
    ctx, program = painter.ctx, painter.programs.get("grid")
    program.set(
        camera_uniforms(camera, viewport)
        | {
            "u_center": tuple((grid.center - camera.eye).tolist()),
            "u_phase": tuple((grid.center[::2] % (5 * grid.spacing)).tolist()),
            "u_spacing": grid.spacing,
            "u_radius": grid.radius,
        }
    )
    framebuffer: Any = ctx.fbo
    ctx.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
    framebuffer.depth_mask = False
    square = painter.resources.get(painter, "grid", lambda: ctx.vertex_array(program.gl, []))
    square.render(moderngl.TRIANGLE_STRIP, 4)
    framebuffer.depth_mask = True


def paint_lines(
    painter: Painter, batches: list[Lines], camera: Camera, viewport: tuple[int, int]
) -> None:
    if not batches:
        return
    ctx, program = painter.ctx, painter.programs.get("mesh", _LINE_FEATURES)
    geometry = painter.resources.get(painter, "lines", lambda: Geometry(ctx, painter.instances))
    untinted_instance = instance_records(IDENTITY[None], np.zeros(3))
    untinted_instance[:, 12:15] = 1
    refill(painter.instances, untinted_instance)
    program.set(camera_uniforms(camera, viewport))
    for lines in sorted(batches, key=lambda lines: lines.on_top):
        ends = (lines.segments.reshape(-1, 3) - camera.eye).astype(np.float32)
        geometry.sync({"vertices": Stream(ends)})
        program.set({"u_color": lines.color, "u_pixel_radius": lines.width / 2})
        ctx.enable_only(moderngl.BLEND | (0 if lines.on_top else moderngl.DEPTH_TEST))
        geometry.vertex_array(program).render(moderngl.LINES, len(ends))
