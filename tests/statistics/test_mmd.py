import pickle
from fractions import Fraction
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, stats
from threadpoolctl import threadpool_limits

import kernellab as kl


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def by_definition(k, X, Y):
    def within(Z):
        return k(Z)[~np.eye(len(Z), dtype=bool)].mean()

    return within(X) + within(Y) - 2 * k(X, Y).mean()


def shared_letters(a, b):
    return len(set(a) & set(b))


VECTORS = np.random.default_rng(1).normal(size=(300, 3)) + 2
WORDS = list(kl.datasets.load_country_names().languages[:12])
KINDS = [
    (kl.RBF(1.5), VECTORS),
    (kl.RBF(300.0), VECTORS),
    (kl.Linear() + kl.Polynomial(), VECTORS),
    (kl.Linear(), VECTORS),
    (kl.NeuralTangent(2), VECTORS[:20]),
    (kl.Spectrum(2).normalized(), WORDS),
    (kl.FunctionKernel(shared_letters), WORDS),
    (kl.Jaccard(), [set(word) for word in WORDS]),
    (kl.WeisfeilerLehman(), kl.datasets.load_mutag().X[:12]),
    (kl.MeanEmbedding(kl.RBF()), np.split(VECTORS[:78], np.cumsum(range(1, 12)))),
    (kl.MeanEmbedding(kl.RBF()), VECTORS.reshape(12, 25, 3)),
    (kl.Precomputed(VECTORS @ VECTORS.T), np.arange(30)),
    (kl.Spectrum(1).on("w") * kl.RBF().on("n"), [{"w": w, "n": len(w)} for w in WORDS]),
    (kl.Spectrum(1).on("w") + kl.RBF().on("n"), pd.DataFrame({"w": WORDS, "n": range(12)})),
    (kl.Spectrum(1), pd.Series(WORDS)),
]


@pytest.mark.parametrize("share", [0.3, 0.6])
@pytest.mark.parametrize(("k", "objects"), KINDS, ids=[repr(k)[:40] for k, _ in KINDS])
def test_statistic_and_witness_are_their_definitions(k, objects, share):
    cut = int(share * len(objects))
    X, Y = objects[:cut], objects[cut:]
    result = kl.mmd_test(X, Y, k, 9)
    assert result.statistic == pytest.approx(by_definition(k, X, Y), rel=1e-6)
    expected = k(objects, X).mean(axis=1) - k(objects, Y).mean(axis=1)
    assert_allclose(result.witness(objects), expected, atol=1e-8 * abs(expected).max())


@pytest.mark.parametrize("m", [3, 4, 5])
@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_ties_count_as_in_exact_arithmetic(m, offset):
    pool = [0, 1, 0, 2, 1, 2, 2, 1]

    def exact(first):
        X, Y = [pool[i] for i in first], [x for i, x in enumerate(pool) if i not in first]
        within = [Fraction(sum(Z) ** 2 - np.dot(Z, Z), len(Z) * (len(Z) - 1)) for Z in (X, Y)]
        return sum(within) - Fraction(2 * sum(X) * sum(Y), len(X) * len(Y))

    values = [exact(first) for first in combinations(range(8), m)]
    points = np.array(pool) + offset
    result = kl.mmd_test(points[:m], points[m:], 0.1 * kl.Linear(), 9999, random_state=0)
    possible = np.array(values, float) / 10
    nearest = possible[abs(result.null_distribution[:, None] - possible).argmin(axis=1)]
    assert_allclose(result.null_distribution, nearest, atol=1e-12)
    assert result.pvalue == (1 + np.sum(nearest >= possible[0])) / 10_000
    assert result.pvalue == pytest.approx(np.mean([v >= values[0] for v in values]), abs=0.02)


@pytest.mark.parametrize(("m", "n", "decimals"), [(15, 15, 9), (4, 30, 9), (25, 10, 0)])
def test_holds_its_level(m, n, decimals, rng):
    pools = rng.exponential(size=(400, m + n)).round(decimals)
    p = np.array([kl.mmd_test(z[:m], z[m:], None, 19, rng).pvalue for z in pools])
    for level in (0.05, 0.25, 0.5):
        low, high = stats.binom.interval(0.999, len(p), level)
        assert low * (decimals > 0) <= np.sum(p <= level) <= high


def test_finds_a_difference_in_spread_to_which_a_t_test_is_blind(rng):
    samples = [(rng.normal(0, 1, 60), rng.normal(0, 2.5, 60)) for _ in range(40)]
    assert sum(kl.mmd_test(x, y, None, 99, rng).pvalue <= 0.05 for x, y in samples) >= 36
    assert sum(stats.ttest_ind(x, y).pvalue <= 0.05 for x, y in samples) <= 6


def test_a_recipe_sees_the_pooled_sample_and_not_its_division(rng):
    Z = rng.normal(size=(400, 2)) * np.linspace(1, 9, 400)[:, None]
    assert repr(kl.mmd_test(Z[:50], Z[50:], None, 1).kernel) == repr(kl.RangeRBF().fitted_to(Z))
    turned = kl.mmd_test(Z[300:], Z[:300], 2 * kl.MedianRBF(3), 1).kernel
    assert turned.kernel.sigma == pytest.approx(3 * kl.RBF.from_data(Z).sigma)


@pytest.mark.parametrize("kernel", [None, kl.Linear()])
@pytest.mark.parametrize(("scale", "offset"), [(1e-120, 0), (1e120, 0), (1, 1.7e9)])
def test_units_do_not_matter(kernel, scale, offset, rng):
    x, y = rng.normal(size=30), rng.normal(0.4, 1, 20)
    moved = kl.mmd_test(scale * x + offset, scale * y + offset, kernel, 199, 0)
    assert moved.pvalue == kl.mmd_test(x, y, kernel, 199, 0).pvalue


def test_works_where_most_distances_are_zero():
    result = kl.mmd_test([0] * 100, [0] * 80 + [1] * 20, random_state=0)
    assert (result.pvalue, result.kernel.sigma) == (0.001, pytest.approx(0.5**0.5))


@pytest.mark.parametrize("kernel", [None, kl.Linear(), kl.Polynomial(3), kl.ArcCosine()])
@pytest.mark.parametrize("last", [0.3, 0.7, 99])
def test_samples_that_every_permutation_leaves_alike_give_one(kernel, last):
    assert kl.mmd_test([0.3] * 20, [0.3] * 19 + [last], kernel, 99).pvalue == 1


def test_the_same_numbers_in_any_container_give_the_same_result(rng):
    X, Y = rng.normal(size=(9, 2)), rng.normal(size=(7, 2))
    A, B = (pd.DataFrame(Z, columns=["u", "v"]) for Z in (X, Y))
    expected = kl.mmd_test(X, Y, None, 19, 0)
    pairs = [(A, B[["v", "u"]]), (A, Y), (X.tolist(), B), (X, Y.tolist()), (sparse.csr_array(X), Y)]
    for pair in [*pairs, (A, B[["v", "u"]].to_dict("records"))]:
        result = kl.mmd_test(*pair, kl.RangeRBF(), 19, 0)
        assert_allclose(result.null_distribution, expected.null_distribution)
        assert_allclose(result.witness(A), expected.witness(X))
    x, y = X[:, 0], Y[:, 0]
    expected = kl.mmd_test(X[:, :1], Y[:, :1]).statistic
    for pair in [(x, y), (A.u, B.u), (A.u, list(y)), (x, Y[:, :1]), (A[["u"]], B.u), (tuple(x), y)]:
        assert kl.mmd_test(*pair, None, 1).statistic == pytest.approx(expected)


def test_a_raw_table_with_gaps_and_categories():
    table = pd.read_csv(kl.datasets.penguins_path())[["Species", "Island", "Sex", "Body Mass (g)"]]
    first = table.Island == "Biscoe"
    rest = table.drop(columns="Island")
    assert kl.mmd_test(rest[first], rest[~first], kl.TableKernel(), 99).pvalue == 0.01
    assert kl.hsic_test(rest, table.Island, kl.TableKernel(), kl.Equal(), 99).pvalue == 0.01


def test_the_result_survives_edits_and_pickling_and_a_seed_fixes_it(rng):
    X, Y = rng.normal(size=(2, 150, 2)).tolist()
    result = kl.mmd_test(X, Y, lambda a, b: a[0] * b[0], random_state=0)
    before = result.witness([[1, 1]])
    X[0][0] = 99
    assert result.witness([[1, 1]]) == before
    first = kl.mmd_test(X, Y, random_state=3)
    with threadpool_limits(2):
        assert_array_equal(kl.mmd_test(X, Y, random_state=3).pvalue, first.pvalue)
    assert_allclose(pickle.loads(pickle.dumps(first)).witness(Y), first.witness(Y))
    assert len(set(first.null_distribution)) == 999


def test_a_kernel_that_links_only_a_few_pairs_still_gives_a_test(rng):
    pools = rng.normal(size=(100, 20))
    p = [kl.mmd_test(z[:10], z[10:], kl.RBF(0.01), 19, rng).pvalue for z in pools]
    assert 0.45 < np.mean(p) < 0.7


@pytest.mark.parametrize("sigma", [1.0, 0.01])
def test_a_kernel_too_narrow_to_compare_anything_is_refused(sigma):
    digits = kl.datasets.load_digits()
    with pytest.raises(kl.PrecisionError, match="wide"):
        kl.mmd_test(digits.X[digits.y == 3], digits.X[digits.y == 8], kl.RBF(sigma))


TABLE = pd.DataFrame({"u": [1.0, 2, 3], "v": [4.0, 5, 6]})


@pytest.mark.parametrize(
    ("arguments", "error", "says"),
    [
        (([1], [2, 3]), ValueError, "X has 1 and Y has 2"),
        (([], [2, 3]), ValueError, "empty"),
        (("cat", ["a", "b"]), TypeError, "single str"),
        ((WORDS, WORDS, kl.RBF()), TypeError, "Spectrum for texts"),
        (([1, 2], ["1", "2"]), TypeError, "vectors of numbers"),
        (([1, 2, 3], [4, np.nan]), ValueError, "NaN.* sample 2, row 1"),
        ((np.ones((3, 2)), np.ones((3, 4))), ValueError, "X has 2 and Y has 4"),
        ((np.ones((3, 4)), np.ones((3, 2, 2))), ValueError, "differ in shape"),
        ((TABLE, np.ones((3, 2, 2))), ValueError, "differ in shape"),
        ((np.ones((3, 4)), TABLE), ValueError, "X has 4 and Y has 2"),
        ((TABLE, TABLE.rename(columns={"u": "U"})), ValueError, r"\['u'\] missing"),
        (([1, 2], [3, 4], "rbf"), TypeError, "kernel must be"),
        (([1, 2], [3, 4], kl.Sigmoid(2, 1)), kl.InvalidKernelError, "not positive"),
        (([1, 2], [3, 4], None, 0), ValueError, "n_permutations must be a whole"),
        (([1, 2], [3, 4], None, 9, "a"), ValueError, "random_state"),
        (([1, 2], [3, 4], None, 10**12), kl.TooLargeError, "fewer permutations"),
        ((range(10**5), range(10**5), kl.Linear()), kl.TooLargeError, "random sample"),
    ],
)
def test_bad_input_is_refused_by_name(arguments, error, says):
    with pytest.raises(error, match=says):
        kl.mmd_test(*arguments)
