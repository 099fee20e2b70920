"""Kernels on time series."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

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

# A sum over alignments is held as mantissa · base^exponent, with a mantissa from 1 to the base.
_BITS = 512
_BASE = 2.0**_BITS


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
        return _Alignments(self, frames, lengths, layout, cell_cost=4 + frames.shape[1] / 8)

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
        logs[i] = _log_sum(a[starts_a[i] :][: n[i]], b[starts_b[i] :][: m[i]].T.copy(), scale)
    return logs


@compiled("contract")
def _log_sum(a: Floats, b: Floats, scale: float) -> float:
    """log M[n, m], where M[i, j] = κ(aᵢ, bⱼ) (M[i−1, j] + M[i, j−1] + M[i−1, j−1]).

    The frames are the rows of a and the columns of b. The sum passes 1e308 at about 400 frames,
    so each cell has an exponent of its own. That is as safe as logarithms, and many times faster.
    """
    channels, m = b.shape
    mantissas, exponents = np.ones(m), np.full(m, -np.inf)
    squares, kappas, drops = np.empty(m), np.empty(m), np.empty(m)
    for i in range(len(a)):
        squares[:] = 0.0
        for c in range(channels):
            x = a[i, c]
            for j in range(m):
                squares[j] += ((x - b[c, j]) * scale) ** 2
        for j in range(m):  # g = 2^−square, and κ = g / (2 − g) = kappas[j] / base^drops[j]
            square = min(squares[j], 1e290)
            drops[j] = np.floor(square / _BITS)
            g = half_to(square - _BITS * drops[j])
            kappas[j] = g / (2.0 - g if drops[j] == 0 else 2.0)
        # Outside the table M is 0, but for the empty alignment just before the first cell.
        left, diagonal = (1.0, -np.inf), (1.0, -np.inf if i else 0.0)
        for j in range(m):
            above = mantissas[j], exponents[j]
            mantissa, exponent = _plus(_plus(above, left), diagonal)
            mantissa, exponent = mantissa * kappas[j], exponent - drops[j]
            if mantissa >= _BASE:
                mantissa, exponent = mantissa / _BASE, exponent + 1
            while mantissa < 1:
                mantissa, exponent = mantissa * _BASE, exponent - 1
            left, diagonal = (mantissa, exponent), above
            mantissas[j], exponents[j] = left
    return math.log(mantissas[-1]) + exponents[-1] * math.log(_BASE)


@compiled()
def _plus(x: tuple[float, float], y: tuple[float, float]) -> tuple[float, float]:
    """The sum of two numbers, each a mantissa and an exponent."""
    if x[1] == y[1]:
        return x[0] + y[0], x[1]
    large, small = (x, y) if x[1] > y[1] else (y, x)
    return large[0] + (small[0] / _BASE if large[1] - small[1] == 1 else 0.0), large[1]
