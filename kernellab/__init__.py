"""Kernel methods for any kind of object: the package under the kernellab course."""

from importlib.metadata import version

from kernellab import datasets
from kernellab.engine.embedding import Embedding
from kernellab.engine.limits import matrix_limit
from kernellab.errors import (
    InvalidKernelError,
    NotSeparableError,
    PrecisionError,
    SolverError,
    TooLargeError,
)
from kernellab.inputs.parameters import Interval
from kernellab.kernels.algebra import Kernel
from kernellab.kernels.counterexample import find_counterexample
from kernellab.kernels.functions import BlockKernel, FunctionKernel
from kernellab.kernels.graphs import ShortestPath, WeisfeilerLehman
from kernellab.kernels.linear import DotProduct, Linear, Polynomial, Sigmoid
from kernellab.kernels.networks import ArcCosine, NeuralTangent
from kernellab.kernels.precomputed import Precomputed, with_diagonal
from kernellab.kernels.psd import check_psd
from kernellab.kernels.radial import (
    RBF,
    Laplacian,
    Matern,
    MedianRBF,
    Periodic,
    Radial,
    RangeRBF,
    RationalQuadratic,
)
from kernellab.kernels.series import GlobalAlignment
from kernellab.kernels.sets import Jaccard, MeanEmbedding
from kernellab.kernels.strings import Spectrum, Subsequence, WeightedDegree
from kernellab.machines.centroid_classifier import CentroidClassifier
from kernellab.machines.gaussian_process import GaussianProcessRegressor
from kernellab.machines.kmeans import KernelKMeans
from kernellab.machines.logistic import KernelLogisticRegression
from kernellab.machines.neighbors import KNeighborsClassifier
from kernellab.machines.nystroem import Nystroem
from kernellab.machines.outlier import OutlierMachine
from kernellab.machines.pca import KernelPCA
from kernellab.machines.ridge import KernelRidge
from kernellab.machines.svc import SVC
from kernellab.machines.svdd import SVDD
from kernellab.machines.svr import SVR
from kernellab.saved import load_model
from kernellab.statistics.alignment import alignment_weights
from kernellab.statistics.by_column import mmd_by_column
from kernellab.statistics.hsic import hsic_test
from kernellab.statistics.mmd import mmd_test
from kernellab.tables.column_kernels import Date, Equal, Number, Text
from kernellab.tables.kernel import TableKernel
from kernellab.tables.rbf import TableRBF

__version__ = version("kernellab")

__all__ = [
    "RBF",
    "SVC",
    "SVDD",
    "SVR",
    "ArcCosine",
    "BlockKernel",
    "CentroidClassifier",
    "Date",
    "DotProduct",
    "Embedding",
    "Equal",
    "FunctionKernel",
    "GaussianProcessRegressor",
    "GlobalAlignment",
    "Interval",
    "InvalidKernelError",
    "Jaccard",
    "KNeighborsClassifier",
    "Kernel",
    "KernelKMeans",
    "KernelLogisticRegression",
    "KernelPCA",
    "KernelRidge",
    "Laplacian",
    "Linear",
    "Matern",
    "MeanEmbedding",
    "MedianRBF",
    "NeuralTangent",
    "NotSeparableError",
    "Number",
    "Nystroem",
    "OutlierMachine",
    "Periodic",
    "Polynomial",
    "PrecisionError",
    "Precomputed",
    "Radial",
    "RangeRBF",
    "RationalQuadratic",
    "ShortestPath",
    "Sigmoid",
    "SolverError",
    "Spectrum",
    "Subsequence",
    "TableKernel",
    "TableRBF",
    "Text",
    "TooLargeError",
    "WeightedDegree",
    "WeisfeilerLehman",
    "alignment_weights",
    "check_psd",
    "datasets",
    "find_counterexample",
    "hsic_test",
    "load_model",
    "matrix_limit",
    "mmd_by_column",
    "mmd_test",
    "with_diagonal",
]
