"""Drawing an `Overlay`."""

from typing import Any

import moderngl
import numpy as np

from meshcore.mesh.stream import Stream
from renderer.camera import Camera
from renderer.gpu.geometry import Geometry
from renderer.gpu.painter import Painter, camera_output
from renderer.overlay import Grid, Lines
from renderer.passes.destination import Destination

_LINE_DEFINES = frozenset({"OVERLAY", "LINES", "UNLIT", "BLEND"})


def draw_grid(
    painter: Painter, grid: Grid | None, camera: Camera, destination: Destination
) -> None:
    if grid is None or "DEPTH_ONLY" in destination.defines:
        return
    ctx, program = painter.ctx, painter.programs.get("grid", frozenset(destination.defines))
    program.set(camera_output(camera, destination.size).uniforms)
    program.set(
        {
            "u_center": tuple((grid.center - camera.eye).tolist()),
            "u_phase": tuple((grid.center[::2] % (5 * grid.spacing)).tolist()),
            "u_spacing": grid.spacing,
            "u_radius": grid.radius,
        }
    )
    framebuffer: Any = ctx.fbo
    ctx.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
    framebuffer.depth_mask = False
    square = painter.resources.get(program, "square", lambda: ctx.vertex_array(program.gl, []))
    square.render(moderngl.TRIANGLE_STRIP, 4)
    framebuffer.depth_mask = True


def draw_lines(
    painter: Painter, batches: list[Lines], camera: Camera, destination: Destination
) -> None:
    if not batches or "DEPTH_ONLY" in destination.defines:
        return
    ctx, program = painter.ctx, painter.programs.get("mesh", _LINE_DEFINES | {*destination.defines})
    geometry = painter.resources.get(painter, "lines", lambda: Geometry(ctx))
    program.set(camera_output(camera, destination.size).uniforms)
    for lines in sorted(batches, key=lambda lines: lines.on_top):
        ends = (lines.segments.reshape(-1, 3) - camera.eye).astype(np.float32)
        geometry.upload({"vertices": Stream(ends)})
        program.set({"u_color": lines.color, "u_pixel_radius": lines.width / 2})
        ctx.enable_only(moderngl.BLEND | (0 if lines.on_top else moderngl.DEPTH_TEST))
        geometry.vertex_array(program).render(moderngl.LINES, len(ends))
