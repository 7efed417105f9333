"""A skinned fox burns away, and a flag waves. Their shadows follow, with no shader for them."""

import numpy as np
from PIL import Image

from app.sample import sample_model_path
from meshcore import DynamicMesh, Material, Texture, compose, load_model
from renderer import Camera, Displacement, Renderer, Scene, Shading, Sun

BURN = """
uniform sampler2D noise;
uniform float burnt;
in vec3 vertices;  // before skinning, so the pattern stays on the body

void surface(inout Surface s) {
    float fuel = texture(noise, vertices.xy + vertices.zz * vec2(0.8, 0.3)).r - burnt;
    if (fuel < 0.0) discard;
    s.emissive = vec3(3.0, 0.9, 0.1) * (1.0 - smoothstep(0.0, 0.08, fuel));
}
"""
WAVE = """
in float loose;  // 0 at the pole
vec3 displace(vec3 position, vec3 normal) { return 0.12 * loose * sin(9.0 * position.x) * normal; }
"""
STRIPES = """
void surface(inout Surface s) {
    s.color = fract(3.5 * s.uv.y) < 0.5 ? vec3(0.05, 0.15, 0.6) : vec3(0.9);
    s.normal = cross(dFdx(s.position), dFdy(s.position));  // of the displaced cloth
}
"""


def grid(columns: int) -> DynamicMesh:
    """A unit square in the XY plane, cut into upright strips."""
    x, y = np.mgrid[0 : 1 : (columns + 1) * 1j, 0:1:2j].reshape(2, -1)
    indices = 2 * np.arange(columns)[:, None] + (0, 2, 3, 0, 3, 1)
    vertices, uvs = np.stack((x, y, 0 * x), axis=1), np.stack((x, 1 - y), axis=1)
    return DynamicMesh(
        vertices, indices.ravel(), uvs=uvs, attributes={"loose": x}, smooth_normals=True
    )


scene = Scene()
scene.sun = Sun((0.6, -1.0, -0.5), shadow_distance=10)
ground = [(-30, 0, 30), (30, 0, 30), (30, 0, -30), (-30, 0, -30)]
scene.add(DynamicMesh(ground, [0, 1, 2, 0, 2, 3]), material=Material((0.35, 0.4, 0.3)))

flag = scene.add(grid(48), compose((0.7, 0.5, -0.3), scale=(1.4, 0.9, 1)))
flag.displacement, flag.shading = Displacement(WAVE, max_offset=0.12), Shading(STRIPES)

fox = scene.add(load_model(sample_model_path()), compose((-0.6, 0, 0)))
fox.set_pose("idle", 1.0)
noise = Texture.from_array(np.random.default_rng(1).integers(0, 256, (8, 8, 3), np.uint8))
fox.shading = Shading(BURN, {"noise": noise})

camera = Camera.perspective(eye=(-0.8, 1.8, 3.4), target=(0.5, 0.6, 0), fov=40)
with Renderer.headless((960, 540)) as gl:
    for burnt in (0.0, 0.2, 0.4):
        fox.shading.uniforms["burnt"] = burnt
        print(f"{burnt:.0%} burnt: the fox covers {gl.coverage(scene, camera, fox).sum()} pixels")
    gl.draw(scene, camera)
    Image.fromarray(gl.read_pixels()).save("shading.png")
