"""What every kernel can do, and the few methods that a new kernel may define."""

from __future__ import annotations

import math
from contextlib import nullcontext
from importlib import import_module
from numbers import Real
from typing import TYPE_CHECKING, Any

import joblib
import numpy as np

from kernellab.arrays import Floats, Objects
from kernellab.kernels import tiles
from kernellab.kernels.configurable import Configurable
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.features import NamedFeatures, as_table, ranked
from kernellab.kernels.inputs import (
    OnePerObject,
    as_collection,
    as_objects,
    count,
    in_column_order,
    is_table,
)
from kernellab.kernels.validity import never_negative
from kernellab.limits import require_room

if TYPE_CHECKING:
    from collections.abc import Callable
    from types import ModuleType

    import pandas as pd


def _rules(module: str) -> ModuleType:
    """A module of construction rules. Its classes are kernels, so it imports this one."""
    return import_module(f"kernellab.kernels.{module}")


class Kernel(Configurable):
    """A dot product in feature space: k(a, b) = ⟨φ(a), φ(b)⟩.

    A new kernel needs only `evaluate`. A fast one defines `prepare`, `block` and `diagonal`.

    Examples
    --------
    >>> import kernellab as kl
    >>> class SameLength(kl.Kernel):
    ...     def evaluate(self, a, b):
    ...         return float(len(a) == len(b))
    >>> (2 * SameLength() + 1)(["cat", "dog", "horse"])
    array([[3., 3., 1.],
           [3., 3., 1.],
           [1., 1., 3.]])
    """

    # Makes NumPy leave `np.float64(2) * kernel` to the kernel.
    __array_ufunc__ = None

    def __call__(self, X: Objects, Y: Objects = None, *, n_jobs: int | None = None) -> Floats:
        """The Gram matrix: k(a, b) for each a in X and b in Y, which is X by default.

        `n_jobs` spreads a kernel written in plain Python over that many processes.
        """
        A, B = self._prepare_both(X, Y)
        with nullcontext() if n_jobs is None else joblib.parallel_config(n_jobs=n_jobs):
            return A.gram(B)

    def diag(self, X: Objects) -> Floats:
        """k(a, a) for each a in X."""
        return self.prepare(as_collection(X)).diag()

    def distance(self, X: Objects, Y: Objects = None) -> Floats:
        """The distances in feature space: √(k(a, a) − 2 k(a, b) + k(b, b))."""
        A, B = self._prepare_both(X, Y)
        squared = A.squared_distances(B)
        return np.sqrt(squared, out=squared)

    def features(self, X: Objects) -> pd.DataFrame:
        """φ(x) itself, for a kernel with a finite list of features: a named column for each."""
        return as_table(self.named_features(as_collection(X)))

    def explain(self, a: Any, b: Any) -> pd.Series:
        """What each feature adds to k(a, b), the largest first."""
        matrix, names = self.named_features(OnePerObject([a, b]))
        return ranked(matrix.toarray().prod(axis=0), names)

    def _prepare_both(self, X: Objects, Y: Objects) -> tuple[Embedding, Embedding]:
        alone = Y is None or Y is X
        X = as_collection(X)
        Y = X if alone else in_column_order(as_collection(Y), X.columns if is_table(X) else None)
        require_room(count(X), count(Y), "This Gram matrix")
        A = self.prepare(X)
        return A, A if alone else self.prepare(Y, like=A)

    # What a kernel defines

    def evaluate(self, a: Any, b: Any) -> float:
        """k(a, b) for two single objects."""
        if type(self).block is Kernel.block:
            raise NotImplementedError(f"{type(self).__name__} must define evaluate or block.")
        return float(self(OnePerObject([a]), OnePerObject([b]))[0, 0])

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        """Check the objects and do, once, all the work that concerns one object at a time.

        `like` is an earlier result that this one will be compared with. It must not be changed.
        """
        return Embedding(self, as_objects(X))

    def block(self, A: Embedding, B: Embedding) -> Floats:
        """A new matrix of k(a, b). A and B were prepared together, or one like the other."""
        rows = [[self.evaluate(a, b) for b in B.fields[0]] for a in A.fields[0]]
        return np.array(rows, dtype=np.float64)

    def diagonal(self, A: Embedding) -> Floats:
        """A new vector of k(a, a)."""
        singles = (A[i : i + 1] for i in range(len(A)))
        return np.array([self.block(single, single)[0, 0] for single in singles])

    @property
    def always_psd(self) -> bool:
        """Whether the kernel is proven valid. Machines test any other kernel on their data."""
        return False

    @property
    def value_range(self) -> tuple[float, float]:
        """Bounds on k(a, b) over all objects."""
        return -math.inf, math.inf

    def named_features(self, X: Objects) -> NamedFeatures:
        """φ(x) as a sparse matrix with a row for each object, and the name of each column."""
        raise TypeError(
            f"{self!r} has no list of named features. Linear, the string kernels and the graph "
            "kernels have, and so have their sums, multiples and normalized forms."
        )

    def formula(self, a: str = "a", b: str = "b") -> str:
        """k(a, b) in LaTeX."""
        return rf"{self._latex_name(type(self).__name__)}({a}, {b})"

    # What a kernel may do faster, or more exactly, than these defaults

    def gram(self, A: Embedding, B: Embedding) -> Floats:
        """The whole of K(A, B): finite, and exactly symmetric if A is B."""
        return tiles.matrix(Embedding.block, A, B)

    def product(self, A: Embedding, B: Embedding, weights: Floats) -> Floats:
        """K(A, B) @ weights."""
        return tiles.product(A, B, weights)

    def strip_times(self, A: Embedding, B: Embedding, weights: Floats) -> Floats:
        """One thread's share of `product`."""
        return tiles.strip_times(A, B, weights)

    @property
    def has_coordinates(self) -> bool:
        """Whether `product` goes through explicit features, and so costs far less than a block."""
        return False

    def squared_distances(self, A: Embedding, B: Embedding) -> Floats:
        """A new matrix of ‖φ(a) − φ(b)‖²."""
        lengths = self.diagonal(A)[:, None] + self.diagonal(B)
        squared = never_negative(lengths - 2 * self.block(A, B), lengths, self)
        if A is B:
            np.fill_diagonal(squared, 0.0)
        return squared

    @property
    def has_own_remoteness(self) -> bool:
        """Whether `remoteness` keeps digits that the kernel's values would lose."""
        return False

    def remoteness(self, A: Embedding, B: Embedding) -> Floats:
        """A new matrix that rises and falls with the distances, for ranking neighbours."""
        return self.squared_distances(A, B)

    def from_remoteness(self, A: Embedding, remoteness: Floats) -> Floats:
        """The squared distances that go with values of `remoteness`."""
        return remoteness

    def centre(self, A: Embedding, like: Embedding | None) -> Embedding:
        """See `Embedding.centred`. Leaving the origin where it is is always correct."""
        return A

    def origin_dots(self, A: Embedding) -> Floats:
        """See `Embedding.origin_dots`."""
        return np.zeros(len(A))

    # The construction rules

    def __add__(self, other: Kernel | float) -> Kernel:
        if isinstance(other, Real):
            other = _rules("algebra").Constant(other)
        return _rules("algebra").Sum(self, other)

    def __radd__(self, other: float) -> Kernel:
        return self if other == 0 else self + other  # sum(kernels) starts from 0

    def __mul__(self, other: Kernel | float) -> Kernel:
        if isinstance(other, Real):
            return _rules("algebra").Scaled(self, other)
        return _rules("algebra").Product(self, other)

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> Kernel:
        if isinstance(divisor, Kernel):
            raise ValueError("A quotient of kernels need not be positive semi-definite.")
        return self * (1 / divisor)

    def __pow__(self, exponent: int) -> Kernel:
        return _rules("algebra").Power(self, exponent)

    def __sub__(self, other: object) -> Kernel:
        raise ValueError(
            "Subtraction is not a construction rule: the difference need not be positive "
            "semi-definite, and can even give k(a, a) < 0. Use FunctionKernel to study it."
        )

    __rsub__ = __sub__

    def __neg__(self) -> Kernel:
        return self * -1

    def exp(self) -> Kernel:
        """The kernel exp(k(a, b))."""
        return _rules("algebra").Exponential(self)

    def weighted(self, f: Callable[[Any], float]) -> Kernel:
        """The kernel f(a) k(a, b) f(b), for any function f of one object."""
        return _rules("rescaled").Weighted(self, f)

    def normalized(self) -> Kernel:
        """The cosine k(a, b) / √(k(a, a) k(b, b)). An object of norm zero gets 0 everywhere."""
        return _rules("rescaled").Normalized(self)

    def on(self, psi: Any) -> Kernel:
        """The kernel k(ψ(a), ψ(b)): ψ is a function of one object, a column, or a list of them."""
        return _rules("mapped").Mapped(self, psi)

    def _repr_latex_(self) -> str:
        return f"$k(a, b) = {self.formula()}$"

    @staticmethod
    def _latex_name(name: object) -> str:
        """A user's name as upright LaTeX, less any sign that could act as a command."""
        plain = "".join(sign if sign.isalnum() else " " for sign in str(name))
        return rf"\text{{{' '.join(plain.split())}}}"
