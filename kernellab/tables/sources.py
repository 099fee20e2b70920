"""The rows of a CSV file, which pandas parses, or of a sheet, which calamine does."""

import bz2
import gzip
import io
import lzma
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from kernellab.arrays import Indices
from kernellab.engine.threads import parallel_map
from kernellab.tables.values import as_text, most

COMPRESSIONS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
# Before 3.1, pandas' own conversion may get the last digits of a number wrong.
_EXACT = {"float_precision": "round_trip"} if pd.__version__ < "3.1" else {}
_OPTIONS = {"low_memory": False, "keep_default_na": False, **_EXACT}
# A thread surveys this many bytes at a time, and hands pandas this many rows.
_PIECE, _PART = 2**20, 25_000
# The mark that opens a cell with a separator or line break in it, its content, and how it closes.
_QUOTED = r'"(?:(?<![^,\n]")|(?<=[,\n ] "))(?![^",\n]*+"[,\n])(?:[^"]++|"")*+(?:(") *(?=[,\n])|"?)'
FORMULA = r"'*\s*[-+=@]"
# A number would not show these as they are written: +4912, 1E5, 1.10.
_MEANT_AS_TEXT = re.compile(r"\+\d+|\d+[eE]\d+|\d+\.\d+0").fullmatch


def rows_of(path: Any, sheet: Any, encoding: Any, sep: Any, dialect: Any, earlier: Any) -> Any:
    """The file's rows, and its encoding."""
    content = path.read() if hasattr(path, "read") else Path(path).expanduser().read_bytes()
    suffix = Path(str(path)).suffix.lower()
    content = COMPRESSIONS[suffix].decompress(content) if suffix in COMPRESSIONS else content
    if suffix == ".xlsx" or content[:4] in (b"PK\3\4", b"\xd0\xcf\x11\xe0"):
        return SheetRows(content, sheet), None
    if isinstance(content, bytes):
        # The earlier file's encoding would garble a file in UTF-8, such as write_table writes.
        if earlier and not encoding and re.search("[\0\ufffd]", content.decode(errors="replace")):
            encoding = earlier["encoding"]
        try:
            content = content.decode(encoding or "utf-8")
        except UnicodeError:
            content = None
    if content is None or "\0" in content:
        raise ValueError(
            f"The file is not {encoding or 'UTF-8'} text, or has a NUL in it. Add "
            "encoding='cp1252' for Excel's CSV in western Europe and the Americas; or "
            "encoding='utf-16' for its Unicode text."
        )
    content, before = tidy(content.removeprefix("\ufeff")), earlier.get("sep", "")
    sep = sep or (before if before not in "\t;|," else _separator(content))
    return TextRows(content, sep, dialect), encoding


def tidy(text: str) -> str:
    """Texts that look the same on the screen are made the same."""
    text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
    return unicodedata.normalize("NFC", text.replace("\N{NO-BREAK SPACE}", " "))


def unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a formula from running."""
    return cell[1:] if cell[:1] == "'" and re.match(FORMULA, cell) else cell


def _separator(text: str) -> str:
    """The sign that most lines have, and have equally often. Tabs and semicolons win a tie."""
    start = re.sub(r'"(?<![^\s,;|]")(?:[^"]|"")*"(?![^\s,;|])', '""', text[:100_000])
    lines = [line for line in start.split("\n") if line.strip()][:100] or [""]
    if any(most([sign in line for line in lines]) for sign in "\t;|"):
        lines = [re.sub(r"(?<=\d),(?=\d)", "", line) for line in lines]
    counts = {sign: Counter(x.count(sign) for x in lines if sign in x) for sign in "\t;|,"}
    scores = {sign: c.total() + max(c.values(), default=0) for sign, c in counts.items()}
    if 2 * max(scores.values()) > len(lines):
        return max(scores, key=scores.__getitem__)
    first, *rows = (line.split() for line in lines)
    if len(first) > 1 and rows and all(len(row) - len(first) in (0, 1) for row in rows):
        if set(first) == {'""'}:
            return " "
        if any(re.fullmatch(r"-?[\d.]+", cell) for cell in rows[-1]):
            advice = "Add sep=' ' if they do; or sep=';' if the file has one column"
            raise ValueError(f"Spaces may separate the cells of {lines[-1]!r}. {advice}.")
    return ","


class TextRows:
    """Where a file's rows are and how many cells they have, so that pandas gets only the table."""

    def __init__(self, text: str, sep: str, dialect: dict[str, Any]) -> None:
        self.sep, quote = sep, dialect.get("quotechar", '"')
        if sep == " " or len(sep.encode()) > 1:  # a regular expression, as in pandas
            signs = re.compile(r'(?<!\w)("[^"]*")|' + (r"\s+" if sep == " " else sep))
            lines = (line.strip(" \t" if sep == " " else " ") for line in text.split("\n"))
            text, sep = "\n".join(signs.sub(lambda m: m[1] or "\x1f", x) for x in lines), "\x1f"
        self._data = (text if text.endswith("\n") else text + "\n").encode()
        masked = _masked(self._data, sep, quote, dialect)
        cuts = {masked.index(b"\n", i) + 1 for i in range(_PIECE, len(masked), _PIECE)}
        pieces = np.split(np.frombuffer(masked, np.uint8), sorted(cuts - {len(masked)}))
        found = parallel_map(lambda signs: _survey(signs, sep, quote), pieces, "pieces of the file")
        lengths, self.widths, filled, self._codes, spaces = map(np.hstack, zip(*found, strict=True))
        self._starts, self.filled = np.append(0, lengths.cumsum()), np.flatnonzero(filled)
        self._options = {"sep": sep, "skipinitialspace": bool(spaces.any()), **_OPTIONS, **dialect}

    def line(self, row: int) -> str:
        return self._data[self._starts[row] : self._starts[row + 1]].decode()

    def columns(self, rows: Indices, plain: Any = (), decimal: str = "") -> list[pd.Series]:
        """Columns of text. pandas may convert the `plain` ones, each given a value and its gaps."""
        places = range(self.widths[rows].max())
        plain = {j: plain[j] for j in places if j in plain and j not in self._codes}
        # A first row of words keeps columns as text, and is far quicker than asking for that.
        first = self._options["sep"].join(plain[j][0] if j in plain else "x" for j in places) + "\n"
        gaps = {j: plain[j][1] for j in plain}
        options = {"names": places, "decimal": decimal or "\1", "na_values": gaps, **self._options}
        parts = np.split(rows, range(_PART, len(rows), _PART))
        tables = parallel_map(lambda part: self._read(first, part, options), parts, "rows")
        table = pd.concat(tables)
        if len(kept := {j: plain[j] for j in plain if table[j].dtype.kind != "O"}) < len(plain):
            return self.columns(rows, kept, decimal)
        return [column for _, column in table.items()]

    def _read(self, first: str, rows: Indices, options: dict[str, Any]) -> pd.DataFrame:
        runs = np.split(rows, np.flatnonzero(np.diff(rows) != 1) + 1)
        data = [memoryview(self._data)[self._starts[r[0]] : self._starts[r[-1] + 1]] for r in runs]
        return pd.read_csv(io.BytesIO(b"".join([first.encode(), *data])), **options)[1:]


def _survey(signs: Any, sep: str, quote: str) -> Any:
    """For each row its length, its cells and if any is filled; the columns with codes; padding."""
    ends = np.flatnonzero((signs == ord(sep)) | (signs == ord("\n")))  # of cells
    begins, lasts = np.append(0, ends[:-1] + 1), np.flatnonzero(signs.take(ends) == ord("\n"))
    widths, openers = np.diff(lasts, prepend=-1), signs.take(begins)
    pads, has_spaces = [ord(sign) for sign in " \t" + quote if sign != sep], ord(" ") in openers
    padded = np.flatnonzero(np.isin(openers, pads, kind="sort"))
    while len(padded):
        begins[padded] += 1
        openers[padded] = signs[begins[padded]]
        padded = padded[np.isin(openers[padded], pads)]
    filled = np.logical_or.reduceat(begins < ends, firsts := lasts + 1 - widths)
    zeros = np.flatnonzero(openers == ord("0"))  # pandas would read 007 as 7.
    zeros = zeros[signs.take(begins.take(zeros) + 1) - ord("0") < 10]
    codes = pd.unique(zeros - np.repeat(firsts, widths)[zeros])
    return np.diff(ends[lasts], prepend=-1), widths, filled, codes, has_spaces


def _masked(data: bytes, sep: str, quote: str, dialect: dict[str, Any]) -> bytes:
    """The data, without the separators, line breaks and quotation marks that are inside a cell."""
    if escape := dialect.get("escapechar"):
        data = re.sub(re.escape(escape.encode()) + rb"[\s\S]", b"__", data)
    if dialect.get("quoting") == 3 or quote.encode() not in data:
        return data

    def mask(cell: re.Match[bytes]) -> bytes:
        if cell[1] is None or (b"\n" in cell[0] and are_rows(*cell.span())):
            line = data.count(b"\n", 0, cell.start()) + 1
            raise ValueError(
                f"A cell in line {line} opens a quotation mark, and does not close it. Mend "
                "the file, or add quoting=3 (csv.QUOTE_NONE) if such marks are ordinary text"
                + "; or quoting=0 if the cell has several lines" * bool(cell[1])
                + "; or escapechar='\\\\'" * (b'\\"' in cell[0])
            )
        return b"_" * len(cell[0])

    def are_rows(start: int, end: int) -> bool:
        """Marks for ditto or inches look like the ends of a cell, but enclose whole rows."""
        lines = data[data.rfind(b"\n", 0, start) + 1 : data.find(b"\n", end)].split(b"\n")
        is_lone = chr(data[start + 1]) in sep + "\n" or chr(data[end - 2]).isdigit()
        is_even = len({line.count(ord(sep)) for line in lines}) == 1
        return is_lone and is_even and "quoting" not in dialect

    signs = {ord('"'): re.escape(quote), ord(","): re.escape(sep)}
    return re.sub(_QUOTED.translate(signs).encode(), mask, data)


class SheetRows:
    """The cells of the sheet with this name or position, else of the only one that has any."""

    sep = ""

    def __init__(self, content: bytes, name: Any) -> None:
        merges = b"opendocument" not in content[:100]  # calamine cannot list those of .ods
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            name = dict(enumerate(book.sheet_names)).get(name, name)
            if name is not None and name not in book.sheet_names:
                raise ValueError(f"sheet_name is {name!r}, not one of {book.sheet_names}.")
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            names = shown if name is None else [name]
            sheets = [book.get_sheet_by_name(each, load_merged_cells=merges) for each in names]
        except CalamineError as error:
            raise ValueError(f"The file is damaged, or is no Excel workbook: {error}.") from None
        sheet, *others = [sheet for sheet in sheets if sheet.height] or sheets[:1]
        if others:
            names = [each.name for each in (sheet, *others)]
            raise ValueError(f"The workbook has several sheets. Set sheet_name to one of {names}.")
        self._cells = cells = np.array(sheet.to_python(skip_empty_area=False) or [[]], object)
        for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
            cells[top : bottom + 1, left : left + 1] = cells[top : top + 1, left : left + 1]
        self.filled = np.flatnonzero([any(str(cell).strip() for cell in row) for row in cells])
        self.widths = np.full(len(cells), cells.shape[1])

    def columns(self, rows: Indices, plain: Any = (), decimal: str = "") -> Iterator[pd.Series]:
        """Columns of text and fractions, but floats for any `plain` one that has only those."""
        for place, cells in enumerate(self._cells[rows].T):
            gaps = pd.Series(cells, dtype=object).isin(plain[place][1] if place in plain else [""])
            kind = pd.api.types.infer_dtype(cells[~gaps])
            if kind == "floating" and place in plain:
                yield pd.Series(np.where(gaps, np.nan, cells), dtype=float)
            else:
                is_text = kind == "string" and any(map(_MEANT_AS_TEXT, cells))
                found = [c if type(c) is float and c % 1 else tidy(as_text(c)) for c in cells]
                yield pd.Series(found, dtype="category" if is_text else object)
