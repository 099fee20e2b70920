"""Reading the labels and weights that come with the training objects."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import column_or_1d, compute_class_weight

from kernellab.arrays import Floats, Indices, Objects
from kernellab.inputs.collections import count
from kernellab.inputs.parameters import NOT_NEGATIVE

#: A factor for each class, or "balanced".
ClassWeight = Mapping[Any, float] | str | None


def require_one_each(values: Any, X: Objects, name: str) -> NDArray[Any]:
    """`values` as an array with a row for each object of X."""
    if values is None:
        raise ValueError(f"fit requires {name} to be passed, but the target {name} is None.")
    array, n = np.asarray(values), count(X)
    if array.ndim == 0 or len(array) != n:
        raise ValueError(
            f"X has {n} objects, but {name} has shape {array.shape}: these are inconsistent "
            f"numbers of samples. Give one entry of {name} for each object."
        )
    if array.dtype.kind in "US" and not hasattr(values, "dtype"):
        array = np.array(values, dtype=object)  # NumPy has spelt any numbers and NaN as text
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold real numbers or labels.")
    missing = ~np.isfinite(array) if array.dtype.kind == "f" else pd.isna(array)
    if (missing := missing | np.ma.getmask(values)).any():
        raise ValueError(
            f"{name} contains NaN (a missing value) or infinity in row "
            f"{np.argwhere(missing)[0, 0]}. Drop such objects."
        )
    return array


def encode_labels(y: Any, X: Objects) -> tuple[NDArray[Any], Indices]:
    """The classes in sorted order, and the position among them of each label."""
    labels = require_one_each(y, X, "y")
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    if labels.dtype == object:
        if all(isinstance(label, int | float | np.number | np.bool_) for label in labels):
            labels = require_one_each(labels.tolist(), X, "y")
        elif not all(isinstance(label, str) for label in labels):
            raise ValueError("Unknown label type: y must hold only numbers or only strings.")
        elif not hasattr(y, "dtype"):
            labels = labels.astype(str)
    if labels.dtype.kind == "f" and np.any(labels != np.round(labels)):
        raise ValueError(
            "Unknown label type: continuous. A classifier needs class labels; "
            "to predict a number use KernelRidge."
        )
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(
            f"y has only one class ({classes[0]}), and a classifier needs two or more. "
            "To describe a single class use OutlierMachine."
        )
    return classes, codes


def as_targets(y: Any, X: Objects) -> Floats:
    """One finite number, or one row of them, for each object."""
    values = require_one_each(y, X, "y")
    if values.dtype.kind in "USmM" or values.ndim > 2 or isinstance(values.flat[0], str):
        raise ValueError("y must hold numbers, in one column or several. For labels use SVC.")
    return require_one_each(values.astype(np.float64), X, "y")


def one_target(y: Any, X: Objects) -> Floats:
    """One finite number for each object."""
    if (values := as_targets(y, X)).size > len(values):
        raise ValueError(
            f"y should be a 1d array, not of shape {values.shape}. For several targets use "
            "KernelRidge, or wrap this machine in sklearn.multioutput.MultiOutputRegressor."
        )
    return column_or_1d(values, warn=True)


def as_weights(sample_weight: Any, X: Objects) -> Floats:
    """One finite, non-negative weight for each object; all 1 by default."""
    if sample_weight is None:
        return np.ones(count(X))
    weights = require_one_each(sample_weight, X, "sample_weight").astype(np.float64)
    if weights.ndim != 1 or not np.isfinite(weights).all() or weights.min() < 0:
        raise ValueError("sample_weight must be one finite, non-negative number for each object.")
    if not weights.any():
        raise ValueError("Every sample_weight is zero: at least one weight must be positive.")
    return weights


def class_factors(
    class_weight: Any, classes: NDArray[Any], codes: Indices, weights: Floats
) -> Floats:
    """The factor that `class_weight` puts on the weight of each object."""
    if class_weight is None:
        return np.ones(len(codes))
    if isinstance(class_weight, Mapping):
        class_weight = {c: NOT_NEGATIVE("A class weight", w) for c, w in class_weight.items()}
    used = weights > 0
    present, factors = np.unique(codes[used]), np.zeros(len(classes))
    factors[present] = compute_class_weight(
        class_weight, classes=classes[present], y=classes[codes[used]], sample_weight=weights[used]
    )
    return factors[codes]
