import re

import numpy as np
import pandas as pd
import pytest
from sklearn import cluster, decomposition, ensemble, neighbors, svm
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kernellab as kl
from kernellab import labs
from kernellab.kernels.base import describe
from kernellab.labs.controls import C_VALUES

X, y = kl.datasets.make_moons(20)


def test_a_table_comes_back_edited_with_its_names_and_the_original_is_untouched(send):
    table = pd.DataFrame(X * (1000, 1) + (1e6, 0), columns=["mass", "height"])
    original, machine = table.copy(), kl.SVC(kl.RBF(0.5).on("height"), C=7)
    lab = labs.playground(table, pd.Series(np.where(y, "yes", "no")), machine=machine)
    lab.set(click=1)
    send(lab, "add", at=(1e6, 0.25))
    send(lab, "move", 0, (1e6, 0))
    assert np.allclose(lab.X.iloc[[0, -1]], [[1e6, 0], [1e6, 0.25]])
    assert (list(lab.X), lab.y[-1]) == (["mass", "height"], "yes")
    assert table.equals(original)
    assert not hasattr(machine, "classes_")
    lab.close()
    expected = machine.fit(lab.X, lab.y).decision_function(table)
    assert np.allclose(lab.model.decision_function(table), expected)


@pytest.mark.parametrize(
    "kernel",
    [kl.RBF(0.123456789), kl.Polynomial(9), kl.Polynomial(2, 0), kl.Linear() + kl.RBF(), np.dot],
    ids=describe,
)
def test_the_given_kernel_is_the_one_in_use(kernel):
    expected = X @ X.T if kernel is np.dot else kernel(X)
    assert np.allclose(labs.playground(X, y, kernel=kernel).model.kernel_(X), expected, 1e-12)


@pytest.mark.parametrize(
    "machine",
    [
        svm.SVC(),
        svm.OneClassSVM(),
        neighbors.KNeighborsClassifier(3),
        make_pipeline(StandardScaler(), kl.SVC()),
        ensemble.IsolationForest(n_estimators=3),
        cluster.KMeans(3),
        decomposition.PCA(),
        kl.OutlierMachine(),
    ],
    ids=lambda machine: type(machine).__name__,
)
def test_any_machine_is_fitted_and_drawn(machine):
    lab = labs.playground(X, y, machine=machine)
    assert type(lab.model) is type(machine)
    assert lab._panels[0].ax.collections
    assert not lab.messages


def test_a_new_point_copies_the_measurement_of_its_neighbour(send):
    lab = labs.playground(X, X[:, 0] * 3, machine=LinearRegression())
    send(lab, "add", at=X[4] + 0.001)
    assert lab.y[-1] == lab.y[4]


def legend(lab):
    return [text.get_text() for key in lab._panels[0].figure.legends for text in key.get_texts()]


@pytest.mark.parametrize("names", [range(5), ["no", "yes"], [*"abcdefghijklmnopqrst"], ["_a", "b"]])
def test_a_legend_names_each_class_by_its_colour_and_shape(names):
    lab = labs.playground(X, np.resize(names, len(X)))
    assert legend(lab) == list(map(str, names))
    (key,), ax = lab._panels[0].figure.legends, lab._panels[0].ax
    drawn = {line.get_label(): (line.get_color(), line.get_marker()) for line in ax.lines}
    for name, mark in zip(legend(lab), key.legend_handles, strict=True):
        assert drawn[name] == (mark.get_color(), mark.get_marker())
    assert not key.get_window_extent().overlaps(ax.bbox)
    assert all(ax.figure.bbox.contains(*at) for at in key.get_window_extent().corners())
    lab.set(machine="outlier machine")  # which ignores the classes
    assert legend(lab) == []


def test_columns_in_unlike_units_get_advice_that_works():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"age": random.uniform(20, 70, 60), "income": random.normal(5e4, 2e4, 60)})
    older = table["age"] > 45
    lab = labs.playground(table, older)
    lab.set(kernel="RBF")
    (advice,) = lab.messages
    assert "so age has almost no effect" in advice
    assert lab.model.score(table, older) < 0.75
    names = {"X": table}
    exec(advice.partition("first: ")[2], names)
    lab = labs.playground(names["X"], older)
    assert lab.messages == []
    assert lab.model.score(names["X"], older) > 0.9
    assert labs.outliers(table).messages[-1] == advice
    scaled = make_pipeline(StandardScaler(), kl.SVC())
    for machine in (scaled, ensemble.RandomForestClassifier(2)):
        assert labs.playground(table, older, machine=machine).messages == []


def test_without_labels_it_looks_for_outliers():
    assert isinstance(labs.playground(X).model, kl.OutlierMachine)


def test_sliders_reach_nested_parameters():
    machine = kl.SVC(kl.RBF() + kl.Linear())
    lab = labs.playground(X, y, machine=machine, sliders={"kernel__k1__sigma": [0.5, 2]})
    lab.set(kernel__k1__sigma=2)
    assert (lab.model.kernel_.k1.sigma, machine.kernel.k1.sigma) == (2, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"X": np.ones((5, 3))}, "2 coordinates"),
        ({"X": [[0, 1], [np.nan, 1]]}, "NaN"),
        ({"X": X, "y": y[1:]}, "20 points"),
        ({"X": X, "y": ["a", None] * 10}, "missing"),
        ({"X": X, "y": X[:, 0]}, "measurements"),
        ({"y": y}, "no points"),
        ({"X": X, "machine": kl.SVC()}, "pass y"),
        ({"machine": LinearRegression(), "kernel": kl.RBF()}, "no kernel parameter"),
        ({"machine": kl.SVC(), "sliders": {"D": [1]}}, "sliders must name"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        labs.playground(**arguments)


@pytest.mark.parametrize(
    ("machine", "name", "says"),
    [
        (kl.KNeighborsClassifier(), "n_neighbors", "misclassified"),
        (kl.KernelKMeans(), "n_clusters", "Cluster sizes"),
        (kl.SVDD(), "nu", "flagged"),
        (kl.KernelRidge(), "alpha", "RMS error"),
        (kl.KernelPCA(), "sigma", "of the variance"),
        (kl.Nystroem(), "n_components", "landmarks"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_each_of_our_machines_has_a_slider_a_caption_and_a_steady_picture(
    machine, name, says, send
):
    lab, captions = labs.playground(X, y, machine=machine), set()
    for end in (0, -1):
        lab.set(**{name: lab.controls[name].options[end][1]})
        panels = lab._screen.frame["panels"]
        lab.refresh()
        assert lab._screen.frame["panels"] == panels
        assert says in lab.caption
        captions.add(lab.caption)
    assert len(captions) == 2
    with lab.changing():
        for index in range(len(X)):
            send(lab, "move", index, (0, 0))
    assert lab.caption or lab.messages


def test_a_list_of_alphas_is_left_for_the_machine_to_choose_from():
    lab = labs.playground(X, X[:, 0], machine=kl.KernelRidge(alpha=[1e3, 1e-3]))
    assert lab.model.alpha_ == 1e-3


SCATTER = np.random.default_rng(0).uniform(0, 1000, (60, 2))
PRICES = 3e5 + 1e5 * np.sin(SCATTER[:, 0] / 140) + 1e3 * np.cos(np.arange(60))


def test_svr_follows_prices_from_the_start_and_has_a_colour_scale():
    lab = labs.playground(SCATTER, PRICES, machine=kl.SVR())
    assert lab.model.score(SCATTER, PRICES) > 0.7
    assert re.search(r"points: \d\d?,\d{3}\.$", lab.caption)
    shown = [text.get_text() for text in lab._panels[0].ax.texts]
    assert shown == [f"{PRICES.min():,.0f}", f"{PRICES.max():,.0f}"]


def test_a_gaussian_process_shows_what_it_learned():
    lab = labs.playground(SCATTER, PRICES, machine=kl.GaussianProcessRegressor())
    assert f"{lab.model.kernel_.kernel.sigma[0]:.2f} and" in lab.caption
    assert [line.get_gid() for line in lab._panels[0].ax.lines].count("uncertainty") == 2
    lab.set(kernel="RBF")
    assert lab["sigma"] == pytest.approx(lab.model.kernel_.kernel.sigma, rel=0.01)
    lab.reset()
    assert lab["kernel"] == "default"


def test_the_default_kernel_is_the_machines_until_a_width_is_set():
    lab = labs.playground(SCATTER * [1, 1e-5], SCATTER[:, 1] > 500)
    assert repr(lab.model.kernel_) == repr(kl.SVC().fit(lab.X, lab.y).kernel_)
    assert not lab.messages
    lab.set(sigma=30)
    assert repr(lab.model.kernel_) == "RBF(sigma=30.0)"


def test_the_colour_scale_hides_no_point_and_has_a_true_minus_sign():
    ax = labs.playground(X, X[:, 0] - 100, machine=kl.KernelRidge())._panels[0].ax
    layer = {artist.get_gid(): artist.get_zorder() for artist in ax.get_children()}
    assert layer["colour scale"] < layer["measurements"]
    assert [text.get_text()[0] for text in ax.texts] == ["−", "−"]


def test_a_machine_from_elsewhere_with_no_C_starts_at_the_first_stop():
    class Mine(neighbors.NearestCentroid):
        def __init__(self, C=None):
            super().__init__()
            self.C = C

    lab = labs.playground(X, y, machine=Mine())
    assert lab["C"] == C_VALUES[0]
