import numpy as np
from numpy.testing import assert_allclose

from kernellab import plots

X = np.array([[-1.0, 0.0], [-3.0, 2.0], [2.0, 0.0], [4.0, -2.0]])
y = np.array([-1.0, -1.0, 1.0, 1.0])


def crossings(ax, gid):
    return sorted(np.nanmean(line.get_xdata()) for line in ax.lines if line.get_gid() == gid)


def test_each_street_ends_at_the_nearest_point():
    left, right = plots.streets(X, y, {"a": ([5, 0], 0), "b": ([1, 0], -1.5)}).axes
    assert_allclose(crossings(left, "margin"), [-1, 1])
    assert_allclose(crossings(right, "margin"), [1, 2])
    assert_allclose(crossings(right, "boundary"), [1.5])


def test_a_line_that_misclassifies_has_no_street():
    (ax,) = plots.streets(X, y, {"bad": ([1, 0], -3)}).axes
    assert crossings(ax, "margin") == []


def test_the_support_vectors_are_circled_and_their_pushes_cancel():
    (ax,) = plots.supported_street(X, y, np.array([-2, 0, 2, 1e-12]) / 9, -1 / 3).axes
    assert_allclose(crossings(ax, "margin"), [-1, 2])
    assert_allclose(ax.lines[-1].get_xydata(), X[[0, 2]])
    pushes = np.array([np.subtract(arrow.xy, arrow.xyann) for arrow in ax.texts])
    assert pushes[0, 0] > 0
    assert_allclose(pushes.sum(axis=0), 0, atol=1e-9)
