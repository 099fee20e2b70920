"""The nearest points in feature space, found a tile at a time."""

import numpy as np
from numba import njit

from kernellab.arrays import Floats, Indices
from kernellab.kernels import tiles
from kernellab.kernels.embedding import Embedding
from kernellab.kernels.validity import never_negative
from kernellab.threads import spread, stop_if_cancelled


def nearest(queries: Embedding, points: Embedding, how_many: int) -> tuple[Floats, Indices]:
    """The squared distances and positions of each query's nearest points, the nearest first.

    Of points at the same distance, to within rounding, the earlier comes first.
    """
    kernel = queries.kernel
    # Where all points have one norm, the largest kernel values are the nearest. Unlike the
    # distances, those still differ when they are far below k(a, a).
    norms = None if kernel.has_own_remoteness else points.diag()
    by_value = norms is not None and np.ptp(norms) == 0
    remoteness = np.full((len(queries), how_many), np.inf)
    positions = np.zeros((len(queries), how_many), dtype=np.intp)

    def search(rows: slice) -> None:
        strip = queries[rows]
        for columns in tiles.column_tiles(strip, points):
            stop_if_cancelled()
            with np.errstate(all="ignore"):
                tile = strip, points[columns]
                block = -kernel.block(*tile) if by_value else kernel.remoteness(*tile)
            _admit(
                tiles.require_finite(block, strip), columns.start, remoteness[rows], positions[rows]
            )

    spread(search, tiles.row_strips(queries, points), "Neighbours", tiles.is_compiled(queries))
    if norms is None or not by_value:
        return kernel.from_remoteness(queries, remoteness), positions
    lengths = queries.diag()[:, None] + norms[0]
    return never_negative(lengths + 2 * remoteness, lengths, kernel), positions


@njit(cache=True, nogil=True)
def _admit(block: Floats, offset: int, best: Floats, positions: Indices) -> None:
    """Insert into each row's sorted list of the best whatever in the block beats its last."""
    last = best.shape[1] - 1
    for i in range(len(block)):
        row, values, places = block[i], best[i], positions[i]
        worst = values[last]
        for j in range(len(row)):
            clearly = row[j] + 1e-12 * abs(row[j])
            if clearly < worst:
                slot = last
                while slot > 0 and values[slot - 1] > clearly:
                    values[slot], places[slot] = values[slot - 1], places[slot - 1]
                    slot -= 1
                values[slot], places[slot] = row[j], offset + j
                worst = values[last]
