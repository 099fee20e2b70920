"""The ranges of the numbers that kernels and machines are configured with."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from kernellab.saved import SavedByName


@dataclass(frozen=True)
class Interval(SavedByName):
    """The range of a parameter. Called with a name and a value, it returns the value or refuses.

    Parameters
    ----------
    low, high : float
        The bounds, which belong to the range.
    above : bool
        Leave `low` itself out.
    whole : bool
        Only whole numbers belong. Any other parameter is continuous, and can be learned.
    per_column : bool
        A list with one number for each column of the data is accepted too.
    reason : str
        Why there is a bound, for the error message.

    Examples
    --------
    >>> Interval(0, 1, above=True)("decay", 1.5)
    Traceback (most recent call last):
    ValueError: decay must be at most 1, not 1.5.
    """

    low: float = -math.inf
    high: float = math.inf
    above: bool = False
    whole: bool = False
    per_column: bool = False
    reason: str = ""

    def __call__(self, name: str, value: Any) -> Any:
        if self.per_column and not isinstance(value, Real) and np.ndim(value) == 1 and len(value):
            is_plain = getattr(value, "dtype", None) == np.float64 and not self.whole
            for number in (value.min(), value.max()) if is_plain else value:
                self(name, number)
            return np.array(value, dtype=np.float64, subok=is_plain)
        if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
            raise ValueError(f"{name} must be a finite number, not {value!r}.")
        number = float(value)
        if self.whole and (not number.is_integer() or number < self.low):
            rule = f"be a whole number, {self.low:g} or more"
        elif self.above and number <= self.low:
            rule = "be positive" if self.low == 0 else f"be above {self.low:g}"
        elif number < self.low:
            rule = "not be negative" if self.low == 0 else f"be at least {self.low:g}"
        elif number > self.high:
            rule = f"be at most {self.high:g}"
        else:
            return value
        raise ValueError(f"{name} must {rule}, not {value}. {self.reason}".strip())


REAL = Interval()
POSITIVE = Interval(0, above=True)
NOT_NEGATIVE = Interval(0)
SHARE = Interval(0, 1, above=True)
WHOLE = Interval(1, whole=True)
