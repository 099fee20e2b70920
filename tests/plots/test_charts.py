from numpy.testing import assert_allclose

from kernellab import plots


def test_curves_differ_by_marker_and_carry_their_names():
    (ax,) = plots.curves([1, 10], {"a": [3, 4], "b": [5, 6]}, "x", "y", logx=True).axes
    a, b = ax.lines
    assert_allclose(b.get_xydata(), [[1, 5], [10, 6]])
    assert a.get_marker() != b.get_marker()
    assert [text.get_text() for text in ax.get_legend().texts] == ["a", "b"]
    assert ax.get_xscale() == "log"


def test_histograms_share_their_bins_and_lose_no_value():
    (ax,) = plots.histograms({"a": [0, 0, 1], "b": [6]}, "x", marks={"limit": 9}, log=True).axes
    a, b = (patch.get_data() for patch in ax.patches)
    assert_allclose(a.edges, b.edges)
    assert (a.values[0], a.values.sum(), b.values[-1]) == (2, 3, 1)
    assert_allclose(ax.lines[0].get_xdata(), 9)
    assert ax.get_xlim()[1] >= 9


def test_a_short_logarithmic_axis_is_labelled_between_the_powers_of_ten():
    (ax,) = plots.curves([0.5, 10], {"a": [3, 4]}, "x", "y", logx=True).axes
    assert {"0.5", "1", "2", "5", "10"} <= {label.get_text() for label in ax.get_xticklabels()}


def test_the_columns_of_a_matrix_are_curves_without_a_legend():
    (ax,) = plots.curves([0, 1, 2], [[1, 2], [3, 4], [5, 6]], "x", "y", logy=True).axes
    assert [list(line.get_ydata()) for line in ax.lines] == [[1, 3, 5], [2, 4, 6]]
    assert ax.get_legend() is None
    assert (ax.get_xscale(), ax.get_yscale()) == ("linear", "log")


def test_long_curves_differ_in_dashes_and_share_the_legend_with_marks():
    series = {"f": range(100), "g": range(1, 101)}
    (ax,) = plots.curves(range(100), series, "x", "y", marks={"here": 5}).axes
    f, g, mark = ax.lines
    assert f.get_linestyle() != g.get_linestyle()
    assert list(mark.get_xdata()) == [5, 5]
    assert [text.get_text() for text in ax.get_legend().texts] == ["f", "g", "here"]


def test_a_curve_that_changes_sign_gets_a_line_at_zero():
    (ax,) = plots.curves([0, 1], [-1, 1], "x", "y").axes
    assert list(ax.lines[-1].get_ydata()) == [0, 0]
