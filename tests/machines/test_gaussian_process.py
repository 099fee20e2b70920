"""The Gaussian process against scikit-learn's, SciPy's normal density and exact arithmetic."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import multivariate_normal
from sklearn import gaussian_process as peer
from sklearn.datasets import load_diabetes, make_friedman1
from sklearn.gaussian_process import kernels as theirs
from sklearn.preprocessing import scale

import kernellab as kl
from kernellab import GaussianProcessRegressor as Process
from kernellab.solvers.coordinates import continuous_parameters, with_values

random = np.random.default_rng(0)
X, Z = random.normal(size=(40, 2)), random.normal(size=(9, 2))
y = 5 + np.sin(2 * X[:, 0]) + X[:, 1] + 0.2 * random.normal(size=40)
x = np.linspace(0, 6, 25)[:, None]
wave = np.sin(x[:, 0]) + 0.1 * random.normal(size=25)
grid = np.linspace(0, 6, 61)[:, None]


def density(kernel, noise, objects, y):
    covariance = kernel(objects) + noise * np.eye(len(y))
    return multivariate_normal(cov=covariance).logpdf(y - y.mean())


@pytest.mark.parametrize(
    ("kernel", "twin"),
    [
        (kl.RBF() + 5, theirs.RBF() + 5),
        (3 * kl.Matern([1, 2], 2.5), 3 * theirs.Matern([1, 2], nu=2.5)),
        (kl.Linear(), theirs.DotProduct(1e-99)),
        (
            kl.Polynomial(2) * kl.RationalQuadratic(),
            theirs.DotProduct() ** 2 * theirs.RationalQuadratic(),
        ),
    ],
    ids=repr,
)
def test_fixed_parameters_against_scikit_learn(kernel, twin):
    objects = np.vstack([X[:-3], X[:3]]) + 2
    ours = Process(kernel, noise=0.3, learn=False).fit(objects, y)
    other = peer.GaussianProcessRegressor(twin, alpha=0.3, optimizer=None).fit(
        objects, y - y.mean()
    )
    for option in ("return_std", "return_cov"):
        mean, spread = ours.predict(Z, **{option: True})
        expected = other.predict(Z, **{option: True})
        np.testing.assert_allclose(mean, expected[0] + y.mean(), atol=1e-9)
        np.testing.assert_allclose(spread, expected[1], atol=1e-9)
    assert ours.log_marginal_likelihood_ == pytest.approx(other.log_marginal_likelihood_value_)
    assert (repr(ours.kernel_), ours.noise_) == (repr(kernel), 0.3)
    expansion = kernel(Z, objects) @ ours.dual_coef_ + ours.intercept_
    np.testing.assert_allclose(expansion, mean, atol=1e-9)


def test_intervals_include_the_noise_and_samples_do_not():
    process = Process(kl.RBF(), noise=0.3, learn=False).fit(X, y)
    mean, covariance = process.predict(Z, return_cov=True)
    reach = 1.644853627 * np.sqrt(covariance.diagonal() + 0.3)
    np.testing.assert_allclose(process.predict_interval(Z, 0.9), [mean - reach, mean + reach])
    samples = process.sample_y(Z, 40_000)
    np.testing.assert_allclose(samples.mean(axis=1), mean, atol=0.02)
    np.testing.assert_allclose(np.cov(samples), covariance, atol=0.02)


WORDS = ["".join(random.choice(list("abc"), 10)) for _ in y]
COUNTS = np.array([word.count("ab") for word in WORDS]) + 0.3 * random.normal(size=40)


@pytest.mark.parametrize(
    ("kernel", "objects", "y"),
    [
        (kl.RBF([1, 1]), X, y),
        (kl.Matern(), X, y),
        (kl.RBF().on([0]) + 2 * kl.Linear().on([1]) + 1, X, y),
        ((kl.Polynomial(offset=0) * kl.Laplacian([1, 1])).normalized(), X, y),
        (kl.Periodic(6), x, wave),
        (kl.Subsequence(2).normalized(), WORDS, COUNTS),
        (kl.Spectrum(2), WORDS, COUNTS),
        (kl.MeanEmbedding(kl.RBF()), [list(row) for row in X], y),
        (lambda a, b: a @ b, X, y),
        (kl.Spectrum(2).cached().rbf(), WORDS, COUNTS),
        (kl.Matern().cached(), X, y),
        (kl.Sigmoid().clipped(), X, y),
        (kl.NeuralTangent(), X, y),
        (kl.GlobalAlignment(), X, y),
        (kl.Equal(), np.round(X[:, 1]).tolist(), y),
        (kl.TableKernel(), pd.DataFrame({"u": X[:, 0], "high": X[:, 1] > 0}), y),
        (None, sparse.csr_array(np.pad(X, [(0, 0), (0, 300)])), y),
    ],
    ids=lambda value: getattr(value, "__name__", repr(value)[:40]),
)
def test_what_is_learned_is_a_maximum_of_the_normal_density(kernel, objects, y):
    process = Process(kernel).fit(objects, y)
    k, noise = process.kernel_, process.noise_
    top = density(k, noise, objects, y)
    assert process.log_marginal_likelihood_ == pytest.approx(top, abs=1e-6)
    for change in (0.97, 1.03):
        assert density(k, noise * change, objects, y) < top + 1e-3
        assert density(k * change, noise, objects, y) < top
        for name, allowed in continuous_parameters(k).items():
            moved = np.minimum(k.get_params()[name] * change, allowed.high)
            assert density(with_values(k, {name: moved}), noise, objects, y) < top + 1e-3


@pytest.mark.parametrize(
    ("learn", "changed"),
    [
        (["noise"], {"noise"}),
        (["k1__factor"], {"k1__factor"}),
        (["kernel__k1__kernel__sigma"], {"k1__kernel__sigma"}),
        (["sigma", "noise"], {"k1__kernel__sigma", "k2__kernel__sigma", "noise"}),
        (["factor"], {"k1__factor", "k2__factor"}),
        ([], set()),
    ],
)
def test_a_list_learns_only_what_it_names(learn, changed):
    kernel = 2 * kl.RBF() + 3 * kl.Periodic(6)
    process = Process(kernel, learn=learn).fit(x, wave)
    before = kernel.get_params() | {"noise": 0.1}
    after = process.kernel_.get_params() | {"noise": process.noise_}
    names = ["noise", *continuous_parameters(kernel)]
    assert {name for name in names if before[name] != after[name]} == changed
    assert process.log_marginal_likelihood_ >= density(kernel, 0.1, x, wave) - 1e-9


@pytest.mark.parametrize("unit", [1, 1e6])
def test_a_known_noise_is_kept_while_the_rest_is_learned(unit):
    free = Process(kl.RBF()).fit(x, wave * unit)
    known = Process(kl.RBF(), free.noise_, learn=["sigma", "factor"]).fit(x, wave * unit)
    assert known.noise_ == free.noise_
    assert known.log_marginal_likelihood_ == pytest.approx(free.log_marginal_likelihood_, abs=1e-4)


@pytest.mark.parametrize(
    "kernel", [None, kl.RBF(), kl.Matern(), 2 * kl.RBF() + 1 * kl.Linear()], ids=repr
)
@pytest.mark.parametrize(("of_x", "of_y"), [(1e6, 1), (1e-9, 1e-9), (1, 1e9)])
def test_the_curve_is_the_same_in_any_units(kernel, of_x, of_y):
    expected = Process(kernel).fit(x, wave).predict_interval(grid)
    found = Process(kernel).fit(x * of_x, (wave + 1e6) * of_y).predict_interval(grid * of_x)
    np.testing.assert_allclose(np.array(found) / of_y - 1e6, expected, atol=2e-3)
    assert np.abs(np.mean(expected, axis=0) - np.sin(grid[:, 0])).max() < 0.2


@pytest.mark.parametrize(
    "kernel", [kl.Linear().rbf(), kl.MeanEmbedding(kl.RBF()), kl.GlobalAlignment()], ids=repr
)
@pytest.mark.parametrize("unit", [1e-9, 1e6])
def test_any_kernels_width_finds_the_unit(kernel, unit):
    found, expected = (Process(kernel).fit([*x * u], wave).predict([*grid * u]) for u in (unit, 1))
    np.testing.assert_allclose(found, expected, atol=2e-3)


def test_a_period_is_refined_over_many_cycles():
    t = np.random.default_rng(0).uniform(0, 100, (40, 1))
    process = Process(kl.Periodic(1.001)).fit(t, np.sin(2 * np.pi * t[:, 0]) + 0.02 * y)
    assert process.kernel_.kernel.period == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("rows", [15, 40])
def test_by_default_each_column_may_have_its_own_unit(rows):
    units = np.array([1e-7, 1e5])
    found = Process().fit(X[:rows] * units, y[:rows]).predict(Z * units)
    np.testing.assert_allclose(found, Process().fit(X[:rows], y[:rows]).predict(Z), atol=1e-5)


def test_a_fast_wave_is_not_taken_for_noise():
    t = np.random.default_rng(0).uniform(0, 6, (200, 1))
    process = Process().fit(t, np.sin(20 * t[:, 0]) + 0.1 * np.resize(y - y.mean(), 200))
    assert process.score(grid, np.sin(20 * grid[:, 0])) > 0.9


@pytest.mark.parametrize("seed", range(4))
def test_a_curve_along_one_column_is_found_beside_a_line_along_another(seed):
    random = np.random.default_rng(seed)
    table = random.uniform(-1, 1, (270, 8))
    target = np.sin(5 * table[:, 0]) + 2 * table[:, 1] + 0.05 * random.normal(size=270)
    assert Process().fit(table[:70], target[:70]).score(table[70:], target[70:]) > 0.98


def test_useless_columns_seldom_lower_the_likelihood():
    """Infinite widths for them would give the likelihood of the table without them."""
    lower = 0
    for seed in (5, 113, 182, 199, 240):  # on these, L-BFGS-B by itself tends to stop early
        table = np.random.default_rng(seed).uniform(-1.7, 1.7, (50, 5))
        target = table[:, 0] * table[:, 1] + np.cos(table[:, 0])
        few, many = (Process(kl.RBF(np.ones(d))).fit(table[:, :d], target) for d in (2, 5))
        lower += many.log_marginal_likelihood_ < few.log_marginal_likelihood_ - 1
    assert lower <= 1  # with no noise, the last digits can change the search's path


def test_the_prior_lets_a_few_exact_values_be_fitted_exactly():
    table = np.random.default_rng(0).uniform(size=(115, 2))
    bowl = ((table - 0.4) ** 2).sum(axis=1)
    assert Process().fit(table[:15], bowl[:15]).score(table[15:], bowl[15:]) > 0.999


def test_a_first_step_does_not_jump_over_the_peak_of_a_season():
    random = np.random.default_rng(0)
    t = random.permutation(360)[:300]
    series = t / 2 + 3 * np.sin(2 * np.pi * t / 7) + 0.3 * random.normal(size=300)
    assert Process().fit(t[:, None], series).noise_ < 0.3


def concrete():
    data = kl.datasets.load_concrete()
    return np.asarray(data.X), np.asarray(data.y)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "load",
    [
        concrete,
        lambda: load_diabetes(return_X_y=True, scaled=False),
        lambda: make_friedman1(800, noise=1, random_state=0),
    ],
)
def test_on_raw_tables_the_likelihood_is_high_and_the_intervals_cover(load):
    table, target = load()
    train, test = np.split(np.random.default_rng(0).permutation(len(target)), [220])
    process = Process(kl.RBF(np.ones(table.shape[1]))).fit(table[train], target[train])
    for width in (1.0, np.ones(table.shape[1])):
        twin = theirs.ConstantKernel() * theirs.RBF(width) + theirs.WhiteKernel()
        other = peer.GaussianProcessRegressor(twin).fit(scale(table[train]), scale(target[train]))
        reached = other.log_marginal_likelihood_value_ - 220 * np.log(target[train].std())
        assert process.log_marginal_likelihood_ >= reached - 0.05
    low, high = Process().fit(table[train], target[train]).predict_interval(table[test])
    assert 0.9 < np.mean((low < target[test]) & (target[test] < high)) < 0.98


def test_restarts_find_a_period_that_the_start_misses():
    t = np.random.default_rng(0).uniform(0, 9, (40, 1))
    signal = np.sin(2 * np.pi * t[:, 0] / 3) + 0.05 * (y - y.mean())
    once = Process(kl.Periodic(0.7)).fit(t, signal)
    often = [Process(kl.Periodic(0.7), n_restarts=15, random_state=0).fit(t, signal) for _ in "ab"]
    assert often[0].log_marginal_likelihood_ > once.log_marginal_likelihood_ + 20
    assert repr(often[0].kernel_) == repr(often[1].kernel_)


@pytest.mark.parametrize("learn", [True, False])
@pytest.mark.parametrize(
    ("kernel", "objects"),
    [
        (None, X),
        (kl.RBF(), X.tolist()),
        (kl.Spectrum(2), WORDS),
        (kl.Spectrum(2).on("word") + kl.RBF().on("u"), pd.DataFrame({"word": WORDS, "u": X[:, 0]})),
    ],
    ids=["array", "lists", "words", "table"],
)
def test_a_weight_counts_as_copies(kernel, objects, learn):
    weights = np.random.default_rng(0).integers(0, 4, 40)
    rows = np.repeat(np.arange(40), weights)
    copies = objects.iloc[rows] if hasattr(objects, "iloc") else [objects[row] for row in rows]
    weighted = Process(kernel, learn=learn).fit(objects, y, sample_weight=weights)
    repeated = Process(kernel, learn=learn).fit(copies, y[rows])
    np.testing.assert_allclose(
        weighted.predict_interval(objects), repeated.predict_interval(objects), atol=1e-6
    )
    expected = density(weighted.kernel_, weighted.noise_, copies, y[rows])
    assert weighted.log_marginal_likelihood_ == pytest.approx(expected, abs=1e-5)


def test_a_table_pasted_twice_is_not_taken_to_have_no_noise():
    table, target = (each[:150] for each in load_diabetes(return_X_y=True))
    once = Process(kl.Matern()).fit(table, target)
    twice = Process(kl.Matern()).fit(np.tile(table, (2, 1)), np.tile(target, 2))
    np.testing.assert_allclose(twice.predict(table), once.predict(table), atol=0.1)
    assert twice.noise_ == pytest.approx(2 * once.noise_, rel=0.01)


def test_a_stray_value_does_not_hide_its_column():
    stray = np.vstack([X, [999999999, 0]])
    found = Process().fit(stray, np.append(y, y.mean())).predict(Z)
    np.testing.assert_allclose(found, Process().fit(X, y).predict(Z), atol=0.1)


def test_the_noise_alone_can_grow_to_the_size_of_y():
    process = Process(kl.RBF(), learn=["noise"]).fit(X, 1e9 * y)
    assert process.noise_ == pytest.approx(1e18 * y.var(), rel=0.01)


@pytest.mark.parametrize("weight", [1e-9, 1 / 40, 1e6])
def test_equal_weights_of_any_size_give_the_same_curve(weight):
    found = Process().fit(X, y, np.full(40, weight)).predict(Z)
    np.testing.assert_allclose(found, Process().fit(X, y).predict(Z), atol=1e-3)


def test_repeated_measurements_reveal_the_noise():
    t = np.repeat(x[::5], 200, axis=0)
    measured = np.sin(t[:, 0]) + 0.3 * np.random.default_rng(0).normal(size=1000)
    assert Process().fit(t, measured).noise_ == pytest.approx(0.09, rel=0.1)


@pytest.mark.parametrize("learn", [True, False, ["sigma", "factor"]])
def test_zero_noise_interpolates_and_no_variance_is_negative(learn):
    t = np.vstack([grid, grid[:5]])
    process = Process(kl.RBF(), noise=0, learn=learn).fit(t, np.sin(t[:, 0]))
    mean, std = process.predict(np.vstack([t, x]), return_std=True)
    np.testing.assert_allclose(mean, np.sin(np.vstack([t, x])[:, 0]), atol=1e-4)
    assert 0 <= std.min() <= std.max() < 1e-3
    assert process.predict(t, return_cov=True)[1].diagonal().min() >= 0
    assert np.isfinite(process.sample_y(t, 2)).all()


def test_zero_noise_still_learns_the_width():
    process = Process(kl.RBF(1e-3), noise=0, learn=["sigma", "factor"]).fit(x, np.sin(x[:, 0]))
    assert process.noise_ == 0
    np.testing.assert_allclose(process.predict(grid), np.sin(grid[:, 0]), atol=1e-4)


def test_zero_noise_says_why_it_cannot_fit_noisy_data():
    process = Process(kl.RBF(2), noise=0, learn=False)
    with pytest.raises(ValueError, match="same object appears with different values"):
        process.fit([[0], [0], [1]], [1, 2, 3])
    with pytest.raises(kl.PrecisionError, match="larger noise"):
        process.fit(x, wave)


@pytest.mark.parametrize("n", [1, 40])
def test_a_constant_y_is_predicted_exactly(n):
    mean, std = Process().fit(X[:n], np.full(n, 0.1)).predict(Z, return_std=True)
    assert np.all(mean == 0.1)
    assert np.all((std > 0) & (std <= 1))


def test_a_linear_kernel_finds_a_small_column_or_refuses():
    expected = Process(kl.Linear()).fit(X, y).predict(Z)
    found = Process(kl.Linear()).fit(X * [1e4, 1], y).predict(Z * [1e4, 1])
    np.testing.assert_allclose(found, expected, atol=0.1)
    with pytest.raises(kl.PrecisionError, match="Standardise"):
        Process(kl.Linear()).fit(X * [1e9, 1], y)


def test_a_kernel_that_is_invalid_on_new_objects_is_refused():
    K = [[1, 0, 2], [0, 1, 0], [2, 0, 1]]
    process = Process(kl.Precomputed(K), learn=False).fit([0, 1], [0.0, 1.0])
    with pytest.raises(kl.InvalidKernelError):
        process.predict([2], return_std=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise": -1}, "noise must not be negative"),
        ({"n_restarts": 1.5}, "n_restarts must be a whole number"),
        (
            {"kernel": kl.Polynomial(), "noise": 1e-99, "learn": ["scale"]},
            "singular at every start",
        ),
        ({"learn": "sigma"}, "list of names"),
        ({"learn": ["width"]}, r"'width' cannot be learned.*\['noise', 'factor', 'sigma'\]"),
        ({"kernel": kl.Polynomial(), "learn": ["degree"]}, "'degree' cannot be learned"),
        ({"kernel": kl.RBF([1, 2, 3])}, "3 widths, but the vectors have 2 columns"),
    ],
)
def test_bad_parameters_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        Process(**options).fit(X, y)


def test_bad_requests_are_named():
    process = Process().fit(X, y)
    for level in (95, 1, 0):
        with pytest.raises(ValueError, match="level must"):
            process.predict_interval(Z, level)
    for unit in (1e-200, 1e200):
        with pytest.raises(ValueError, match="Rescale y"):
            process.fit(X, y * unit)
    with pytest.raises(ValueError, match="not both"):
        process.predict(Z, return_std=True, return_cov=True)
    with pytest.raises(ValueError, match=r"NaN .* row 7"):
        process.fit(np.where(np.arange(40)[:, None] == 7, np.nan, X), y)
    with pytest.raises(kl.TooLargeError, match="Pass fewer"):
        process.sample_y(np.zeros((200_000, 2)))
    with pytest.raises(kl.TooLargeError, match="320 GB"):
        Process(kl.Linear()).fit(np.arange(200_000.0)[:, None], np.arange(200_000))


def test_memory_stays_under_four_matrices_however_many_parameters(monkeypatch):
    monkeypatch.setattr("kernellab.solvers.learning._MOST_STEPS", 1)
    table, target = make_friedman1(900, 12, noise=1, random_state=0)
    widths = np.ones(12)
    kernel = (2 * kl.RBF(widths) * kl.Matern(widths) + kl.Polynomial()).normalized() + 1
    Process(kernel).fit(table[:20], target[:20])  # compiling takes memory too
    tracemalloc.start()
    Process(kernel).fit(table, target).predict(table, return_std=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 8 * 900**2


def test_a_term_that_large_units_drown_is_refused_unless_it_has_a_factor():
    days = np.arange(120.0)
    times, values = 1.7e9 + 86400 * days[:, None], np.sin(days / 5) + 0.02 * days
    values += 0.1 * np.random.default_rng(0).normal(size=120)
    with pytest.raises(kl.PrecisionError, match="factor to learn"):
        Process(kl.RBF() + kl.Linear()).fit(times, values)
    assert (
        Process(1.0 * kl.RBF() + 1.0 * kl.Linear()).fit(times, values).score(times, values) > 0.95
    )
