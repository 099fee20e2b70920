"""The support vector classifier."""

import itertools
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin

from kernellab.arrays import Floats, Indices, Labels, Numbers, Objects, Targets
from kernellab.engine.embedding import Embedding
from kernellab.engine.limits import require_room
from kernellab.inputs.parameters import POSITIVE, SHARE
from kernellab.inputs.targets import ClassWeight, as_weights, class_factors, encode_labels
from kernellab.kernels.base import Task
from kernellab.kernels.functions import KernelLike
from kernellab.machines.base import guarded
from kernellab.machines.votes import OneAgainstOne
from kernellab.machines.weights import LinearInFeatureSpace
from kernellab.solvers.dual.problem import Dual
from kernellab.solvers.dual.solve import pair_sums, require_solver, solve_pairs


@dataclass(eq=False, repr=False)
class SVC(ClassifierMixin, LinearInFeatureSpace):
    """The support vector machine: f(z) = Σᵢ yᵢ αᵢ k(xᵢ, z) + b, with the largest margin 1 / ‖w‖.

    The α maximise  Σᵢ αᵢ − ½ Σᵢⱼ αᵢ αⱼ yᵢ yⱼ k(xᵢ, xⱼ)  over  0 ≤ αᵢ ≤ C  with  Σᵢ yᵢ αᵢ = 0.
    Then w = Σᵢ yᵢ αᵢ φ(xᵢ). With more than two classes, each pair gets a machine and the machines
    vote. A tied vote goes to the class with the larger sum of decision values.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is the default for the kind of object.
    C : float
        The weight of the hinge loss in the primal, ½ ‖w‖² + C Σᵢ max(0, 1 − yᵢ f(xᵢ)).
        ``float("inf")`` is the hard margin.
    solver : {"auto", "smo", "qp"}
        "qp" is cvxopt, and holds the Gram matrix. "smo" is far faster, and does not. "auto" runs
        SMO, and hands over to the QP if that stalls.
    tol : float
        The largest violation of the KKT conditions that is accepted, as in libsvm.
    class_weight : dict, "balanced" or None
        A factor on C for each class. "balanced" gives each class the same total weight.

    Attributes
    ----------
    kernel_ : Kernel
    classes_ : array
    support_ : array
        The positions of the support vectors in the training data, class by class.
    support_vectors_ : collection
        Those objects.
    n_support_ : array
        Their number in each class.
    dual_coef_ : array of shape (n_classes − 1, n_support_vectors)
        βᵢ = yᵢαᵢ, laid out as in scikit-learn.
    intercept_ : array
        b for each pair of classes.
    n_iter_ : array
        The solver's steps for each pair of classes.

    Examples
    --------
    >>> import kernellab as kl
    >>> svm = kl.SVC(kl.Linear(), C=10).fit([[0], [1], [3], [4]], [-1, -1, 1, 1])
    >>> svm.support_, svm.dual_coef_, svm.intercept_
    (array([1, 2]), array([[-0.5,  0.5]]), array([-2.]))
    """

    kernel: KernelLike = None
    C: float = 1.0
    solver: str = "auto"
    tol: float = 1e-3
    class_weight: ClassWeight = None

    @guarded
    def fit(self, X: Objects, y: Targets, sample_weight: Numbers = None) -> Self:
        """Solve the dual for each pair of classes. An object's weight multiplies its C."""
        X = self._training_objects(X)
        self.classes_, codes = encode_labels(y, X)
        used, members, C = self._classes_in_use(codes, weights := as_weights(sample_weight, X))
        # The points φ(xᵢ), which are known by their inner products Kᵢⱼ.
        phi = self._embed_training(X, used, Task.classify(codes[used], weights[used]))

        def dual(rows: Indices, y: Floats) -> Dual:
            """With βᵢ = yᵢαᵢ: maximise  Σᵢ yᵢβᵢ − ½ βᵀKβ  over  0 ≤ yᵢβᵢ ≤ C,  with  Σᵢ βᵢ = 0."""
            bound = y * C[rows]
            lower, upper = np.minimum(bound, 0), np.maximum(bound, 0)
            return Dual(phi[rows], p=y, lower=lower, upper=upper, total=0)  # pᵀβ = Σᵢ αᵢ

        # At the optimum the KKT conditions hold: yᵢ f(xᵢ) is ≥ 1 if αᵢ = 0, ≤ 1 if αᵢ = C, and
        # else 1. So each free support vector xₛ, with 0 < αₛ < C, gives b = yₛ − Σᵢ βᵢ k(xᵢ, xₛ).
        beta, biases, self.n_iter_ = solve_pairs(dual, members, self.solver, self.tol)

        by_class = [rows[beta[rows].any(axis=1)] for rows in members]
        support, self.n_support_ = np.concatenate(by_class), np.array(list(map(len, by_class)))
        self.support_, self.support_vectors_ = used[support], self._keep(support)
        # `dual` made each pair's first class positive. Of only two, scikit-learn wants the second.
        sign = -1.0 if len(self.classes_) == 2 else 1.0
        self.dual_coef_, self._biases = sign * beta[support].T, sign * biases
        # If φ was shifted to reduce rounding, `_biases` is b after that, and `intercept_` before.
        moved = self._representation.origin is not None
        self.intercept_ = self._biases - (self._summed(self._points.origin_dots()) if moved else 0)
        return self

    def _classes_in_use(
        self, codes: Indices, weights: Floats
    ) -> tuple[Indices, list[Indices], Floats]:
        """The objects that have any weight, those of each class among them, and the C of each."""
        k = len(self.classes_)
        if k > 2:
            hint = f"y has {k:,} classes. Is it an identifier, or a number to predict?"
            require_room(len(codes) + 2 * k, k, "Separating every pair of classes", hint)
        if self.class_weight is not None:
            weights = weights * class_factors(self.class_weight, self.classes_, codes, weights)
        used = np.flatnonzero(weights)
        members = [np.flatnonzero(codes[used] == code) for code in range(k)]
        sizes = sorted(map(len, members))
        if sizes[-2] == 0:
            raise ValueError("Only one class, or none, has any weight: a classifier needs two.")
        SHARE("tol", self.tol)
        require_solver(self.solver, sum(sizes[-2:]))
        C = self.C if np.inf == self.C else POSITIVE("C", self.C)
        return used, members, C * weights[used]

    def decision_function(self, X: Objects) -> Floats:
        """For two classes f(z), positive for ``classes_[1]``; for more, each class's votes.

        As in scikit-learn, a fraction below ⅓ is added to the votes to show the confidence.
        """
        return self._decide(self._embed(X))

    def _decide(self, phi_z: Embedding) -> Floats:
        if len(self.classes_) > 2:
            return self._votes.tally(phi_z)
        # f(z) = Σᵢ yᵢ αᵢ k(xᵢ, z) + b, over the support vectors
        return phi_z.dot(self._points, self.dual_coef_[0]) + self._biases[0]

    def predict(self, X: Objects) -> Labels:
        """The class of each object: by the sign of f(z), as in `_decide`, or by the most votes."""
        phi_z = self._embed(X)
        winners = self._votes.clear_winners(phi_z)  # a short cut; −1 means "not decided yet"
        if len(rest := np.flatnonzero(winners < 0)):
            f = self._decide(phi_z if len(rest) == len(phi_z) else phi_z[rest])
            winners[rest] = f > 0 if f.ndim == 1 else f.argmax(axis=1)
        return self.classes_[winners]

    def pairwise_decisions(self, X: Objects) -> Floats:
        """f(z) for the pairs of classes (0, 1), (0, 2), …, (1, 2), …; positive for the first."""
        phi_z = self._embed(X)
        return self._votes.decisions(phi_z)

    @property
    def _votes(self) -> OneAgainstOne:
        beta, biases = self.dual_coef_.T, self._biases
        if len(self.classes_) == 2:
            beta, biases = -beta, -biases
        return OneAgainstOne(self._points, beta, self.n_support_, biases)

    def _summed(self, features: Any) -> Floats:
        return pair_sums(self.dual_coef_.T, self.n_support_, features)

    def _function_names(self) -> list[Hashable]:
        return list(itertools.combinations(self.classes_.tolist(), 2))
