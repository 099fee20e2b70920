"""The limit on the size of any one matrix, which turns a frozen computer into a message."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from scipy import sparse

from kernellab.arrays import Objects
from kernellab.errors import TooLargeError
from kernellab.inputs.parameters import POSITIVE

DEFAULT_GIGABYTES = 2.0
ENVIRONMENT_VARIABLE = "KERNELLAB_MATRIX_LIMIT_GB"

_USE_NYSTROEM = (
    "kernellab.Nystroem turns the kernel into a few hundred features for a linear model, "
    "in memory that grows only with the rows."
)
_OWN_GROUPS, _ALL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")

# The limits of the open `with` blocks. They hold in all threads, as threadpoolctl's do.
_limits: list[float] = []


@contextmanager
def matrix_limit(gigabytes: float) -> Iterator[None]:
    """Set the size of the largest matrix that kernellab will build, inside a ``with`` block.

    The default is 2 GB, a Gram matrix of about 15,800 objects, and less under a tight
    memory quota. The environment variable ``KERNELLAB_MATRIX_LIMIT_GB`` changes that
    default, for worker processes too.

    Examples
    --------
    >>> import kernellab as kl
    >>> with kl.matrix_limit(gigabytes=8):
    ...     K = kl.RBF()([[0.0], [1.0]])
    """
    _limits.append(POSITIVE("gigabytes", gigabytes))
    try:
        yield
    finally:
        del _limits[-1 - _limits[::-1].index(gigabytes)]


def _memory_quotas() -> Iterator[str]:
    """The limits of the control groups that a container, systemd or Slurm has put us in."""
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []:
        _, controller, group = line.split(":", 2)
        for folder in (Path(group), *Path(group).parents) if controller in ("", "memory") else ():
            name = "memory.limit_in_bytes" if controller else "memory.max"
            if (file := _ALL_GROUPS / controller / folder.relative_to("/") / name).exists():
                yield file.read_text().strip()


@cache
def _default_limit() -> float:
    """A job may hold four matrices, and must leave a gigabyte to Python and Jupyter."""
    shares = [max((int(quota) / 1e9 - 1) / 4, 0.1) for quota in _memory_quotas() if quota.isdigit()]
    return round(min([DEFAULT_GIGABYTES, *shares]), 2)


def room() -> float:
    """The number of float64 values that one matrix may have."""
    given = _limits[-1] if _limits else os.environ.get(ENVIRONMENT_VARIABLE, _default_limit())
    return float(given) / 8e-9


def has_room(rows: int, columns: int) -> bool:
    """Whether a rows × columns matrix of float64 is within the limit."""
    return rows * columns <= room()


def require_room(rows: int, columns: int, job: str, hint: str = _USE_NYSTROEM) -> None:
    """Refuse `job` if its rows × columns matrix of float64 is past the limit."""
    if not has_room(rows, columns):
        needed, limit = 8e-9 * rows * columns, 8e-9 * room()
        raise TooLargeError(
            f"{job} needs a {rows:,} × {columns:,} matrix, which takes {needed:,.4g} GB of memory; "
            f"the limit is {limit:g} GB. {hint} If you have the memory, raise the limit with "
            f"`with kernellab.matrix_limit(gigabytes=...):` or {ENVIRONMENT_VARIABLE}."
        )


def require_room_for_result(rows: int, columns: int, job: str) -> None:
    """Refuse an answer that is past the limit: one with many numbers for each of many objects."""
    require_room(rows, columns, job, "Pass fewer objects at a time.")


def densified(X: Objects) -> Objects:
    """A sparse matrix as an array, if there is room for that; any other collection as it is."""
    if not sparse.issparse(X):
        return X
    hint = "Reduce the columns first, for example with sklearn.decomposition.TruncatedSVD."
    require_room(X.shape[0], X.shape[-1], "Making this sparse matrix dense", hint)
    return X.toarray()
