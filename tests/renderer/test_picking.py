import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from meshcore import Bounds, DynamicMesh, Material, Model, Texture, compose, load_model
from meshcore.animation.rig import Node
from meshcore.parts.part import Part
from renderer import Camera, Displacement, Fixed, Lod, Scene, Shading
from tests.support.gl import headless, view_x
from tests.support.requirements import each_corpus_model
from tests.support.rigs import CUBE, CUBE_INDICES, cube_mesh, primitive, random_model, turn
from tests.support.slow_culling import random_transforms

SIZE = (160, 90)
FRONT = view_x(-4, 4, height=4.5)  # 20 pixels to the metre, with the origin at (80, 45)
ASKEW = Camera.perspective((3, 2, 7), (0, 0, 0))
SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
UVS = [(0, 1), (1, 1), (1, 0), (0, 0)]


def square(**attributes):
    return DynamicMesh(SQUARE, [0, 1, 2, 0, 2, 3], **attributes)


def grid(side):
    """Vertices and indices of a bumpy square, 4 across."""
    x, y = np.meshgrid(*[np.linspace(-2, 2, side)] * 2)
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1, None]
    vertices = np.stack((x, y, 0.2 * np.sin(3 * x) * np.cos(2 * y)), -1).reshape(-1, 3)
    return vertices, (corners + np.array([0, 1, side, 1, side + 1, side])).ravel()


def cut_out(alpha_mode):
    """Only its top left and bottom right quarters show."""
    pixels = np.full((2, 2, 4), 255, np.uint8)
    pixels[0, 1, 3] = pixels[1, 0, 3] = 0
    return Material(texture=Texture.from_array(pixels, nearest=True), alpha_mode=alpha_mode)


def assert_agrees_with_the_picture(gl, scene, camera, things, count=12):
    """At pixels on both sides of each object's outline, where agreeing is hardest."""
    rng, masks = np.random.default_rng(0), [gl.coverage(scene, camera, each) for each in things]
    for mask in masks:
        is_edge = (mask != np.roll(mask, 1, 0)) | (mask != np.roll(mask, 1, 1))
        assert is_edge.any()
        for y, x in rng.permutation(np.argwhere(is_edge))[:count]:
            hit = gl.pick(scene, camera, x, y)
            drawn = [thing for thing, each in zip(things, masks, strict=True) if each[y, x]]
            assert ([hit.thing] if hit else []) == drawn, (x, y)
    assert gl.ctx.error == "GL_NO_ERROR"


def assert_agrees_with_rays(gl, scene, camera, count=60):
    """A pixel's centre can lie within the GPU's rounding of an edge, so a few may differ."""
    rng, hits, agreed = np.random.default_rng(1), 0, 0
    for x, y in rng.integers((50, 20), (110, 70), (count, 2)):
        picked = gl.pick(scene, camera, x, y)
        cast = scene.raycast(*camera.ray(x + 0.5, y + 0.5, SIZE))
        names = [hit and (hit.thing, hit.part, hit.copy, hit.triangle) for hit in (picked, cast)]
        agreed += names[0] == names[1]
        if picked and names[0] == names[1]:
            hits += 1
            assert picked.distance == pytest.approx(cast.distance, abs=2e-4)
            assert_allclose(picked.point, cast.point, atol=2e-4, rtol=0)
            assert_allclose(picked.normal, cast.normal, atol=2e-3)
    assert agreed >= count - 2
    assert hits > count / 4


def test_a_pick_names_the_object_the_triangle_and_the_place(gl):
    scene = Scene()
    scene.add(square(), compose((0, 0, -1)))
    front = scene.add(square(), compose((1, 1, 2)))
    hit = gl.pick(scene, FRONT, 85.9, 15.2)
    assert (hit.thing, hit.part, hit.triangle, hit.level) == (front, None, 1, 0)
    assert_allclose([hit.point, hit.normal], [(0.275, 1.475, 2), (0, 0, 1)], atol=1e-4)
    assert hit.distance == pytest.approx(48)


@pytest.mark.parametrize("pixel", [(5, 5), (-1, 45), (160, 45), (80, 90), (80, -0.5), (1e30, 0)])
def test_the_background_and_what_is_beside_the_picture_give_none(gl, pixel):
    scene = Scene()
    scene.add(square(), compose(scale=1 if pixel == (5, 5) else 100))
    scene.add(Bounds([-9] * 3, [9] * 3))
    assert gl.pick(scene, FRONT, *pixel) is None


@pytest.mark.parametrize("offset", [0, 1e7])
@pytest.mark.parametrize("lens", [Camera.perspective, Camera.orthographic])
def test_joined_instanced_and_posed_meshes_agree_with_rays(gl, lens, offset):
    rng, scene, far = np.random.default_rng(2), Scene(), compose((offset, 0, offset))
    for side, matrix in enumerate(random_transforms(rng, 5, spread=1), 3):
        scene.add(DynamicMesh(*grid(side)), matrix @ far)
    scene.add_many(cube_mesh(), random_transforms(rng, 8, spread=2) @ far)
    rigs = scene.add_many(random_model(0), compose([(2, 0, 2), (-2, 0, 2)], scale=0.3) @ far)
    rigs.material = Material(double_sided=True)
    rigs.set_pose([0, 1], [0.5, 1.5])
    assert_agrees_with_rays(gl, scene, lens(far[3, :3] + (3, 2, 9), far[3, :3]))


@pytest.mark.parametrize("side", [60, 300], ids=["in the arena", "over 65,536 triangles"])
def test_triangles_are_numbered_in_each_instance_of_a_large_mesh(gl, side):
    scene = Scene()
    scene.add_many(DynamicMesh(*grid(side)), compose([(0, 0, -1), (0, 0, 0), (0, 0, -2)]))
    for x, y in ((50, 10), (110, 80), (100, 30)):
        cast = scene.raycast(*FRONT.ray(x + 0.5, y + 0.5, SIZE))
        hit = gl.pick(scene, FRONT, x, y)
        assert (hit.thing.index, hit.triangle) == (1, cast.triangle)


def test_a_part_among_many_and_a_copy_of_it_are_named(gl):
    nodes = [Node(str(n), translation=(n % 6 - 2.5, n // 6 - 1, 0)) for n in range(12)]
    copies = compose([(0, 0, 0), (0, 0.5, 0)], scale=0.4)
    parts = [Part(str(n), n, primitive(), copies=copies) for n in range(12)]
    scene = Scene()
    thing = scene.add(Model("shelf", nodes, parts))
    hit = gl.pick(scene, FRONT, 90, 35)
    assert (hit.part, hit.copy) == (9, 1)
    thing.hide_part(9)
    assert gl.pick(scene, FRONT, 90, 35) is None


def test_a_displaced_surface_is_picked_where_it_is_drawn(gl):
    scene = Scene()
    thing = scene.add(square())
    glsl = "vec3 displace(vec3 p, vec3 n) { return vec3(2.0, 0.0, p.y); }"
    thing.displacement = Displacement(glsl, (2, 0, 1))
    assert gl.pick(scene, FRONT, 80, 45) is None
    hit = gl.pick(scene, FRONT, 120, 35)
    assert_allclose(hit.point, (2.025, 0.475, 0.475), atol=1e-4)
    assert_allclose(hit.normal, (0, -(0.5**0.5), 0.5**0.5), atol=1e-3)
    assert_agrees_with_the_picture(gl, scene, ASKEW, [thing])


def test_a_billboard_is_picked_as_it_faces_the_camera(gl):
    scene = Scene()
    thing = scene.add(square(), compose(rotation=turn([0, 1, 0], 90)))
    thing.billboard = True
    assert_allclose(gl.pick(scene, ASKEW, 85, 40).normal, ASKEW.axes[2], atol=1e-3)
    assert_agrees_with_the_picture(gl, scene, ASKEW, [thing])


@pytest.mark.parametrize("topology", ["points", "lines"])
def test_points_and_lines_are_picked_at_their_size_in_pixels(gl, topology):
    scene, ends = Scene(), np.array([(-2, 1, 0), (-2, 0, 0), (1, 0, 1), (1, 1, 1)])
    things = [scene.add(DynamicMesh(ends + (0, y, 0), topology=topology)) for y in (-2, 0)]
    for thing in things:
        thing.point_size = thing.line_width = 24
    hit = gl.pick(scene, FRONT, 110, 25)
    assert (hit.thing, hit.triangle) == (things[1], 3 if topology == "points" else 1)
    assert_allclose([hit.point, hit.normal], [(1, 1, 1), (0, 0, 1)], atol=0.03)
    assert hit.distance == pytest.approx(49, abs=0.01)
    assert gl.pick(scene, FRONT, 113, 25) is None
    assert_agrees_with_the_picture(gl, scene, ASKEW, things)


@pytest.mark.parametrize("alpha_mode", ["MASK", "BLEND"])
def test_a_pick_goes_through_the_holes_of_a_cut_out(gl, alpha_mode):
    scene = Scene()
    wall = scene.add(square(), compose((0, 0, -1), scale=2))
    leaf = scene.add(square(uvs=UVS), material=cut_out(alpha_mode))
    scene.add(square(uvs=UVS), compose((0, 0, -2)), material=cut_out(alpha_mode))
    assert [gl.pick(scene, FRONT, x, 35).thing for x in (70, 90)] == [leaf, wall]
    assert_allclose(gl.pick(scene, FRONT, 79, 44).normal, (0, 0, 1), atol=1e-3)
    assert_agrees_with_the_picture(gl, scene, FRONT, [wall, leaf])


def test_a_pick_goes_through_what_a_shading_discards(gl):
    scene = Scene()
    back, front = scene.add(square(), compose((0, 0, -1))), scene.add(square())
    front.shading = Shading("void surface(inout Surface s) { if (s.position.x > 0.0) discard; }")
    assert [gl.pick(scene, FRONT, x, 45).thing for x in (79, 80)] == [front, back]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_picks_name_the_colour_of_the_picture_itself(seed):
    rng, scene, things = np.random.default_rng(seed), Scene(), {}
    wave = Displacement("vec3 displace(vec3 p, vec3 n) { return vec3(0, sin(3.0 * p.x), 0); }", 1)
    for number, matrix in enumerate(random_transforms(rng, 21, spread=2.5), 1):
        topology = ("triangles", "lines", "points")[number % 3]
        vertices, indices = grid(4)
        mesh = DynamicMesh(
            vertices, indices if topology == "triangles" else None, topology=topology
        )
        color = [number // 9, number // 3 % 3, number % 3]
        material = Material(np.take((0, 0.2159, 1), color), unlit=True, double_sided=number > 9)
        things[tuple(np.take((0, 128, 255), color))] = thing = scene.add(
            mesh, matrix, material=material
        )
        thing.billboard, thing.displacement = number % 4 == 0, wave if number % 5 == 0 else None
        thing.line_width = thing.point_size = rng.uniform(1, 9)
    lens = Camera.orthographic if seed % 2 else Camera.perspective
    camera = lens(rng.normal(0, 4, 3), (0, 0, 0))
    camera = Camera.from_matrices(
        camera.view @ compose(scale=(1 - seed // 2 * 2, 1, 1)), camera.projection
    )
    with headless((161, 91), samples=0, background=(0, 0, 0)) as gl:
        gl.draw(scene, camera)
        pixels, met = gl.read_pixels(), set()
        border = [(160, y) for y in range(0, 91, 3)] + [(x, 0) for x in range(0, 161, 3)]
        for x, y in [*border, *rng.integers((161, 91), size=(400, 2))]:
            hit = gl.pick(scene, camera, x, y)
            assert (hit and hit.thing) == things.get(tuple(pixels[y, x, :3])), (x, y)
            met.add(hit and hit.thing)
    assert len(met) > 6


@pytest.mark.slow
@each_corpus_model()
def test_a_ray_finds_what_is_picked_on_each_public_model(gl, path):
    scene, model = Scene(), load_model(path)
    thing = scene.add(model, material=Material(double_sided=True))
    if model.clips:
        thing.set_pose(0, 0.4 * model.clips[0].duration)
    box = thing.pose.exact_bounds()
    eye, size = box.center + box.diagonal * np.array((0.5, 0.4, 0.8)), box.diagonal
    camera = Camera.perspective(eye, box.center, near=size / 10, far=3 * size)
    covered = np.argwhere(gl.coverage(scene, camera, thing))
    assert len(covered)
    differences = 0
    for y, x in np.random.default_rng(0).permutation(covered)[:20]:
        hit, cast = gl.pick(scene, camera, x, y), scene.raycast(*camera.ray(x + 0.5, y + 0.5, SIZE))
        if model.parts[hit.part].primitive.mesh.topology == "triangles":
            differences += not cast or abs(cast.distance - hit.distance) > 1e-4 * size
    assert differences <= 1  # a pixel's centre can lie within the GPU's rounding of an edge


def test_what_the_picture_leaves_out_is_not_picked(gl):
    scene = Scene()
    back = scene.add(square(), compose((0, 0, -1)))
    scene.add(square()).hidden = True
    scene.add(square(), max_distance=10)
    scene.add(
        square(), compose(rotation=turn([0, 1, 0], 180)), material=Material(double_sided=False)
    )
    scene.add(square(), compose((0, 0, 49.95)))  # before the near plane
    assert gl.pick(scene, FRONT, 80, 45).thing == back


def test_an_unsafe_box_decides_only_what_it_decides_in_the_picture(gl):
    scene, mesh = Scene(), cube_mesh()
    thing = scene.add(mesh, compose((-3, 0, 0)))
    thing.bounds_source = Fixed()
    mesh.update(CUBE + np.array([6, 0, 0]))
    assert gl.pick(scene, FRONT, 140, 45).thing == thing
    beside = view_x(0, 8, height=4.5)
    assert gl.pick(scene, beside, 60, 45) is None
    assert gl.pick(scene, beside, 60, 45, cull=False).thing == thing


def test_the_level_that_is_drawn_is_picked_and_hysteresis_is_left_alone(gl):
    def at(distance):
        return Camera.orthographic((0, 0, distance + 1), (0, 0, 0), 4.5)

    nodes = [Node("a", translation=(0, 9, 0)), Node("b")]
    coarse = Model("coarse", nodes, [Part("a", 0, primitive()), Part("b", 1, primitive(2 * CUBE))])
    fine = Model("fine", [Node("c")], [Part("c", 0, primitive())])
    scene = Scene()
    thing = scene.add(Lod([fine, coarse], [20], hysteresis=0.2))
    assert gl.pick(scene, at(40), 95, 45).level == 1
    assert gl.draw(scene, at(19)).visibility.level(thing) == 0
    assert gl.pick(scene, at(22), 95, 45) is None
    hit = gl.pick(scene, at(40), 95, 45)
    assert (hit.level, hit.part) == (1, 1)
    assert gl.draw(scene, at(22)).visibility.level(thing) == 0


def test_the_last_picture_and_the_callers_framebuffer_are_left_alone():
    scene = Scene()
    scene.add(DynamicMesh(CUBE, CUBE_INDICES))
    with headless() as gl:
        stats = gl.draw(scene, ASKEW)
        before, texture = gl.read_pixels(), gl.texture
        own = gl.ctx.simple_framebuffer((8, 8))
        own.use()
        assert gl.pick(scene, FRONT, 80, 45)
        assert (gl.ctx.fbo, gl.ctx.viewport, gl.texture) == (own, (0, 0, 8, 8), texture)
        assert_array_equal(gl.read_pixels(), before)
        assert not stats.visibility.explain(next(iter(scene))).is_edited


def test_a_viewport_of_another_size_can_be_given(gl):
    scene = Scene()
    scene.add(square())
    hit = gl.pick(scene, FRONT, 1999, 1000, viewport=(3200, 1800))
    assert_allclose(hit.point[:2], (399.5 / 400, -100.5 / 400), atol=1e-4)
    assert gl.pick(scene, FRONT, 2000, 1000, viewport=(3200, 1800)) is None


def test_bad_arguments_are_named(gl):
    with pytest.raises(ValueError, match="x must be"):
        gl.pick(Scene(), FRONT, np.nan, 0)
    with pytest.raises(ValueError, match="viewport must be"):
        gl.pick(Scene(), FRONT, 0, 0, viewport=(0, 4))
    with pytest.raises(TypeError, match="camera must be"):
        gl.pick(Scene(), None, 0, 0)
