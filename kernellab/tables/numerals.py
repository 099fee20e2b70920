"""Numbers as people write them: with either decimal mark, in thousands, with a sign or a unit."""

import re
import unicodedata
from collections.abc import Collection
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

OTHER_MARK = {".": ",", ",": "."}
# No rule tells the digits 1 to 9 apart, so a long column has only a few shapes to look at.
_ONES = bytes.maketrans(b"23456789", b"11111111")
_NUMERAL = re.compile(
    r"\(?[-+]? ?(?P<before>[A-Z]{0,2}[^\w\s.,()+-]|[^\W\d]{1,3}\.? )? ?\(?[-+]?"
    r"(?P<digits>[01][01.,' ]*(?<![' ])|[.,][01]+)(?P<exponent>[eE][-+]?[01]+)?\)? ?"
    r"(?P<after>(?(before)|(?:[a-z]+ (?=[a-z]))?[^\d\s().,@_-]{1,12}\.?))?\)?(?:(?<=[01])-)?"
)
# With a decimal point: plain, in groups of three, or in groups as in India.
_DIGITS = re.compile(r"([01]*|1[01]{0,2}([,' ][01]{3})+|1[01]?(,[01]{2})+,[01]{3})(\.[01]*)?")


class InDoubt(ValueError):
    """Its arguments are the cells that are in doubt, the problem, and perhaps what settles it."""


class Shape(NamedTuple):
    digits: str
    unit: str
    #: The decimal marks with which it can be read.
    marks: str
    #: Such as "Room 12" or "14C".
    may_be_label: bool


def shapes_of(texts: list[str]) -> list[Any]:
    """The `Shape` of each text that is a number, and None for any other."""
    patterns = _lines(texts).encode(errors="replace").translate(_ONES).decode().split("\n")[:-1]
    return list(map({text: _shape(text) for text in set(patterns)}.get, patterns))


def _lines(texts: list[str]) -> str:
    lines = "\0".join([*texts, ""]).replace("\n", "\r").replace("\0", "\n")
    lines = lines.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    lines = re.sub(r"-(?<=\d[.,]-)(?! ?\w)", "00", lines)  # A dash for no cents, as in 12,-
    return lines if lines.isascii() else re.sub("[\xa0\u2009\u202f’]", " ", lines)


def _shape(text: str) -> Shape | None:
    if not (found := _NUMERAL.fullmatch(text)) or text.count("(") != text.count(")"):
        return None
    before, digits, exponent, after = found.groupdict("").values()
    readings = {".": digits, ",": digits.translate(str.maketrans(OTHER_MARK))}
    marks = "".join(mark for mark in ".," if _DIGITS.fullmatch(readings[mark]))
    signs = text.count("(") + text.count("-") - exponent.count("-")
    is_item = digits[-1] in ".," and after[:1].isalpha()  # as in "2. Married"
    is_range = text.endswith("-") and digits.isdigit()  # 7.50- is negative, but 50- may be an age.
    is_label = before.endswith(" ") or (after.isupper() and f" {after}" not in text)
    is_number = marks and signs <= 1 and not (is_item or is_range or (exponent and "%" in text))
    return Shape(digits, (before + after).strip(), marks, is_label) if is_number else None


def shown_marks(shapes: Collection[Shape]) -> str:
    """The decimal marks that some number needs. 1,500 needs none, and 1,2 may be a list."""
    needed = {s.marks for s in shapes if s.unit or not re.fullmatch("[01][01]?,1[01]?", s.digits)}
    return "".join(mark for mark in ".," if mark in needed)


def is_currency(unit: str) -> bool:
    return bool(unit) and unicodedata.category(unit[-1]) == "Sc"


def numbers(texts: list[str], form: str | None, usual: str | None, decimal: str | None) -> Any:
    """The values, with NaN for what is no number, and their form. 5% is 0.05."""
    shapes = shapes_of(texts)
    examples = dict(zip(shapes[::-1], texts[::-1], strict=True))
    examples.pop(None, None)
    before: Any = re.match(r"(?:0(?:([.,])0)? ?(.+)?)?", form or "")
    unit = _one_unit(examples, before[2])
    mark = decimal or _decimal_mark(examples, usual or before[1])
    if others := [text for shape, text in examples.items() if (mark or "") not in shape.marks]:
        raise InDoubt(others, f"is no number with the decimal mark {mark!r}")

    is_number = list(map(bool, shapes))
    lines = _lines(list(compress(texts, is_number))).replace(unit, "")
    lines = re.sub(r"(.*)-\n", r"-\1\n", lines) if "-\n" in lines else lines
    lines = lines.replace("\n", "e-2\n") if unit == "%" else lines
    signs, ignored = bytes.maketrans(b"(,", b"-."), f") '+{OTHER_MARK[mark or '.']}".encode()
    values = np.full(len(texts), np.nan)
    values[is_number] = list(map(float, lines.encode().translate(signs, ignored).split()))
    form = f"0{mark}0 {unit}" if mark else f"0 {unit}"
    return np.where(np.isinf(values), np.nan, values), form.strip()


def _one_unit(examples: dict[Shape, str], before: str | None) -> str:
    """Zero needs no unit, and a bare number means what others do. But 7 may be 7% or 700%."""
    units = {shape.unit: text for shape, text in examples.items() if shape.unit or "1" in shape[0]}
    units = {u: text for u, text in units.items() if u or not any(map(is_currency, units))}
    if len(found := {*units, *([before] if before == "%" or (before and any(units)) else [])}) > 1:
        raise InDoubt([units[max(units)]], f"is in one of several units, {sorted(found)}", "")
    return "".join(units)


def _decimal_mark(examples: dict[Shape, str], usual: str | None) -> str | None:
    """The mark that a column shows, else the `usual` one. None if no number depends on it."""
    shown = shown_marks(examples)
    mark = shown if len(shown) == 1 else usual or shown[:1] or None
    if not shown and usual != "," and (lists := [t for s, t in examples.items() if s.marks == ","]):
        raise InDoubt(lists, "may be a number or a list", "decimal=',' if it is a number")
    for sign in ".," if not mark else OTHER_MARK[mark] if shown else "":
        # Beside 1,250.5 the comma of 1,250 separates thousands. But 2.5 may be a typing error.
        cells = {text: len(shape.marks) for shape, text in examples.items() if sign in shape.digits}
        if set(cells.values()) == {2}:
            advice = f"thousands={sign!r} if that separates thousands; or decimal={sign!r} if not"
            raise InDoubt(list(cells), "can be read with either decimal mark", advice)
    return mark
