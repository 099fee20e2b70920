"""Euclidean distances and Gaussians of them: as fast as a matrix product, and still exact.

The recast ‖u − v‖²/2 = ‖u‖²/2 − ⟨u, v⟩ + ‖v‖²/2 has a rounding error in proportion to the norms.
So the points are first centred, and the few values that would still lose digits are computed
again from the differences of the original coordinates.
"""

import numpy as np
from numba import njit

from kernellab.arrays import EPSILON, Floats

#: Centred and scaled vectors, half their squared norms, and the original vectors if any is far.
Cloud = tuple[Floats, ...]

# Up to this half squared norm, the recast is right to about 1e-11.
_FAR = 2e4
_UNDERFLOW = -746.0

_compiled = njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})


def middle(X: Floats) -> Floats:
    """A point amid the data: the median of some rows, which no stray row can drag away."""
    sample = np.sort(X[:: -(-len(X) // 31)], axis=0)
    return sample[len(sample) // 2]


def cloud(X: Floats, origin: Floats, unit: float) -> Cloud:
    """Prepare vectors for the functions below, measured from `origin` in units of `unit`."""
    scaled, halves = np.empty(X.shape), np.empty(len(X))
    any_far = _measure(X, origin, unit, scaled, halves)
    return scaled, halves, X.copy() if any_far else np.empty((len(X), 0))


def gaussian(A: Cloud, B: Cloud, unit: float) -> Floats:
    """exp(−‖a − b‖² / 2 unit²) for each pair."""
    values = A[0] @ B[0].T
    _gaussian_from_dots(values, A[1], B[1], A[2], B[2], unit)
    if A is B:
        np.fill_diagonal(values, 1.0)
    return values


def gaussian_times(A: Cloud, B: Cloud, unit: float, weights: Floats) -> Floats:
    """``gaussian(A, B, unit) @ weights`` in one compiled call, which other threads never delay."""
    columns = np.ascontiguousarray(weights.reshape(len(weights), -1), dtype=np.float64)
    total = np.zeros((len(A[0]), columns.shape[1]))
    _add_gaussian_tiles(
        tuple(map(np.ascontiguousarray, A)),
        tuple(map(np.ascontiguousarray, B)),
        unit,
        columns,
        total,
    )
    return total.reshape(len(total), *weights.shape[1:])


def squared_gaps(A: Cloud, B: Cloud, unit: float) -> Floats:
    """‖a − b‖² / unit² for each pair, each to about ten digits."""
    values = A[0] @ B[0].T
    if A[2].size and B[2].size:
        _gaps_from_dots(values, A[1], B[1], A[2], B[2], unit)
    else:
        _gaps_from_dots(values, A[1], B[1], A[0], B[0], 1.0)
        values[np.isinf(A[1])] = np.inf
        values[:, np.isinf(B[1])] = np.inf
    return values


def squared_gaps_of_vectors(X: Floats, Y: Floats) -> Floats:
    """‖x − y‖² for each pair of rows."""
    origin = middle(Y)
    return squared_gaps((*cloud(X, origin, 1.0)[:2], X), (*cloud(Y, origin, 1.0)[:2], Y), 1.0)


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _squared_norm(u: Floats) -> float:
    total = 0.0
    for k in range(len(u)):
        total += u[k] * u[k]
    return total


@_compiled
def _measure(X: Floats, origin: Floats, unit: float, scaled: Floats, halves: Floats) -> bool:
    any_far = False
    for i in range(len(X)):
        for k in range(X.shape[1]):
            scaled[i, k] = (X[i, k] - origin[k]) / unit
        halves[i] = _squared_norm(scaled[i]) / 2
        any_far |= halves[i] > _FAR
        if halves[i] > 1e300:  # its dot products could overflow, so it does without them
            scaled[i], halves[i] = 0.0, np.inf
    return any_far


@_compiled
def _direct_gap(a: Floats, b: Floats, unit: float) -> float:
    total = 0.0
    for k in range(len(a)):
        total += ((a[k] - b[k]) / unit) ** 2
    return total


@njit(inline="always", fastmath={"contract"})
def _exp_of_negative(x: float) -> float:
    """exp(min(x, 0)) to the last digit or two, in a form that compiles to vector instructions.

    NumPy's exp is ten times slower on values that underflow, and on processors without AVX-512.
    """
    x = x if x < 0.0 else 0.0
    # x = n ln 2 + r. Adding 1.5 · 2⁵² rounds to a whole n and leaves it in the lowest bits.
    shifted = x * 1.4426950408889634 + 6755399441055744.0
    n = shifted - 6755399441055744.0
    r = x - n * 0.6931471803691238 - n * 1.9082149292705877e-10
    tail = 1 / 362880 + r * (1 / 3628800 + r * (1 / 39916800 + r * (1 / 479001600)))
    tail = 1 / 120 + r * (1 / 720 + r * (1 / 5040 + r * (1 / 40320 + r * tail)))
    series = 1.0 + r * (1.0 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * tail))))
    # 2ⁿ is built 2⁶⁴ too large, since it may be too small for an exponent field of its own.
    power = np.int64((np.float64(shifted).view(np.int64) + 1023 + 64) << 52).view(np.float64)
    return series * power * 2.0**-64 if x > _UNDERFLOW else 0.0


@_compiled
def exp_of_negatives(values: Floats) -> None:
    """Replace each of a vector's values, none above zero, by its exponential."""
    for j in range(len(values)):
        values[j] = _exp_of_negative(values[j])


@_compiled
def _gaussian_from_dots(
    values: Floats, half_a: Floats, half_b: Floats, raw_a: Floats, raw_b: Floats, unit: float
) -> None:
    rounding = 4 * EPSILON * (raw_a.shape[1] + 2)
    for i in range(len(half_a)):
        row, half = values[i], half_a[i]
        if half <= _FAR or raw_b.shape[1] == 0:
            for j in range(len(half_b)):
                row[j] = _exp_of_negative(row[j] - (half + half_b[j]))
            continue
        for j in range(len(half_b)):
            both = half + half_b[j]
            row[j] -= both
            if half_b[j] > _FAR and row[j] >= _UNDERFLOW - rounding * both:
                row[j] = -_direct_gap(raw_a[i], raw_b[j], unit) / 2
        exp_of_negatives(row)


@_compiled
def _add_gaussian_tiles(A: Cloud, B: Cloud, unit: float, weights: Floats, total: Floats) -> None:
    (scaled_a, half_a, raw_a), (scaled_b, half_b, raw_b) = A, B
    # BLAS needs large tiles for wide data. Otherwise small ones stay in the nearest cache.
    height, width = (512, 512) if scaled_a.shape[1] > 100 else (128, 512)
    memory = np.empty(min(height, len(half_a)) * min(width, len(half_b)))
    for top in range(0, len(half_a), height):
        rows = slice(top, top + height)
        for left in range(0, len(half_b), width):
            columns = slice(left, left + width)
            n, m = len(half_a[rows]), len(half_b[columns])
            tile = memory[: n * m].reshape(n, m)
            np.dot(scaled_a[rows], scaled_b[columns].T, tile)
            _gaussian_from_dots(
                tile, half_a[rows], half_b[columns], raw_a[rows], raw_b[columns], unit
            )
            if weights.shape[1] == 1:
                sums = np.dot(tile, weights[columns].ravel()).reshape(n, 1)
            else:
                sums = np.dot(tile, weights[columns])
            for i in range(n):
                for k in range(weights.shape[1]):
                    total[top + i, k] += sums[i, k]


@_compiled
def _gaps_from_dots(
    values: Floats, half_a: Floats, half_b: Floats, raw_a: Floats, raw_b: Floats, unit: float
) -> None:
    for i in range(len(half_a)):
        row, half = values[i], half_a[i]
        doubtful = 0
        for j in range(len(half_b)):
            both = half + half_b[j]
            row[j] = 2 * (both - row[j])
            doubtful += row[j] <= 1e-5 * both
        for j in range(len(half_b) if doubtful else 0):
            if row[j] <= 1e-5 * (half + half_b[j]):
                row[j] = _direct_gap(raw_a[i], raw_b[j], unit)
