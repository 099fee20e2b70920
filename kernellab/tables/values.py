"""What a column's cells stand for. If most are numbers or dates, all are read so, or refused."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from kernellab.arrays import Indices
from kernellab.tables.dates import ORDERS, dates, durations, is_date, is_duration
from kernellab.tables.numerals import InDoubt, is_currency, numbers, shapes_of, shown_marks

_GAPS = {"", "na", "n/a", "#n/a", "nan", "nat", "<na>", "null", "none", "?"}
_TRUTH = {"true": True, "false": False}
# A fraction is a number, even if the few signs around it cannot be read: 12.5 ± 0.1, or RM12.50.
_FRACTION = re.compile(r"(\W*\d+|\D{2,4}\d{1,5})(,\d{3})*[.,]\d+([ /].{,12}|\w?)").fullmatch
#: Up to this many values may be the levels of a category, such as 0, 1, 2 and 3+.
_LEVELS = 10


def as_text(cell: Any) -> str:
    """A cell of any type as text that reads back as its value."""
    if type(cell) is not str and isinstance(cell, float | np.floating):
        text = "" if np.isnan(cell) else str(cell).removesuffix(".0")
        return text + "0" if text[-4:-3] == "." and "e" not in text else text  # not 1.234
    return "" if cell is None or cell is pd.NA else str(cell).strip()


def is_gap(text: str) -> bool:
    """An empty cell, a word for one, or a spreadsheet's error such as #DIV/0!."""
    return text.lower() in _GAPS or (text[0] == "#" and text[-1] in "!?" and " " not in text)


def most(answers: Collection[Any]) -> bool:
    return 2 * sum(map(bool, answers)) > len(answers)


def mark_of_file(samples: Any, sep: str) -> str:
    """The one decimal mark that the columns of numbers show, if there is one."""
    columns = [shapes_of([cell for cell in cells if not is_gap(cell)]) for cells in samples]
    shapes = {shape for column in columns if most(column) for shape in column if shape}
    has_comma = sep != "," and any(shape.marks == "," for shape in shapes)
    return (shown_marks(shapes) or "," * has_comma).replace(".,", "")


class Cells:
    """A column in which cell i is ``texts[which[i]]``. The rules look at each text only once."""

    def __init__(self, which: Indices, values: Any, missing: Collection[str] = ()) -> None:
        self.which, self._values, self._blanks = which, values, dict.fromkeys(missing, "")

    @cached_property
    def texts(self) -> list[str]:
        """Free text never needs them all."""
        return self._as_texts(self._values)

    def _as_texts(self, values: Any) -> list[str]:
        texts = list(map(as_text, values if type(values) is list else values.tolist()))
        return list(map(self._blanks.get, texts, texts)) if self._blanks else texts

    def read(self, kind: str, form: Any, usual: Any, decimal: Any = None, orders: Any = ()) -> Any:
        """The value of each text, and their form: "dmy", "duration", or as in "0,0 kg".

        `form` is that of earlier cells, and `usual` the decimal mark of the rest of the file.
        The user has set the `decimal` mark and the `orders` of dates, if any.
        """
        if kind == "number":
            values, form = numbers(self.texts, form, usual, decimal)
        elif kind == "date":
            values, form = dates(self.texts, list(orders or {form} & ORDERS.keys() or ORDERS))
        elif kind == "duration":
            values, form = durations(self.texts, form)
        else:
            values = pd.array([_TRUTH.get(text.lower()) for text in self.texts], "boolean")
        self.gaps = [self.texts[i] for i in np.flatnonzero(pd.isna(values))]
        if unread := [text for text in self.gaps if not is_gap(text)]:
            raise InDoubt(unread, f"is no {kind}")
        return values, form

    def find(self, texts: list[str]) -> tuple[Any, str]:
        """The rows that have any of the texts, and what the first of them has."""
        rows = np.flatnonzero(pd.Index(self.texts).isin(texts)[self.which])
        return rows, self.texts[self.which[rows[0]]]

    def kind(self) -> str:
        """What most rows or most values are, among some of them, or "" for words."""
        some = np.s_[:: len(self._values) // 128 + 1]
        pairs = zip(self._as_texts(self._values[some]), np.bincount(self.which)[some], strict=True)
        rows = {text: n for text, n in pairs if not is_gap(text)}
        if not re.search(r"\d", "".join(rows)):
            return "truth" if rows and all(text.lower() in _TRUTH for text in rows) else ""
        rows = {text: n for text, n in rows.items() if re.search(r"\w", text)}  # not a lone -
        shapes = dict(zip(rows, shapes_of(list(rows)), strict=True))
        tests: Any = {"date": is_date, "duration": is_duration}
        for kind, test in (tests | {"number": lambda t: shapes[t] or _FRACTION(t)}).items():
            found = [n for text, n in rows.items() if test(text)]
            if 2 * len(found) > len(rows) or 2 * sum(found) > sum(rows.values()):
                is_whole = all(shape.digits.isdigit() for shape in shapes.values() if shape)
                return "" if kind == "number" and is_whole and self._are_labels() else kind
        return ""

    def _are_labels(self) -> bool:
        """Whether cells that look like whole numbers are codes, or the levels of a category."""
        texts = [text for text in self.texts if not is_gap(text)]
        shapes = shapes_of(texts)
        strays = [text for text, shape in zip(texts, shapes, strict=True) if not shape]
        found = set(shapes := list(filter(None, shapes)))
        units = {shape.unit for shape in found if not is_currency(shape.unit)}
        has_many = len(strays) > max(2, len(texts) / 20)  # not just a few slips in a long column
        are_codes = (
            any(re.fullmatch("0[01]+|[01]{17,}", shape.digits) for shape in found)
            or most([shape.may_be_label or len(shape.digits) > 15 for shape in shapes])
            or (has_many and most([re.match(r"(?=.*\d).*[A-Z]|\d+-\d", t) for t in strays]))
            or len(units) > _LEVELS
        )
        has_levels = (strays or len(units) > 1) and all(re.search(r"\d", text) for text in strays)
        is_few = len(texts) <= _LEVELS and len(self.which) > len(self.texts)
        return bool(are_codes or (is_few and has_levels) if found else is_few)
