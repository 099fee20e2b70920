"""Choosing the C of logistic regression, by the log-loss on objects that are left out."""

import math

import numpy as np
from scipy.special import log_softmax, softmax

from kernellab.arrays import Floats, Indices
from kernellab.engine.embedding import Embedding
from kernellab.engine.threads import parallel_map
from kernellab.solvers.logistic import LogLoss, class_scores, newton

_FOLDS = 5
# Folds are used until this many objects have been left out.
_ENOUGH = 1500
# The candidates rise by this factor, until the loss is clearly above its least.
_STEP, _MOST = 4.0, 12
# Scores that are right to this share are enough to compare two values of C.
_TOL = 0.01


def best_C(
    phi: Embedding, codes: Indices, weights: Floats, factors: Floats, candidates: list[float]
) -> float:
    """The best of the candidates, or of all values if there are none. `factors` are by class."""
    dots = phi.dot(phi, shares := weights / weights.sum())
    squared = np.abs(phi.diag() - 2 * dots + shares @ dots)  # from the centroid
    typical = np.quantile(squared, 0.5, weights=weights, method="inverted_cdf") or 1.0
    # This order depends on the kernel's values alone, and spreads each fold over the whole class.
    order = np.lexsort(((squared / typical).round(6), codes))
    left_out = _folds(order, codes, weights)[: math.ceil(_FOLDS * _ENOUGH / max(weights.sum(), 1))]
    kept = factors * (weights - left_out)
    searches = [newton(LogLoss(codes, w), phi) for w in kept]
    # No sample proves a class impossible, so the labels are smoothed by Laplace's rule.
    k, doubt = codes.max() + 1, 1 / (max(weights.sum(), 1) + 2)
    labels = (1 - doubt) * np.eye(k)[codes] + doubt / k

    def held_out_loss(C: float) -> float:
        def of_fold(fold: int) -> float:
            loss = LogLoss(codes, C * kept[fold])
            logs = log_softmax(class_scores(searches[fold].minimise(loss, _TOL)), axis=1)
            return float(-(factors * left_out[fold]) @ (labels * logs).sum(axis=1))

        return sum(parallel_map(of_fold, range(len(kept)), f"C = {C:.2g}", phi.is_compiled))

    if candidates:
        return min(sorted(candidates), key=held_out_loss)
    # At the first C, f hardly leaves the classes' shares, whatever the size of the kernel.
    first = float(15 / (factors @ weights) / typical)
    losses = [held_out_loss(first)]
    while len(losses) < _MOST and losses[-1] < min(losses) + 2 * _noise(losses):
        losses.append(held_out_loss(first * _STEP ** len(losses)))
    # Values that are nearly as good are averaged, which varies less by chance than the best one.
    odds = softmax(-np.nan_to_num(losses, nan=np.inf) / _noise(losses))
    C = first * _STEP ** (odds @ np.arange(len(losses)))
    # The final fit has more objects, so it may trust them more. A factor of √2 hardly matters.
    return 2.0 ** round(math.log2(C * _FOLDS / (_FOLDS - 1)))


def _noise(losses: list[float]) -> float:
    """A difference between two losses that may be chance."""
    return max(1.0, min(losses) / 100)


def _folds(order: Indices, codes: Indices, weights: Floats) -> Floats:
    """For each fold, the weight of each object that it leaves out.

    The objects are dealt out in this order, and one of weight w as w copies. A class of one copy
    is never left out.
    """
    pieces = np.maximum(np.floor(weights), 1)
    ends = np.cumsum(pieces[order])[np.argsort(order)] + np.arange(_FOLDS)[:, None]
    dealt = ends // _FOLDS - (ends - pieces) // _FOLDS
    return dealt / pieces * weights * (np.bincount(codes, pieces) > 1)[codes]
