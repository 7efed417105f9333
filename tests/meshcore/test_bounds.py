import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose

from meshcore import Bounds, compose
from meshcore.geometry import boxes
from meshcore.geometry.transforms import checked_transform, checked_transforms, decompose
from tests.support.rigs import turn

coordinates = st.floats(-1e4, 1e4)
point_sets = arrays(float, st.tuples(st.integers(1, 12), st.just(3)), elements=coordinates)
UNIT = Bounds([-1, -1, -1], [1, 1, 1])


@st.composite
def affine_matrices(draw):
    matrix = np.eye(4)
    matrix[:, :3] = draw(arrays(float, (4, 3), elements=st.floats(-100, 100)))
    return matrix


@given(point_sets)
def test_the_box_and_its_sphere_hold_every_point(points):
    box = Bounds.from_vertices(points)
    assert box.contains(points)
    assert np.linalg.norm(points - box.center, axis=1).max() <= box.radius


@given(point_sets, affine_matrices())
def test_a_transformed_box_holds_its_corners_in_exact_arithmetic(points, matrix):
    box = Bounds.from_vertices(points)
    moved = box.transformed(matrix)
    exact = np.vectorize(Fraction)
    corners = exact(box.corners()) @ exact(matrix[:3, :3]) + exact(matrix[3, :3])
    underflow = Fraction(1e-300)
    assert (corners >= exact(moved.min) - underflow).all()
    assert (corners <= exact(moved.max) + underflow).all()
    assert_allclose(moved.min, corners.min(axis=0).astype(float), atol=1e-7)
    assert_allclose(moved.max, corners.max(axis=0).astype(float), atol=1e-7)


@given(point_sets, st.lists(affine_matrices(), min_size=2, max_size=4), st.booleans())
def test_box_rows_transform_like_single_boxes(points, matrices, is_shared):
    box = Bounds.from_vertices(points)
    rows = boxes.from_bounds(box).repeat(1 if is_shared else len(matrices), axis=1)
    moved = boxes.transformed(rows, np.stack(matrices, axis=-1)[:, :3])
    for column, matrix in zip(moved.T, matrices, strict=True):
        assert_allclose(
            boxes.to_bounds(column).corners(), box.transformed(matrix).corners(), atol=1e-6
        )


def test_a_quarter_turn_about_z_takes_x_to_y():
    assert_allclose(compose(rotation=turn([0, 0, 1], 90))[0], [0, 1, 0, 0], atol=1e-15)


@given(st.integers(0, 1000))
def test_decompose_undoes_compose(seed):
    rng = np.random.default_rng(seed)
    scale = rng.uniform(0.1, 3, 3) * rng.choice([-1, 1], 3)
    matrix = compose(rng.normal(size=3), rng.normal(size=4), scale)
    assert_allclose(compose(*decompose(matrix)), matrix, atol=1e-12)


def test_the_empty_box_contains_nothing_and_leaves_a_union_alone():
    empty = Bounds.from_vertices([])
    assert empty.is_empty
    assert not empty.contains((0, 0, 0))
    assert empty.union(UNIT) == UNIT.union(empty) == UNIT
    assert empty.transformed(compose((1, 2, 3))).is_empty
    assert empty.padded(5).is_empty
    assert (empty.radius, empty.diagonal) == (0, 0)


def test_overshoot_is_the_worst_face():
    assert UNIT.overshoot(Bounds([0, -4, 0], [2, 0, 0])) == 3
    assert UNIT.overshoot(Bounds([0, 0, 0], [1, 1, 1])) == 0


def test_a_box_cannot_be_changed_even_after_pickling():
    for box in (UNIT, pickle.loads(pickle.dumps(UNIT))):
        assert box == UNIT
        with pytest.raises(ValueError, match="WRITEABLE"):
            box.min.flags.writeable = True


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Bounds.from_vertices([[0, 0, 0], [0, np.nan, 0]]), "vertex 1 is not finite"),
        (lambda: Bounds.from_vertices([[0, 0]]), r"\(N, 3\)"),
        (lambda: Bounds([1, 0, 0], [0, 0, 0]), "above max"),
        (lambda: UNIT.padded(-1), "only enlarge"),
        (lambda: UNIT.transformed(compose((1, 2, 3)).T), "transpose"),
        (lambda: checked_transform(np.eye(3)), r"\(4, 4\)"),
        (lambda: checked_transform("matrix"), "real numbers"),
    ],
)
def test_bad_input_names_the_fault(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e200])
@pytest.mark.parametrize("place", [(0, 0), (3, 1), (2, 3), (3, 3)])
def test_one_bad_entry_among_many_transforms_is_named(value, place):
    matrices = np.tile(np.eye(4), (9000, 1, 1))
    matrices[8200][place] = value
    with pytest.raises(ValueError, match=rf"transforms\[8200\].*row {place[0]}, column {place[1]}"):
        checked_transforms(matrices)


@pytest.mark.parametrize("index", [0, 4095, 4096, 8959, 8960, 8999])
def test_one_transposed_matrix_among_many_is_named(index):
    matrices = compose(np.ones((9000, 3)))
    matrices[index] = matrices[index].T
    with pytest.raises(ValueError, match=rf"transforms\[{index}\].*transpose"):
        checked_transforms(matrices)
