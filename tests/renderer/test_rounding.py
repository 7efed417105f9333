"""Each pad of the renderer is needed: with it a promise holds, and with zero it breaks."""

from fractions import Fraction

import numpy as np
import pytest

from meshcore import Bounds, DynamicMesh, Material, compose
from meshcore.geometry import boxes
from renderer import Camera, Displacement, Scene, Sun
from renderer.culling.footprints import footprints
from tests.support.pads import assert_needs_pad
from tests.support.random_scenes import square
from tests.support.rigs import CUBE, CUBE_INDICES, cube_mesh, turn

RED = Material((1, 0, 0), unlit=True)


def is_picture_whole(gl, scene, camera, occlusion=False):
    gl.draw(scene, camera, occlusion=occlusion)
    shown = gl.read_pixels()
    gl.draw(scene, camera, cull=False)
    return (shown == gl.read_pixels()).all()


def test_a_mesh_far_from_its_own_origin(gl):
    """float32 moves its vertices by whole pixels, across the edge of the view."""

    def holds():
        rng, scene = np.random.default_rng(0), Scene()
        thing = scene.add(DynamicMesh(CUBE + (2**20, 2**20, 0), CUBE_INDICES), material=RED)
        camera = Camera.perspective((0, 0, 2.5), (0, 0, 0), fov=10, aspect=1)
        results = []
        for _ in range(40):
            scale = rng.uniform(0.5, 1)
            left_face = np.tan(np.radians(5)) * (2.5 + scale / 2) + 0.002
            thing.transform = compose(
                (left_face + scale * (0.5 - 2**20), -scale * 2**20, 0), scale=scale
            )
            results.append(is_picture_whole(gl, scene, camera))
        return all(results)

    assert_needs_pad("GPU_ROUNDING", holds, only_in=("renderer.scene",))


def test_a_displacement_at_its_limit(gl):
    """float32 rounds this limit up."""

    def holds():
        thing = Scene().add(DynamicMesh([(0, 0, 0)], topology="points"))
        thing.displacement = Displacement(
            "vec3 displace(vec3 p, vec3 n) { return vec3(9); }", [0.1] * 3
        )
        return thing.world_bounds().contains(gl.read_vertices(thing))

    assert_needs_pad("GPU_ROUNDING", holds, only_in=("renderer.scene",))


@pytest.mark.parametrize(
    ("plane", "make"),
    [(1000, Camera.perspective), (0.1, Camera.perspective), (0.1, Camera.orthographic)],
)
def test_a_wall_just_past_a_depth_plane(gl, plane, make):
    def holds():
        scene, camera = Scene(), make((0, 0, 0), (0, 0, -1))
        wall, results = scene.add(square(), material=RED), []
        for gap in np.geomspace(1e-10, 1e-6, 9):
            depth = plane * (1 + gap if plane == 1000 else 1 - gap)
            wall.transform = compose((0, 0, -depth), scale=max(plane, 1))
            results.append(is_picture_whole(gl, scene, camera))
        return all(results)

    assert_needs_pad("DEPTH_CLIP_ROUNDING", holds)


def test_clustered_boxes_closer_to_a_plane_than_float32_can_tell():
    def holds():
        rng, scene = np.random.default_rng(0), Scene()
        depths = rng.uniform(10, 9000, 5000)
        # The right-hand plane is x = -z, and a cube first touches it at x = 1 - z.
        scene.add_many(
            cube_mesh(), compose(np.stack((depths + 1 - 1e-5, 0 * depths, -depths), axis=1))
        )
        camera = Camera.perspective((0, 0, 0), (0, 0, -1), fov=90, aspect=1, far=1e4)
        return scene.cull(camera).visible_count == 5000

    assert_needs_pad("PLANE_TEST_ROUNDING", holds)


def test_a_soft_shadow_reaches_in_from_just_outside_the_view(gl):
    def holds():
        scene = Scene()
        scene.sun = Sun((0, -1, 0), shadow_distance=4, cascades=1, resolution=64)
        scene.add(cube_mesh(), compose((0, -0.5, 0), scale=(40, 1, 40)))
        scene.add(cube_mesh(), compose((2.51, 5, 0)))
        return is_picture_whole(gl, scene, Camera.orthographic((0, 2, 0), (0, 0, 0), 4, aspect=1))

    assert_needs_pad("SHADOW_FILTER_TEXELS", holds)


def test_a_caster_so_far_up_that_float32_moves_its_shadow(gl):
    def holds():
        rng, scene, results = np.random.default_rng(0), Scene(), []
        scene.add(cube_mesh(), compose((0, -0.5, 0), scale=(40, 1, 40)))
        caster = scene.add(cube_mesh())
        for _ in range(12):
            to_sun = np.array((rng.uniform(0.2, 0.5), 1, rng.uniform(0.2, 0.5)))
            scene.sun = Sun(tuple(-to_sun), shadow_distance=1, cascades=1, resolution=256)
            caster.transform = compose(to_sun * 4e7 + (rng.choice((-3.3, 3.3)), 0, 0))
            camera = Camera.orthographic((0, 0.5, 0), (0, 0, 0), 4, aspect=1)
            results.append(is_picture_whole(gl, scene, camera))
        return all(results)

    assert_needs_pad("GPU_DRIFT", holds, only_in=("renderer.culling.cascades",))


def test_a_decal_closer_to_its_wall_than_the_depth_buffer_can_tell(gl):
    """It is a hair behind the wall, but ties with it and is drawn later, so it shows."""

    def holds():
        scene, results = Scene(), []
        wall, decal = scene.add(square()), scene.add(square(), material=RED)
        for depth in np.linspace(100, 900, 40):
            wall.transform = compose((0, 0, -depth), scale=2 * depth)
            decal.transform = compose((0, 0, -depth * (1 + 3e-5)), scale=depth / 50)
            results.append(
                is_picture_whole(
                    gl, scene, Camera.perspective((0, 0, 0), (0, 0, -1), far=1000 + depth), True
                )
            )
        return all(results)

    assert_needs_pad("OCCLUSION_DEPTH_ROUNDING", holds)


def test_a_footprint_holds_the_pixels_that_a_coarse_rasteriser_snaps_into():
    """OpenGL allows vertices to snap to a sixteenth of a pixel, and samples to lie on its edge."""

    def holds():
        camera = Camera.orthographic((0, 0, 9), (0, 0, 0), height=100, aspect=1)
        box = boxes.from_bounds(Bounds((10 + 1 / 32, 0, 0), (20 - 1 / 32, 1, 1)))
        first, last, _ = footprints(box, camera, (100, 100), np.zeros(1))
        return first[0, 0] <= 59 and last[0, 0] >= 70

    assert_needs_pad("OCCLUSION_PIXELS", holds)


def test_box_rows_hold_their_corners():
    def holds():
        low, high = np.sort(np.random.default_rng(0).normal(size=(2, 3, 500)), axis=0)
        found_low, found_high = boxes.to_corners(boxes.from_corners(low, high))
        return (found_low <= low).all() and (found_high >= high).all()

    assert_needs_pad("CPU_ROUNDING", holds, only_in=("meshcore.geometry",))


def test_a_transformed_box_holds_its_exactly_transformed_corners():
    exact = np.vectorize(Fraction)

    def holds():
        box, results = Bounds((0.1, 0.2, 0.3), (0.7, 1.1, 1.3)), []
        for degrees in range(1, 20):
            matrix = compose((0.1, 0.2, 0.3), turn([1, 2, 3], degrees))
            corners = exact(box.corners()) @ exact(matrix[:3, :3]) + exact(matrix[3, :3])
            moved = box.transformed(matrix)
            results.append(
                (exact(moved.min) <= corners).all() and (corners <= exact(moved.max)).all()
            )
        return all(results)

    assert_needs_pad("BOUNDS_ROUNDING", holds)
