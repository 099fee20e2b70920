"""A sample's Gram matrix, under the rules for recipes, validity, precision and size."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from kernellab.arrays import EPSILON, Floats, Objects
from kernellab.engine.embedding import Embedding, tested_gram
from kernellab.engine.precision import typical_squared_distance
from kernellab.inputs.collections import OnePerObject, as_collection, as_objects, is_table
from kernellab.inputs.columns import Layout, matched
from kernellab.kernels.base import Task
from kernellab.kernels.functions import KernelLike
from kernellab.machines.base import KernelMachine
from kernellab.solvers.eigen import centre

TAKE_FEWER = "Use a random sample of the objects."
_LOG_OF_SMALLEST = np.log(np.finfo(np.float64).tiny)


class Gram(NamedTuple):
    """A Gram matrix, seen from an origin amid the points: no statistic here depends on that."""

    #: In multiples of `unit`, so that no product of two values leaves the range of float64.
    K: Floats
    unit: float
    #: K[i, j] is right to errors[i] · errors[j], also as one term of a sum along a row.
    errors: Floats
    #: The size of the differences between values, which no stray object inflates.
    detail: float


@dataclass(eq=False, repr=False)
class Sample(KernelMachine):
    """Objects in feature space, which can be compared with new ones later."""

    kernel: KernelLike
    _task = Task(compares_samples=True)

    def gram(self, X: Objects, centred: bool = False) -> Gram:
        """Fit the kernel's recipes to X, test it on X, and return K, or HKH if `centred`."""
        phi = self._embed_training(self._training_objects(X))
        K = tested_gram(phi)
        unit = float(np.ldexp(1.0, np.frexp(K.diagonal().max())[1] - 1))
        K /= unit
        errors = phi.rounding_error() / unit**0.5
        detail = min(typical_squared_distance(phi) / unit, _largest_between(K, phi))
        if centred and np.ptp(K) <= 4 * errors.max() ** 2:  # all the objects are one point
            return Gram(0 * K, unit, 0 * errors, detail)
        errors = np.sqrt(errors**2 + len(K) * EPSILON * np.abs(K.diagonal()))
        if centred:
            centre(K)
        return Gram(K, unit, errors, detail)

    def keep(self) -> None:
        """Copy the objects, so that the caller's later edits do not reach them."""
        self._keep()

    def sums(self, Z: Objects, weights: Floats) -> Floats:
        """Σᵢ weightsᵢ k(xᵢ, z) for each z, where the weights sum to zero."""
        return self._embed(Z).dot(self._points, weights) + self._points.origin_dots() @ weights


def _largest_between(K: Floats, phi: Embedding) -> float:
    """The largest size off the diagonal, which is tiny if the kernel is far too narrow."""
    n = len(K)
    between = K.ravel()[1:].reshape(n - 1, n + 1)[:, :-1]
    if largest := max(between.max(), -between.min()):
        return float(largest)
    logs = phi[:1].log_block(phi[1:])
    underflows = K.diagonal().all() and np.any(np.isfinite(logs) & (logs < _LOG_OF_SMALLEST))
    return 0.0 if underflows else 1.0


def as_sample(X: Objects) -> Objects:
    """X as a collection, in which a plain number is a point on a line."""
    X = as_collection(X)
    flat = isinstance(X, np.ndarray | list | tuple | range) and getattr(X, "ndim", 1) == 1
    return OnePerObject(X) if flat and isinstance(X[0], Real | np.bool_) else X


def pooled(X: Objects, Y: Objects) -> Objects:
    """The objects of X and then those of Y, as one collection. Columns are matched by name."""
    if isinstance(X, pd.Series) and isinstance(Y, pd.Series):
        return pd.concat([X, Y], ignore_index=True)
    if not any(len(getattr(Z, "shape", ())) == 2 for Z in (X, Y)):
        return OnePerObject([*X, *Y])
    try:
        A, B = _as_rows(X, beside=Y), _as_rows(Y, beside=X)
    except ValueError:  # series of many lengths, for example: the kernel will judge
        return OnePerObject([*as_objects(X), *as_objects(Y)])
    if (of_X := A.shape[1]) != (of_Y := B.shape[1]) and not (is_table(X) and is_table(Y)):
        raise ValueError(f"The samples need the same columns, but X has {of_X} and Y has {of_Y}.")
    if is_table(A):
        layout = Layout(None, tuple((X if is_table(X) else Y).columns))
        return pd.concat([matched(Z, layout, "")[0] for Z in (A, B)], ignore_index=True)
    if sparse.issparse(A) or sparse.issparse(B):
        return sparse.vstack([sparse.csr_array(A), sparse.csr_array(B)], format="csr")
    # Beside text, NumPy would spell the numbers as text.
    alike = (A.dtype.kind in "US") == (B.dtype.kind in "US")
    return np.concatenate([A, B], dtype=None if alike else object)


def _as_rows(X: Objects, beside: Objects) -> Objects:
    """X as a matrix. Beside a table it becomes one, with the same names if it has none."""
    if is_table(beside) and not is_table(X):
        table = pd.DataFrame(rows := X.toarray() if sparse.issparse(X) else list(X))
        has_names = isinstance(rows[0], Mapping | pd.Series)
        return table if has_names else table.rename(columns=dict(enumerate(beside.columns)))
    if len(getattr(X, "shape", ())) == 2:
        return X
    if (array := np.array(list(X))).ndim > 2:
        raise ValueError("These objects are not rows.")
    return array.reshape(len(array), -1)
