"""A Gram matrix that is never stored: passes over it, and a few rows that explain most of it."""

from typing import Any

import numpy as np
from scipy.linalg import lapack

from kernellab.arrays import EPSILON, Floats, Indices
from kernellab.engine.embedding import Embedding, never_negative
from kernellab.engine.limits import has_room, require_room, room
from kernellab.engine.stored import stored
from kernellab.engine.threads import limited_blas, parallel_map
from kernellab.engine.tiles import cuts

# One pass may cost this much, which is 20 seconds of one core: 200,000 short vectors under an RBF.
_LONGEST_PASS = 2e10
# 320 MB.
_LARGEST_FACTOR = 40_000_000


def require_quick_passes(points: Embedding, job: str) -> None:
    """Refuse a job that has neither room for the Gram matrix nor time for passes over it."""
    n = len(points)
    if not points.is_linear and n * n * (points.cost + 0.2) / 2 > _LONGEST_PASS:
        require_room(n, n, job)


def for_many_passes(points: Embedding) -> Embedding:
    """The points, with their Gram matrix stored if that is small, or their kernel is not quick."""
    n = len(points)
    gains = n * n <= _LARGEST_FACTOR or points.cost > 2 or not points.is_proven
    return stored(points) if gains and has_room(n, n) else points


class PivotedCholesky:
    """K ≈ FᵀF, where F has a row for each of a few pivots, and K − FᵀF is semi-definite.

    Each pivot is drawn with a probability in proportion to its squared distance from the span of
    the earlier ones (Chen, Epperly, Tropp and Webber 2022), a block of them at a time.
    """

    def __init__(self, points: Embedding, most: int, random: Any, size: float = _LARGEST_FACTOR):
        self._points, self._random, self.diagonal = points, random, points.diag()
        self.most = int(max(1, min(most, min(size, room()) // len(points))))
        self._rows = np.empty((1 + self.most, len(points)))
        self._rows[0] = 1.0
        self._errors = 200 * np.maximum(points.rounding_error() ** 2, EPSILON * self.diagonal)
        self.pivots: Indices = np.empty(0, dtype=np.intp)
        #: The diagonal of K − FᵀF: the squared distances from the span.
        self.residual = self.diagonal * (self.diagonal > self._errors)

    @property
    def F(self) -> Floats:
        """The factor so far."""
        return self.with_ones[1:]

    @property
    def with_ones(self) -> Floats:
        """The same, below a row of ones for an intercept."""
        return self._rows[: 1 + len(self.pivots)]

    @property
    def can_grow(self) -> bool:
        """Whether there is room for another pivot, and anything left for it to explain."""
        return len(self.pivots) < self.most and bool(self.residual.any())

    def grow(self) -> Floats:
        """Take a block of pivots, and return their rows of F."""
        F, points = self.F, self._points
        wanted = min(max(len(F) // 2, 16), 96, self.most - len(F))
        drawn = self._random.choice(len(points), 3 * wanted, p=self.residual / self.residual.sum())
        drawn = np.unique(drawn)
        known, among = F[:, drawn], points[drawn].gram()
        with limited_blas():
            among -= known.T @ known
            # Prefer the candidates that explain most of the others, and skip any that lies nearly
            # in the span of those before it.
            units = np.sqrt(self.residual[drawn])
            explained = ((among / units / units[:, None]) ** 2).sum(axis=1)
            explained *= 1 - 1e-9 * np.arange(len(drawn))  # so that rounding settles no tie
            units /= np.sqrt(explained / explained.max())
            R, order, rank, _ = lapack.dpstrf(among / units / units[:, None], tol=0.01)
            order = order[: min(rank, wanted)] - 1
            if len(order) == 0:  # what was left of them is rounding
                self.residual[drawn] = 0.0
                return F[:0]
            inverse = np.triu(lapack.dtrtri(R[: len(order), : len(order)])[0]).T / units[order]
        pivots, known = points[drawn[order]], np.ascontiguousarray(known[:, order].T)
        new = self._rows[1 + len(F) :][: len(order)]

        def fill(columns: slice) -> None:
            rows = pivots.gram(points[columns]) - known @ F[:, columns]
            new[:, columns] = rows = inverse @ rows
            self.residual[columns] -= np.einsum("ij,ij->j", rows, rows)

        parallel_map(fill, cuts(len(points), 1024), "pivots", points.is_compiled)
        self.pivots = np.append(self.pivots, drawn[order])
        never_negative(self.residual, 1e3 * self.diagonal, points)
        self.residual[drawn[order]] = 0.0
        self.residual *= self.residual > self._errors
        return new

    def fill(self, rank: float = np.inf) -> "PivotedCholesky":
        """Take pivots for as long as `can_grow`, and until there are `rank` of them."""
        while self.can_grow and len(self.pivots) < rank:
            self.grow()
        return self
