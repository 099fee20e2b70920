"""A lab's picture from few values is the picture from all of them."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree
from sklearn.ensemble import RandomForestClassifier

import kernellab as kl
from kernellab import labs
from kernellab.labs.sampling import sampled
from kernellab.plots import plane
from kernellab.plots.contours import Field


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "machine",
    [
        kl.KNeighborsClassifier(kl.Linear(), 1),
        kl.KNeighborsClassifier(kl.Polynomial(3), 5),
        kl.SVC(kl.RBF(0.02)),
        kl.CentroidClassifier(kl.Laplacian(1.0)),
        kl.KernelKMeans(kl.RBF(1.0), 3, random_state=0),
    ],
    ids=lambda machine: type(machine).__name__,
)
def test_regions_agree_with_a_prediction_at_every_place(machine, seed):
    random = np.random.default_rng(seed)
    at = random.normal(size=(60, 2))
    y = np.array(["a", "bb", "ccc"])[(at + 0.4 * random.normal(size=at.shape) > 0).sum(axis=1)]
    limits = plane.limits_around(at)
    X, Z = at, plane.grid(limits, 200)[2]
    if seed:
        X, Z = (pd.DataFrame(table, columns=["u", "v"]) for table in (X, Z))
    quick, resolution = sampled(machine.fit(X, y), at, limits, 200)
    assert (quick is machine, resolution) == (False, 200)
    assert np.count_nonzero(quick.predict(Z) != machine.predict(Z)) <= 10


def test_a_machine_of_unknown_smoothness_is_asked_at_every_place():
    X, y = kl.datasets.make_moons(20)
    for machine in (RandomForestClassifier(2), kl.SVC(kl.Laplacian()), kl.SVC(kl.Periodic(0.2))):
        assert sampled(machine.fit(X, y), X, plane.limits_around(X), 200) == (machine, 200)


@pytest.mark.parametrize("kernel", [kl.RBF(0.3), kl.RBF(0.5), kl.RBF(2), kl.Polynomial(6)], ids=str)
def test_the_decision_boundary_is_drawn_within_a_pixel(kernel):
    lab = labs.playground(kernel=kernel)
    ax = lab._panels[0].ax
    across, up, Z = plane.grid(lab.points.limits, 600)
    Field(across, up, lab.model.decision_function(Z)).trace(ax, 0, "exact")
    lines = {line.get_gid(): ax.transData.transform(line.get_xydata()) for line in ax.lines}
    drawn, exact = (lines[name][~np.isnan(lines[name][:, 0])] for name in ("boundary", "exact"))
    assert KDTree(exact).query(drawn)[0].max() < 1


@pytest.mark.parametrize("machine", [kl.KernelRidge(kl.RBF(0.5)), kl.SVR()], ids=str)
def test_a_regressors_level_lines_are_drawn_within_a_pixel(machine):
    at = np.random.default_rng(0).uniform(-2, 2, (50, 2))
    limits = plane.limits_around(at)
    steps = sampled(machine.fit(at, np.sin(2 * at[:, 0]) + at[:, 1]), at, limits, 200)[1]
    ax = labs.playground(at)._panels[0].ax
    for resolution in (steps, 600):
        across, up, Z = plane.grid(limits, resolution)
        Field(across, up, machine.predict(Z)).trace(ax, 0.5, "level")
    lines = (ax.transData.transform(line.get_xydata()) for line in ax.lines[-2:])
    drawn, exact = (line[~np.isnan(line[:, 0])] for line in lines)
    assert steps < 100
    assert KDTree(exact).query(drawn)[0].max() < 1
