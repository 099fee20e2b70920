"""What chapter 20 says of its lab, and the Gaussian process in the playground."""

import numpy as np

import kernellab as kl
from kernellab import labs

Z = np.linspace(-4, 4, 9)[:, None]


def spread(lab):
    return lab.model.predict(Z, return_std=True)[1]


def test_the_bands_depend_on_where_the_points_are_and_not_on_their_height(send):
    lab = labs.posterior()
    before, mean = spread(lab), lab.model.predict(Z)
    send(lab, "move", 3, (lab.X[3, 0], 2.5))
    np.testing.assert_allclose(spread(lab), before)
    assert np.abs(lab.model.predict(Z) - mean).max() > 0.3
    send(lab, "add", at=(0, 0))
    assert spread(lab)[4] < before[4] / 2


def test_a_wide_kernel_is_confident_and_unlikely_and_learning_beats_any_setting():
    lab = labs.posterior()
    before, height = spread(lab), lab.model.log_marginal_likelihood_
    lab.set(sigma=5)
    assert np.all(spread(lab) < before)
    assert lab.model.log_marginal_likelihood_ < height
    lab.set(learn=True)
    assert lab.model.log_marginal_likelihood_ > height


def test_the_playground_takes_every_kernel_of_its_menu(send):
    X = np.random.default_rng(0).uniform(-2, 2, (40, 2))
    lab = labs.playground(X, np.sin(X).sum(axis=1), machine=kl.GaussianProcessRegressor())
    assert abs(lab.model.predict([[1, 1]])[0] - 2 * np.sin(1)) < 0.01
    send(lab, "add", at=(0, 0))
    for name in ("linear", "polynomial", "Laplacian"):
        lab.set(kernel=name)
        assert "RMS error on the 41 points" in lab.caption
    lab.set(kernel="tanh")
    assert "not positive semi-definite" in lab.messages[0]
