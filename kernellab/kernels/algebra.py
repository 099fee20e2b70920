"""What users call on a kernel, and the construction rules, which make kernels from kernels.

They share a file because each needs the other: a kernel's operators return rules, and every rule
is a kernel.
"""

import copy
import math
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, reduce
from numbers import Real
from operator import iadd, imul
from typing import Any, ClassVar, Self

import joblib
import numpy as np
import pandas as pd
from scipy import sparse

from kernellab.arrays import Floats, Names, Objects
from kernellab.engine.embedding import Embedding
from kernellab.engine.limits import densified, require_room
from kernellab.engine.precision import exact_squared_distances
from kernellab.engine.validity import invalid_kernel
from kernellab.inputs.collections import OnePerObject, as_collection, as_objects, count, is_table
from kernellab.inputs.columns import columns_of, in_column_order, is_one_name
from kernellab.inputs.parameters import POSITIVE, Interval
from kernellab.kernels.base import (
    Definition,
    NamedFeatures,
    Task,
    Values,
    as_table,
    describe,
    gradient_of,
    latex_name,
    ranked,
)
from kernellab.kernels.cached import LOOK_UP, Memory, Remembered
from kernellab.kernels.clipped import PositivePart, Projections
from kernellab.kernels.combined import Added, Combined, Constants, Rescaled, monomials, whole_power
from kernellab.kernels.distances import OverPoints
from kernellab.kernels.widths import median_width

INVALID_OTHERWISE = "Otherwise the kernel would not be positive semi-definite."
# How tightly each of Python's operators binds, which decides where a repr needs brackets.
_SUM, _PRODUCT, _POWER, _CALL = range(4)
_Terms = list[tuple[Embedding, Embedding, Floats]]


class Kernel(Definition):
    """An inner product in feature space: k(a, b) = ⟨φ(a), φ(b)⟩.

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
    _binding = _CALL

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
        squared = exact_squared_distances(*self._prepare_both(X, Y))
        return np.sqrt(squared, out=squared)

    def features(self, X: Objects) -> pd.DataFrame:
        """φ(x) itself, for a kernel with a finite list of features: a named column for each."""
        return as_table(self.known("named_features")(as_collection(X)))

    def explain(self, a: Any, b: Any) -> pd.Series:
        """What each feature adds to k(a, b), the largest first."""
        matrix, names = self.known("named_features")(OnePerObject([a, b]))
        return ranked(matrix.toarray().prod(axis=0), names)

    def _prepare_both(self, X: Objects, Y: Objects) -> tuple[Embedding, Embedding]:
        alone = Y is None or Y is X
        X = as_collection(X)
        Y = X if alone else self._aligned(Y, tuple(X.columns) if is_table(X) else None)
        require_room(count(X), count(Y), "This Gram matrix")
        A = self.prepare(X)
        return A, A if alone else self.prepare(Y, like=A)

    def _aligned(self, X: Objects, names: Names) -> Objects:
        """New objects, with their columns in the order of the earlier ones' `names`."""
        X = as_collection(X)
        if names and is_table(X) and tuple(X.columns) != names and self._hands_over_rows():
            return columns_of(X, list(names))
        return in_column_order(X, names)

    def _hands_over_rows(self) -> bool:
        """Whether a user's function gets whole rows, and so may read their cells by position."""
        return any(part._hands_over_rows() for part in self._parts().values())

    def __add__(self, other: "Kernel | float") -> "Kernel":
        return Sum(self, Constant(other) if isinstance(other, Real) else other)

    def __radd__(self, other: float) -> "Kernel":
        return self if other == 0 else self + other  # sum(kernels) starts from 0

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        return Scaled(self, other) if isinstance(other, Real) else Product(self, other)

    __rmul__ = __mul__

    def __truediv__(self, divisor: float) -> "Kernel":
        if isinstance(divisor, Kernel):
            raise ValueError("A quotient of kernels need not be positive semi-definite.")
        return self * (1 / divisor)

    def __pow__(self, exponent: int) -> "Kernel":
        return Power(self, exponent)

    def __sub__(self, other: object) -> "Kernel":
        raise ValueError(
            "Subtraction is not a construction rule: the difference need not be positive "
            "semi-definite, and can even give k(a, a) < 0. Use FunctionKernel to study it."
        )

    __rsub__ = __sub__

    def __neg__(self) -> "Kernel":
        return self * -1

    def exp(self) -> "Kernel":
        """The kernel exp(k(a, b))."""
        return Exponential(self)

    def weighted(self, f: Callable[[Any], float]) -> "Kernel":
        """The kernel f(a) k(a, b) f(b), for any function f of one object."""
        return Weighted(self, f)

    def normalized(self) -> "Kernel":
        """The cosine k(a, b) / √(k(a, a) k(b, b)). An object of norm zero gets 0 everywhere."""
        return Normalized(self)

    def on(self, psi: Any) -> "Kernel":
        """The kernel k(ψ(a), ψ(b)): ψ is a function of one object, a column, or a list of them."""
        return Mapped(self, psi)

    def rbf(self, sigma: float = 1.0) -> "Kernel":
        """The kernel exp(−d² / 2σ²), where d is this kernel's `distance`."""
        return OverDistance(self, sigma)

    def median_rbf(self, scale: float = 1.0) -> "Kernel":
        """The recipe for `rbf` with σ = scale · √(half the median d² of the training objects)."""
        return OverMedianDistance(self, scale)

    def clipped(self) -> "Kernel":
        """The recipe that removes the negative eigenvalues of the training objects' Gram matrix."""
        return Clipped(self)

    def cached(self) -> "Kernel":
        """The same kernel, but it and all its clones compute each pair of objects only once.

        So k(b, a) is taken to be k(a, b), and a function must depend on its arguments alone.
        """
        return Cached(self)

    def _times(self, factor: float) -> "Kernel":
        """factor · k. A kernel that has a factor of its own may change that instead."""
        return Scaled(self, factor)

    def _grouped(self, binding: int = _CALL) -> str:
        """The kernel as Python, in brackets unless it binds at least as tightly as `binding`."""
        return repr(self) if self._binding >= binding else f"({self!r})"

    def _factor(self, a: str, b: str) -> str:
        """The kernel's formula, in brackets if it is a sum."""
        formula = self.known("formula")(a, b)
        return rf"\left({formula}\right)" if self._binding == _SUM else formula


class Recipe(Kernel):
    """A kernel that depends on the training objects. A subclass defines how it is fitted."""

    def fitted_to(self, X: Objects) -> Kernel:
        return self.fitted_for(Task(), as_collection(X))

    def prepare(self, X: Objects, like: Any = None) -> Embedding:
        raise TypeError(
            f"{self!r} depends on the training objects. Give it to a machine, or make an ordinary "
            "kernel of it with .fitted_to(X)."
        )


def require_kernel(name: str, value: Any) -> Kernel:
    """Refuse anything else as a part of a kernel."""
    if not isinstance(value, Kernel):
        raise TypeError(
            f"A kernel combines with kernels and numbers, not with {describe(value)}. "
            "Wrap a function f(a, b) as FunctionKernel(f), and a function of two collections or "
            "one of scikit-learn's kernels as BlockKernel(f)."
        )
    return value


def require_function(name: str, value: Any) -> Any:
    """Refuse a parameter that cannot be called."""
    if not callable(value):
        raise TypeError(f"{name} must be a function, not {value!r}.")
    return value


def within(part: str, names: Iterable[str]) -> list[str]:
    """Those of a kernel's parameters that belong to one part, as that part calls them."""
    return [name.removeprefix(f"{part}__") for name in names if name.startswith(f"{part}__")]


@dataclass(eq=False, repr=False)
class Constant(Kernel):
    """k(a, b) = value, for objects of any kind. ``k + 2`` adds one."""

    value: Any = 1.0
    ranges = {"value": Interval(0, reason=INVALID_OTHERWISE)}
    always_psd = True

    def prepare(self, X: Objects, like: Any = None) -> Embedding:
        return Constants(self, np.full(count(X), float(self.value)), cost=0.3)

    def named_features(self, X: Objects) -> NamedFeatures:
        return sparse.csr_array(np.full((count(X), 1), math.sqrt(self.value))), ["constant"]

    def gradient(self, A: Any, B: Any, G: Floats, names: Collection[str]) -> Values:
        return {"value": G.sum()}

    def starting_values(self, X: Objects) -> Values:
        return {"value": 1.0}

    @property
    def value_range(self) -> tuple[float, float]:
        return self.value, self.value

    def formula(self, a: str = "a", b: str = "b") -> str:
        return f"{float(self.value):g}"


class Rule(Kernel):
    """A kernel made from `parts`. It says what it does to their values, features and gradients."""

    _embedding: type[Combined] = Combined

    @property
    def parts(self) -> list[Any]:
        """The kernels that this one is made from."""
        return list(self._parts().values())

    @property
    def always_psd(self) -> bool:
        return all(part.known("always_psd") for part in self.parts)

    @property
    def value_range(self) -> tuple[float, float]:
        """Every rule rises with parts that are not negative, and is largest where they are."""
        lows, highs = np.array([part.known("value_range") for part in self.parts], float).T
        with np.errstate(all="ignore"):
            low, high = self.combine(np.column_stack([lows, np.maximum(-lows, highs)]))
        high = np.nan_to_num(high, nan=np.inf, posinf=np.inf)
        return low if lows.min() >= 0 else -high, high

    def prepare(self, X: Objects, like: Any = None) -> Embedding:
        parts, seen = self.parts, self._seen_by_parts(X)
        earlier = self._points_of_parts(like) if like else [None] * len(parts)
        return self.joined(X, [k.prepare(seen, e) for k, e in zip(parts, earlier, strict=False)])

    def joined(self, X: Objects, parts: list[Embedding]) -> Embedding:
        """The points of X, from those of the parts."""
        return self._embedding(self, *parts)

    def _points_of_parts(self, points: Embedding) -> Sequence[Any]:
        return points.fields

    def combine(self, values: Iterable[Floats]) -> Floats:
        """This kernel's values from those of its parts, which may be overwritten."""
        return next(iter(values))

    def combine_features(self, features: list[Floats], most: int) -> Floats | None:
        """Its φ from theirs, if that has at most `most` columns."""
        return None

    def combine_logs(self, logs: Iterable[Floats]) -> Floats | None:
        """The logarithms of its values from theirs, if its values can underflow."""
        return None

    def chain(self, A: Any, B: Any, G: Floats, part: int) -> _Terms:
        """The chain rule: tiles of a part's values, each with G times k's derivative by it."""
        return [(self._points_of_parts(A)[part], self._points_of_parts(B)[part], G)]

    def gradient(self, A: Any, B: Any, G: Floats, names: Collection[str]) -> Values:
        found: Values = {}
        for place, (name, part) in enumerate(self._parts().items()):
            for a, b, H in self.chain(A, B, G, place) if (wanted := within(name, names)) else ():
                for key, value in gradient_of(part, a, b, H, wanted).items():
                    found[f"{name}__{key}"] = found.get(f"{name}__{key}", 0.0) + value
        return found


class _Chain(Rule):
    """Any number of parts under one operator, kept flat as the parameters k1, k2, k3, …"""

    def __init__(self, *kernels: Any) -> None:
        flat: list[Kernel] = []
        for kernel in kernels:
            flat += kernel.parts if isinstance(kernel, type(self)) else [require_kernel("", kernel)]
        vars(self).update({f"k{number}": part for number, part in enumerate(flat, start=1)})

    def _own_parameters(self) -> dict[str, Any]:
        return dict(vars(self))

    def _build(self, parameters: dict[str, Any]) -> Self:
        return type(self)(*parameters.values())


class Sum(_Chain):
    """k₁(a, b) + k₂(a, b) + …: the feature vectors side by side."""

    _binding, _embedding = _SUM, Added

    def combine(self, values: Iterable[Floats]) -> Floats:
        return reduce(iadd, values)

    def combine_features(self, features: list[Floats], most: int) -> Floats:
        return np.hstack(features)

    def combine_logs(self, logs: Iterable[Floats]) -> Floats:
        return reduce(np.logaddexp, logs)

    def named_features(self, X: Objects) -> NamedFeatures:
        matrices, names = zip(*(k.known("named_features")(X) for k in self.parts), strict=True)
        return sparse.hstack(matrices, format="csr"), [name for some in names for name in some]

    def formula(self, a: str = "a", b: str = "b") -> str:
        return " + ".join(part.known("formula")(a, b) for part in self.parts)

    def __repr__(self) -> str:
        first, *rest = self.parts
        terms = [describe(k.value) if isinstance(k, Constant) else repr(k) for k in rest]
        return " + ".join([repr(first), *terms])


class Product(_Chain):
    """k₁(a, b) · k₂(a, b) · …: every product of one feature from each."""

    _binding = _PRODUCT

    def combine(self, values: Iterable[Floats]) -> Floats:
        return reduce(imul, values)

    def combine_features(self, features: list[Floats], most: int) -> Floats | None:
        if math.prod(each.shape[1] for each in features) > most:
            return None
        return reduce(lambda F, G: (F[:, :, None] * G[:, None]).reshape(len(F), -1), features)

    def combine_logs(self, logs: Iterable[Floats]) -> Floats:
        return reduce(iadd, logs)

    def chain(self, A: Any, B: Any, G: Floats, part: int) -> _Terms:
        others = (a.block(B.fields[i]) for i, a in enumerate(A.fields) if i != part)
        return super().chain(A, B, math.prod(others, start=G), part)

    def formula(self, a: str = "a", b: str = "b") -> str:
        return r" \cdot ".join(part._factor(a, b) for part in self.parts)

    def __repr__(self) -> str:
        return " * ".join(part._grouped(_POWER) for part in self.parts)


@dataclass(eq=False, repr=False)
class RuleOnOne(Rule):
    """A kernel made from one other, by the `_method` that takes the rest of its parameters."""

    kernel: Kernel
    ranges = {"kernel": require_kernel}
    _method: ClassVar[str]

    def __repr__(self) -> str:
        _, *rest = self._own_parameters().items()
        shown = [f"{name}=" * (name not in ("f", "psi")) + describe(value) for name, value in rest]
        return f"{self.kernel._grouped()}.{self._method}({', '.join(shown)})"


@dataclass(eq=False, repr=False)
class Scaled(RuleOnOne):
    """factor · k(a, b)."""

    factor: Any
    ranges = {"factor": Interval(0, reason=INVALID_OTHERWISE)}
    _binding, _embedding = _PRODUCT, Added

    def combine(self, values: Iterable[Floats]) -> Floats:
        return imul(super().combine(values), float(self.factor))

    def combine_features(self, features: list[Floats], most: int) -> Floats:
        return math.sqrt(self.factor) * features[0]

    def combine_logs(self, logs: Iterable[Floats]) -> Any:
        return sum(logs) + (math.log(self.factor) if self.factor else -math.inf)

    def named_features(self, X: Objects) -> NamedFeatures:
        matrix, names = self.kernel.known("named_features")(X)
        return matrix * math.sqrt(self.factor), names

    def gradient(self, A: Any, B: Any, G: Floats, names: Collection[str]) -> Values:
        found = {key: self.factor * v for key, v in super().gradient(A, B, G, names).items()}
        if "factor" in names:
            found["factor"] = np.vdot(G, A.fields[0].block(B.fields[0]))
        return found

    def starting_values(self, X: Objects) -> Values:
        """Each term of a sum starts with a variance of 1."""
        return {"factor": 1 / (self.kernel.diag(X).mean() or 1.0)}

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"{float(self.factor):g} \cdot {self.kernel._factor(a, b)}"

    def __repr__(self) -> str:
        return f"{describe(self.factor)} * {self.kernel._grouped(_POWER)}"


@dataclass(eq=False, repr=False)
class Power(RuleOnOne):
    """k(a, b) to a whole power."""

    exponent: int
    ranges = {"exponent": Interval(0, whole=True, reason=INVALID_OTHERWISE)}
    _binding = _POWER

    def combine(self, values: Iterable[Floats]) -> Floats:
        return whole_power(super().combine(values), int(self.exponent))

    def combine_features(self, features: list[Floats], most: int) -> Floats | None:
        return monomials(features[0], int(self.exponent), most)

    def combine_logs(self, logs: Iterable[Floats]) -> Any:
        return self.exponent * sum(logs) if self.exponent else None

    def chain(self, A: Any, B: Any, G: Floats, part: int) -> _Terms:
        k, p = A.fields[0].block(B.fields[0]), int(self.exponent)
        return super().chain(A, B, G * p * whole_power(k, max(p - 1, 0)), part)

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\left({self.kernel.known('formula')(a, b)}\right)^{{{int(self.exponent)}}}"

    def __repr__(self) -> str:
        return f"{self.kernel._grouped()} ** {describe(self.exponent)}"


class Exponential(RuleOnOne):
    """exp(k(a, b))."""

    _method = "exp"

    def combine(self, values: Iterable[Floats]) -> Floats:
        return np.exp(super().combine(values))

    def chain(self, A: Any, B: Any, G: Floats, part: int) -> _Terms:
        return super().chain(A, B, G * A.block(B), part)

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\exp\left({self.kernel.known('formula')(a, b)}\right)"


def _through_diagonals(A: Any, B: Any, H: Floats, c_a: Any, c_b: Any) -> _Terms:
    """The chain rule through a part's k(a, a) and k(b, b), by which the derivatives are H c."""
    a, b = A.points, B.points
    return [(a, a, np.diag(H.sum(axis=1) * c_a)), (b, b, np.diag(H.sum(axis=0) * c_b))]


class _Rescaling(RuleOnOne):
    """s(a) k(a, b) s(b): each feature vector is stretched."""

    def named_features(self, X: Objects) -> NamedFeatures:
        matrix, names = self.kernel.known("named_features")(X)
        return sparse.diags_array(self.prepare(X).fields[1]) @ matrix, names

    def chain(self, A: Any, B: Any, G: Floats, part: int) -> _Terms:
        return super().chain(A, B, G * A.scales[:, None] * B.scales, part)


@dataclass(eq=False, repr=False)
class Weighted(_Rescaling):
    """f(a) k(a, b) f(b)."""

    _method = "weighted"
    f: Callable[[Any], float]
    ranges = {"f": require_function}
    value_range = (-math.inf, math.inf)

    def joined(self, X: Objects, parts: list[Embedding]) -> Embedding:
        weights = np.array([self.f(x) for x in as_objects(densified(X))], dtype=np.float64)
        if weights.size != count(X) or not np.isfinite(weights).all():
            raise ValueError(f"{describe(self.f)} must give one finite number for each object.")
        return Rescaled(self, parts[0], weights.ravel())

    def _hands_over_rows(self) -> bool:
        return True

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"f({a}) \, {self.kernel._factor(a, b)} \, f({b})"


class Normalized(_Rescaling):
    """k(a, b) / √(k(a, a) k(b, b)): the cosine of the angle in feature space."""

    _method = "normalized"

    def joined(self, X: Objects, parts: list[Embedding]) -> Embedding:
        squared_norms = parts[0].diag()
        if squared_norms.min() < 0:
            raise invalid_kernel(self.kernel, f"k(a, a) comes out as {squared_norms.min():.4g}")
        norms = np.sqrt(squared_norms)
        scales = np.divide(1, norms, out=0 * norms, where=norms > 0)
        return Rescaled(self, parts[0], scales, normalized=True)

    def chain(self, A: Any, B: Any, G: Floats, part: int) -> _Terms:
        by_norms = _through_diagonals(A, B, -G * A.block(B) / 2, A.scales**2, B.scales**2)
        return super().chain(A, B, G, part) + by_norms

    @property
    def value_range(self) -> tuple[float, float]:
        return 0.0 if self.kernel.known("value_range")[0] >= 0 else -1.0, 1.0

    def formula(self, a: str = "a", b: str = "b") -> str:
        norms = rf"{self.kernel._factor(a, a)} \, {self.kernel._factor(b, b)}"
        return rf"\frac{{{self.kernel.known('formula')(a, b)}}}{{\sqrt{{{norms}}}}}"


@dataclass(eq=False, repr=False)
class OverDistance(RuleOnOne):
    """exp(−d² / 2σ²), where d² = k(a, a) − 2 k(a, b) + k(b, b)."""

    _method = "rbf"
    sigma: float
    ranges = {"sigma": POSITIVE}
    value_range = (0.0, 1.0)

    def profile(self, r: Floats) -> Floats:
        """r is d / σ."""
        return np.exp(self.log_profile(r))

    def log_profile(self, r: Floats) -> Floats:
        return -(r**2) / 2

    def joined(self, X: Objects, parts: list[Embedding]) -> Embedding:
        return OverPoints(self, parts[0], self.sigma)

    def chain(self, A: Any, B: Any, G: Floats, part: int) -> _Terms:
        H = G * A.block(B) / self.sigma**2
        return super().chain(A, B, H, part) + _through_diagonals(A, B, H, -0.5, -0.5)

    def gradient(self, A: Any, B: Any, G: Floats, names: Collection[str]) -> Values:
        squared = A.separations(B)
        by_sigma = np.vdot(G, np.exp(-squared / 2) * squared) / self.sigma
        return super().gradient(A, B, G, names) | {"sigma": by_sigma}

    def starting_values(self, X: Objects) -> Values:
        return {"sigma": median_width(self.kernel.prepare(X))}

    def formula(self, a: str = "a", b: str = "b") -> str:
        aa, ab, bb = (self.kernel._factor(*pair) for pair in [(a, a), (a, b), (b, b)])
        return rf"\exp\left(-\frac{{{aa} - 2 \cdot {ab} + {bb}}}{{2 \cdot {self.sigma:g}^2}}\right)"


class _Unchanged(RuleOnOne):
    """A rule whose points are its part's own."""

    def joined(self, X: Objects, parts: list[Embedding]) -> Embedding:
        return parts[0]

    def _points_of_parts(self, points: Embedding) -> Sequence[Any]:
        return [points]

    def named_features(self, X: Objects) -> NamedFeatures:
        return self.kernel.known("named_features")(self._seen_by_parts(X))

    def formula(self, a: str = "a", b: str = "b") -> str:
        return self.kernel._factor(a, b)


@dataclass(eq=False, repr=False)
class Mapped(_Unchanged):
    """k(ψ(a), ψ(b))."""

    _method = "on"
    psi: Any

    def _seen_by_parts(self, X: Objects) -> Objects:
        if callable(self.psi):
            return OnePerObject(self.psi(x) for x in as_objects(densified(X)))
        return columns_of(densified(X), self.psi)

    def _hands_over_rows(self) -> bool:
        return callable(self.psi)

    def named_features(self, X: Objects) -> NamedFeatures:
        matrix, names = super().named_features(X)
        if callable(self.psi) or not is_one_name(self.psi):
            return matrix, names
        return matrix, [name if name == self.psi else f"{self.psi}: {name}" for name in names]

    def formula(self, a: str = "a", b: str = "b") -> str:
        if callable(self.psi):
            return self.kernel._factor(rf"\psi({a})", rf"\psi({b})")
        names = ", ".join(map(latex_name, [self.psi] if is_one_name(self.psi) else self.psi))
        return self.kernel._factor(f"{{{a}}}_{{{names}}}", f"{{{b}}}_{{{names}}}")


@dataclass(eq=False, repr=False)
class Cached(_Unchanged):
    """k(a, b), from a memory that clones share and that a change of parameters keeps."""

    _method = "cached"

    def __post_init__(self) -> None:
        self._memory = Memory()

    def _build(self, parameters: Values) -> Self:
        twin = super()._build(parameters)
        twin._memory = self._memory
        return twin

    def prepare(self, X: Objects, like: Any = None) -> Embedding:
        if like and not isinstance(like, Remembered):
            return self.kernel.prepare(X, like)
        keys = self._memory.keys(self.kernel, X := densified(X))
        # A later edit of the objects must not put new values under these keys.
        points = self.kernel.prepare(copy.deepcopy(X), like and like.points)
        if not like and points.cost < LOOK_UP:
            return points
        return Remembered(self, points, keys, shared=self._memory, cost=max(points.cost, LOOK_UP))


@dataclass(eq=False, repr=False)
class OverMedianDistance(Recipe, RuleOnOne):
    """Becomes k.rbf(σ). The median is over distinct training objects, 256 of them at most."""

    _method = "median_rbf"
    scale: float
    ranges = {"scale": POSITIVE}

    def fitted_for(self, task: Task, X: Objects) -> Kernel:
        kernel = self.kernel.fitted_for(task, X)
        return kernel.rbf(float(self.scale * median_width(kernel.prepare(X))))

    def formula(self, a: str = "a", b: str = "b") -> str:
        width = rf"{self.scale:g}^2 \cdot \mathrm{{median}}\, d^2"
        return rf"\exp\left(-\frac{{d({a}, {b})^2}}{{{width}}}\right)"


class Clipped(Recipe, RuleOnOne):
    """Becomes k, projected on the positive eigenvalues of the training objects' Gram matrix."""

    _method = "clipped"
    always_psd = True

    def fitted_for(self, task: Task, X: Objects) -> Kernel:
        kernel = self.kernel.fitted_for(task, X)
        if kernel.known("always_psd"):
            return kernel
        projected = Projected(kernel, copy.deepcopy(X), keeps_lengths=task.finds_outliers)
        projected._derived  # noqa: B018  (a fault in X is reported now, by its place in X)
        return projected

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\left[{self.kernel.known('formula')(a, b)}\right]_+"


@dataclass(eq=False, repr=False)
class Projected(Kernel):
    """k(a, X) V₊ Λ₊⁻¹ V₊ᵀ k(X, b), where V₊ Λ₊ V₊ᵀ is the positive part of k(X, X)."""

    kernel: Kernel
    objects: Objects
    #: Outlier detectors need this. `Projections` says why.
    keeps_lengths: bool = False
    ranges = {"kernel": require_kernel}
    always_psd = True

    @cached_property
    def _derived(self) -> PositivePart:
        return PositivePart.of(self.kernel.prepare(self.objects))

    def prepare(self, X: Objects, like: Any = None) -> Embedding:
        return Projections(self, self.kernel.prepare(X, self._derived.points), self._derived)

    def formula(self, a: str = "a", b: str = "b") -> str:
        return Clipped(self.kernel).formula(a, b)

    def __repr__(self) -> str:
        X, change = self.objects, ".set_params(keeps_lengths=True)" * self.keeps_lengths
        shown = describe(X) if isinstance(X, np.ndarray) else f"<{count(X)} objects>"
        return f"{Clipped(self.kernel)!r}.fitted_to({shown}){change}"
