"""Kernel methods for any kind of object: the package under the kernellab course."""

from kernellab import datasets
from kernellab.errors import InvalidKernelError, NotSeparableError, SolverError, TooLargeError
from kernellab.kernels.base import Kernel
from kernellab.kernels.counterexample import find_counterexample
from kernellab.kernels.custom import FunctionKernel, Precomputed
from kernellab.kernels.dot_products import Linear, Polynomial, Sigmoid
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.graphs import ShortestPath, WeisfeilerLehman
from kernellab.kernels.sets import Jaccard, MeanEmbedding
from kernellab.kernels.stationary import RBF, Laplacian, Periodic
from kernellab.kernels.subsequence import Subsequence
from kernellab.kernels.substrings import Spectrum, WeightedDegree
from kernellab.kernels.validity import check_psd
from kernellab.limits import matrix_limit
from kernellab.machines.centroid_classifier import CentroidClassifier
from kernellab.machines.kmeans import KernelKMeans
from kernellab.machines.neighbors import KNeighborsClassifier
from kernellab.machines.nystroem import Nystroem
from kernellab.machines.outlier import OutlierMachine
from kernellab.machines.pca import KernelPCA
from kernellab.machines.ridge import KernelRidge
from kernellab.machines.svc import SVC
from kernellab.machines.svdd import SVDD

__all__ = [
    "RBF",
    "SVC",
    "SVDD",
    "CentroidClassifier",
    "Embedding",
    "FunctionKernel",
    "InvalidKernelError",
    "Jaccard",
    "KNeighborsClassifier",
    "Kernel",
    "KernelKMeans",
    "KernelPCA",
    "KernelRidge",
    "Laplacian",
    "Linear",
    "MeanEmbedding",
    "NotSeparableError",
    "Nystroem",
    "OutlierMachine",
    "Periodic",
    "Polynomial",
    "Precomputed",
    "ShortestPath",
    "Sigmoid",
    "SolverError",
    "Spectrum",
    "Subsequence",
    "TooLargeError",
    "WeightedDegree",
    "WeisfeilerLehman",
    "check_psd",
    "datasets",
    "find_counterexample",
    "matrix_limit",
]
