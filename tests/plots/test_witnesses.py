import pytest
from numpy.testing import assert_allclose

from kernellab import plots


def test_a_matrix_is_drawn_beside_its_own_eigenvalues():
    matrix, spectrum = plots.gram_and_eigenvalues([[1, 2], [2, 1]]).axes
    assert_allclose(matrix.images[0].get_array(), [[1, 2], [2, 1]])
    (negative,) = [line for line in spectrum.lines if line.get_label() == "negative"]
    assert_allclose(negative.get_ydata(), [-1])


def test_weights_are_parted_by_sign_with_areas_in_proportion():
    (ax,) = plots.witness_weights([[0, 0], [1, 0], [2, 1]], [1, -4, 2]).axes
    positive, negative = ax.collections
    assert_allclose(positive.get_offsets(), [[0, 0], [2, 1]])
    assert_allclose(negative.get_offsets(), [[1, 0]])
    assert_allclose(positive.get_sizes() / negative.get_sizes(), [0.25, 0.5])


def test_each_point_needs_a_weight():
    with pytest.raises(ValueError, match="2 points"):
        plots.witness_weights([[0, 0], [1, 1]], [1])
