"""Coursework that checks itself. Students need only `check`; see docs/coursework.md."""

from kernellab.exercises.checker import check
from kernellab.exercises.verdicts import NotAttempted, NotSolved, WrongAnswer

__all__ = ["NotAttempted", "NotSolved", "WrongAnswer", "check"]
