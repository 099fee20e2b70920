"""Large kernel jobs, cut into tiles that fit the processor's cache and shared among workers."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import joblib
import numpy as np

from kernellab.arrays import Floats
from kernellab.engine.progress import clock
from kernellab.engine.threads import checkpoint, parallel_map
from kernellab.engine.validity import require_symmetric

#: An `Embedding`, whose methods call the functions here.
Points = Any
#: The name of the method of `Points` that computes a tile: "block" or "distance_block".
Method = str
Tile = tuple[slice, slice]

_LABEL = "kernel values"
# A job of fewer nanoseconds than this is over before a second thread has woken.
_WORTH_THREADS = 250_000
# A tile of this side takes 1.2 MB. For plain Python it is small, so that workers can share a job.
_SIDE, _PYTHON_SIDE = 392, 24
# Partial sums are kept apart in this many groups, so that results do not depend on timing.
_GROUPS = 16


def cuts(length: int, most: int) -> list[slice]:
    """Cut range(length) into nearly equal slices, none longer than `most`."""
    pieces = -(-length // most)
    return [slice(length * i // pieces, length * (i + 1) // pieces) for i in range(pieces)]


def tile_side(A: Points) -> int:
    """The most rows or columns of a tile. Slow values get fewer, so that Ctrl-C is heard."""
    if not A.is_compiled:
        return _PYTHON_SIDE
    return min(max(int(math.sqrt(2e7 / max(A.cost, 1.0))), 16), _SIDE)


def _is_small(A: Points, B: Points) -> bool:
    return len(A) * len(B) * A.cost < _WORTH_THREADS


def row_strips(A: Points, B: Points, tallest: int | None = None) -> list[slice]:
    """Cut the rows of A into strips: an even number, if comparing them to B is worth threads."""
    height = tallest or tile_side(A)
    if not _is_small(A, B):
        pairs = -(-len(A) // (2 * height))
        height = -(-len(A) // (2 * pairs))
    return cuts(len(A), height)


def blocks(A: Points, B: Points, method: Method = "block") -> Iterator[tuple[Tile, Floats]]:
    """Each tile of the matrix for A and B in turn, computed on this thread."""
    side = tile_side(A)
    for rows in cuts(len(A), side**2 // min(side, len(B))):
        strip = A[rows]
        for columns in cuts(len(B), side**2 // len(strip)):
            checkpoint(_LABEL)
            yield (rows, columns), getattr(strip, method)(B[columns])


def matrix(A: Points, B: Points, method: Method = "block", out: Floats | None = None) -> Floats:
    """The whole matrix, in `out` if that is given. It is exactly symmetric if A is B."""
    if out is None and _is_small(A, B) and (A is not B or len(A) <= 300):
        return _as_entries(_tile(A, B, method, A is B), A, A is B)
    values = np.empty((len(A), len(B))) if out is None else out

    def store(_: int, rows: slice, columns: slice, block: Floats) -> None:
        values[rows, columns] = _as_entries(block, A, A is B and rows == columns)
        if A is B and rows != columns:
            values[columns, rows] = block.T

    _for_each_tile(A, B, method, store)
    return values


def product(A: Points, B: Points, weights: Floats) -> Floats:
    """K(A, B) @ weights, without holding K."""
    if len(A) == 0 or len(B) == 0:
        return np.zeros((len(A), *weights.shape[1:]))
    if _is_small(A, B):
        return A.block_dot(B, weights)
    if not (_wants_processes(A, B) or (A is B and weights.size * _GROUPS < 2**24)):
        strips = row_strips(A, B, max(tile_side(A), int(8 * _WORTH_THREADS / (len(B) * A.cost))))
        parts = parallel_map(lambda s: A[s].block_dot(B, weights), strips, _LABEL, A.is_compiled)
        return np.concatenate(parts)
    sums = np.zeros((_GROUPS, len(A), *weights.shape[1:]))

    def add(group: int, rows: slice, columns: slice, block: Floats) -> None:
        sums[group, rows] += block @ weights[columns]
        if A is B and rows != columns:  # symmetry halves the work
            sums[group, columns] += block.T @ weights[rows]

    _for_each_tile(A, B, "block", add, _GROUPS)
    return sums.sum(axis=0)


def _for_each_tile(
    A: Points, B: Points, method: Method, use: Callable[..., None], groups: int = 0
) -> None:
    """Call ``use(group, rows, columns, values)``. The tiles of a group come one after another."""
    if _wants_processes(A, B):
        side = int(np.clip(math.sqrt(len(A) * len(B)) / 6, _PYTHON_SIDE, 4 * _PYTHON_SIDE))
        tiles = _tiles(A, B, side)
        jobs = (joblib.delayed(_tile)(*sides(A, B, tile), method, A is B) for tile in tiles)
        with clock("kernellab"):
            for done, block in enumerate(joblib.Parallel(return_as="generator")(jobs)):
                use(0, *tiles[done], block)
                checkpoint(f"{_LABEL}: {done + 1} of {len(tiles)}")
        return
    tiles = _tiles(A, B, tile_side(A))
    groups = min(groups or len(tiles), len(tiles))

    def visit(group: int) -> None:
        for tile in tiles[group::groups]:
            checkpoint(_LABEL)
            use(group, *tile, _tile(*sides(A, B, tile), method, A is B))

    parallel_map(visit, range(groups), _LABEL, A.is_compiled and not _is_small(A, B))


def upper_tiles(n: int, side: int) -> list[Tile]:
    """Tiles that cover the upper triangle of an n × n matrix."""
    pieces = cuts(n, side)
    return [(rows, columns) for i, rows in enumerate(pieces) for columns in pieces[i:]]


def _tiles(A: Points, B: Points, side: int) -> list[Tile]:
    if A is B:
        return upper_tiles(len(A), min(side, max(_PYTHON_SIDE, -(-len(A) // 3))))
    width = min(side * side // min(side, len(A)), len(B) if _is_small(A, B) else -(-len(B) // 2))
    return [(rows, columns) for rows in cuts(len(A), side) for columns in cuts(len(B), width)]


def sides(A: Points, B: Points, tile: Tile) -> tuple[Points, Points]:
    """The points of a tile: one and the same embedding twice, on the diagonal."""
    rows, columns = tile
    left = A[rows]
    return left, left if A is B and rows == columns else B[columns]


@np.errstate(all="ignore")
def _tile(A: Points, B: Points, method: Method, will_be_mirrored: bool) -> Floats:
    """Before a tile stands in for its transpose, an unproven kernel is asked the other way too."""
    block = getattr(A, method)(B)
    if A.is_proven or not will_be_mirrored:
        return block
    if A is B or A.is_compiled:
        reverse = (block if A is B else getattr(B, method)(A)).T
    else:  # every value is slow, so each object is asked about once
        reverse = block.copy()
        for i, j in ((t % len(A), t % len(B)) for t in range(max(block.shape))):
            reverse[i, j] = getattr(B[j : j + 1], method)(A[i : i + 1])[0, 0]
    require_symmetric(A.kernel.require_finite(block), reverse, A.kernel)
    return block


def _as_entries(block: Floats, A: Points, is_on_diagonal: bool) -> Floats:
    A.kernel.require_finite(block)
    return np.where(np.tri(len(block), dtype=bool), block.T, block) if is_on_diagonal else block


def _wants_processes(A: Points, B: Points) -> bool:
    """Python kernels go to joblib's workers, if `joblib.parallel_config` asks for several."""
    worth_it = not A.is_compiled and len(A) * len(B) > _PYTHON_SIDE**2
    return worth_it and joblib.effective_n_jobs(None) > 1
