"""Large kernel jobs, cut into tiles that fit the processor's cache and shared among workers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import joblib
import numpy as np
from numba import njit

from kernellab.arrays import Floats
from kernellab.errors import InvalidKernelError
from kernellab.progress import Progress
from kernellab.threads import spread, stop_if_cancelled

if TYPE_CHECKING:
    from kernellab.kernels.embedding import Embedding

    Evaluate = Callable[[Embedding, Embedding], Floats]

Tile = tuple[slice, slice]

_LABEL = "Kernel values"
# Waking a thread, or passing it Python's lock, takes up to a tenth of a millisecond.
_NANOSECONDS_WORTH_A_THREAD = 125_000
_NANOSECONDS_FOR_A_STRIP = 2_000_000
_LARGEST_TILE = 392
_PYTHON_TILE = 24
_PROCESS_TILE = 4 * _PYTHON_TILE
# Partial sums are kept apart in this many lanes, so that results do not depend on timing.
_LANES = 16

# glibc hands freed memory back to the system, at a page fault for every 4 kB to get it again,
# until it has seen a larger array freed. That would double the time of a tile, so show it one.
np.empty(2**24, dtype=np.uint8)


def require_finite(values: Floats, points: Embedding) -> Floats:
    """Return `values`, unless the kernel overflowed or produced NaN."""
    if not np.isfinite(values).all():
        raise ValueError(
            f"{points.kernel!r} overflows float64, or gives NaN, on these objects: its values are "
            "not finite. Scale the data down, or choose milder kernel parameters."
        )
    return values


def cuts(length: int, most: int) -> list[slice]:
    """Cut range(length) into nearly equal slices, none longer than `most`."""
    pieces = -(-length // most)
    return [slice(length * i // pieces, length * (i + 1) // pieces) for i in range(pieces)]


def is_compiled(points: Embedding) -> bool:
    """Whether blocks of these points run outside Python, so that threads can share them."""
    return math.isfinite(points.cost)


def tile_side(points: Embedding) -> int:
    """The most rows or columns that a tile should have."""
    if not is_compiled(points):
        return _PYTHON_TILE
    # Dear values get smaller tiles, so that Ctrl-C and the progress bar get their turn.
    return min(max(int(math.sqrt(2e7 / max(points.cost, 1.0))), 16), _LARGEST_TILE)


def _is_small(A: Embedding, B: Embedding) -> bool:
    """Whether the job is over before a second thread could join in."""
    return len(A) * len(B) * A.cost < 2 * _NANOSECONDS_WORTH_A_THREAD


def row_strips(A: Embedding, B: Embedding, tallest: int | None = None) -> list[slice]:
    """Cut the rows of A into strips: an even number, if comparing them to B is worth threads."""
    height = tallest or tile_side(A)
    if not _is_small(A, B):
        pairs = -(-len(A) // (2 * height))
        height = -(-len(A) // (2 * pairs))
    return cuts(len(A), height)


def column_tiles(rows: Embedding, B: Embedding) -> list[slice]:
    """Cut B into the pieces that make one tile each with `rows`."""
    return cuts(len(B), tile_side(rows) ** 2 // len(rows))


def matrix(
    evaluate: Evaluate,
    A: Embedding,
    B: Embedding,
    out: Floats | None = None,
    mirror: Floats | None = None,
) -> Floats:
    """The whole matrix of `evaluate`, which is exactly symmetric if A is B.

    It is written to `out`, if given, and then its transpose to `mirror`, if that is given too.
    """
    if out is None and _is_small(A, B) and (A is not B or len(A) <= 300):
        return _evaluate_tile(evaluate, A, B)
    values = np.empty((len(A), len(B))) if out is None else out

    def store(tile: Tile, block: Floats) -> None:
        rows, columns = tile
        values[rows, columns] = block
        if A is B and rows != columns:
            values[columns, rows] = block.T
        if mirror is not None:
            mirror[columns, rows] = block.T

    def fill(tile: Tile) -> None:
        store(tile, _evaluate_tile(evaluate, *_sides(A, B, tile)))

    if _wants_processes(A, B):
        for tile, block in _in_processes(evaluate, A, B):
            store(tile, block)
    else:
        spread(fill, _tiles(A, B, tile_side(A)), _LABEL, is_compiled(A) and not _is_small(A, B))
    return values


def product(A: Embedding, B: Embedding, weights: Floats) -> Floats:
    """K(A, B) @ weights, a tile at a time."""
    if len(B) == 0 or len(A) == 0:
        return np.zeros((len(A), *weights.shape[1:]))
    if _is_small(A, B):
        return A.kernel.strip_times(A, B, weights)
    total = np.zeros((len(A), *weights.shape[1:]))

    def add(sums: Floats, tile: Tile, block: Floats) -> None:
        rows, columns = tile
        sums[rows] += block @ weights[columns]
        if A is B and rows != columns:
            sums[columns] += block.T @ weights[rows]

    def sum_strip(rows: slice) -> None:
        total[rows] = A.kernel.strip_times(A[rows], B, weights)

    def sum_lane(lane: list[Tile]) -> Floats:
        sums = np.zeros_like(total)
        for tile in lane:
            stop_if_cancelled()
            rows, columns = _sides(A, B, tile)
            add(sums, tile, rows.block(columns))
        return sums

    if _wants_processes(A, B):
        for tile, block in _in_processes(type(A).block, A, B):
            add(total, tile, block)
    elif A is B:
        upper = _tiles(A, B, tile_side(A))
        lanes = [upper[start::_LANES] for start in range(min(_LANES, len(upper)))]
        total += sum(spread(sum_lane, lanes, _LABEL, is_compiled(A)))
    else:
        tallest = max(tile_side(A), int(_NANOSECONDS_FOR_A_STRIP / (len(B) * A.cost)))
        spread(sum_strip, row_strips(A, B, tallest), _LABEL, is_compiled(A))
    return total


def strip_times(A: Embedding, B: Embedding, weights: Floats) -> Floats:
    """K(A, B) @ weights on this thread, a tile at a time."""
    side = tile_side(A)
    if len(A) * len(B) <= side**2:
        return A.block(B) @ weights
    total = np.zeros((len(A), *weights.shape[1:]))
    for rows in cuts(len(A), side**2 // min(side, len(B))):
        strip = A[rows]
        for columns in column_tiles(strip, B):
            stop_if_cancelled()
            total[rows] += strip.block(B[columns]) @ weights[columns]
    return total


def _tiles(A: Embedding, B: Embedding, side: int) -> list[Tile]:
    """Tiles that cover the matrix, or just its upper triangle if A is B."""
    if A is B:
        pieces = cuts(len(A), min(side, max(_PYTHON_TILE, -(-len(A) // 3))))
        return [(rows, columns) for i, rows in enumerate(pieces) for columns in pieces[i:]]
    width = min(side * side // min(side, len(A)), len(B) if _is_small(A, B) else -(-len(B) // 2))
    return [(rows, columns) for rows in cuts(len(A), side) for columns in cuts(len(B), width)]


def _sides(A: Embedding, B: Embedding, tile: Tile) -> tuple[Embedding, Embedding]:
    """The points of a tile: one and the same embedding twice, on the diagonal."""
    rows, columns = tile
    left = A[rows]
    return left, left if A is B and rows == columns else B[columns]


def _evaluate_tile(evaluate: Evaluate, A: Embedding, B: Embedding) -> Floats:
    with np.errstate(all="ignore"):
        block = require_finite(evaluate(A, B), A)
    if A is B:
        if not A.kernel.always_psd:
            require_symmetric(block, repr(A.kernel))
        block = np.ascontiguousarray(block, dtype=np.float64)
        _mirror(block)
    return block


@njit(cache=True, nogil=True)
def _mirror(values: Floats) -> None:
    """Copy the upper triangle onto the lower, a few rows at a time to stay in the cache."""
    for start in range(0, len(values), 16):
        for j in range(start, len(values)):
            for i in range(start, min(start + 16, j)):
                values[j, i] = values[i, j]


def require_symmetric(K: Floats, name: str) -> None:
    """Refuse a matrix that differs from its transpose by more than float32's rounding."""
    gaps = np.abs(K - K.T)
    if gaps.max() > 1e-6 * np.abs(K).max():
        i, j = np.unravel_index(gaps.argmax(), K.shape)
        raise InvalidKernelError(
            f"{name} is not symmetric: one pair of objects gives {K[i, j]:.7g} one way round and "
            f"{K[j, i]:.7g} the other. A kernel must have k(a, b) = k(b, a)."
        )


def _wants_processes(A: Embedding, B: Embedding) -> bool:
    """Python kernels go to joblib's workers, if `joblib.parallel_config` asks for several."""
    worth_it = not is_compiled(A) and len(A) * len(B) > _PYTHON_TILE**2
    return worth_it and joblib.effective_n_jobs(None) > 1


def _in_processes(evaluate: Evaluate, A: Embedding, B: Embedding) -> Iterator[tuple[Tile, Floats]]:
    side = int(np.clip(math.sqrt(len(A) * len(B)) / 6, _PYTHON_TILE, _PROCESS_TILE))
    tiles = _tiles(A, B, side)
    jobs = (joblib.delayed(_in_worker)(evaluate, _sides(A, B, tile)) for tile in tiles)
    with Progress(_LABEL) as progress:
        for done, block in enumerate(joblib.Parallel(return_as="generator")(jobs)):
            yield tiles[done], block
            progress.report((done + 1) / len(tiles))


def _in_worker(evaluate: Evaluate, sides: tuple[Embedding, Embedding]) -> Floats:
    with joblib.parallel_config(n_jobs=1):
        return matrix(evaluate, *sides)
