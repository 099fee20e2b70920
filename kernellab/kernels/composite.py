"""What kernels made from other kernels have in common."""

from dataclasses import dataclass

from kernellab.arrays import Floats, Objects
from kernellab.kernels.base import Kernel
from kernellab.kernels.configurable import describe
from kernellab.kernels.embedding import Embedding

ELEMENTWISE_COST = 0.3
#: How tightly each of Python's operators binds, which decides where a repr needs brackets.
SUM, PRODUCT, POWER, CALL = range(4)


def require_kernel(value: object) -> None:
    """Refuse anything else as a part of a kernel."""
    if not isinstance(value, Kernel):
        raise TypeError(
            f"A kernel combines with kernels and numbers, not with {describe(value)}. "
            "Wrap a function f(a, b) as FunctionKernel(f)."
        )


def grouped(kernel: Kernel, binding: int) -> str:
    """The kernel as Python, in brackets unless it binds at least as tightly as `binding`."""
    return repr(kernel) if getattr(kernel, "binding", CALL) >= binding else f"({kernel!r})"


def grouped_formula(kernel: Kernel, a: str, b: str) -> str:
    """The kernel's formula, in brackets if it is a sum."""
    formula = kernel.formula(a, b)
    return rf"\left({formula}\right)" if getattr(kernel, "binding", CALL) == SUM else formula


class Composite(Kernel):
    """A kernel whose embedding starts with one embedding for each of its parts."""

    @property
    def parts(self) -> list[Kernel]:
        """The kernels that this one is made from."""
        return [value for value in self._own_parameters().values() if isinstance(value, Kernel)]

    @property
    def always_psd(self) -> bool:
        return all(part.always_psd for part in self.parts)

    def prepare(self, X: Objects, like: Embedding | None = None) -> Embedding:
        inner = [part.prepare(X, like and like.fields[i]) for i, part in enumerate(self.parts)]
        return Embedding(self, *inner, cost=ELEMENTWISE_COST)

    def combine(self, *values: Floats) -> Floats:
        """This kernel's values from those of its parts, which may be overwritten."""
        raise NotImplementedError

    def block(self, A: Embedding, B: Embedding) -> Floats:
        return self.combine(*(a.block(b) for a, b in zip(A.fields, B.fields, strict=True)))

    def diagonal(self, A: Embedding) -> Floats:
        return self.combine(*(a.kernel.diagonal(a) for a in A.fields))


@dataclass(eq=False, repr=False)
class OfOne(Composite):
    """A kernel made from one other."""

    kernel: Kernel

    def __post_init__(self) -> None:
        require_kernel(self.kernel)

    def _as_receiver(self) -> str:
        return grouped(self.kernel, CALL)
