import copy
import gc
import pickle
import weakref
from functools import cached_property

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from meshcore import Model
from meshcore.animation.clip import Clip, Track
from meshcore.animation.rig import Node
from meshcore.parts.part import Part
from tests.support import rigs

pytestmark = pytest.mark.usefixtures("each_form")

COPIERS = {
    "itself": lambda thing: thing,
    "pickle": lambda thing: pickle.loads(pickle.dumps(thing)),
    "pickle 5": lambda thing: pickle.loads(pickle.dumps(thing, protocol=5)),
    "deepcopy": copy.deepcopy,
    "copy": copy.copy,
}
each_copier = pytest.mark.parametrize("copier", COPIERS.values(), ids=COPIERS)


def changeable(thing, path="", seen=None):
    """The path of every list, dict or writable array that public attributes lead to."""
    seen = {} if seen is None else seen
    if id(thing) in seen:
        return
    seen[id(thing)] = thing
    if isinstance(thing, np.ndarray):
        try:
            thing.flags.writeable = True
        except ValueError:
            return
        yield path
    elif isinstance(thing, list | dict | set):
        yield path
    elif isinstance(thing, tuple):
        for index, item in enumerate(thing):
            yield from changeable(item, f"{path}[{index}]", seen)
    elif type(thing).__module__.startswith("meshcore"):
        for name in dir(thing):
            is_data = isinstance(getattr(type(thing), name, None), property | cached_property)
            if name[0] != "_" and (is_data or not callable(getattr(thing, name))):
                yield from changeable(getattr(thing, name), f"{path}.{name}", seen)


@each_copier
def test_nothing_in_a_model_or_a_pose_can_be_written(copier, character):
    for model in (character, rigs.random_model(4)):
        assert [*changeable(copier(model.pose(0, 0.5)))] == []


@each_copier
def test_a_copy_poses_and_bounds_alike(copier, character):
    pose = character.pose("dash", 0.4).blend(character.pose("puff", 0.3), 0.5)
    twin = copier(pose)
    assert (twin.bounds(), twin.moment) == (pose.bounds(), None)
    assert_array_equal(twin.vertices(0), pose.vertices(0))
    assert twin.blend(twin.model.pose(), 1).bounds().diagonal > 0
    model = copier(character)
    assert (model.name, model.origin) == (character.name, character.origin)
    assert copier(model.pose("dash", 1)).moment == (1, 1)
    assert model.pose("dash", 1).bounds() == character.pose("dash", 1).bounds()


def test_a_pickle_carries_no_caches():
    model = rigs.random_model(0)
    before = len(pickle.dumps(model))
    model.pose(0, 1).bounds()
    model.clip_bounds(0)
    assert len(pickle.dumps(model)) == before


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (lambda m: m, "parts"),
        (lambda m: m, "rest_bounds"),
        (lambda m: m, "anything"),
        (lambda m: m.rig, "rest"),
        (lambda m: m.joint_boxes, "table"),
        (lambda m: m.clips[0], "tracks"),
        (lambda m: m.pose(), "moment"),
        (lambda m: m.pose().batch, "state"),
    ],
)
def test_attributes_cannot_be_set_or_deleted(owner, name):
    thing = owner(rigs.random_model(0))
    with pytest.raises(AttributeError):
        setattr(thing, name, ())
    with pytest.raises(AttributeError):
        delattr(thing, name)


def test_changing_what_a_model_was_made_from_changes_nothing():
    move, values = [1.0, 0, 0], np.array([[0.0, 2, 0]])
    view = values.view()
    view.flags.writeable = False
    tracks = [Track(1, "translation", "STEP", np.zeros(1), view)]
    nodes = [Node("top", translation=move), Node("joint", 0)]
    model = Model("", nodes, [Part("", 1, rigs.primitive())], [Clip("", 1, tracks)])
    move[0], values[:] = 9, 9
    tracks.clear()
    assert copy.deepcopy(model).pose(0).exact_bounds().center.tolist() == [1, 2, 0]


def test_a_model_that_was_posed_is_freed_without_the_cycle_collector():
    gc.disable()
    try:
        model = rigs.random_model(0)
        model.pose(0, 1).bounds()
        reference = weakref.ref(model)
        del model
        assert reference() is None
    finally:
        gc.enable()
