"""Pre-images: the vector z whose φ(z) is nearest to a point Σᵢ γᵢ φ(xᵢ) of feature space.

Up to a constant, the squared distance between the two is

    k(z, z) − 2 Σᵢ γᵢ k(z, xᵢ).

It has local minima, so the search has two starts. One is Σᵢ γᵢ xᵢ, the answer for a linear
kernel. The other is the training vector that is nearest in feature space, which is a good start
however far from the data the point came from.
"""

from typing import Any

import numpy as np
import pandas as pd

from kernellab.arrays import EPSILON, Floats, Objects
from kernellab.engine.limits import densified
from kernellab.engine.threads import checkpoint
from kernellab.inputs.vectors import as_vectors
from kernellab.kernels.algebra import Scaled
from kernellab.kernels.distances import Euclidean
from kernellab.kernels.linear import DotProduct, Linear
from kernellab.kernels.radial import STEP, Radial

_MOST_STEPS = 500
# A step shorter than this many widths changes the distance at a minimum by less than rounding.
_SHORTEST = EPSILON**0.5


class PreImages:
    """Called with a row of weights γ for each point, summing to 1, it returns their pre-images."""

    def __init__(self, kernel: Any, objects: Objects) -> None:
        try:
            self.X, (_, self._names) = as_vectors(densified(objects), "inverse_transform")
        except (TypeError, ValueError) as error:
            raise TypeError(
                "inverse_transform finds pre-images among vectors of numbers, and this machine was "
                "fitted on other objects, or on a table with text or gaps. To find the training "
                "object nearest to some coordinates, compare them with transform(training objects)."
            ) from error
        while isinstance(kernel, Scaled):  # a factor moves no minimum
            kernel = kernel.kernel
        self._kernel, self._phi = kernel, kernel.prepare(objects if self._names else self.X)
        deviations = np.where(np.ptp(self.X, axis=0) > 0, self.X.std(axis=0), 0.0)
        self._unit = np.where(deviations > 0, deviations, deviations.max() or 1.0)
        self._is_radial = isinstance(kernel, Radial) and type(kernel).prepare is Radial.prepare
        if self._is_radial:
            self._unit = self._phi.unit

    def __call__(self, gamma: Floats) -> Floats:
        X, phi, centre = self.X, self._phi, self.X.mean(axis=0)
        best = centre + gamma @ (X - centre)
        if type(self._kernel) is Linear:
            return best
        at_training = phi.diag() - 2 * phi.dot(phi, gamma.T).T
        found = [self._descend(start, gamma) for start in (best, X[at_training.argmin(axis=1)])]
        # Only a gain that rounding cannot explain counts, so an answer that is exact stays so.
        least = np.full(len(gamma), np.inf)
        for Z in (best.copy(), *found):
            value, error = self._distances(Z, gamma)
            better = value + error < least
            best[better], least[better] = Z[better], (value - error)[better]
        return best

    def _points(self, Z: Floats) -> Any:
        rows = pd.DataFrame(Z, columns=self._names) if self._names else Z
        return self._kernel.prepare(rows, self._phi)

    def _distances(self, Z: Floats, gamma: Floats) -> tuple[Floats, Floats]:
        """Each row's distance, which is infinite if the kernel refuses z, and its rounding."""
        try:
            phi_z = self._points(Z)
            own, terms = phi_z.diag(), 2 * gamma * phi_z.gram(self._phi)
        except ValueError:
            if len(Z) == 1:
                return np.array([np.inf]), np.zeros(1)
            value, error = np.hstack(list(map(self._distances, Z[:, None], gamma[:, None])))
            return value, error
        return own - terms.sum(axis=1), 4 * EPSILON * (np.abs(own) + np.abs(terms).sum(axis=1))

    def _gradients(self, Z: Floats, gamma: Floats) -> Floats:
        """The gradient of each row's distance, with the columns in their `_unit`."""
        kernel, phi = self._kernel, self._phi
        if self._is_radial and kernel.norm == 2:
            phi_z: Euclidean = self._points(Z)
            w = 2 * gamma * kernel.decline(phi_z, phi)
            return w.sum(axis=1, keepdims=True) * phi_z.vectors - w @ phi.vectors
        if isinstance(kernel, DotProduct) and type(kernel).prepare is DotProduct.prepare:
            dots = np.column_stack([Z @ self.X.T, np.einsum("ij,ij->i", Z, Z)])
            step = STEP * np.abs(dots).max(axis=1, keepdims=True) + 1e-300
            slopes = (kernel.profile(dots + step) - kernel.profile(dots - step)) / step
            return (slopes[:, -1:] * Z - gamma * slopes[:, :-1] @ self.X) * self._unit
        steps = np.diag(STEP * self._unit)
        rises = [self._distances(Z + h, gamma)[0] - self._distances(Z - h, gamma)[0] for h in steps]
        # At the edge of the kernel's domain, that column stays where it is.
        return np.nan_to_num(np.column_stack(rises), posinf=0.0, neginf=0.0) / (2 * STEP)

    @np.errstate(all="ignore")
    def _descend(self, start: Floats, gamma: Floats) -> Floats:
        """A local minimum from each start, by gradient descent on all of them at once.

        Under an RBF, a step of the right length is the fixed-point iteration of Mika and others
        (1999), which can throw z far away. So the length comes from the last change of the gradient
        (Barzilai and Borwein), and a step that goes uphill is shortened.
        """
        Z = start.copy()
        value, gradient = self._distances(Z, gamma)[0], self._gradients(Z, gamma)
        rate = 0.1 / np.linalg.norm(gradient, axis=1)
        for _ in range(_MOST_STEPS):
            checkpoint("pre-images")
            moving = np.flatnonzero(rate * np.linalg.norm(gradient, axis=1) > _SHORTEST)
            if len(moving) == 0:
                break
            step = -rate[moving, None] * gradient[moving]
            tried = self._distances(Z[moving] + step * self._unit, gamma[moving])[0]
            down = tried < value[moving]
            rate[moving[~down]] /= 4
            if len(rows := moving[down]):
                step, value[rows] = step[down], tried[down]
                Z[rows] += step * self._unit
                before, gradient[rows] = gradient[rows], self._gradients(Z[rows], gamma[rows])
                bend = np.sum(step * (gradient[rows] - before), axis=1)
                rate[rows] = np.where(bend > 0, np.sum(step**2, axis=1) / bend, 2 * rate[rows])
        return Z
