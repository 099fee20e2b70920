"""Many classes from two-class boundaries, which share their support vectors and then vote."""

import numpy as np
from numba import njit

from kernellab.arrays import Floats, Indices
from kernellab.kernels import tiles
from kernellab.kernels.embedding import Embedding
from kernellab.solvers.pairs import Boundaries
from kernellab.threads import spread


class OneAgainstOne:
    """The boundaries between all pairs of classes, over one list of support vectors.

    The support vectors are sorted by class. Row i of `coefficients` holds the β of support vector
    i against each of the other classes, in order, so each kernel value is needed only once.
    """

    def __init__(self, boundaries: Boundaries, codes: Indices) -> None:
        n_classes = len(boundaries.biases)
        support = np.flatnonzero(boundaries.coefficients.any(axis=1))
        self.support = support[np.argsort(codes[support], kind="stable")]
        self.counts = np.bincount(codes[support], minlength=n_classes)
        self.coefficients = boundaries.coefficients[self.support]
        pairs = self._first, self._second = np.triu_indices(n_classes, 1)
        self.biases, self.steps = boundaries.biases[pairs], boundaries.steps[pairs]
        self._ends = np.cumsum(self.counts)

    def _classes(self) -> list[slice]:
        return [slice(end - n, end) for n, end in zip(self.counts, self._ends, strict=True)]

    def _by_pair(self, by_class: Floats) -> Floats:
        """From [class, opponent, ...] to [pair, ...]: the two classes' parts of each sum."""
        return by_class[self._first, self._second - 1] + by_class[self._second, self._first]

    def pair_sums(self, values: Floats) -> Floats:
        """Σᵢ βᵢ valuesᵢ for each pair, given one value or vector for each support vector."""
        return self._by_pair(
            np.array([self.coefficients[c].T @ values[c] for c in self._classes()])
        )

    def _class_sums(self, psi: Embedding, support: Embedding) -> Floats:
        """[class, object, opponent]: each class's part of the decision values."""
        if len(psi) <= 4:  # one block costs less than a call for each class
            K = psi.gram(support)
            return np.array([K[:, c] @ self.coefficients[c] for c in self._classes()])
        return np.array([psi.dot(support[c], self.coefficients[c]) for c in self._classes()])

    def decisions(self, psi: Embedding, support: Embedding) -> Floats:
        """f(z), with a row for each object and a column for each pair."""
        return self._by_pair(self._class_sums(psi, support).transpose(0, 2, 1)).T + self.biases

    def tally(self, psi: Embedding, support: Embedding) -> Floats:
        """Each class's votes for each object, plus a fraction that grows with its confidence."""
        scores = np.empty((len(psi), len(self.counts)))

        def count_votes(rows: slice) -> None:
            _count_votes(self._class_sums(psi[rows], support), self.biases, scores[rows])

        strips = tiles.cuts(len(psi), max(16, min(1024, 2**22 // len(self.biases))))
        spread(count_votes, strips, "Predicting", tiles.is_compiled(psi))
        return scores


@njit(cache=True, nogil=True)
def _count_votes(sums: Floats, biases: Floats, scores: Floats) -> None:
    n_classes = len(sums)
    confidence = np.empty(n_classes)
    for row in range(len(scores)):
        votes = scores[row]
        votes[:], confidence[:] = 0.0, 0.0
        pair = 0
        for first in range(n_classes):
            for second in range(first + 1, n_classes):
                f = sums[first, row, second - 1] + sums[second, row, first] + biases[pair]
                votes[first if f >= 0 else second] += 1
                confidence[first] += f
                confidence[second] -= f
                pair += 1
        for c in range(n_classes):
            votes[c] += confidence[c] / (3 * (abs(confidence[c]) + 1))
