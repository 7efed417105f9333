"""Only `meshcore`, in your own moderngl loop: checked updates, true bounds, batched culling."""

import sys
from pathlib import Path
from typing import Any

import moderngl
import numpy as np
from pyrr import matrix44

from meshcore import DynamicMesh, Frustum

TRIANGLE = np.array([(-0.5, -0.5, 0), (0.5, -0.5, 0), (0, 0.5, 0)])

settings: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
ctx = moderngl.create_context(standalone=True, **settings)
target = ctx.simple_framebuffer((320, 180))
target.use()
program: Any = ctx.program(
    vertex_shader=Path(__file__).with_suffix(".vert").read_text(),
    fragment_shader=Path(__file__).with_suffix(".frag").read_text(),
)
vertices = ctx.buffer(reserve=TRIANGLE.size * 4)
array = ctx.vertex_array(program, vertices, "in_position")

view = matrix44.create_look_at((0.0, 0.0, 6.0), (0.0, 0.0, 0.0), (0.0, 1.0, 0.0))
view_projection = view @ matrix44.create_perspective_projection(60, 16 / 9, 0.1, 100)
program["view_projection"].write(view_projection.astype("f4"))
frustum = Frustum.from_matrix(view_projection)

mesh = DynamicMesh(TRIANGLE, [0, 1, 2])
places = np.array([(x, 0, 0) for x in range(-40, 41, 8)])
for size in (1, 6, 24):
    mesh.update(TRIANGLE * size)
    snapshot = mesh.active  # read once, so the bounds and the vertices are of the same revision
    in_view = frustum.intersects_many(snapshot.bounds.min + places, snapshot.bounds.max + places)

    vertices.write(snapshot.vertices)
    target.clear()
    for place in places[in_view]:
        program["place"].value = tuple(place)
        array.render()
    covered = np.count_nonzero(np.frombuffer(target.read(components=1), np.uint8))
    print(f"size {size:2}: drew {in_view.sum()} of {len(places)}, covering {covered} pixels")
