"""What a texture's update costs beside its upload, and a whole material beside a plain one."""

from collections.abc import Iterator

import numpy as np

from benchmarks.results import Row
from benchmarks.timing import interleaved, timed
from benchmarks.workloads import black_renderer, drawing
from meshcore import DynamicMesh, Material, Texture
from renderer import Camera, Scene

TOPIC = "Frames"

_CAMERA = Camera.perspective((0, 0, 1), (0, 0, 0))


def _wall(material: Material) -> Scene:
    """It fills the picture."""
    corners = np.array([(-2, -2, 0), (2, -2, 0), (2, 2, 0), (-2, 2, 0)])
    mesh = DynamicMesh(corners, [0, 1, 2, 0, 2, 3], uvs=corners[:, :2] / 2, smooth_normals=True)
    scene = Scene()
    scene.add(mesh, material=material)
    return scene


def texture_updates() -> Iterator[Row]:
    video = np.random.default_rng(0).integers(0, 256, (4, 720, 1280, 4), np.uint8)
    changing, still = (Texture.from_array(video[0], mipmaps=False) for _ in range(2))
    with black_renderer() as gl:
        draw_changing, draw_still = (
            drawing(gl, [_wall(Material(texture=each, unlit=True))], [_CAMERA])
            for each in (changing, still)
        )
        by_hand = gl.ctx.texture((1280, 720), 4)

        def update(step: int) -> None:
            changing.update(video[step % len(video)])
            draw_changing(step)

        def upload(step: int) -> None:
            by_hand.write(video[step % len(video)])
            draw_still(step)

        ours, floor = interleaved(timed(update), timed(upload), turns=8, steps=12)
    yield Row(
        "Frame with a new 720p texture", ours, "a frame and a bare upload", floor, "cost", 1.5
    )


def materials() -> Iterator[Row]:
    image = Texture.from_array(np.random.default_rng(0).integers(100, 256, (256, 256, 3), np.uint8))
    whole = Material(
        texture=image,
        metallic=1,
        metallic_roughness_texture=image,
        normal_texture=image,
        occlusion_texture=image,
        emissive=(0.1, 0.1, 0.1),
        emissive_texture=image,
    )
    scenes = _wall(Material(texture=image)), _wall(Material(texture=image, roughness=0.5))
    with black_renderer() as gl:
        frames = (timed(drawing(gl, [scene], [_CAMERA])) for scene in (*scenes, _wall(whole)))
        plain, glossy, textured = interleaved(*frames, turns=8, steps=10)
    yield Row("A glossy wall fills the frame", glossy, "a plain material", plain, "cost")
    yield Row("A wall with five textures fills it", textured, "a plain material", plain, "cost")


BENCHMARKS = {"texture-updates": texture_updates, "materials": materials}
