"""Kernels on time series."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numba import njit

from kernellab.arrays import Floats, Indices, Objects
from kernellab.engine.embedding import ROUNDING, Embedding
from kernellab.engine.loops import LOG2_E, compiled, half_to
from kernellab.inputs.collections import (
    OnePerObject,
    is_one_object,
    is_table,
    place,
    single_column,
    taken_from,
    wrong_kind,
)
from kernellab.inputs.columns import Layout
from kernellab.inputs.parameters import POSITIVE
from kernellab.inputs.vectors import as_vectors
from kernellab.kernels.algebra import Kernel
from kernellab.kernels.base import Values
from kernellab.kernels.radial import RBF
from kernellab.kernels.sequences import LONGEST, Sequences, Side

# An anti-diagonal is filled up to a multiple of this, so that no cell is left for a scalar loop.
_LANES = 8
# The exponent of a cell that no alignment reaches.
_NOTHING = -1e300


@dataclass(eq=False, repr=False)
class GlobalAlignment(Kernel):
    """Cuturi's kernel on series of any length: k(a, b) = S(a, b) / √(S(a, a) S(b, b)).

    An alignment pairs the first frames, then steps on in one series or in both until it pairs the
    last. S(a, b) sums, over all alignments, the product of κ over the paired frames. Here
    κ = g / (2 − g), and g = exp(−‖x − z‖² / 2σ²). The values are those of tslearn's ``gak``.

    A series is a list of numbers, or an array or DataFrame with a row for each frame and a column
    for each channel. One array may hold all the series, with NaN after the end of shorter ones.

    Parameters
    ----------
    sigma : float
        The width σ, in the units of a frame. Start from the median distance between frames times
        the square root of the typical length.

    Examples
    --------
    >>> rising, slower, falling = [0, 1, 2], [0, 0, 1, 2], [2, 1, 0]
    >>> GlobalAlignment(sigma=1)([rising], [slower, falling]).round(3)
    array([[0.711, 0.006]])
    """

    sigma: float = 1.0
    ranges = {"sigma": POSITIVE}
    always_psd = True
    value_range = (0.0, 1.0)

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        frames, lengths, layout = _read_series(X, like.shared if like else None)
        return _Alignments(self, frames, lengths, layout, cell_cost=2 + frames.shape[1] / 8)

    def _compare(self, a: Side, b: Side) -> Floats:
        return _log_sums(a, b, math.sqrt(LOG2_E / 2) / self.sigma)

    def starting_values(self, X: Objects) -> Values:
        frames, lengths, _ = _read_series(X)
        return {"sigma": RBF.from_data(frames).sigma * (2 * lengths.mean()) ** 0.5}

    def formula(self, a: str = "a", b: str = "b") -> str:
        return rf"\mathrm{{GA}}_{{\sigma = {self.sigma:g}}}({a}, {b})"


def _read_series(X: Objects, like: Layout | None = None) -> tuple[Floats, Indices, Layout | None]:
    """The frames of all the series in turn, the length of each series, and their channels."""
    if is_table(X) and X.shape[1] > 1:
        X = X.to_numpy(na_value=np.nan)
    padded = isinstance(X, np.ndarray) and X.ndim > 1 and X.dtype.kind == "f"
    every = single_column(X, "GlobalAlignment")
    for row, series in enumerate(every):
        if is_one_object(series) or not hasattr(series, "__len__"):
            hint = "Give a list with one list, array or DataFrame of frames for each series."
            raise wrong_kind("GlobalAlignment", "series", X, row, series, hint)
        series = _without_padding(series) if padded else series
        if not 0 < len(series) <= LONGEST:
            fault = "is empty. Drop it"
            if len(series):
                fault = f"has {len(series):,} frames, and the limit is {LONGEST:,}. Resample it"
            raise ValueError(f"{place(row, 'Series')} {fault}.")
        every[row], like = _frames(series, row, like)
    return np.concatenate(every), np.array([len(frames) for frames in every]), like


def _without_padding(series: Floats) -> Floats:
    filled = np.flatnonzero(~np.isnan(series).reshape(len(series), -1).all(axis=1))
    return series[: filled.max(initial=-1) + 1]


def _frames(series: Any, row: int, like: Layout | None) -> tuple[Floats, Layout]:
    """One series as a matrix with a row for each frame, and the channels that all must have."""
    if not hasattr(series, "shape"):
        series = OnePerObject(series)
    elif isinstance(series, np.ndarray) and series.ndim == 1 and series.dtype != object:
        series = series[:, None]
    positions = np.arange(len(series))
    by_name = like if like and like.names and is_table(series) else None
    try:
        owners = np.full(len(series), row)
        with taken_from(owners, "series", positions), taken_from(positions, "frame"):
            frames, layout = as_vectors(series, "GlobalAlignment", by_name)
    except (TypeError, ValueError) as error:
        where = place(row, "series")
        raise error if where in str(error) else type(error)(f"In {where}: {error}") from None
    if like and layout.width != like.width:
        raise ValueError(
            f"{place(row, 'Series')} has {layout.width} channels, and earlier ones have "
            f"{like.width}. A series has a row for each frame and a column for each channel."
        )
    return frames, by_name or (like if like and not layout.names else layout)


class _Alignments(Sequences):
    """The dynamic programme gives log S(a, b), which is normalised here."""

    def log_block(self, other: Self) -> Floats:
        log_norms = (self.own_values[:, None] + other.own_values) / 2
        return np.minimum(super().block(other) - log_norms, 0.0)

    def block(self, other: Self) -> Floats:
        return np.exp(self.log_block(other))

    def diagonal(self) -> Floats:
        return np.ones(len(self))

    def rounding_error(self, of_distances: bool = False) -> Floats:
        return np.sqrt(2 * ROUNDING * self.lengths)

    def _signature(self, witnesses: Self) -> Floats:
        series = (self.items[s : s + n] for s, n in zip(self.starts, self.lengths, strict=True))
        return np.array([[np.cos(np.arange(each.size)) @ each.ravel()] for each in series])


@compiled()
def _log_sums(left: Side, right: Side, scale: float) -> Floats:
    (a, starts_a, n), (b, starts_b, m) = left, right
    logs = np.empty(len(n))
    for i in range(len(n)):
        logs[i] = _log_sum(a[starts_a[i] :][: n[i]], b[starts_b[i] :][: m[i]], scale)
    return logs


@compiled("contract")
def _log_sum(a: Floats, b: Floats, scale: float) -> float:
    """log M[n, m], where M[i, j] = κ(aᵢ, bⱼ) (M[i−1, j] + M[i, j−1] + M[i−1, j−1]).

    The sum passes 1e308 at about 400 frames, so each cell is a mantissa times 2^exponent. That is
    as safe as logarithms, and many times faster. The cells of an anti-diagonal do not depend on
    each other, so they run together in vector instructions, three to five times as fast as a row.
    """
    (n, channels), m = a.shape, len(b)
    down, back = np.zeros((channels, n + _LANES)), np.zeros((channels, m + _LANES))
    down[:, :n], back[:, :m] = a.T, b[::-1].T
    # Three anti-diagonals take turns. Position i + 1 of each holds its cell in row i.
    mantissas, exponents = np.ones((3, n + _LANES)), np.full((3, n + _LANES), _NOTHING)
    exponents[0, 0], squares = 0.0, np.empty(n + _LANES)  # M[0, 0] is the empty alignment
    for diagonal in range(n + m - 1):
        older, last, new = diagonal % 3, (diagonal + 1) % 3, (diagonal + 2) % 3
        low = max(0, diagonal - m + 1)
        width = (min(diagonal, n - 1) - low + _LANES) // _LANES * _LANES
        squares[:width] = 0.0
        for c in range(channels):
            x, z = down[c, low:], back[c, m - 1 - diagonal + low :]
            for t in range(width):
                squares[t] += ((x[t] - z[t]) * scale) ** 2
        M_older, M_last, M_new = mantissas[older, low:], mantissas[last, low:], mantissas[new, low:]
        e_older, e_last, e_new = exponents[older, low:], exponents[last, low:], exponents[new, low:]
        for t in range(width):
            # g = 2^−square = fraction · 2^−whole, and κ = g / (2 − g).
            square = min(squares[t], 1e290)
            whole = np.floor(square)
            fraction, top = half_to(square - whole), max(max(e_last[t], e_last[t + 1]), e_older[t])
            total = (fraction / (2.0 - fraction * _two_to(-whole))) * (
                M_last[t] * _two_to(e_last[t] - top)
                + M_last[t + 1] * _two_to(e_last[t + 1] - top)
                + M_older[t] * _two_to(e_older[t] - top)
            )
            carry = float((np.float64(total).view(np.int64) >> 52) - 1023)  # ⌊log₂ total⌋
            M_new[t + 1], e_new[t + 1] = total * _two_to(-carry), top - whole + carry
        exponents[0, 0] = _NOTHING
    return math.log(mantissas[new, n]) + exponents[new, n] * math.log(2)


@njit(forceinline=True)
def _two_to(n: float) -> float:
    """2ⁿ for a whole n, written straight into the exponent bits. Below 2⁻⁵⁰⁰ it adds nothing."""
    in_lowest_bits = np.float64((n if n > -500.0 else -500.0) + (2.0**52 + 1023))
    return np.int64(in_lowest_bits.view(np.int64) << 52).view(np.float64)
