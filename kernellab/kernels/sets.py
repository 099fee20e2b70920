"""Kernels on sets."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd

from kernellab.arrays import Floats, Indices, Objects
from kernellab.engine import tiles
from kernellab.engine.embedding import Embedding, field
from kernellab.engine.loops import compiled
from kernellab.inputs.collections import (
    OnePerObject,
    is_table,
    place,
    single_column,
    taken_from,
    wrong_kind,
)
from kernellab.inputs.columns import Layout, matched
from kernellab.inputs.strings import composed
from kernellab.kernels.algebra import Kernel
from kernellab.kernels.base import Task
from kernellab.kernels.counting import Numbering, Occurrences, places
from kernellab.kernels.counts import Counts
from kernellab.kernels.functions import as_kernel


def _read_sets(X: Objects, like: Layout | None = None) -> tuple[Objects, Indices, Layout | None]:
    """The members of all the sets in turn, the size of each set, and the columns of any tables."""
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "biuf":
        raise TypeError(
            "MeanEmbedding compares sets, and a 2-D array is a single set of vectors. Put it "
            "in a list: [X]. If each row is a set of numbers, pass list(X)."
        )
    sets = single_column(X, "MeanEmbedding")
    for row, members in enumerate(sets):
        if isinstance(members, str | Mapping) or not hasattr(members, "__len__"):
            hint = "Give a list with one list, set or 2-D array for each object."
            raise wrong_kind("MeanEmbedding", "sets", X, row, members, hint)
        if len(members) == 0:
            raise ValueError(f"{place(row, 'Set')} is empty. Drop it, or give it a member.")
        if is_table(members):
            sets[row], like = matched(members, like, "MeanEmbedding")
    return _joined(sets), np.array([len(members) for members in sets]), like


def _joined(sets: list[Any]) -> Objects:
    if all(map(is_table, sets)):
        return pd.concat(sets, ignore_index=True)
    are_matrices = all(isinstance(s, np.ndarray) and s.ndim == 2 for s in sets)
    if are_matrices and len({s.shape[1] for s in sets}) == 1:
        return np.concatenate(sets)
    return OnePerObject(chain.from_iterable(s.to_numpy() if is_table(s) else s for s in sets))


@dataclass(eq=False, repr=False)
class Jaccard(Kernel):
    """``k(a, b) = |a ∩ b| / |a ∪ b|`` for Python sets. Two empty sets are the same, and get 1.

    Examples
    --------
    >>> Jaccard()([{"egg", "flour", "milk"}], [{"egg", "milk", "rum"}, set()])
    array([[0.5, 0. ]])
    """

    always_psd = True
    value_range = (0.0, 1.0)

    def prepare(self, X: Objects, like: Any = None) -> Embedding:
        sets = single_column(X, "Jaccard")
        for row, members in enumerate(sets):
            if not isinstance(members, Set):
                hint = "Jaccard().on(set) makes a set of each object first."
                raise wrong_kind("Jaccard", "Python sets", X, row, members, hint)
            sets[row] = set(map(composed, members))
        numbering = Numbering(like and like.shared)
        owners, _ = places([len(members) for members in sets])
        found = Occurrences(len(sets), owners, numbering.of_items(chain.from_iterable(sets)))
        in_both = Counts(self, found.matrix(), None, like and like.fields[0])
        return Embedding(self, in_both, shared=numbering, cost=2 + in_both.cost)

    def block(self, A: Embedding, B: Embedding) -> Floats:
        (a,), (b,) = A.fields, B.fields
        both = a.block(b)
        either = a.diagonal()[:, None] + b.diagonal() - both
        return np.divide(both, either, out=np.ones_like(both), where=either > 0)

    def diagonal(self, A: Embedding) -> Floats:
        return np.ones(len(A))

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\frac{{|{a} \cap {b}|}}{{|{a} \cup {b}|}}"


@dataclass(eq=False, repr=False)
class MeanEmbedding(Kernel):
    """k(a, b) = the mean of base(x, z) over all x in a and z in b.

    This is the inner product of the two sets' centroids in the feature space of `base`.

    Parameters
    ----------
    base : Kernel or callable
        The kernel on the members. A set is a list, a Python set, or an array or DataFrame with a
        row for each member. It cannot be empty.

    Examples
    --------
    >>> import kernellab as kl
    >>> MeanEmbedding(kl.Linear())([[1, 3], [2, 4, 9]])
    array([[ 4., 10.],
           [10., 25.]])
    """

    base: Any
    ranges = {"base": lambda _, base: as_kernel(base)}

    @property
    def always_psd(self) -> bool:
        return self.base.known("always_psd")

    @property
    def value_range(self) -> tuple[float, float]:
        return self.base.known("value_range")

    def prepare(self, X: Objects, like: Any = None) -> Embedding:
        earlier, layout = (like.all_members, like.shared) if like else (None, None)
        members, sizes, layout = _read_sets(X, layout)
        owners, positions = places(sizes)
        with taken_from(owners, "set", positions):
            return Means(self, self.base.prepare(members, earlier), sizes, layout)

    def _with_parts_fitted(self, X: Objects, task: Task) -> Self:
        if not self._has_recipe():
            return self
        members, sizes, _ = _read_sets(X)
        owners, positions = places(sizes)
        with taken_from(owners, "set", positions):
            return self._build({"base": self.base.fitted_for(task._replace(y=None), members)})

    def _seen_by_parts(self, X: Objects) -> Objects:
        return _read_sets(X)[0]

    def formula(self, a: str = "a", b: str = "b") -> str:
        pairs = rf"\sum_{{x \in {a}}} \sum_{{z \in {b}}}"
        base = self.base.known("formula")("x", "z")
        return rf"\frac{{1}}{{|{a}| |{b}|}} {pairs} \left[{base}\right]"


class Means(Embedding):
    """Set i is `sizes[i]` rows, from `starts[i]` on, of the embedding of all members."""

    starts, sizes = field(0), field(1)

    def __init__(self, kernel: Any, members: Embedding, sizes: Indices, layout: Any) -> None:
        cost = members.cost * float(sizes.mean()) ** 2
        super().__init__(kernel, np.cumsum(sizes) - sizes, sizes, shared=layout, cost=cost)
        self.all_members = members

    def members(self) -> tuple[Embedding, Indices]:
        """The members of these sets, and for each the set that it is in."""
        owners, positions = places(self.sizes)
        return self.all_members[self.starts[owners] + positions], owners

    def _mean(self, of_members: Floats) -> Floats:
        sums = np.add.reduceat(of_members, np.cumsum(self.sizes) - self.sizes)
        return (sums.T / self.sizes).T

    def block(self, other: Self) -> Floats:
        (a, set_a), (b, set_b) = self.members(), other.members()
        sums = np.zeros((len(self), len(other)))
        for (rows, columns), block in tiles.blocks(a, b):
            _add_by_owner(block, set_a[rows], set_b[columns], sums)
        return sums / self.sizes[:, None] / other.sizes

    def diagonal(self) -> Floats:
        sets = (self.all_members[start : start + n] for start, n in zip(*self.fields, strict=True))
        return np.array([s.block_dot(s, np.ones(len(s))).sum() / len(s) ** 2 for s in sets])

    def rounding_error(self, of_distances: bool = False) -> Floats:
        return self._mean(self.members()[0].rounding_error())

    def choose_origin(self) -> Any:
        return self.all_members.choose_origin()

    def centred_at(self, origin: Any) -> Self:
        return self._with(all_members=self.all_members.centred_at(origin))

    def origin_dots(self) -> Floats:
        return self._mean(self.members()[0].origin_dots())

    def features(self, most: int) -> Floats | None:
        features = self.members()[0].features(most)
        return None if features is None else self._mean(features)

    def log_block(self, other: Self) -> Floats:
        (a, _), (b, _) = self.members(), other.members()
        rows, columns = (np.cumsum(sets.sizes) - sets.sizes for sets in (self, other))
        by_set = np.logaddexp.reduceat(np.logaddexp.reduceat(a.log_block(b), rows), columns, axis=1)
        return by_set - np.log(np.outer(self.sizes, other.sizes))

    def _signature(self, witnesses: Self) -> Floats:
        of_members = self.members()[0]._signature(witnesses.all_members[witnesses.starts])
        return np.hstack([self.block(witnesses), self._mean(of_members)])


@compiled()
def _add_by_owner(block: Floats, owners_a: Indices, owners_b: Indices, sums: Floats) -> None:
    """Add each value to the sum for its two sets. This is twice as fast as `np.add.reduceat`."""
    pending = np.zeros(len(owners_b))
    for i in range(len(owners_a)):
        row = block[i]
        for j in range(len(pending)):
            pending[j] += row[j]
        if i + 1 == len(owners_a) or owners_a[i + 1] != owners_a[i]:
            for j in range(len(pending)):
                sums[owners_a[i], owners_b[j]] += pending[j]
            pending[:] = 0.0
