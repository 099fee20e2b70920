"""The table is the block of rows that fill its columns. Titles, notes and totals are outside it."""

import re
from collections.abc import Collection
from itertools import accumulate, compress, count, takewhile
from statistics import multimode
from typing import Any

import numpy as np

from kernellab.arrays import Floats
from kernellab.tables.dates import is_date
from kernellab.tables.sources import unguarded
from kernellab.tables.values import as_text, is_gap, most

_VALUE = re.compile(r"[\W\d]*\d[\W\d]*([eE][-+]?\d+)?").fullmatch
_ONE_COLUMN = "sep=';' if the file has one column with decimal commas"


class Block:
    """The `names` of a table's columns, the places of its `rows`, and a `sample` of their cells."""

    def __init__(self, source: Any, skiprows: Any, keeprows: Collection[int]) -> None:
        if is_count := isinstance(skiprows, int | np.integer):
            skiprows = range(skiprows)
        skipped = filter(skiprows, source.filled.tolist()) if callable(skiprows) else skiprows
        self._source, self._skipped, self._kept = source, list(skipped), list(keeprows)
        if len(rows := source.filled[~np.isin(source.filled, self._skipped)]) < 2:
            raise ValueError("The file has no rows under a header.")
        some = np.unique([*rows[:100], *rows[-30:], rows[source.widths[rows].argmax()]])
        texts = np.array([list(map(as_text, c.tolist())) for c in source.columns(some)], object).T
        self._cells = dict(zip(some.tolist(), texts.tolist(), strict=True))
        self._lines = {row: source.line(row) for row in self._cells if source.sep == ","}
        self._fill = {row: sum(map(bool, cells)) for row, cells in self._cells.items()}
        usual = max(multimode(source.widths[some]))
        self._width = max(self._fill[row] for row in some if source.widths[row] == usual)
        later = texts[len(some) // 2 :].T
        self._numeric = [most([_VALUE(c) for c in cells if not is_gap(c)]) for cells in later]

        self._top = int(rows[0]) if is_count else self._header(np.argmax((texts != "").any(0)))
        self.names, self.rows = self._cells[self._top], rows[rows > self._top]
        if len(self.rows) == 0:
            raise ValueError("The file has no rows under a header.")
        if not is_count:
            self._complete_header()
        self._drop_notes()
        self._name_columns(sample := texts[np.isin(some, self.rows)].T)
        self.sample = dict(zip(self.names, sample, strict=False))

    def refusal(self, problem: str, rows: Any, *advice: str) -> ValueError:
        """An error with the arguments that settle it, also if the `rows` are no data."""
        if 0 < len(rows) <= min(50, len(self.rows) - 1):
            skipped = sorted({*map(int, self._skipped), *map(int, rows)})
            advice = (*advice[:-1], f"skiprows={skipped} to leave out such rows", advice[-1])
        if len(rows) and rows[0] in self.rows[:-1][:3]:
            advice = (*advice, f"skiprows={rows[0]} if that row is the header")
        return ValueError(f"{problem}. Mend the file, or add {'; or '.join(filter(None, advice))}.")

    def _names_in(self, row: int) -> set[str]:
        """A row's words above the columns of numbers, if it has nothing else there."""
        cells = {c for c, numeric in zip(self._cells[row], self._numeric, strict=True) if numeric}
        return set() if any(is_gap(c) or _VALUE(c) for c in cells - {""}) else cells - {""}

    def _header(self, left: Any) -> int:
        """The first row that fills most columns, unless a full row of names follows such rows."""
        fill, width = self._fill, self._width
        # As in "Sales report, March".
        prose = {row for row in fill if re.fullmatch("[^,]+(, [^,]+)+", self._lines.get(row, ""))}
        first = next(
            r for r in fill if 2 * fill[r] > width or (width == 2 and not self._cells[r][left])
        )
        full = next((row for row in fill if fill[row] >= width and row not in prose), first)
        is_title = self._names_in(full) or (first in prose and fill[first] < width)
        return full if is_title and self._cells[first][left] else first

    def _complete_header(self) -> None:
        """Join a header of two rows, and refuse one that is a row of data."""
        names, top, below = list(filter(None, self.names)), self._top, self.rows[0]
        x = [float(n.replace(",", ".")) for n in names if re.fullmatch(r"-?\d+([.,]\d+)?", n)]
        is_scale = all(1900 <= v <= 2100 for v in x) or (len(x) > 2 and x == sorted(set(x)))
        is_data = len(x) == len(names) or (len(x) >= sum(self._numeric) > 0 and not is_scale)
        is_data = is_data and x != list(range(len(x)))  # pandas calls nameless columns 0, 1, 2, …
        pairs = zip(self.names, self._cells[below], strict=True)
        if (is_data or any(is_date(a) and is_date(b) for a, b in pairs)) and top not in self._kept:
            problem = f"Row {top + 1} should name the columns, but it holds values: {names[:8]}"
            advice = f"keeprows={[top]} if it is the header; or skiprows=n if row n + 1 is"
            raise self.refusal(problem, (), advice, _ONE_COLUMN)
        has_twins, words = len(set(names)) < len(names), self._names_in(below)
        # Data may have a word of its own among words, as in "B7,low,high", or one that recurs.
        is_only_names = set(self._cells[below]) <= {"", *words, *names}
        is_second = words and (has_twins or not self._cells[below][0])
        is_second = is_second or (len(words) > 1 and is_only_names)
        recurs = any(words & {*cells} for row, cells in self._cells.items() if row > below)
        if is_second and not recurs and len(self.rows) > 1 and below not in self._kept:
            self.names, self.rows = _joined(self.names, self._cells[below]), self.rows[1:]
        elif has_twins and self._fill.get(top - 1, 0) > 1:
            self.names = _joined(self._cells[top - 1], self.names)

    def _may_be_note(self, row: int) -> bool:
        cells = list(filter(None, self._cells[row]))
        is_words = not any(map(_VALUE, cells)) and (" " in "".join(cells) or self._width > 2)
        return is_words and 2 * len(cells) <= self._width and row not in self._kept

    def _drop_notes(self) -> None:
        """Lone words at the end go if an empty row sets them apart. Other notes are refused."""
        notes = list(takewhile(self._may_be_note, self.rows[:0:-1][:29].tolist()))[::-1]
        steps = np.diff(self.rows, prepend=self._top)
        for place, row in enumerate(notes):
            rest, above = notes[place:], [n for r, n in self._fill.items() if self._top < r < row]
            is_apart = steps[-len(rest)] > steps.min()
            if is_apart and all(self._fill[each] == 1 for each in rest):
                self.rows = self.rows[: -len(rest)]
                return
            if is_apart or self._fill[row] < min(above):
                self._doubt(rest, f"may be a note: {[*filter(None, self._cells[row])]}")

    def _doubt(self, rows: list[int], problem: str) -> None:
        keep = f"keeprows={self._kept + rows} if it is data"
        raise self.refusal(f"Row {rows[0] + 1} {problem}", rows, keep)

    def _name_columns(self, sample: Any) -> None:
        """Give every column a name of its own, once each row has a cell for each name."""
        widths, length = self._source.widths[self.rows], self._source.widths[self._top]
        names = self.names[:length]
        # R writes no name for the first column, which names the rows. But 1,5 may be one cell.
        is_shifted = (widths == length + 1).all() and most(sample[length])
        is_cut = not re.match(r'(?!").*\d,\d+(,|$)', self._lines.get(self.rows[0], ""))
        if is_shifted and is_cut and len(set(sample[0])) == len(sample[0]):
            names = ["", *names]
        self._named = [j for j, name in enumerate(names) if name]
        self._require_fit(self.rows[widths <= self._named[-1]])
        names = list(map(unguarded, names)) if self._source.sep else names
        self.names = []
        for name in (name or f"column {j + 1}" for j, name in enumerate(names)):
            copies = (f"{name} ({c})" if c > 1 else name for c in count(1))
            self.names.append(next(copy for copy in copies if copy not in self.names))

    def _require_fit(self, rows: Any) -> None:
        if len(rows):
            header = f"The header in row {self._top + 1} has {self._named[-1] + 1} cells"
            problem = f"{header}, but row {rows[0] + 1} has {self._source.widths[rows[0]]}"
            raise self.refusal(problem, rows, _ONE_COLUMN)

    def columns(self, plain: Any = (), decimal: str = "") -> dict[str, Any]:
        """Those that have a name or a value. The source may convert the `plain` ones."""
        places = {j: plain[name] for j, name in enumerate(self.names) if name in plain}
        found = {}
        for j, cells in enumerate(self._source.columns(self.rows, places, decimal)):
            filled = [] if j in self._named else list(map(bool, map(as_text, cells.tolist())))
            if j >= len(self.names):
                self._require_fit(self.rows[filled])
            elif j in self._named or any(filled):
                found[self.names[j]] = cells
        return found

    def refuse_totals(self, numbers: list[Floats]) -> None:
        """A row of totals, or a summary below an empty row, would pass for one more example."""
        n, numbers = len(self.rows), [np.where(np.isnan(x), 0.0, x.astype(float)) for x in numbers]
        # The last row, the first, and one with a row of means or two under it.
        for part, least in [(np.s_[:], 3), (np.s_[::-1], 4), (np.s_[:-1], 6), (np.s_[:-2], 7)]:
            if n >= least and (row := int(self.rows[part][-1])) not in self._kept:
                times = list(map(_times_summed, xs := [x[part] for x in numbers if x[part][-1]]))
                # One sum is enough if it towers over its column. The other cells may be means.
                is_clear = any(abs(x[-1]) > 3 * abs(x[:-1]).max() for x in compress(xs, times))
                if is_clear or 2 * sum(map(bool, times)) >= len(times) > 0:
                    below = self.rows[len(self.rows[part]) :].tolist()
                    more = ". Skip the subtotals above it too" if 2 in times else ""
                    self._doubt([row, *below], f"holds the sums of the other rows{more}")
        blanks = self.rows - np.searchsorted(self._source.filled, self.rows)  # above each row
        rest = self.rows[blanks > blanks[0]].tolist()
        if 0 < len(rest) <= 3 < n - len(rest) and rest[0] not in self._kept:
            self._doubt(rest, "stands apart from the table")


def _times_summed(x: Floats) -> int:
    """1 if the last value is the sum of the others, 2 if they include subtotals, and else 0."""
    times = x[:-1].sum() / x[-1]
    if min(abs(times - 1), abs(times - 2)) > 2e-3 or (abs(x[:-1]) > 0).sum() < 3 * round(times) - 1:
        return 0
    goes_on = np.isclose(x[-1], [2 * x[-2], 2 * x[-2] - x[-3]]).any()  # 1, 2, 4 or 1, 2, 3
    return 0 if goes_on else round(times)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Names of two parts. An upper one also stands above the empty cells to its right."""
    groups: Any = accumulate(upper, lambda left, cell: cell or left)
    parts = [[g if b else a, b] for a, g, b in zip(upper, groups, lower, strict=True)]
    return [" ".join(dict.fromkeys(filter(None, pair))) for pair in parts]
