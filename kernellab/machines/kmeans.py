"""k-means in feature space."""

import warnings
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state

from kernellab.arrays import Floats, Indices, Numbers, Objects, Seed
from kernellab.engine.embedding import Embedding
from kernellab.engine.features import Features
from kernellab.engine.limits import has_room, require_room
from kernellab.engine.precision import TOLERANCE, require_decided
from kernellab.engine.stored import stored
from kernellab.engine.threads import checkpoint, limited_blas, parallel_map
from kernellab.inputs.parameters import WHOLE
from kernellab.inputs.targets import as_weights
from kernellab.kernels.functions import KernelLike
from kernellab.machines.base import guarded
from kernellab.machines.centroids import (
    NearestCentroidMachine,
    dots_with_centroid,
    from_near_centres,
    squared_distances,
)


class _Clustering(NamedTuple):
    labels: Indices
    #: ‖φ(x) − c‖² for each object and its own centroid.
    squared: Floats
    rounds: int
    settled: bool


@dataclass(eq=False, repr=False)
class KernelKMeans(ClusterMixin, NearestCentroidMachine):
    """Moves each object to the nearest centroid in feature space, until none moves.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is the default for the kind of object.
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

    kernel: KernelLike = None
    n_clusters: int = 8
    random_state: Seed = None
    n_init: int = 10
    max_iter: int = 300

    @guarded
    def fit(self, X: Objects, y: None = None, sample_weight: Numbers = None) -> Self:
        """Find the clusters, numbered in the order of their first members.

        An object of weight w counts as w copies.
        """
        X = self._training_objects(given := X)
        k, most = int(WHOLE("n_clusters", self.n_clusters)), WHOLE("max_iter", self.max_iter)
        n_init = int(WHOLE("n_init", self.n_init))
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=n_init)
        every_weight = as_weights(sample_weight, X)
        used = np.flatnonzero(every_weight)
        weights = every_weight[used]
        if k > len(used):
            raise ValueError(f"n_clusters is {k}, but there are only n_samples={len(used)}.")
        require_room(len(used), k, "Measuring against every centroid", "Use fewer clusters.")
        phi = self._embed_training(X, used, penalty=np.inf)
        phi = stored(phi) if has_room(len(phi), len(phi)) else phi

        def start(seed: int) -> _Clustering:
            labels = _seed_clusters(phi, weights, k, np.random.default_rng(seed))
            return _lloyd(phi, weights, labels, k, most)

        with limited_blas():
            starts = parallel_map(start, seeds.tolist(), "starts", threaded=len(phi) > 1500)
        best = min(starts, key=lambda clustering: weights @ clustering.squared)
        if not best.settled:
            warnings.warn("Objects were still moving: raise max_iter.", ConvergenceWarning, 3)
        self.inertia_, self.n_iter_ = float(weights @ best.squared), best.rounds

        labels = np.argsort(np.argsort(np.unique(best.labels, return_index=True)[1]))[best.labels]
        clusters = self._keep_groups(phi, labels, weights)
        self._squared_norms = np.array([w @ dots_with_centroid(x, x, w) for x, w in clusters])
        spreads = np.bincount(labels, weights * best.squared) / np.bincount(labels, weights)
        errors = self._require_apart(clusters, spreads)
        if np.any(errors < TOLERANCE * spreads):  # else every cluster is a point, and that is right
            for (members, _), error in zip(self._groups(), errors, strict=True):
                require_decided(error, self.inertia_ / weights.sum(), members, self._points)
        self.labels_ = labels if every_weight.all() else self.predict(given)
        self.labels_[used] = labels
        return self

    def _scores(self, phi_z: Embedding) -> Floats:
        """2⟨φ(z), c⟩ − ⟨c, c⟩ for each cluster."""
        dots = np.column_stack([dots_with_centroid(phi_z, x, w) for x, w in self._groups()])
        return 2 * dots - self._squared_norms

    def distance(self, Z: Objects) -> Floats:
        """√(k(z, z) − score), from each object (rows) to each centroid (columns)."""
        return np.sqrt(self._squared_distances(self._embed(Z)))

    def predict(self, X: Objects) -> Indices:
        """The cluster of the nearest centroid, which has the highest of the `_scores`."""
        return self._nearest(self._embed(X))

    def score(self, X: Objects, y: None = None) -> float:
        """Minus the inertia of X."""
        return -float((self.distance(X).min(axis=1) ** 2).sum())


def _membership(labels: Indices, weights: Floats, k: int) -> Floats:
    """A row for each object, with its weight in the column of its cluster."""
    return (labels[:, None] == np.arange(k)) * weights[:, None]


def _seed_clusters(phi: Embedding, weights: Floats, k: int, random: np.random.Generator) -> Indices:
    """Greedy k-means++: draw candidates in proportion to d², and keep the one that helps most."""
    N = len(phi)
    labels, closest = np.zeros(N, dtype=np.intp), np.full(N, np.inf)
    seeds: list[int] = []
    for cluster in range(k):
        odds = weights * (closest if seeds and closest.any() else 1.0)
        odds[seeds] = 0.0
        drawn = random.choice(N, 2 + int(np.log(k)) if seeds else 1, p=odds / odds.sum())
        squared = phi[drawn].distance_block(phi)
        pick = (np.minimum(squared, closest) @ weights).argmin()
        seeds.append(drawn[pick])
        labels[squared[pick] < closest] = cluster
        closest = np.minimum(closest, squared[pick])
        closest[drawn[pick]] = 0.0
    labels[seeds] = np.arange(k)
    return labels


def _lloyd(phi: Embedding, weights: Floats, labels: Indices, k: int, most: int) -> _Clustering:
    """Lloyd's algorithm: move each object to the centroid with the highest score, and repeat."""
    objects, rounds = np.arange(len(phi)), 0
    errors = 24 * phi.rounding_error(of_distances=isinstance(phi, Features)) ** 2
    # Σ w k(xᵢ, x) over the members x of each cluster. Only the objects that move change it.
    sums = phi.dot(phi, _membership(labels, weights, k))
    while True:
        checkpoint(f"round {(rounds := rounds + 1)}")
        sizes = np.bincount(labels, weights, k)
        if isinstance(phi, Features):
            centres = _membership(labels, weights, k).T @ phi.vectors / sizes[:, None]
            own, scores = from_near_centres(phi.vectors, centres, labels)
        else:
            dots = sums / sizes
            squared_norms = np.bincount(labels, weights * dots[objects, labels], k) / sizes
            scores = 2 * dots - squared_norms
            own = squared_distances(phi, dots[objects, labels], squared_norms[labels])
        wanted = scores.argmax(axis=1)
        # A gain that is only rounding would send equal objects back and forth for ever.
        gains = scores[objects, wanted] - scores[objects, labels] > errors + 1e-14 * own
        wanted = _with_no_cluster_empty(np.where(gains, wanted, labels), own, k)
        moved = np.flatnonzero(wanted != labels)
        if len(moved) == 0 or rounds == most:
            return _Clustering(labels, own, rounds, len(moved) == 0)
        if errors[moved].max() > 1e6 * np.median(errors):  # a huge object would leave its rounding
            sums = phi.dot(phi, _membership(wanted, weights, k))
        elif not isinstance(phi, Features):
            joined, left = (_membership(to[moved], weights[moved], k) for to in (wanted, labels))
            sums += phi.dot(phi[moved], joined - left)
        labels = wanted


def _with_no_cluster_empty(labels: Indices, misfit: Floats, k: int) -> Indices:
    """Give each empty cluster the worst-fitting object that another cluster can spare."""
    for empty in np.flatnonzero(np.bincount(labels, minlength=k) == 0):
        can_go = np.bincount(labels, minlength=k)[labels] > 1
        labels[np.where(can_go, misfit, -1.0).argmax()] = empty
    return labels
