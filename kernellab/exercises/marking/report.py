"""Tables of marks, for a terminal and for a GitHub job summary."""

import re
import textwrap
from pathlib import Path

from kernellab.exercises.marking.marks import Mark


def _line(text: object) -> str:
    """A student's text on one line, without control characters."""
    printable = "".join(sign if sign.isprintable() else " " for sign in str(text)[:600])
    return " ".join(printable.split())


def _score(marks: list[Mark]) -> str:
    return f"{sum(mark.points for mark in marks)}/{sum(mark.exercise.points for mark in marks)}"


def escape_markdown(text: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&!~$@:])", r"\\\1", _line(text))


def as_text(path: Path, marks: list[Mark]) -> str:
    width = max(len(mark.exercise.id) for mark in marks)
    lines = [_line(path)]
    for mark in marks:
        lines.append(f"  {mark.exercise.id:{width}}  {_score([mark])}  {mark.status}")
        lines += [f"      {line}" for line in textwrap.wrap(_line(mark.note), 90)]
    return "\n".join([*lines, f"  {'total':{width}}  {_score(marks)}", ""])


def as_markdown(path: Path, marks: list[Mark]) -> str:
    lines = [
        f"### {escape_markdown(path)}: {_score(marks)}",
        "",
        "| Exercise | Marks | Result | Notes |",
        "| --- | --- | --- | --- |",
    ]
    for mark in marks:
        note = escape_markdown(mark.note)
        lines.append(f"| `{mark.exercise.id}` | {_score([mark])} | {mark.status} | {note} |")
    return "\n".join([*lines, ""])
