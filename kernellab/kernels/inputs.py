"""Reading a user's collection as objects or as vectors, with errors that name the mend."""

import reprlib
import sys
from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from kernellab.arrays import Floats, Objects
from kernellab.limits import require_room


class OnePerObject(list):
    """A list known to hold one item for each object, so that a number is a 1-D point."""


class Layout(NamedTuple):
    """The columns of a collection of vectors: how many, and their names if they have any."""

    width: int
    names: tuple[Any, ...] | None


def is_table(X: object) -> bool:
    """Whether X is a DataFrame. A program that never imported pandas has none."""
    return "pandas" in sys.modules and isinstance(X, sys.modules["pandas"].DataFrame)


def _is_series(X: object) -> bool:
    return "pandas" in sys.modules and isinstance(X, sys.modules["pandas"].Series)


def _is_one_object(X: object) -> bool:
    """Whether X is a text, record, set or graph: iterable, but not a collection of objects."""
    if isinstance(X, str | bytes | Mapping | Set):
        return not sparse.issparse(X)  # one sparse format is a dict
    return hasattr(type(X), "adjacency")


def as_collection(X: Objects) -> Objects:
    """Return X as something with a length and an order, refusing a lone object or no objects."""
    if _is_one_object(X):
        raise TypeError(
            f"Expected a collection of objects, but got a single {type(X).__name__}. "
            "Put it in a list: [x]."
        )
    if not (isinstance(X, np.ndarray | Sequence) or is_table(X) or _is_series(X)):
        if sparse.issparse(X):
            X = sparse.csr_array(X)
        elif hasattr(X, "__array__"):
            X = np.asarray(X)
        elif hasattr(X, "__next__"):
            raise TypeError("The objects are read more than once, so pass a list: list(X).")
        elif hasattr(X, "__iter__"):
            X = list(X)
    if np.ma.is_masked(X):
        X = X.astype(np.float64 if X.dtype.kind in "biuf" else object).filled(np.nan)
    if getattr(X, "shape", None) == () or not hasattr(X, "__len__"):
        raise TypeError(f"Expected a collection of objects, such as a list or an array, not {X!r}.")
    if count(X) == 0:
        raise ValueError("The data is empty: it has 0 samples, and at least one object is needed.")
    return X


def count(X: Objects) -> int:
    """The number of objects in a collection."""
    return X.shape[0] if hasattr(X, "shape") else len(X)


def select(X: Objects, rows: NDArray[np.intp]) -> Objects:
    """The objects at `rows`, in the same kind of collection."""
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    return X[rows] if hasattr(X, "shape") else [X[row] for row in rows]


def as_objects(X: Objects) -> NDArray[np.object_]:
    """One array element for each object: a row of an array, a Series for a DataFrame's row."""
    X = as_collection(X)
    if is_table(X):
        items: Any = (row for _, row in X.copy().iterrows())
    elif sparse.issparse(X):
        items = _densified(X)
    elif isinstance(X, np.ndarray):
        items = np.array(X)
    else:
        items = X
    return np.fromiter(items, dtype=object, count=count(X))


def single_column(X: Objects, kernel_name: str) -> list[Any]:
    """The objects of a kernel that reads one value for each, such as a text or a graph."""
    X = as_collection(X)
    if is_table(X):
        if X.shape[1] != 1:
            raise ValueError(
                f"{kernel_name} reads one column, and this table has {list(X.columns)}. "
                "Choose one with .on(name)."
            )
        X = X.iloc[:, 0]
    elif isinstance(X, np.ndarray) and X.shape[1:] == (1,) and X.dtype.kind in "OU":
        X = X[:, 0]  # a table's column, as scikit-learn's transformers hand it on
    return list(X)


def wrong_kind(
    kernel_name: str, wanted: str, X: Objects, row: int, found: Any, mend: str
) -> TypeError:
    """The error for an object that a kernel cannot read."""
    name = X.columns[0] if is_table(X) else getattr(X, "name", None)
    column = "" if name is None else f" of column {name!r}"
    return TypeError(
        f"{kernel_name} compares {wanted}, but row {row}{column} holds the "
        f"{type(found).__name__} {reprlib.repr(found)}. {mend}"
    )


def in_column_order(X: Objects, names: Sequence[Any] | None) -> Objects:
    """X with its columns in the order of `names`, if it is a DataFrame with just those columns."""
    if names is None or not is_table(X) or tuple(X.columns) == tuple(names):
        return X
    same_columns = len(set(names)) == len(names) == X.shape[1] and set(names) == set(X.columns)
    return X[list(names)] if same_columns else X


def as_vectors(X: Objects, kernel_name: str, like: Layout | None = None) -> tuple[Floats, Layout]:
    """X as a finite float64 matrix with a row for each object, and its layout.

    With `like`, the columns must match that layout. The matrix may share memory with X.
    """
    X = as_collection(X)
    names = None
    if isinstance(X, list | tuple) and all(_is_series(x) and x.index.dtype.kind == "O" for x in X):
        X = in_column_order(sys.modules["pandas"].DataFrame(list(X)), like.names if like else None)
    if is_table(X):
        names = tuple(X.columns)
        if like is not None and like.names is not None:
            _require_columns(names, like.names)
        matrix = _table_values(X, kernel_name)
    elif _is_series(X) and not isinstance(X.iloc[0], list | tuple | np.ndarray):
        names = (X.name,)
        matrix = _table_values(X.to_frame(), kernel_name)
    else:
        matrix = _array_values(X, kernel_name)
    if matrix.shape[1] == 0:
        raise ValueError(
            f"The data has 0 feature(s) (shape={matrix.shape}) while a minimum of 1 is required."
        )
    if like is not None and matrix.shape[1] != like.width:
        raise ValueError(
            f"X has {matrix.shape[1]} features, but {kernel_name} is expecting {like.width} "
            "features as input. Give every vector the same columns."
        )
    _require_finite(matrix, names)
    return matrix, Layout(matrix.shape[1], names if is_table(X) else None)


def _require_columns(names: tuple[Any, ...], expected: tuple[Any, ...]) -> None:
    if names != expected:
        missing = [name for name in expected if name not in names]
        extra = [name for name in names if name not in expected]
        raise ValueError(
            f"The columns differ from those of the first table: {missing} missing, {extra} "
            f"unexpected. Select the same columns in both: {list(expected)}."
        )


def _table_values(table: Any, kernel_name: str) -> Floats:
    table = table.infer_objects()
    for name, dtype in table.dtypes.items():
        if dtype.kind in "mM":
            mend = "Convert it to a number, such as days since the start."
        elif dtype.kind not in "biuf":
            mend = (
                "Encode categories with OneHotEncoder, parse numbers with pandas.to_numeric, "
                f"or give the column a kernel of its own with .on({name!r})."
            )
        else:
            continue
        raise TypeError(f"{kernel_name} needs numbers, but column {name!r} holds {dtype}. {mend}")
    return np.ascontiguousarray(table.to_numpy(dtype=np.float64, na_value=np.nan))


def _densified(X: Any) -> Floats:
    mend = "Reduce the columns first, for example with sklearn.decomposition.TruncatedSVD."
    require_room(X.shape[0], X.shape[-1], "Making this sparse matrix dense", mend)
    return X.toarray()


def _array_values(X: Objects, kernel_name: str) -> Floats:
    if sparse.issparse(X):
        X = _densified(X)
    elif _is_series(X):
        X = OnePerObject(X)
    first = X[0]
    if _is_one_object(first):
        raise TypeError(_not_vectors(kernel_name, type(first).__name__))
    try:
        array = np.asarray(list(X) if getattr(X, "ndim", 0) == 1 and X.dtype == object else X)
    except ValueError:
        raise ValueError(
            f"{kernel_name} needs vectors of one length, and these objects differ in shape. "
            "For sets of vectors use MeanEmbedding."
        ) from None
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported: use the real and imaginary parts as columns.")
    if array.dtype.kind not in "biufO":
        kind = "str" if array.dtype.kind in "US" else str(array.dtype)
        raise TypeError(_not_vectors(kernel_name, kind))
    if array.ndim == 1 and isinstance(X, OnePerObject):
        array = array[:, None]
    if array.ndim != 2:
        raise ValueError(
            f"{kernel_name} needs a 2-D array with one row for each vector, not shape "
            f"{array.shape}. Reshape your data: [x] for one vector, x.reshape(-1, 1) for points "
            "on a line, X.reshape(len(X), -1) for images."
        )
    try:
        return np.ascontiguousarray(array, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{kernel_name} needs numbers in every column: {error}") from None


def _not_vectors(kernel_name: str, kind: str) -> str:
    return (
        f"{kernel_name} compares vectors of numbers, but the data holds {kind} objects. Choose a "
        "kernel made for them (Spectrum for texts, WeisfeilerLehman for graphs, Jaccard for sets, "
        "FunctionKernel for anything), or turn each into numbers with .on(...)."
    )


def _require_finite(matrix: Floats, names: tuple[Any, ...] | None) -> None:
    finite = np.isfinite(matrix)
    if not finite.all():
        row, column = np.argwhere(~finite)[0]
        fault = "NaN (a missing value)" if np.isnan(matrix[row, column]) else "infinity"
        label = repr(names[column]) if names else column
        raise ValueError(
            f"The data contains {fault} in row {row}, column {label}. Drop such rows, or fill "
            "them in, for example with sklearn.impute.SimpleImputer."
        )
