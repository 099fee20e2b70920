"""The gap-weighted subsequence kernel."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from kernellab.arrays import Floats, Indices, Objects
from kernellab.errors import TooLargeError
from kernellab.kernels.base import Kernel
from kernellab.kernels.counting import Occurrences
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.features import NamedFeatures
from kernellab.kernels.numbering import Numbering
from kernellab.kernels.sequences import read_sequences, spell
from kernellab.parameters import require_positive, require_whole
from kernellab.threads import stop_if_cancelled

LONGEST = 20_000
_MOST_FEATURES = 200_000
# The dynamic programme runs on this many pairs of strings at once, in vector instructions.
_LANES = 128
_CELLS_BETWEEN_PAUSES = 2e8

#: All symbols, and the start and the length of each string.
_Strings = tuple[Indices, ...]
_Symbols = NDArray[np.int32]


class _Shared(NamedTuple):
    numbering: Numbering
    symbols: Indices


@dataclass(eq=False, repr=False)
class Subsequence(Kernel):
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
    always_psd = True
    value_range = (0.0, np.inf)

    def __post_init__(self) -> None:
        require_whole("length", self.length)
        if require_positive("decay", self.decay) > 1:
            raise ValueError(f"decay must be at most 1, not {self.decay}.")

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        numbering = Numbering(like.shared.numbering if like else None)
        sequences = read_sequences(X, numbering, "Subsequence")
        lengths = sequences.lengths
        if lengths.max() > LONGEST:
            raise TooLargeError(
                f"Object {lengths.argmax()} has {lengths.max():,} symbols, and Subsequence takes "
                f"at most {LONGEST:,}, since its time grows with the square. Spectrum has no limit."
            )
        shared = _Shared(numbering, sequences.symbols)
        cost = float(20 + self.length * lengths.mean() ** 2 / 10)
        return Embedding(self, sequences.ends - lengths, lengths, shared=shared, cost=cost)

    def block(self, A: Embedding, B: Embedding) -> Floats:
        i, j = np.triu_indices(len(A)) if A is B else np.indices((len(A), len(B))).reshape(2, -1)
        values = np.empty((len(A), len(B)))
        values[i, j] = self._pair_by_pair(A[i], B[j])
        if A is B:
            values[j, i] = values[i, j]
        return values

    def diagonal(self, A: Embedding) -> Floats:
        return self._pair_by_pair(A, A)

    def _pair_by_pair(self, A: Embedding, B: Embedding) -> Floats:
        """k(Aᵢ, Bᵢ) for each i."""
        n, m = A.fields[1], B.fields[1]
        # Pairs that run together are padded to the longest, so neighbours should be alike.
        band = (8 * np.log(n + 1)).astype(np.intp)
        order = np.argsort(band * (LONGEST + 1) + np.where(band % 2, m, LONGEST - m))
        order = order[np.minimum(n, m)[order] >= self.length]
        cells = np.cumsum(n[order] * m[order] * float(self.length))
        values = np.zeros(len(A))
        for pairs in np.split(order, np.flatnonzero(np.diff(cells // _CELLS_BETWEEN_PAUSES)) + 1):
            stop_if_cancelled()
            a, b = (A.shared.symbols, *A.fields), (B.shared.symbols, *B.fields)
            _run_pairs(a, b, pairs, int(self.length), float(self.decay), values)
        return values

    def named_features(self, X: Objects) -> NamedFeatures:
        points, numbering = self.prepare(X), Numbering()
        found = [
            self._features_of(points.shared.symbols[start : start + length].tolist())
            for start, length in zip(*points.fields, strict=True)
        ]
        owners = np.repeat(np.arange(len(found)), [len(features) for features in found])
        numbers = numbering.of_items(piece for features in found for piece in features)
        amounts = np.array([amount for features in found for amount in features.values()])
        names = spell(numbering.items(), points.shared.numbering)
        return Occurrences(len(found), owners, numbers, amounts).matrix(), list(names)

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


@njit(cache=True, nogil=True)
def _run_pairs(
    left: _Strings,
    right: _Strings,
    pairs: Indices,
    length: int,
    decay: float,
    values: Floats,
) -> None:
    for first in range(0, len(pairs), _LANES):
        group = pairs[first : first + _LANES]
        a = _side_by_side(left, group, -1)
        b = _side_by_side(right, group, -2)
        totals = _dynamic_programme(a, b, length, decay)
        for lane in range(len(group)):
            values[group[lane]] = totals[lane]


@njit(cache=True, nogil=True)
def _side_by_side(strings: _Strings, group: Indices, padding: int) -> _Symbols:
    """A column for each string, filled up with a symbol that matches nothing."""
    symbols, starts, lengths = strings
    longest = 0
    for pair in group:
        longest = max(longest, lengths[pair])
    table = np.full((longest, len(group)), padding, dtype=np.int32)
    for lane, pair in enumerate(group):
        for t in range(lengths[pair]):
            table[t, lane] = symbols[starts[pair] + t]
    return table


@njit(cache=True, nogil=True, fastmath={"contract"})
def _dynamic_programme(a: _Symbols, b: _Symbols, length: int, decay: float) -> Floats:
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
