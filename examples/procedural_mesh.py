"""A ribbon that grows across the view, and is drawn from the first frame it can be seen."""

import numpy as np
from PIL import Image

from meshcore import DynamicMesh, Material, compose
from meshcore.arrays import Floats
from renderer import Camera, Renderer, Scene

STEPS = 200


def ribbon(length: float) -> Floats:
    x = np.linspace(0, length, STEPS).repeat(2)
    edge = np.tile([-0.4, 0.4], STEPS)
    return np.stack((x, np.sin(x) + edge, np.cos(x)), axis=1)


triangles = 2 * np.arange(STEPS - 1)[:, None] + [0, 2, 1, 1, 2, 3]
mesh = DynamicMesh(ribbon(1), triangles.ravel())
scene = Scene()
thing = scene.add(mesh, compose((-15, 0, 0)), material=Material((0.9, 0.4, 0.1)))
camera = Camera.perspective(eye=(0, 2, 7), target=(0, 0, 0))

with Renderer.headless((640, 360)) as gl:
    for length in (1, 5, 20):
        mesh.update(ribbon(length))  # the bounds follow; there is nothing else to call
        stats = gl.draw(scene, camera)
        print(f"{length:2} m: {stats.visibility.explain(thing)}")
    Image.fromarray(gl.read_pixels()).save("ribbon.png")
