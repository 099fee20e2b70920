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
