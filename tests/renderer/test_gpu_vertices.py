"""What the vertex shader really computes, read back by transform feedback."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from meshcore import compose, load_model
from renderer import Displacement, Scene, ShaderError
from tests.support import rigs
from tests.support.gl import assert_culling_loses_nothing, painted, view_x
from tests.support.requirements import each_corpus_model
from tests.support.rigs import CUBE, cube_mesh

PUSH = "uniform vec3 push;\nvec3 displace(vec3 position, vec3 normal) { return push; }"


def assert_gpu_equals_cpu_within_bounds(gl, model, pose):
    thing = Scene().add(model)
    thing.pose = pose
    for part in range(len(model.parts)):
        vertices = gl.read_vertices(thing, part)
        assert_allclose(vertices, pose.vertices(part), rtol=0, atol=1e-5 * pose.bounds().diagonal)
        assert pose.bounds(part).contains(vertices)


@pytest.mark.parametrize("seed", range(10))
def test_random_rigs(gl, seed):
    model = rigs.random_model(seed)
    assert_gpu_equals_cpu_within_bounds(gl, model, model.pose(0, 0.7).with_weights([-2, 0, 3]))


def test_thousands_of_joints_and_hundreds_of_targets(gl):
    model = rigs.random_model(1, joint_count=12, vertex_count=60, target_count=300)
    assert_gpu_equals_cpu_within_bounds(gl, model, model.pose(0, 0.7))
    rng, count = np.random.default_rng(0), 3000
    nodes = [rigs.Node("", translation=place) for place in rng.normal(size=(count, 3))]
    primitive = rigs.primitive(np.zeros((count, 3)), range(count), np.arange(count)[:, None], [1])
    model = rigs.Model("wide", nodes, [rigs.Part("", 0, primitive, skin=rigs.skin(*range(count)))])
    assert_gpu_equals_cpu_within_bounds(gl, model, model.pose())


@each_corpus_model()
def test_the_corpus(gl, path):
    model = load_model(path)
    pose = model.pose(0, model.clips[0].duration * 0.4) if model.clips else model.pose()
    assert_gpu_equals_cpu_within_bounds(gl, model, pose)


def pushed(drawable, push, max_offset, transform=None):
    scene = Scene()
    thing = scene.add(drawable, transform)
    thing.displacement = Displacement(PUSH, max_offset, {"push": push})
    return scene, thing


@pytest.mark.parametrize(
    ("push", "max_offset", "moved"),
    [
        ((1, 0, 0), 2, (1, 0, 0)),
        ((9, 0, 0), 2, (2, 0, 0)),
        ((2, 2, 0), 2, (2**0.5, 2**0.5, 0)),
        ((9, 9, -9), (0, 1, 3), (0, 1, -3)),
        ((np.inf, np.nan, 0), 2, (2, 0, 0)),
    ],
    ids=["within", "too long", "too long aslant", "per axis", "not finite"],
)
def test_a_displacement_is_clamped_to_what_was_declared(gl, push, max_offset, moved):
    _, thing = pushed(cube_mesh(), push, max_offset, compose(scale=(3, 3, 3)))
    vertices = gl.read_vertices(thing)
    assert_allclose(vertices, (CUBE + moved) * 3, atol=1e-5)
    assert thing.world_bounds().contains(vertices)


def test_a_displaced_model_is_drawn_where_its_rest_bounds_are_not(gl, character):
    scene, thing = pushed(character, (0, 0, 0), 8)
    assert not painted(gl, scene, view_x(7, 9)).any()
    thing.displacement.uniforms["push"] = (8, 0, 0)
    assert_culling_loses_nothing(gl, scene, view_x(7, 9))


def test_the_helper_measures_what_to_declare(gl):
    _, thing = pushed(cube_mesh(), (3, -4, 0), 1)
    measured = gl.measure_displacement(thing)
    assert (measured.length, measured.per_axis, measured.is_clamped) == (5, (3, 4, 0), True)
    thing.displacement = Displacement(PUSH, measured.length, {"push": (3, -4, 0)})
    assert not gl.measure_displacement(thing).is_clamped


def test_uniforms_may_be_struct_members_arrays_and_unused(gl):
    glsl = """
    struct Wind { float speed; };
    uniform Wind wind;
    uniform float gusts[2], unread;
    vec3 displace(vec3 p, vec3 n) { return vec3(wind.speed, gusts[0], gusts[1]); }
    """
    thing = Scene().add(cube_mesh())
    thing.displacement = Displacement(glsl, 9, {"wind.speed": 1, "gusts": [2, 3], "unread": 4})
    assert gl.measure_displacement(thing).per_axis == (1, 2, 3)


def test_the_shader_gets_posed_object_space_positions(gl):
    model = rigs.skinned_cube()
    thing = Scene().add(model, compose((100, 0, 0)))
    thing.pose = model.pose().with_joint("joint", translation=(0, 7, 0))
    thing.displacement = Displacement("vec3 displace(vec3 p, vec3 n) { return p; }", 1)
    assert gl.measure_displacement(thing).per_axis == (0.5, 7.5, 0.5)


@pytest.mark.parametrize(
    ("glsl", "uniforms", "message"),
    [
        ("\nvec3 displace(vec3 p, vec3 n) { return oops; }", {}, r"0:2\(.*oops"),
        ("float displace_by;", {}, "does not compile"),
        (PUSH, {}, "'push' has been given no value"),
        (PUSH, {"push": (0, 0, 0), "psuh": 1}, "no uniform named 'psuh'"),
        (PUSH, {"push": 1.0}, "needs 3 number"),
        (PUSH, {"push": "far"}, "needs 3 number"),
        (PUSH, {"push": [None] * 3}, "needs 3 number"),
        (PUSH, {"push": (0, 0, 0), "u_color": (0, 0, 0, 0)}, "no uniform named 'u_color'"),
        (
            PUSH.replace("vec3 push", "ivec3 push").replace("return push", "return vec3(push)"),
            {"push": (0.7, 0, 0)},
            "needs 3 integers",
        ),
    ],
)
def test_a_broken_shader_is_explained_and_leaves_the_renderer_usable(gl, glsl, uniforms, message):
    scene, thing = pushed(cube_mesh(), (0, 0, 0), 1)
    before = painted(gl, scene, view_x(-2, 2))
    thing.displacement = Displacement(glsl, 1, uniforms)
    with pytest.raises(ShaderError, match=message):
        gl.draw(scene, view_x(-2, 2))
    thing.displacement = None
    assert (painted(gl, scene, view_x(-2, 2)) == before).all()
    assert gl.ctx.error == "GL_NO_ERROR"
