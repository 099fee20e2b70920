"""The limit on the size of any one matrix, which turns a frozen computer into a message."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from kernellab.errors import TooLargeError
from kernellab.parameters import require_positive

DEFAULT_GIGABYTES = 2.0
ENVIRONMENT_VARIABLE = "KERNELLAB_MATRIX_LIMIT_GB"

_USE_NYSTROEM = (
    "kernellab.Nystroem turns the kernel into a few hundred features for a linear model, "
    "in memory that grows only with the rows."
)
_limit: ContextVar[float | None] = ContextVar("matrix_limit", default=None)


@contextmanager
def matrix_limit(gigabytes: float) -> Iterator[None]:
    """Set the size of the largest matrix that kernellab will build, inside a ``with`` block.

    The default is 2 GB, a Gram matrix of about 15,800 objects. The environment variable
    ``KERNELLAB_MATRIX_LIMIT_GB`` changes that default, for worker processes too.

    Examples
    --------
    >>> import kernellab as kl
    >>> with kl.matrix_limit(gigabytes=8):
    ...     K = kl.RBF()([[0.0], [1.0]])
    """
    token = _limit.set(require_positive("gigabytes", gigabytes))
    try:
        yield
    finally:
        _limit.reset(token)


def _current_limit() -> float:
    return _limit.get() or float(os.environ.get(ENVIRONMENT_VARIABLE, DEFAULT_GIGABYTES))


def has_room(rows: int, columns: int) -> bool:
    """Whether a rows × columns matrix of float64 is within the limit."""
    return 8e-9 * rows * columns <= _current_limit()


def require_room(rows: int, columns: int, job: str, mend: str = _USE_NYSTROEM) -> None:
    """Refuse `job` if its rows × columns matrix of float64 is past the limit."""
    if not has_room(rows, columns):
        needed, limit = 8e-9 * rows * columns, _current_limit()
        raise TooLargeError(
            f"{job} needs a {rows:,} × {columns:,} matrix, which takes {needed:,.4g} GB of memory; "
            f"the limit is {limit:g} GB. {mend} If you have the memory, raise the limit with "
            f"`with kernellab.matrix_limit(gigabytes=...):` or {ENVIRONMENT_VARIABLE}."
        )
