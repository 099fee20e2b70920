"""What the centroid classifier and k-means share: several centroids, and which is nearest."""

import numpy as np

from kernellab.arrays import Floats, Objects
from kernellab.kernels.embedding import Embedding
from kernellab.machines.base import KernelMachine
from kernellab.machines.centroids import squared_distances


class NearestCentroidMachine(KernelMachine):
    """Centroids c in feature space. A subclass sets ⟨c, c⟩ for each, and defines `_dots`."""

    _squared_norms: Floats

    def _dots(self, psi: Embedding) -> Floats:
        """⟨φ(z), c⟩, with a row for each object and a column for each centroid."""
        raise NotImplementedError

    def _scores(self, X: Objects) -> Floats:
        """Minus the squared distances, less k(z, z), which is the same for every centroid."""
        return 2 * self._dots(self._embed(X)) - self._squared_norms

    def distance(self, Z: Objects) -> Floats:
        """The distance from each object (rows) to each centroid (columns)."""
        psi = self._embed(Z)
        return np.sqrt(squared_distances(psi.diag()[:, None], self._dots(psi), self._squared_norms))
