"""Every known way for a visible object to be culled. Each must be drawn in that very frame."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from meshcore import Bounds, DynamicMesh, Frustum, compose
from renderer import Camera, Displacement, Live, Scene, WholeClip
from tests.support.gl import assert_culling_loses_nothing, headless, painted, view_x
from tests.support.gltf import Gltf
from tests.support.rigs import CUBE, CUBE_INDICES, cube_mesh, turn

ONE_JOINT = {"JOINTS_0": [0, 0, 0, 0], "WEIGHTS_0": [1, 0, 0, 0]}
QUAD_INDICES = [0, 1, 2, 0, 2, 3]


@pytest.fixture
def gltf():
    return Gltf()


@pytest.fixture(params=[Live(), WholeClip()], ids=str)
def show(request, gl, gltf, tmp_path):
    """Load `gltf`, pose it, and check a view of it, under each safe source."""

    def show(camera, pose=lambda model: model.pose()):
        model, scene = gltf.load(tmp_path), Scene()
        thing = scene.add(model)
        thing.bounds_source = request.param
        gl.draw(scene, camera)  # any cache is now filled with the rest pose
        thing.pose = pose(model)
        assert_culling_loses_nothing(gl, scene, camera)
        assert thing.world_bounds().contains(gl.read_vertices(thing))
        return thing

    return show


def alone(drawable, transform=None):
    scene = Scene()
    return scene, scene.add(drawable, transform)


def quad(left, right, bottom=-1, top=1):
    return np.array([(left, bottom, 0), (right, bottom, 0), (right, top, 0), (left, top, 0)], float)


def unit_sphere(gltf):
    around, down = np.meshgrid(np.linspace(0, 2 * np.pi, 17), np.linspace(0, np.pi, 9))
    points = np.stack(
        (np.sin(down) * np.cos(around), np.cos(down), np.sin(down) * np.sin(around)), -1
    )
    corner = (np.arange(8)[:, None] * 17 + np.arange(16)).reshape(-1, 1)
    indices = corner + np.array([0, 1, 18, 0, 18, 17])
    return gltf.primitive(points.reshape(-1, 3), indices, material=gltf.material(doubleSided=True))


def test_stale_after_an_edit(gl):
    mesh = cube_mesh()
    scene, _ = alone(mesh)
    assert gl.draw(scene, view_x(6, 7)).drawn == 0
    mesh.update(np.where(CUBE * (1, 0, 0) > 0, 8, CUBE))
    assert_culling_loses_nothing(gl, scene, view_x(6, 7))


def test_the_skeleton_leaves_the_box(gltf, show):
    joint = gltf.node()
    gltf.show(gltf.primitive(**ONE_JOINT), skin=gltf.skin([joint]))
    show(view_x(9, 11), lambda model: model.pose().with_joint(joint, translation=(10, 0, 0)))


def test_the_skinned_nodes_own_transform(gltf, show):
    primitive = gltf.primitive(CUBE * 2, CUBE_INDICES, **ONE_JOINT)
    gltf.show(primitive, skin=gltf.skin([gltf.node()]), scale=[0.01] * 3)
    show(view_x(0.5, 0.9))


def test_culled_before_it_is_posed(gltf, show):
    root = gltf.node(translation=[10, 0, 0])
    gltf.show(gltf.primitive(**ONE_JOINT), skin=gltf.skin([root]))
    gltf.animation("enter", (root, "translation", [0, 1], [[10, 0, 0], [0, 0, 0]]))
    show(view_x(-2, 2), lambda model: model.pose("enter", 1))


@pytest.mark.parametrize("weight", [1, -1, 2])
def test_stacked_morphs(gltf, show, weight):
    gltf.show(gltf.primitive(targets=[[2, 0, 0]] * 3))
    x = 6 * weight
    show(view_x(x - 0.5, x + 0.5), lambda model: model.pose().with_weights([weight] * 3))


def test_morph_bounds_far_too_large(gltf, show):
    gltf.show(gltf.primitive(targets=[CUBE * 2] * 100))
    thing = show(view_x(1.2, 2), lambda model: model.pose().with_weights([0.01] * 100))
    assert_allclose(thing.world_bounds().max, 1.5, atol=1e-3)


def test_morph_then_skin(gltf, show):
    joint = gltf.node(rotation=turn([0, 0, 1], 90))
    gltf.show(gltf.primitive(targets=[[5, 0, 0]], **ONE_JOINT), skin=gltf.skin([joint]))
    thing = show(view_x(-1, 1, y=5), lambda model: model.pose().with_weights([1]))
    assert_allclose(thing.pose.exact_bounds().center, (0, 5, 0), atol=1e-6)


def test_all_weights_zero(gl, gltf, show):
    weights = np.tile([1.0, 0, 0, 0], (8, 1))
    weights[7] = 0
    primitive = gltf.primitive(JOINTS_0=[0, 0, 0, 0], WEIGHTS_0=weights)
    gltf.show(primitive, skin=gltf.skin([gltf.node(translation=[10, 0, 0])]))
    thing = show(view_x(9, 11))
    assert_allclose(gl.read_vertices(thing)[7], (10.5, 0.5, 0.5))
    assert thing.world_bounds().min[0] == pytest.approx(9.5, abs=1e-3)


def test_more_than_four_influences(gl, gltf, show):
    joints = [gltf.node(translation=[20 * (index == 4), 0, 0]) for index in range(5)]
    sets = {"JOINTS_0": [0, 1, 2, 3], "WEIGHTS_0": [0.2] * 4}
    sets |= {"JOINTS_1": [4, 0, 0, 0], "WEIGHTS_1": [0.2, 0, 0, 0]}
    gltf.show(gltf.primitive(**sets), skin=gltf.skin(joints))
    assert_allclose(gl.read_vertices(show(view_x(3.6, 4.4))) - CUBE, [(4, 0, 0)] * 8, atol=1e-5)


def test_cubic_overshoot(gltf, show):
    keys = np.array([0, 0, 8, -8, 0, 0])[:, None] * [1, 0, 0]
    gltf.animation("bounce", (gltf.show(), "translation", [0, 1], keys, "CUBICSPLINE"))
    thing = show(view_x(1.6, 2.4), lambda model: model.pose(0, 0.5))
    assert thing.pose.exact_bounds().center[0] == pytest.approx(2)


def test_blended_clips(gltf, show):
    arm = gltf.show(gltf.primitive((CUBE + (0.5, 0, 0)) * (2, 0.1, 0.1), CUBE_INDICES))
    for degrees in (60, -60):
        gltf.animation(str(degrees), (arm, "rotation", [0, 1], [turn([0, 0, 1], degrees)] * 2))
    thing = show(view_x(1.5, 2.5), lambda model: model.pose(0).blend(model.pose(1), 0.5))
    assert thing.pose.exact_bounds().max[0] == pytest.approx(2)
    assert thing.drawable.clip_bounds(0).max[0] < 1.1


def test_quantised_positions(gltf, show):
    gltf.uses("KHR_mesh_quantization", required=True)
    stored = gltf.accessor(np.where(CUBE > 0, 32767, 16384), "i2", normalized=True)
    gltf.show(gltf.primitive(stored, CUBE_INDICES))
    box = show(view_x(0, 2)).world_bounds()
    assert_allclose([box.min[0], box.max[0]], [0.5, 1], atol=1e-4)


def test_wrong_accessor_min_max(gltf, show):
    positions = gltf.accessor(CUBE + (5, 0, 0), min=[0, 0, 0], max=[0, 0, 0])
    gltf.show(gltf.primitive(positions, CUBE_INDICES))
    show(view_x(4, 6))


def test_shear(gltf, show):
    parent = gltf.node(scale=[10, 1, 1])
    gltf.show(unit_sphere(gltf), parent=parent, rotation=turn([0, 0, 1], 45))
    show(view_x(8, 9))


def test_inherited_scale(gltf, show):
    gltf.show(unit_sphere(gltf), parent=gltf.node(scale=[50] * 3))
    show(view_x(20, 30))


def test_only_two_corners_transformed(gl):
    turned = compose(rotation=turn([0, 0, 1], 45))
    box = Bounds([-1] * 3, [1] * 3).transformed(turned)
    assert_allclose([box.min[0], box.max[0]], [-np.sqrt(2), np.sqrt(2)])
    scene, _ = alone(DynamicMesh(CUBE * 2, CUBE_INDICES), turned)
    assert_culling_loses_nothing(gl, scene, view_x(1.2, 2))


@pytest.mark.parametrize("far", [1e7, np.inf])
def test_far_plane_at_or_near_infinity(gl, far):
    camera = Camera.perspective((0, 0, 0), (0, 0, -1), near=0.05, far=far)
    scene, thing = alone(cube_mesh(), compose((0, 0, -5)))
    assert_culling_loses_nothing(gl, scene, camera)
    single = [matrix.astype(np.float32) for matrix in (camera.view, camera.projection)]
    assert Frustum.from_matrix(single[0] @ single[1]).intersects(thing.world_bounds())
    assert_culling_loses_nothing(gl, scene, Camera.from_matrices(*single))


def test_just_beyond_a_distant_far_plane(gl):
    camera = Camera.perspective((0, 0, 0), (0, 0, -1), near=0.05, far=1e6)
    scene, _ = alone(
        DynamicMesh(quad(-1e5, 1e5, -1e5, 1e5), QUAD_INDICES), compose((0, 0, -1.05e6))
    )
    assert scene.cull(camera).visible_count == 0
    assert not painted(gl, scene, camera, cull=False).any()


def test_far_from_the_origin(gl):
    scene, _ = alone(DynamicMesh(quad(0.1, 0.4), QUAD_INDICES), compose((1e7, 0, 0)))
    assert_culling_loses_nothing(gl, scene, view_x(1e7 + 0.2, 1e7 + 0.3))
    assert painted(gl, scene, view_x(1e7 + 0.3, 1e7 + 0.5, height=1)).mean() == pytest.approx(0.5)
    assert scene.cull(view_x(1e7 + 0.41, 1e7 + 0.5)).visible_count == 0


def test_a_joint_far_from_the_origin(gl, gltf, show):
    primitive = gltf.primitive(quad(0.1, 0.4), QUAD_INDICES, **ONE_JOINT)
    gltf.show(primitive, skin=gltf.skin([gltf.node(translation=[1e7, 0, 0])]))
    vertices = gl.read_vertices(show(view_x(1e7 + 0.2, 1e7 + 0.3)))
    assert_allclose(vertices - (1e7, 0, 0), quad(0.1, 0.4), atol=1e-6)


@pytest.mark.parametrize(
    ("vertices", "indices", "topology"),
    [
        (quad(-1, 1), QUAD_INDICES, "triangles"),
        ([(-1, 0, 0), (1, 0, 0)], [0, 1], "lines"),
        ([(0, 0, 0)], [0], "points"),
    ],
    ids=["quad", "line", "point"],
)
def test_flat_bounds(gl, vertices, indices, topology):
    scene, _ = alone(DynamicMesh(vertices, indices, topology=topology))
    assert_culling_loses_nothing(gl, scene, view_x(-2, 2))


def test_a_moved_instance(gl):
    scene = Scene()
    crowd = scene.add_many(cube_mesh(), compose([(0, 0, 0), (1, 0, 0)]))
    assert gl.draw(scene, view_x(29, 31)).drawn == 0
    crowd[1].transform = compose((30, 0, 0))
    assert_culling_loses_nothing(gl, scene, view_x(29, 31))


def test_reserved_capacity(gl):
    vertices = np.zeros((1000, 3))
    vertices[:3] = quad(50, 51)[:3]
    mesh = DynamicMesh(vertices, [0, 1, 2], referenced_only=True)
    assert (mesh.active.bounds.min[0], mesh.active.bounds.max[0]) == (50, 51)
    assert_culling_loses_nothing(gl, alone(mesh)[0], view_x(50, 51))


def test_billboard(gl):
    scene, thing = alone(DynamicMesh(quad(-3, 3, -3, 3), QUAD_INDICES))
    camera = Camera.orthographic((-10, 0, 1.5), (0, 0, 1.5), height=1, aspect=1)
    assert not painted(gl, scene, camera).any()
    thing.billboard = True
    assert_culling_loses_nothing(gl, scene, camera)


@pytest.mark.parametrize(
    ("vertices", "topology"),
    [([(5.1, 0, 0)], "points"), ([(5.1, -1, 0), (5.1, 1, 0)], "lines")],
    ids=["point size", "line width"],
)
def test_point_size_and_line_width(vertices, topology):
    scene, thing = alone(DynamicMesh(vertices, range(len(vertices)), topology=topology))
    thing.point_size = thing.line_width = 40
    with headless((1000, 100)) as gl:
        assert_culling_loses_nothing(gl, scene, view_x(-5, 5))
        assert painted(gl, scene, view_x(-5, 5))[50].sum() == 10
        assert gl.draw(scene, view_x(-5.11, 4.89)).drawn == 0
    assert scene.cull(view_x(-50, -40)).is_visible(thing), "no viewport, so no side planes"


def test_shader_made_terrain(gl):
    ground = DynamicMesh([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)], QUAD_INDICES)
    scene, thing = alone(ground)
    camera = Camera.orthographic((0, 7, 10), (0, 6, 0), height=4)
    assert gl.draw(scene, camera).drawn == 0
    glsl = "vec3 displace(vec3 position, vec3 normal) { return vec3(0.0, 6.0, 0.0); }"
    thing.displacement = Displacement(glsl, max_offset=6)
    assert_culling_loses_nothing(gl, scene, camera)
