"""No kind of culling changes a pixel. CULLPROOF_VIEWS sets how many views of small scenes."""

import os

import numpy as np
import pytest

from tests.support.gl import headless
from tests.support.random_scenes import views

VIEWS_PER_SCENE = 50
SCENES = int(os.environ.get("CULLPROOF_VIEWS", "400")) // VIEWS_PER_SCENE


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
    changed, occluded, spared = [], 0, 0
    for scene, camera in views(seed, VIEWS_PER_SCENE, width / height):
        stats = gl.draw(scene, camera, occlusion=True)
        shown = gl.read_pixels()
        everything = gl.draw(scene, camera, cull=False)
        changed.append(int((gl.read_pixels() != shown).any(axis=2).sum()))
        occluded += stats.occluded
        spared += everything.shadow_casters - stats.shadow_casters
    assert changed == [0] * VIEWS_PER_SCENE
    assert occluded > 0
    assert spared > 0
