"""Reading, comparing and printing the values that answers return."""

import reprlib
from typing import Any

import numpy as np


def as_array(value: Any, labels: bool = False) -> Any:
    """A list, tuple, Series, matrix or scalar as a plain array of floats (or labels), or None."""
    try:
        array = np.asarray(value)
        if labels:
            return array.astype(str)
        array = np.real_if_close(array, tol=1e9)  # np.linalg.eig may leave specks of 1e-8 i
        return array.astype(float) if array.dtype.kind in "biufO" else None
    except (TypeError, ValueError, OverflowError):
        return None


def agree(got: Any, expected: Any, tolerance: float) -> bool:
    """Whether the array `got` has the shape and the values of `expected`. Nothing broadcasts."""
    expected = np.asarray(expected)
    if got is None or (got.shape != expected.shape and not (got.size == 1 and expected.ndim == 0)):
        return False
    if expected.dtype.kind == "U":
        return bool(np.all(got == expected))
    return np.allclose(got, expected, rtol=tolerance, atol=tolerance, equal_nan=True)


def describe_shape(shape: tuple[int | None, ...]) -> str:
    if not shape:
        return "a single value"
    return f"an array of shape {shape}".replace("None", "any")


def _number(x: float) -> str:
    """Six digits, or all of a large number's, since its last ones may be what matters."""
    return f"{x:.0f}" if 1e6 <= abs(x) < 1e15 else f"{x:.6g}"


def show(name: str, value: Any) -> str:
    """``name = value``, cut short if it is long."""
    prefix = f"{name} = "
    if isinstance(value, np.ndarray | np.generic):
        array = np.asarray(value)
        floats: Any = array.ravel()[:40] if array.dtype.kind == "f" else []
        width = max((len(_number(x)) for x in floats), default=0) if array.ndim > 1 else 0
        formatter: Any = {"float_kind": lambda x: _number(x).rjust(width)}
        with np.printoptions(formatter=formatter):
            text = np.array2string(
                array, 86, separator=", ", prefix=prefix, threshold=40, edgeitems=2
            )
        return prefix + text + (f", of shape {array.shape}" if array.size > 40 else "")
    if callable(value) and hasattr(value, "__name__"):
        return prefix + value.__name__
    short = reprlib.Repr()
    short.maxother = short.maxstring = 160
    short.maxlist = 10
    return prefix + short.repr(value)
