"""Checks for chapter 05."""

from typing import Any

import numpy as np

from kernellab.arrays import Floats
from kernellab.exercises import pictures
from kernellab.exercises.calling import ALL_LIBRARY_CODE
from kernellab.exercises.catalogue import Assignment
from kernellab.exercises.inputs import points
from kernellab.exercises.trial import Case, Trial
from kernellab.kernels.base import Kernel
from kernellab.kernels.dot_products import Linear
from kernellab.kernels.stationary import RBF

ASSIGNMENT = Assignment("05-building-kernels")

NO_TWO = "That is exp(−‖a − b‖² / σ²). This course divides by 2σ²."
NO_SQUARE = "σ is not squared in your formula. The divisor is 2σ²."


def _rbf_cases(rng: np.random.Generator) -> list[Case]:
    cases = [Case(A=np.array([[0.0]]), B=np.array([[rng.choice([2.0, 4.0])]]), sigma=3.0)]
    for n, m, d in [(2, 3, 2), (5, 8, 3)]:
        sigma = round(rng.uniform(1.5, 2.8), 1)
        cases.append(Case(A=points(rng, n, d), B=points(rng, m, d), sigma=sigma))
    return cases


def _built_kernel(trial: Trial, **inputs: Any) -> Kernel:
    kernel = trial.call(**inputs)
    if not isinstance(kernel, Kernel):
        hint = "Return the kernel itself, such as `2 * kl.Linear()`, without calling it."
        trial.fail("The result should be a kernellab kernel.", hint, got=kernel)
    if not kernel.always_psd:
        hint = "Start from kernellab's valid kernels, and use only the construction rules."
        trial.fail("Nothing proves this kernel valid.", hint, got=kernel)
    return kernel


@ASSIGNMENT.exercise(points=2, without=ALL_LIBRARY_CODE)
def rbf(trial: Trial) -> None:
    trial.compare(
        _rbf_cases(trial.rng),
        lambda A, B, sigma: RBF(sigma)(A, B),
        {
            NO_TWO: lambda K, **_: K**2,
            NO_SQUARE: lambda K, sigma, **_: K**sigma,
            "The distance in the exponent must be squared.": (
                lambda K, A, B, sigma: np.exp(-Linear().distance(A, B) / (2 * sigma**2))
            ),
            "`/ 2 * sigma**2` multiplies by σ². Put the divisor in brackets.": (
                lambda K, sigma, **_: K ** (sigma**4)
            ),
            "The minus sign in the exponent is missing.": lambda K, **_: 1 / K,
            "The rows belong to A and the columns to B.": lambda K, **_: K.T,
        },
    )


@ASSIGNMENT.exercise(points=2, without=ALL_LIBRARY_CODE)
def median_width(trial: Trial) -> None:
    def distances(X: Floats) -> Floats:
        return Linear().distance(X)[np.triu_indices(len(X), 1)]

    # An odd number of pairs, so that the root of the median square is right as well.
    samples = [points(trial.rng, n, d) for n, d in [(3, 1), (6, 2), (7, 3), (15, 4)]]
    trial.compare(
        [Case(X=X) for X in samples],
        lambda X: np.median(distances(X)),
        {
            "The zeros on the diagonal are pulling the median down. Leave them out.": (
                lambda _, X: np.median(Linear().distance(X))
            ),
            "That is the median squared distance, and σ is a distance.": lambda s, X: s**2,
            "That is the mean, which one far point can drag anywhere. Take the median.": (
                lambda _, X: distances(X).mean()
            ),
        },
    )


@ASSIGNMENT.exercise(points=3, without=("kernellab.kernels.stationary", "sklearn"))
def rbf_from_rules(trial: Trial) -> None:
    def values(A: Floats, B: Floats, sigma: float) -> Floats:
        return trial.run(_built_kernel(trial, sigma=sigma), A, B)

    trial.compare(
        _rbf_cases(trial.rng),
        lambda A, B, sigma: RBF(sigma)(A, B),
        {
            NO_TWO: lambda K, **_: K**2,
            NO_SQUARE: lambda K, sigma, **_: K**sigma,
            "That is the middle factor. The other two depend on one point each: which rule "
            "brings those in?": lambda K, A, B, sigma: np.exp(A @ B.T / sigma**2),
        },
        measure=values,
        what="k(A, B)",
        hint="Multiply out ‖a − b‖², and write the exponential of that sum as three factors.",
    )


def _bookings(rng: np.random.Generator, n: int, first_day: int) -> tuple[Floats, Any]:
    """Hours since opening, °C and a ticket number. The terrace fills on warm afternoons."""
    hour, warmth = rng.uniform(0, 24, n), rng.uniform(5, 30, n)
    time = 24 * rng.integers(first_day, first_day + 60, n) + hour
    X = np.column_stack([time, warmth, rng.integers(0, 10_000, n)])
    return X, (hour > 10) & (hour < 22) & (warmth > 14)


@ASSIGNMENT.exercise(points=3)
def terrace_kernel(trial: Trial) -> None:
    kernel = _built_kernel(trial)
    (X, y), (Z, truth) = _bookings(trial.fixed_rng, 500, 0), _bookings(trial.fixed_rng, 1000, 60)

    def predict(Z: Floats) -> Floats:
        return y[trial.run(kernel.distance, Z, X).argmin(axis=1)]

    predicted = predict(Z)
    if (accuracy := np.mean(predicted == truth)) >= 0.9:
        return

    def matters(*step: float) -> bool:
        return bool(np.mean(predict(Z + step) != predicted) > 0.02)

    if matters(0, 0, 3000):
        hint = "The ticket number changes your predictions. `.on([0])` sees column 0 only."
    elif matters(-24 * 60, 0, 0):
        hint = "The same hour on another day should look the same. Which kernel repeats?"
    elif not (matters(6, 0, 0) and matters(0, 8, 0)):
        hint = "Both the hour and the temperature count, and your kernel ignores one of them."
    else:
        hint = "The ingredients are there. Check that the period is a day, and balance the widths."
    trial.fail(
        f"The nearest neighbour is right on {accuracy:.1%} of the later bookings, short of 90%.",
        hint,
        pictures.labelled_points(
            np.column_stack([Z[:, 0] % 24, Z[:, 1]])[:300],
            truth[:300],
            (predicted != truth)[:300],
            axes=("hour of the day", "temperature (°C)"),
            names=("indoors", "terrace"),
        ),
    )
