"""Checks on the numbers that kernels and machines are configured with."""

import math
from numbers import Real


def require_real(name: str, value: object) -> float:
    """Return `value` as a float, if it is a finite number."""
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {value!r}.")
    return float(value)


def require_positive(name: str, value: object) -> float:
    """Return `value` as a float, if it is finite and above zero."""
    number = require_real(name, value)
    if number <= 0:
        raise ValueError(f"{name} must be positive, not {value}.")
    return number


def require_non_negative(name: str, value: object, reason: str = "") -> float:
    """Return `value` as a float, if it is finite and not below zero."""
    number = require_real(name, value)
    if number < 0:
        raise ValueError(f"{name} must not be negative, and is {value}. {reason}".strip())
    return number


def require_whole(name: str, value: object, least: int = 1, reason: str = "") -> int:
    """Return `value` as an int, if it is a whole number from `least` up."""
    number = require_real(name, value)
    if not number.is_integer() or number < least:
        message = f"{name} must be a whole number, {least} or more, not {value}. {reason}"
        raise ValueError(message.strip())
    return int(number)
