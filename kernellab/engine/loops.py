"""How the package compiles a loop, and the loops that several parts of it use."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import float32, njit
from numba.extending import overload

from kernellab.arrays import Floats, Indices

LOG2_E = math.log2(math.e)
# Polynomials for 2ʳ on [−½, ½], right to a few units of rounding; the highest power first.
_FLOAT32_SERIES = (0.0013390863, 0.009676032, 0.05550357, 0.24022107, 0.6931472, 1.0000001)
_FLOAT64_SERIES = (
    4.4549606010172113e-10, 7.07258594927111e-09, 1.0178062445829852e-07, 1.321544258792168e-06,
    1.525273382983615e-05, 0.0001540353044173605, 0.0013333558146416936, 0.009618129107606888,
    0.0555041086648216, 0.24022650695910097, 0.6931471805599453, 1.0,
)  # fmt: skip


def compiled(*fastmath: str) -> Callable[[Callable[..., Any]], Any]:
    """numba's `njit`, free of Python's lock, and cached if there is a folder to write to."""
    options: Any = {"nogil": True, "error_model": "numpy", "fastmath": set(fastmath)}

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # as in a marking container, where every folder is read-only
            return njit(**options)(function)

    return decorate


def _power_of_a_half(
    real: Any, whole: Any, series: tuple[float, ...], largest: float, lift: int
) -> Any:
    """Build 2⁻ᵗ for one type of float, as 2ⁿ · 2ʳ with a whole n and |r| ≤ ½.

    2ʳ is a polynomial, and 2ⁿ is written straight into the exponent bits. It is first made
    2^`lift` times too large, so that a result too small for those bits still comes out right.
    """
    coefficients, bits = tuple(map(real, series)), np.finfo(real).nmant
    # Adding this number rounds to a whole number, and leaves that in the lowest bits.
    rounder, bias = real(1.5 * 2.0**bits), np.finfo(real).maxexp - 1 + lift
    zero, limit, drop = real(0), real(largest), real(2.0**-lift)

    def power(t: Any) -> Any:
        t = t if t > zero else zero
        shifted = rounder - t
        r, value = (rounder - shifted) - t, coefficients[0]
        for k in range(1, len(coefficients)):
            value = value * r + coefficients[k]
        value *= whole((real(shifted).view(whole) + bias) << bits).view(real)
        return value * drop if t < limit else zero

    return power


def half_to(t: Any) -> Any:
    """2⁻ᵗ for t ≥ 0. In a compiled loop it runs on vector instructions, which NumPy's may not."""
    return np.exp2(-t)


@overload(half_to, jit_options={"forceinline": True, "fastmath": {"contract"}})
def _compiled_half_to(t: Any) -> Any:
    if t == float32:  # it stops at 2⁻⁶⁰, since arithmetic on subnormal numbers is slow
        return _power_of_a_half(np.float32, np.int32, _FLOAT32_SERIES, largest=60, lift=0)
    return _power_of_a_half(np.float64, np.int64, _FLOAT64_SERIES, largest=1076, lift=64)


@compiled("contract")
def add_rows(table: Floats, rows: Indices, weights: Floats, start: int, total: Floats) -> None:
    """Add weights @ table[rows], from column `start` on, to `total`."""
    fours = len(rows) // 4 * 4  # memory delivers several streams at once faster than one
    for k in range(0, fours, 4):
        a, b = table[rows[k]][start:], table[rows[k + 1]][start:]
        c, d = table[rows[k + 2]][start:], table[rows[k + 3]][start:]
        p, q, r, s = weights[k], weights[k + 1], weights[k + 2], weights[k + 3]
        for t in range(len(total)):
            total[t] += p * a[t] + q * b[t] + r * c[t] + s * d[t]
    for k in range(fours, len(rows)):
        a, p = table[rows[k]][start:], weights[k]
        for t in range(len(total)):
            total[t] += p * a[t]


@compiled()
def copy_submatrix(source: Floats, rows: Indices, columns: Indices, target: Floats) -> None:
    """Put source[rows][:, columns] at the top of `target`, in order, so the two may overlap."""
    for s in range(len(rows)):
        old, new = source[rows[s]], target[s]
        for t in range(len(columns)):
            new[t] = old[np.uintp(columns[t])]
