"""The nearest points in feature space, found a tile at a time."""

import numpy as np

from kernellab.arrays import Floats, Indices
from kernellab.engine import tiles
from kernellab.engine.embedding import Embedding
from kernellab.engine.limits import require_room_for_result
from kernellab.engine.loops import compiled
from kernellab.engine.precision import TOLERANCE, require_decided, typical_squared_distance
from kernellab.engine.threads import checkpoint, parallel_map
from kernellab.errors import PrecisionError
from kernellab.kernels.distances import RadialPoints

# Distances that agree to this share are equal: they would differ in other units or batches.
_SAME = 1e-12


def nearest(queries: Embedding, points: Embedding, how_many: int) -> tuple[Floats, Indices]:
    """The squared distances and positions of each query's nearest points, the nearest first.

    Of points at the same distance the earlier comes first, unless only underflow made it the same.
    """
    wanted = min(how_many + 1, len(points))  # one more shows whether the last has a rival
    require_room_for_result(len(queries), 2 * wanted, "Listing these neighbours")
    best = np.full((len(queries), wanted), np.inf)
    positions = np.zeros((len(queries), wanted), dtype=np.intp)
    # A profile that is valid in any number of dimensions falls all the way (Schoenberg), so the
    # order is that of the distances before the profile, which neither underflow nor saturate.
    radial = queries if isinstance(queries, RadialPoints) and queries.is_proven else None
    method = "separations" if radial else "distance_block"

    def search(strip: slice) -> None:
        with np.errstate(all="ignore"):
            for (rows, columns), block in tiles.blocks(queries[strip], points, method):
                _admit(block, columns.start, best[strip][rows], positions[strip][rows])

    parallel_map(search, tiles.row_strips(queries, points), "neighbours", queries.is_compiled)
    points.kernel.require_finite(best)
    squared = radial.squared_distances_at(best) if radial else best
    if wanted > how_many and not (radial and not radial.rounding_error(True).any()):
        _examine_ties(queries, points, squared, positions, by_logarithms=not radial)
    return squared[:, :how_many], positions[:, :how_many]


def _examine_ties(
    queries: Embedding, points: Embedding, squared: Floats, positions: Indices, by_logarithms: bool
) -> None:
    """Refuse the ties that rounding made, and settle by logarithms those that underflow made."""
    of_last_two = points[positions[:, -2:].ravel()].rounding_error(True).reshape(-1, 2)
    errors = 2 * (queries.rounding_error(True) + of_last_two.max(axis=1)) ** 2
    errors += 2 * _SAME * squared[:, -1]
    tied = np.diff(squared, axis=1) <= errors[:, None]
    if not tied.any():
        return
    scale = np.minimum(squared[:, -1], typical_squared_distance(points))
    for row in np.flatnonzero(tied[:, -1] & (errors > TOLERANCE * scale)):
        rivals = positions[row, squared[row] >= squared[row, -1] - errors[row]]
        require_decided(errors[row], scale[row], points[rivals], points)
    for row in np.flatnonzero(tied.any(axis=1)) if by_logarithms and not queries.is_linear else ():
        checkpoint("ties")
        query, first = queries[row : row + 1], tied[row].argmax()
        # A value below this has no say in k(a, a) − 2 k(a, b) + k(b, b). Only its logarithm has.
        faint = np.log(1e3 * _SAME * squared[row, -1] + 1e-300)
        if all(np.all(logs > faint) for logs in logarithms(query, points[positions[row, first:]])):
            continue
        everything = query.distance_block(points)[0]
        near = np.flatnonzero(everything <= squared[row, -1] + errors[row])
        logs = [each[0] for each in logarithms(query, points[near])]
        levels = _levels(everything[near], errors[row])
        keys = [_levels(-each, _SAME * np.abs(each)) for each in reversed(logs)]
        order = np.lexsort((*keys, levels))[: squared.shape[1]]
        if np.isnan(logs[0][order[-2:]]).all() and levels[order[-1]] == levels[order[-2]]:
            raise underflow_error(points.kernel, row)
        positions[row] = near[order]


def logarithms(query: Embedding, points: Embedding) -> list[Floats]:
    """log k(query, x), and then the same for the parts, which a constant in k may have drowned."""
    pairs = zip(query.fields, points.fields, strict=True)
    parts = [logs for a, b in pairs if isinstance(a, Embedding) for logs in logarithms(a, b)]
    return [] if query.is_linear else [query.log_block(points), *parts]


def underflow_error(kernel: object, row: int | np.integer) -> PrecisionError:
    """The error for an object whose kernel values are all 0, where their logarithms are unknown."""
    return PrecisionError(
        f"{kernel!r} is 0 between object {row} and the training objects, as after an underflow, so "
        "none is nearer than another. Standardise the data, or widen the kernel."
    )


def _levels(values: Floats, error: Floats | float) -> Indices:
    """The rank of each value, shared by those that are within `error` of each other."""
    order = np.argsort(values)
    with np.errstate(invalid="ignore"):
        steps = ~(np.diff(values[order]) <= np.broadcast_to(error, values.shape)[order][:-1])
    steps &= np.isfinite(values[order][:-1])
    return np.append(0, np.cumsum(steps))[np.argsort(order)]


@compiled()
def _admit(block: Floats, offset: int, best: Floats, positions: Indices) -> None:
    """Insert into each row's sorted list of the best whatever in the block beats its last."""
    last = best.shape[1] - 1
    for i in range(len(block)):
        row, values, places = block[i], best[i], positions[i]
        worst, nearer = values[last], 0
        for j in range(len(row)):  # this runs on vector instructions, and mostly finds none
            nearer += row[j] < worst
        for j in range(len(row) if nearer else 0):
            clearly = row[j] + _SAME * abs(row[j])
            if clearly < worst:
                slot = last
                while slot > 0 and values[slot - 1] > clearly:
                    values[slot], places[slot] = values[slot - 1], places[slot - 1]
                    slot -= 1
                values[slot], places[slot] = row[j], offset + j
                worst = values[last]
