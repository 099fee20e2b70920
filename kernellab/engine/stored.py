"""Points known by their Gram matrix: the user's own, or a slow kernel's, computed once."""

from typing import Any, Self

import numpy as np

from kernellab.arrays import Floats, Indices
from kernellab.engine.embedding import Embedding, field, tested_gram
from kernellab.engine.loops import add_rows, copy_submatrix
from kernellab.engine.threads import parallel_map
from kernellab.engine.tiles import cuts
from kernellab.engine.validity import epsilon_of


class Stored(Embedding):
    """k(i, j) = K[i, j]."""

    rows = field(0)

    def __init__(self, kernel: Any, rows: Indices, K: Floats, errors: Floats | float = 0.0) -> None:
        super().__init__(kernel, rows, cost=2.0)
        self.K, self.epsilon = K, 0.0 if self.is_proven else epsilon_of(K)
        self._diagonal = K.diagonal().copy()
        self._errors = np.maximum(errors, np.sqrt(2 * self.epsilon * np.abs(self._diagonal)))

    def block(self, other: Self) -> Floats:
        if not isinstance(other, Stored):  # new objects bring their own values
            return other.block(self).T
        values = np.empty((len(self), len(other)))
        copy_submatrix(self.K, self.rows.copy(), other.rows.copy(), values)
        return values

    def diagonal(self) -> Floats:
        return self._diagonal[self.rows]

    def dot(self, other: Self, weights: Floats) -> Floats:
        # Reading whole rows of K is ten times faster for each value than picking values out.
        if not isinstance(other, Stored) or 10 * len(self) < len(self.K):
            return super().dot(other, weights)
        return weighted_rows(self.K, other.rows, weights)[self.rows]

    def rounding_error(self, of_distances: bool = False) -> Floats:
        return self._errors[self.rows]


def stored(points: Embedding) -> Embedding:
    """The same points, backed by their Gram matrix unless explicit features are quicker still."""
    if points.is_linear or isinstance(points, Stored):
        return points
    K, errors = tested_gram(points), points.rounding_error()
    return Stored(points.kernel, np.arange(len(points)), K, errors)._with(is_proven=True)


def weighted_rows(table: Floats, rows: Indices, weights: Floats) -> Floats:
    """table[rows].T @ weights, without copying the rows."""
    columns = np.atleast_2d(weights.T)
    total, terms = np.zeros((len(columns), table.shape[1])), list(map(np.flatnonzero, columns))
    # With few zeros among several columns, one matrix product is faster than a pass for each.
    if at_once := sum(map(len, terms)) > 2 * len(table):
        columns = np.array([np.bincount(rows, column, len(table)) for column in columns])

    def add(part: slice) -> None:
        if at_once:
            total[:, part] = columns @ table[:, part]
        for sums, column, used in zip(total, columns, [] if at_once else terms, strict=False):
            add_rows(table, rows[used], column[used], part.start, sums[part])

    parallel_map(add, cuts(table.shape[1], max(2048, 800_000 // (len(rows) + 1))), "kernel values")
    return total.T.reshape(table.shape[1], *weights.shape[1:])
