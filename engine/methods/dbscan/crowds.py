"""A short cut for crowded data in few columns. It saves time and never changes the result.

Lay a grid whose cells are eps from corner to corner. The points of a cell are all neighbours, so
in a cell with min_samples of them all are core points of one cluster, with no distance measured.
"""

import numpy as np

from engine.data.arrays import Flags
from engine.data.distances import MINKOWSKI_POWERS
from engine.methods.dbscan.forest import FEWEST_ROWS
from engine.methods.dbscan.tiles import Tiles
from engine.methods.disjoint_sets import DisjointSets
from engine.progress import Progress

# With more columns a cell is too small a part of a neighbourhood to fill up.
_MOST_COLUMNS = 4
# Cells along each axis: the number of a cell must fit in 63 bits.
_CELLS = 2**15


def join_crowds(tiles: Tiles, groups: DisjointSets, progress: Progress) -> Flags:
    """(n,) by place, points that are surely core points. Many of their links go into `groups`."""
    points, power = tiles.points, MINKOWSKI_POWERS.get(tiles.space.metric)
    rows, columns = points.shape
    crowded = np.zeros(rows, dtype=bool)
    if not power or columns > _MOST_COLUMNS or rows <= FEWEST_ROWS:
        return crowded
    from scipy.spatial import KDTree

    side = 0.999 * tiles.radius / columns ** (1 / power)
    numbers, on_grid = np.zeros(rows, dtype=np.int64), np.ones(rows, dtype=bool)
    for column in points.T:
        with np.errstate(all="ignore"):
            cells = np.floor((column - column[rows // 2]) / side) + _CELLS // 2
            on_grid &= (cells >= 0) & (cells < _CELLS)
            numbers = numbers * _CELLS + cells.astype(np.int64)
    progress("finding crowds", 0.3)
    places = np.flatnonzero(on_grid)
    places = places[np.argsort(numbers[places])]
    starts = np.flatnonzero(np.diff(numbers[places], prepend=-1))
    sizes = np.diff(starts, append=len(places))
    full = sizes >= tiles.min_samples
    members, leaders = places[np.repeat(full, sizes)], places[starts[full]]
    crowded[members] = True
    progress("finding crowds", 0.6)
    groups.join(members, np.repeat(leaders, sizes[full]))
    # With one leader to a cell, each has only so many others within eps.
    pairs = KDTree(points[leaders]).query_pairs(tiles.radius, power, output_type="ndarray")
    groups.join(*leaders[pairs].T)
    return crowded
