"""Computing a dear kernel's values once, for all the steps of a fit to share."""

import math
from dataclasses import dataclass

import numpy as np
from numba import njit

from kernellab.arrays import Floats, Indices
from kernellab.kernels.base import Kernel
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.tiles import cuts
from kernellab.threads import spread

# 32 MB of values, each of which takes at least 100 ns.
_MOST_POINTS = 2000
_DEAR = 100.0
_VALUES_WORTH_A_THREAD = 800_000


@dataclass(eq=False, repr=False)
class _Table(Kernel):
    """Looks up rows of the Gram matrix of `source`, and speaks for its kernel."""

    source: Embedding

    @property
    def always_psd(self) -> bool:
        return self.source.kernel.always_psd

    def block(self, A: Embedding, B: Embedding) -> Floats:
        return A.shared[np.ix_(A.fields[0], B.fields[0])]

    def diagonal(self, A: Embedding) -> Floats:
        return A.shared.diagonal()[A.fields[0]]

    def product(self, A: Embedding, B: Embedding, weights: Floats) -> Floats:
        columns = weights.reshape(len(B), math.prod(weights.shape[1:])).T
        sums = [combine_rows(A.shared, B.fields[0][w != 0], w[w != 0]) for w in columns]
        return np.array(sums).T[A.fields[0]].reshape(len(A), *weights.shape[1:])

    def origin_dots(self, A: Embedding) -> Floats:
        return untabulated(A).origin_dots()

    def __repr__(self) -> str:
        return repr(self.source.kernel)


def worth_tabulating(points: Embedding) -> bool:
    """Whether the points are so few, and their kernel so dear, that any fit gains by a table."""
    return len(points) <= _MOST_POINTS and points.cost >= _DEAR


def tabulated(points: Embedding) -> Embedding:
    """The same points, backed by their Gram matrix unless explicit features are quicker still."""
    if points.kernel.has_coordinates or isinstance(points.kernel, _Table):
        return points
    return Embedding(_Table(points), np.arange(len(points)), shared=points.gram(), cost=2.0)


def untabulated(points: Embedding) -> Embedding:
    """Points from `tabulated` in their first form, which new objects can be compared with."""
    if isinstance(points.kernel, _Table):
        return points.kernel.source[points.fields[0]]
    return points


def combine_rows(table: Floats, rows: Indices, weights: Floats) -> Floats:
    """weights @ table[rows], without copying the rows."""
    total = np.zeros(table.shape[1])

    def add(columns: slice) -> None:
        _add_rows(table, rows, weights, columns.start, total[columns])

    if len(rows):
        spread(add, cuts(len(total), max(2048, _VALUES_WORTH_A_THREAD // len(rows))), "Rows")
    return total


@njit(cache=True, nogil=True, fastmath={"contract"})
def _add_rows(table: Floats, rows: Indices, weights: Floats, start: int, total: Floats) -> None:
    """Add weights @ table[rows], from column `start` on, to `total`."""
    fours = len(rows) // 4 * 4  # memory delivers several streams at once faster than one
    for k in range(0, fours, 4):
        a, b = table[rows[k]][start:], table[rows[k + 1]][start:]
        c, d = table[rows[k + 2]][start:], table[rows[k + 3]][start:]
        p, q, r, s = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for t in range(len(total)):
            total[t] += p * a[t] + q * b[t] + r * c[t] + s * d[t]
    for k in range(fours, len(rows)):
        a, p = table[rows[k]][start:], weights[k]
        for t in range(len(total)):
            total[t] += p * a[t]
