import math

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import kernellab as kl

random = np.random.default_rng(0)


def log_kappa(a, b, sigma):
    log_g = -cdist(a, b, "sqeuclidean") / (2 * sigma**2)
    return log_g - np.log(2 - np.exp(log_g))


def alignments(n, m):
    if n == 0 and m == 0:
        yield [(0, 0)]
    elif min(n, m) >= 0:
        for before in [(n - 1, m), (n, m - 1), (n - 1, m - 1)]:
            yield from ([*path, (n, m)] for path in alignments(*before))


def log_sum_by_listing(a, b, sigma):
    logs = log_kappa(a, b, sigma)
    paths = alignments(len(a) - 1, len(b) - 1)
    return np.logaddexp.reduce([sum(logs[cell] for cell in path) for path in paths])


def log_sum_by_table(a, b, sigma):
    logs, (n, m) = log_kappa(a, b, sigma), (len(a), len(b))
    M = np.full((n + 1, m + 1), -np.inf)
    M[0, 0] = 0.0
    for diagonal in range(n + m - 1):
        i = np.arange(max(0, diagonal - m + 1), min(diagonal + 1, n))
        j = diagonal - i
        M[i + 1, j + 1] = logs[i, j] + np.logaddexp(np.logaddexp(M[i, j + 1], M[i + 1, j]), M[i, j])
    return M[n, m]


def log_normalised(log_sum, a, b, sigma):
    return log_sum(a, b, sigma) - (log_sum(a, a, sigma) + log_sum(b, b, sigma)) / 2


@pytest.mark.parametrize("channels", [1, 2, 4, 5])
def test_it_is_the_sum_over_all_alignments(channels):
    X = [random.normal(size=(n, channels)) for n in (1, 2, 3, 5)]
    expected = [[log_normalised(log_sum_by_listing, a, b, 1.5) for b in X] for a in X]
    np.testing.assert_allclose(kl.GlobalAlignment(1.5)(X), np.exp(expected), rtol=1e-12)


@pytest.mark.parametrize("sigma", [0.01, 0.5, 50])
def test_logarithms_are_right_for_any_lengths_and_width(sigma):
    X = [random.normal(size=(n, 3)) for n in (1, 7, 8, 9, 17, 64)]
    points = kl.GlobalAlignment(sigma).prepare(X)
    expected = [[log_normalised(log_sum_by_table, a, b, sigma) for b in X] for a in X]
    np.testing.assert_allclose(points.log_block(points[:]), expected, rtol=1e-11, atol=1e-11)


def test_two_thousand_frames_do_not_overflow():
    def log_paths(n, m):  # a Delannoy number, since every κ is 1
        terms = (math.comb(n - 1, k) * math.comb(m - 1, k) * 2**k for k in range(min(n, m)))
        return math.log(sum(terms))

    expected = log_paths(2000, 1900) - (log_paths(2000, 2000) + log_paths(1900, 1900)) / 2
    got = kl.GlobalAlignment().evaluate(np.ones(2000), np.ones(1900))
    assert got == pytest.approx(math.exp(expected), rel=1e-9)


def test_an_alignment_that_starts_badly_is_not_lost():
    a, b = (np.repeat([0.0, 9.0], sizes)[:, None] for sizes in ([550, 50], [50, 550]))
    points = kl.GlobalAlignment().prepare([a, b])
    expected = log_normalised(log_sum_by_table, a, b, 1.0)
    assert points.log_block(points)[0, 1] == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(("unit", "offset"), [(2.0**-600, 0), (2.0**600, 0), (1, 2.0**40)])
def test_units_and_offsets_change_nothing(unit, offset):
    X = random.integers(0, 5, size=(4, 9)).astype(float)
    np.testing.assert_allclose(
        kl.GlobalAlignment(3 * unit)(X * unit + offset), kl.GlobalAlignment(3)(X)
    )


def test_every_container_gives_the_same_values():
    X = [[1, 2, 4], [2, 3], [0, 1, 1]]
    padded = np.array([[1, 2, 4], [2, 3, np.nan], [0, 1, 1]])
    tables = [pd.DataFrame({"volts": x}) for x in X]
    k = kl.GlobalAlignment(2)
    for same in (padded, padded[:, :, None], pd.DataFrame(padded), pd.Series(X), tables):
        assert np.array_equal(k(same), k(X))
    assert np.array_equal(k([pd.Series(x) for x in X], tables), k(X))


def test_channels_are_matched_by_name():
    a, b = (pd.DataFrame(random.normal(size=(4, 2)), columns=["u", "v"]) for _ in range(2))
    k = kl.GlobalAlignment()
    assert k.evaluate(a, b[["v", "u"]]) == k.evaluate(a.to_numpy(), b.to_numpy())
    with pytest.raises(ValueError, match=r"series 1.*\['v'\] missing"):
        k([a, b.rename(columns={"v": "w"})])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ([1, 2, np.nan, 3], "NaN .* in series 3, frame 2"),
        ([1, 2, np.inf], "infinity in series 3, frame 2"),
        ([], "Series 3 is empty"),
        (np.ones((2, 5)), "Series 3 has 5 channels, and earlier ones have 1"),
        (np.ones(20_001), "Series 3 has 20,001 frames"),
        ({1, 2}, "row 3 holds the set"),
        (["a", "b"], "In series 3"),
    ],
)
def test_errors_point_at_the_users_series(bad, message):
    X = [[1, 2], [2, 3], [3], bad]
    with pytest.raises((TypeError, ValueError), match=message):
        kl.SVC(kl.GlobalAlignment()).fit(X, [0, 0, 1, 1], sample_weight=[0, 1, 1, 1])


@pytest.mark.parametrize("sigma", [1e-3, 0.1, 3])
def test_the_order_of_the_two_series_changes_no_digit(sigma):
    X = [random.normal(size=(n, 2)) for n in (1, 5, 40, 450)]
    points = kl.GlobalAlignment(sigma).prepare(X)
    logs = points.log_block(points[:])
    assert np.array_equal(logs, logs.T)
    assert not logs.diagonal().any()


def test_frames_too_far_apart_to_square_have_the_value_zero():
    X = [[1e300, -1e300, 0.0], [0.0, 1.0]]
    assert np.array_equal(kl.GlobalAlignment(1e-5)(X), np.eye(2))
