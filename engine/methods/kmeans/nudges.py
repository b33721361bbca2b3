"""Points on a border may be better off across it, once both centres have followed them."""

import numpy as np

from engine.data.arrays import Floats, squared_lengths
from engine.methods.kmeans.partition import Partition


def nudged_centers(run: Partition) -> Floats | None:
    """The means after the crossings that pay best, one for each cluster at most; or None.

    This is Hartigan's test, made for the nearest point to each border, the nearest two, and so on.
    """
    points, k, each = run.points, len(run.centers), np.arange(run.points.rows)
    blocks = points.blocks(points.rows, run.centers.size // 4 + 1)
    squares = np.hstack([points.distances_from(run.centers, block) for block in blocks])
    own = squares[run.labels, each]
    squares[run.labels, each] = np.inf
    borders = run.labels * k + squares.argmin(axis=0)
    rows = np.lexsort((squares.min(axis=0) - own, borders))
    borders = borders[rows]
    old, new = np.divmod(borders, k)

    # Entry i is for moving the points from the first on its border up to the i-th.
    first = borders.searchsorted(borders)
    moved = each - first + 1
    offsets = points.values[rows] - run.centers[old]
    running = offsets.cumsum(axis=0)
    from_old = running - (running - offsets)[first]
    from_new = from_old + moved[:, None] * (run.centers[old] - run.centers[new])
    staying, joined = run.sizes[old] - moved, run.sizes[new] + moved
    saved = squared_lengths(from_old) * run.sizes[old] / np.maximum(staying, 1)
    saved = (saved - squared_lengths(from_new) * run.sizes[new] / joined) / moved

    centers, taken = run.centers.copy(), set[int]()
    paying = ((saved > 0) & (staying > 0)).nonzero()[0]
    for i in paying[(-saved[paying]).argsort(kind="stable")]:
        if taken.isdisjoint(pair := (old[i], new[i])):
            centers[old[i]] -= from_old[i] / staying[i]
            centers[new[i]] += from_new[i] / joined[i]
            taken.update(pair)
    return centers if taken else None
