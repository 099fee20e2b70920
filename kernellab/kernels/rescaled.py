"""The rule f(a) k(a, b) f(b), and its best-known case, the cosine."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from kernellab.arrays import Floats, Objects
from kernellab.kernels.composite import ELEMENTWISE_COST, OfOne, grouped_formula
from kernellab.kernels.configurable import describe
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.features import NamedFeatures
from kernellab.kernels.inputs import as_objects
from kernellab.kernels.validity import invalid_kernel


class _Rescaled(OfOne):
    """s(a) k(a, b) s(b). The embedding's fields are the inner embedding and s."""

    def scales(self, X: Objects, inner: Embedding) -> Floats:
        raise NotImplementedError

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        inner = self.kernel.prepare(X, like and like.fields[0])
        return Embedding(self, inner, self.scales(X, inner), cost=ELEMENTWISE_COST)

    def named_features(self, X: Objects) -> NamedFeatures:
        matrix, names = self.kernel.named_features(X)
        return sparse.diags_array(self.prepare(X).fields[1]) @ matrix, names

    @property
    def has_coordinates(self) -> bool:
        return self.kernel.has_coordinates

    def block(self, A: Embedding, B: Embedding) -> Floats:
        values = A.fields[0].block(B.fields[0])
        values *= A.fields[1][:, None]
        values *= B.fields[1]
        return values

    def diagonal(self, A: Embedding) -> Floats:
        inner, scales = A.fields
        return inner.kernel.diagonal(inner) * scales * scales

    def product(self, A: Embedding, B: Embedding, weights: Floats) -> Floats:
        (a, scales_a), (b, scales_b) = A.fields, B.fields
        return (a.kernel.product(a, b, (weights.T * scales_b).T).T * scales_a).T


@dataclass(eq=False, repr=False)
class Weighted(_Rescaled):
    """f(a) k(a, b) f(b)."""

    f: Callable[[Any], float]

    def __post_init__(self) -> None:
        super().__post_init__()
        if not callable(self.f):
            raise TypeError(f"weighted needs a function of one object, not {self.f!r}.")

    def scales(self, X: Objects, inner: Embedding) -> Floats:
        weights = np.array([self.f(x) for x in as_objects(X)], dtype=np.float64)
        if weights.size != len(inner) or not np.isfinite(weights).all():
            raise ValueError(f"{describe(self.f)} must give one finite number for each object.")
        return weights.ravel()

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"f({a}) \, {grouped_formula(self.kernel, a, b)} \, f({b})"

    def __repr__(self) -> str:
        return f"{self._as_receiver()}.weighted({describe(self.f)})"


class Normalized(_Rescaled):
    """The cosine of the angle in feature space."""

    def scales(self, X: Objects, inner: Embedding) -> Floats:
        squared_norms = inner.diag()
        if squared_norms.min() < 0:
            raise invalid_kernel(self.kernel, f"k(a, a) comes out as {squared_norms.min():.4g}")
        norms = np.sqrt(squared_norms)
        return np.divide(1.0, norms, out=np.zeros_like(norms), where=norms > 0)

    def diagonal(self, A: Embedding) -> Floats:
        return np.sign(A.fields[1])

    @property
    def value_range(self) -> tuple[float, float]:
        return 0.0 if self.kernel.value_range[0] >= 0 else -1.0, 1.0

    def formula(self, a: str = "a", b: str = "b") -> str:
        norms = rf"{grouped_formula(self.kernel, a, a)} \, {grouped_formula(self.kernel, b, b)}"
        return rf"\frac{{{self.kernel.formula(a, b)}}}{{\sqrt{{{norms}}}}}"

    def __repr__(self) -> str:
        return f"{self._as_receiver()}.normalized()"
