"""Settings shared by the tests, the doctests and the chapters."""

import os

# pytest already runs a worker on each core, and the workers and their notebook kernels inherit
# these variables. Two threads, not one, so that the package's threaded code is still tested.
os.environ.setdefault("OMP_NUM_THREADS", "2")
# Idle threads sleep at once, where they would spin on a core that another worker needs.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
