import numpy as np
import pytest
from numpy.testing import assert_array_equal

from kernellab import plots


def test_each_case_gets_a_titled_panel_with_its_own_arguments():
    cases = {"up": ([0, 1], [2, 3]), "down": ([0, 1], [5, 4])}
    axes = plots.side_by_side(plots.function_graphs, cases, labels=("t", "f")).axes
    assert [(ax.get_title(), ax.get_xlabel()) for ax in axes] == [("up", "t"), ("down", "t")]
    assert [list(ax.lines[0].get_ydata()) for ax in axes] == [[2, 3], [5, 4]]


def test_a_case_that_is_no_tuple_is_one_argument():
    (ax,) = plots.side_by_side(plots.gram_matrix, {"K": [[2, 1], [1, 2]]}).axes
    assert_array_equal(ax.images[0].get_array(), [[2, 1], [1, 2]])


def test_no_cases_are_refused():
    with pytest.raises(ValueError, match="no case"):
        plots.side_by_side(plots.gram_matrix, {})


def test_the_columns_of_a_matrix_are_curves_without_a_legend():
    values = np.arange(1, 7).reshape(3, 2)
    (ax,) = plots.function_graphs([0, 1, 2], values).axes
    assert_array_equal([line.get_ydata() for line in ax.lines], values.T)
    assert ax.get_legend() is None


def test_named_curves_differ_in_dashes_and_share_the_legend_with_marks():
    (ax,) = plots.function_graphs([1, 9], {"f": [1, 2], "g": [3, 4]}, marks={"here": 5}).axes
    f, g, mark = ax.lines
    assert f.get_linestyle() != g.get_linestyle()
    assert list(mark.get_xdata()) == [5, 5]
    assert [text.get_text() for text in ax.get_legend().texts] == ["f", "g", "here"]


@pytest.mark.parametrize(
    ("log", "scales"), [("", ("linear",) * 2), ("x", ("log", "linear")), ("xy", ("log",) * 2)]
)
def test_log_names_the_logarithmic_axes(log, scales):
    (ax,) = plots.function_graphs([1, 10], [1, 100], log=log).axes
    assert (ax.get_xscale(), ax.get_yscale()) == scales


def test_a_curve_that_changes_sign_gets_a_line_at_zero():
    (ax,) = plots.function_graphs([0, 1], [-1, 1]).axes
    assert list(ax.lines[-1].get_ydata()) == [0, 0]
