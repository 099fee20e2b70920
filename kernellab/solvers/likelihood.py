"""The marginal likelihood of a Gaussian process, and its gradient, in one matrix of memory."""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from kernellab.arrays import Floats, Indices, Objects
from kernellab.engine.embedding import Embedding
from kernellab.engine.linalg import cholesky_in_place, cholesky_solve, invert_in_place
from kernellab.engine.stored import stored
from kernellab.engine.threads import parallel_map
from kernellab.engine.tiles import Tile, sides, upper_tiles
from kernellab.kernels.algebra import Kernel, Rule
from kernellab.kernels.base import Values, gradient_of
from kernellab.solvers.coordinates import Coordinates

# The side of a tile: a few of them fit the processor's cache.
_SIDE = 192
# The step of a central difference, near the cube root of float64's rounding.
_STEP = 1e-5
# In a tile on the diagonal, how much each entry counts: those above it stand for those below.
_UPPER = np.triu(np.ones((_SIDE, _SIDE))) - np.eye(_SIDE) / 2


class Measurements(NamedTuple):
    """For each object, the mean y of its measurements and their number, which is its weight.

    If y has several columns, each is a function of its own, with the same kernel and noise.
    """

    y: Floats
    counts: Floats
    #: The sum of the squared differences between the measurements and their objects' means.
    scatter: float
    #: The number of measurements beyond one for each object.
    repeats: float

    @classmethod
    def of(cls, y: Floats, weights: Floats, objects: Indices) -> "Measurements":
        """Gather the measurements y, each of which belongs to one of the numbered `objects`."""
        if not 1e-150 < (reach := np.abs(y).max() or 1.0) < 1e150:
            raise ValueError(f"y varies by {reach:.1g}, whose square is out of range. Rescale y.")
        counts = np.bincount(objects, weights).astype(np.float64)
        some = np.zeros(len(counts))
        some[objects] = y  # equal measurements then have exactly their own value as their mean
        means = some + np.bincount(objects, weights * (y - some[objects])) / counts
        scatter = float(weights @ (y - means[objects]) ** 2)
        return cls(means, counts, scatter, max(counts.sum() - len(counts), len(y) - len(counts)))

    @property
    def deviation(self) -> float:
        """The root mean square of all the measurements."""
        return math.sqrt((self.counts @ self.y**2 + self.scatter) / self.counts.sum())


def log_likelihood(
    data: Measurements, R: Floats, beta: Floats, noise: float, factor: float | None = 1.0
) -> tuple[float, float, float]:
    """log p(y) = −½ yᵀA⁻¹y − ½ log det A − (n / 2) log 2π, where A = factor · RᵀR.

    RᵀR is K + noise I. With no `factor`, the best is taken, which is yᵀ(RᵀR)⁻¹y / n. Also returns
    the factor, and the derivative by its logarithm.
    """
    n, misfit = float(beta.size), np.vdot(data.y, beta)
    log_det = 2 * np.log(R.diagonal()).sum() * n / len(beta)
    if noise:  # the differences between one object's measurements are noise alone
        n, misfit = n + data.repeats, misfit + data.scatter / noise
        log_det += data.repeats * math.log(noise) + np.log(data.counts).sum()
    factor = float(misfit / n) if factor is None else factor
    value = -(misfit / factor + log_det + n * np.log(2 * np.pi * factor)) / 2
    return float(value), factor, float(misfit / factor - n) / 2


class Likelihood:
    """log p(y) as the kernel's parameters `names` change. Call `value`, and then `gradient`."""

    def __init__(self, X: Objects, names: list[str], data: Measurements) -> None:
        self.X, self.names, self.data, self.n = X, names, data, len(data.y)
        self._tiles, self._A = upper_tiles(self.n, _SIDE), np.zeros((self.n, self.n))
        # What does not change, by its place in the kernel: parts with nothing to learn, and the
        # objects that the parts of a rule see.
        self._fixed: dict[str, Embedding] = {}
        self._seen: dict[str, Objects] = {"": X}
        self._kernel: Any = None

    def prepare(self, kernel: Any, place: str = "") -> Embedding:
        """The kernel's points. Only the parts with something to learn are prepared again."""
        X, names = self._seen[place], [name for name in self.names if name.startswith(place)]
        if not names and place not in self._fixed:
            points = kernel.prepare(X)
            # Two stored matrices, the factor and one tile keep a fit within four matrices.
            has_room = sum(hasattr(each, "K") for each in self._fixed.values()) < 2
            self._fixed[place] = stored(points) if has_room and points.cost >= 5 else points
        if not names or not isinstance(kernel, Rule):
            return kernel.prepare(X) if names else self._fixed[place]
        places = [f"{place}{name}__" for name in kernel._parts()]
        if places[0] not in self._seen:
            self._seen |= dict.fromkeys(places, kernel._seen_by_parts(X))
        return kernel.joined(X, list(map(self.prepare, kernel.parts, places)))

    def value(
        self, kernel: Kernel, share: float, factor: float | None, noise: float | None
    ) -> float:
        """log p(y) under the covariance factor · K + noise · I.

        What is None is free. If either is, the noise is `share` times the mean of the diagonal, for
        the mean count. If both are, the best factor is taken.
        """
        if kernel is not self._kernel:
            self._kernel, self.points = kernel, self.prepare(kernel)
        A, self.noise, self.factor = self._A, 0.0, 0.0
        self._over_tiles(lambda tile: np.copyto(A[tile], _block(self.points, tile)))
        self._trace = float(A.trace()) if noise is None or factor is None else math.inf
        by_share = share * self.data.counts.mean() * self._trace / self.n
        self._shift = noise / factor if noise is not None and factor else by_share
        A.flat[:: self.n + 1] += self._shift / self.data.counts
        if not cholesky_in_place(A):
            return -math.inf
        self._beta, self._noise_is_held = cholesky_solve(A, self.data.y), bool(noise and not factor)
        factor = noise / self._shift if noise and not factor else factor
        found = log_likelihood(self.data, A, self._beta, self._shift, factor)
        value, self.factor, self._by_factor = found
        self.noise = self.factor * self._shift
        return value if math.isfinite(value) else -math.inf

    def gradient(self) -> Values:
        """The derivatives by the kernel's parameters, and under "" by the share's logarithm.

        All follow from G = ∂ log p / ∂A = (ββᵀ − A⁻¹) / 2, where β = A⁻¹y. No matrix ∂K/∂θ is ever
        stored: the kernel gets a tile of G, and returns Σᵢⱼ Gᵢⱼ ∂k(xᵢ, xⱼ)/∂θ.
        """
        inverse, (_, counts, scatter, repeats) = self._A, self.data
        invert_in_place(inverse)
        beta = self._beta.reshape(self.n, -1) / math.sqrt(self.factor)
        targets = beta.shape[1]
        diagonal = (beta**2).sum(axis=1) - targets * inverse.diagonal()
        by_share = self._shift * (diagonal / counts).sum() / 2
        by_share += (scatter / self.noise - repeats) / 2 - self._noise_is_held * self._by_factor
        either_side = cache(self._either_side)

        def of_tile(tile: Tile) -> Values:
            rows, columns = tile
            G = np.dot(beta[rows], beta[columns].T)
            G -= targets * inverse[tile]
            if rows == columns:
                G *= _UPPER[: len(G), : len(G)]
                G.flat[:: len(G) + 1] += by_share / self._trace  # the noise grows with the trace
            found = gradient_of(self._kernel, *sides(self.points, self.points, tile), G, self.names)
            for name in set(self.names) - set(found):
                changes = ((_block(a, tile) - _block(b, tile)) / h for a, b, h in either_side(name))
                found[name] = np.array([np.vdot(G, change) for change in changes])
            return found

        shares = self._over_tiles(of_tile) if self.names else []
        return {name: sum(share[name] for share in shares) for name in self.names} | {"": by_share}

    def _over_tiles(self, task: Any) -> list[Any]:
        threaded = len(self._tiles) > 3 and self.points.is_compiled
        return parallel_map(task, self._tiles, "marginal likelihood", threaded)

    def _either_side(self, name: str) -> list[tuple[Embedding, Embedding, float]]:
        """For each entry of a parameter, the points a small step either side, and the distance."""
        line, found = Coordinates(self._kernel, [name]), []
        for t in _STEP * np.eye(len(line.owners)):
            above, below = self.prepare(line.kernel(t)), self.prepare(line.kernel(-t))
            found.append((above, below, (line.values(t) - line.values(-t)).sum() or math.inf))
        return found


def _block(points: Embedding, tile: Tile) -> Floats:
    rows, columns = sides(points, points, tile)
    return rows.block(columns)
