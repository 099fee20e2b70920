import numpy as np

import kernellab as kl
from kernellab import plots


def lines_of(fig):
    return {line.get_label(): line.get_xydata().tolist() for line in fig.axes[0].lines}


def test_the_curve_is_the_level_plus_the_bumps():
    lines = lines_of(plots.sum_of_bumps([[0]], [7], [[0], [1]], np.array([[1, 2], [3, -4]]), 10))
    assert lines["_fit"] == [[0, 13], [1, 9]]
    assert lines["_measurements"] == [[0, 7]]


def test_a_wild_forecast_does_not_stretch_the_window():
    fig = plots.forecast([1, 2, 3, 4], [0, 5, 6, 7], 3, {"wild": [0, 5, 1e3, 1e6]}, since=2)
    assert lines_of(fig)["wild"] == [[2, 5], [3, 1e3], [4, 1e6]]
    assert fig.axes[0].get_ylim() == (4.5, 7.5)
    assert fig.axes[0].patches[0].get_x() == 3


def test_on_a_regressors_surface_higher_measurements_are_darker():
    X, y = [[0, 0], [1, 1], [2, 0]], [5, -1, 2]
    (ax,) = plots.decision_surface(kl.KernelRidge().fit(X, y), X, y).axes
    (dots,) = (each for each in ax.collections if each.get_gid() == "measurements")
    assert dots.get_facecolors().sum(axis=1).argsort().tolist() == [0, 2, 1]
