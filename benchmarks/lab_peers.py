"""Each lab as it is usually written: with `interact`, inline matplotlib and scikit-learn.

A peer calls the lab's own `draw`, so the plot is the same, and it gains from every short cut in
the plot functions. What differs is how the machine is fitted and how the picture gets to the page.
"""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display
from ipywidgets import interact
from sklearn import neighbors, svm
from sklearn.base import BaseEstimator, ClassifierMixin, ClusterMixin, OutlierMixin
from sklearn.decomposition import KernelPCA
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeCV
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import Pipeline

import kernellab as kl
from kernellab import labs

N_POINTS = 200


class Centroids(ClassifierMixin, BaseEstimator):
    """scikit-learn has no kernel centroid classifier, so this is one on its `rbf_kernel`."""

    def __init__(self, gamma: float) -> None:
        self.gamma = gamma

    def fit(self, X: Any, y: Any) -> "Centroids":
        self.classes_, self.X_ = np.unique(y), X
        first, second = ((y == name) / np.sum(y == name) for name in self.classes_)
        K = rbf_kernel(X, gamma=self.gamma)
        self.weights_, self.bias_ = 2 * (second - first), first @ K @ first - second @ K @ second
        return self

    def decision_function(self, Z: Any) -> Any:
        return rbf_kernel(Z, self.X_, gamma=self.gamma) @ self.weights_ + self.bias_

    def predict(self, Z: Any) -> Any:
        return self.classes_[(self.decision_function(Z) > 0).astype(int)]


class Outliers(OutlierMixin, BaseEstimator):
    """The outlier machine on scikit-learn's `rbf_kernel`."""

    def __init__(self, gamma: float, contamination: float, n_sigmas: float | None) -> None:
        self.gamma, self.contamination, self.n_sigmas = gamma, contamination, n_sigmas

    def fit(self, X: Any, y: None = None) -> "Outliers":
        self.X_, self.mean_ = X, rbf_kernel(X, gamma=self.gamma).mean()
        self.sigma_ = np.sqrt(1 - self.mean_)
        quantile = np.quantile(self.distance(X), 1 - self.contamination) * len(X) / (len(X) - 1)
        self.threshold_ = self.n_sigmas * self.sigma_ if self.n_sigmas else quantile
        return self

    def distance(self, Z: Any) -> Any:
        return np.sqrt(1 - 2 * rbf_kernel(Z, self.X_, gamma=self.gamma).mean(axis=1) + self.mean_)

    def decision_function(self, Z: Any) -> Any:
        return self.threshold_ - self.distance(Z)

    def predict(self, Z: Any) -> Any:
        return np.where(self.decision_function(Z) >= 0, 1, -1)


class Components(KernelPCA):
    """scikit-learn's kernel PCA, with the shares of the variance under an RBF kernel."""

    def fit(self, X: Any, y: None = None) -> "Components":
        total = len(X) * (1 - rbf_kernel(X, gamma=self.gamma).mean())
        self.explained_variance_ratio_ = super().fit(X).eigenvalues_ / total
        return self


class LeaveOneOutRidge(RidgeCV):
    """scikit-learn's kernel ridge has no intercept and no leave-one-out, so this is on features."""

    def __init__(self, gamma: float, alphas: Any) -> None:
        super().__init__(alphas)
        self.gamma = gamma

    def fit(self, X: Any, y: Any) -> "LeaveOneOutRidge":
        self.pca_ = KernelPCA(kernel="rbf", gamma=self.gamma)
        self.loo_errors_ = [-super().fit(self.pca_.fit_transform(X), y).best_score_]
        return self

    def predict(self, Z: Any) -> Any:
        return super().predict(self.pca_.transform(Z))


class Clusters(ClusterMixin, BaseEstimator):
    """Kernel k-means on scikit-learn's `rbf_kernel`, from random starts."""

    def __init__(self, gamma: float, n_clusters: int, n_init: int) -> None:
        self.gamma, self.n_clusters, self.n_init = gamma, n_clusters, n_init

    def fit(self, X: Any, y: None = None) -> "Clusters":
        self.X_, K = X, rbf_kernel(X, gamma=self.gamma)
        starts = np.random.default_rng(0).integers(self.n_clusters, size=(self.n_init, len(X)))
        best = min((self._settle(K, labels) for labels in starts), key=lambda run: run[0])
        self.inertia_, self.labels_, self.weights_, self.norms_ = best
        return self

    @staticmethod
    def _settle(K: Any, labels: Any) -> tuple[Any, ...]:
        while True:
            members = labels[:, None] == np.unique(labels)
            weights = members / members.sum(axis=0)
            dots = K @ weights
            norms = (weights * dots).sum(axis=0)
            squared = 1 - 2 * dots + norms
            if np.array_equal(labels, squared.argmin(axis=1)):
                return squared.min(axis=1).sum(), labels, weights, norms
            labels = squared.argmin(axis=1)

    def predict(self, Z: Any) -> Any:
        dots = rbf_kernel(Z, self.X_, gamma=self.gamma) @ self.weights_
        return (self.norms_ - 2 * dots).argmin(axis=1)


#: Given one of our machines and its RBF's gamma, the peer's machine.
TWINS = {
    kl.KNeighborsClassifier: lambda ours, _: neighbors.KNeighborsClassifier(ours.n_neighbors),
    kl.KernelKMeans: lambda ours, gamma: Clusters(gamma, ours.n_clusters, ours.n_init),
    kl.KernelPCA: lambda ours, gamma: Components(ours.n_components, kernel="rbf", gamma=gamma),
    kl.KernelRidge: lambda ours, gamma: LeaveOneOutRidge(gamma, ours.alpha),
    kl.Nystroem: lambda ours, gamma: Nystroem(
        gamma=gamma, n_components=ours.n_components, random_state=ours.random_state
    ),
    kl.SVC: lambda ours, gamma: svm.SVC(C=ours.C, gamma=gamma),
    kl.CentroidClassifier: lambda _, gamma: Centroids(gamma),
    kl.OutlierMachine: lambda ours, gamma: Outliers(gamma, ours.contamination, ours.n_sigmas),
}


def twin(machine: Any) -> Any:
    """The peer's version of a machine. Where TWINS has none, the peer may use ours."""
    if isinstance(machine, Pipeline):
        return Pipeline([(name, twin(step)) for name, step in machine.steps])
    if type(machine) in TWINS and type(machine.kernel) is kl.RBF:
        peer = TWINS[type(machine)](machine, 0.5 / machine.kernel.sigma**2)
        peer.kernel_ = machine.kernel  # by which the lab chooses its grid
        return peer
    return machine


def loaded(lab: labs.Lab) -> labs.Lab:
    """Switch a lab to the RBF kernel and give it 200 points, where it allows either."""
    with lab.changing():
        if isinstance(lab, labs.smallest_norm):  # K of a smooth kernel would be singular
            lab.set(kernel="Laplacian")
        elif "RBF" in getattr(lab.controls.get("kernel"), "options", ()):
            lab.set(kernel="RBF")
        if isinstance(lab, labs.PointsLab) and lab.points.growing:
            X, y, random = lab.points.at, lab.y, np.random.default_rng(0)
            for i in np.arange(N_POINTS - len(X)) % len(X):
                lab.points.add(random.normal(X[i], 0.1 * X.std(0)), None if y is None else y[i])
    return lab


def peer_of(name: str) -> labs.Lab:
    """A lab that sends no frames of its own, and fits the peer's machines."""

    class Peer(labs.catalogue()[name]):
        def refresh(self) -> None:
            pass

        def fit(self, machine: Any, *data: Any) -> Any:
            return twin(machine).fit(*data)

    return loaded(Peer())


def show_ours(name: str) -> None:
    display(loaded(labs.catalogue()[name]()))


def show_peer(name: str) -> None:
    lab = peer_of(name)
    width, height = lab.panel_size

    def plot(**_: Any) -> None:
        size = (width * lab.n_panels, height)
        axes = plt.subplots(1, lab.n_panels, figsize=size, dpi=100, squeeze=False)[1]
        caption = lab.draw(*axes.flat)
        plt.show()
        print(caption)

    display(*lab.widget.children[1:-1])  # anything between controls and pictures, like a formula
    interact(plot, **lab.controls)
