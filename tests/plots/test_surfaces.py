import numpy as np
import pandas as pd
import pytest
from sklearn import svm
from sklearn.cluster import DBSCAN, KMeans
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kernellab as kl
from kernellab import plots
from kernellab.plots import style

X, y = kl.datasets.make_moons(60)


def drawn(fig, name):
    lines = [line for line in fig.axes[0].lines if name in (line.get_gid(), line.get_label())]
    at = np.vstack([line.get_xydata() for line in lines])
    return at[np.isfinite(at).all(axis=1)]


def colour_at(fig, point):
    fig.canvas.draw()
    across, up = fig.axes[0].transData.transform(point).astype(int)
    return np.asarray(fig.canvas.buffer_rgba())[-up, across, :3] / 255


def test_boundary_margins_and_sides_of_a_known_svm():
    pair = [[0, 0], [4, 0], [-2, 1]]
    machine = kl.SVC(kl.Linear(), C=100).fit(pair, [0, 1, 0])
    fig = plots.decision_surface(machine, pair, [0, 1, 0], limits=(-3, 7, -4, 4))
    assert np.allclose(drawn(fig, "boundary")[:, 0], 2)
    assert set(drawn(fig, "margin")[:, 0].round(3)) == {0, 4}
    assert drawn(fig, "_support vectors").tolist() == pair[:2]
    assert np.allclose(colour_at(fig, (-2, -2)), style.tint(style.BLUE, 0.3), atol=0.01)
    assert np.allclose(colour_at(fig, (3, -2)), style.tint(style.ORANGE, 0.13), atol=0.01)


@pytest.mark.parametrize("last", [kl.SVC(), svm.SVC()], ids=["ours", "scikit-learn"])
def test_a_pipeline_on_a_table_is_drawn_in_the_tables_units(last):
    table = pd.DataFrame(X * (1000, 1), columns=["mass", "height"])
    machine = make_pipeline(StandardScaler(), last).fit(table, y)
    fig = plots.decision_surface(machine, table, y)
    boundary = pd.DataFrame(drawn(fig, "boundary"), columns=table.columns)
    assert np.abs(machine.decision_function(boundary)).max() < 0.01
    assert np.array_equal(drawn(fig, "_support vectors"), table.iloc[np.sort(last.support_)])


def test_support_vectors_of_scikit_learn_with_one_of_our_kernels():
    machine = svm.SVC(kernel=kl.RBF()).fit(X, y)
    fig = plots.decision_surface(machine, X, y, resolution=20)
    assert np.array_equal(drawn(fig, "_support vectors"), X[machine.support_])


def test_test_points_are_not_taken_for_support_vectors():
    machine = kl.SVC().fit(X, y)
    fig = plots.decision_surface(machine, X[:5] + 0.1, y[:5])
    assert np.array_equal(drawn(fig, "_support vectors"), X[machine.support_])


def test_each_of_three_classes_gets_its_region():
    centres, names = np.array([[0, 0], [4, 0], [2, 4]]), ["b", "c", "a"]
    machine = kl.CentroidClassifier(kl.Linear()).fit(centres, names)
    fig = plots.decision_surface(machine, centres, names, legend=False)
    for centre, index in zip(centres, [1, 2, 0], strict=True):
        assert np.allclose(colour_at(fig, centre + 0.3), style.tint(style.color(index), 0.25), 0.02)


def test_a_linear_outlier_machine_draws_a_circle_and_rings_what_lies_outside():
    fig = plots.decision_surface(kl.OutlierMachine(kl.Linear(), n_sigmas=1).fit(X), X)
    radius = np.sqrt(X.var(axis=0).sum())
    assert np.allclose(np.hypot(*(drawn(fig, "threshold") - X.mean(axis=0)).T), radius, atol=1e-3)
    assert np.array_equal(drawn(fig, "_outliers"), X[np.hypot(*(X - X.mean(axis=0)).T) > radius])


def test_clusters_colour_the_points_and_a_machine_without_a_surface_is_refused():
    machine = KMeans(3, random_state=0).fit(X)
    assert np.array_equal(drawn(plots.decision_surface(machine, X), "2"), X[machine.labels_ == 2])
    with pytest.raises(ValueError, match="cannot judge new points"):
        plots.decision_surface(DBSCAN().fit(X), X)


def test_side_by_side_leaves_no_empty_axes():
    machines = {f"σ = {s}": kl.SVC(kl.RBF(s)).fit(X, y) for s in (0.2, 1, 5)}
    fig = plots.decision_surfaces(machines, X, y, columns=2, resolution=20)
    assert [ax.get_title() for ax in fig.axes] == list(machines)
