import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

import kernellab as kl

random = np.random.default_rng(0)
CLOUDS = [random.normal(size=(n, 2)) for n in [1, 500, 3, 40, 700, 2]]


def test_jaccard_against_its_definition():
    sets = [
        set(random.integers(40, size=n).tolist()) | {"always"} for n in random.integers(0, 30, 60)
    ]
    expected = np.array([[len(a & b) / len(a | b) for b in sets] for a in sets])
    np.testing.assert_allclose(kl.Jaccard()(sets), expected)
    np.testing.assert_allclose(kl.Jaccard()(sets[:2], sets), expected[:2])


def test_jaccard_of_empty_sets():
    assert np.array_equal(
        kl.Jaccard()([set(), frozenset(), {1}]), [[1, 1, 0], [1, 1, 0], [0, 0, 1]]
    )


def test_mean_embedding_against_its_definition():
    expected = [[np.exp(-cdist(a, b, "sqeuclidean") / 2).mean() for b in CLOUDS] for a in CLOUDS]
    k = kl.MeanEmbedding(kl.RBF())
    np.testing.assert_allclose(k(CLOUDS), expected)
    tables = [pd.DataFrame(cloud, columns=["u", "v"]) for cloud in CLOUDS]
    np.testing.assert_allclose(k(tables, [table[["v", "u"]] for table in tables]), expected)
    np.testing.assert_allclose(k([set(map(tuple, cloud)) for cloud in CLOUDS]), expected)


def test_mean_embedding_of_a_function_and_its_parameters():
    assert kl.MeanEmbedding(lambda a, b: float(a == b))([["x", "y"]], [{"x"}])[0, 0] == 0.5
    k = kl.MeanEmbedding(kl.RBF()).set_params(base__sigma=3.0)
    assert k([[0]], [[3]])[0, 0] == pytest.approx(np.exp(-0.5))


@pytest.mark.parametrize(
    ("k", "data", "message"),
    [
        (kl.Jaccard(), {1, 2}, "single set"),
        (kl.Jaccard(), ["ab"], r"\.on\(set\)"),
        (kl.MeanEmbedding(kl.RBF()), [[1], []], "Set 1 is empty"),
        (kl.MeanEmbedding(kl.RBF()), np.ones((4, 2)), "single set"),
        (kl.MeanEmbedding(kl.RBF()), ["ab"], "compares sets"),
        (kl.MeanEmbedding(kl.RBF()), [np.ones((2, 2)), np.ones((2, 3))], "one length"),
    ],
)
def test_bad_input(k, data, message):
    with pytest.raises((TypeError, ValueError), match=message):
        k(data)


def test_one_text_in_two_encodings_is_one_member():
    assert kl.Jaccard()([{"é", ("é", 1)}], [{"e\u0301", ("e\u0301", 1)}]) == 1


def test_tables_among_arrays_are_matched_by_name():
    table, k = pd.DataFrame(CLOUDS[2], columns=["u", "v"]), kl.MeanEmbedding(kl.Linear())
    np.testing.assert_allclose(k([table, table[["v", "u"]], CLOUDS[2]]), k([CLOUDS[2]] * 3))
    with pytest.raises(ValueError, match=r"\['v'\] missing"):
        k([table, table.rename(columns={"v": "w"})])


@pytest.mark.parametrize("base", [kl.RBF(), kl.MedianRBF(), np.dot])
def test_an_error_names_the_set_and_its_member(base):
    series = [np.ones((19, 2)) for _ in range(5)]
    series[3][2, 1] = np.nan
    with pytest.raises(ValueError, match="set 3, row 2, column 1"):
        kl.KernelPCA(kl.MeanEmbedding(base)).fit(series)


def test_logarithms_of_means_that_underflow():
    points = kl.MeanEmbedding(kl.RBF(1e-3)).prepare(CLOUDS)
    logs = [[-cdist(a, b, "sqeuclidean").ravel() / 2e-6 for b in CLOUDS] for a in CLOUDS]
    expected = [[logsumexp(each) - np.log(len(each)) for each in row] for row in logs]
    np.testing.assert_allclose(points.log_block(points), expected, rtol=1e-6)
