"""Logistic regression in feature space."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.base import ClassifierMixin

from kernellab.arrays import Floats, Labels, Numbers, Objects, Targets
from kernellab.engine.limits import require_room
from kernellab.inputs.parameters import POSITIVE
from kernellab.inputs.targets import ClassWeight, as_weights, class_factors, encode_labels
from kernellab.kernels.base import Task
from kernellab.kernels.functions import KernelLike
from kernellab.machines.base import guarded
from kernellab.machines.weights import LinearInFeatureSpace
from kernellab.solvers.held_out import best_C
from kernellab.solvers.logistic import LogLoss, class_scores, newton
from kernellab.solvers.low_rank import for_many_passes


@dataclass(eq=False, repr=False)
class KernelLogisticRegression(ClassifierMixin, LinearInFeatureSpace):
    """P(``classes_[1]`` | z) = 1 / (1 + exp(−f(z))), where f(z) = Σᵢ βᵢ k(xᵢ, z) + b.

    It minimises  C Σᵢ −log P(yᵢ | xᵢ) + ½ ‖w‖²,  and the intercept b is not penalised. With more
    than two classes each has an f of its own, and P(c | z) is in proportion to exp f_c(z).
    At the optimum βᵢ = C (yᵢ − P(xᵢ)), with y as 0 or 1, so every training object is kept.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is the default for the kind of object.
    C : float, list of floats or None
        The regularisation parameter: the weight of the loss. A small C draws the probabilities
        towards the classes' shares. Of a list, or by default of all values, the one with the least
        log-loss in five-fold cross-validation is used.
    class_weight : dict, "balanced" or None
        A factor on C for each class. "balanced" gives each class the same total weight.

    Attributes
    ----------
    kernel_ : Kernel
    classes_ : array
    C_ : float
    dual_coef_ : array of shape (1, n_objects), or (n_classes, n_objects) for more than two
        β.
    intercept_ : array of shape (1,) or (n_classes,)
        b.
    n_iter_ : int
        The steps of Newton's method.

    Examples
    --------
    >>> import kernellab as kl
    >>> model = kl.KernelLogisticRegression(kl.Linear(), C=1)
    >>> model = model.fit([[-2], [-1], [1], [2]], [0, 0, 1, 1])
    >>> model.predict_proba([[0], [1]]).round(3)
    array([[0.5  , 0.5  ],
           [0.268, 0.732]])
    """

    kernel: KernelLike = None
    C: Numbers = None
    class_weight: ClassWeight = None

    @guarded
    def fit(self, X: Objects, y: Targets, sample_weight: Numbers = None) -> Self:
        """Run Newton's method. An object's weight multiplies its C: a weight of w is w copies."""
        X = self._training_objects(X)
        self.classes_, codes = encode_labels(y, X)
        weights, k = as_weights(sample_weight, X), len(self.classes_)
        Cs = [] if self.C is None else [POSITIVE("C", C) for C in np.ravel(self.C).tolist() or [[]]]
        hint = f"y has {k:,} classes. Is it an identifier, or a number to predict?"
        require_room(len(codes) + k, 4 * k, "Fitting a function for every class", hint)
        factors = class_factors(self.class_weight, self.classes_, codes, weights)
        used = np.flatnonzero(weights * factors)
        present, codes = np.unique(codes[used], return_inverse=True)
        if len(present) < 2:
            raise ValueError("Only one class has any weight: a classifier needs two.")
        n, weights, factors = len(weights), weights[used], factors[used]
        largest = max(Cs or [1.0]) * (weights * factors).max()
        task = Task.classify(codes, weights)
        phi = for_many_passes(self._embed_training(X, used, task, penalty=1 / largest))
        self.C_ = Cs[0] if len(Cs) == 1 else best_C(phi, codes, weights, factors, Cs)

        loss = LogLoss(codes, self.C_ * weights * factors)  # C Σᵢ −log P(yᵢ | xᵢ), beside ½ βᵀKβ
        beta, b, w = (search := newton(loss, phi)).solution(loss)
        self.n_iter_ = search.steps

        def by_class(values: Floats, absent: float = 0.0) -> Floats:
            """A column for each class; for two, just the one of f = f₁ − f₀."""
            full = np.full((len(values), k), absent)
            full[:, present] = class_scores(values)
            return np.diff(full) if k == 2 else full

        self._keep(None if w is None else np.arange(1))
        self._keep_sum(by_class(beta), None if w is None else by_class(w))
        self._bias = by_class(b[None], absent=-np.inf)[0]
        self.intercept_ = self._bias - self._points.origin_dots() @ self._beta
        self.dual_coef_ = np.zeros((len(self._bias), n))
        self.dual_coef_[:, used] = by_class(beta).T
        return self

    def decision_function(self, X: Objects) -> Floats:
        """For two classes f(z), the log-odds of ``classes_[1]``; for more, each class's f(z)."""
        phi_z = self._embed(X)
        f = phi_z.dot(self._points, self._beta) + self._bias
        return f[:, 0] if len(self.classes_) == 2 else f

    def _scores(self, X: Objects) -> Floats:
        f = self.decision_function(X)
        return np.column_stack([np.zeros(len(f)), f]) if f.ndim == 1 else f

    def predict_proba(self, X: Objects) -> Floats:
        """The probability of each class, in the order of `classes_`."""
        return softmax(self._scores(X), axis=1)

    def predict_log_proba(self, X: Objects) -> Floats:
        """Their logarithms, which stay exact where a probability rounds to 0."""
        return log_softmax(self._scores(X), axis=1)

    def predict(self, X: Objects) -> Labels:
        """The most probable class of each object."""
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _function_names(self) -> list[Hashable]:
        return self.classes_.tolist()
