"""Dates and durations as people write them. pandas parses; this file puts the fields in order."""

import re
from contextlib import suppress
from typing import Any

import pandas as pd

from kernellab.tables.numerals import InDoubt

ORDERS = {"dmy": "dayfirst=True", "mdy": "dayfirst=False", "ymd": "yearfirst=True"}
_TIME = r"\d\d?(?::[0-5]\d){1,2}(?:\.\d+)?(?:\s?[apAP][mM])?"
_WORD, _YEAR, _NTH = r"[^\W\d_]{3,10}\.?", r"(?:19|20)\d\d", r"\d\d?[a-z]*\.?"
# A day and a month's name. Not "May 20-", as in the week "May 20-26".
_NAMED = rf"(?:{_WORD},? )?(?:{_NTH}[-/ ]?{_WORD},?[-/ ]?|{_WORD} {_NTH},? |{_WORD}-{_NTH}-)"
_BEFORE_YEAR = rf"{_NAMED}|{_WORD}-|(?:{_WORD} |\d\d?/|\d\d[-.])(?={_YEAR})"
_WITH_MONTH = re.compile(rf"({_BEFORE_YEAR})(\d{{4}}|\d\d)(,? {_TIME}[-+Z :\d]*)?")
_YEAR_LAST = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\b,?(.*)")
# Also what cannot be read, such as a month in German. Not 1.2.10 or 40-47-84, which are codes.
_DATE = re.compile(
    rf"({_YEAR}[^\dA-z] ?|\d{{4}}[-/.])([01]?\d|{_WORD}(?=-))\D ?[0-3]?\d(?!\d)"
    rf"|(\d\d?[-/.] ?){{2}}\d{{4}}(?!\d)|{_NAMED}({_TIME} )?{_YEAR}|{_YEAR}[-/](0\d|1[0-2])$"
    rf"|(\d\d?/\d\d?/|\d\d[-.](?!00)[0-3]\d[-.])\d\d($|,? \d)|[0-3]?\d( \D{{2,10}}){{3}} {_YEAR}$"
)
_WEEKDAY = re.compile(r"^[^\W\d_]{2,10}\.?,? ")
is_duration = re.compile(rf"-?(?:\d+ days?,? \+?)?\d*{_TIME}|PT\d+H\d\dM\d\dS").fullmatch


def is_date(text: str) -> bool:
    return any(map(_DATE.match, (text, _WEEKDAY.sub("", text), _month_in_digits(text))))


def dates(texts: list[str], orders: list[str]) -> tuple[Any, str | None]:
    """The dates in UTC, with NaT for what is none, and which of the `orders` their fields have."""
    cells = [_month_in_digits(_in_24_hours(text)) for text in texts]
    if not (found := list(filter(None, map(_YEAR_LAST.fullmatch, cells)))):
        return _parsed(cells).to_numpy(), None
    if any(len(fields[3]) == 4 for fields in found):
        orders = [order for order in orders if order != "ymd"] or ["dmy", "mdy"]
    isos = {order: _isos(found, order) for order in orders}
    readings = {order: _parsed(list(map(iso.get, cells, cells))) for order, iso in isos.items()}
    order, best = max(readings.items(), key=lambda reading: reading[1].count())
    rivals = {o: other for o, other in readings.items() if other.count() == best.count()}
    if order == "dmy" and "." in found[0][0][:3]:  # Where dots are used, the day comes first.
        rivals.pop("mdy", None)
    # 13/04/26 could be in 2013. But if a column's days are taken for years, they lie far apart.
    if order != "ymd" and "ymd" in rivals and not rivals["ymd"].std() < best.std():
        del rivals["ymd"]
    if any(not best.equals(other) for other in rivals.values()):
        advice = "; or ".join(ORDERS[order] for order in rivals)
        first = texts[cells.index(found[0][0])]
        raise InDoubt([first], "does not show the order of day, month and year", advice)
    return best.to_numpy(), order if len(rivals) == 1 else None


def durations(texts: list[str], form: str | None) -> tuple[Any, str]:
    """9:47 is hours and minutes, unless the column has 0:34.9. Beside 1:02:10 it is left unread."""
    texts = [_in_24_hours(text) if is_duration(text) else "" for text in texts]
    texts = [re.sub(r"^PT(\d+)H(..)M(..)S", r"\1:\2:\3", text) for text in texts]  # as in .ods
    if form == "mm:ss" or any(re.fullmatch(r"\d+:\d\d\.\d+", text) for text in texts):
        texts, form = [re.sub(r"^(?=\d+:[^:]+$)", "0:", text) for text in texts], "mm:ss"
    elif not any(text.count(":") == 2 for text in texts):
        texts = [text and text + ":00" for text in texts]
    return pd.to_timedelta(texts, errors="coerce").as_unit("us").to_numpy(), form or "duration"


def _in_24_hours(text: str) -> str:
    if text[-1:] in "mM" and (t := re.fullmatch(r"(.*?)(\d\d?)(:[\d:.]+)\s?([ap])m", text, re.I)):
        return f"{t[1]}{int(t[2]) % 12 + 12 * (t[4] in 'pP')}{t[3]}"
    return text.removesuffix(" UTC")


def _in_full(year: str) -> str:
    """As in a spreadsheet, a year of two digits is from 1930 to 2029."""
    return year if len(year) == 4 else ("20" if year < "30" else "19") + year


def _isos(found: list[re.Match[str]], order: str) -> dict[str, str]:
    year, month, day = (order.index(part) + 1 for part in "ymd")
    return {f[0]: f"{_in_full(f[year])}-{f[month]}-{f[day]}{f[4]}" for f in found}


def _month_in_digits(text: str) -> str:
    """pandas' slow parser knows the months' names. It gets no other text, since it would guess."""
    if not text[:4].isdigit() and (found := _WITH_MONTH.fullmatch(text)):
        with suppress(ValueError):
            day = found[1].replace(".", " ") + _in_full(found[2])
            return pd.Timestamp(day + (found[3] or "")).isoformat()
    return text if text[:1].isdigit() else ""


def _parsed(texts: list[str]) -> pd.Series:
    times = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
    return pd.Series(times.as_unit("us").tz_localize(None))
