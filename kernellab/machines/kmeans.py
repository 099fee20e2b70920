"""k-means in feature space."""

import warnings
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from kernellab.arrays import Floats, Indices, Objects
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.tabulated import tabulated
from kernellab.machines.centroids import dots_with_centroid, squared_distances
from kernellab.machines.nearest_centroid import NearestCentroidMachine
from kernellab.parameters import require_whole
from kernellab.threads import serial_blas, spread


class _Clustering(NamedTuple):
    labels: Indices
    squared_norms: Floats
    inertia: float
    rounds: int
    settled: bool


class KernelKMeans(ClusterMixin, NearestCentroidMachine):
    """Moves each object to the nearest centroid in feature space, until none moves.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is an RBF whose width comes from the data.
    n_clusters : int
    random_state : int, RandomState or None
    n_init : int
        The number of starts, each seeded by k-means++. The one with the least inertia is kept.
    max_iter : int
        The most rounds for one start.

    Attributes
    ----------
    kernel_ : Kernel
    labels_ : array
        The cluster of each training object. No cluster is empty.
    inertia_ : float
        The sum of the squared distances from the objects to their centroids.
    n_iter_ : int

    Examples
    --------
    >>> import kernellab as kl
    >>> machine = kl.KernelKMeans(kl.Linear(), n_clusters=2).fit([[1], [2], [10], [11]])
    >>> machine.labels_, machine.inertia_
    (array([0, 0, 1, 1]), 1.0)
    """

    def __init__(
        self,
        kernel: Any = None,
        n_clusters: int = 8,
        random_state: Any = None,
        n_init: int = 10,
        max_iter: int = 300,
    ) -> None:
        self.kernel = kernel
        self.n_clusters = n_clusters
        self.random_state = random_state
        self.n_init = n_init
        self.max_iter = max_iter

    def fit(self, X: Objects, y: None = None) -> Self:
        """Find the clusters. They are numbered in the order of their first members."""
        k = require_whole("n_clusters", self.n_clusters)
        most = require_whole("max_iter", self.max_iter)
        n_init = require_whole("n_init", self.n_init)
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=n_init)
        if not getattr(self.kernel, "has_coordinates", False):
            self._require_room_for_gram(X)
        phi = self._embed_training(X)
        if k > len(phi):
            raise ValueError(f"n_clusters is {k}, but there are only n_samples={len(phi)} objects.")
        phi = tabulated(phi)

        def start(seed: int) -> _Clustering:
            return _lloyd(phi, _seed_clusters(phi, k, np.random.default_rng(seed)), k, most)

        with serial_blas():
            starts = spread(start, seeds.tolist(), "k-means", threaded=len(phi) > 1500)
        best = min(starts, key=lambda clustering: clustering.inertia)
        if not best.settled:
            warnings.warn("Objects were still moving: raise max_iter.", ConvergenceWarning, 2)
        order = np.argsort(np.unique(best.labels, return_index=True)[1])
        self.labels_ = np.argsort(order)[best.labels]
        self._squared_norms = best.squared_norms[order]
        self.inertia_ = sum(_scatter(phi[np.flatnonzero(self.labels_ == c)]) for c in range(k))
        self.n_iter_ = best.rounds
        self._keep(phi)
        return self

    def _dots(self, psi: Embedding) -> Floats:
        """⟨φ(z), c⟩, with a row for each object and a column for each cluster."""
        members = _membership(self.labels_, len(self._squared_norms))
        return psi.dot(self._points, members / members.sum(axis=0))

    def predict(self, X: Objects) -> Indices:
        """The cluster of the nearest centroid."""
        return self._scores(X).argmax(axis=1)

    def score(self, X: Objects, y: None = None) -> float:
        """Minus the inertia of X."""
        return -float((self.distance(X).min(axis=1) ** 2).sum())


def _scatter(members: Embedding) -> float:
    """Σ ‖φ(x) − c‖² for one cluster, from an origin inside it: it may be far from the others."""
    members = members.centred()
    return max(float((members.diag() - dots_with_centroid(members, members)).sum()), 0.0)


def _membership(labels: Indices, k: int) -> Floats:
    """A row for each object, with a 1 in the column of its cluster."""
    return (labels[:, None] == np.arange(k)).astype(np.float64)


def _seed_clusters(phi: Embedding, k: int, random: np.random.Generator) -> Indices:
    """Greedy k-means++: draw candidates in proportion to d², and keep the one that helps most."""
    N, diagonal = len(phi), phi.diag()
    labels, closest = np.zeros(N, dtype=np.intp), np.full(N, np.inf)
    seeds: list[int] = []
    for cluster in range(k):
        odds = closest.copy() if seeds and closest.any() else np.ones(N)
        odds[seeds] = 0.0
        drawn = random.choice(N, 2 + int(np.log(k)) if seeds else 1, p=odds / odds.sum())
        squared = squared_distances(diagonal, phi[drawn].gram(phi), diagonal[drawn, None])
        pick = np.minimum(squared, closest).sum(axis=1).argmin()
        seeds.append(drawn[pick])
        labels[squared[pick] < closest] = cluster
        closest = np.minimum(closest, squared[pick])
        closest[drawn[pick]] = 0.0
    labels[seeds] = np.arange(k)
    return labels


def _lloyd(phi: Embedding, labels: Indices, k: int, most_rounds: int) -> _Clustering:
    objects, diagonal = np.arange(len(phi)), phi.diag()
    sums = phi.dot(phi, _membership(labels, k))  # Σ k(xᵢ, x) over the members x of each cluster
    rounds = 0
    while True:
        rounds += 1
        sizes = np.bincount(labels, minlength=k)
        dots = sums / sizes
        squared_norms = np.bincount(labels, dots[objects, labels], k) / sizes
        scores = 2 * dots - squared_norms
        own = squared_distances(diagonal, dots[objects, labels], squared_norms[labels])

        wanted = scores.argmax(axis=1)
        # A gain that is only rounding would send equal objects back and forth for ever.
        gains = scores[objects, wanted] - scores[objects, labels] > 1e-14 * diagonal
        wanted = _with_no_cluster_empty(np.where(gains, wanted, labels), own, k)
        moved = np.flatnonzero(wanted != labels)
        if len(moved) == 0 or rounds == most_rounds:
            return _Clustering(labels, squared_norms, float(own.sum()), rounds, len(moved) == 0)
        sums += phi.dot(phi[moved], _membership(wanted[moved], k) - _membership(labels[moved], k))
        labels = wanted


def _with_no_cluster_empty(labels: Indices, misfit: Floats, k: int) -> Indices:
    """Give each empty cluster the worst-fitting object that another cluster can spare."""
    for empty in np.flatnonzero(np.bincount(labels, minlength=k) == 0):
        can_go = np.bincount(labels, minlength=k)[labels] > 1
        labels[np.where(can_go, misfit, -1.0).argmax()] = empty
    return labels
