"""The support vector classifier."""

import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import ClassifierMixin

from kernellab.arrays import Floats, Indices, Objects
from kernellab.kernels.dot_products import Linear
from kernellab.kernels.features import as_table, ranked
from kernellab.kernels.inputs import as_collection, as_vectors, select
from kernellab.machines.base import KernelMachine
from kernellab.machines.one_against_one import OneAgainstOne
from kernellab.machines.targets import as_weights, encode_labels
from kernellab.parameters import require_non_negative, require_positive
from kernellab.solvers.choice import require_solver
from kernellab.solvers.pairs import solve_pairs

if TYPE_CHECKING:
    import pandas as pd


class SVC(ClassifierMixin, KernelMachine):
    """The support vector machine: f(z) = Σᵢ yᵢ αᵢ k(xᵢ, z) + b, with the widest margin.

    The α maximise  Σᵢ αᵢ − ½ Σᵢⱼ αᵢ αⱼ yᵢ yⱼ k(xᵢ, xⱼ)  over  0 ≤ αᵢ ≤ C  with  Σᵢ yᵢ αᵢ = 0.
    With more than two classes, each pair gets a machine and the machines vote. A tied vote goes
    to the class with the larger sum of decision values.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is an RBF whose width comes from the data.
    C : float
        The price of a margin violation. ``float("inf")`` is the hard margin.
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
        yᵢαᵢ, laid out as in scikit-learn.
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

    def __init__(
        self,
        kernel: Any = None,
        C: float = 1.0,
        solver: str = "auto",
        tol: float = 1e-3,
        class_weight: Mapping[Any, float] | str | None = None,
    ) -> None:
        self.kernel = kernel
        self.C = C
        self.solver = solver
        self.tol = tol
        self.class_weight = class_weight

    def fit(self, X: Objects, y: Any, sample_weight: Any = None) -> Self:
        """Solve the dual for each pair of classes. An object's weight multiplies its C."""
        X = as_collection(X)
        classes, codes = encode_labels(y, X)
        weights = self._weigh_classes(as_weights(sample_weight, X), classes, codes)
        used = np.flatnonzero(weights)
        codes, C = codes[used], self._valid_C() * weights[used]
        members = [np.flatnonzero(codes == code) for code in range(len(classes))]
        if require_positive("tol", self.tol) > 1:
            raise ValueError(f"tol is a share of the margin, so at most 1, not {self.tol}.")
        require_solver(self.solver, sum(sorted(map(len, members))[-2:]))
        phi = self._embed_training(X if len(used) == len(weights) else select(X, used))

        self._votes = OneAgainstOne(solve_pairs(phi, members, C, self.solver, self.tol), codes)
        self.classes_, self.support_ = classes, used[self._votes.support]
        self.support_vectors_ = select(X, self.support_)
        self.n_support_, self.n_iter_ = self._votes.counts, self._votes.steps
        support = phi[self._votes.support]
        # With two classes scikit-learn calls the second one positive; with more, the first.
        sign = -1.0 if len(classes) == 2 else 1.0
        self.dual_coef_ = sign * self._votes.coefficients.T
        self.intercept_ = sign * (self._votes.biases - self._votes.pair_sums(support.origin_dots()))
        self._keep(support)
        return self

    def _valid_C(self) -> float:
        return np.inf if np.inf == self.C else require_positive("C", self.C)

    def _weigh_classes(self, weights: Floats, classes: NDArray[Any], codes: Indices) -> Floats:
        if self.class_weight == "balanced":
            totals = np.bincount(codes, weights)
            share = totals.sum() / np.count_nonzero(totals)
            weights = weights * (share / np.where(totals > 0, totals, 1.0))[codes]
        elif isinstance(self.class_weight, Mapping):
            names, given = classes.tolist(), self.class_weight
            strays = [name for name in given if name not in names]
            # A fold of a cross-validation may lack a class, so strays alone are no mistake.
            if strays and any(name not in given for name in names):
                raise ValueError(f"class_weight names {strays}, but the classes are {names}.")
            factors = [require_non_negative("A class weight", given.get(name, 1)) for name in names]
            weights = weights * np.array(factors)[codes]
        elif self.class_weight is not None:
            raise ValueError(
                f"class_weight must be a dict, 'balanced' or None, not {self.class_weight!r}."
            )
        if np.count_nonzero(np.bincount(codes, weights)) < 2:
            raise ValueError("Only one class, or none, has any weight: a classifier needs two.")
        return weights

    def pairwise_decisions(self, X: Objects) -> Floats:
        """f(z) for the pairs of classes (0, 1), (0, 2), …, (1, 2), …; positive for the first."""
        psi = self._embed(X)
        return self._votes.decisions(psi, self._points)

    def decision_function(self, X: Objects) -> Floats:
        """For two classes f(z), positive for ``classes_[1]``; for more, each class's votes.

        As in scikit-learn, a fraction below ⅓ is added to the votes to show the confidence.
        """
        psi = self._embed(X)
        if len(self.classes_) == 2:
            return psi.dot(self._points, self.dual_coef_[0]) - self._votes.biases[0]
        return self._votes.tally(psi, self._points)

    def predict(self, X: Objects) -> NDArray[Any]:
        """The class of each object."""
        scores = self.decision_function(X)
        return self.classes_[(scores > 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(1)]

    def feature_weights(self) -> "pd.Series | pd.DataFrame":
        """The w of f(z) = ⟨w, φ(z)⟩ + b by name, for a kernel that has named `features`.

        For two classes, a Series from the largest weight, for ``classes_[1]``, to the smallest.
        For more, a column for each pair of classes, in which positive weights are for the first.
        """
        self._require_fitted()
        matrix, names = self.kernel_.named_features(self.support_vectors_)
        weights = self._votes.pair_sums(matrix)
        if len(self.classes_) == 2:
            return ranked(-weights[0], names)
        table = as_table((sparse.csr_array(weights), names)).T
        return table.set_axis(list(itertools.combinations(self.classes_.tolist(), 2)), axis=1)

    @property
    def coef_(self) -> Floats:
        """With a `Linear` kernel, the w of f(z) = ⟨w, z⟩ + b for each pair of classes."""
        if not isinstance(self.kernel_, Linear):
            raise AttributeError("coef_ exists only with a Linear kernel.")
        vectors = as_vectors(self.support_vectors_, "Linear")[0]
        w = self._votes.pair_sums(vectors - vectors[0]) * (-1 if len(self.classes_) == 2 else 1)
        return w if self.kernel_.A is None else w @ np.asarray(self.kernel_.A)
