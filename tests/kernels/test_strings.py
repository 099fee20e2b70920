"""String kernels against their definitions, by brute force."""

import itertools
import unicodedata
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer

import kernellab as kl


def spectrum(text, length):
    return Counter(tuple(text[i : i + length]) for i in range(len(text) - length + 1))


def subsequences(text, length, decay):
    features = Counter()
    for places in itertools.combinations(range(len(text)), length):
        features[tuple(text[i] for i in places)] += decay ** (places[-1] - places[0] + 1)
    return features


def positions(text, degree):
    return {
        (i, tuple(text[i : i + n])): (2 * (degree - n + 1) / (degree * (degree + 1))) ** 0.5
        for n in range(1, degree + 1)
        for i in range(len(text) - n + 1)
    }


def gram(features):
    return np.array(
        [[sum(v * b.get(u, 0) for u, v in a.items()) for b in features] for a in features]
    )


@pytest.mark.parametrize(
    "alphabet", ["ab", "ACGT", "aß語😀\0 xyz", ["the", "a", "cat", 7]], ids=ascii
)
@pytest.mark.parametrize("length", [1, 2, 3, 5])
def test_against_the_definitions(alphabet, length):
    random = np.random.default_rng(length)
    texts = [
        [alphabet[i] for i in random.integers(len(alphabet), size=n)]
        for n in random.integers(0, 11, 70)
    ]
    X = ["".join(text) for text in texts] if isinstance(alphabet, str) else texts
    for k, features in [
        (kl.Spectrum(length), [spectrum(text, length) for text in texts]),
        (kl.Subsequence(length, 0.7), [subsequences(text, length, 0.7) for text in texts]),
        (kl.WeightedDegree(length), [positions(text, length) for text in texts]),
    ]:
        expected = gram(features)
        np.testing.assert_allclose(k(X), expected, rtol=1e-12)
        np.testing.assert_allclose(k(X[:3], X), expected[:3], rtol=1e-12)
        np.testing.assert_allclose(k(X[:50], X[50:]), expected[:50, 50:], rtol=1e-12)
        table = k.features(X)
        assert table.columns.is_unique
        np.testing.assert_allclose(table @ table.T, expected, rtol=1e-12)


every_kernel = pytest.mark.parametrize(
    "k", [kl.Spectrum(), kl.Subsequence(), kl.WeightedDegree()], ids=repr
)


@every_kernel
def test_one_text_in_two_encodings(k):
    composed, decomposed = (unicodedata.normalize(form, "née") for form in ("NFC", "NFD"))
    np.testing.assert_allclose(k.normalized()([composed, decomposed]), 1)
    np.testing.assert_allclose(k.normalized()([[composed] * 3], [[decomposed] * 3]), 1)
    np.testing.assert_allclose(k.normalized()([decomposed], [list(composed)]), 1)


@every_kernel
def test_nothing_but_empty_strings(k):
    assert not k([""]).any()
    assert not k(["", ""], ["abcd"]).any()
    assert not k(["abcd"], [""]).any()
    assert k.features([""]).shape == (1, 0)


@pytest.mark.parametrize("dtype", [str, object])
def test_a_column_of_texts_is_not_read_as_single_tokens(dtype):
    assert kl.Spectrum()(np.array([["abcd"], ["bcde"]], dtype)).tolist() == [[2, 1], [1, 2]]


def test_strings_too_short_have_norm_zero():
    np.testing.assert_allclose(kl.Spectrum(3).normalized()(["", "ab", "abab"]), np.diag([0, 0, 1]))


def test_very_long_strings():
    assert kl.Spectrum(3)(["a" * 1_000_000])[0, 0] == 999_998**2
    assert kl.WeightedDegree(1)(["ab" * 100_000], ["a" * 200_000])[0, 0] == pytest.approx(100_000)
    assert kl.Subsequence(2, 1.0)(["a" * 1500])[0, 0] == (1500 * 1499 // 2) ** 2
    with pytest.raises(kl.TooLargeError, match=r"20,000.*Spectrum"):
        kl.Subsequence()(["a" * 1_000_000])


@every_kernel
@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("one string", r"single str.*\[x\]"),
        (np.ones((2, 4)), "strings or lists of tokens"),
        ([1, 2], "row 0 holds the int"),
        ([b"bytes"], "bytes"),
        (pd.DataFrame({"name": ["abc", None]}), "row 1 of column 'name'.*fillna"),
        (pd.DataFrame({"u": ["a"], "v": ["b"]}), r"\.on\(name\)"),
    ],
)
def test_the_wrong_kind_of_object(k, data, message):
    with pytest.raises((TypeError, ValueError), match=message):
        k(data)


def test_features_have_their_names():
    assert kl.Spectrum(3).features(["abcab", "cab"]).to_dict("list") == {
        "abc": [1, 0],
        "bca": [1, 0],
        "cab": [1, 1],
    }
    assert list(kl.Spectrum(2).features([["to", "be", "or"]])) == ["to be", "be or"]
    mixed = 4 * kl.Spectrum(2).normalized().on("name") + kl.Linear().on("age") + 1
    a, b = {"name": "ann", "age": 2}, {"name": "and", "age": 3}
    assert mixed.explain(a, b).to_dict() == pytest.approx({"age": 6, "name: an": 2, "constant": 1})
    with pytest.raises(TypeError, match="no list of named features"):
        kl.RBF().features([[0]])


@pytest.mark.parametrize("n_classes", [2, 3])
def test_feature_weights_are_the_decision(n_classes):
    texts, labels = (
        ["xab", "yab", "zcd", "wcd", "uef", "vef"][: 2 * n_classes],
        list("ppqqrr")[: 2 * n_classes],
    )
    k = kl.Spectrum(2).normalized()
    svm = kl.SVC(k, C=10).fit(texts, labels)
    weights, table = svm.feature_weights(), k.features(texts)
    values = table[weights.index].to_numpy() @ weights.to_numpy() + svm.intercept_
    if n_classes == 2:
        assert (weights.index[0], weights.index[-1]) == ("cd", "ab")
        np.testing.assert_allclose(values, svm.decision_function(texts))
    else:
        assert weights[("p", "r")].idxmin() == "ef"
        np.testing.assert_allclose(values, svm.pairwise_decisions(texts), atol=1e-12)


@pytest.mark.parametrize("length", [1, 4])
def test_many_texts_against_scikit_learns_counts(length):
    texts = [
        "".join(word) for word in np.random.default_rng(0).choice(list("aaabcdefg"), (1100, 9))
    ]
    counts = CountVectorizer(analyzer="char", ngram_range=(length, length)).fit_transform(texts)
    assert np.array_equal(kl.Spectrum(length)(texts), (counts @ counts.T).toarray())
