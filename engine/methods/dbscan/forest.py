"""Nearest neighbours by SciPy's k-d tree, where that beats comparing blocks of points."""

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.distances import MINKOWSKI_POWERS, Space, blocks
from engine.progress import Progress

# Below this the import of SciPy takes longer than the work saved.
FEWEST_ROWS = 5_000
# With more columns a tree visits most of the points; with more neighbours, sorting them is slow.
_MOST_COLUMNS, _MOST_NEIGHBOURS = 10, 200
# Building a tree cannot be cancelled; one of this size takes under 0.1 s.
_ROWS_PER_TREE = 2**18
# The tree squares the limit of a search, and leaves out what is exactly on it.
_LEAST_LIMIT = 1e-150


class Forest:
    """k-d trees over consecutive parts of the points."""

    def __init__(self, points: Floats, metric: str, progress: Progress) -> None:
        from scipy.spatial import KDTree

        self._power, self._trees = MINKOWSKI_POWERS[metric], {}
        for part in blocks(len(points), _ROWS_PER_TREE):
            progress("indexing points", part.start / len(points))
            tree = KDTree(points[part], 32, compact_nodes=False, balanced_tree=False)
            self._trees[part.start] = tree

    @staticmethod
    def suits(space: Space, k: int) -> bool:
        rows, columns = space.points.shape
        modest = columns <= _MOST_COLUMNS and k <= _MOST_NEIGHBOURS
        return space.metric in MINKOWSKI_POWERS and rows > FEWEST_ROWS and modest

    def nearest(self, points: Floats, k: int, limit: float = np.inf) -> tuple[Floats, Ints]:
        """(m, at least k) distances and places, among which are each point's k nearest.

        Beyond `limit` a distance may be infinite, and its place then means nothing.
        """
        distances, places = [], []
        bound = limit * 1.001 + _LEAST_LIMIT
        for start, tree in self._trees.items():
            found = tree.query(points, k, p=self._power, distance_upper_bound=bound)
            distances.append(found[0])
            places.append(found[1] + start)
        return np.column_stack(distances), np.column_stack(places)
