import numpy as np
import pytest
from numpy.testing import assert_allclose

import kernellab as kl
from kernellab import plots

X, y = kl.datasets.make_rings(20)


def lift(X):
    return np.column_stack([X, -np.linalg.norm(X, axis=1)])


def boundary(ax):
    (line,) = [line for line in ax.lines if line.get_gid() == "boundary"]
    return line.get_xydata()


def test_a_map_and_its_finished_features_draw_the_same_points_but_only_the_map_a_net():
    axes = plots.feature_clouds({"map": lift, "features": lift(X)}, X, y).axes
    for ax in axes:
        for label in (0, 1):
            assert_allclose(np.transpose(ax.lines[label].get_data_3d()), lift(X)[y == label])
    assert [len(ax.collections) for ax in axes] == [1, 0]


def test_the_level_plane_is_drawn_at_its_height():
    (ax,) = plots.feature_clouds({"lift": lift(X)}, X, y, level=-9).axes
    assert ax.zz_dataLim.intervalx[0] == pytest.approx(-9)


def test_other_than_three_features_are_refused():
    with pytest.raises(ValueError, match="3 features"):
        plots.feature_clouds({"flat": X}, X, y)


def test_a_single_feature_is_drawn_by_class_with_its_cut():
    (ax,) = plots.feature_line([3, 1, 4], [1, 0, 1], level=2).axes
    assert [list(line.get_xdata()) for line in ax.lines[:2]] == [[1], [3, 4]]
    assert_allclose(boundary(ax)[:, 0], 2)


def test_the_boundary_is_where_the_function_changes_sign_and_positive_is_orange():
    (ax,) = plots.sign_regions(lambda Z: lift(Z)[:, 2] + 0.7, X, y).axes
    assert_allclose(np.linalg.norm(boundary(ax), axis=1), 0.7, atol=1e-3)
    (regions,) = ax.collections
    assert np.abs(regions.get_paths()[1].vertices).max() < 0.71
    assert_allclose(regions.get_facecolor()[1, :3], plots.style.tint(plots.style.ORANGE, 0.2))


def test_distances_are_those_of_the_feature_space():
    bands = plots.distance_from_point(kl.RBF(0.3), (0, 0)).axes[0].collections[0]
    assert bands.zmax == pytest.approx(2**0.5)
    radius = np.sqrt(-2 * 0.3**2 * np.log(1 - bands.levels[1] ** 2 / 2))
    assert np.abs(bands.get_paths()[0].vertices).max() == pytest.approx(radius, abs=0.01)


def test_each_name_stands_at_its_point_and_stays_text():
    (ax,) = plots.named_points([[0, 1], [2, 3]], ["sun", "$5"]).axes
    assert [(t.get_text(), *t.xy) for t in ax.texts] == [("sun", 0, 1), (r"\$5", 2, 3)]
