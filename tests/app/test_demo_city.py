"""The city's generator, which needs no OpenGL."""

import subprocess
import sys

import numpy as np
import pytest

from app.demos.city import plan
from app.demos.city.city import City
from app.demos.city.panels import WALL_NORMALS, Panels
from app.demos.city.traffic import Routes
from app.demos.solids import box, lathe
from renderer import Lod


@pytest.fixture(scope="module")
def city():
    return City(blocks_per_side=5)


def shapes_of(city):
    return [each.drawable.levels[0].active.vertices.tobytes() for each in city.buildings]


def volume(solid):
    """Positive if the triangles face outward. An underside at height 0 may be missing."""
    return np.linalg.det(solid.vertices[solid.triangles]).sum() / 6


def test_solids_face_outward():
    assert volume(box(2, 3, 4, (1, 1, 1))) == pytest.approx(24)
    prism = lathe([(0, 0), (2**0.5, 0), (2**0.5, 3), (0, 3)], 4, (1, 1, 1))
    assert volume(prism) == pytest.approx(12)
    assert volume(prism.turned(40, 0).moved(1, 2, 3)) == pytest.approx(12)


def test_walls_face_outward_and_their_cells_tile_them():
    walls = Panels.walls(np.array([4.0, 7.0]), np.array([6.0, 3.0]), 1.0, np.array([10.0, 4.0]))
    cells = walls.rows(3.0).columns(2.0)
    corners = cells.corners()
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 3] - corners[:, 0])
    np.testing.assert_allclose(
        normals, WALL_NORMALS[cells.side] * np.c_[cells.width * cells.height]
    )
    assert np.linalg.norm(normals, axis=1).sum() == pytest.approx(20 * 9 + 20 * 3)
    assert len(np.unique(corners.mean(axis=1).round(6), axis=0)) == len(cells) == 30 + 12
    np.testing.assert_allclose(corners[cells.owner == 0].max(axis=(0, 1)), (2, 10, 3))


def test_no_two_buildings_are_alike_and_each_level_is_coarser(city):
    assert len(set(shapes_of(city))) == len(city.buildings) > 250
    counts = np.array(
        [[m.active.indices.size for m in each.drawable.levels] for each in city.buildings]
    )
    assert (np.diff(counts) <= 0).all()
    assert counts[:, 0].sum() > 5 * counts[:, 2].sum()


def test_the_seed_alone_decides_the_city():
    first, again, other = (shapes_of(City(seed, 3)) for seed in (4, 4, 5))
    assert first == again != other


@pytest.mark.parametrize("blocks", [0, 1, 4])
def test_a_size_with_no_middle_block_is_refused(blocks):
    with pytest.raises(ValueError, match="must be odd and at least 3"):
        City(blocks_per_side=blocks)


@pytest.mark.parametrize("direction", [1.0, -1.0])
@pytest.mark.parametrize("corner_radius", [1.0, 5.0])
def test_a_route_is_closed_and_is_travelled_facing_forward(direction, corner_radius):
    length = 8 * (5 - corner_radius) + 2 * np.pi * corner_radius
    metres, ones = np.linspace(0, length, 2001), np.ones(2001)
    routes = Routes(np.zeros((2001, 3)), 5 * ones, corner_radius * ones, direction * ones, ones / 3)
    transforms = routes.transforms(metres)
    np.testing.assert_allclose(transforms[-1], transforms[0], atol=1e-9)
    velocities = np.diff(transforms[:, 3, :3], axis=0) / metres[1]
    np.testing.assert_allclose(velocities, transforms[:-1, 2, :3], atol=0.02)


def test_any_time_may_follow_any_other(city):
    def state(time):
        city.animate(time)
        return [city.foxes.transforms, city.cars.transforms, city.foxes[3].pose.vertices(0)]

    first, later, again = state(3.0), state(500.0), state(3.0)
    assert all(map(np.array_equal, first, again))
    assert not any(map(np.array_equal, first, later))


def test_a_fox_walks_and_stands_and_fades_between_the_two(city):
    fox, places, hands = city.foxes[0], [], []
    for time in np.arange(0, 14, 0.05):
        city.animate(time)
        places.append(fox.transform[3, :3])
        hands.append(fox.pose.node_matrix("hand.L")[3, :3])
    speeds = np.linalg.norm(np.diff(places, axis=0), axis=1) / 0.05
    assert (speeds.min(), speeds.max()) == pytest.approx((0, 1), abs=0.01)
    assert ((speeds > 0.1) & (speeds < 0.9)).sum() > 10
    assert np.linalg.norm(np.diff(hands, axis=0), axis=1).max() < 0.12


def test_foxes_keep_off_the_roads_and_cars_keep_on_them(city):
    def from_the_nearest_block(crowd):
        middles = np.vstack((city.plan.blocks, (0, 0, 0)))
        return np.abs(crowd.transforms[:, None, 3, :3] - middles).max(axis=2).min(axis=1)

    for time in range(0, 60, 7):
        city.animate(time)
        assert from_the_nearest_block(city.foxes).max() < plan.FURNITURE_LINE
        assert from_the_nearest_block(city.cars).min() > plan.PARKING_LANE


def test_switching_levels_off_keeps_every_object_where_it_was():
    city = City(blocks_per_side=3)
    city.animate(4.0)
    count, places, finest = len(city.scene), city.foxes.transforms, shapes_of(city)
    city.set_uses_levels(False)
    assert len(city.scene) == count
    np.testing.assert_array_equal(city.foxes.transforms, places)
    assert [building.drawable.active.vertices.tobytes() for building in city.buildings] == finest
    assert not any(isinstance(each.drawable, Lod) for each in (*city.props, city.foxes, city.cars))


def test_a_random_street_camera_is_never_inside_a_building(city):
    random, boxes = np.random.default_rng(0), [each.world_bounds() for each in city.buildings]
    eyes = np.array([city.random_street_camera(random).eye for _ in range(200)])[:, None]
    low, high = np.array([(box.min, box.max) for box in boxes]).transpose(1, 0, 2)
    assert not ((eyes > low) & (eyes < high)).all(axis=2).any()


def test_the_generator_needs_no_window_library():
    script = "import sys, app.demos.city.city; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert not {"glfw", "slimgui"} & set(done.stdout.split())
