"""The tables that the benchmarks run on: shuffled, and standardised unless they are pixels."""

import gzip
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.datasets import make_classification
from sklearn.preprocessing import scale

import kernellab as kl
from kernellab.arrays import Floats, Indices

# Debian's dataset-fashion-mnist puts the files here.
FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))


class Table(NamedTuple):
    name: str
    X: Floats
    y: Indices

    @property
    def gamma(self) -> float:
        """scikit-learn's default width."""
        return float(1 / (self.X.shape[1] * self.X.var()))

    @property
    def rbf(self) -> kl.RBF:
        """The same kernel."""
        return kl.RBF((2 * self.gamma) ** -0.5)

    def __str__(self) -> str:
        return f"{self.name} {len(self.X):,} × {self.X.shape[1]}"


def table(name: str, rows: int | None = None, two_classes: bool = False) -> Table:
    """The first rows of a table. With `two_classes`, even classes are set against odd ones."""
    X, y = _whole(name)
    return Table(name, X[:rows].copy(), y[:rows] % 2 if two_classes else y[:rows])


@cache
def _whole(name: str) -> tuple[Floats, Indices]:
    if name == "fashion":
        pixels, labels = _idx("train-images-idx3-ubyte", 16), _idx("train-labels-idx1-ubyte", 8)
        return pixels.reshape(-1, 784)[:20_000] / 255, labels[:20_000].astype(np.intp)
    if name == "noisy":  # overlapping classes, so that half of the rows are support vectors
        X, y = make_classification(12_000, 40, n_informative=12, flip_y=0.1, random_state=0)
    elif name == "shuttle":
        shuttle = kl.datasets.load_shuttle()
        X, y = shuttle.X, shuttle.y
    else:
        with np.load(Path(__file__).parent / "data" / f"{name}.npz") as arrays:
            X, y = arrays["X"], arrays["y"]
    order = np.random.default_rng(0).permutation(len(X))
    return scale(X[order].astype(np.float64)), y[order].astype(np.intp)


def _idx(stem: str, header: int) -> np.ndarray:
    return np.frombuffer(
        gzip.decompress((FASHION / f"{stem}.gz").read_bytes()), np.uint8, offset=header
    )


def checkerboard(rows: int, seed: int = 0) -> Table:
    """Any number of rows: a curved boundary in two of eight columns, with 2% of labels flipped."""
    random = np.random.default_rng(seed)
    X = random.standard_normal((rows, 8))
    y = (np.sin(1.5 * X[:, 0]) * X[:, 1] > 0) ^ (random.random(rows) < 0.02)
    return Table("checkerboard", X, y.astype(np.intp))
