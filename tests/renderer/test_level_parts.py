"""A coarse level's parts are hidden and explained as the parts that they stand for."""

from dataclasses import replace

import numpy as np
import pytest

from meshcore import Material, Model, compose
from meshcore.animation.rig import Node
from meshcore.model.origin import numbered_name
from meshcore.parts.part import Part
from renderer import Camera, Lod, Scene, Verdict
from tests.support import rigs
from tests.support.exported_levels import packed, without_names

NEAR, FAR = (Camera.perspective((0, 0, z), (0, 0, 0)) for z in (6, 30))


def model_of(*names, hidden=(), xs=None):
    """As a loader names them: "body (skin)" and "body (eyes)" are parts of the node "body"."""
    owners = list(dict.fromkeys(name.partition(" (")[0] for name in names))
    nodes = [Node(name, translation=(xs[n] if xs else 0, 0, 0)) for n, name in enumerate(owners)]
    parts = [
        Part(
            name, owners.index(name.partition(" (")[0]), rigs.primitive(), is_hidden=name in hidden
        )
        for name in names
    ]
    return Model("knight", nodes, parts)


def in_a_row(xs, name_of):
    nodes = [Node(name_of(n), translation=(x, 0, 0)) for n, x in enumerate(xs)]
    return Model(
        "row", nodes, [Part(node.name, n, rigs.primitive()) for n, node in enumerate(nodes)]
    )


def originals(finest, coarse):
    lod = Lod([finest, coarse], [15])
    return [lod.original_parts(1, part) for part in range(len(coarse.parts))]


def far_parts(gl, scene):
    return gl.draw(scene, FAR).triangles // 12


@pytest.mark.parametrize(
    ("finest", "coarse", "expected"),
    [
        (["body", "sword"], ["sword", "body"], [(1,), (0,)]),
        (["body_LOD0", "sword_LOD0"], ["sword_LOD1", "body_LOD1"], [(1,), (0,)]),
        (["body", "sword"], ["sword.lod2"], [(1,)]),
        (["bolt_LOD0", "bolt_LOD0.001"], ["bolt_LOD1.001"], [(1,)]),
        (["a_LOD0 (skin_LOD0)", "a_LOD0 (eyes_LOD0)"], ["a_LOD1 (eyes_LOD1)"], [(1,)]),
        (["body (skin)", "body (eyes)", "sword"], ["body_LOD1"], [(0, 1)]),
        (["body"], ["body (skin)", "body (eyes)"], [(0,), (0,)]),
        (["door_LOD0", "door_LOD1"], ["door_LOD1"], [(1,)]),
        (["big_lodge", "big"], ["big_lodge"], [(0,)]),
        (["body", "sword"], ["merged"], [()]),
    ],
)
def test_parts_go_by_name_apart_from_level_marks(finest, coarse, expected):
    assert originals(model_of(*finest), model_of(*coarse)) == expected
    assert originals(model_of(*finest), packed(model_of(*coarse))) == expected


def test_a_level_that_is_modelled_somewhere_else_still_goes_by_name():
    finest = model_of("body (skin)", "body (eyes)", "sword")
    assert originals(finest, model_of("sword_LOD1", "body_LOD1", xs=(5, 5))) == [(2,), (0, 1)]


def test_parts_without_names_go_by_their_nodes_and_not_by_number():
    finest, coarse = (in_a_row(xs, numbered_name) for xs in ((-2, 0, 2), (2, -2)))
    assert originals(finest, coarse) == [(2,), (0,)]


def house(*meshes, name="house"):
    """One node's primitives, each with its ending and the places of the cubes that it joins."""
    parts = []
    for number, (ending, xs) in enumerate(meshes):
        vertices = np.concatenate([rigs.CUBE + (x, 0, 0) for x in xs])
        indices = np.concatenate([np.ravel(rigs.CUBE_INDICES) + 8 * n for n in range(len(xs))])
        parts.append(Part(name + ending, 0, rigs.primitive(vertices, indices), 0, number))
    return Model("house", [Node(name)], parts)


@pytest.mark.parametrize("name", ["door", "door_LOD1", numbered_name(0)])
def test_a_merged_mesh_that_keeps_one_name_stands_for_all_that_it_took_in(name):
    finest = model_of("door", "walls", "roof", "flag", xs=(0, -3, 3, 9))
    if name == numbered_name(0):
        finest = without_names(finest)
    assert originals(finest, house(("", (0, -3, 3)), name=name)) == [(0, 1, 2)]


def test_a_wrong_guess_does_not_keep_a_merged_part_from_the_mesh_that_has_it():
    finest = house((" (oak)", [2]), (".1", [5]), (".2", [-3]))
    coarse = house((" (oak)", [2, 5]), (".1", [-3]), (".2", [-9]))
    assert originals(finest, coarse) == [(0, 1), (2,), ()]


def test_a_coarse_part_that_is_merely_larger_takes_in_nothing():
    finest = model_of("helmet", "gem", xs=(0, 0.01))
    assert originals(finest, house(("", (-0.3, 0.3)), name="helmet")) == [(0,)]


@pytest.mark.parametrize(
    ("coarse", "expected"),
    [
        ([(".0", [-3]), (".1", [0]), (".2", [3])], [(0,), (1,), (2,)]),
        ([(".0", [3]), (".1", [0]), (".2", [-3])], [(2,), (1,), (0,)]),
        ([(".0", [-3, 0]), (".1", [3])], [(0, 1, 2), (0, 1, 2)]),
    ],
    ids=["kept", "reordered", "merged"],
)
def test_the_numbers_of_primitives_are_not_trusted(coarse, expected):
    finest = house((".0", [-3]), (".1", [0]), (".2", [3]))
    assert originals(finest, house(*coarse)) == expected


def test_the_primitives_of_a_nameless_mesh_are_told_apart():
    def model(node, *endings):
        nodes = [Node(numbered_name(n), translation=(n - node, 0, 0)) for n in range(2)]
        parts = [Part(numbered_name(node) + each, node, rigs.primitive()) for each in endings]
        return Model("nameless", nodes, parts)

    assert originals(model(0, ".0", ".1"), model(1, ".0", ".1")) == [(0,), (1,)]
    assert originals(model(0, " (skin)", " (eyes)"), model(1, "")) == [(0, 1)]


@pytest.mark.parametrize(("coarse_xs", "left"), [((-2, 0, 2), 2), ((-3, 1, 3), 3)])
def test_hiding_one_of_several_namesakes_leaves_the_others(gl, coarse_xs, left):
    scene, levels = Scene(), [in_a_row(xs, lambda _: "bolt") for xs in ((-2, 0, 2), coarse_xs)]
    thing = scene.add(Lod(levels, [15]))
    thing.hide_part(1)
    assert far_parts(gl, scene) == left


def test_a_part_that_stands_for_several_is_hidden_only_with_them_all(gl):
    finest, scene = model_of("body_LOD0 (skin)", "body_LOD0 (eyes)", "sword_LOD0"), Scene()
    thing = scene.add(Lod([finest, model_of("body_LOD1", "sword_LOD1")], [15]))
    for hidden, left in ([0], 2), ([0, 1], 1), ([1, 2], 1):
        thing.hidden_parts = hidden
        assert far_parts(gl, scene) == left


def test_what_a_coarse_file_hides_stays_hidden_when_another_part_is(gl):
    finest, scene = model_of("body", "sword", "cape", "hat", hidden=["hat"]), Scene()
    names = "body", "sword", "cape", "hat", "collider"
    thing = scene.add(Lod([finest, model_of(*names, hidden=names[2:])], [15]))
    assert far_parts(gl, scene) == 2
    thing.hide_part("sword")
    assert far_parts(gl, scene) == 1
    thing.hide_part("hat", False)
    assert far_parts(gl, scene) == 2


def test_what_the_finest_file_hides_is_hidden_in_every_level(gl):
    scene = Scene()
    scene.add(Lod([model_of("body", "hat", hidden=["hat"]), model_of("body", "hat")], [15]))
    assert far_parts(gl, scene) == 1


def test_a_part_on_a_nameless_child_is_hidden_by_its_old_name(gl):
    nodes = [Node("helmet"), Node("shield")]
    finest = Model(
        "knight", nodes, [Part(n.name, i, rigs.primitive()) for i, n in enumerate(nodes)]
    )
    scene = Scene()
    scene.add(Lod([finest, packed(finest)], [1]), compose((0, 0, -9))).hide_part("helmet")
    assert gl.draw(scene, Camera.perspective((0, 0, 0), (0, 0, -1))).triangles == 12


def test_hiding_one_of_several_skinned_parts_leaves_the_mesh_that_they_were_merged_into(gl):
    cube, (part,) = rigs.skinned_cube(), rigs.skinned_cube().parts
    finest = Model("two", cube.nodes, [part, replace(part, name="arm")])
    scene = Scene()
    scene.add(Lod([finest, packed(cube)], [1]), compose((0, 0, -9))).hide_part("cube")
    assert gl.draw(scene, Camera.perspective((0, 0, 0), (0, 0, -1))).triangles == 12


@pytest.mark.parametrize("options", [{}, {"hysteresis": 0.1}])
@pytest.mark.parametrize(
    "coarse",
    [model_of("body_LOD1"), model_of("body", "sword", "merged", hidden=["sword"])],
    ids=["dropped", "hidden by its file"],
)
def test_a_part_that_its_level_lacks_is_not_said_to_be_drawn(coarse, options):
    scene = Scene()
    knight = scene.add(Lod([model_of("body", "sword", xs=(0, 2)), coarse], [15], **options))
    assert scene.cull(NEAR).explain(knight, "sword").is_drawn

    visibility = scene.cull(FAR)
    scene.cull(NEAR)
    assert [visibility.is_visible(knight, part) for part in (None, 0, 1)] == [True, True, False]
    why = visibility.explain(knight, "sword")
    assert (why.verdict, why.hidden_by) == (Verdict.HIDDEN, "not in its level")
    assert str(why) == (
        "Not drawn: its level shows nothing in this part's place. "
        "It has level 1, since it is 29.50 m away."
    )
    away = scene.cull(Camera.perspective((0, 0, 30), (0, 0, 99)))
    assert away.explain(knight, "sword").verdict is Verdict.OUTSIDE


@pytest.mark.parametrize("coarse", [model_of("body", "gear"), rigs.cube_mesh()])
def test_a_part_that_may_be_in_an_unknown_mesh_counts_as_drawn(coarse):
    scene = Scene()
    knight = scene.add(Lod([model_of("body", "sword", xs=(0, 2)), coarse], [15]))
    assert scene.cull(FAR).explain(knight, "sword").is_drawn


@pytest.mark.parametrize(("color", "is_drawn"), [((0.8, 0.8, 0.8), True), ((1, 0, 0), False)])
def test_a_part_inside_another_of_its_material_may_have_been_merged(gl, color, is_drawn):
    finest, scene = model_of("helmet", "gem", "body", xs=(0, 0.1, 2)), Scene()
    helmet, gem, body = finest.parts
    gem = replace(gem, primitive=replace(gem.primitive, material=Material(color)))
    finest = Model("knight", finest.nodes, [helmet, gem, body])
    knight = scene.add(Lod([finest, model_of("helmet", "body", xs=(0, 2))], [15]))
    assert scene.cull(FAR).is_visible(knight, "gem") == is_drawn
    knight.hide_part("helmet")
    assert far_parts(gl, scene) == 1


def test_a_part_of_a_crowd_is_visible_if_any_instances_level_shows_it():
    scene, lod = Scene(), Lod([model_of("body", "sword", xs=(0, 2)), model_of("body")], [15])
    scene.add(lod)
    crowd = scene.add_many(lod, compose([(0, 0, -40), (2, 0, 0), (0, 0, -50)]))
    assert [scene.cull(each).is_visible(crowd, "sword") for each in (NEAR, FAR)] == [True, False]
    crowd[1].hide_part("sword")
    assert [scene.cull(NEAR).is_visible(crowd, part) for part in (0, 1)] == [True, False]


def test_a_picked_part_can_be_hidden(gl):
    levels = [model_of("body", "sword", xs=(0, 2)), model_of("sword_LOD1", "body_LOD1", xs=(2, 0))]
    scene, lod = Scene(), Lod(levels, [15])
    knight, middle = scene.add(lod), [length / 2 for length in gl.size]
    hit = gl.pick(scene, FAR, *middle)
    knight.hidden_parts = lod.original_parts(hit.level, hit.part)
    assert (hit.part, knight.hidden_parts, gl.pick(scene, FAR, *middle)) == (1, {0}, None)


@pytest.mark.parametrize(
    ("level", "part", "words"),
    [
        (1, 0, "no model at level 1"),
        (-1, 0, "no model at level -1"),
        (3, 0, "no model at level 3"),
        (2, "sword", "has no part 'sword'; its parts are 0 'body'"),
    ],
)
def test_asking_for_the_originals_of_a_part_that_is_not_there(level, part, words):
    lod = Lod([model_of("body", "sword"), rigs.cube_mesh(), model_of("body")], [15, 30])
    with pytest.raises(ValueError, match=words):
        lod.original_parts(level, part)
