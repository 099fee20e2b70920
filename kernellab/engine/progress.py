"""A clock that shows a slow job to be alive, if somebody is watching."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import SimpleNamespace
from typing import Any

#: Seconds that a job may run before its clock appears.
PATIENCE = 2.0
_running: ContextVar[Any] = ContextVar("clock", default=None)


@contextmanager
def clock(label: str) -> Iterator[None]:
    """Time the job in a ``with`` block. Only the outermost clock is shown."""
    own = SimpleNamespace(label=label, start=time.monotonic(), line=None)
    token = _running.set(_running.get() or own)
    try:
        yield
    finally:
        _running.reset(token)
        if own.line is not None:
            own.line.close()


def tick(stage: str = "") -> None:
    """Move the clock on, and say which `stage` the job has reached. Only the main thread draws."""
    job = _running.get()
    if job is None or (seconds := time.monotonic() - job.start) < PATIENCE:
        return
    if threading.current_thread() is threading.main_thread() and _somebody_is_watching():
        if job.line is None:
            from tqdm.auto import tqdm

            job.line = tqdm(desc=job.label, bar_format="{desc}", leave=False, miniters=0)
        job.line.desc = f"{job.label} {job.line.format_interval(seconds)} {stage}"
        job.line.update()


def _somebody_is_watching() -> bool:
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if hasattr(shell, "kernel"):
        # JupyterLab offers the kernel a keyboard. nbval, nbconvert and nbgrader do not.
        request = shell.kernel.get_parent()  # type: ignore[union-attr]
        return bool(request.get("content", {}).get("allow_stdin"))
    return sys.stderr is not None and sys.stderr.isatty()
