import numpy as np
import pytest

from kernellab.datasets import make_blobs, make_moons, make_rings, make_xor


@pytest.mark.parametrize("make", [make_blobs, make_moons, make_rings, make_xor])
def test_generators_are_balanced_and_seeded(make):
    X, y = make(50)
    assert X.shape == (50, 2)
    assert np.bincount(y).tolist() == [25, 25]
    np.testing.assert_array_equal(X, make(50)[0])
    assert not np.array_equal(X, make(50, random_state=1)[0])


def test_rings_have_their_radii():
    X, y = make_rings(noise=0, factor=0.3)
    np.testing.assert_allclose(np.linalg.norm(X, axis=1), np.where(y == 1, 0.3, 1))


def test_xor_is_true_where_the_signs_differ():
    X, y = make_xor(noise=0.1)
    np.testing.assert_array_equal(y, (X[:, 0] > 0) ^ (X[:, 1] > 0))


def test_moons_are_half_circles():
    X, y = make_moons(noise=0)
    centres = np.array([(0, 0), (1, 0.5)])
    np.testing.assert_allclose(np.linalg.norm(X - centres[y], axis=1), 1)


def test_blobs_spread_around_their_centres():
    centres = np.array([(0, 0), (5, 0), (0, 5)])
    X, y = make_blobs(3000, centers=centres, noise=0.2)
    assert np.sqrt(np.mean((X - centres[y]) ** 2)) == pytest.approx(0.2, rel=0.05)
