import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from meshcore import Bounds, Model, compose
from meshcore.animation.rig import Node
from meshcore.parts.part import Part
from renderer import (
    Bodies,
    Box,
    Capsule,
    Fixed,
    Leader,
    Live,
    Scene,
    Sphere,
    WholeClip,
    fit_bodies,
)
from tests.support import rigs
from tests.support.gl import assert_culling_loses_nothing, view_x
from tests.support.rigs import CUBE, cube_mesh, turn

SLIDE = rigs.clip("slide", rigs.track(1, "translation", [0, 1], [[0, 0, 0], [10, 0, 0]]))


@pytest.fixture
def scene():
    return Scene()


@pytest.fixture
def hero(scene):
    return scene.add(rigs.skinned_cube(SLIDE, targets=[[0, 3, 0]]))


def assert_box(thing, low, high):
    assert_allclose(thing.world_bounds().corners(), Bounds(low, high).corners(), atol=1e-3)


def cloak():
    """Skinned to a hem that hangs 2 m below a joint named like the hero's."""
    nodes = [Node("hem", parent=2, translation=(0, -2, 0)), Node("cloak"), Node("joint")]
    primitive = rigs.primitive(joints=[0], weights=[1])
    return Model("cloak", nodes, [Part("cloak", 1, primitive, skin=rigs.skin(0))])


def test_only_sources_that_always_hold_the_geometry_are_called_safe(hero):
    sources = [
        Live(),
        WholeClip(),
        Leader(hero),
        Leader(hero, share_bounds=True),
        Fixed(),
        Bodies(),
    ]
    assert [source.is_safe for source in sources] == [True] * 3 + [False] * 3
    assert hero.bounds_source == Live()


def test_a_fixed_mesh_keeps_the_box_it_was_made_with(scene):
    mesh = cube_mesh()
    thing = scene.add(mesh)
    mesh.update(CUBE * 6)
    thing.bounds_source = Fixed()
    assert_box(thing, [-0.5] * 3, [0.5] * 3)
    thing.bounds_source = Live()
    assert_box(thing, [-3] * 3, [3] * 3)


@pytest.mark.parametrize(("follow_root", "x"), [(False, 0), (True, 7)])
def test_a_fixed_box_may_follow_the_roots_translation_but_never_its_turn(hero, follow_root, x):
    hero.bounds_source = Fixed(follow_root)
    hero.pose = hero.pose.with_joint("joint", translation=(7, 0, 0), rotation=turn([0, 0, 1], 45))
    assert_box(hero, (x - 0.5, -0.5, -0.5), (x + 0.5, 0.5, 0.5))


def test_whole_clip_bounds_cull_without_posing_and_let_it_walk_back_in(gl, scene, hero):
    hero.bounds_source = WholeClip()
    hero.set_pose("slide", 0.1)
    visibility = scene.cull(view_x(12, 14))
    assert (visibility.visible_count, visibility.posed_count) == (0, 0)
    hero.set_pose("slide", 1)
    assert_culling_loses_nothing(gl, scene, view_x(9, 11))
    hero.bounds_source = Live()
    assert scene.cull(view_x(12, 14)).posed_count == 1


@pytest.mark.parametrize(
    "edit",
    [
        lambda pose: pose.with_weights([2]),
        lambda pose: pose.with_joint("joint", translation=(0, 6, 0)),
        lambda pose: pose.blend(pose.model.pose().with_weights([4]), 0.5),
    ],
    ids=["weight", "joint", "blend"],
)
def test_whole_clip_bounds_fall_back_to_live(scene, hero, edit):
    hero.bounds_source = WholeClip()
    hero.pose = edit(hero.drawable.pose("slide", 0))
    assert_box(hero, (-0.5, 5.5, -0.5), (0.5, 6.5, 0.5))
    assert scene.cull(view_x(0, 1)).explain(hero).source == Live()


@pytest.mark.parametrize(
    ("body", "half"),
    [
        (Sphere("joint", 1), (3, 2, 4)),
        (Capsule("joint", 0.5, (-1, 0, 0), (1, 0, 0)), (1.5, 3, 2)),
        (Box("joint", (2, 4, 6)), (6, 2, 12)),
        (Box("joint", (2, 4, 6), rotation=turn([0, 0, 1], 90)), (3, 4, 12)),
    ],
)
def test_bodies_are_exact_under_mirrored_and_uneven_scale(hero, body, half):
    hero.bounds_source = Bodies([body])
    hero.pose = hero.pose.with_joint("joint", rotation=turn([0, 0, 1], 90), scale=(-2, 3, 4))
    assert_box(hero, np.negative(half), half)


@pytest.mark.parametrize(
    ("options", "flags", "reach"),
    [
        ({}, (True, False), 1),
        ({"count_all": True}, (True, False), 5),
        ({"min_size": 4}, (True, False), 2),
        ({}, (False, False), 0.5),
    ],
    ids=["left out", "all counted", "minimum size", "none counts, so the fixed box"],
)
def test_which_bodies_count(hero, options, flags, reach):
    bodies = [Sphere("joint", 1, in_bounds=flags[0]), Sphere("joint", 5, in_bounds=flags[1])]
    hero.bounds_source = Bodies(bodies, **options)
    assert_box(hero, [-reach] * 3, [reach] * 3)


def test_fitted_bodies_hold_the_skin_but_not_its_morphs(scene, character):
    assert {type(body) for body in fit_bodies(character)} >= {Capsule, Box}
    thing = scene.add(character)
    thing.bounds_source = Bodies()
    assert thing.world_bounds().overshoot(character.rest_bounds) < 1e-6
    assert thing.world_bounds().diagonal < 1.2 * character.rest_bounds.diagonal
    thing.pose = character.pose().with_weights({"belly": 5})
    assert scene.cull(view_x(-1, 1)).explain(thing).sticks_out


def test_clothing_takes_its_leaders_pose_in_the_same_frame(gl, scene, hero):
    clothing = scene.add(cloak())
    clothing.bounds_source = Leader(hero)
    scene.cull(view_x(0, 1))
    hero.transform = compose((100, 0, 0))
    hero.set_pose("slide", 1)
    assert_culling_loses_nothing(gl, scene, view_x(109, 111, y=-3))
    assert_box(clothing, (109.5, -2.5, -0.5), (110.5, -1.5, 0.5))
    assert_allclose(gl.read_vertices(clothing), CUBE + (110, -2, 0))


def test_a_weapon_hangs_from_a_joint_and_may_share_its_leaders_bounds(scene, hero):
    weapon = scene.add(cube_mesh(), compose((0, 4, 0)))
    weapon.bounds_source = Leader(hero, "joint")
    hero.set_pose("slide", 0.5)
    assert_box(weapon, (4.5, 3.5, -0.5), (5.5, 4.5, 0.5))
    assert_allclose(weapon.transform, compose((0, 4, 0)))
    weapon.bounds_source = Leader(hero, "joint", share_bounds=True)
    hero.set_pose("slide", 1)
    assert_box(weapon, (9.5, -0.5, -0.5), (10.5, 0.5, 0.5))
    assert scene.cull(view_x(9, 11)).explain(weapon).overshoot == pytest.approx(4, abs=1e-3)


def test_a_follower_stays_put_when_its_leader_is_removed(scene, hero):
    weapon = scene.add(cube_mesh())
    weapon.bounds_source = Leader(hero, "joint")
    hero.set_pose("slide", 1)
    scene.remove(hero)
    scene.add(cube_mesh(), compose((-50, 0, 0)))
    assert weapon.bounds_source == Live()
    assert_box(weapon, (9.5, -0.5, -0.5), (10.5, 0.5, 0.5))


def test_a_crowd_follows_a_crowd_one_to_one(scene, hero):
    def places(count):
        return compose(np.arange(count)[:, None] * [0, 0, 20])

    army, cloaks = (
        scene.add_many(hero.drawable, places(2)),
        scene.add_many(cloak(), [np.eye(4)] * 2),
    )
    cloaks.bounds_source = Leader(army)
    with pytest.raises(ValueError, match="grow that one first"):
        cloaks.set_transforms([np.eye(4)] * 3)
    army.set_transforms(places(3))
    cloaks.set_transforms([np.eye(4)] * 3)
    army.set_pose("slide", [0, 0.5, 1])
    centers = [each.world_bounds().center for each in cloaks]
    assert_allclose(centers, [(0, -2, 0), (5, -2, 20), (10, -2, 40)], atol=1e-6)


@pytest.mark.parametrize(
    "source", [Live(), Fixed(), WholeClip(), Bodies([Box("joint", (1, 1, 1))])]
)
def test_extension_then_scale_apply_on_top_of_any_source(hero, source):
    hero.bounds_source = source
    hero.positive_extension, hero.negative_extension, hero.bounds_scale = (3, 0, 0), (0, 1, 0), 2
    hero.transform = compose((100, 0, 0))
    assert_box(hero, (97.5, -2.5, -1), (105.5, 1.5, 1))


@given(st.integers(0, 1000), st.floats(0, 2), st.sampled_from([Live(), WholeClip()]))
def test_safe_sources_hold_each_part_under_any_transform(seed, time, source):
    rng, model = np.random.default_rng(seed), rigs.random_model(seed % 5, joint_count=3)
    transform = compose(rng.normal(size=3), rng.normal(size=4), rng.normal(size=3))
    thing = Scene().add(model, transform)
    thing.bounds_source = source
    thing.set_pose(0, time)
    for part in range(3):
        vertices = thing.pose.vertices(part) @ transform[:3, :3] + transform[3, :3]
        assert thing.world_bounds(part).contains(vertices)
        assert thing.world_bounds().contains(vertices)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("bounds_scale", lambda s, h: 0.99, "only enlarge"),
        ("bounds_scale", lambda s, h: np.nan, "finite"),
        ("positive_extension", lambda s, h: (1, -1, 0), "only enlarge"),
        ("negative_extension", lambda s, h: -1, "only enlarge"),
        ("bounds_source", lambda s, h: "fixed", "such as Live"),
        ("bounds_source", lambda s, h: Bodies([Sphere("elbow", 1)]), "no node 'elbow'"),
        ("bounds_source", lambda s, h: Bodies([Sphere("joint", -1)]), "negative"),
        ("bounds_source", lambda s, h: Leader(h), "its own leader"),
        ("bounds_source", lambda s, h: Leader(Scene().add(h.drawable)), "same scene"),
        ("bounds_source", lambda s, h: Leader(s.add(cloak()), "elbow"), "no node 'elbow'"),
        ("bounds_source", lambda s, h: Leader(s.add(rigs.random_model(0))), "no node named like"),
        ("bounds_source", lambda s, h: Leader(s.add_many(h.drawable, [np.eye(4)])), "same size"),
    ],
)
def test_a_refused_setting_changes_nothing(scene, hero, name, value, message):
    with pytest.raises((ValueError, TypeError), match=message):
        setattr(hero, name, value(scene, hero))
    assert hero.bounds_source == Live()
    assert_box(hero, [-0.5] * 3, [0.5] * 3)


def test_attachments_nest_whatever_order_they_were_added_in(gl, scene, hero):
    sword = scene.add(cube_mesh(), compose((0, 0, 2)))
    rider = scene.add(hero.drawable, compose((0, 3, 0)))
    cape = scene.add(cloak())
    sword.bounds_source, cape.bounds_source = Leader(rider, "joint"), Leader(rider)
    rider.bounds_source = Leader(hero, "joint")
    scene.cull(view_x(0, 1))
    hero.transform = compose((100, 0, 0))
    hero.set_pose("slide", 1)
    rider.set_pose("slide", 0.5)
    assert_culling_loses_nothing(gl, scene, view_x(114, 116, y=3))
    assert_box(sword, (114.5, 2.5, 1.5), (115.5, 3.5, 2.5))
    assert_box(cape, (114.5, 0.5, -0.5), (115.5, 1.5, 0.5))


def test_leaders_cannot_form_a_cycle(scene, hero):
    rider, sword = scene.add(cube_mesh()), scene.add(cube_mesh())
    rider.bounds_source = Leader(hero)
    sword.bounds_source = Leader(rider)
    with pytest.raises(ValueError, match="cycle"):
        hero.bounds_source = Leader(sword)
    assert hero.bounds_source == Live()


def test_a_growing_crowd_joins_a_chain(scene, hero):
    riders, hats = (scene.add_many(cube_mesh(), [np.eye(4)]) for _ in range(2))
    hats.bounds_source = Leader(riders)
    riders.set_transforms([np.eye(4)] * 2)
    riders[1].bounds_source = Leader(hero)
    hats.set_transforms([np.eye(4)] * 2)
    hero.transform = compose((7, 0, 0))
    assert_allclose([hat.world_bounds().center[0] for hat in hats], [0, 7])


def test_followers_hide_with_their_leader_only_if_asked(scene, hero):
    rider, sword, flag = (scene.add(cube_mesh()) for _ in range(3))
    rider.bounds_source = Leader(hero, hide_with_leader=True)
    sword.bounds_source = Leader(rider, hide_with_leader=True)
    flag.bounds_source = Leader(rider)
    hero.hidden = True
    visibility = scene.cull(view_x(-1, 1))
    assert visibility.things() == [flag]
    assert "hidden with its leader" in str(visibility.explain(sword))
    assert not sword.hidden
    hero.hidden = False
    assert scene.cull(view_x(-1, 1)).visible_count == 4


def test_a_followers_pose_is_the_same_alone_and_in_a_batch(gl, scene, hero):
    clothing = scene.add(cloak())
    clothing.bounds_source = Leader(hero)
    hero.set_pose("slide", 1)
    copy = scene.add(clothing.drawable)
    copy.pose = clothing.pose.with_joint("hem", scale=(2, 2, 2))
    scene.cull(view_x(0, 1))
    scene.add(clothing.drawable, compose((3, 0, 0)))
    assert_culling_loses_nothing(gl, scene, view_x(-2, 4, y=-2))


def test_noise_in_a_followers_last_column_is_not_magnified(scene, hero):
    noisy = np.eye(4)
    noisy[0, 3] = 2e-7
    hats = scene.add_many(cube_mesh(), [noisy])
    hats.bounds_source = Leader(hero)
    hero.transform = compose((1e7, 0, 0))
    assert_allclose(hats[0].world_bounds().size, 1, atol=1e-3)
