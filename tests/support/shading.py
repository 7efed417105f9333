"""A square that fills the view, the light that comes back from it, and a slow twin of that."""

import numpy as np

from meshcore import DynamicMesh, Material, Texture
from renderer import Displacement, Scene, Shading
from tests.support.gl import view_x

FRONT = view_x(-2, 2)
SQUARE = np.array([(-2, -2, 0), (2, -2, 0), (2, 2, 0), (-2, 2, 0)], float)
UVS = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], float)


def square(indices=(0, 1, 2, 0, 2, 3), **attributes):
    return DynamicMesh(SQUARE, indices, **{"uvs": UVS} | attributes)


def flat(*color, **options):
    return Material(color, unlit=True, **options)


def texels(*rows, **options):
    """Square texels, with no mipmaps to mix them."""
    return Texture.from_array(np.array(rows, np.uint8), nearest=True, mipmaps=False, **options)


def scene_of(mesh, material=None, transform=None, sun=None, **settings):
    scene = Scene()
    scene.sun = sun
    thing = scene.add(mesh, transform, material=material)
    for name, value in settings.items():
        setattr(thing, name, value)
    return scene


def drawn(gl, scene, camera=FRONT, **options):
    """(height, width, 4) integers."""
    gl.draw(scene, camera, **options)
    assert gl.ctx.error == "GL_NO_ERROR"
    return gl.read_pixels().astype(int)


def drawn_into(gl, scene, camera=FRONT, dtype="f4", internal_format=None):
    """(height, width, 3), top row first, as a framebuffer of the caller's stores them."""
    gl.read_pixels()  # makes its context current
    color = gl.ctx.texture(gl.size, 4, dtype=dtype, internal_format=internal_format)
    depth = gl.ctx.depth_renderbuffer(gl.size)
    framebuffer = gl.ctx.framebuffer(color, depth)
    framebuffer.clear()
    gl.draw(scene, camera, into=framebuffer)
    values = np.frombuffer(color.read(), np.uint8 if dtype == "f1" else dtype).astype(float)
    for each in (framebuffer, color, depth):
        each.release()
    assert gl.ctx.error == "GL_NO_ERROR"
    return values.reshape(*gl.size[::-1], 4)[::-1, :, :3]


def light(gl, *arguments, camera=FRONT, **options):
    """The linear light in the middle of the picture of a `scene_of`."""
    return drawn_into(gl, scene_of(*arguments, **options), camera)[45, 80]


def linear(levels):
    srgb = np.asarray(levels) / 255
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def srgb_levels(light):
    light = np.clip(light, 0, 1)
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


def unit(vector):
    return np.asarray(vector, float) / np.linalg.norm(vector)


def gltf_light(color, metallic, roughness, normal, to_light, to_camera):
    """What glTF 2.0's appendix B reflects of a light of strength pi, plus later bounces."""
    color, halfway = np.array(color), unit(to_light + to_camera)
    n_l, n_v, n_h = normal @ to_light, normal @ to_camera, normal @ halfway
    if n_l <= 0:
        return np.zeros(3)
    a2 = roughness**4
    distribution = a2 / (np.pi * (n_h**2 * (a2 - 1) + 1) ** 2)
    visibility = 1.0
    for cosine in (n_l, n_v):
        visibility /= cosine + np.sqrt(a2 + (1 - a2) * cosine**2)
    specular, slant = distribution * visibility, (1 - to_camera @ halfway) ** 5
    head_on = (1 - metallic) * 0.04 + metallic * color
    specular = specular * (1 + head_on * (1 / (1 - 0.6 * roughness**3) - 1))
    fresnel = 0.04 + 0.96 * slant
    dielectric = (1 - fresnel) * color / np.pi + fresnel * specular
    metal = (color + (1 - color) * slant) * specular
    return np.pi * n_l * ((1 - metallic) * dielectric + metallic * metal)


def shading(body, declarations="", uniforms=None, **options):
    glsl = f"{declarations}\nvoid surface(inout Surface s) {{ {body} }}"
    return Shading(glsl, uniforms, **options)


def displacement(offset, declarations="", uniforms=None):
    glsl = f"{declarations}\nvec3 displace(vec3 p, vec3 n) {{ return {offset}; }}"
    return Displacement(glsl, 1, uniforms)
