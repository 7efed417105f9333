"""Updates of indices or attributes alone, meshes without indices, computed normals, and copies."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from meshcore import Bounds, DynamicMesh, UpdateError, UpdateResult
from meshcore.mesh.snapshot import custom_attribute_widths
from tests.support.read_only import assert_read_only, each_way_to_copy

QUAD = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (-2, 3, 0)], float)
BOTH = [0, 1, 2, 0, 2, 3]


def quad(**options):
    data = {"colors": QUAD, "uvs": QUAD[:, :2], "uvs1": QUAD[:, 1:]}
    return DynamicMesh(QUAD, BOTH, 3, attributes={"heat": QUAD[:, 0]}, **data | options)


def sheet(side, seed=0):
    x, z = np.meshgrid(np.arange(side), np.arange(side))
    heights = np.random.default_rng(seed).random(side * side)
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1, None]
    triangles = (corners + [0, side, 1, 1, side, side + 1]).reshape(-1, 3)
    return np.c_[x.ravel(), heights, z.ravel()], triangles


def slow_normals(vertices, triangles):
    sums = np.zeros((len(vertices), 3))
    for triangle in np.reshape(triangles, (-1, 3)):
        a, b, c = np.array(vertices[triangle], float)
        for corner in triangle:
            sums[corner] += np.cross(b - a, c - a)
    return [total / np.linalg.norm(total) if total.any() else (0, 1, 0) for total in sums]


def test_new_indices_share_the_vertices_and_every_attribute():
    mesh = quad(normals=QUAD)
    old = mesh.active
    mesh.update_indices([[0, 1, 2]])
    new = mesh.active
    assert (new.revision, new.indices.tolist(), old.indices.tolist()) == (4, [0, 1, 2], BOTH)
    assert (new.bounds, new.unused_vertex_count, old.unused_vertex_count) == (old.bounds, 1, 0)
    assert [name for name in old.streams if new.streams[name] is not old.streams[name]] == [
        "indices"
    ]


def test_referenced_bounds_follow_new_indices_both_ways():
    mesh = quad(referenced_only=True, padding=1)
    whole = mesh.active.bounds
    assert mesh.try_update_indices(4, [0, 1, 2])
    assert mesh.active.bounds == Bounds((-1, -1, -1), (2, 2, 1))
    mesh.update_attributes(colors=QUAD)
    assert mesh.try_update_range(6, 3, QUAD[3:])
    assert mesh.active.bounds == Bounds((-1, -1, -1), (2, 2, 1))
    mesh.update_indices(BOTH)
    assert mesh.active.bounds == whole


def test_attributes_are_added_or_replaced_and_all_else_is_shared():
    mesh = quad()
    old = mesh.active
    mesh.update_attributes(normals=QUAD, attributes={"heat": QUAD[:, 1:], "age": np.arange(4)})
    new = mesh.active
    assert (new.revision, new.bounds) == (4, old.bounds)
    assert custom_attribute_widths(new) == {"age": 1, "heat": 2}
    assert_array_equal(new.attributes["age"], [[0], [1], [2], [3]])
    assert_array_equal(old.attributes["heat"], QUAD[:, :1])
    assert all(new.streams[name] is old.streams[name] for name in ("vertices", "indices", "uvs1"))
    assert_read_only(new.normals, new.uvs1, *new.attributes.values())


@pytest.mark.parametrize(
    ("attempt", "result"),
    [
        (lambda mesh: mesh.try_update_indices(0, None), "INVALID_TRIANGLE_COUNT"),
        (lambda mesh: mesh.try_update_indices(0, [0, 9]), "INVALID_TRIANGLE_COUNT"),
        (lambda mesh: mesh.try_update_indices(0, [0, 1, 4]), "INDEX_OUT_OF_RANGE"),
        (lambda mesh: mesh.try_update_indices(0, [0, 1, -1]), "INDEX_OUT_OF_RANGE"),
        (lambda mesh: mesh.try_update_indices(0, [0, 1, 0.5]), "NON_INTEGER_INDEX"),
        (lambda mesh: mesh.try_update_indices(3, BOTH), "STALE_REVISION"),
        (lambda mesh: mesh.try_update_indices(None, BOTH), "INVALID_REVISION"),
        (lambda mesh: mesh.try_update_attributes(4), "INVALID_ATTRIBUTE"),
        (lambda mesh: mesh.try_update_attributes(4, colors=QUAD, uvs1=QUAD), "INVALID_ATTRIBUTE"),
        (lambda mesh: mesh.try_update_attributes(4, colors=QUAD[:3]), "INVALID_ATTRIBUTE"),
        (lambda mesh: mesh.try_update_attributes(4, attributes=QUAD), "INVALID_ATTRIBUTE"),
        (lambda mesh: mesh.try_update_attributes(3, colors=QUAD), "STALE_REVISION"),
        (
            lambda mesh: mesh.try_update(4, QUAD, attributes={"a": np.eye(4, 5)}),
            "INVALID_ATTRIBUTE",
        ),
        (
            lambda mesh: mesh.try_update(4, QUAD, attributes={"a": [np.nan] * 4}),
            "INVALID_ATTRIBUTE",
        ),
        (
            lambda mesh: mesh.try_update_range(4, 0, QUAD, attributes={"a": QUAD}),
            "INVALID_ATTRIBUTE",
        ),
    ],
)
def test_a_refusal_changes_nothing(attempt, result):
    mesh = quad()
    before = mesh.active
    assert attempt(mesh) is UpdateResult[result]
    assert mesh.active is before


@pytest.mark.parametrize(
    "name",
    [
        7,
        "",
        "2d",
        "a;b",
        "é",
        "heat\n",
        "a__b",
        "gl_x",
        "vec3",
        "length",
        "uvs",
        "normal",
        "u_tint",
    ],
)
def test_a_name_that_glsl_or_cullproof_could_not_take_is_refused(name):
    with pytest.raises(UpdateError, match="cannot be called"):
        DynamicMesh(QUAD, BOTH, attributes={name: QUAD})


@pytest.mark.parametrize("name", ["heat", "Age2", "_id", "velocity", "intensity", "texture_id"])
def test_an_ordinary_name_is_free(name):
    assert list(DynamicMesh(QUAD, BOTH, attributes={name: QUAD}).active.attributes) == [name]


def test_custom_attributes_are_edited_and_carried_over_as_colours_are():
    mesh = quad()
    assert mesh.try_update_range(4, 1, QUAD[:1], attributes={"heat": [9]})
    mesh.update(QUAD * 2)
    assert mesh.active.attributes["heat"].ravel().tolist() == [0, 9, 1, -2]
    assert mesh.active.uvs1 is not None
    mesh.update(np.r_[QUAD, QUAD])
    assert (dict(mesh.active.attributes), mesh.active.uvs1) == ({}, None)
    assert mesh.active.unused_vertex_count == 4


@pytest.mark.parametrize("topology", ["points", "lines"])
def test_without_indices_every_vertex_is_used_however_many_there_are(topology):
    mesh = DynamicMesh(QUAD, topology=topology, referenced_only=True)
    for count in (4, 10, 10, 2):
        vertices = np.arange(3 * count).reshape(-1, 3)
        mesh.update(vertices)
        assert mesh.active.indices.tolist() == list(range(count))
        assert mesh.active.bounds == Bounds.from_vertices(vertices)
        assert mesh.active.unused_vertex_count == 0
    mesh.update_indices([1, 0])
    mesh.update(QUAD)
    assert mesh.active.indices.tolist() == [1, 0]


def test_lines_without_indices_need_pairs():
    mesh = DynamicMesh(QUAD, topology="lines")
    assert mesh.try_update(1, QUAD[:3]) is UpdateResult.INVALID_TRIANGLE_COUNT


def test_smooth_normals_follow_every_kind_of_update():
    vertices, triangles = sheet(7)
    mesh = DynamicMesh(vertices, triangles, smooth_normals=True)
    for change in (
        lambda: None,
        lambda: mesh.update(vertices * (-1e30, 1e29, 1e30)),
        lambda: mesh.update(sheet(7, seed=1)[0]),
        lambda: mesh.try_update_range(3, 20, vertices[20:23] + 1),
        lambda: mesh.update_indices([*triangles[:30], (40, 40, 41)]),
        lambda: mesh.try_update_range(5, 48, vertices[:1]),
        lambda: mesh.update_attributes(colors=vertices),
    ):
        change()
        active = mesh.active
        assert_allclose(active.normals, slow_normals(active.vertices, active.indices), atol=1e-6)
        assert_read_only(active.normals)
    assert active.revision == 6
    assert mesh.try_update(9, vertices, normals=vertices) is UpdateResult.INVALID_ATTRIBUTE
    with pytest.raises(ValueError, match="needs triangles"):
        DynamicMesh(QUAD, topology="points", smooth_normals=True)


def test_a_range_edit_recomputes_only_nearby_normals():
    vertices, triangles = sheet(200)
    mesh = DynamicMesh(vertices, triangles, smooth_normals=True)
    assert mesh.try_update_range(1, 16_380, vertices[16_380:16_390] + 0.4)
    fresh = DynamicMesh(mesh.active.vertices, triangles, smooth_normals=True)
    assert_array_equal(mesh.active.normals, fresh.active.normals)
    ((first, stop),) = mesh.active.streams["normals"].changes_since(0)
    assert stop - first < 500


@pytest.mark.parametrize(
    "vertices",
    [QUAD * 0.37 + 1e6, QUAD + 1e9, QUAD * 0.37 + (0, 0, -1e7 - 0.3), sheet(200)[0] * 1.1 + 3e6],
    ids=["jagged", "collapsed", "shifted", "terrain"],
)
def test_visible_rounding_is_a_warning_at_the_callers_line(vertices):
    with pytest.warns(UserWarning, match="far from the origin.*transform") as caught:
        mesh = DynamicMesh(vertices, BOTH)
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="far from the origin"):
        assert mesh.try_update_range(1, 0, vertices)
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning):
        mesh.update(vertices)
    assert mesh.active.revision == 1


@pytest.mark.parametrize(
    "vertices",
    [
        QUAD * 0.37 + 5000,
        QUAD * 1.37e9,
        QUAD * 1e-9 + 0.3,
        QUAD + 1e6,
        QUAD * 0 + 123.456,
        np.float32(QUAD * 0.37 + 1e6),
    ],
    ids=["near", "huge", "speck", "exact", "one point", "already float32"],
)
def test_harmless_rounding_is_silent(vertices):
    with warnings.catch_warnings(action="error"):
        DynamicMesh(vertices, BOTH)


@each_way_to_copy
def test_a_copied_mesh_is_equal_read_only_and_independent(copied):
    mesh = quad(referenced_only=True, padding=0.5, smooth_normals=True)
    mesh.update_indices([0, 1, 2])
    assert mesh.try_update_range(5, 0, [(9, 9, 9)])
    copy, old = copied(mesh), mesh.active
    new = copy.active
    assert (new.revision, new.bounds, copy.initial_bounds) == (5, old.bounds, mesh.initial_bounds)
    assert new.streams.keys() == old.streams.keys()
    for name, stream in new.streams.items():
        assert_array_equal(stream.array, old.streams[name].array)
        assert_read_only(stream.array)
    assert_read_only(new.bounds.min, copy.initial_bounds.max)
    assert copy.try_update(6, QUAD[:2]) is UpdateResult.INDEX_OUT_OF_RANGE
    assert copy.try_update_range(6, 0, QUAD[:1])
    assert copy.active.bounds == Bounds((-0.5, -0.5, -0.5), (1.5, 1.5, 0.5))
    assert mesh.active is old


@each_way_to_copy
def test_a_copied_point_cloud_still_follows_its_vertex_count(copied):
    copy = copied(DynamicMesh(QUAD[:2], topology="points"))
    copy.update(QUAD)
    assert len(copy.active.indices) == 4
