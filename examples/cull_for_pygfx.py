"""Frustum culling for pygfx, which has none: cullproof holds only boxes, and pygfx draws.

It needs `pip install pygfx`, and a GPU that wgpu can use or Mesa's software Vulkan driver.
"""

import numpy as np
import pygfx
from PIL import Image
from rendercanvas.offscreen import RenderCanvas

from meshcore import Bounds
from renderer import Camera, Scene

SIZE = (640, 360)

rng = np.random.default_rng(0)
knot, material = pygfx.torus_knot_geometry(0.6, 0.2, 48, 6), pygfx.MeshNormalMaterial()
props, boxes = [], Scene()
for place in rng.uniform((-25, -2, -25), (25, 2, 25), (120, 3)):
    prop = pygfx.Mesh(knot, material)
    prop.local.position, prop.local.euler = place, rng.uniform(0, 6, 3)
    props.append(prop)
    # pygfx's matrices are for column vectors, so each is transposed on the way in.
    thing = boxes.add(Bounds(*prop.get_geometry_bounding_box()), prop.world.matrix.T)
    thing.data = prop  # when it moves, set thing.transform too

camera = pygfx.PerspectiveCamera(50, SIZE[0] / SIZE[1], depth_range=(0.1, 100))
camera.set_view_size(*SIZE)
gfx = pygfx.WgpuRenderer(RenderCanvas(size=SIZE))


def render(objects: list[pygfx.WorldObject]) -> np.typing.NDArray[np.uint8]:
    gfx.render(pygfx.Scene().add(*objects), camera)
    return np.array(gfx.snapshot())


for yaw in (0, 120, 240):
    camera.local.euler_y = np.radians(yaw)
    # Its clip depth runs from 0 to 1, which only makes the near plane's test a little looser.
    view = Camera.from_matrices(camera.view_matrix.T, camera.projection_matrix.T)
    visible = [thing.data for thing in boxes.cull(view).things()]

    picture = render(visible)
    lost = np.count_nonzero((picture != render(props)).any(axis=2))
    print(f"yaw {yaw:3}: drew {len(visible)} of {len(props)}, and lost {lost} pixels")
Image.fromarray(picture).save("pygfx.png")
