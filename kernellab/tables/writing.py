"""Writing a table so that it reads back the same, and so that no text runs as a formula."""

import csv
import io
import re
from decimal import Decimal
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kernellab.tables.reading import Reading, in_per_cent, read_table
from kernellab.tables.sources import COMPRESSIONS, FORMULA, tidy, unguarded
from kernellab.tables.values import as_text

# A workbook has escapes for control characters, such as _x000B_.
_NEEDS_ESCAPE = re.compile(r"[\0-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4}_)")


def write_table(table: pd.DataFrame | pd.Series, path: str | PathLike[str]) -> None:
    """Write a CSV file, or a workbook if the name ends in .xlsx. What would change is refused.

    A table from `read_table` keeps its file's separator, decimal mark and cells. In a CSV file,
    text that starts with =, +, - or @ gets an apostrophe in front, which `read_table` takes off
    again. The index is written only if it has a name.
    """
    path, reading = Path(path).expanduser(), table.attrs.get("read_table", {})
    packer = COMPRESSIONS.get(path.suffix.lower())
    suffix = (path.with_suffix("") if packer else path).suffix.lower()
    if suffix not in ("", ".csv", ".tsv", ".tab", ".txt", ".dat", ".xlsx"):
        raise ValueError(f"A {suffix} file cannot be written. End the name in .csv or .xlsx.")
    table = pd.DataFrame(table)
    if any(name is not None for name in table.index.names):
        table = table.reset_index(allow_duplicates=True).set_axis(table.index)
    names = [" ".join(map(str, n)).strip() if isinstance(n, tuple) else str(n) for n in table]
    table = pd.concat([_plain(column) for _, column in table.items()], axis=1, keys=names)
    sep = "\t" if suffix in (".tsv", ".tab") else reading.get("sep")
    sep = sep if sep in (";", "\t", "|") else ","
    mark = reading.get("decimal") or ("," if sep == ";" else ".")
    table.attrs["read_table"] = {**reading, "sep": sep, "decimal": mark, "encoding": None}
    content = _workbook(table) if suffix == ".xlsx" else _csv(table, reading, sep, mark)
    if change := len(table) and _change_in(content, table, sep):
        raise ValueError(f"The file would not read back the same. {change}.")
    # The file is touched only once all of its content exists.
    path.write_bytes(packer.compress(content) if packer else content)


def _plain(column: pd.Series) -> pd.Series:
    """A column of numbers, truth values or times, or else of text."""
    column = column.astype(object).convert_dtypes() if column.dtype.kind == "O" else column
    return column if column.dtype.kind in "biufmM" else column.astype(object).map(str, "ignore")


def _csv(table: pd.DataFrame, reading: Any, sep: str, mark: str) -> bytes:
    def written(cell: Any, is_text: bool = True) -> Any:
        if isinstance(cell, float) and mark == ",":
            return as_text(cell).replace(".", ",")
        is_risky = isinstance(cell, str) and (is_text or re.search("[=@|!]", cell))  # not -5%
        return f"'{cell}" if is_risky and re.match(FORMULA, cell) else cell

    has_file = isinstance(reading, Reading) and reading["sep"]
    (read, texts), columns = reading.original() if has_file else ({}, {}), []
    for name, column in table.items():
        cells = name in read and _as_in_file(column, read[name], texts[name])
        if not cells and column.dtype.kind in "if" and in_per_cent(reading, name):
            shown = (x and f"{Decimal(x).scaleb(2):f}%" for x in map(as_text, column))
            cells = [x.replace(".", mark) for x in shown]
        is_text = column.dtype.kind == "O"
        columns.append([written(name), *(written(cell, is_text) for cell in cells or column)])
    options = {"sep": sep, "header": False, "index": False, "quoting": csv.QUOTE_NONNUMERIC}
    return pd.DataFrame(columns, dtype=object).T.to_csv(**options).encode("utf-8-sig")


def _as_in_file(column: pd.Series, read: Any, texts: pd.Series) -> list[str] | None:
    """For each value the cell in its own row of the file, or else in any. None if one is new."""
    cells: Any = {}
    for row, (value, text) in enumerate(zip(map(as_text, pd.Series(read)), texts, strict=True)):
        cells[row, value] = cells[value] = unguarded(as_text(text))
    found = [cells.get((row, as_text(x)), cells.get(as_text(x))) for row, x in column.items()]
    return None if None in found else found


def _workbook(table: pd.DataFrame) -> bytes:
    from openpyxl import Workbook

    book, rows = Workbook(), table.astype(object).where(table.notna(), None).to_numpy()
    for (i, j), value in np.ndenumerate(np.vstack([table.columns, rows])):
        cell = book.active.cell(i + 1, j + 1)
        # The format has no time zones and no infinity.
        if isinstance(value, str) or getattr(value, "tzinfo", None) or value in (np.inf, -np.inf):
            cell.value = _NEEDS_ESCAPE.sub(lambda sign: f"_x{ord(sign[0]):04X}_", str(value))
            cell.data_type = "s"  # not a formula
        else:
            cell.value = value
    book.save(content := io.BytesIO())
    return content.getvalue()


def _change_in(content: bytes, table: pd.DataFrame, sep: str) -> str:
    """How the file differs from the table, if it does."""
    options: Any = {"sep": sep, "quoting": 0, "skiprows": 0, "keeprows": range(len(table) + 1)}
    try:
        back = read_table(io.BytesIO(content), like=table, **options)
    except ValueError as error:
        return str(error).split(". Mend")[0].rstrip(".")
    if back.shape != table.shape:
        return "A row is empty. Drop it, or give the index a name"
    for (name, ours), (_, theirs) in zip(table.items(), back.items(), strict=True):
        if ours.dtype.kind == "M":
            ours = pd.to_datetime(ours, utc=True).dt.tz_localize(None)
        for a, b in zip(ours.dropna(), theirs[ours.notna().to_numpy()], strict=True):
            # A workbook rounds a fraction to 16 digits.
            are_numbers = isinstance(a, float) and type(b) in (float, int)
            is_close = are_numbers and abs(a - b) <= 1e-15 * abs(a)
            if not is_close and tidy(as_text(a)) != as_text(b):
                limits = "A workbook's cell holds only 15 digits, milliseconds or 32,767 characters"
                return f"In column {name!r}, {str(a)[:40]!r} would change. {limits}"
    return ""
