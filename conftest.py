"""Settings shared by the tests, the doctests and the chapters."""

import os

# pytest already runs a worker on each core, and BLAS threads on top of those only spin against
# each other. The workers and their notebook kernels inherit these variables.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
