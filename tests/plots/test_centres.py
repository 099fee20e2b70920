import numpy as np
import pytest
from numpy.testing import assert_allclose

from kernellab import plots


def test_the_circles_are_multiples_of_the_root_mean_square_distance():
    (ax,) = plots.sigma_circles([[0, 0], [6, 8]]).axes
    assert_allclose([circle.radius for circle in ax.patches], [5, 10, 15])
    assert_allclose([circle.center for circle in ax.patches], [[3, 4]] * 3)


def test_a_distance_map_has_its_nearest_band_around_the_centre():
    def distance(Z):
        return np.linalg.norm(Z - [3, 1], axis=1)

    ax = plots.distance_maps({"d": distance}, [[0, 0], [4, 4]]).axes[0]
    nearest = ax.collections[0].get_paths()[0]
    assert nearest.contains_point((3, 1))
    assert not nearest.contains_point((1, 3))


def test_the_bisector_is_equally_far_from_both_centroids():
    (ax,) = plots.bisector([[0, 0], [2, 0], [4, 3]], ["a", "a", "b"], names=["p", "q"]).axes
    drawn = {line.get_gid(): line.get_xydata() for line in ax.lines}
    assert_allclose(drawn["centroids"], [[1, 0], [4, 3]])
    first, second = (np.linalg.norm(drawn["boundary"] - c, axis=1) for c in drawn["centroids"])
    assert_allclose(first, second)
    assert ax.get_xlabel() == "p"


def test_a_bisector_keeps_its_right_angle_on_long_thin_data():
    assert plots.bisector([[0, 0], [9, 1]], [0, 1]).axes[0].get_aspect() == 1


def test_a_bisector_needs_two_classes():
    with pytest.raises(ValueError, match="two classes, not 3"):
        plots.bisector(np.eye(3, 2), [0, 1, 2])
