"""Kernels that count features, such as substrings or paths, and take the inner product."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from kernellab.arrays import Floats, Indices, Objects
from kernellab.engine.embedding import Embedding
from kernellab.kernels.algebra import Kernel
from kernellab.kernels.base import NamedFeatures
from kernellab.kernels.counts import Counts


class Numbering:
    """Numbers things from zero, separately in each named stage.

    Made `like` an earlier numbering, it gives what that one saw the same number, and new things
    numbers beyond. The earlier one is not changed, so a fitted machine never is.
    """

    def __init__(self, like: "Numbering | None" = None) -> None:
        self._own: dict[Hashable, Any] = {}
        self._earlier: dict[Hashable, Any] = like._own if like else {}
        self._starts: dict[Hashable, int] = like._starts if like else {}
        self._total: int = like._total if like else 0

    def of_items(self, items: Iterable[Hashable], stage: Hashable = None) -> Indices:
        """A number for each of any hashable things."""
        old, own = self._earlier.get(stage, {}), self._own.setdefault(stage, {})
        numbers = [old[x] if x in old else own.setdefault(x, len(old) + len(own)) for x in items]
        return np.array(numbers, dtype=np.intp)

    def of_pairs(self, stage: Hashable, left: Indices, right: Indices) -> Indices:
        """The same for pairs of numbers below 2³¹, much faster, but only once in a stage."""
        numbers, keys = pd.factorize(left << 31 | right, sort=True)
        self._own[stage], old = keys, self._earlier.get(stage, ())
        if len(old) == 0:
            return numbers
        places = np.searchsorted(old, keys)
        is_new = old.take(places, mode="clip") != keys
        places[is_new] = len(old) + np.arange(np.count_nonzero(is_new))
        return places[numbers]

    def end_to_end(self, stage: Hashable, numbers: Indices) -> Indices:
        """Shift the numbers of a stage past those of the stages shifted before it."""
        known, start = len(self._earlier.get(stage, ())), self._total
        self._total += len(self._own[stage])
        shifts = np.where(numbers < known, self._starts.get(stage, 0), start - known)
        self._starts = self._starts | {stage: start}
        return numbers + shifts

    def items(self, stage: Hashable = None) -> list[Any]:
        """The items of a first numbering, in the order of their numbers."""
        return list(self._own.get(stage, ()))

    def pairs(self, stage: Hashable) -> list[tuple[int, int]]:
        """The pairs of a first numbering, in the order of their numbers."""
        return [divmod(int(key), 2**31) for key in self.items(stage)]


def places(sizes: Any) -> tuple[Indices, Indices]:
    """For the parts of all objects in turn, the object that has each, and its position there."""
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) - (np.cumsum(sizes) - sizes)[owners]


class Occurrences(NamedTuple):
    """Object `owners[i]` has `amounts[i]` of feature `features[i]`. Repeats add up."""

    n_objects: int
    owners: Indices
    features: Indices
    amounts: Floats | None = None

    def matrix(self) -> sparse.csr_array:
        """A row for each object and a column for each feature."""
        amounts = np.ones(len(self.owners)) if self.amounts is None else self.amounts
        shape = self.n_objects, self.features.max(initial=-1) + 1
        # Owners come nearly in order, so sorting by feature first leaves SciPy little to sort.
        return sparse.csc_array((amounts, (self.owners, self.features)), shape=shape).tocsr()


class CountingKernel(Kernel):
    """k(a, b) = Σ over features of (the amount in a) · (the amount in b)."""

    always_psd = True
    value_range = (0.0, np.inf)

    def occurrences(self, X: Objects, numbering: Numbering) -> Occurrences:
        """Find the features of the objects, numbered by `numbering`."""
        raise NotImplementedError

    def names(self, numbering: Numbering) -> list[Hashable]:
        """The name of each feature that `occurrences` numbered."""
        raise NotImplementedError

    def named_features(self, X: Objects) -> NamedFeatures:
        numbering = Numbering()
        return self.occurrences(X, numbering).matrix(), self.names(numbering)

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        numbering = Numbering(like.shared if like else None)
        return Counts(self, self.occurrences(X, numbering).matrix(), numbering, like)
