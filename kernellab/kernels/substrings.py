"""Kernels on strings that count unbroken pieces."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from kernellab.arrays import Objects
from kernellab.kernels.counting import CountingKernel, Occurrences
from kernellab.kernels.numbering import Numbering
from kernellab.kernels.sequences import read_sequences, spell
from kernellab.parameters import require_whole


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

    def __post_init__(self) -> None:
        require_whole("length", self.length)

    def occurrences(self, X: Objects, numbering: Numbering) -> Occurrences:
        sequences = read_sequences(X, numbering, "Spectrum")
        symbols, starts = sequences.symbols, np.flatnonzero(sequences.room >= self.length)
        pieces = symbols[starts]
        if self.length == 1:
            pieces = numbering.of_pairs(0, pieces, pieces)
        for offset in range(1, int(self.length) if len(starts) else 0):
            pieces = numbering.of_pairs(offset, pieces, symbols[starts + offset])
        return Occurrences(len(sequences.lengths), sequences.owners[starts], pieces)

    def names(self, numbering: Numbering) -> list[Hashable]:
        first = min(1, int(self.length) - 1)
        pieces = [pair[: int(self.length)] for pair in numbering.pairs(first)]
        for offset in range(2, int(self.length) if pieces else 0):
            pieces = [(*pieces[start], symbol) for start, symbol in numbering.pairs(offset)]
        return list(spell(pieces, numbering))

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
    counts_are_whole = False

    def __post_init__(self) -> None:
        require_whole("degree", self.degree)

    def occurrences(self, X: Objects, numbering: Numbering) -> Occurrences:
        sequences = read_sequences(X, numbering, "WeightedDegree")
        symbols, owners, room, d = sequences.symbols, sequences.owners, sequences.room, self.degree
        starts = np.arange(len(symbols))
        pieces = sequences.lengths[owners] - room  # an empty piece is known by its position
        found = []
        for n in range(1, int(min(d, max(sequences.lengths.max(), 1))) + 1):
            fits = room[starts] >= n
            starts = starts[fits]
            pieces = numbering.of_pairs(n, pieces[fits], symbols[starts + n - 1])
            weight = 2 * (d - n + 1) / (d * (d + 1))
            features = numbering.end_to_end(n, pieces)
            found.append((owners[starts], features, np.full(len(starts), np.sqrt(weight))))
        return Occurrences(len(sequences.lengths), *map(np.concatenate, zip(*found, strict=True)))

    def names(self, numbering: Numbering) -> list[Hashable]:
        pieces: list[tuple[int, ...]] = list(numbering.pairs(1))
        every = list(pieces)
        for n in range(2, int(self.degree) + 1):
            pieces = [(*pieces[start], symbol) for start, symbol in numbering.pairs(n)]
            every += pieces
        texts = spell([piece[1:] for piece in every], numbering)
        return [f"{text} at {piece[0]}" for text, piece in zip(texts, every, strict=True)]

    def formula(self, a: str = "a", b: str = "b") -> str:
        same = rf"[{{{a}}}_{{i:i+n}} = {{{b}}}_{{i:i+n}}]"
        return rf"\sum_{{n=1}}^{{{int(self.degree)}}} w_n \sum_i {same}"
