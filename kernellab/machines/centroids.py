"""Centroids in feature space, which are never computed and yet can be measured against."""

from typing import Any

import numpy as np
from scipy.special import logsumexp

from kernellab.arrays import Floats, Indices
from kernellab.engine.embedding import Embedding, never_negative
from kernellab.engine.features import Features
from kernellab.engine.limits import require_room_for_result
from kernellab.engine.precision import TOLERANCE, require_decided
from kernellab.engine.tiles import cuts
from kernellab.machines.base import KernelMachine
from kernellab.machines.nearest import logarithms, underflow_error


def dots_with_centroid(points: Embedding, members: Embedding, weights: Any = None) -> Floats:
    """⟨φ(z), c⟩ = (1/N) Σᵢ k(z, xᵢ) for each z of `points`, where c is the mean of `members`.

    On the members themselves these are the row means of K, and their mean is ⟨c, c⟩. With
    `weights`, which sum to 1, c is that weighted mean.
    """
    N = len(members)
    return points.dot(members, np.full(N, 1 / N) if weights is None else weights)


def squared_distances(points: Embedding, dots: Floats, squared_norm: Any) -> Floats:
    """‖φ(z) − c‖² = k(z, z) − 2⟨φ(z), c⟩ + ⟨c, c⟩, which only rounding may take below zero."""
    norms = points.diag() + squared_norm
    return never_negative(norms - 2 * dots, norms, points)


def from_near_centres(Z: Floats, centres: Floats, near: Indices) -> tuple[Floats, Floats]:
    """‖z‖² and, for each centre, 2⟨z, c⟩ − ‖c‖², with the centre `near` each z as the origin.

    However far apart the centres are, no digits are lost in telling those near z apart.
    """
    norms, scores = np.empty(len(Z)), np.empty((len(Z), len(centres)))
    for centre in np.unique(near):
        rows = np.flatnonzero(near == centre)
        z, c = Z[rows] - centres[centre], centres - centres[centre]
        norms[rows] = np.vecdot(z, z)
        scores[rows] = 2 * (z @ c.T) - np.vecdot(c, c)
    return norms, scores


class NearestCentroidMachine(KernelMachine):
    """The centroids c = Σᵢ wᵢ φ(xᵢ) of groups of training objects, kept group by group.

    A subclass gives each object the score 2⟨φ(z), c⟩ − ⟨c, c⟩ for each centroid.
    """

    _squared_norms: Floats

    def _keep_groups(self, phi: Embedding, labels: Indices, weights: Floats) -> list[Any]:
        """Keep the objects. Returns the members of each group, with weights that sum to 1."""
        order = np.argsort(labels, kind="stable")
        self._ends = np.cumsum(np.bincount(labels))
        self._shares = (weights / np.bincount(labels, weights)[labels])[order]
        self._keep(order)
        return self._groups(phi[order])

    def _slices(self) -> list[slice]:
        return list(map(slice, [0, *self._ends], self._ends))

    def _groups(self, points: Embedding | None = None) -> list[Any]:
        return [((points or self._points)[rows], self._shares[rows]) for rows in self._slices()]

    def _scores(self, phi_z: Embedding) -> Floats:
        raise NotImplementedError

    def _refined(self, phi_z: Embedding) -> tuple[Floats | None, Floats]:
        """The scores. Explicit features give them again from a nearer origin, with ‖z‖²."""
        require_room_for_result(len(phi_z), len(self._ends), "Measuring against every centroid")
        if not isinstance(phi_z, Features):
            return None, self._scores(phi_z)
        centres = np.array([weights @ members.vectors for members, weights in self._groups()])
        return from_near_centres(phi_z.vectors, centres, self._scores(phi_z).argmax(axis=1))

    def _squared_distances(self, phi_z: Embedding) -> Floats:
        norms, scores = self._refined(phi_z)
        norms = (phi_z.diag() if norms is None else norms)[:, None]
        return never_negative(norms - scores, norms + self._squared_norms, phi_z)

    def _nearest(self, phi_z: Embedding) -> Indices:
        """The centroid with the highest score. Logarithms settle a tie that underflow made."""
        scores = self._refined(phi_z)[1]
        winners, rivals = scores.argmax(axis=1), scores == scores.max(axis=1, keepdims=True)
        tied = np.flatnonzero((rivals.sum(axis=1) > 1) & (not phi_z.is_linear))
        for strip in cuts(len(tied), max(1, int(1e6 / len(self._points) / min(phi_z.cost, 1e3)))):
            rows = tied[strip]
            left, keys = rivals[rows], logarithms(phi_z[rows], self._points)
            for logs in keys:
                known = np.where(np.isnan(logs), -np.inf, logs) + np.log(self._shares)
                sums = np.column_stack([logsumexp(known[:, s], axis=1) for s in self._slices()])
                left &= sums == np.where(left, sums, -np.inf).max(axis=1, keepdims=True)
            if (lost := np.isnan(keys[0]).all(axis=1) & (left.sum(axis=1) > 1)).any():
                raise underflow_error(phi_z.kernel, rows[lost.argmax()])
            winners[rows] = left.argmax(axis=1)
        return winners

    def _require_apart(self, groups: list[Any], spreads: Floats) -> Floats:
        """A group whose mean ‖φ(x) − c‖² is lost in rounding must at least be clear of the others.

        Returns how far rounding can move a squared distance near each centroid.
        """
        errors = np.array([w @ x.rounding_error(isinstance(x, Features)) for x, w in groups])
        errors, slices = (2 * errors) ** 2, self._slices()
        for own in np.flatnonzero(errors > TOLERANCE * spreads):
            squared = self._squared_distances(self._points[slices[own]][:1])[0]
            squared[own] = np.inf
            rivals = self._points[np.r_[slices[own], slices[squared.argmin()]]]
            require_decided(errors[own], squared.min(), rivals, self._points)
        return errors
