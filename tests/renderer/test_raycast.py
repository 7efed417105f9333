import itertools
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from meshcore import Bounds, DynamicMesh, Model, compose
from meshcore.animation.rig import Node
from meshcore.parts.part import Part, Primitive
from renderer import Bodies, BoundsSource, Displacement, Fixed, Leader, Live, Lod, Scene, WholeClip
from renderer.frame import ray_caster
from renderer.spatial import index as box_index
from tests.support import slow_raycast
from tests.support.rigs import (
    CUBE,
    CUBE_INDICES,
    clip,
    cube_mesh,
    primitive,
    random_model,
    skin,
    skinned_cube,
    track,
    turn,
)
from tests.support.slow_culling import random_transforms
from tests.support.slow_rays import box_entry

AHEAD = (0, 0, -1)
SLIDE = clip("slide", track(1, "translation", [0, 1], [[0, 0, 0], [10, 0, 0]]))
WOBBLE = Displacement("vec3 displace(vec3 p, vec3 n) { return vec3(0.0); }", 0.1)


class Pinhead(BoundsSource):
    """Far too small, whatever it says."""

    is_safe = True

    def local_bounds(self, drawable, pose):
        return Bounds([0] * 3, [0.001] * 3)


def down_z(scene, x=0.1, y=0.2, **options):
    return scene.raycast((x, y, 20), AHEAD, **options)


def sheet(side):
    """Vertices and indices of a bumpy square, 2 across, that faces +Z."""
    x, y = np.meshgrid(*[np.linspace(-1, 1, side)] * 2)
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1, None]
    vertices = np.stack((x, y, 0.1 * np.sin(5 * x) * np.cos(4 * y)), -1).reshape(-1, 3)
    return vertices, (corners + np.array([0, 1, side, 1, side + 1, side])).ravel()


def assert_agrees_with_twin(scene, rng, count=25):
    """Most rays are aimed at a triangle, so that most hit."""
    triangles, hit_count = slow_raycast.all_triangles(scene), 0
    for _ in range(count):
        *_, vertices, indices = triangles[rng.integers(len(triangles))]
        target = rng.dirichlet([1] * 3) @ vertices[rng.choice(indices.reshape(-1, 3))]
        origin = target + rng.normal(0, 8, 3)
        direction = (target - origin + rng.normal(0, 0.05, 3)) * 10 ** rng.uniform(-3, 3)
        hit = scene.raycast(origin, direction)
        expected = slow_raycast.raycast(triangles, origin, direction)
        assert (hit is None) == (expected is None)
        if hit:
            distance, thing, part, copy, (a, b, c) = expected
            assert (hit.thing, hit.part, hit.copy) == (thing, part, copy)
            assert hit.distance == pytest.approx(distance, abs=1e-7)
            unit, normal = direction / np.linalg.norm(direction), np.cross(b - a, c - a)
            assert_allclose(hit.point, origin + distance * unit, atol=1e-7, rtol=0)
            facing = -np.sign(normal @ unit) * normal / np.linalg.norm(normal)
            assert_allclose(hit.normal, facing, atol=1e-6)
            hit_count += 1
    assert hit_count > count / 3


def test_a_hit_names_the_object_the_triangle_and_the_place():
    scene = Scene()
    scene.add(cube_mesh(), compose((0, 0, -5)))
    near = scene.add(cube_mesh(), compose((0, 0, 3)))
    hit = down_z(scene)
    assert hit.thing is near
    assert (hit.part, hit.level, hit.copy, hit.distance) == (None, 0, 0, pytest.approx(16.5))
    assert (CUBE[CUBE_INDICES[hit.triangle], 2] == 0.5).all()
    assert_allclose([hit.point, hit.normal], [[0.1, 0.2, 3.5], [0, 0, 1]])
    assert not any(each.flags.writeable for each in (hit.point, hit.normal))


def test_nothing_is_hit_beside_or_behind_the_ray_or_in_an_empty_scene():
    scene = Scene()
    assert down_z(scene) is None
    scene.add(cube_mesh())
    assert down_z(scene, x=0.6) is None
    assert scene.raycast((0, 0, 20), (0, 0, 1)) is None


def test_from_inside_the_normal_faces_the_ray():
    scene = Scene()
    scene.add(cube_mesh())
    hit = scene.raycast((0, 0.1, 0), (1, 0, 0))
    assert (hit.distance, hit.normal.tolist()) == (pytest.approx(0.5), [-1, 0, 0])


@pytest.mark.parametrize("length", [1e-300, 1e-6, 1, 37, 1e300])
def test_distances_are_metres_for_a_direction_of_any_length(length):
    scene = Scene()
    scene.add(cube_mesh(), compose(scale=(1, 2, 6)))
    assert scene.raycast((0.1, 0.2, 20), (0, 0, -length)).distance == pytest.approx(17)


@pytest.mark.parametrize("side", [4, 70], ids=["moved into the world", "through its BVH"])
@pytest.mark.parametrize("offset", [0, 1e7])
def test_meshes_under_scale_shear_and_mirror_agree_with_the_twin(side, offset):
    rng, scene = np.random.default_rng(side), Scene()
    places = random_transforms(rng, 6, spread=2) @ compose((offset, -offset, offset))
    scene.add_many(DynamicMesh(*sheet(side)), places)
    assert_agrees_with_twin(scene, rng)


@pytest.mark.parametrize("side", [4, 70])
@pytest.mark.parametrize("thickness", [0, 1e-12, -1e-30])
def test_a_flattened_object_is_still_hit(side, thickness):
    scene, tilt = Scene(), compose(rotation=turn([0, 1, 0], 45))
    scene.add(DynamicMesh(*sheet(side)), compose(scale=(1, 1, thickness)) @ tilt)
    hit = down_z(scene)
    assert hit.distance == pytest.approx(20.1)
    assert_allclose(hit.normal, [0.5**0.5, 0, 0.5**0.5], atol=1e-9)


@pytest.mark.parametrize("side", [4, 70])
def test_an_object_shrunk_to_nothing_is_not_hit(side):
    scene = Scene()
    scene.add(DynamicMesh(*sheet(side)), compose(scale=0))
    assert down_z(scene, 0, 0) is None


def test_no_ray_slips_between_tiles():
    rng, scene = np.random.default_rng(0), Scene()
    tile = DynamicMesh([(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)], [0, 2, 1, 0, 3, 2])
    scene.add_many(tile, compose([(x, 0, z) for x in range(8) for z in range(8)]))
    for _ in range(200):
        origin, (x, z) = rng.uniform(1, 30, 3), rng.integers(1, 8, 2)
        assert scene.raycast(origin, (x, 0, z) - origin)


@pytest.mark.parametrize("source", [Live(), WholeClip(), Fixed(), Fixed(True), Bodies(), Pinhead()])
def test_skins_morphs_and_copies_agree_with_the_twin_under_any_bounds(source):
    rng, scene = np.random.default_rng(1), Scene()
    crowd = scene.add_many(random_model(3), random_transforms(rng, 4, spread=6))
    crowd.bounds_source = source
    for _ in range(3):
        assert_agrees_with_twin(scene, rng, 15)
        crowd.set_pose(rng.integers(2, size=4), rng.uniform(0, 2, 4))
        crowd[0].blend("second", 0.7, 0.4)
        crowd[1].pose = crowd[1].pose.with_weights([2, -1, 0.5])


@pytest.mark.parametrize("source", [Fixed(), Pinhead()])
def test_a_stale_box_stops_no_ray_at_an_updated_mesh(source):
    scene, mesh = Scene(), cube_mesh()
    thing = scene.add(mesh)
    thing.bounds_source = source
    for shift in (0, 10, 20):
        mesh.update(CUBE + np.array([shift, 0, 0]))
        assert [x for x in (0, 10, 20) if down_z(scene, x)] == [shift]
    assert thing.world_bounds().max[0] < 1


@pytest.mark.parametrize("share_bounds", [False, True])
def test_followers_are_hit_where_their_leaders_carry_them(share_bounds):
    scene = Scene()
    leader, coat = scene.add(skinned_cube(SLIDE)), scene.add(skinned_cube(), compose((0, 3, 0)))
    sword = scene.add(cube_mesh(), compose((0, 3, 0)))
    coat.bounds_source = Leader(leader, share_bounds=share_bounds)
    sword.bounds_source = Leader(coat, "joint", share_bounds=share_bounds)
    for time in (0.0, 0.5, 1.0):
        leader.set_pose("slide", time)
        assert [down_z(scene, 10 * time, y).thing for y in (0, 3, 6)] == [leader, coat, sword]
    assert down_z(scene, 0, 6) is None


@pytest.mark.parametrize("source", [Live(), Fixed()])
@pytest.mark.parametrize("finest", [cube_mesh(), skinned_cube()], ids=["mesh", "model"])
@pytest.mark.parametrize("kind", [DynamicMesh, Model])
def test_only_the_finest_level_is_hit(finest, kind, source):
    large = Model("large", [Node("large")], [Part("large", 0, primitive(4 * CUBE))])
    coarse = large if kind is Model else DynamicMesh(4 * CUBE, CUBE_INDICES)
    scene = Scene()
    scene.add(Lod([finest, coarse], [1])).bounds_source = source
    hit = down_z(scene)
    assert (hit.distance, hit.level) == (pytest.approx(19.5), 0)
    assert hit.part == (0 if isinstance(finest, Model) else None)
    assert down_z(scene, x=1.5) is None


@pytest.mark.parametrize("source", [Live(), Fixed()])
@pytest.mark.parametrize(
    ("name", "on", "off"),
    [("hidden", True, False), ("billboard", True, False), ("displacement", WOBBLE, None)],
)
def test_hidden_displaced_and_billboard_objects_let_rays_through(name, on, off, source):
    scene = Scene()
    front, back = scene.add(cube_mesh(), compose((0, 0, 3))), scene.add(cube_mesh())
    front.bounds_source = source
    for value, expected in ((off, front), (on, back), (off, front)):
        setattr(front, name, value)
        assert down_z(scene).thing == expected


def test_bare_boxes_lines_points_and_empty_models_let_rays_through():
    scene = Scene()
    scene.add(Bounds([-9] * 3, [9] * 3))
    scene.add(Model("empty", [Node("only")], []))
    for topology in ("lines", "points"):
        scene.add(DynamicMesh([(0, 0, 0), (0, 0, 1)], topology=topology))
    assert down_z(scene, 0, 0) is None


def test_hidden_parts_let_rays_through_and_lines_do_not_hide_a_models_triangles():
    nodes = [Node(name, translation=(0, 0, z)) for name, z in (("a", 6), ("b", 3), ("c", 0))]
    parts = [Part(node.name, number, primitive()) for number, node in enumerate(nodes)]
    parts[0] = replace(parts[0], is_hidden=True)
    parts.append(Part("wire", 0, Primitive(DynamicMesh(CUBE, topology="lines").active)))
    scene = Scene()
    thing = scene.add(Model("stack", nodes, parts))
    assert down_z(scene).part == 1
    thing.hide_part("b")
    assert down_z(scene).part == 2
    thing.hidden_parts = []
    assert down_z(scene).part == 0
    thing.hidden_parts = ["a", "b", "c"]
    assert down_z(scene) is None


def test_a_follower_that_hides_with_its_leader_lets_rays_through():
    scene = Scene()
    leader, follower = scene.add(cube_mesh(), compose((5, 0, 0))), scene.add(cube_mesh())
    follower.bounds_source = Leader(leader, share_bounds=True, hide_with_leader=True)
    assert down_z(scene, 5.1)
    leader.hidden = True
    assert down_z(scene, 5.1) is None


def test_draw_distances_do_not_matter_but_the_rays_own_does():
    scene = Scene()
    scene.add(cube_mesh(), max_distance=1)
    assert down_z(scene, max_distance=19.51).distance == pytest.approx(19.5)
    assert down_z(scene, max_distance=19.49) is None


def test_objects_instances_and_crowds_can_be_ignored():
    scene = Scene()
    first, last = scene.add(cube_mesh(), compose((0, 0, 9))), scene.add(cube_mesh())
    crowd = scene.add_many(cube_mesh(), compose([(0, 0, 6), (0, 0, 3)]))
    assert down_z(scene, ignore=first).thing == crowd[0]
    assert down_z(scene, ignore=[first, crowd[0]]).thing == crowd[1]
    assert down_z(scene, ignore={first, crowd}).thing is last


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"direction": (0, 0, 0)}, "direction must not be"),
        ({"origin": (0, np.nan, 0)}, "origin"),
        ({"direction": (0, 1)}, "direction"),
        ({"max_distance": -1}, "max_distance must be 0 or more"),
        ({"max_distance": np.nan}, "max_distance must be 0 or more"),
        ({"ignore": [Scene().add(cube_mesh())]}, "not in this scene"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        Scene().raycast(**{"origin": (0, 0, 0), "direction": AHEAD, **arguments})


def test_rays_follow_random_edits():
    rng, scene, mesh, model = np.random.default_rng(5), Scene(), cube_mesh(), random_model(1)
    scene.add(mesh)
    things = []
    for _ in range(60):
        things.append(scene.add([mesh, model][rng.integers(2)], random_transforms(rng, 1, 5)[0]))
        things[rng.integers(len(things))].bounds_source = [Live(), Fixed()][rng.integers(2)]
        things[rng.integers(len(things))].hidden = rng.random() < 0.3
        things[rng.integers(len(things))].transform = random_transforms(rng, 1, 5)[0]
        if (thing := things[rng.integers(len(things))]).drawable is model:
            thing.set_pose("first", rng.uniform(0, 2))
        elif rng.random() < 0.5:
            mesh.update(CUBE * rng.uniform(1, 3) + rng.normal(0, 3, 3))
        if len(things) > 5:
            scene.remove(things.pop(rng.integers(len(things))))
        assert_agrees_with_twin(scene, rng, 7)


@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_box_index_finds_every_box_on_a_ray(offset):
    rng, index, count = np.random.default_rng(0), box_index.BoxIndex(), 3000
    index.reserve(count)
    index.rows[:6] = *rng.uniform(-30, 30, (3, count)) + offset, *rng.uniform(0, 3, (3, count))
    index.moved(slice(0, count))
    index.set_states(slice(0, count), np.arange(count) % 10 != 0, np.zeros(count, bool))
    for direction in ([1.0, 0, 0], [0.6, 0, -0.8], [-2 / 3, 1 / 3, 2 / 3], [0, -1.0, 0]):
        origin, moved = rng.uniform(-15, 15, 3) + offset, np.sort(rng.choice(count, 200, False))
        slots, entries = index.along_ray(origin, np.array(direction), 25)
        assert index._clusters
        low, high = (index.rows[:3] + sign * index.rows[3:6] for sign in (-1, 1))
        wanted = {n: box_entry(low[:, n], high[:, n], origin, direction) for n in range(count)}
        wanted = {n: entry for n, entry in wanted.items() if n % 10 and entry <= 25}
        assert sorted(slots) == sorted(wanted) != []
        assert_allclose(entries, [wanted[n] for n in slots], atol=1e-3 if offset else 1e-9)
        index.rows[:3, moved] += rng.normal(0, 5, (3, 200))
        index.moved(moved)


@pytest.mark.parametrize("source", [Live(), Fixed()])
def test_a_ray_tests_few_of_many_boxes(source, monkeypatch):
    scene, tested, test = Scene(), [], box_index.box_entries
    places = [(2 * x, 2 * y, 0) for x in range(150) for y in range(150)]
    crowd = scene.add_many(cube_mesh(), compose(places))
    crowd.bounds_source = source

    def counting(boxes, *ray):
        tested.append(boxes.shape[1])
        return test(boxes, *ray)

    monkeypatch.setattr(box_index, "box_entries", counting)
    assert down_z(scene, 20.1, 40.1).thing == crowd[10 * 150 + 20]
    assert 0 < sum(tested) < 200


def test_a_pose_is_skinned_once_for_any_number_of_rays(monkeypatch):
    skinned = primitive(*sheet(70), joints=[0], weights=[1])
    parts = [Part("sheet", 0, skinned, skin=skin(1))]
    scene, calls, deform = Scene(), [], ray_caster._deformed_vertices
    thing = scene.add(Model("flag", [Node("sheet"), Node("joint")], parts, [SLIDE]))
    monkeypatch.setattr(ray_caster, "_deformed_vertices", lambda *a: calls.append(1) or deform(*a))
    for time in (0.25, 0.5):
        thing.set_pose("slide", time)
        assert_agrees_with_twin(scene, np.random.default_rng(0), 6)
    assert len(calls) == 2


@pytest.mark.slow
def test_an_interruption_anywhere_leaves_no_stale_box():
    for step in itertools.count():
        scene, mesh, calls = Scene(), cube_mesh(), itertools.count()
        gone, still = scene.add(mesh), scene.add(mesh, compose((0, 3, 0)))
        gone.bounds_source = still.bounds_source = Fixed()
        down_z(scene)
        runner = scene.add(skinned_cube(SLIDE), compose((0, 6, 0)))
        runner.bounds_source = Fixed()
        runner.set_pose("slide", 1.0)
        mesh.update(CUBE + np.array([10, 0, 0]))
        scene.remove(gone)

        def interrupt(frame, event, _, step=step, calls=calls):
            code = frame.f_code  # an exception is lost in a generator that is being closed
            is_ours = "renderer" in code.co_filename and code.co_name != "<genexpr>"
            if event == "call" and is_ours and next(calls) == step:
                raise KeyboardInterrupt

        try:
            sys.setprofile(interrupt)
            down_z(scene, 10, 6)
        except KeyboardInterrupt:
            pass
        finally:
            sys.setprofile(None)
        hits = [down_z(scene, 10, y) for y in (0, 3, 6)]
        assert [hit and hit.thing for hit in hits] == [None, still, runner]
        if next(calls) <= step:
            break
    assert step > 50
