"""A progress bar that appears only when a job is slow and somebody is watching."""

import sys
import threading
import time
from typing import Any, ClassVar, Self

#: Seconds that a job may run before its bar appears.
PATIENCE = 2.0


def _somebody_is_watching() -> bool:
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if hasattr(shell, "kernel"):
        # JupyterLab offers the kernel a keyboard. nbval, nbconvert and nbgrader do not.
        request = shell.kernel.get_parent()  # type: ignore[union-attr]
        return bool(request.get("content", {}).get("allow_stdin"))
    return sys.stderr is not None and sys.stderr.isatty()


class Progress:
    """The progress of one job. Of nested jobs, the outermost on the main thread is shown."""

    _outermost: ClassVar["Progress | None"] = None

    def __init__(self, label: str) -> None:
        self._label = label
        self._start = time.monotonic()
        self._bar: Any = None

    def __enter__(self) -> Self:
        if Progress._outermost is None and threading.current_thread() is threading.main_thread():
            Progress._outermost = self
        return self

    def __exit__(self, *_: object) -> None:
        if Progress._outermost is self:
            Progress._outermost = None
        if self._bar is not None:
            self._bar.close()

    def report(self, fraction: float) -> None:
        """Say how much of the job is done, from 0 to 1."""
        if Progress._outermost is not self or time.monotonic() - self._start < PATIENCE:
            return
        if self._bar is None:
            if not _somebody_is_watching():
                return
            from tqdm.auto import tqdm

            layout = "{desc} {percentage:3.0f}% {bar}"
            self._bar = tqdm(desc=self._label, total=100, leave=False, bar_format=layout)
        self._bar.update(max(0, int(100 * fraction) - self._bar.n))
