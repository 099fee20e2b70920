"""Small problems in the plane, with labels 0, 1, ... The same seed gives the same points."""

import numpy as np
import sklearn.datasets
from numpy.typing import ArrayLike

Sample = tuple[np.ndarray, np.ndarray]

XOR_CORNERS = [(1, 1), (1, -1), (-1, -1), (-1, 1)]


def make_rings(
    n_samples: int = 200, *, noise: float = 0.08, factor: float = 0.4, random_state: int | None = 0
) -> Sample:
    """Draw a ring of radius 1 (class 0) around a ring of radius ``factor`` (class 1).

    ``noise`` is the standard deviation of the Gaussian noise on each coordinate.

    Examples
    --------
    >>> X, y = make_rings(100)
    >>> X.shape, np.bincount(y).tolist()
    ((100, 2), [50, 50])
    """
    return sklearn.datasets.make_circles(
        n_samples, noise=noise, factor=factor, random_state=random_state
    )


def make_xor(n_samples: int = 200, *, noise: float = 0.3, random_state: int | None = 0) -> Sample:
    """Draw four clouds at (±1, ±1), of class 1 where the two signs differ."""
    X, corner = make_blobs(n_samples, centers=XOR_CORNERS, noise=noise, random_state=random_state)
    return X, corner % 2


def make_moons(
    n_samples: int = 200, *, noise: float = 0.15, random_state: int | None = 0
) -> Sample:
    """Draw two interlocking half circles of radius 1."""
    return sklearn.datasets.make_moons(n_samples, noise=noise, random_state=random_state)


def make_blobs(
    n_samples: int = 200,
    *,
    centers: ArrayLike = ((-1, -1), (1, 1)),
    noise: float = 0.5,
    random_state: int | None = 0,
) -> Sample:
    """Draw one Gaussian cloud, of standard deviation ``noise``, around each of ``centers``.

    A whole number for ``centers`` places that many at random between -10 and 10.
    """
    return sklearn.datasets.make_blobs(
        n_samples, centers=centers, cluster_std=noise, random_state=random_state
    )
