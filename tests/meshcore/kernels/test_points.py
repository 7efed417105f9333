import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from meshcore.kernels.points import copy_indices, copy_points, extremes

pytestmark = pytest.mark.usefixtures("each_form")


def assert_read_only(array):
    with pytest.raises(ValueError, match="WRITEABLE"):
        array.flags.writeable = True


def unaligned(array):
    memory = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    memory[:] = array
    return memory


@pytest.mark.parametrize("count", [1, 511, 1024, 4096, 4097, 40_000])
@pytest.mark.parametrize("dtype", ["f4", "f8", "f2", "i2", ">f4"])
@pytest.mark.parametrize("layout", [np.array, np.asfortranarray, lambda a: a[::-1], unaligned])
def test_points_are_copied_and_measured_chunk_by_chunk(count, dtype, layout):
    given = layout(np.random.default_rng(count).normal(5, 100, (count, 3)).astype(dtype))
    points = given.astype(np.float32)
    copy, chunks, corners, is_finite = copy_points(given, 2048)
    runs = np.split(points, range(2048, count, 2048))
    assert_array_equal(copy, points, strict=True)
    assert_array_equal(chunks.transpose(2, 0, 1), [[run.min(0), run.max(0)] for run in runs])
    assert_array_equal(corners, [points.min(axis=0), points.max(axis=0)])
    assert_array_equal(extremes(points), corners)
    assert is_finite
    assert not np.shares_memory(copy, given)
    assert_read_only(copy)
    assert_read_only(corners)


@given(arrays(np.float32, st.tuples(st.integers(1, 70), st.just(3))))
def test_any_floats_give_their_extremes_or_are_reported(points):
    _, _, corners, is_finite = copy_points(points, 1024)
    assert is_finite == np.isfinite(points).all()
    if is_finite:
        assert_array_equal(corners, [points.min(axis=0), points.max(axis=0)])


@pytest.mark.parametrize("value", [np.nan, -np.nan, np.inf, -np.inf, 1e39, -1e39])
@pytest.mark.parametrize("row", [0, 1023, 1024, 5000, 9000])
def test_one_bad_coordinate_is_found_anywhere(value, row):
    points = np.ones((9001, 3))
    points[row, row % 3] = value
    assert not copy_points(points, 2048)[3]


@pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "u4", "i4", "i8", "u8", ">i8", "f8"])
@pytest.mark.parametrize("count", [1, 33, 100_001])
def test_indices_are_copied_with_their_largest(dtype, count):
    indices = np.random.default_rng(count).integers(200, size=2 * count).astype(dtype)[::2]
    copy, largest = copy_indices(indices)
    assert_array_equal(copy, indices.astype(np.uint32), strict=True)
    assert largest == indices.max()
    assert_read_only(copy)


@pytest.mark.parametrize(
    ("value", "dtype"),
    [(-1, "i1"), (-1, "i4"), (-1, "i8"), (2**32, "i8"), (-(2**32), "i8"), (2**32 + 1, "u8")],
)
def test_an_index_that_would_wrap_into_range_is_huge(value, dtype):
    assert copy_indices(np.array([0] * 40 + [value, 1], dtype))[1] >= 2**31
