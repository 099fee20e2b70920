"""The labs of chapters 1, 9 and 10 show what their chapters say they do."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

import kernellab as kl
from benchmarks.lab_peers import twin
from kernellab import labs


def drawn(lab, panel, label):
    (line,) = (line for line in lab._panels[panel].ax.lines if line.get_label() == label)
    return line.get_xydata()


def test_the_ring_marks_the_loneliest_point_under_the_weighted_distance():
    lab, ringed = labs.three_tasks(), set()
    for weight in (0.01, 1, 100):
        lab.set(weight=weight)
        stretched = lab.X * (1, weight)
        gaps = np.sort(cdist(stretched, stretched))[:, 1]
        assert np.array_equal(drawn(lab, 2, "_outlier"), lab.X[[gaps.argmax()]])
        assert f"{gaps.max():.2f}" in lab.caption
        ringed.add(gaps.argmax())
    assert len(ringed) == 3


@pytest.mark.parametrize(("C", "steps"), [(0.1, 20), (10, 200)])
def test_smo_finishes_where_libsvm_does(C, steps):
    lab = labs.smo_steps()
    lab.set(C=C, steps=steps)
    peer = SVC(C=C, gamma=0.5 / lab["sigma"] ** 2, tol=1e-8).fit(lab.X, lab.y)
    assert "Finished" in lab.caption
    assert set(np.flatnonzero(lab.beta)) == set(peer.support_)
    assert lab.beta[peer.support_] == pytest.approx(peer.dual_coef_[0], abs=0.01 * C)


def test_each_step_moves_the_pair_that_was_announced():
    lab = labs.smo_steps()
    for step in range(2, 6):
        before, announced = lab.beta, drawn(lab, 0, "_next pair")
        lab.set(steps=step)
        assert sorted(lab.X[lab.beta != before].tolist()) == sorted(announced.tolist())


def test_no_rbf_changes_the_neighbours_but_a_polynomial_does():
    lab = labs.neighbours()
    for sigma in (0.05, 10):
        lab.set(sigma=sigma)
        assert "100%" in lab.caption
    lab.set(kernel="polynomial", degree=6)
    assert "95%" in lab.caption


def test_the_rings_appear_at_middling_widths_only():
    lab = labs.clusters()
    inner = np.hypot(*lab.X.T) < 0.65
    for sigma, found in [(1, False), (0.4, True), (0.1, False)]:
        lab.set(sigma=sigma)
        assert (len(set(lab.model.labels_ == inner)) == 1) == found


def test_the_benchmarks_twins_decide_as_ours_do():
    X, y = kl.datasets.make_rings(100, noise=0.05, factor=0.3)
    clusterer, voter = kl.KernelKMeans(kl.RBF(0.4), 2, 0), kl.KNeighborsClassifier(kl.RBF(0.4))
    assert twin(clusterer).fit(X).inertia_ == pytest.approx(clusterer.fit(X).inertia_)
    assert np.array_equal(twin(voter).fit(X, y).predict(0.6 * X), voter.fit(X, y).predict(0.6 * X))
