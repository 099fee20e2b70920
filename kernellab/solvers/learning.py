"""Maximising a Gaussian process's marginal likelihood, from starts that suit the data's units."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.optimize import minimize

from kernellab.arrays import EPSILON, Floats, Objects
from kernellab.engine.embedding import Embedding
from kernellab.engine.features import Features
from kernellab.engine.precision import evenly, has_features, require_precise
from kernellab.engine.threads import checkpoint
from kernellab.errors import SolverError
from kernellab.kernels.algebra import Constant, Kernel, Scaled, Sum, within
from kernellab.kernels.base import Values
from kernellab.solvers.coordinates import (
    ColumnWidths,
    Coordinates,
    continuous_parameters,
    with_values,
)
from kernellab.solvers.likelihood import Likelihood, Measurements

# The noise, as a share of the mean of k(x, x). Rounding in K would drown a smaller one.
_LEAST_NOISE, _USUAL_NOISE, _MOST_NOISE = 1e-11, 0.1, 1e9
# The data's own widths are tried divided by each of these, until K is nearly diagonal.
_NARROWINGS = 3.0 ** np.arange(-1, 7)
_MOST_STEPS = 1000
# Of up to this many columns, each is tried as the one that matters most.
_MOST_TRIED = 50
# Under the prior, the logarithms of the columns' widths have this standard deviation.
_SPREAD = 0.7
# A column whose width is this many times its suited one has no effect on K.
_UNUSED = 1e9
# A change of the log likelihood that does not matter.
_SLIGHT = 0.01


def read_learn(learn: Any, kernel: Kernel) -> tuple[list[str], bool, bool]:
    """The kernel's parameters that are learned, and whether the noise and an overall factor are."""
    known = list(continuous_parameters(kernel))
    if isinstance(learn, bool | np.bool_):
        return (known, True, True) if learn else ([], False, False)
    if not isinstance(learn, list | tuple | set) or not all(isinstance(n, str) for n in learn):
        raise ValueError(f"learn must be True, False or a list of names, not {learn!r}.")
    # A word is a name in full or its last part. The machine's get_params puts "kernel__" first.
    words = {name: {name, f"kernel__{name}", name.rpartition("__")[2]} for name in known}
    if unknown := set(learn).difference(["noise", "factor"], *words.values()):
        able = list(dict.fromkeys(["noise", "factor", *known]))
        raise ValueError(f"{min(unknown)!r} cannot be learned. With {kernel!r} these can: {able}.")
    return [name for name in known if words[name] & set(learn)], "noise" in learn, "factor" in learn


@dataclass(order=True)
class _Point:
    """A kernel and the noise's share, with the log likelihood there, plus that of any prior."""

    score: float
    kernel: Kernel = field(compare=False)
    share: float = field(compare=False)
    prior_gradient: Floats | float = field(compare=False)


def times(factor: float, kernel: Any) -> Kernel:
    """factor · kernel, merged into the kernel's own factors if every term has one."""
    if type(kernel) is Scaled:
        return Scaled(kernel.kernel, factor * kernel.factor)
    if type(kernel) is Constant:
        return Constant(factor * kernel.value)
    if type(kernel) is Sum and all(type(part) in (Scaled, Constant) for part in kernel.parts):
        return Sum(*(times(factor, part) for part in kernel.parts))
    return kernel._times(factor)


def suited_values(kernel: Any, X: Objects, names: list[str]) -> Values:
    """Values in the units of X, for those of the named parameters that depend on them."""
    values: Values = {}
    for name, part in kernel._parts().items():
        if inner := within(name, names):
            found = suited_values(part, kernel._seen_by_parts(X), inner)
            values |= {f"{name}__{key}": value for key, value in found.items()}
    if any("__" not in name for name in names):
        own = with_values(kernel, values).starting_values(X)
        values |= {name: value for name, value in own.items() if name in names}
    return values


def _require_no_term_drowned(kernel: Any, X: Objects) -> None:
    """Refuse a sum with a term that is below the least noise, and has no factor to lift it."""
    while type(kernel) is Scaled:
        kernel = kernel.kernel
    for term in kernel.parts if type(kernel) is Sum else ():
        if type(term) not in (Scaled, Constant) and (size := term.diag(X).mean()):
            hint = "Give each term a factor to learn, as in 1.0 * kernel."
            least = _LEAST_NOISE * kernel.diag(X).mean()
            require_precise(least, size, f"Beside the other terms, {term!r}", hint)


def _require_visible(points: Embedding, y: Floats) -> None:
    """Refuse if y lies along features too small for any noise above the least to reveal."""
    if not has_features(points, len(y) // 2):
        return
    F = Features.of(points).vectors
    U, sizes, _ = np.linalg.svd(F, full_matrices=False)
    seen = sizes**2 >= _LEAST_NOISE * (sizes**2).sum() / len(F)
    hidden = ~seen & (sizes > 4 * EPSILON * sizes[0])
    rest = y - U[:, seen] @ (U[:, seen].T @ y)
    # Noise alone puts an equal share of `rest` along each direction.
    by_chance = (2 * hidden.sum() + 15) / (len(y) - seen.sum()) * (rest @ rest)
    missed = math.sqrt(max(np.sum((U[:, hidden].T @ y) ** 2) - by_chance, 0.0))
    require_precise(missed, np.linalg.norm(y), f"With {points.kernel!r}, features that explain y")


class Search:
    """What is learned, where to start, and how to maximise from there.

    The noise is moved as a share of the mean of k(x, x). If `tied`, the kernel has a width for each
    column, and a weak prior ties them together.
    """

    def __init__(self, kernel: Any, noise: float, learn: Any, X: Objects, tied: bool) -> None:
        self.names, learns_noise, learns_factor = read_learn(learn, kernel)
        self.given, self.suited = kernel, suited_values(kernel, X, self.names)
        #: Each is None if it is learned.
        self.noise, self.factor = None if learns_noise else noise, None if learns_factor else 1.0
        self.learns = bool(self.names) or learns_noise or learns_factor
        self.tied = tied and np.ndim(self.suited.get("sigma", 0)) > 0
        # With no noise at all, the least share stands in for it while the rest is learned.
        self.share_is_free = self.noise != 0 and (learns_noise or learns_factor)

    def run(self, X: Objects, data: Measurements, restarts: int, rng: Any) -> tuple[Kernel, float]:
        """The kernel and the noise at the highest maximum that is found."""
        if self.noise == 0:
            data = data._replace(scatter=0.0, repeats=0.0)  # these tell of the noise alone
        self.likelihood = likelihood = Likelihood(X, self.names, data)
        self.least = _LEAST_NOISE * data.counts.max() / data.counts.mean()
        self.usual = self.noise / data.deviation**2 if self.noise else _USUAL_NOISE
        variance = float(likelihood.prepare(self.given).diagonal().mean()) or 1.0
        if self.factor:  # the kernel cannot grow to the size of y, so the noise may have to
            self.usual = _USUAL_NOISE * max(data.deviation**2 / variance, 1)
        best = self.best(restarts, rng)
        is_noiseless = self.noise is None and best.share < 10 * self.least
        if is_noiseless and data.repeats and not data.scatter:
            # Exact copies raise the likelihood without limit as the noise falls to 0. So each
            # object is now one measurement, whose variance is the noise divided by its count.
            return self.run(X, data._replace(repeats=0.0), restarts, rng)
        if self.at(kernel := best.kernel, best.share).score == -math.inf:
            raise SolverError(
                f"With {self.given!r}, the covariance of y is singular at every start, so nothing "
                "can be learned. Give a larger noise, or another kernel."
            )
        noise = likelihood.noise if self.noise is None else self.noise
        if self.noise is None:
            _require_visible(likelihood.points, data.y)
            _require_no_term_drowned(kernel, X)
        # If the residuals are clearly smaller than the least noise, that hides a better fit.
        if is_noiseless and likelihood.gradient()[""] < -0.1 * likelihood.n:
            quantity = f"With {kernel!r}, a noise variance below {noise:.2g}"
            require_precise(noise, data.deviation**2, quantity)
        return kernel if self.factor else times(likelihood.factor, kernel), noise

    def best(self, restarts: int, rng: np.random.RandomState) -> _Point:
        """The highest of the maxima from all the starts. Random ones are within a factor of 10."""
        best = first = max(starts := self.starts())
        for start in sorted(starts, reverse=True):
            rival = -math.inf if start.kernel is self.given else best.score
            best = max(best, self.maximise(start, rival))
        for _ in range(restarts):
            near = Coordinates(first.kernel, self.names)
            kernel = near.kernel(rng.uniform(-2.5, 2.5, len(near.owners)))
            share = self.usual * 10 ** rng.uniform(-3, 1)
            best = max(best, self.maximise(self.at(kernel, share)))
        for name in [] if self.tied else [name for name, v in self.suited.items() if np.ndim(v)]:
            while (wider := self.widened(best, name)).score > best.score + _SLIGHT:
                best = self.maximise(wider)
        return best

    def widened(self, point: _Point, name: str) -> _Point:
        """Widen columns, the widest first, until that does harm. A search may stop at a dip."""
        widths, suited = np.array(point.kernel.get_params()[name]), self.suited[name]
        for column in np.argsort(-widths / suited):
            widths[column] = min(30 * widths[column], _UNUSED * suited[column])
            wider = self.at(with_values(point.kernel, {name: widths}), point.share)
            if wider.score < point.score - _SLIGHT:
                break
            point = wider
        return point

    def at(self, kernel: Any, share: float) -> _Point:
        """The score of this kernel and share, which is −inf where it cannot be computed."""
        checkpoint("marginal likelihood")
        share = max(min(share, self.usual * _MOST_NOISE) * self.share_is_free, self.least)
        try:
            value = self.likelihood.value(kernel, share, self.factor, self.noise or None)
        except ValueError:  # the kernel overflows here
            value = -math.inf
        prior, gradient = self._prior(kernel, share) if self.tied else (0.0, 0.0)
        return _Point(value + prior, kernel, share, gradient)

    def _prior(self, kernel: Any, share: float) -> tuple[float, Floats]:
        """The logarithm of the prior, and its gradient by those of the widths and of the share.

        Widths are normal in their logarithms, about a common multiple of the suited ones. Little
        noise is the less likely the more widths there are, since many can fit noise exactly.
        """
        z = np.log(kernel.sigma / self.suited["sigma"]) / _SPREAD
        z -= z.sum() / len(z)
        noisy, power = share / (share + _USUAL_NOISE), min(len(z) / 4, 3)
        return power * math.log(noisy) - z @ z / 2, np.append(-z / _SPREAD, power * (1 - noisy))

    def starts(self) -> list[_Point]:
        """Each peak along the ladder, and the starts that the ladder cannot stand for."""
        top = max(ladder := self.ladder())
        starts = [p for i, p in enumerate(ladder) if p is max(ladder[max(i - 1, 0) : i + 2])]
        if self.share_is_free and self.given.known("value_range")[1] == math.inf:
            # One large column can make up all of k(x, x), so the share may have to be tiny.
            starts.append(max(self.at(top.kernel, self.least * 100.0**i) for i in range(5)))
        if top.share >= 1 or top in (ladder[0], ladder[-1]):
            # What looks like noise, or like a straight line, may be a curve along one column.
            kernels = (
                with_values(self.given, self.suited | {name: widths * stretch})
                for name, widths in self.suited.items()
                if np.ndim(widths) and len(widths) <= _MOST_TRIED
                for stretch in np.where(np.eye(len(widths)), 0.2, 1.5)
            )
            starts += sorted(self.at(kernel, self.usual / 3) for kernel in kernels)[-1:]
        given = self.at(self.given, self.usual)
        is_composed = any(name.endswith("k2") for name in self.given.get_params())
        return [*starts, given] if is_composed or given > top else starts

    def ladder(self) -> list[_Point]:
        """Ever narrower widths, from a nearly straight function to a nearly diagonal K."""
        widths = {name: value for name, value in self.suited.items() if name.endswith("sigma")}
        rungs: list[_Point] = []
        for narrowing in _NARROWINGS if widths else [1.0]:
            narrowed = {name: width / narrowing for name, width in widths.items()}
            kernel = with_values(self.given, self.suited | narrowed)
            rungs.append(self.at(kernel, share := rungs[-1].share if rungs else self.usual / 30))
            rows = np.abs(self.likelihood.points[:16].block(self.likelihood.points))
            if np.median(rows.sum(axis=1) / rows.diagonal()) < 2:
                break
            if self.share_is_free:
                rungs[-1] = max(rungs[-1], self.at(kernel, share * 30), self.at(kernel, share / 30))
        return rungs

    def maximise(self, start: _Point, rival: float = -math.inf) -> _Point:
        """The highest point that L-BFGS-B reaches. It gives up if it will not beat the `rival`."""
        # Under the prior, no width goes to infinity.
        coordinates = (Coordinates if self.tied else ColumnWidths)(start.kernel, self.names)
        best, previous = start, -math.inf
        # The last entry of t is for the share. While that has no upper bound, the first step of
        # L-BFGS-B has a length of at most 1, which is `pace` in t.
        box = np.vstack([coordinates.bounds(), [math.log(self.least / start.share), np.inf]])
        pace = np.array([self._pace(coordinates, name) for name in [*coordinates.owners, ""]])

        def loss(steps: Floats) -> tuple[float, Floats]:
            nonlocal best
            t = pace * steps
            point = self.at(coordinates.kernel(t[:-1]), start.share * np.exp(t[-1]))
            if point.score > -math.inf:
                best, gradient = max(best, point), np.hstack([*self.likelihood.gradient().values()])
                gradient[:-1] *= coordinates.slopes(t[:-1])
                gradient += point.prior_gradient
                gradient[-1] *= self.share_is_free
                if np.isfinite(gradient).all():
                    return start.score - point.score, -pace * gradient
            return 1.0, np.zeros(len(t))  # worse than the start, so the search steps back

        def after_step(_: Floats) -> None:
            """Stop unless ten more steps like the last would lead clearly past the rival."""
            nonlocal previous
            gain, previous = best.score - previous, best.score
            if best.score < rival and best.score + 10 * gain < rival + 1:
                raise StopIteration

        # Many parameters take many steps to settle digits that change no prediction.
        flat = min(0.005 * len(box), 0.05)
        limits = {"ftol": 1e-6, "gtol": flat, "maxiter": _MOST_STEPS, "maxcor": 30}
        if start.score > -math.inf:
            t, box = np.zeros(len(box)), box / pace[:, None]
            minimize(loss, t, jac=True, bounds=box, callback=after_step, options=limits)
        return best

    def _pace(self, coordinates: Coordinates, name: str) -> float:
        """A step in t that changes K by no more than about its own size."""
        if not name.endswith("period"):  # an error in a period adds up over all the cycles
            return 1.0
        step = 1e-6 * np.equal(coordinates.owners, name)
        points = [self.likelihood.prepare(coordinates.kernel(t)) for t in (0, step)]
        K, moved = (each[evenly(len(each), 32)].gram() for each in points)
        return min(1.0, float(1e-6 * np.linalg.norm(K) / np.linalg.norm(moved - K)))
