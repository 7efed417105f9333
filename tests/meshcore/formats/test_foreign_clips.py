"""Clips that are kept in another file than the character."""

import numpy as np
import pytest

from meshcore import ModelError
from meshcore.model.foreign_clips import with_clips
from tests.support.gltf import Gltf
from tests.support.rigs import CUBE, turn

JOINTS = ("Hips", "Upper Leg.L", "Foot")
UPRIGHT = turn((1, 0, 0), 90)


def character(*, names=JOINTS, unit=1.0, z_down=False, size=1.0, mesh=True, clip=None):
    """One leg, the same in metres however its file stores it, and a clip that kicks it."""
    gltf = Gltf()
    holder = {"scale": [unit * size] * 3} | ({"rotation": UPRIGHT} if z_down else {})
    top = gltf.node(name="Armature", **holder) if unit * size != 1 or z_down else None

    def position(x, y, z):
        return np.array((x, z, -y) if z_down else (x, y, z)) / unit

    def lean(degrees):
        return turn((1, 0, 0), degrees - 90 * z_down)

    hips = gltf.node(top, name=names[0], translation=position(0, 1, 0), rotation=lean(0))
    leg = gltf.node(hips, name=names[1], translation=np.array([0.1, -0.4, 0]) / unit)
    foot = gltf.node(leg, name=names[2], translation=np.array([0, -0.5, 0]) / unit)
    if mesh:
        cube = gltf.primitive(CUBE / unit, range(6), JOINTS_0=[2, 0, 0, 0], WEIGHTS_0=[1, 0, 0, 0])
        gltf.show(cube, name="Body", skin=gltf.skin([hips, leg, foot]))
    if clip:
        gltf.animation(
            clip,
            (hips, "translation", [0, 1], [position(0, 1, 0), position(1, 2, 3)]),
            (hips, "rotation", [0, 1], [lean(0), lean(40)]),
            (hips, "scale", [0, 1], [[1, 1, 1], [1, 2, 1]]),
            (leg, "rotation", [0, 1], [turn((0, 0, 1), 0), turn((0, 0, 1), 80)]),
            (foot, "translation", [0, 1], np.array([[0, -0.5, 0], [0, -0.7, 0]]) / unit),
        )
    return gltf


def kick(**options):
    return character(**{"mesh": False, "clip": "kick"} | options)


def assert_kicks(model, load, size=1.0):
    whole = load(character(clip="kick"), "whole.glb")
    for time in (0, 0.3, 1):
        expected = whole.pose("kick", time).vertices(0) * size
        np.testing.assert_allclose(model.pose("kick", time).vertices(0), expected, atol=1e-5)


STORAGES = [{}, {"unit": 0.01}, {"unit": 100.0}, {"z_down": True}, {"unit": 0.01, "z_down": True}]


@pytest.mark.parametrize("clips", STORAGES, ids=str)
@pytest.mark.parametrize("hero", STORAGES, ids=str)
def test_a_clip_moves_the_same_metres_whatever_units_and_axes_the_files_use(load, hero, clips):
    model = with_clips(load(character(**hero)), load(kick(**clips), "kick.glb"))
    assert_kicks(model, load)
    assert model.warnings == ()


def test_a_character_that_was_scaled_on_purpose_stays_so(load):
    assert_kicks(with_clips(load(character(size=3)), load(kick(), "kick.glb")), load, size=3)


def test_centimetres_that_were_stored_as_metres_are_converted(load):
    clips = load(kick(unit=0.01, size=100), "kick.glb")
    assert_kicks(with_clips(load(character()), clips), load)


@pytest.mark.parametrize("prefix", ["mixamorig:", "mixamorig", "mixamorig7_", "rig|a:b:"])
@pytest.mark.parametrize("on_the_model", [False, True])
def test_prefixes_are_seen_through(load, prefix, on_the_model):
    names = [[prefix + name for name in JOINTS], JOINTS]
    ours, theirs = names if on_the_model else names[::-1]
    assert_kicks(with_clips(load(character(names=ours)), load(kick(names=theirs), "k.glb")), load)


def test_case_and_separators_are_seen_through(load):
    clips = load(kick(names=("hips", "Upper_Leg_L", "FOOT")), "kick.glb")
    assert_kicks(with_clips(load(character()), clips), load)


def test_a_name_map_goes_before_equal_names(load):
    clips = load(kick(names=("Foot", "Upper Leg.L", "paw")), "kick.glb")
    names = {"Foot": "Hips", "paw": "Foot", "in another file": "Body"}
    assert_kicks(with_clips(load(character()), clips, names), load)


def test_a_name_map_that_names_no_node_of_the_model_is_refused(load):
    with pytest.raises(ModelError, match=r"maps 'Hips' to 'pelvis', but model\.glb has no such"):
        with_clips(load(character()), load(kick(), "kick.glb"), {"Hips": "pelvis"})


def test_unmatched_tracks_are_warned_of(load):
    hero, clips = load(character()), load(kick(names=(*JOINTS[:2], "Tail")), "kick.glb")
    (warning,) = with_clips(hero, clips).warnings
    assert "kick.glb" in warning
    assert "'Tail'" in warning


def test_clips_that_match_nothing_are_refused(load):
    hero, clips = load(character()), load(kick(names="abc"), "kick.glb")
    with pytest.raises(ModelError, match=r"no track of kick\.glb .* 'a', 'b', 'c', .* 'Hips'"):
        with_clips(hero, clips)


def test_a_file_without_clips_is_refused(load):
    with pytest.raises(ModelError, match=r"still\.glb has no clips"):
        with_clips(load(character()), load(character(), "still.glb"))


def test_nodes_without_names_match_only_in_the_same_hierarchy(load):
    nameless = ("", "", "")
    hero = load(character(names=nameless))
    same = load(character(names=nameless, clip="kick"), "same.glb")
    assert with_clips(hero, same).warnings == ()
    with pytest.raises(ModelError, match="no track"):
        with_clips(hero, load(kick(names=nameless, unit=2), "other.glb"))


def test_clips_that_would_share_a_name_take_their_files(load):
    model = hero = load(character(clip="idle"))
    for file, name in [
        ("run.glb", "mixamo.com"),
        ("walk.glb", "mixamo.com"),
        ("more/walk.glb", "mixamo.com"),
        ("rest.glb", "idle"),
        ("a.glb", "jump"),
    ]:
        model = with_clips(model, load(kick(clip=name), file))
    assert [clip.name for clip in model.clips] == [
        "idle",
        "run",
        "walk",
        "walk (2)",
        "rest",
        "jump",
    ]
    assert [clip.index for clip in model.origin.foreign_clips] == [1, 2, 3, 4, 5]
    assert len(hero.clips) == 1


def face(*targets):
    gltf = Gltf()
    offsets = {"smile": (1, 0, 0), "blink": (0, 1, 0), "pout": (0, 0, 1)}
    primitive = gltf.primitive(targets=[offsets[name] for name in targets])
    gltf.node(name="Face", mesh=gltf.mesh(primitive, extras={"targetNames": targets}))
    return gltf


def test_morph_targets_are_matched_by_name(load):
    clips = face("blink", "pout", "smile")
    clips.animation("talk", (0, "weights", [0, 1], [[0, 0, 0], [0.25, 1, 0.5]]))
    model = with_clips(load(face("smile", "blink")), load(clips, "talk.glb"))
    assert model.pose("talk", 1).morph_weights("Face").tolist() == [0.5, 0.25]
    assert "'Face.pout'" in model.warnings[0]


def test_morph_weights_play_from_a_file_with_no_mesh(load, gltf):
    gltf.animation("talk", (gltf.node(name="Face"), "weights", [0, 1], [[0, 0], [0.25, 0.5]]))
    model = with_clips(load(face("smile", "blink")), load(gltf, "talk.glb"))
    assert model.pose("talk", 1).morph_weights("Face").tolist() == [0.25, 0.5]


def test_a_mesh_and_a_joint_of_one_name_are_told_apart(load):
    def doll(joint_first):
        gltf = Gltf()
        first, second = gltf.node(name="Head"), gltf.node(name="Head")
        joint, mesh = (first, second) if joint_first else (second, first)
        gltf["nodes"][joint]["children"] = [mesh]
        gltf["nodes"][mesh]["mesh"] = gltf.mesh()
        gltf.animation("nod", (joint, "translation", [0], [[1, 2, 3]]))
        return gltf

    model = with_clips(load(doll(True)), load(doll(False), "nod.glb"))
    assert [track.node for track in model.clips[1].tracks] == [0]
