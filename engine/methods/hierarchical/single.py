"""Single linkage: its merges are the edges of the shortest tree that spans the points."""

import numpy as np

from engine.data.arrays import Floats
from engine.data.distances import Space
from engine.methods.hierarchical.tree import Links
from engine.progress import Progress


def single_links(space: Space, progress: Progress, floors: Floats | None = None) -> Links:
    """Prim's algorithm: add the point nearest to the tree, until all are in it.

    With (n,) `floors`, no point counts as nearer to another than its floor.
    """
    total = len(space.points) - 1
    pairs, heights = np.empty((total, 2), dtype=np.intp), np.empty(total)
    # The points still outside come first in these; each has its gap to the nearest one inside.
    rows, points = np.arange(1, total + 1), space.points[1:].copy()
    gaps, nearest = np.full(total, np.inf), np.zeros(total, dtype=np.intp)
    newest = 0
    for edge, outside in enumerate(range(total, 0, -1)):
        progress("building the tree", 1 - (outside / total) ** 2)
        distances = space.between(space.points[newest, None], points[:outside])[0]
        if floors is not None:
            distances = np.maximum(distances, np.maximum(floors[rows[:outside]], floors[newest]))
        closer = np.flatnonzero(distances < gaps[:outside])
        gaps[closer], nearest[closer] = distances[closer], newest
        place = gaps[:outside].argmin()
        newest = int(rows[place])
        pairs[edge], heights[edge] = (nearest[place], newest), gaps[place]
        for array in (rows, points, gaps, nearest):
            array[place] = array[outside - 1]
    return pairs, heights
