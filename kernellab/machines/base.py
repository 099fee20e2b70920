"""What all machines share: carrying training objects, and then new ones, into feature space."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from kernellab.arrays import Floats, Objects
from kernellab.kernels.base import Kernel
from kernellab.kernels.custom import as_kernel
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.inputs import as_collection, count, in_column_order, is_table
from kernellab.kernels.stationary import RBF
from kernellab.kernels.tabulated import tabulated, untabulated, worth_tabulating
from kernellab.kernels.validity import require_psd, require_resolved, require_valid
from kernellab.limits import require_room


class KernelMachine(BaseEstimator):
    """An estimator whose first parameter is `kernel`.

    `fit` gets its points from `_embed_training` and hands those that it will need again to
    `_keep`. Predictions get theirs from `_embed`, and compare them with `self._points`.
    """

    kernel: Any
    kernel_: Kernel
    _points: Embedding

    def set_params(self, **params: Any) -> Self:
        """Set parameters. Those of the kernel are named like ``kernel__sigma``."""
        nested = [name for name in params if name.startswith("kernel__")]
        if nested and not hasattr(params.get("kernel", self.kernel), "set_params"):
            raise ValueError(
                f"{nested[0]} needs a kernel with parameters: pass one, such as kernellab.RBF()."
            )
        return super().set_params(**params)

    def _begin_fit(self, X: Objects) -> Objects:
        """Settle the kernel and note the columns. Returns X as a collection."""
        self.__dict__.pop("_points", None)  # a fit that fails must not leave half of two models
        X = as_collection(X)
        self.kernel_ = RBF.from_data(X) if self.kernel is None else clone(as_kernel(self.kernel))
        self._columns = tuple(X.columns) if is_table(X) else None
        for name in ("n_features_in_", "feature_names_in_"):
            self.__dict__.pop(name, None)
        if self._columns and all(isinstance(name, str) for name in self._columns):
            self.feature_names_in_ = np.array(self._columns, dtype=object)
        if len(getattr(X, "shape", ())) == 2:
            self.n_features_in_ = X.shape[1]
        return X

    def _embed_training(self, X: Objects, tabulate: bool = True) -> Embedding:
        """The training objects in feature space, once the kernel has passed its tests on them."""
        X = self._begin_fit(X)
        phi = prepared = self.kernel_.prepare(X).centred()
        if tabulate and worth_tabulating(phi):
            phi = tabulated(phi)
        require_valid(phi)
        require_resolved(phi, prepared)
        return phi

    @staticmethod
    def _valid_gram(phi: Embedding) -> Floats:
        """The Gram matrix. Since it is at hand, an unproven kernel is tested on all of it."""
        K = phi.gram()
        require_psd(K, phi.kernel)
        return K

    def _require_room_for_gram(self, X: Objects) -> None:
        """Refuse, before any work is done, more objects than a Gram matrix may have."""
        n = count(as_collection(X))
        require_room(n, n, f"{type(self).__name__}.fit")

    def _keep(self, phi: Embedding) -> None:
        """Remember the points that predictions need. This marks the machine as fitted."""
        self._points = untabulated(phi)

    def _prepare(self, X: Objects) -> Embedding:
        self._require_fitted()
        X = in_column_order(as_collection(X), self._columns)
        return self.kernel_.prepare(X, like=self._points)

    def _embed(self, X: Objects) -> Embedding:
        """New objects in the feature space of the training objects."""
        return self._prepare(X).centred(like=self._points)

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")

    def __sklearn_is_fitted__(self) -> bool:
        return "_points" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
