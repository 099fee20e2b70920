"""Weights for a sum of kernels, chosen by centred alignment with a target."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from kernellab.arrays import Floats, Objects
from kernellab.engine.limits import require_room
from kernellab.engine.precision import require_precise
from kernellab.inputs.collections import count
from kernellab.inputs.targets import as_targets, encode_labels, require_one_each
from kernellab.kernels.algebra import Kernel
from kernellab.kernels.linear import Linear
from kernellab.statistics.sample import TAKE_FEWER, Sample, as_sample
from kernellab.tables.column_kernels import Equal


def alignment_weights(kernels: Iterable[Any], X: Objects, y: Any, kernel_y: Any = None) -> Floats:
    """The weights w, none negative and summing to 1, under which Σₘ wₘ kₘ is best aligned with y.

    The centred alignment of two Gram matrices is the cosine of the angle between HKH and HLH, read
    as long vectors. So the best sum is the one nearest to HLH: non-negative least squares.

    Parameters
    ----------
    kernels : list of kernels
        The weights apply to these as they are, so one with large values gets a small weight.
    X : collection of objects
    y : one label, number or row of numbers for each object
        For class labels, L is 1 within a class and 0 between classes. For measurements it is y yᵀ.
        Whole numbers count as labels, unless most of them occur only once.
    kernel_y : Kernel, optional
        Makes L from y instead. ``Linear()`` says that whole numbers are measurements.

    Returns
    -------
    array with one weight for each kernel

    Examples
    --------
    >>> import kernellab as kl
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> kl.alignment_weights([kl.Linear().on(0), kl.Linear().on(1)], X, ["a", "b", "a", "b"])
    array([0., 1.])
    """
    if isinstance(kernels, str | Mapping) or not isinstance(kernels, Iterable):
        raise TypeError(f"kernels must be a list of kernels, not {kernels!r}.")
    kernels, X = list(kernels), as_sample(X)
    n = count(X)
    if not kernels or n < 2:
        raise ValueError("alignment_weights needs at least one kernel, and at least 2 objects.")
    require_room((len(kernels) + 1) * n, n, "alignment_weights", TAKE_FEWER)

    if kernel_y is None:
        kernel_y, y = _kernel_for(require_one_each(y, X, "y"), X)
    require_one_each(range(count(y := as_sample(y))), X, "y")
    found = [_direction(kernel_y, y), *(_direction(kernel, X) for kernel in kernels)]
    directions, sizes, errors = zip(*found, strict=True)
    if not sizes[0]:
        raise ValueError("y is the same for every object, so there is nothing to align with.")
    cosines = np.array([[a @ b for b in directions] for a in directions])
    if np.all(cosines[0, 1:] <= np.add(errors[1:], errors[0])):
        raise ValueError("None of these kernels is aligned with y at all, so no weights are best.")

    # The columns of R have the same cosines as the directions, and are much shorter.
    eigenvalues, axes = np.linalg.eigh(cosines)
    R = (axes * np.sqrt(eigenvalues.clip(0))).T * np.greater(sizes, 0)
    v = nnls(R[:, 1:], R[:, 0], maxiter=100 * len(kernels))[0]
    weights = v / np.where(sizes, sizes, np.inf)[1:]
    return weights / weights.sum()


def _direction(kernel: Any, X: Objects) -> tuple[Floats, float, float]:
    """HKH as a vector of length 1 (or 0), its length before, and how far rounding may turn it."""
    gram = (sample := Sample(kernel)).gram(X, centred=True)
    vector = gram.K.ravel()
    length, error = float(np.linalg.norm(vector)), float(gram.errors @ gram.errors)
    require_precise(error, length, f"With {sample.kernel_!r}, the alignment")
    vector /= length or 1.0
    return vector, length * gram.unit, error / (length or 1.0)


def _kernel_for(y: np.ndarray, X: Objects) -> tuple[Kernel, np.ndarray]:
    """The kernel for measurements or for labels, and y as that reads it."""
    codes, values = pd.Series(y.ravel()).infer_objects().factorize()
    mostly_once = 2 * np.sum(np.bincount(codes) == 1) > len(y)
    if y.size > len(y) or (values.dtype.kind in "iuf" and (mostly_once or np.any(values % 1))):
        return Linear(), as_targets(y, X).reshape(len(y), -1)
    return Equal(), encode_labels(y.ravel(), X)[1] if len(values) > 1 else codes
