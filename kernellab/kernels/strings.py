"""Kernels on strings and on lists of tokens."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kernellab.arrays import Floats, Indices, Objects
from kernellab.engine.embedding import Embedding
from kernellab.engine.loops import compiled
from kernellab.errors import TooLargeError
from kernellab.inputs.collections import place
from kernellab.inputs.parameters import SHARE, WHOLE
from kernellab.inputs.strings import read_strings, spell
from kernellab.kernels.counting import CountingKernel, Numbering, Occurrences, places
from kernellab.kernels.sequences import LONGEST, Sequences, Side

# The dynamic programme runs on this many pairs of strings at once, in vector instructions.
_LANES = 128
_MOST_FEATURES = 200_000


@dataclass(eq=False, repr=False)
class Spectrum(CountingKernel):
    """k(a, b) = Σ over substrings u of this length of (times u is in a) · (times u is in b).

    The objects are strings, which are compared in composed form (NFC) and with case and spaces as
    they are, or lists of tokens. Long texts get large values: `normalized` evens that out.

    Parameters
    ----------
    length : int

    Examples
    --------
    >>> Spectrum(length=2)(["banana", "bandana"])
    array([[9., 7.],
           [7., 8.]])
    >>> Spectrum(length=2).explain("banana", "bandana").to_dict()
    {'an': 4.0, 'na': 2.0, 'ba': 1.0}
    """

    length: int = 3
    ranges = {"length": WHOLE}

    def occurrences(self, X: Objects, numbering: Numbering) -> Occurrences:
        symbols, lengths = read_strings(X, numbering.of_items, "Spectrum")
        owners, positions = places(lengths)
        starts = np.flatnonzero(positions + self.length <= lengths[owners])
        # A piece is numbered as a pair: the piece without its last symbol, and that symbol.
        pieces = np.zeros_like(starts)
        for n in range(int(self.length) if len(starts) else 0):
            pieces = numbering.of_pairs(n, pieces, symbols[starts + n])
        return Occurrences(len(lengths), owners[starts], pieces)

    def names(self, numbering: Numbering) -> list[Hashable]:
        pieces: list[tuple[int, ...]] = [()]
        while pieces and (n := len(pieces[0])) < self.length:
            pieces = [(*pieces[shorter], symbol) for shorter, symbol in numbering.pairs(n)]
        return list(spell(pieces, numbering.items()))

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\sum_{{|u| = {int(self.length)}}} \#_u({a}) \, \#_u({b})"


@dataclass(eq=False, repr=False)
class WeightedDegree(CountingKernel):
    """k(a, b) = Σₙ wₙ · (the positions at which a and b have the same n symbols), for n ≤ degree.

    The weights are wₙ = 2 (degree − n + 1) / (degree (degree + 1)), as in Rätsch and Sonnenburg
    (2004). Strings of different lengths are aligned at their starts.

    Parameters
    ----------
    degree : int

    Examples
    --------
    >>> WeightedDegree(degree=2).explain("GATT", "CATG").round(2).to_dict()
    {'A at 1': 0.67, 'T at 2': 0.67, 'AT at 1': 0.33}
    """

    degree: int = 3
    ranges = {"degree": WHOLE}

    def occurrences(self, X: Objects, numbering: Numbering) -> Occurrences:
        symbols, lengths = read_strings(X, numbering.of_items, "WeightedDegree")
        owners, pieces = places(lengths)  # an empty piece is known by its position
        room, starts, found, d = lengths[owners] - pieces, np.arange(len(symbols)), [], self.degree
        for n in range(1, int(min(d, max(lengths.max(), 1))) + 1):
            fits = room[starts] >= n
            starts = starts[fits]
            pieces = numbering.of_pairs(n, pieces[fits], symbols[starts + n - 1])
            weight = 2 * (d - n + 1) / (d * (d + 1))
            features = numbering.end_to_end(n, pieces)
            found.append((owners[starts], features, np.full(len(starts), np.sqrt(weight))))
        return Occurrences(len(lengths), *map(np.concatenate, zip(*found, strict=True)))

    def names(self, numbering: Numbering) -> list[Hashable]:
        pieces: list[tuple[int, ...]] = list(numbering.pairs(1))
        every = list(pieces)
        for n in range(2, int(self.degree) + 1):
            pieces = [(*pieces[start], symbol) for start, symbol in numbering.pairs(n)]
            every += pieces
        texts = spell([piece[1:] for piece in every], numbering.items())
        return [f"{text} at {piece[0]}" for text, piece in zip(texts, every, strict=True)]

    def formula(self, a: str = "a", b: str = "b") -> str:
        same = rf"[{{{a}}}_{{i:i+n}} = {{{b}}}_{{i:i+n}}]"
        return rf"\sum_{{n=1}}^{{{int(self.degree)}}} w_n \sum_i {same}"


@dataclass(eq=False, repr=False)
class Subsequence(CountingKernel):
    """k(a, b) = Σ decay^(span in a + span in b), over all ways to find one subsequence in both.

    A subsequence has exactly `length` symbols, in order but with gaps allowed, and its span runs
    from its first symbol to its last (Lodhi et al. 2002). Objects are as for `Spectrum`, of up to
    20,000 symbols: one value takes time in proportion to length · len(a) · len(b).

    Parameters
    ----------
    length : int
    decay : float
        In (0, 1]. Near 0 only unbroken substrings count; at 1 gaps are free.

    Examples
    --------
    >>> Subsequence(length=2, decay=0.5).explain("cat", "cart").to_dict()
    {'ca': 0.0625, 'at': 0.03125, 'ct': 0.0078125}
    """

    length: int = 3
    decay: float = 0.5
    ranges = {"length": WHOLE, "decay": SHARE}

    def _read(self, X: Objects, numbering: Numbering) -> tuple[Indices, Indices]:
        symbols, lengths = read_strings(X, numbering.of_items, "Subsequence")
        if lengths.max() > LONGEST:
            raise TooLargeError(
                f"{place(lengths.argmax(), 'Object')} has {lengths.max():,} symbols, and "
                f"Subsequence takes at most {LONGEST:,}, since its time grows with the square. "
                "Spectrum has no limit."
            )
        return symbols, lengths

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        """There are too many features to count, so values come from a dynamic programme."""
        numbering = Numbering(like.shared if like else None)
        return Sequences(self, *self._read(X, numbering), numbering, cell_cost=self.length / 10)

    def _compare(self, a: Side, b: Side) -> Floats:
        return _in_lanes(a, b, int(self.length), float(self.decay))

    def occurrences(self, X: Objects, numbering: Numbering) -> Occurrences:
        symbols, lengths = self._read(X, numbering)
        found = [self._features_of(s.tolist()) for s in np.split(symbols, np.cumsum(lengths)[:-1])]
        owners, _ = places([len(features) for features in found])
        numbers = numbering.of_items((u for features in found for u in features), "subsequences")
        amounts = np.array([amount for features in found for amount in features.values()])
        return Occurrences(len(found), owners, numbers, amounts)

    def names(self, numbering: Numbering) -> list[Hashable]:
        return list(spell(numbering.items("subsequences"), numbering.items()))

    def _features_of(self, symbols: list[int]) -> dict[tuple[int, ...], float]:
        """Σ decay^span for each subsequence, by extending unfinished ones a symbol at a time."""
        finished: dict[tuple[int, ...], float] = defaultdict(float)
        unfinished: dict[tuple[int, ...], float] = {}
        for symbol in symbols:
            before = [((), 1.0), *unfinished.items()]
            unfinished = defaultdict(float, {u: w * self.decay for u, w in unfinished.items()})
            for start, weight in before:
                goal = finished if len(start) + 1 == self.length else unfinished
                goal[(*start, symbol)] += weight * self.decay
            if len(finished) + len(unfinished) > _MOST_FEATURES:
                raise TooLargeError(
                    f"One object has over {_MOST_FEATURES:,} different subsequences, too many to "
                    "list. Look at shorter strings, or a smaller length."
                )
        return finished

    def formula(self, a: str = "a", b: str = "b") -> str:
        ways = rf"\sum_{{|u| = {int(self.length)}}} \sum_{{{{{a}}}[i] = u = {{{b}}}[j]}}"
        return rf"{ways} {self.decay:g}^{{\,\text{{span}}(i) + \text{{span}}(j)}}"


@compiled()
def _in_lanes(left: Side, right: Side, length: int, decay: float) -> Floats:
    values = np.zeros(len(left[1]))
    for first in range(0, len(values), _LANES):
        a, b = _side_by_side(left, first, -1), _side_by_side(right, first, -2)
        if min(len(a), len(b)) >= length:
            values[first : first + _LANES] = _dynamic_programme(a, b, length, decay)
    return values


@compiled()
def _side_by_side(strings: Side, first: int, padding: int) -> NDArray[np.int32]:
    """A column for each lane's string, filled up with a symbol that matches nothing."""
    symbols, starts, lengths = strings[0], strings[1][first:], strings[2][first : first + _LANES]
    table = np.full((lengths.max(), len(lengths)), padding, dtype=np.int32)
    for lane, length in enumerate(lengths):
        for t in range(length):
            table[t, lane] = symbols[starts[lane] + t]
    return table


@compiled("contract")
def _dynamic_programme(a: NDArray, b: NDArray, length: int, decay: float) -> Floats:
    """Lodhi's recursion, with one pair of strings in each column of a and b.

    After s symbols of a, open[q, t] sums the common subsequences of q symbols so far and in b's
    first t, each decayed up to those two ends. Factors of decay² for each match come last.
    """
    m, lanes = b.shape
    open_ = np.zeros((length, m + 1, lanes))
    ones, along_b, ended = np.ones(lanes), np.empty(lanes), np.zeros(lanes)
    for s in range(len(a)):
        symbol = a[s]
        for t in range(m):
            last, other = open_[length - 1, t] if length > 1 else ones, b[t]
            for lane in range(lanes):
                ended[lane] += last[lane] * (symbol[lane] == other[lane])
        for q in range(length - 1, 0, -1):
            along_b[:] = 0.0
            for t in range(m):
                shorter, own, other = open_[q - 1, t] if q > 1 else ones, open_[q, t + 1], b[t]
                for lane in range(lanes):
                    gain = shorter[lane] * (symbol[lane] == other[lane])
                    along_b[lane] = decay * along_b[lane] + gain
                    own[lane] = decay * own[lane] + along_b[lane]
    return ended * decay ** (2 * length)
