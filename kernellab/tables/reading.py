"""Reading a table as people save it. Where two readings fit, the error says what settles it."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import compress
from os import PathLike
from typing import IO, Any

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from kernellab.engine.threads import parallel_map
from kernellab.tables.layout import Block
from kernellab.tables.numerals import OTHER_MARK, InDoubt
from kernellab.tables.sources import rows_of, unguarded
from kernellab.tables.values import Cells, is_gap, mark_of_file

# pandas may convert a column whose first and last rows hold only such values, and gaps.
_PLAIN = re.compile(r"-?\d{1,15}([.,e][-+e\d]+)?|(?i:true|false)").fullmatch


class Reading(dict):
    """How a table was read, for its `attrs`. Its copies share the file, and a pickle has none."""

    #: Gives the table as it was read, and its cells as the file has them.
    original: Callable[[], Any]

    def __deepcopy__(self, memo: Any) -> "Reading":
        return self

    def __reduce__(self) -> Any:
        return dict, (dict(self),)


def read_table(
    path: str | PathLike[str] | IO,
    *,
    text: Sequence[str] = (),
    like: pd.DataFrame | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    thousands: str | None = None,
    dayfirst: bool | None = None,
    yearfirst: bool = False,
    na_values: Any = (),
    skiprows: int | Collection[int] | Callable[[int], bool] | None = (),
    keeprows: Collection[int] = (),
    encoding: str | None = None,
    sheet_name: str | int | None = None,
    **dialect: Any,
) -> pd.DataFrame:
    """Read a CSV file or a workbook as columns of numbers, dates, truth values and text.

    The path is usually enough. Titles, empty rows and spaces around values are dropped. Where the
    file can be read in two ways, the error names the row and the argument that settles it.

    Parameters
    ----------
    path : str, Path or open file
    text : list of str
        Columns to keep as they are written.
    like : DataFrame
        An earlier table, such as the training rows. This file is read as that one was.
    sep, decimal, thousands : str
        The marks between cells, before a fraction, and between thousands.
    dayfirst, yearfirst : bool
        Whether 03/04/2026 is in April, and whether 25/01/28 is in 2025.
    na_values : list, or dict of lists by column
        Further ways of writing a missing value.
    skiprows : int or list of int
        The number of rows above the header, or the rows to leave out, counted from 0.
    keeprows : list of int
        Rows that are data, though they look like totals, notes or names.
    encoding : str
        If it is not UTF-8.
    sheet_name : str or int
        If the workbook has several sheets.
    **dialect
        As in the module `csv`: `quotechar`, `quoting`, `escapechar` or `doublequote`.

    Examples
    --------
    >>> from io import StringIO
    >>> read_table(StringIO("size;code;country\\n1,5;007;NA\\n;012;FR")).to_dict("list")
    {'size': [1.5, nan], 'code': ['007', '012'], 'country': ['NA', 'FR']}
    """
    text = [text] if isinstance(text, str) else text
    if unknown := dialect.keys() - {"quotechar", "quoting", "escapechar", "doublequote"}:
        raise TypeError(f"read_table has no argument {min(unknown)!r}.")
    if decimal not in (None, ".", ",") or (decimal and decimal == thousands):
        raise ValueError(f"decimal must be '.' or ',' and differ from thousands, not {decimal!r}.")
    earlier = {} if like is None else like.attrs.get("read_table", {})
    dialect = dialect or earlier.get("dialect", {})
    source, encoding = rows_of(path, sheet_name, encoding, sep, dialect, earlier)
    block = Block(source, () if skiprows is None else skiprows, keeprows)
    gaps = na_values if isinstance(na_values, Mapping) else dict.fromkeys(block.names, na_values)
    if absent := [name for name in (*text, *gaps) if name not in block.names]:
        raise ValueError(f"The file has no columns {absent}. Its header is {block.names}.")

    text, decimal = [*text, *earlier.get("text", ())], decimal or OTHER_MARK.get(thousands or "")
    known = [] if like is None else list(compress(like, map(is_string_dtype, like.dtypes)))
    samples = {name: cells for name, cells in block.sample.items() if name not in text + known}
    mark = decimal or (source.sep and mark_of_file(samples.values(), source.sep))
    mark = mark or (earlier["decimal"] if source.sep == earlier.get("sep") else "")
    orders = ["ymd"] * yearfirst + ["dmy" if dayfirst else "mdy"] * (dayfirst is not None)
    hints = mark or ("." if source.sep == "," else None), decimal, orders

    reading = Reading(sep=source.sep, encoding=encoding, dialect=dialect, decimal=mark, text=text)
    reading.update(forms=dict(earlier.get("forms", {})), gaps=earlier.get("gaps", []))
    reading["missing"] = {n: _marks_of_gaps(gaps.get(n), n, earlier) for n in block.names}
    reading.original = lambda: (_columns(block, samples, hints, reading), block.columns())
    table = pd.DataFrame(columns := _columns(block, samples, hints, reading), copy=False)
    block.refuse_totals([values for values in columns.values() if values.dtype.kind in "ifm"])
    table.attrs["read_table"] = reading
    return table


def in_per_cent(reading: Any, name: str) -> bool:
    return "%" in (reading.get("forms", {}).get(name) or "")


def _marks_of_gaps(marks: Any, name: str, earlier: Any) -> list[str]:
    marks = () if marks is None else marks if pd.api.types.is_list_like(marks) else [marks]
    return [*map(str, marks), *earlier.get("missing", {}).get(name, ())]


def _columns(block: Block, samples: dict[str, Any], hints: Any, reading: Reading) -> Any:
    """Each column's values. One without a sample is text. Adds to the reading's forms and gaps."""
    forms, missing, plain = reading["forms"], reading["missing"], {}
    for name, cells in samples.items():
        filled = {cell for cell in cells if not is_gap(cell)}
        is_plain = filled and all(map(_PLAIN, filled - {*missing[name]}))
        if not reading["sep"] or (is_plain and not in_per_cent(reading, name)):
            example = "true" if any(map(str.isalpha, filled - {*missing[name]})) else "0"
            plain[name] = example, ["", *missing[name], *filter(is_gap, cells)]
    columns, words, gaps = block.columns(plain, reading["decimal"]), {}, {"", *reading["gaps"]}
    factorized = parallel_map(_factorized, list(columns.values()), "columns")
    for (name, column), (which, distinct) in zip(columns.items(), factorized, strict=True):
        if which is None:
            columns[name] = _narrowed(column.to_numpy(), missing[name])
            gaps.update(filter(is_gap, plain[name][1]))
            continue
        cells = Cells(which, distinct, missing[name])
        if name not in samples or column.dtype == "category" or not (kind := cells.kind()):
            words[name] = which, distinct
            continue
        try:
            values, forms[name] = cells.read(kind, forms.get(name), *hints)
        except InDoubt as doubt:
            raise _refusal(block, name, cells, *doubt.args) from None
        columns[name] = _narrowed(values, missing[name])[which]
        gaps.update(cells.gaps)
    # The file shows how it writes a gap in the columns where "NA" can mean nothing else.
    for name, (which, distinct) in words.items():
        own = {*missing[name], *([""] if name in reading["text"] else gaps)}
        columns[name] = _words(distinct, own, is_csv=bool(reading["sep"])).take(which)
    reading["gaps"] = sorted(gaps)
    return columns


def _factorized(column: pd.Series) -> Any:
    """Which of the different cells each one is, and those cells, unless they are values already."""
    is_read = column.dtype.kind in "bif" and not np.isinf(column.to_numpy()).any()
    return (None, None) if is_read else pd.factorize(column, use_na_sentinel=False)


def _narrowed(values: Any, missing: list[str]) -> Any:
    """Whole numbers and truth values get NumPy's type for them, unless one is missing."""
    if values.dtype.kind in "if" and missing:  # -999 also stands for -999.00.
        values = np.where(np.isin(values, pd.to_numeric(missing, "coerce")), np.nan, values)
    if values.dtype.kind == "f" and (values.round() == values).all() and abs(values).max() < 2**53:
        return values.astype(np.int64)
    is_bool = values.dtype.kind == "b" and pd.notna(values).all()
    return np.asarray(values, bool) if is_bool else values


def _words(cells: pd.Index, gaps: set[str], is_csv: bool) -> Any:
    texts = cells.astype(str).str.strip()
    texts = texts.map(unguarded, "ignore") if is_csv and texts.str.startswith("'").any() else texts
    if (is_missing := texts.isin(gaps) | cells.isna()).all():
        return np.full(len(texts), np.nan)
    if "NA" in gaps and texts[~is_missing].str.fullmatch("[A-Z]{2}").all():  # Namibia
        is_missing &= texts != "NA"
    return texts.where(~is_missing, np.nan).array


def _refusal(block: Block, name: str, cells: Cells, bad: Any, problem: str, *advice: str) -> Any:
    rows, cell = cells.find(bad)
    problem = f"In column {name!r}, row {block.rows[rows[0]] + 1} has {cell!r}, which {problem}"
    ways = advice or [f"na_values={bad} if that means missing"] * (len(bad) <= 20)
    keep = f"text={[name]} to keep the column as written"
    return block.refusal(problem, () if advice else block.rows[rows], *ways, keep)
