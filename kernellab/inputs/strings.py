"""Reading texts and lists of tokens as one array of symbols."""

import sys
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from kernellab.arrays import Indices, Objects
from kernellab.inputs.collections import single_column, wrong_kind

# A character is its code point, and any other token a number from here on.
_FIRST_TOKEN = sys.maxunicode + 1


def read_strings(
    X: Objects, number: Callable[[Iterable[Any]], Indices], kernel_name: str
) -> tuple[Indices, Indices]:
    """The symbols of all the strings or lists of tokens in turn, and the length of each.

    Text is taken in composed form (NFC), and "ab" is the same as ["a", "b"].
    """
    objects = single_column(X, kernel_name)
    if all(isinstance(x, str) for x in objects):
        texts = [composed(text) for text in objects]
        points = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), dtype="<u4")
        return points.astype(np.intp), np.array([len(text) for text in texts])

    lists = []
    for row, x in enumerate(objects):
        if not isinstance(x, str | list | tuple | np.ndarray) or not all(map(_is_token, x)):
            hint = 'Tokens are strings or whole numbers; fill missing texts with fillna("").'
            raise wrong_kind(kernel_name, "strings or lists of tokens", X, row, x, hint)
        lists.append(composed(x if isinstance(x, str) else tuple(x)))
    tokens = [token for tokens in lists for token in tokens]
    letters = (ord(t) if isinstance(t, str) and len(t) == 1 else -1 for t in tokens)
    symbols = np.fromiter(letters, np.intp)
    others = np.flatnonzero(symbols < 0)
    symbols[others] = _FIRST_TOKEN + number(tokens[i] for i in others.tolist())
    return symbols, np.array([len(tokens) for tokens in lists])


def _is_token(token: object) -> bool:
    return isinstance(token, str | int | np.integer | tuple)


def composed(item: Any) -> Any:
    """Text, also inside a tuple, in composed form (NFC), so that "é" has one spelling."""
    if isinstance(item, str):
        return unicodedata.normalize("NFC", item)
    return tuple(map(composed, item)) if type(item) is tuple else item


def spell(pieces: Sequence[Sequence[int]], tokens: list[Any]) -> list[str]:
    """Runs of symbols as text, with spaces between tokens if the sequences had any."""

    def word(symbol: int) -> str:
        return chr(symbol) if symbol < _FIRST_TOKEN else str(tokens[symbol - _FIRST_TOKEN])

    return [(" " if tokens else "").join(map(word, piece)) for piece in pieces]
