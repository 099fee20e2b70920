"""Tests of a kernel that is not proven valid, on the values that are computed with it anyway."""

import numpy as np

from kernellab.arrays import EPSILON, Floats
from kernellab.engine.linalg import cholesky_in_place
from kernellab.engine.threads import run_interruptibly
from kernellab.errors import InvalidKernelError

#: Room for a kernel that works in float32, as a share of the differences between its values.
ALLOWANCE = 1e-6


def epsilon_of(values: Floats) -> float:
    """The relative rounding in a user's kernel values: float32's, if they show its few digits."""
    some = np.asarray(values.flat[:: max(1, values.size // 1000)], np.float64)
    # The mean of two float32 values has up to 26 of the 52 bits. Ten bits or fewer look exact.
    few, fewer = (not np.any(some.view(np.int64) % 2 ** (52 - bits)) for bits in (26, 10))
    return float(np.finfo(np.float32).eps) if few and not fewer and np.any(some % 1) else EPSILON


def invalid_kernel(kernel: object, evidence: str) -> InvalidKernelError:
    """The one error that everything raises on finding a kernel invalid."""
    return InvalidKernelError(
        f"The kernel {kernel!r} is not positive semi-definite on these objects: {evidence}. "
        "So it is no inner product in any feature space. Use a valid kernel such as RBF, or build "
        "one by the construction rules; check_psd(kernel(X)) shows where this one fails. If it "
        "fails only slightly, kernel.clipped() repairs it by removing the negative eigenvalues."
    )


def require_symmetric(values: Floats, reverse: Floats, kernel: object) -> None:
    """Refuse values k(a, b) that differ from their `reverse` k(b, a) by more than rounding."""
    differences = np.abs(values - reverse)
    if not differences.any():
        return
    # Each pair is judged by its own size, so that one huge object hides no fault elsewhere.
    sizes = np.abs(values) + np.median(np.abs(values))
    allowed = ALLOWANCE * np.minimum(sizes, np.ptp(values)) + 16 * epsilon_of(values) * sizes
    worst = (differences - allowed).argmax()
    if differences.flat[worst] > allowed.flat[worst]:
        raise InvalidKernelError(
            f"{kernel} is not symmetric: one pair of objects gives {values.flat[worst]:.7g} one "
            f"way round and {reverse.flat[worst]:.7g} the other. A kernel has k(a, b) = k(b, a)."
        )


def require_psd(K: Floats, kernel: object) -> None:
    """Refuse `kernel` if its Gram matrix K is indefinite beyond rounding.

    The origin is first moved to a point amid the data. Otherwise a nearly constant kernel would
    pass, since its negative eigenvalues are tiny beside its values.
    """
    if not K.any():
        return
    n, norms = len(K), np.abs(K.diagonal())
    centre = np.argsort(K.diagonal() - 2 * K[0])[n // 2]
    # The Gram matrix of φ(centre) and the differences from it is semi-definite exactly if K is.
    moved = np.subtract(K, K[centre], order="C")
    moved -= moved[:, centre, None].copy()
    moved[centre] = moved[:, centre] = K[centre] - K[centre, centre]
    moved[centre, centre] = K[centre, centre]
    # Each object is allowed for by its own size, so that one huge object hides no fault elsewhere.
    sizes = np.abs(moved.diagonal())
    sizes, norms = np.maximum(sizes, np.median(sizes)), np.maximum(norms, np.median(norms))
    rounding = 16 * epsilon_of(K) * (norms + norms[centre] + 1e-3 * norms.mean())
    moved.flat[:: n + 1] += np.sqrt(n) * (10 * ALLOWANCE * sizes + rounding) + 1e-300
    if not cholesky_in_place(moved):
        lowest = run_interruptibly(n, lambda: np.linalg.eigvalsh(K))[0]
        raise invalid_kernel(kernel, f"their Gram matrix has the eigenvalue {lowest:.4g}")
