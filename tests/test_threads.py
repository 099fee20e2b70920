import signal
import subprocess
import sys
import threading

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from kernellab.threads import blas_for, spread


def blas_threads():
    return [library["num_threads"] for library in threadpool_info()]


def test_nested_results_keep_their_order_and_blas_is_restored():
    with threadpool_limits(2):
        before = blas_threads()
        table = spread(lambda i: spread(lambda j: i * j, range(9), ""), range(9), "")
        assert blas_threads() == before
    assert table == [[i * j for j in range(9)] for i in range(9)]


def test_the_first_error_is_raised_and_stops_the_rest():
    done = []

    def task(item):
        done.append(spread(lambda divisor: 1 / divisor, [1, item], ""))

    with threadpool_limits(2), pytest.raises(ZeroDivisionError):
        spread(task, range(1_000_000), "")
    assert len(done) < 500_000


def test_a_limit_of_one_thread_is_respected():
    with threadpool_limits(1):
        assert set(spread(lambda _: threading.get_ident(), range(50), "")) == {
            threading.get_ident()
        }


INTERRUPTED_FIT = """
import numpy as np, signal, threading, threadpoolctl, os, kernellab as kl
threadpoolctl.threadpool_limits(2)
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).normal(size=({n}, 20))
y = np.arange(len(X)) % 3
small = kl.SVC(solver="{solver}")
expected = small.fit(X[:900], y[:900]).predict(X[:900])
threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    while True:
        kl.SVC(C=100, solver="{solver}").fit(X, y)
except KeyboardInterrupt:
    print((small.fit(X[:900], y[:900]).predict(X[:900]) == expected).all())
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs POSIX signals")
@pytest.mark.parametrize(("solver", "n"), [("smo", 300_000), ("qp", 3000)])
def test_ctrl_c_ends_a_long_fit_and_leaves_the_package_working(solver, n):
    script = INTERRUPTED_FIT.format(solver=solver, n=n)
    run = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=200
    )
    assert run.stdout.strip() == "True", run.stderr


def test_a_huge_factorisation_keeps_out_of_threaded_blas():
    with threadpool_limits(2):
        usual = blas_threads()
        with blas_for(5000):
            assert blas_threads() == usual
        with blas_for(15_500):
            assert 1 in blas_threads()


def test_importing_cvxopt_first_costs_no_threads():
    script = (
        "import cvxopt.lapack, joblib, threadpoolctl; from kernellab.threads import serial_blas\n"
        "with threadpoolctl.threadpool_limits(2), serial_blas() as threads:\n"
        "    assert threads == min(2, joblib.cpu_count())"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
