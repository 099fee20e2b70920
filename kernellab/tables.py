"""Reading a CSV file as the columns that a model needs, with errors that name the row."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

_NO_NUMBER = ["", "na", "n/a", "#n/a", "nan", "null", "none"]
_LAYOUT = (
    "Set sep=';' or sep='\\t' if commas do not separate the columns, and skiprows to the number "
    "of lines above the header."
)


def read_table(
    path: str | PathLike[str],
    numbers: Sequence[str] = (),
    words: Sequence[str] = (),
    *,
    decimal: str = ".",
    **options: Any,
) -> pd.DataFrame:
    """Read the named columns of a CSV file, without guessing what they hold.

    Spaces around names and values are dropped, and so are empty rows. The index counts the
    file's records from 1, including the header, as a spreadsheet does.

    Parameters
    ----------
    path : str or Path
    numbers : list of str
        Columns to read as floats. An empty cell, "NA" and the like become NaN.
    words : list of str
        Columns to keep as they are written, so "007" is not 7, and "None" is not missing. An
        empty cell becomes "".
    decimal : str
        The decimal mark.
    **options
        For `pandas.read_csv`: `sep`, `skiprows`, `encoding`, or `na_values` for further ways of
        writing a missing value.

    Examples
    --------
    >>> from io import StringIO
    >>> file = StringIO("size;code\\n1,5;007\\n;NA")
    >>> read_table(file, ["size"], ["code"], sep=";", decimal=",").to_dict("list")
    {'size': [1.5, nan], 'code': ['007', 'NA']}
    """
    if isinstance(numbers, str) or isinstance(words, str):
        raise TypeError("Put the names of the columns in a list, even if there is only one.")
    # The header is read as a row, or pandas would shift the columns of rows that are too long.
    as_written = {"header": None, "dtype": str, "keep_default_na": False, "skipinitialspace": True}
    as_written["skip_blank_lines"] = False  # so that a message gives the row that the reader sees
    try:
        cells = pd.read_csv(path, **as_written, **options)
    except (pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise ValueError(f"The file is not one table. {_LAYOUT} pandas says: {error}") from None
    except UnicodeError as error:
        raise ValueError(f"Save the file as UTF-8, or set encoding: {error}.") from None
    cells = cells.fillna("").apply(_tidied)
    cells.index += 1 + options.get("skiprows", 0)
    cells = cells[(cells != "").any(axis=1)]
    if len(cells) < 2:
        raise ValueError("The file has no rows under its header.")
    header, wanted = cells.iloc[0].tolist(), [*numbers, *words]
    _require_columns(header, wanted)
    table = cells.iloc[1:].set_axis(header, axis=1)[wanted].copy()
    for name in numbers:
        table[name] = _as_numbers(table[name], decimal)
    return table


def _tidied(column: pd.Series) -> pd.Series:
    """Texts that look the same on the screen are made the same."""
    return column.str.replace("\N{NO-BREAK SPACE}", " ").str.strip().str.normalize("NFC")


def _require_columns(header: list[str], wanted: list[str]) -> None:
    if absent := [name for name in wanted if name not in header]:
        raise ValueError(f"The file has no columns {absent}. Its header is {header}. {_LAYOUT}")
    for name in wanted:
        if header.count(name) > 1:
            raise ValueError(f"The file has two columns called {name!r}. Rename one.")
        if wanted.count(name) > 1:
            raise ValueError(f"Column {name!r} is named twice. Give each column one role.")


def _as_numbers(column: pd.Series, decimal: str) -> pd.Series:
    # Swapping the marks makes "1.234" an error under a decimal comma, where it may mean 1234.
    swapped = column.str.translate(str.maketrans({decimal: ".", ".": decimal}))
    values = pd.to_numeric(swapped, errors="coerce").astype(float)
    wrong = column[~np.isfinite(values) & ~column.str.lower().isin(_NO_NUMBER)]
    if len(wrong):
        raise ValueError(
            f"Column {column.name!r} should hold numbers with {decimal!r} as the decimal mark, but "
            f"row {wrong.index[0]} has {wrong.iloc[0]!r}. Set decimal if the mark is another, "
            "remove units and thousands separators, or list the value in na_values if it means "
            "missing."
        )
    return values
