"""The k-distances of the points, and the eps that they suggest."""

from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Floats, sample_rows
from engine.distances import BLOCK_CELLS, MINKOWSKI_POWERS, Space, blocks
from engine.progress import Progress, unwatched

ALL_ROWS = 5_000
SAMPLED_ROWS = 1_000
# With more columns a k-d tree visits nearly every point, and is slower than comparing them all.
_MOST_TREE_COLUMNS = 16

_LATEST: WeakKeyDictionary[Space, tuple[int, Floats]] = WeakKeyDictionary()


def k_distances(space: Space, k: int, progress: Progress = unwatched) -> Floats:
    """Ascending: each point's distance to its k-th nearest, counting itself as the first.

    On large data these are a seeded sample's, measured against all the points. With fewer than k
    points there are none.
    """
    known = _LATEST.get(space)
    if known is None or known[0] != k:
        distances = space.in_data_units(np.sort(_measure(space, k, progress)))
        distances.flags.writeable = False
        known = _LATEST[space] = k, distances
    return known[1]


def _measure(space: Space, k: int, progress: Progress) -> Floats:
    rows, columns = space.points.shape
    if k > rows:
        return np.empty(0)
    asked = space.points[sample_rows(rows, rows if rows <= ALL_ROWS else SAMPLED_ROWS)]
    found = np.empty(len(asked))
    power = MINKOWSKI_POWERS.get(space.metric)
    if power and columns <= _MOST_TREE_COLUMNS:
        from scipy.spatial import KDTree

        tree = KDTree(space.points, leafsize=32, balanced_tree=False, compact_nodes=False)
        for block in blocks(len(asked), 50):
            progress("k-distances", block.start / len(asked))
            found[block] = tree.query(asked[block], [k], p=power)[0][:, 0]
        return found
    for block in blocks(len(asked), BLOCK_CELLS // rows):
        progress("k-distances", block.start / len(asked))
        found[block] = np.partition(space.between(asked[block], space.points), k - 1)[:, k - 1]
    return found


def suggest_eps(space: Space, min_samples: int, progress: Progress = unwatched) -> float:
    distances = k_distances(space, min(max(min_samples, 2), len(space.points)), progress)
    eps = 1.5 * float(np.quantile(distances, 0.9)) or float(distances[-1]) or 1.0
    return float(f"{eps:.2g}")
