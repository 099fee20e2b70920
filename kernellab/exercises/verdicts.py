"""What a check says when an exercise is not solved. nbgrader needs these to be exceptions."""

import textwrap
from collections.abc import Callable
from typing import Any

#: Draws on a matplotlib figure.
Picture = Callable[[Any], None]


class NotSolved(AssertionError):
    """The first line sums up what is wrong, and the rest gives the evidence and a hint."""

    def __init__(
        self, problem: str, details: str = "", hint: str = "", picture: Picture | None = None
    ) -> None:
        super().__init__(problem)
        self.problem, self.details, self.hint, self.picture = problem, details, hint, picture

    def __str__(self) -> str:
        parts = (self.problem, self.details, self.hint and f"Hint: {self.hint}")
        return "\n\n".join(part for part in parts if part)

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through the checker."""
        hint = self.hint and f"Hint: {self.hint}"
        parts = (textwrap.fill(self.problem, 90), self.details, textwrap.fill(hint, 90))
        return "\n\n".join(part for part in parts if part).splitlines()


class NotAttempted(NotSolved):
    """The answer is missing, or is still the stub."""


class WrongAnswer(NotSolved):
    """The answer raised an exception, or returned something wrong."""


class Interrupted(NotSolved):
    """The answer was stopped while it ran."""
