from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from meshcore import DynamicMesh, Material, Texture, compose
from renderer import Camera, Displacement, Fixed, Lod, Scene, Shading, Sun, verify_scene
from tests.support import rigs
from tests.support.gl import assert_culling_loses_nothing
from tests.support.random_scenes import lattice, square
from tests.support.rigs import CUBE, cube_mesh, turn

ABOVE = Camera.orthographic((0, 3, 0), (0, 0, 0), height=4, aspect=1, far=20)
SLANTING = Sun((-1, -1, 0))


def on_a_floor(sun=SLANTING, size=40):
    scene = Scene()
    scene.sun = sun
    scene.add(cube_mesh(), compose((0, -0.5, 0), scale=(size, 1, size)))
    return scene


def brightness(gl, scene, camera=ABOVE):
    gl.draw(scene, camera)
    return gl.read_pixels()[..., 0].astype(int)


def is_shaded(gl, scene, row=45, column=80):
    """Whether a pixel of the view from above is much darker than its corner."""
    pixels = brightness(gl, scene)
    return pixels[2, 2] - pixels[row, column] > 40


@pytest.mark.parametrize("height", [5, 200, 100_000])
def test_a_caster_out_of_view_still_casts_however_far_up(gl, height):
    scene = on_a_floor()
    caster = scene.add(cube_mesh(), compose((height, height, 0)))
    aside = scene.add(cube_mesh(), compose((height, height, 30)))
    assert is_shaded(gl, scene)
    assert_culling_loses_nothing(gl, scene, ABOVE)
    stats = gl.draw(scene, ABOVE)
    assert (stats.drawn, stats.shadow_casters) == (1, 2)
    why = stats.visibility.explain(caster)
    assert (why.is_drawn, why.casts_into_view) == (False, True)
    assert "shadow may reach the view" in str(why)
    assert stats.visibility.explain(aside).casts_into_view is False


@pytest.mark.parametrize(
    "stop",
    [
        lambda scene, caster: setattr(caster, "casts_shadow", False),
        lambda scene, caster: setattr(caster, "hidden", True),
        lambda scene, caster: setattr(caster, "max_distance", 1),
        lambda scene, caster: setattr(scene, "sun", replace(SLANTING, shadows=False)),
        lambda scene, caster: setattr(scene, "sun", replace(SLANTING, shadow_distance=2)),
        lambda scene, caster: setattr(
            caster, "material", Material((1, 1, 1, 0.2), alpha_mode="BLEND")
        ),
    ],
    ids=["not a caster", "hidden", "too far", "no shadows", "beyond their distance", "clear glass"],
)
def test_what_takes_a_shadow_away(gl, stop):
    scene = on_a_floor()
    caster = scene.add(cube_mesh(), compose((5, 5, 0)))
    assert is_shaded(gl, scene)
    stop(scene, caster)
    assert not is_shaded(gl, scene)


@pytest.mark.parametrize("near", [-10, -1000, -1e5])
def test_an_orthographic_view_that_begins_far_behind_its_eye_keeps_its_shadows(gl, near):
    scene = on_a_floor()
    scene.add(cube_mesh(), compose((1.5, 1.5, 0)))
    camera = Camera.orthographic((0, 3, 0), (0, 0, 0), height=4, aspect=1, near=near)
    pixels = brightness(gl, scene, camera)
    assert pixels[2, 2] - pixels[45, 80] > 40
    assert_culling_loses_nothing(gl, scene, camera)


def test_a_colour_in_the_place_of_shadows_is_refused():
    with pytest.raises(TypeError, match="shadows must be True or False"):
        Sun((0, -1, 0), (1, 0, 0))


def test_a_masked_material_cuts_its_shadow(gl):
    scene, (mesh, material) = on_a_floor(), lattice()
    scene.add(mesh, compose((5, 5, 0), turn([1, 0, 0], 90)), material=material)
    assert [is_shaded(gl, scene, column=column) for column in (60, 100)] == [False, True]


@pytest.mark.parametrize("alpha_mode", ["MASK", "BLEND"])
@pytest.mark.parametrize("cover", [0.3, 0.7])
def test_a_cut_out_finer_than_the_shadow_map_casts_its_share_of_shade(gl, cover, alpha_mode):
    def shade(alphas):
        pixels = np.dstack((np.full((256, 256, 3), 255), 255 * alphas)).astype(np.uint8)
        material = Material((1, 1, 1), Texture.from_array(pixels), alpha_mode=alpha_mode)
        scene = on_a_floor(replace(SLANTING, resolution=64, cascades=1, shadow_distance=4))
        scene.add(lattice()[0], compose((5, 5, 0), turn([1, 0, 0], 90), 4), material=material)
        return (((brightness(gl, scene) / 255 + 0.055) / 1.055) ** 2.4).mean()

    lit, dark = shade(np.zeros((256, 256))), shade(np.ones((256, 256)))
    leaves = shade(np.random.default_rng(0).random((256, 256)) < cover)
    assert (lit - leaves) / (lit - dark) == pytest.approx(cover, abs=0.1)


@pytest.mark.parametrize("camera", [ABOVE, Camera.perspective((0, 3, 0.01), (0, 0, 0))])
def test_in_the_shadow_pass_a_shading_is_seen_from_the_sun(gl, camera):
    scene = on_a_floor()
    scene.add(cube_mesh(), compose((5, 5, 0))).shading = Shading(
        "void surface(inout Surface s) {"
        "    if (dot(s.to_camera, normalize(vec3(1, 1, 0))) < 0.999) discard;"
        "}"
    )
    pixels = brightness(gl, scene, camera)
    assert pixels[2, 2] - pixels[45, 80] > 40


def test_a_shadow_has_its_casters_pose_displacement_and_level(gl):
    slide = rigs.clip("slide", rigs.track(1, "translation", [0, 1], [[0, 0, 0], [0, 0, -30]]))
    away = compose((5, 5, 30))
    posed, displaced, stepped = on_a_floor(), on_a_floor(), on_a_floor()
    posed.add(rigs.skinned_cube(slide), away).set_pose("slide", 1)
    glsl = "vec3 displace(vec3 p, vec3 n) { return vec3(0, 0, -30); }"
    displaced.add(cube_mesh(), away).displacement = Displacement(glsl, 30)
    shifted = DynamicMesh(CUBE - (0, 0, 30), rigs.CUBE_INDICES)
    stepped.add(Lod([cube_mesh(), shifted], [1]), away)
    assert all(is_shaded(gl, scene) for scene in (posed, displaced, stepped))


def test_stale_bounds_lose_a_shadow_and_verify_says_whose(gl):
    scene, mesh = on_a_floor(), cube_mesh()
    scene.add_many(cube_mesh(), compose(np.arange(9)[:, None] * (0, 0, 9) + (5, 5, 50)))
    caster = scene.add(mesh, compose((5, 5, 30)))
    mesh.update(CUBE - (0, 0, 30))
    assert verify_scene(scene, [ABOVE], renderer=gl).passed
    caster.bounds_source = Fixed()
    (found,) = verify_scene(scene, [ABOVE], renderer=gl).false_culls
    assert (found.thing, found.kind) == (caster, "shadow")
    assert all(each.casts_shadow for each in scene)


@pytest.mark.parametrize("degrees", [3, 20, 45, 89])
def test_a_lit_floor_has_no_acne_and_no_seams(gl, degrees):
    sun = Sun((np.cos(np.radians(degrees)), -np.sin(np.radians(degrees)), 0.01))
    camera = Camera.perspective((0, 2, 0), (3, 0, -9))
    shadowed = brightness(gl, on_a_floor(sun, 900), camera)
    assert_array_equal(
        shadowed, brightness(gl, on_a_floor(replace(sun, shadows=False), 900), camera)
    )


def test_a_long_shadow_has_no_gap_between_cascades_and_ends_at_its_distance(gl):
    scene = on_a_floor(Sun((0, -1, 0.01), shadow_distance=60, cascades=4), 900)
    scene.add(cube_mesh(), compose((0, 50, 0), scale=(900, 1, 900)))
    camera = Camera.perspective((0, 9, 0), (0, 0, -25), fov=50)
    column = brightness(gl, scene, camera)[:, 80]
    depths = [
        -camera.axes[2] @ (way * 9 / -way[1])
        for _, way in (camera.ray(80, row + 0.5, gl.size) for row in range(20, 90))
    ]
    near, far = column[20:][np.less(depths, 53)], column[20:][np.greater(depths, 61)]
    assert np.ptp(near) <= 1
    assert far.min() > near.max() + 40


def test_shadow_edges_are_soft_and_stay_put_as_the_camera_moves(gl):
    scene = on_a_floor(replace(SLANTING, resolution=64, cascades=1))
    scene.add(cube_mesh(), compose((5, 5, 0), turn([1, 2, 3], 40)))
    pictures = []
    for pixels in range(0, 14, 3):  # whole pixels, but no whole number of texels
        x = pixels * 4 / 160
        camera = Camera.orthographic((x, 3, 0), (x, 0, 0), height=4, aspect=1, far=20)
        pictures.append(brightness(gl, scene, camera)[:, 20 - pixels : 140 - pixels])
    assert len(np.unique(pictures[0])) > 30
    assert np.ptp(pictures, axis=0).max() <= 1


def test_shadows_far_from_the_origin_match_those_near_it(gl):
    pictures = []
    for x in (0, 2**23):
        scene = Scene()
        scene.sun = Sun((0, -1, 0.4))
        scene.add_many(square(), compose([(x, 0, 0), (x, 1, 0)], turn([1, 0, 0], 90), [[9], [0.5]]))
        pictures.append(brightness(gl, scene, Camera.perspective((x, 3, 4), (x, 0, 0))))
    assert np.ptp(pictures[0][50:, 80]) > 40
    assert np.abs(pictures[0] - pictures[1]).mean() < 0.2


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Sun((0, 0, 0)), "direction must not be"),
        (lambda: Sun((0, np.nan, 0)), "finite"),
        (lambda: Sun((0, -1)), "shape"),
        (lambda: Sun((0, -1, 0), shadow_distance=0), "above 0"),
        (lambda: Sun((0, -1, 0), shadow_distance=1e39), "shadow_distance must be below"),
        (lambda: Sun((0, -1, 0), sky=(0, 1e39, 0)), "sky must be below"),
        (lambda: Sun((0, -1, 0), cascades=5), "from 1 to 4"),
        (lambda: Sun((0, -1, 0), color=(-1, 0, 0)), "negative"),
        (lambda: (0, -1, 0), "must be a Sun"),
    ],
)
def test_a_bad_sun_is_refused_and_changes_nothing(make, message):
    scene = on_a_floor()
    with pytest.raises((TypeError, ValueError), match=message):
        scene.sun = make()
    assert scene.sun is SLANTING


@pytest.mark.parametrize("size", [5e-324, 1, 1.7e308])
def test_a_direction_of_any_length(size):
    assert Sun((size, -size, 0)).direction == pytest.approx((0.5**0.5, -(0.5**0.5), 0))
