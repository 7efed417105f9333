"""Instance and primitive numbers in the user's GLSL: the same in every pass, whatever is culled."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from meshcore import DynamicMesh, Model, compose
from meshcore.animation.rig import Node
from meshcore.parts.part import Part
from renderer import Camera, Displacement, Scene, Sun
from tests.support.rigs import cube_mesh, primitive
from tests.support.shading import (
    FRONT,
    displacement,
    drawn,
    flat,
    scene_of,
    shading,
    square,
)

WHITE = flat(1, 1, 1)


@pytest.mark.parametrize("is_scattered", [False, True])
def test_an_instances_number_is_its_index_in_its_crowd_in_every_pass(gl, is_scattered):
    places = compose([(0, 0, -6), (900, 0, 0), (0, 0.3, -3), (0, -0.3, 0)], scale=0.5)
    step, camera = np.array([0.3, 0, 0]), Camera.perspective((0, 3, 4), (0, -1, -2))

    def scene_with(offset, transforms):
        scene, mesh = Scene(), cube_mesh()
        scene.sun = Sun((0.2, -1, -0.3))
        scene.add(cube_mesh(), compose((0, -2, 0), scale=(30, 1, 30)))
        if is_scattered:
            for each in [scene.add(mesh) for _ in range(12)][::2]:
                scene.remove(each)
        moving = Displacement(displacement(offset).glsl, 2)
        scene.add(mesh, compose((-1, 0, 0), scale=0.5)).displacement = moving
        crowd = scene.add_many(mesh, transforms[:2])
        scene.add(mesh, compose((0, 0, -7), scale=0.2))
        crowd.set_transforms(transforms)
        crowd.displacement = moving
        return scene

    by_hand = scene_with("vec3(0)", places @ compose(np.arange(4)[:, None] * step))
    by_number = scene_with("vec3(0.6, 0, 0) * float(gl_InstanceID)", places)
    expected = drawn(gl, by_hand, camera)
    for options in {}, {"cull": False}, {"occlusion": True}:
        assert_allclose(drawn(gl, by_number, camera, **options), expected, atol=2)


def test_a_triangles_number_counts_within_its_own_mesh(gl):
    scene, numbered = Scene(), shading("s.color = vec3(gl_PrimitiveID == 0, gl_PrimitiveID, 0);")
    for x in -1, 1:
        scene.add(square(), compose((x, 0, 0), scale=0.5), material=WHITE).shading = numbered
    left, right = np.split(drawn(gl, scene)[..., :3], 2, axis=1)
    assert (left == (255, 0, 0)).all(axis=2).sum() > 100
    assert_array_equal(left, right)


@pytest.mark.parametrize("topology", ["points", "lines"])
def test_points_and_lines_have_numbers_too(gl, topology):
    corners = [(-1, -0.5, 0), (-1, 0.5, 0), (1, -0.5, 0), (1, 0.5, 0)]
    numbered = shading("s.color = vec3(gl_PrimitiveID == 0, gl_PrimitiveID == 1, 0);")
    mesh = DynamicMesh(corners, topology=topology)
    pixels = drawn(gl, scene_of(mesh, WHITE, shading=numbered, point_size=6, line_width=6))
    assert {(255, 0, 0), (0, 255, 0)} <= set(map(tuple, pixels[..., :3].reshape(-1, 3).tolist()))


def test_single_objects_that_share_a_mesh_are_numbered_in_view_or_not(gl):
    scene, mesh, moving = Scene(), cube_mesh(), displacement("vec3(0.25 * gl_InstanceID, 0, 0)")
    scene.add(mesh)
    scene.add_many(mesh, compose(np.zeros((2, 3)))).displacement = moving
    things = [scene.add(mesh, compose((x, 0, 0))) for x in (0, 900, 0)]
    for thing in things:
        thing.displacement = moving
    assert [gl.measure_displacement(thing).length for thing in things] == [0, 0.25, 0.5]
    edges = [gl.coverage(scene, FRONT, thing)[45].argmax() for thing in things[::2]]
    assert edges == [60, 80]


def test_each_copy_of_a_part_has_its_own_number(gl):
    part = Part("posts", 0, primitive(), copies=compose(np.zeros((3, 3))))
    scene = Scene()
    crowd = scene.add_many(Model("fence", [Node("posts")], [part]), compose(np.zeros((2, 3))))
    crowd.displacement = displacement("vec3(0.125 * gl_InstanceID, 0, 0)")
    assert [gl.measure_displacement(thing).length for thing in crowd] == [0.25, 0.625]


def test_an_objects_number_does_not_depend_on_which_other_meshes_are_drawn(gl):
    scene, repeated, moving = Scene(), cube_mesh(), displacement("vec3(gl_InstanceID, 0, 0)")
    for mesh, x in (repeated, 900), (cube_mesh(), 0), (repeated, 900):
        scene.add(mesh, compose((x, 0, 0))).displacement = moving
    assert_array_equal(drawn(gl, scene), drawn(gl, scene, cull=False))
