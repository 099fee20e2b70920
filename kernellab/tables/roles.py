"""What a column of a table is for. Only what cannot carry information is left out."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from kernellab.tables.cells import as_written, distinct_values, read_text
from kernellab.tables.values import Cells

ROLES = ("number", "category", "text", "date", "ignore")
CONSTANT = "the same in every row"

# Up to this many values are taken for the levels of a category, however rare they are.
FEW = 20
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_ID_NAME = re.compile(r"\b(id|uuid|guid|identifier)$|^id\b|^row ?names?$")
_CODE_NAME = re.compile(r"\b(zip|zip ?code|post ?code|postal code)$")
_COUNTER_NAME = re.compile(r"^\W*$|\b(no|nr|number|index|row)$|^(unnamed|column) \d+$")
_SERIAL = re.compile(r"([^\d-]*|\D+)(\d{1,15})")
_GENOTYPE = re.compile(r"(?:([a-z])\1)+", re.IGNORECASE)


class Column:
    """A column's `role`, the reason `why`, and the `form` in which its values are written."""

    def __init__(self, cells: pd.Series, role: str | None, alone: bool, drift: bool) -> None:
        self.cells, self.name, self.form = cells, cells.name, None
        if role != "ignore":
            self.which, self.values = distinct_values(cells)
        if role in ("number", "date") and cells.dtype.kind == "O":
            self._kind_of_text()
        self.role, self.why = (role, "set in roles") if role else self._verdict(alone, drift)

    def _verdict(self, alone: bool, drift: bool) -> tuple[str, str]:
        filled = self.values[:-1] if self.values[-1] is None else self.values
        kind, count = self.cells.dtype.kind, f"{len(filled)} values"
        cells = self.cells.to_numpy() if self.cells.dtype == object else ()
        for each in {*map(type, cells)} & {list, set, dict, np.ndarray}:
            raise TypeError(
                f"Column {self.name!r} holds {each.__name__} objects. Leave it out with "
                f"roles={{{self.name!r}: 'ignore'}}, and give it a kernel of its own with .on()."
            )
        if len(self.values) == 1:
            return "ignore", CONSTANT if filled else "empty"
        if len(filled) == 1:
            return "category", "one value, or a gap"
        is_whole = kind in "iuO" or (kind == "f" and all(map(float.is_integer, filled)))
        if is_whole and not alone and (verdict := self._as_identifier(len(filled), drift)):
            return verdict
        # A few whole numbers that someone has turned into text are labels.
        are_labels = len(filled) <= FEW and all(type(v) is str and v.isdigit() for v in filled)
        is_kept = self.name in self.cells.attrs.get("read_table", {}).get("text", ())
        if kind in "OU" and not (are_labels or is_kept or self.cells.dtype == "category"):
            kind = "M" if isinstance(filled[0], pd.Period) else self._kind_of_text()
        by_kind = {"M": ("date", count), "m": ("number", "durations, in days")}
        by_kind |= dict.fromkeys("iufc", ("number", count)) | {"b": ("category", "true or false")}
        return by_kind.get(kind) or self._of_words(drift)

    def _kind_of_text(self) -> str:
        """The NumPy kind of what the cells stand for. It also finds their form."""
        if kind := Cells(self.which, self.values).kind():
            values, self.form = read_text(self.cells, kind)
        return values.dtype.kind if kind else "O"

    def _as_identifier(self, distinct: int, drift: bool) -> tuple[str, str] | None:
        name, repeats = _in_words(self.name), np.bincount(self.which)[:distinct]
        # Two samples may number their rows alike. Any other repeats can be compared.
        is_varied = distinct > FEW and (repeats.max() <= 2 if drift else repeats.mean() < 5)
        if is_id(self.name) and (is_varied or repeats.max() == 1):
            return "ignore", f"an identifier, by its name and its {distinct} values"
        may_count = drift or isinstance(self.values[0], str) or _COUNTER_NAME.search(name)
        if may_count and repeats.max() <= 1 + drift and self._counts_rows(drift):
            return "ignore", "an identifier: it counts the rows"
        if not is_id(self.name) and not _CODE_NAME.search(name):
            return None
        is_text = distinct > FEW and (drift or repeats.mean() < 5)
        what = "an identifier" if is_id(self.name) and distinct > FEW else "a code"
        return "text" if is_text else "category", f"{what}, by its name, with {distinct} values"

    def _counts_rows(self, drift: bool) -> bool:
        """Whether the values go up by one from row to row, as in 1, 2, 3 or P1, P2, P3."""
        found = list(takewhile(bool, map(_SERIAL.fullmatch, map(as_written, self.values))))
        if len(found) < max(5, len(self.values)):
            return False
        x, index = np.array([int(each[2]) for each in found if each])[self.which], self.cells.index
        if drift:  # The second sample may go on counting or start again, and may be shuffled.
            return (x.min() <= 1 and np.ptp(x) < len(set(x))) or (np.diff(x) != 1).sum() <= 1
        # A fold has only some rows, in any order, but its index says where they stood.
        return np.median(np.diff(x)) == 1 or (index.dtype.kind == "i" and np.ptp(x - index) == 0)

    def _of_words(self, drift: bool) -> tuple[str, str]:
        counts: Counter[str] = Counter()
        for value, count in zip(self.values, np.bincount(self.which).tolist(), strict=True):
            counts[as_written(value)] += count
        del counts[""]
        if not (distinct := len(counts)):
            return "ignore", "empty"
        rows, words = counts.total(), sum(map(_words_in, counts)) / distinct
        single = sum(count == 1 for count in counts.values())
        phrases = words >= 3 and (distinct > FEW or (rows >= 10 and single > distinct / 4))
        is_varied = distinct > max(FEW, 0 if drift else 0.75 * rows)
        if (phrases or is_varied) and self.cells.dtype != "category":
            return "text", f"{distinct} values of about {words:.0f} word{'s' * (words >= 1.5)}"
        return "category", f"{distinct} values"


def _in_words(name: Any) -> str:
    """Both "PassengerId" and "passenger_id" become "passenger id"."""
    return " ".join(_WORDS.findall(str(name))).lower()


def is_id(name: Any) -> bool:
    return bool(_ID_NAME.search(_in_words(name)))


def case_matters(values: Iterable[Any]) -> bool:
    """Whether capitals tell values apart, as in "Aa" and "AA", and not as in "No" and "NO"."""
    texts = set(map(as_written, values))
    variants = Counter(map(str.casefold, texts))
    return any(variants[text.casefold()] > 1 and _GENOTYPE.fullmatch(text) for text in texts)


def _words_in(text: str) -> float:
    """Chinese and Japanese have no spaces, and about two of their wide signs make a word."""
    wide = 0 if text.isascii() else list(map(unicodedata.east_asian_width, text)).count("W")
    return max(text.count(" ") + 1, wide / 2)
