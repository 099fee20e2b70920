"""Reading one column of a table as numbers, times, labels or texts, whatever its pandas type."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from kernellab.arrays import Floats, Indices, Objects
from kernellab.inputs.collections import as_collection, is_table, place, single_column
from kernellab.inputs.strings import composed
from kernellab.tables.numerals import InDoubt
from kernellab.tables.values import Cells, is_gap


def as_frame(X: Objects) -> pd.DataFrame:
    """A DataFrame, a list of records, an array or one column, as a DataFrame."""
    if not is_table(X) and not is_table(X := as_collection(X)):
        X = pd.DataFrame(X if hasattr(X, "shape") else list(X))
    if X.columns.has_duplicates:
        name = X.columns[X.columns.duplicated()][0]
        raise ValueError(f"The table has two columns called {name!r}. Rename one.")
    if any(isinstance(name, tuple) for name in X.columns.tolist()):
        raise ValueError("The table's header has several levels. Give each column a single name.")
    return X


def as_column(X: Objects, kernel_name: str) -> pd.Series:
    if isinstance(X, pd.Series):
        return X
    if getattr(X, "shape", (0, 0))[1:] in ((), (1,)):
        return as_frame(X).iloc[:, 0]
    return pd.Series(single_column(X, kernel_name), dtype=object)


def distinct_values(column: pd.Series) -> tuple[Indices, list[Any]]:
    """Which of the different values each cell has, and those values. Every kind of gap is None."""
    is_numpy = isinstance(column.dtype, np.dtype) and column.dtype.kind not in "mM"
    cells = column.to_numpy() if is_numpy else column.array
    if column.dtype == object and pd.api.types.infer_dtype(cells) != "string":
        cells = np.fromiter(map(_frozen, cells), object)
    which, found = pd.factorize(cells) if is_numpy else cells.factorize()
    found = found.tolist() if column.dtype.kind in "biufmM" else list(map(composed, found.tolist()))
    return which % (len(found) + 1), [*found, None] if which.min() < 0 else found


def _frozen(value: Any) -> Any:
    if isinstance(value, list | tuple | np.ndarray):
        return tuple(map(_frozen, value))
    if isinstance(value, Mapping | set):
        return frozenset(map(_frozen, value.items() if isinstance(value, Mapping) else value))
    return None if pd.isna(value) is True else value


def as_written(value: Any) -> str:
    """A cell as text, with single spaces. A gap is "", and 113.0 is "113"."""
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    return "" if value is None else " ".join(str(value).split())


def as_floats(column: pd.Series, role: str, form: str | None = None) -> Floats:
    """Numbers or dates, with NaN for a gap. Times are in days, and dates count from 1970 in UTC."""
    cells = column.convert_dtypes() if column.dtype == object else column
    cells = cells.dt.to_timestamp() if isinstance(cells.dtype, pd.PeriodDtype) else cells
    kind, wanted = cells.dtype.kind, "duration" if form in ("duration", "mm:ss") else role
    if kind == "c":
        raise ValueError("Complex data not supported: use the real and imaginary parts as columns.")
    if kind == ("M" if role == "date" else "m"):
        x = cells.to_numpy(f"{kind}8[us]", na_value=np.array("NaT", f"{kind}8[us]"))
    elif kind not in "biuf" or wanted != "number" or np.isinf(x := cells.to_numpy(float)).any():
        x = read_text(column, wanted, form)[0]
    return x if x.dtype == float else (x - np.zeros(1, x.dtype)) / np.timedelta64(1, "D")


def read_text(column: pd.Series, kind: str, form: str | None = None) -> Any:
    """The values of cells of this kind, by the rules of `read_table`, and their form."""
    cells = Cells(*distinct_values(column))
    # With no file to show the decimal mark, a bare 1.250 is read as Python reads it.
    is_bare = all(is_gap(t) or re.fullmatch(r"[-+.\de]*", t) for t in cells.texts[:200])
    try:
        values, form = cells.read(kind, form, "." if is_bare and not form else None)
    except InDoubt as doubt:
        rows, cell = cells.find(doubt.args[0])
        problem = f"{cell!r} {doubt.args[1]}"
        if (name := column.name) is None:
            raise ValueError(f"In {place(rows[0])}, {problem}.") from None
        raise ValueError(
            f"In {place(rows[0])} of column {name!r}, {problem}. Convert the column, read its file "
            f"with read_table, or set roles={{{name!r}: 'category'}} to compare it as written."
        ) from None
    return values[cells.which], form
