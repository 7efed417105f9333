"""The table's quick answers, against reading every slot."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from meshcore import Material
from renderer import Scene
from renderer.api.access import state_of
from renderer.storage.slots import are_equal, distinct, is_ascending
from tests.support.rigs import cube_mesh


@given(st.lists(st.integers(0, 4), min_size=1, max_size=6))
def test_questions_about_slots_have_the_obvious_answers(values):
    slots = np.array(values)
    assert distinct(slots).tolist() == sorted(set(values))
    assert is_ascending(slots) == (values == sorted(set(values)))
    assert are_equal(slots) == (len(set(values)) == 1)


@pytest.mark.parametrize("intruder", [None, "restyled", "freed", "between"])
def test_slots_share_a_style_only_if_every_one_has_it(intruder):
    scene, mesh, transforms = Scene(), cube_mesh(), np.tile(np.eye(4), (3000, 1, 1))
    crowd = scene.add_many(mesh, transforms)
    middle = scene.add(cube_mesh() if intruder == "between" else mesh)
    scene.add_many(mesh, transforms)
    if intruder == "restyled":
        crowd[1500].material = Material((1, 0, 0))
    elif intruder == "freed":
        scene.remove(middle)

    table = state_of(scene).table
    shuffled = np.random.default_rng(0).permutation(6000)
    for slots in (slice(1, 6000), slice(10, 1400), slice(7, 8), shuffled, shuffled[:9]):
        each, found = table.style[slots], table.style_ids(slots)
        assert_array_equal(np.broadcast_to(found, each.shape), each)
        assert (len(found) == 1) == (len(set(each.tolist())) == 1)
