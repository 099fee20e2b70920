"""Timing kernellab and its peers side by side, after checking that their answers agree."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

Job = Callable[[], Any]

_MOST_ROUNDS = 7
_SECONDS_FOR_EACH = 1.5
# Idle BLAS and TBB threads spin for a moment, and would slow whoever runs next.
_REST = 0.12


class Result(NamedTuple):
    work: str
    peer: str
    ours: float
    theirs: float
    target: float | None


@dataclass
class Race:
    """One piece of work. `agree(ours, theirs)` raises unless two results are the same."""

    work: str
    ours: Job
    peers: dict[str, Job]
    agree: Callable[[Any, Any], None]
    #: The ratio aimed at against the fastest peer, or against each peer by name.
    target: float | dict[str, float] | None = None

    def run(self) -> list[Result]:
        """The best time of each over several rounds, taken by turns."""
        jobs = {"": self.ours, **self.peers}
        first = {name: _once(job) for name, job in jobs.items()}
        for name in self.peers:
            self.agree(first[""][1], first[name][1])
        # Of a long job, the run that was checked counts too: starting up is no part of its time.
        times = {name: [seconds] if seconds > 1 else [] for name, (seconds, _) in first.items()}
        repeats = {name: max(1, int(0.01 / seconds)) for name, (seconds, _) in first.items()}
        del first
        for _ in range(_MOST_ROUNDS):
            for name, job in jobs.items():
                if sum(times[name]) < _SECONDS_FOR_EACH:
                    times[name].append(_once(job, repeats[name])[0])
        best = {name: min(seconds) for name, seconds in times.items()}
        if isinstance(self.target, dict):
            return [Result(self.work, p, best[""], best[p], self.target[p]) for p in self.peers]
        fastest = min(self.peers, key=best.__getitem__)
        return [Result(self.work, fastest, best[""], best[fastest], self.target)]


def _once(job: Job, repeats: int = 1) -> tuple[float, Any]:
    time.sleep(_REST)
    start = time.perf_counter()
    for _ in range(repeats):
        result = job()
    return (time.perf_counter() - start) / repeats, result


def close(share: float) -> Callable[[Any, Any], None]:
    """Agreement to a share of the largest value."""

    def agree(ours: Any, theirs: Any) -> None:
        error = np.abs(np.asarray(ours) - theirs).max() / np.abs(theirs).max()
        if not error <= share:
            raise AssertionError(f"The answers differ by {error:.3g} of the largest.")

    return agree


def same_labels(ours: Any, theirs: Any) -> None:
    """Agreement on 99% of the objects: tied votes, and points within tolerance, may differ."""
    if (share := np.mean(ours == theirs)) < 0.99:
        raise AssertionError(f"Only {share:.1%} of the predictions agree.")


def duration(seconds: float) -> str:
    """A time to three digits."""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"
