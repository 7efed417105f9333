"""No kind of culling changes a pixel.

CULLPROOF_VIEWS sets how many views of small scenes are drawn. The city gets a hundredth as many.
"""

import os

import numpy as np
import pytest

from app.demos.city.city import City
from meshcore import compose
from renderer import Camera
from tests.support.gl import headless
from tests.support.random_scenes import views

VIEWS_PER_SCENE = 50
VIEWS = int(os.environ.get("CULLPROOF_VIEWS", "400"))
SCENES = VIEWS // VIEWS_PER_SCENE


@pytest.fixture(scope="module")
def renderers():
    with headless(samples=0) as plain, headless(samples=4) as multisampled:
        yield plain, multisampled


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, SCENES))]
)
def test_small_scenes(renderers, seed):
    gl, (width, height) = renderers[seed % 2], np.random.default_rng(seed).integers(31, 97, 2)
    gl.resize((width, height))
    assert_no_pixel_changes(gl, views(seed, VIEWS_PER_SCENE, width / height))


@pytest.mark.slow
def test_the_city(renderers):
    gl, rng, city = renderers[1], np.random.default_rng(0), City()
    gl.resize((333, 187))

    def walk():
        """A cut, then a few steps that turn, over and over."""
        for view in range(VIEWS // 100):
            city.animate(view / 3)
            if view % 4 == 0:
                camera = city.aerial_camera() if view % 40 == 36 else city.random_street_camera(rng)
            else:
                turn = compose(rng.normal(0, 0.5, 3) * (1, 0, 1), (0, rng.normal(0, 0.2), 0, 1))
                camera = Camera.from_matrices(camera.view @ turn, camera.projection)
            yield city.scene, camera

    assert_no_pixel_changes(gl, walk())


def assert_no_pixel_changes(gl, scenes_and_cameras):
    changed, occluded, spared = [], 0, 0
    for scene, camera in scenes_and_cameras:
        stats = gl.draw(scene, camera, occlusion=True)
        shown = gl.read_pixels()
        everything = gl.draw(scene, camera, cull=False)
        changed.append(int((gl.read_pixels() != shown).any(axis=2).sum()))
        occluded += stats.occluded
        spared += everything.shadow_casters - stats.shadow_casters
    assert changed == [0] * len(changed)
    assert occluded > 0
    assert spared > 0
