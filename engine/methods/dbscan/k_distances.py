"""The k-distances: for each point, the smallest eps at which it is a core point."""

from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Floats, sample_rows
from engine.distances import BLOCK_CELLS, MINKOWSKI_POWERS, QuickDistances, Space, blocks
from engine.progress import Progress

ALL_ROWS = 5_000
SAMPLED_ROWS = 1_000
# With more columns a k-d tree visits nearly every point, and is slower than comparing them all.
_MOST_TREE_COLUMNS = 16
_ROWS_AT_ONCE = 50
# Building a tree cannot be cancelled; one of this size takes about 60 ms.
_ROWS_PER_TREE = 200_000

_LATEST: WeakKeyDictionary[Space, tuple[int, Floats]] = WeakKeyDictionary()


def k_distances(space: Space, k: int, progress: Progress) -> Floats:
    """In row order, each point's distance to its k-th nearest, counting itself as the first.

    On large data these are a seeded sample's, measured against all the points. With fewer than k
    points there are none.
    """
    known = _LATEST.get(space)
    if known is None or known[0] != k:
        known = _LATEST[space] = k, _measure(space, k, progress)
    return known[1]


def _measure(space: Space, k: int, progress: Progress) -> Floats:
    points, power = space.points, MINKOWSKI_POWERS.get(space.metric)
    if k > len(points):
        return np.empty(0)
    rows = sample_rows(len(points), ALL_ROWS if len(points) <= ALL_ROWS else SAMPLED_ROWS)
    found = np.empty(len(rows))
    if power and points.shape[1] <= _MOST_TREE_COLUMNS and len(points) > ALL_ROWS:
        from scipy.spatial import KDTree

        trees = []
        for part in blocks(len(points), _ROWS_PER_TREE):
            progress("k-distances", 0)
            trees.append(KDTree(points[part], 32, compact_nodes=False, balanced_tree=False))
        for block in blocks(len(rows), _ROWS_AT_ONCE):
            progress("k-distances", block.start / len(rows))
            nearest = np.column_stack([t.query(points[rows[block]], k, p=power)[0] for t in trees])
            found[block] = np.partition(nearest, k - 1)[:, k - 1]
        return found
    distances = QuickDistances(space, points)
    for block in blocks(len(rows), _ROWS_AT_ONCE):
        nearest = np.empty((block.stop - block.start, 0))
        for others in blocks(len(points), max(BLOCK_CELLS // _ROWS_AT_ONCE, k)):
            progress("k-distances", block.start / len(rows))
            nearest = np.hstack([nearest, distances.between(rows[block], others)])
            nearest = np.partition(nearest, k - 1)[:, :k]
        found[block] = nearest[:, k - 1]
    return found
