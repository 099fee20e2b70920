"""One pool of threads for the package, with BLAS held to one thread while it works.

Kernel blocks are too small for BLAS to split well, and most of their cost is outside BLAS, so
whole blocks go to the threads. The pool is as large as BLAS's own, so that `OMP_NUM_THREADS`
and joblib's limits on its workers apply to it.
"""

import itertools
import os
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar

import joblib
import scipy.linalg  # noqa: F401  (SciPy's BLAS must be loaded for threadpoolctl to find it)
from threadpoolctl import ThreadpoolController

from kernellab.engine.progress import clock, tick

Item = TypeVar("Item")
Result = TypeVar("Result")

# Seconds between two looks at Ctrl-C and at the clock, while waiting for other threads.
_WAIT = 0.2
# Each enclosing `parallel_map` lists its failures here, so that nested work can stop early.
_failures: ContextVar[tuple[list[BaseException], ...]] = ContextVar("failures", default=())
# The threads that the user allowed, before any limit of ours.
_allowed: ContextVar[int] = ContextVar("allowed", default=0)


class _Workers:
    def __init__(self) -> None:
        self.blas = ThreadpoolController().select(user_api="blas")
        # cvxopt brings a BLAS that was built without threads, which is no limit set by the user.
        found = [each for each in self.blas.info() if each.get("threading_layer") != "disabled"]
        self.blas = self.blas.select(filepath=[each["filepath"] for each in found])
        self.cores = joblib.cpu_count()
        # threadpoolctl does not find Apple's Accelerate, so then the user's wish is read directly.
        if not found and (wish := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
            self.cores = min(self.cores, max(int(wish), 1))
        self.pool = ThreadPoolExecutor(max(1, self.cores - 1), thread_name_prefix="kernellab")
        self.lock = threading.Lock()


_workers = cache(_Workers)
if hasattr(os, "register_at_fork"):  # threads do not survive a fork
    os.register_at_fork(after_in_child=_workers.cache_clear)


@contextmanager
def limited_blas(serial: bool = True) -> Iterator[int]:
    """Hold BLAS to one thread, and yield how many threads may be used in its place.

    If not `serial`, hold it to the cores that this process may use: BLAS counts those of the host.
    Every thread that calls BLAS must enter this, since some builds keep a limit for each thread.
    """
    workers = _workers()
    most = 1 if serial else workers.cores
    with workers.lock:
        counts = [library.get_num_threads() for library in workers.blas.lib_controllers]
        limit = ExitStack()
        if max(counts, default=0) > most:  # else any limit is another thread's, to restore itself
            limit.enter_context(workers.blas.limit(limits=min(most, *counts)))
    token = _allowed.set(_allowed.get() or min([workers.cores, *counts]))
    try:
        yield _allowed.get()
    finally:
        _allowed.reset(token)
        with workers.lock:
            limit.close()


def blas_for(n: int) -> AbstractContextManager[int]:
    """The BLAS threads for work on an n × n matrix: just one, if it is small or huge.

    On a small one they gain next to nothing, and on a busy machine lose a hundredfold. From about
    15,000 rows, OpenBLAS's threaded Cholesky corrupts memory on processors with AVX-512.
    """
    return limited_blas(not 800 <= n <= 12_000)


def run_interruptibly(n: int, job: Callable[[], Result]) -> Result:
    """Return ``job()``, which factorises an n × n matrix, in a way that Ctrl-C can end.

    LAPACK cannot be stopped, so a long job runs on a thread that an interrupt leaves behind.
    """
    with blas_for(n):
        if n < 1500:  # it is over within a second
            return job()
        outcome: Future[Result] = Future()

        def work() -> None:
            try:
                with blas_for(n):
                    outcome.set_result(job())
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        while not wait([outcome], _WAIT).done:
            checkpoint("factorising")
        return outcome.result()


def checkpoint(stage: str = "") -> None:
    """Call this often in a long loop. It moves the clock, and stops if another thread failed."""
    if any(_failures.get()):
        raise CancelledError
    tick(stage)


def parallel_map(
    task: Callable[[Item], Result], items: Sequence[Item], label: str, threaded: bool = True
) -> list[Result]:
    """Return ``[task(item) for item in items]``, sharing the items among the threads.

    The caller works too, so calls may nest: an inner call gets help once a thread is idle.
    """
    if len(items) <= 1:
        return [task(item) for item in items]
    results: list[Any] = [None] * len(items)
    failures: list[BaseException] = []
    tickets = itertools.count()

    def work() -> None:
        _failures.set((*_failures.get(), failures))
        try:
            with limited_blas():
                while (position := next(tickets)) < len(items):
                    checkpoint(f"{label}: {position} of {len(items)}")
                    results[position] = task(items[position])
        except BaseException as error:
            failures.append(error)

    with limited_blas() as threads, clock("kernellab"):
        # A cancelled job stays in a busy pool's queue, so it must not keep the task's arrays alive.
        job = weakref.proxy(work)
        helpers = [
            _workers().pool.submit(copy_context().run, job)
            for _ in range(min(threads, len(items)) - 1 if threaded else 0)
        ]
        copy_context().run(work)
        try:
            running = [helper for helper in helpers if not helper.cancel()]
            while running and wait(running, _WAIT).not_done:
                tick(label)
        except KeyboardInterrupt as interrupt:
            failures.append(interrupt)
        if failures:
            raise failures[0]
    return results
