"""Prim's spanning tree: any distance, in time that grows with the square of the rows."""

import numpy as np

from engine.data.arrays import Floats
from engine.data.distances import Space
from engine.methods.neighbours import is_small
from engine.methods.tree import Links
from engine.progress import Progress

# Up to so many values, their differences stay in the cache.
_FEW_CELLS = 50_000


def prim(space: Space, cores: Floats, progress: Progress) -> Links:
    """Add the point nearest to the tree, until all are in it."""
    total = len(space.points) - 1
    pairs, heights = np.empty((total, 2), dtype=np.intp), np.empty(total)
    # The points still outside come first in these; each has its gap to the nearest one inside.
    rows, points = np.arange(1, total + 1), space.points[1:].copy()
    gaps, nearest = np.full(total, np.inf), np.zeros(total, dtype=np.intp)
    newest, floors = 0, cores[1:].copy()
    by_numpy = is_small(space) and points.size <= _FEW_CELLS
    for edge, outside in enumerate(range(total, 0, -1)):
        progress("building the tree", 1 - (outside / total) ** 2)
        if by_numpy:
            distances = space.lengths(points[:outside] - space.points[newest])
        else:
            distances = space.between(space.points[newest, None], points[:outside])[0]
        np.maximum(distances, floors[:outside], out=distances)
        np.maximum(distances, cores[newest], out=distances)
        closer = (distances < gaps[:outside]).nonzero()[0]
        gaps[closer], nearest[closer] = distances[closer], newest
        place = gaps[:outside].argmin()
        newest = int(rows[place])
        pairs[edge], heights[edge] = (nearest[place], newest), gaps[place]
        for array in (rows, points, floors, gaps, nearest):
            array[place] = array[outside - 1]
    return pairs, heights
