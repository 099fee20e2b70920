"""Kernels on the cells of one column. Each accepts gaps, whether None, NaN or `pandas.NA`."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

import numpy as np
import pandas as pd

from kernellab.arrays import Floats, Indices, Objects
from kernellab.engine.embedding import Embedding, field
from kernellab.inputs.parameters import POSITIVE, REAL
from kernellab.kernels.algebra import Kernel
from kernellab.kernels.counting import CountingKernel, Numbering, Occurrences
from kernellab.kernels.strings import Spectrum
from kernellab.tables.cells import as_column, as_floats, as_frame, as_written, distinct_values

_TRUTH_VALUES = {"true": "1", "false": "0"}
_PLAIN_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def fixed(check: Any) -> Any:
    """The same range, for a parameter that a Gaussian process should not learn."""
    return lambda name, value: check(name, value)


def one_of(name: str, value: Any, options: Any = (None, "text", "caseless", "number")) -> Any:
    if value not in options:
        raise ValueError(f"{name} must be one of {options}, not {value!r}.")
    return value


@dataclass(eq=False, repr=False)
class Equal(CountingKernel):
    """k(a, b) = 1 if a equals b, and otherwise 0: the kernel for categories. All gaps are equal.

    Parameters
    ----------
    match : {None, "text", "caseless", "number"}
        With "text", values are compared as they are written, apart from extra spaces, so 113
        equals "113", True equals 1, and "" is a gap. With "caseless", "Yes" also equals "yes".
        With "number", "007" also equals 7.

    Examples
    --------
    >>> Equal()(["red", "blue", None], ["red", float("nan")])
    array([[1., 0.],
           [0., 0.],
           [0., 1.]])
    """

    match: str | None = None
    ranges = {"match": one_of}
    value_range = (0.0, 1.0)

    def keys(self, values: list[Any]) -> list[Any]:
        """For each value, what it shares with those that equal it."""
        if not self.match:
            return values
        texts = map(as_written, values)
        texts = texts if self.match == "text" else map(str.casefold, texts)
        keys = [_TRUTH_VALUES.get(text.casefold(), text) for text in texts]
        if self.match == "number":
            return [Decimal(key) if _PLAIN_NUMBER.fullmatch(key) else key for key in keys]
        return keys

    def codes(self, X: Objects, numbering: Numbering) -> Indices:
        if getattr(X, "ndim", 1) == 2 and X.shape[1] > 1:
            X = list(as_frame(X).itertuples(index=False, name=None))
        which, values = distinct_values(as_column(X, "Equal"))
        return numbering.of_items(self.keys(values))[which]

    def occurrences(self, X: Objects, numbering: Numbering) -> Occurrences:
        codes = self.codes(X, numbering)
        return Occurrences(len(codes), np.arange(len(codes)), codes)

    def names(self, numbering: Numbering) -> list[Hashable]:
        return numbering.items()

    def formula(self, a: str = "a", b: str = "b") -> str:
        return f"[{a} = {b}]"


class Steps(Embedding):
    """k(a, b) = Σⱼ |aⱼ| + |bⱼ| − |aⱼ − bⱼ|, over two columns: s, and 1 for a gap."""

    steps = field(0)

    def block(self, other: Self) -> Floats:
        """The same value, with no digits lost to a difference."""
        s, t = self.steps.T[:, :, None], other.steps.T[:, None]
        return 2 * (np.minimum(abs(s), abs(t)) * ((s > 0) == (t > 0))).sum(axis=0)

    def diagonal(self) -> Floats:
        return 2 * np.abs(self.steps).sum(axis=1)

    def distance_block(self, other: Self) -> Floats:
        return 2 * np.abs(self.steps.T[:, :, None] - other.steps.T[:, None]).sum(axis=0)

    def rounding_error(self, of_distances: bool = False) -> Floats:
        return np.zeros(len(self)) if of_distances else super().rounding_error()


@dataclass(eq=False, repr=False)
class Number(Kernel):
    """``k(a, b) = |s| + |t| − |s − t|``, where s = (a − centre) / unit and t is the same for b.

    The squared distance is ``2 |a − b| / unit``, so numbers one unit apart are as far apart as two
    categories are under `Equal`. A gap is one unit from the centre, in a direction of its own.

    Parameters
    ----------
    centre, unit : float
    form : str, optional
        How cells of text are written: "0,0 kg" for a decimal comma and that unit, or "duration".

    Examples
    --------
    >>> (Number(centre=10, unit=2).distance([10], [12, 16, None]) ** 2).round(6)
    array([[2., 6., 2.]])
    """

    centre: Any = 0.0
    unit: float = 1.0
    form: str | None = None
    ranges = {"centre": fixed(REAL), "unit": fixed(POSITIVE)}
    always_psd = True
    value_range = (0.0, np.inf)

    def offsets(self, column: pd.Series) -> Floats:
        """a − centre for each a, and NaN for a gap."""
        return as_floats(column, "number", self.form) - self.centre

    def prepare(self, X: Objects, like: Embedding | None = None) -> Steps:
        column = as_column(X, type(self).__name__)
        s, kinds = self.offsets(column) / self.unit, {column.dtype.kind, like and like.shared}
        if "m" in kinds and kinds & set("iuf") and column.notna().any():
            mend = "Convert those with pandas.to_timedelta"
            raise TypeError(f"Column {column.name!r} has both durations and plain numbers. {mend}.")
        steps = np.array([np.where(gaps := np.isnan(s), 0.0, s), gaps]).T
        return Steps(self, steps, shared=column.dtype.kind, cost=5.0)

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\frac{{|{a} - c| + |{b} - c| - |{a} - {b}|}}{{{self.unit:g}}}"


def _day(name: str, value: Any) -> str:
    if pd.isna(pd.to_datetime(str(value), format="ISO8601", errors="coerce")):
        raise ValueError(f"{name} must be a date, such as '2026-04-03', not {value!r}.")
    return str(value)


@dataclass(eq=False, repr=False)
class Date(Number):
    """`Number` for dates and times, with its `unit` in days. `form` is "dmy", "mdy" or "ymd".

    Examples
    --------
    >>> (Date("2026-01-01", unit=7).distance(["2026-03-01"], ["2026-03-15"]) ** 2).round(6)
    array([[4.]])
    """

    centre: Any = "1970-01-01"
    ranges = {"centre": _day}

    def offsets(self, column: pd.Series) -> Floats:
        days = pd.Timestamp(self.centre).timestamp() / 86_400
        return as_floats(column, "date", self.form) - days


class Text(Spectrum):
    """`Spectrum` for free text: in lower case, and with one space before and after each word.

    A gap is an empty text.

    Examples
    --------
    >>> Text(length=3)(["Flat tyre", None], ["FLAT"])
    array([[4.],
           [0.]])
    """

    def occurrences(self, X: Objects, numbering: Numbering) -> Occurrences:
        which, values = distinct_values(as_column(X, "Text"))
        texts = [f" {text.casefold()} " if (text := as_written(v)) else "" for v in values]
        return super().occurrences([texts[i] for i in which], numbering)
