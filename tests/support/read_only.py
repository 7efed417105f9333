"""Checks that arrays stay read-only, and the two ways in which programs copy objects."""

import copy
import pickle

import pytest

each_way_to_copy = pytest.mark.parametrize(
    "copied",
    [
        copy.deepcopy,
        lambda value: pickle.loads(pickle.dumps(value, 4)),
        lambda value: pickle.loads(pickle.dumps(value, 5)),
    ],
    ids=["deepcopy", "pickle-4", "pickle-5"],
)


def assert_read_only(*arrays):
    for array in arrays:
        assert not array.flags.writeable
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
