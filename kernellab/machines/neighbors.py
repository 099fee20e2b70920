"""Nearest neighbours, by the distance in feature space."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import ClassifierMixin

from kernellab.arrays import Floats, Indices, Labels, Objects, Targets
from kernellab.engine.limits import require_room_for_result
from kernellab.inputs.parameters import WHOLE
from kernellab.inputs.targets import encode_labels
from kernellab.kernels.base import Task
from kernellab.kernels.functions import KernelLike
from kernellab.machines.base import KernelMachine, guarded
from kernellab.machines.nearest import nearest


@dataclass(eq=False, repr=False)
class KNeighborsClassifier(ClassifierMixin, KernelMachine):
    """Lets the nearest training objects vote, with d² = k(a, a) − 2 k(a, b) + k(b, b).

    A tied vote goes to the class that has the nearer object. Of objects at the same distance, the
    earlier in the training data counts as nearer.

    Parameters
    ----------
    kernel : Kernel, callable or None
        None is the default for the kind of object.
    n_neighbors : int

    Attributes
    ----------
    kernel_ : Kernel
    classes_ : array

    Examples
    --------
    >>> import kernellab as kl
    >>> machine = kl.KNeighborsClassifier(kl.Linear(), n_neighbors=2).fit([[0], [3]], ["z", "a"])
    >>> machine.predict([[1], [2]]).tolist()
    ['z', 'a']
    >>> machine.kneighbors([[1]])
    (array([[1., 2.]]), array([[0, 1]]))
    """

    kernel: KernelLike = None
    n_neighbors: int = 5

    @guarded
    def fit(self, X: Objects, y: Targets) -> Self:
        """Remember the objects and their labels."""
        X = self._training_objects(X)
        self.classes_, self._codes = encode_labels(y, X)
        self._how_many()
        self._embed_training(X, None, Task.classify(self._codes), store=False, few_features=True)
        self._keep()
        return self

    def _how_many(self, n_neighbors: int | None = None) -> int:
        wanted, N = self.n_neighbors if n_neighbors is None else n_neighbors, len(self._codes)
        if WHOLE("n_neighbors", wanted) > N:
            raise ValueError(f"n_neighbors is {wanted}, but there are only {N} training objects.")
        return int(wanted)

    def kneighbors(self, X: Objects, n_neighbors: int | None = None) -> tuple[Floats, Indices]:
        """The distances and positions of each object's nearest training objects, nearest first."""
        squared, positions = nearest(self._embed(X), self._points, self._how_many(n_neighbors))
        return np.sqrt(squared), positions

    def predict_proba(self, X: Objects) -> Floats:
        """Each class's share of the votes. The winner of a tie is ahead in the last digit."""
        positions = self.kneighbors(X)[1]
        voters, objects = self._codes[positions], np.arange(len(positions))
        require_room_for_result(len(voters), len(self.classes_), "Counting the votes")
        shares = np.zeros((len(voters), len(self.classes_)))
        np.add.at(shares, (objects[:, None], voters), 1.0)
        shares /= voters.shape[1]
        winners = voters[objects, np.take_along_axis(shares, voters, axis=1).argmax(axis=1)]
        tied = shares.argmax(axis=1) != winners
        shares[tied, winners[tied]] = np.nextafter(shares[tied, winners[tied]], 1.0)
        return shares

    def predict(self, X: Objects) -> Labels:
        """The class with the most votes."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]
