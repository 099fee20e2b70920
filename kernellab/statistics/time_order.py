"""The null distribution of MMD² for two series, whose neighbouring rows depend on each other.

Project a stationary series φ(x₁), …, φ(xₘ) on slow cosines. The results are nearly independent and
normal, and vary as much as √m times the series' mean does. Under the null hypothesis, the scaled
difference between the two means is one more such vector. So any random rotation of all these
vectors is as likely as the one observed, and rotations take the place of permutations.
"""

import numpy as np
import pandas as pd

from kernellab.arrays import Floats, Objects
from kernellab.inputs.collections import select

# The number of cosines, for both series together.
_FEWEST, _MOST = 6, 32


def has_time_index(X: Objects) -> bool:
    """Whether X is a pandas table or Series that is indexed by time."""
    return isinstance(getattr(X, "index", 0), pd.DatetimeIndex | pd.PeriodIndex | pd.TimedeltaIndex)


def in_time_order(X: Objects, by: Objects) -> Objects:
    """X, sorted by the time index of `by` if that has one."""
    return select(X, by.index.argsort(kind="stable")) if has_time_index(by) else X


def rotation_changes(K: Floats, m: int, count: int, seed: int) -> Floats:
    """By how much MMD² changes under each of `count` random rotations.

    K is the Gram matrix of one series of m objects, followed by another.
    """
    n = len(K) - m
    waves = [(j / size, start, size) for start, size in [(0, m), (m, n)] for j in range(1, size)]
    weights = np.zeros((1 + min(_MOST, len(waves)), m + n))
    weights[0] = np.repeat([1 / m, -1 / n], [m, n])
    for row, (frequency, start, size) in zip(weights[1:], sorted(waves), strict=False):
        row[start : start + size] = np.cos(np.pi * frequency * (np.arange(size) + 0.5))
    weights *= (1 / m + 1 / n) ** 0.5 / np.linalg.norm(weights, axis=1, keepdims=True)
    # The Gram matrix of the difference of the means, and then of the projections.
    G = weights @ K @ weights.T
    # Faster cosines add power, but they count only if the series varies clearly more along them.
    variances = np.cumsum(G.diagonal()[1:]) / np.arange(1, len(G))
    enough = np.flatnonzero(variances > 1.15 * variances[:_FEWEST][-1])
    used = 2 + enough.max(initial=_FEWEST - 1)
    u = np.random.default_rng(seed).standard_normal((count, min(used, len(G))))
    return ((u @ G[:used, :used]) * u).sum(axis=1) / (u * u).sum(axis=1) - G[0, 0]
