"""Names for the array types that appear in signatures."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]

#: A collection of objects of any kind: an array, a DataFrame or a list.
Objects: TypeAlias = Any

EPSILON = float(np.finfo(np.float64).eps)
