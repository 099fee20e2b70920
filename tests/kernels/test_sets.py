import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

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
