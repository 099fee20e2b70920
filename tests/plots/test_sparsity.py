import numpy as np
from numpy.testing import assert_allclose

from kernellab import plots


def test_only_coefficients_that_are_not_zero_get_a_stem_in_the_given_order():
    (ax,) = plots.coefficients({"SVM": np.array([2.0, 0.0, -2.0])}, np.array([9, 5, 1])).axes
    negative, positive = ax.lines[1:]
    assert_allclose(negative.get_xydata(), [[0, -2]])
    assert_allclose(positive.get_xydata(), [[2, 2]])
    assert ax.get_title().startswith("SVM: 2 of 3 ")
