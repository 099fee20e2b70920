"""Arithmetic on kernels: constants, sums, products, powers and the exponential."""

import math
from dataclasses import dataclass
from functools import reduce
from operator import iadd, imul
from typing import Any, Self

import numpy as np
from scipy import sparse

from kernellab.arrays import Floats, Objects
from kernellab.kernels.base import Kernel
from kernellab.kernels.composite import (
    ELEMENTWISE_COST,
    POWER,
    PRODUCT,
    SUM,
    Composite,
    OfOne,
    grouped,
    grouped_formula,
    require_kernel,
)
from kernellab.kernels.configurable import describe
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.features import NamedFeatures
from kernellab.kernels.inputs import count
from kernellab.parameters import require_non_negative, require_whole

_WOULD_BE_INVALID = "The result would not be positive semi-definite."


def _range_of_product(ranges: list[tuple[float, float]]) -> tuple[float, float]:
    high = math.prod(max(-low, high) for low, high in ranges)
    if not math.isfinite(high):
        high = math.inf
    lows = [low for low, _ in ranges]
    return math.prod(lows) if min(lows) >= 0 else -high, high


@dataclass(eq=False, repr=False)
class Constant(Kernel):
    """k(a, b) = value, for objects of any kind. ``k + 2`` adds one."""

    value: float = 1.0
    always_psd = True
    has_coordinates = True

    def __post_init__(self) -> None:
        require_non_negative("A constant added to a kernel", self.value, _WOULD_BE_INVALID)

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        return Embedding(self, np.full(count(X), float(self.value)), cost=ELEMENTWISE_COST)

    def block(self, A: Embedding, B: Embedding) -> Floats:
        return np.repeat(A.fields[0][:, None], len(B), axis=1)

    def diagonal(self, A: Embedding) -> Floats:
        return A.fields[0].copy()

    def product(self, A: Embedding, B: Embedding, weights: Floats) -> Floats:
        return np.multiply.outer(A.fields[0], weights.sum(axis=0))

    def named_features(self, X: Objects) -> NamedFeatures:
        return sparse.csr_array(np.full((count(X), 1), math.sqrt(self.value))), ["constant"]

    def centre(self, A: Embedding, like: Embedding | None) -> Embedding:
        return Embedding(self, np.zeros(len(A)), cost=A.cost)

    @property
    def value_range(self) -> tuple[float, float]:
        return self.value, self.value

    def formula(self, a: str = "a", b: str = "b") -> str:
        return f"{float(self.value):g}"


class _LinearInParts(Composite):
    """Where `combine` is linear, it applies to whatever is linear in the kernel."""

    @property
    def has_coordinates(self) -> bool:
        return all(part.has_coordinates for part in self.parts)

    def product(self, A: Embedding, B: Embedding, weights: Floats) -> Floats:
        pairs = zip(A.fields, B.fields, strict=True)
        return self.combine(*(a.kernel.product(a, b, weights) for a, b in pairs))

    def squared_distances(self, A: Embedding, B: Embedding) -> Floats:
        if not self.always_psd:  # the whole may be valid where a part is not
            return super().squared_distances(A, B)
        pairs = zip(A.fields, B.fields, strict=True)
        return self.combine(*(a.kernel.squared_distances(a, b) for a, b in pairs))

    def centre(self, A: Embedding, like: Embedding | None) -> Embedding:
        inner = [a.centred(like and like.fields[i]) for i, a in enumerate(A.fields)]
        return Embedding(self, *inner, cost=ELEMENTWISE_COST)

    def origin_dots(self, A: Embedding) -> Floats:
        return self.combine(*(a.origin_dots() for a in A.fields))


class _Chain(Composite):
    """Any number of parts under one operator, kept flat as the parameters k1, k2, k3, …"""

    def __init__(self, *kernels: Kernel) -> None:
        flat = []
        for kernel in kernels:
            require_kernel(kernel)
            flat += kernel.parts if isinstance(kernel, type(self)) else [kernel]
        vars(self).update({f"k{number}": part for number, part in enumerate(flat, start=1)})

    def _own_parameters(self) -> dict[str, Any]:
        return dict(vars(self))

    def _build(self, parameters: dict[str, Any]) -> Self:
        return type(self)(*parameters.values())


class Sum(_Chain, _LinearInParts):
    """k₁(a, b) + k₂(a, b) + …: the feature vectors side by side."""

    binding = SUM

    def combine(self, *values: Floats) -> Floats:
        return reduce(iadd, values)

    def named_features(self, X: Objects) -> NamedFeatures:
        matrices, names = zip(*(part.named_features(X) for part in self.parts), strict=True)
        return sparse.hstack(matrices, format="csr"), [name for some in names for name in some]

    @property
    def value_range(self) -> tuple[float, float]:
        lows, highs = zip(*(part.value_range for part in self.parts), strict=True)
        return sum(lows), sum(highs)

    def formula(self, a: str = "a", b: str = "b") -> str:
        return " + ".join(part.formula(a, b) for part in self.parts)

    def __repr__(self) -> str:
        first, *rest = self.parts
        terms = [describe(k.value) if isinstance(k, Constant) else repr(k) for k in rest]
        return " + ".join([repr(first), *terms])


class Product(_Chain):
    """k₁(a, b) · k₂(a, b) · …: every product of one feature from each."""

    binding = PRODUCT

    def combine(self, *values: Floats) -> Floats:
        return reduce(imul, values)

    @property
    def value_range(self) -> tuple[float, float]:
        return _range_of_product([part.value_range for part in self.parts])

    def formula(self, a: str = "a", b: str = "b") -> str:
        return r" \cdot ".join(grouped_formula(part, a, b) for part in self.parts)

    def __repr__(self) -> str:
        return " * ".join(grouped(part, POWER) for part in self.parts)


@dataclass(eq=False, repr=False)
class Scaled(OfOne, _LinearInParts):
    """factor · k(a, b)."""

    factor: float
    binding = PRODUCT

    def __post_init__(self) -> None:
        super().__post_init__()
        require_non_negative("A kernel's factor", self.factor, _WOULD_BE_INVALID)

    def combine(self, *values: Floats) -> Floats:
        return imul(values[0], float(self.factor))

    def named_features(self, X: Objects) -> NamedFeatures:
        matrix, names = self.kernel.named_features(X)
        return matrix * math.sqrt(self.factor), names

    @property
    def has_own_remoteness(self) -> bool:
        return self.kernel.has_own_remoteness

    def remoteness(self, A: Embedding, B: Embedding) -> Floats:
        return A.fields[0].kernel.remoteness(A.fields[0], B.fields[0])

    def from_remoteness(self, A: Embedding, remoteness: Floats) -> Floats:
        return self.factor * A.fields[0].kernel.from_remoteness(A.fields[0], remoteness)

    @property
    def value_range(self) -> tuple[float, float]:
        return _range_of_product([self.kernel.value_range, (self.factor, self.factor)])

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"{float(self.factor):g} \cdot {grouped_formula(self.kernel, a, b)}"

    def __repr__(self) -> str:
        return f"{describe(self.factor)} * {grouped(self.kernel, POWER)}"


@dataclass(eq=False, repr=False)
class Power(OfOne):
    """k(a, b) to a whole power."""

    exponent: int
    binding = POWER

    def __post_init__(self) -> None:
        super().__post_init__()
        reason = "A fractional or negative power need not be positive semi-definite."
        require_whole("A kernel's exponent", self.exponent, least=0, reason=reason)

    def combine(self, *values: Floats) -> Floats:
        return whole_power(values[0], int(self.exponent))

    @property
    def value_range(self) -> tuple[float, float]:
        return _range_of_product([(1.0, 1.0)] + [self.kernel.value_range] * int(self.exponent))

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\left({self.kernel.formula(a, b)}\right)^{{{int(self.exponent)}}}"

    def __repr__(self) -> str:
        return f"{self._as_receiver()} ** {describe(self.exponent)}"


def whole_power(base: Floats, exponent: int) -> Floats:
    """base ** exponent by repeated squaring, many times faster than `pow`. Overwrites `base`."""
    if exponent == 0:
        return np.ones_like(base)
    while exponent % 2 == 0:
        base *= base
        exponent //= 2
    return base if exponent == 1 else imul(base, whole_power(base * base, exponent // 2))


class Exponential(OfOne):
    """exp(k(a, b))."""

    def combine(self, *values: Floats) -> Floats:
        return np.exp(values[0], out=values[0])

    @property
    def value_range(self) -> tuple[float, float]:
        with np.errstate(over="ignore"):
            low, high = np.exp(self.kernel.value_range)
        return low, high

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\exp\left({self.kernel.formula(a, b)}\right)"

    def __repr__(self) -> str:
        return f"{self._as_receiver()}.exp()"
