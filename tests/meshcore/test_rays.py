import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose

from meshcore import DynamicMesh
from meshcore.geometry import boxes
from meshcore.geometry.bvh import TriangleBvh
from meshcore.geometry.rays import box_entries, checked_ray, nearest_hit
from meshcore.mesh import raycasting
from meshcore.mesh.raycasting import raycast_snapshot
from tests.support.slow_rays import box_entry, triangle_distances

TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], np.float32)
ONE = np.arange(3)
DOWN = np.array([0.0, -1, 0])


def terrain(side, roughness=1.0):
    x, z = np.meshgrid(np.arange(side), np.arange(side))
    heights = roughness * np.random.default_rng(0).random(side * side)
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1, None]
    triangles = (corners + [0, side, 1, 1, side, side + 1]).reshape(-1, 3)
    return np.float32(np.c_[x.ravel(), heights, z.ravel()]), triangles


def soup(count, size):
    rng = np.random.default_rng(count)
    vertices = rng.normal(0, 10, (count, 1, 3)) + rng.normal(0, size, (count, 3, 3))
    return vertices.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)


def cast(origin, direction, vertices=TRIANGLE, indices=ONE, **limit):
    ray = np.array([origin, direction], float)
    return nearest_hit(vertices, np.array(indices, int), *ray, **limit)


@pytest.mark.parametrize("side", [1, -1], ids=["front", "back"])
def test_either_side_is_hit_at_a_distance_in_lengths_of_the_direction(side):
    hit = cast((0.2, 0.2, 6 * side), (0, 0, -2 * side))
    assert (hit.triangle, hit.distance, hit.is_front) == (0, 3, side == 1)
    assert hit.normal.tolist() == [0, 0, side]


@pytest.mark.parametrize(
    "arguments",
    [
        {"origin": (0.2, 0.2, 1), "direction": (0, 0, 1)},
        {"origin": (0.6, 0.6, 1), "direction": (0, 0, -1)},
        {"origin": (-1, 0.2, 0), "direction": (1, 0, 0)},
        {"origin": (0.2, 0.2, 1), "direction": (0, 0, -1), "max_distance": 0.9},
        {"origin": (0, 0, 1), "direction": (0, 0, -1), "indices": [0, 0, 0]},
        {"origin": (0, 0, 1), "direction": (0, 0, -1), "indices": []},
    ],
    ids=["behind", "beside", "edge on", "too far", "no area", "no triangles"],
)
def test_a_miss(arguments):
    assert cast(**arguments) is None


def test_of_coincident_triangles_the_first_wins():
    indices = np.tile(ONE, 3000)
    ray = np.array([(0.2, 0.2, 1), (0, 0, -1)])
    assert nearest_hit(TRIANGLE, indices, *ray).triangle == 0
    assert TriangleBvh(TRIANGLE, indices).nearest_hit(*ray).triangle == 0


@pytest.mark.parametrize(
    "mesh",
    [soup(1, 9), soup(17, 9), soup(17001, 0.3), soup(3000, 9), terrain(70)],
    ids=["one", "few", "scattered", "tangled", "terrain"],
)
def test_both_ways_agree_with_the_textbook_and_exactly_with_each_other(mesh):
    (vertices, triangles), rng = mesh, np.random.default_rng(0)
    bvh, hits = TriangleBvh(vertices, triangles), 0
    for step in range(60):
        target = vertices[rng.choice(triangles)].mean(axis=0) + rng.normal(0, step % 3, 3)
        direction = rng.normal(size=3) * (rng.random(3) < 0.7) + (0, 1e-3, 0)
        ray = target - rng.uniform(0, 40) * direction, direction
        limit = rng.choice([np.inf, 20])
        distances = triangle_distances(vertices, triangles, *ray)
        direct, fast = nearest_hit(vertices, triangles, *ray, limit), bvh.nearest_hit(*ray, limit)
        if not distances.min() < limit:
            assert direct is fast is None
            continue
        hits += 1
        assert direct[:2] == fast[:2] == (distances.argmin(), pytest.approx(distances.min()))
        a, b, c = vertices[triangles[fast.triangle]].astype(float)
        front = np.cross(b - a, c - a)
        assert_allclose(fast.normal, front / np.linalg.norm(front) * (1 if fast.is_front else -1))
        assert fast.normal @ direction < 0
    assert hits > 15


@pytest.mark.parametrize("top_size", [1024, 8])
def test_a_tree_of_several_levels_finds_every_triangle_aimed_at(top_size, monkeypatch):
    monkeypatch.setattr("meshcore.geometry.bvh._TOP_SIZE", top_size)
    vertices, triangles = terrain(270)
    bvh = TriangleBvh(vertices, triangles)
    for triangle in [0, len(triangles) - 1, *range(7, len(triangles), 1499)]:
        centre = vertices[triangles[triangle]].mean(axis=0, dtype=float)
        assert bvh.nearest_hit(centre - 5 * DOWN, DOWN)[:2] == (triangle, pytest.approx(5))
    assert bvh.nearest_hit(np.array([-1.0, 5, 0]), DOWN) is None


@pytest.mark.parametrize("roughness", [0, 0.2])
def test_no_ray_slips_through_a_shared_edge_or_corner(roughness):
    (vertices, triangles), rng = terrain(13, roughness), np.random.default_rng(0)
    vertices *= np.float32(0.37)
    bvh, leaks = TriangleBvh(vertices, triangles), 0
    is_inner = (np.abs(vertices[triangles][..., ::2] - 2.22) < 2).all(axis=(1, 2))
    for step in range(400):
        a, b, _ = vertices[rng.permutation(rng.choice(triangles[is_inner]))].astype(float)
        target = a + (b - a) * rng.random() * (step % 2)
        origin = target + rng.uniform((-1, 3, -1), (1, 9, 1)) * rng.choice([1, 1e4])
        ray = origin, target - origin
        assert nearest_hit(vertices, triangles, *ray).distance == pytest.approx(1)
        assert bvh.nearest_hit(*ray).distance == pytest.approx(1)
        leaks += np.isinf(triangle_distances(vertices, triangles, *ray).min())
    assert leaks, "these rays should be hard enough to defeat the textbook test"


@pytest.fixture(params=[0, 1000], ids=["in arrays", "in plain floats"])
def each_box_test(request, monkeypatch):
    monkeypatch.setattr("meshcore.geometry.rays._FEW_BOXES", request.param)


@pytest.mark.usefixtures("each_box_test")
@pytest.mark.parametrize("seed", range(20))
def test_box_entries_equal_the_axis_by_axis_test(seed):
    rng = np.random.default_rng(seed)
    low = rng.normal(-2, 3, (3, 200))
    high = low + rng.exponential(5, (3, 200)) * (rng.random((3, 200)) < 0.9)
    origin, direction = rng.normal(size=3), rng.normal(size=3) * 10.0 ** rng.integers(-9, 9)
    direction[rng.permutation(3)[: seed % 3]] = 0
    expected = [box_entry(*pair, origin, direction) for pair in zip(low.T, high.T, strict=True)]
    entries = box_entries(boxes.from_corners(low, high), origin, direction)
    assert_allclose(entries, expected, rtol=1e-8)
    assert (entries <= expected).all()


@pytest.mark.usefixtures("each_box_test")
def test_a_ray_along_a_face_enters_and_an_empty_box_is_missed():
    rows = np.array([(1, -5, 0, 1, 1, 0), [np.nan] * 6, (9, 9, 9, *[np.inf] * 3)]).T
    assert_allclose(box_entries(rows, np.zeros(3), DOWN), [4, np.inf, 0])
    assert box_entries(rows[:, :0], np.zeros(3), DOWN).shape == (0,)


@pytest.mark.usefixtures("each_box_test")
@pytest.mark.parametrize("is_padded", [True, False])
def test_the_pad_keeps_a_box_that_a_ray_exactly_touches(is_padded, monkeypatch):
    if not is_padded:
        monkeypatch.setattr("meshcore.geometry.rays.RAY_ROUNDING", 0.0)
    direction = np.array([3.0, 7, 49])
    on_the_ray = np.vstack((np.outer(direction, np.arange(1, 200)), np.zeros((3, 199))))
    assert np.isfinite(box_entries(on_the_ray, np.zeros(3), direction)).all() == is_padded


@pytest.mark.parametrize("length", [1e-320, 3, 1e308])
def test_a_checked_direction_has_unit_length(length):
    assert_allclose(checked_ray((0, 0, 0), (length, 0, -length))[1], [0.5**0.5, 0, -(0.5**0.5)])


@pytest.mark.parametrize(
    ("origin", "direction", "message"),
    [
        (DOWN, 0 * DOWN, "direction must not"),
        ((np.nan, 0, 0), DOWN, "origin"),
        (DOWN, (1, 0), "shape"),
    ],
)
def test_an_impossible_ray_is_refused(origin, direction, message):
    with pytest.raises(ValueError, match=message):
        checked_ray(origin, direction)


@pytest.fixture
def builds(monkeypatch):
    """A weak reference to each BVH that snapshots build."""
    made = []

    def build(*arguments):
        made.append(weakref.ref(bvh := TriangleBvh(*arguments)))
        return bvh

    monkeypatch.setattr(raycasting, "TriangleBvh", build)
    return made


def height_of(mesh):
    hit = raycast_snapshot(mesh.active, np.array([0.2, 100, 0.2]), DOWN)
    return hit and pytest.approx(100 - hit.distance)


def test_a_bvh_is_built_once_for_each_shape_and_never_goes_stale(builds):
    vertices, triangles = terrain(50, roughness=0)
    mesh = DynamicMesh(vertices, triangles)
    for change, height, count in [
        (lambda: None, 0, 1),
        (lambda: mesh.update_attributes(colors=vertices), 0, 1),
        (lambda: mesh.update(vertices + (0, 5, 0)), 5, 2),
        (lambda: mesh.try_update_range(3, 0, vertices[:99] + (0, 7, 0)), 7, 3),
        (lambda: mesh.update_indices(triangles[1:]), None, 4),
    ]:
        change()
        assert (height_of(mesh), len(builds)) == (height, count)
        assert [height_of(mesh) for _ in range(10)] == [height] * 10
    mesh = None
    gc.collect()
    assert not any(reference() for reference in builds)


def test_a_mesh_that_changes_each_frame_stops_building_until_it_settles(builds):
    vertices, triangles = terrain(50, roughness=0)
    mesh = DynamicMesh(vertices, triangles)
    for frame in range(30):
        mesh.update(vertices + (0, frame, 0))
        assert height_of(mesh) == frame
    assert len(builds) == 2
    assert [height_of(mesh) for _ in range(20)] == [29] * 20
    assert len(builds) == 3


def test_small_meshes_lines_and_points_build_nothing(builds):
    vertices, triangles = terrain(3, roughness=0)
    assert height_of(DynamicMesh(vertices, triangles)) == 0
    assert height_of(DynamicMesh(vertices, triangles.ravel(), topology="lines")) is None
    assert not builds
