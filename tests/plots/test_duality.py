import numpy as np
import pytest
from numpy.testing import assert_allclose

from kernellab import plots


def curve(ax, label):
    return next(line.get_xydata() for line in ax.lines if line.get_label() == label)


@pytest.mark.parametrize(("limit", "lowest_cost"), [(2, 2), (-1, 0)])
def test_the_dual_peaks_at_the_lowest_allowed_cost(limit, lowest_cost):
    dual = plots.rule_and_price(limit, [1]).axes[1]
    assert curve(dual, "D(α)")[:, 1].max() == pytest.approx(lowest_cost, abs=1e-3)
    assert_allclose(curve(dual, "lowest cost under the rule")[:, 1], lowest_cost)


def test_the_dot_is_at_the_bottom_of_the_bill():
    primal = plots.rule_and_price(2, [0.5]).axes[0]
    bill = curve(primal, "α = 0.5")
    assert_allclose(primal.lines[-1].get_xydata()[0], bill[bill[:, 1].argmin()], atol=0.02)


def test_each_point_is_drawn_at_its_position_and_price():
    X = np.array([[0.0, 0.0], [2.0, 0.0], [5.0, 1.0]])
    fig = plots.kkt_conditions(X, np.array([-1, 1, 1]), np.array([-0.5, 0.5, 0]), -1.0, C=3)
    negative, positive = fig.axes[1].lines[-2:]
    assert_allclose(negative.get_xydata(), [[1, 0.5]])
    assert_allclose(positive.get_xydata(), [[1, 0.5], [4, 0]])
    assert_allclose(fig.axes[1].lines[0].get_xydata()[1:3], [[1, 3], [1, 0]])
