"""Regression with a kernel as the covariance of a random function."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.linalg import lapack
from scipy.special import ndtri
from sklearn.base import RegressorMixin
from sklearn.utils import check_random_state

from kernellab.arrays import Floats, Numbers, Objects, Seed, Targets
from kernellab.engine.embedding import Embedding, never_negative, tested_gram
from kernellab.engine.limits import require_room, require_room_for_result
from kernellab.engine.linalg import cholesky_solve, jittered_cholesky
from kernellab.engine.precision import (
    Representation,
    best_conditioned,
    copies,
    error_of_sums,
    require_precise,
    require_precise_fit,
)
from kernellab.engine.threads import blas_for, run_interruptibly
from kernellab.engine.tiles import cuts
from kernellab.inputs.collections import select, taken_from
from kernellab.inputs.parameters import NOT_NEGATIVE, SHARE, WHOLE, Interval
from kernellab.inputs.targets import as_weights, one_target
from kernellab.kernels.base import Task
from kernellab.kernels.functions import KernelLike
from kernellab.kernels.psd import tested
from kernellab.kernels.radial import RangeRBF
from kernellab.machines.base import KernelMachine, guarded
from kernellab.solvers.coordinates import Coordinates, with_values
from kernellab.solvers.learning import Search, times
from kernellab.solvers.likelihood import Measurements, log_likelihood


@dataclass(eq=False, repr=False)
class GaussianProcessRegressor(RegressorMixin, KernelMachine):
    """y = f(x) + noise, where f is a random function with Cov(f(a), f(b)) = k(a, b).

    The prior mean b is the mean of y. With A = K + noise · I, the posterior of f has

    - the mean μ(z) = b + k(z, X) A⁻¹ (y − b), and
    - the covariance k(z, z′) − k(z, X) A⁻¹ k(X, z′).

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is the default for the kind of object. For vectors that is an RBF with a width for
        each column, whose logarithms tⱼ are tied by the hyperprior −Σⱼ (tⱼ − t̄)² / 2σₜ².
    noise : float
        The noise variance σₙ² of one measurement. If it is learned, this value plays no part.
    learn : bool or list of str
        Whether to maximise the marginal likelihood over the noise, an overall factor and every
        continuous parameter of the kernel. A list names those to learn: ``"noise"``, ``"factor"``,
        a name from the kernel's `get_params`, or its last part, such as ``"sigma"`` for every
        width. If y is constant, nothing is searched: the factor is y², and the noise y² / 10.
    n_restarts : int
        Further searches, from random starts. The highest maximum is kept.
    random_state : int, RandomState or None
        For those starts.

    Attributes
    ----------
    kernel_ : Kernel
        The prior covariance, with the overall factor, which is the signal variance.
    noise_ : float
    log_marginal_likelihood_ : float
        log p(y), in the units of y.
    dual_coef_ : array
        β = A⁻¹ (y − b). Copies of one object divide its β among them.
    intercept_ : float
        b.

    Examples
    --------
    >>> import kernellab as kl
    >>> process = kl.GaussianProcessRegressor(kl.Linear(), noise=2, learn=False)
    >>> mean, std = process.fit([[-1], [1]], [10, 14]).predict([[0], [3]], return_std=True)
    >>> mean.round(3), (std**2).round(3)
    (array([12., 15.]), array([0. , 4.5]))
    """

    kernel: KernelLike = None
    noise: float = 0.1
    learn: bool | Collection[str] = True
    n_restarts: int = 0
    random_state: Seed = None

    @guarded
    def fit(self, X: Objects, y: Targets, sample_weight: Numbers = None) -> Self:
        """Learn the hyperparameters, and solve A β = y − b. A weight of n counts as n copies."""
        X = self._training_objects(X)
        y, weights = one_target(y, X), as_weights(sample_weight, X)
        noise = float(NOT_NEGATIVE("noise", self.noise))
        restarts = int(Interval(0, whole=True)("n_restarts", self.n_restarts))
        used = np.flatnonzero(weights)
        require_room(len(used), len(used), "GaussianProcessRegressor.fit")
        with taken_from(used):
            task = Task(y=y[used], weights=weights[used], learns=self.learn in (True,))
            kernel = self.kernel_.fitted_for(task, X := select(X, used))
            search = Search(kernel, noise, self.learn, X, tied=type(self.kernel_) is RangeRBF)
            phi = self._tested(search, X)
        # Copies of an object make K singular, so each counts once, with the mean of its y.
        rows, copy_of = copies(phi, phi)
        X, b = self._keep(rows), y[used[0]] + np.average(y - y[used[0]], weights=weights)
        data = Measurements.of(y[used] - b, weights[used], copy_of)

        if search.learns and data.deviation:
            # The search follows ∂ log p(y) / ∂θ = ½ Σᵢⱼ (ββᵀ − A⁻¹)ᵢⱼ ∂Aᵢⱼ/∂θ, for a parameter θ.
            with blas_for(len(rows)), np.errstate(all="ignore"):
                kernel, noise = search.run(X, data, restarts, check_random_state(self.random_state))
        elif search.learns and b:  # y is constant, so b is all that there is to learn from
            kernel = kernel if search.factor else times(b**2, kernel)
            noise = b**2 / 10 if search.noise is None else noise
        if data.scatter and not noise:
            raise ValueError(
                "With noise = 0 the function must pass through every measurement, but the same "
                "object appears with different values of y. Give a positive noise, or learn it."
            )
        self.kernel_, self.noise_ = kernel, noise
        self._embedded = self._prepared_again()
        phi = self._points

        # A = K + noise · I = RᵀR, by Cholesky. A mean of n measurements has 1/n of the noise.
        K, noises = tested_gram(phi), self.noise_ / data.counts
        R = jittered_cholesky(K, noises, least=0.0)
        beta = cholesky_solve(R, data.y)  # β = A⁻¹ (y − b)
        # log p(y) = −½ (y − b)ᵀβ − ½ log det A − (N / 2) log 2π, and ½ log det A = Σᵢ log Rᵢᵢ
        self.log_marginal_likelihood_ = log_likelihood(data, R, beta, self.noise_)[0]

        # Refuse if A β misses y − b, through rounding or what Cholesky added to the diagonal.
        error = np.abs(K @ beta + noises * beta - data.y).max()
        error += error_of_sums(phi.rounding_error(), beta)
        hint = f"Give a larger noise than {self.noise_:.3g}."
        require_precise_fit(error, data.deviation, phi, hint)
        self._R, self._beta, self._deviation, self.intercept_ = R, beta, data.deviation, float(b)
        self.dual_coef_ = np.zeros(len(y))
        self.dual_coef_[used] = weights[used] * (beta / data.counts)[copy_of]
        return self

    def _tested(self, search: Search, X: Objects) -> Embedding:
        """The points, once the kernel has passed its tests at typical values of what is learned.

        The widths to be learned are set to suit the data, since the given ones will be replaced.
        Each learned value is changed a little, so that no two objects get one φ by coincidence.
        """
        suited = with_values(search.given, search.suited)
        self.kernel_ = Coordinates(suited, search.names).kernel(0.01)
        # The prior depends on the origin of feature space, so the points stay as they are.
        self._objects, self._representation = X, Representation()
        self._embedded = self._prepared_again()
        if search.learns:  # learning may magnify tiny distances, so rounding must not hide them
            best_conditioned(self._points, move_origin=False, explicit=False, store=False)
        return self._points if self._points.is_proven else tested(self._points)

    def predict(self, X: Objects, return_std: bool = False, return_cov: bool = False) -> Any:
        """The posterior mean of f, and if asked its standard deviation or its covariance matrix.

        These describe the function. For a new measurement, see `predict_interval`.
        """
        if return_std and return_cov:
            raise ValueError("Ask for return_std or for return_cov, not both.")
        phi_z = self._embed(X)
        if return_cov:
            require_room_for_result(len(phi_z), max(len(phi_z), len(self._R)), "This covariance")
            mean, V = self._conditioned(phi_z)
            covariance = phi_z.gram()
            covariance -= V.T @ V  # k(z, z′) − k(z, X) A⁻¹ k(X, z′)
            np.fill_diagonal(covariance, self._variance(phi_z, (V**2).sum(axis=0)))
            return mean, covariance
        if return_std:
            strips = (self._conditioned(phi_z[z]) for z in cuts(len(phi_z), 512))
            mean, explained = np.hstack([(mean, (V**2).sum(axis=0)) for mean, V in strips])
            return mean, np.sqrt(self._variance(phi_z, explained))
        return self.intercept_ + phi_z.dot(self._points, self._beta)  # b + k(z, X) β

    def predict_interval(self, X: Objects, level: float = 0.95) -> tuple[Floats, Floats]:
        """The lower and upper bounds that hold a new measurement with probability `level`."""
        if SHARE("level", level) == 1:
            raise ValueError("level must be below 1, such as 0.95: no finite interval is certain.")
        mean, std = self.predict(X, return_std=True)
        reach = ndtri((1 + level) / 2) * np.sqrt(std**2 + self.noise_)
        return mean - reach, mean + reach

    def sample_y(self, X: Objects, n_samples: int = 1, random_state: Seed = 0) -> Floats:
        """Functions drawn from the posterior, without noise: a column of values for each."""
        n_samples = int(WHOLE("n_samples", n_samples))
        mean, covariance = self.predict(X, return_cov=True)
        require_room_for_result(len(mean), n_samples, "This sample")
        variances, axes = run_interruptibly(len(mean), lambda: np.linalg.eigh(covariance))
        normal = check_random_state(random_state).standard_normal((len(mean), n_samples))
        # Any L with LLᵀ = covariance would do. The symmetric one is the same on every machine.
        spread = np.sqrt(np.maximum(variances, 0.0))[:, None]
        return mean[:, None] + axes @ (spread * (axes.T @ normal))

    def _conditioned(self, phi_z: Embedding) -> tuple[Floats, Floats]:
        """The posterior mean, and V = R⁻ᵀ k(X, z), so that VᵀV = k(z, X) A⁻¹ k(X, z)."""
        cross = phi_z.gram(self._points)
        mean = self.intercept_ + cross @ self._beta
        return mean, lapack.dtrtrs(self._R.T, cross.T, lower=True, overwrite_b=True)[0]

    def _variance(self, phi_z: Embedding, explained: Floats) -> Floats:
        """v(z) = k(z, z) − k(z, X) A⁻¹ k(X, z), which only rounding makes negative."""
        prior = phi_z.diag()  # k(z, z), whose size says how large that rounding can be
        variance = never_negative(np.array([prior - explained, prior]), prior, phi_z)[0]
        scale = np.sqrt(variance + self.noise_) + (self._deviation or np.inf)
        require_precise(phi_z.rounding_error(), scale, "The posterior variance")
        return variance
