"""Kernels on sets."""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numba import njit

from kernellab.arrays import Floats, Indices, Objects
from kernellab.kernels import tiles
from kernellab.kernels.base import Kernel
from kernellab.kernels.counting import CountingKernel, Occurrences
from kernellab.kernels.custom import as_kernel
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.inputs import (
    OnePerObject,
    in_column_order,
    is_table,
    single_column,
    wrong_kind,
)
from kernellab.kernels.numbering import Numbering
from kernellab.threads import stop_if_cancelled


class _Intersection(CountingKernel):
    """|a ∩ b|."""

    def occurrences(self, X: Objects, numbering: Numbering) -> Occurrences:
        sets = single_column(X, "Jaccard")
        for row, members in enumerate(sets):
            if not isinstance(members, Set):
                mend = "Jaccard().on(set) makes a set of each object first."
                raise wrong_kind("Jaccard", "Python sets", X, row, members, mend)
        owners = np.repeat(np.arange(len(sets)), [len(members) for members in sets])
        return Occurrences(len(sets), owners, numbering.of_items(chain.from_iterable(sets)))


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

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        return Embedding(self, _Intersection().prepare(X, like and like.fields[0]), cost=2.0)

    def block(self, A: Embedding, B: Embedding) -> Floats:
        (a,), (b,) = A.fields, B.fields
        both = a.block(b)
        either = a.diag()[:, None] + b.diag() - both
        return np.divide(both, either, out=np.ones_like(both), where=either > 0)

    def diagonal(self, A: Embedding) -> Floats:
        return np.ones(len(A))

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\frac{{|{a} \cap {b}|}}{{|{a} \cup {b}|}}"


@dataclass(eq=False, repr=False)
class MeanEmbedding(Kernel):
    """k(a, b) = the mean of base(x, z) over all x in a and z in b.

    This is the dot product of the two sets' centroids in the feature space of `base`.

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

    def __post_init__(self) -> None:
        vars(self)["base"] = as_kernel(self.base)

    @property
    def always_psd(self) -> bool:
        return self.base.always_psd

    @property
    def value_range(self) -> tuple[float, float]:
        return self.base.value_range

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "biuf":
            raise TypeError(
                "MeanEmbedding compares sets, and a 2-D array is a single set of vectors. Put it "
                "in a list: [X]. If each row is a set of numbers, pass list(X)."
            )
        sets = single_column(X, "MeanEmbedding")
        for row, members in enumerate(sets):
            if isinstance(members, str | Mapping) or not hasattr(members, "__len__"):
                mend = "Give a list with one list, set or 2-D array for each object."
                raise wrong_kind("MeanEmbedding", "sets", X, row, members, mend)
            if len(members) == 0:
                raise ValueError(
                    f"Set {row} is empty, so it has no mean. Drop it, or give it a member."
                )
        sizes = np.array([len(members) for members in sets])
        columns = like.shared[1] if like else getattr(sets[0], "columns", None)
        members = self.base.prepare(
            in_column_order(_joined(sets), columns), like and like.shared[0]
        )
        cost = members.cost * float(sizes.mean()) ** 2
        return Embedding(
            self, np.cumsum(sizes) - sizes, sizes, shared=(members, columns), cost=cost
        )

    def block(self, A: Embedding, B: Embedding) -> Floats:
        (a, owners_a), (b, owners_b) = _members(A), _members(B)
        sums = np.zeros((len(A), len(B)))
        for rows in tiles.cuts(len(a), tiles.tile_side(a)):
            strip = a[rows]
            for columns in tiles.column_tiles(strip, b):
                stop_if_cancelled()
                _add_by_owner(strip.block(b[columns]), owners_a[rows], owners_b[columns], sums)
        return sums / A.fields[1][:, None] / B.fields[1]

    def diagonal(self, A: Embedding) -> Floats:
        sets = (A.shared[0][start : start + size] for start, size in zip(*A.fields, strict=True))
        return np.array([s.kernel.product(s, s, np.ones(len(s))).sum() / len(s) ** 2 for s in sets])

    def centre(self, A: Embedding, like: Embedding | None) -> Embedding:
        members = A.shared[0].centred(like and like.shared[0])
        return Embedding(self, *A.fields, shared=(members, A.shared[1]), cost=A.cost)

    def origin_dots(self, A: Embedding) -> Floats:
        members, owners = _members(A)
        return np.bincount(owners, members.origin_dots()) / A.fields[1]

    def formula(self, a: str = "a", b: str = "b") -> str:
        pairs = rf"\sum_{{x \in {a}}} \sum_{{z \in {b}}}"
        return rf"\frac{{1}}{{|{a}| |{b}|}} {pairs} \left[{self.base.formula('x', 'z')}\right]"


def _joined(sets: list[Any]) -> Objects:
    """The members of all the sets, as one collection."""
    if all(is_table(members) for members in sets):
        import pandas as pd

        return pd.concat(sets, ignore_index=True)
    if all(
        isinstance(s, np.ndarray) and s.ndim == 2 and s.shape[1:] == np.shape(sets[0])[1:]
        for s in sets
    ):
        return np.concatenate(sets)
    return OnePerObject(chain.from_iterable(s.to_numpy() if is_table(s) else s for s in sets))


def _members(A: Embedding) -> tuple[Embedding, Indices]:
    """The members of A's sets, and for each the set that it is in."""
    starts, sizes = A.fields
    owners = np.repeat(np.arange(len(sizes)), sizes)
    rows = np.arange(len(owners)) + (starts - np.cumsum(sizes) + sizes)[owners]
    return A.shared[0][rows], owners


@njit(cache=True, nogil=True)
def _add_by_owner(block: Floats, owners_a: Indices, owners_b: Indices, sums: Floats) -> None:
    """Add each value to the sum for its two sets. The rows of one set are added up first."""
    pending = np.zeros(len(owners_b))
    for i in range(len(owners_a)):
        row = block[i]
        for j in range(len(pending)):
            pending[j] += row[j]
        if i + 1 == len(owners_a) or owners_a[i + 1] != owners_a[i]:
            for j in range(len(pending)):
                sums[owners_a[i], owners_b[j]] += pending[j]
            pending[:] = 0.0
