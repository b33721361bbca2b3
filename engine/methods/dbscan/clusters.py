"""DBSCAN (Ester et al., 1996): find the core points, link them, and attach the border points.

The pairs within eps are never all listed. The points are sorted into tiles of close points, the
leaves of a k-d tree. A tile is compared with the tiles whose boxes it can reach, a few at a time.
So memory does not depend on eps.
"""

from collections.abc import Iterator

import numpy as np

from engine.data.arrays import Flags, Floats, Ints
from engine.data.distances import ABUNDANCES, MINKOWSKI_POWERS, Space, blocks, product_factors
from engine.methods.base import OUTLIER, numbers_by_first_row
from engine.methods.neighbours import search_tree
from engine.methods.tree import DisjointSets
from engine.progress import Progress

# With more columns, a grid cell is far smaller than a neighbourhood, and is seldom dense.
_MOST_GRID_COLUMNS = 4
# On fewer rows, importing SciPy takes longer than the grid saves.
_MANY_ROWS = 5_000
# Cells along each axis: the number of a cell must fit in 63 bits.
_CELLS = 2**15
# Smaller tiles spend their time in Python, and larger ones on pairs that are far apart.
TILE = 256
TILES_AT_ONCE = 8
# For points within this many eps of a tile's middle, the error of a matrix product is smaller
# than the allowance that `Space.reach` makes for rounding.
_PRODUCT_RANGE = 300


class Tiles:
    """A point's place is its position in `order`. Each tile holds the next TILE places."""

    def __init__(self, space: Space, eps: float, progress: Progress) -> None:
        self.space, self.radius = space, space.reach(eps)
        self._boxed = space.metric not in (*ABUNDANCES, "precomputed")
        self.order = _tile_order(space.points, progress)
        self.points = np.asfortranarray(space.points.take(self.order, axis=0))
        self.spans = list(blocks(len(self.points), TILE))
        starts = [span.start for span in self.spans]
        self._low = np.asfortranarray(np.minimum.reduceat(self.points, starts))
        self._high = np.asfortranarray(np.maximum.reduceat(self.points, starts))

    def each(self, wanted: Flags, task: str, progress: Progress) -> Iterator[tuple[int, Ints]]:
        """Every tile that has wanted points, and their places."""
        for tile, span in enumerate(self.spans):
            progress(task, tile / len(self.spans))
            if len(places := np.flatnonzero(wanted[span])):
                yield tile, places + span.start

    def near(self, tile: int, before: int | None = None) -> Ints:
        """The other tiles that may hold neighbours of this one's points."""
        low, high = self._low[:before], self._high[:before]
        tiles = np.arange(len(low))
        if self._boxed:
            gaps = np.maximum(np.maximum(low - self._high[tile], self._low[tile] - high), 0)
            tiles = np.flatnonzero(self.space.lengths(gaps) <= self.radius)
        return tiles[tiles != tile]

    def places(self, tiles: Ints) -> Ints:
        places = (tiles[:, None] * TILE + np.arange(TILE)).ravel()
        return places[places < len(self.points)]

    def within(self, places: Ints, others: Ints) -> Flags:
        """(len(places), len(others)) whether each pair is within eps."""
        first, second = (self.points.T.take(each, axis=1).T for each in (places, others))
        if self.space.metric == "euclidean":
            left, limit = product_factors(first, first[0])[0], self.radius * self.radius
            if left[:, -1].max() <= limit * _PRODUCT_RANGE**2 < np.inf:
                return left @ product_factors(second, first[0])[1].T <= limit
        return self.space.between(first.copy(), second.copy()) <= self.radius


def _tile_order(points: Floats, progress: Progress) -> Ints:
    """(n,) the rows, halved along their widest column again and again."""
    order = np.arange(len(points))
    pending = [(0, len(points))]
    while pending:
        start, stop = pending.pop()
        if stop - start > TILE:
            progress("sorting points", start / len(points))
            rows = order[start:stop]
            widest = np.ptp(points[rows[:: len(rows) // 32]], axis=0).argmax()
            half = -(-len(rows) // (2 * TILE)) * TILE
            order[start:stop] = rows[np.argpartition(points[:, widest][rows], half)]
            pending += [(start + half, stop), (start, start + half)]
    return order


def find_clusters(
    space: Space, eps: float, min_samples: int, progress: Progress
) -> tuple[Ints, Flags]:
    """(n,) each row's label, and whether it is a core point."""
    tiles, groups = Tiles(space, eps, progress), DisjointSets(len(space.points))
    places = tiles.order.argsort()
    known = _join_dense_cells(tiles, min_samples, groups, progress)
    counts = _count_neighbours(tiles, min_samples, known, progress)
    core = counts >= min_samples
    _link_cores(tiles, core, groups, progress)
    rows = np.flatnonzero(core[places])
    roots, found = np.unique(groups.roots(places[rows]), return_inverse=True)
    labels = np.full(len(places), OUTLIER)
    labels[places[rows]] = numbers_by_first_row(found, len(roots))[found]
    labels = _attach_borders(tiles, labels, ~core & (counts > 1), progress)[places]
    # A border point may come before every core point of its cluster.
    return np.append(numbers_by_first_row(labels, len(roots)), OUTLIER)[labels], core[places]


def _join_dense_cells(
    tiles: Tiles, min_samples: int, groups: DisjointSets, progress: Progress
) -> Flags:
    """(n,) by place: whether a point is in a dense cell. Such points are joined in `groups`.

    A short cut (Gunawan, 2013): in a grid whose cells measure eps from corner to corner, a cell
    with min_samples points holds only core points of one cluster.
    """
    points, power = tiles.points, MINKOWSKI_POWERS.get(tiles.space.metric)
    rows, columns = points.shape
    dense = np.zeros(rows, dtype=bool)
    if not power or columns > _MOST_GRID_COLUMNS or rows <= _MANY_ROWS:
        return dense
    side = 0.999 * tiles.radius / columns ** (1 / power)
    numbers, on_grid = np.zeros(rows, dtype=np.int64), np.ones(rows, dtype=bool)
    for column in points.T:
        with np.errstate(all="ignore"):
            cells = np.floor((column - column[rows // 2]) / side) + _CELLS // 2
            on_grid &= (cells >= 0) & (cells < _CELLS)
            numbers = numbers * _CELLS + cells.astype(np.int64)
    progress("finding dense cells", 0.3)
    places = np.flatnonzero(on_grid)
    places = places[np.argsort(numbers[places])]
    starts = np.flatnonzero(np.diff(numbers[places], prepend=-1))
    sizes = np.diff(starts, append=len(places))
    full = sizes >= min_samples
    members, leaders = places[np.repeat(full, sizes)], places[starts[full]]
    dense[members] = True
    progress("finding dense cells", 0.6)
    groups.join(members, np.repeat(leaders, sizes[full]))
    # Each cell has one leader, so the number of pairs is linear in the cells.
    pairs = search_tree(points[leaders]).query_pairs(tiles.radius, power, output_type="ndarray")
    groups.join(*leaders[pairs].T)
    return dense


def _count_neighbours(tiles: Tiles, min_samples: int, known: Flags, progress: Progress) -> Ints:
    """(n,) by place, the points within eps, itself included.

    Counting may stop at min_samples, which the `known` points have.
    """
    counts = np.where(known, min_samples, 0)
    for tile, places in tiles.each(~known, "finding core points", progress):
        counts[places] = tiles.within(places, tiles.places(np.array([tile]))).sum(axis=1)
        if (counts[places] >= min_samples).all():
            continue
        for batch in blocks(len(near := tiles.near(tile)), TILES_AT_ONCE):
            if len(short := places[counts[places] < min_samples]):
                counts[short] += tiles.within(short, tiles.places(near[batch])).sum(axis=1)
    return counts


def _link_cores(tiles: Tiles, core: Flags, groups: DisjointSets, progress: Progress) -> None:
    """Join every two core points within eps. Pairs already in one group need no distance."""
    # For each tile whose core points are known to be all in one group, a member of that group.
    delegates = np.full(len(tiles.spans), -1)
    for tile, places in tiles.each(core, "linking core points", progress):
        main, strays = _majority(groups, places)
        if len(strays):
            groups.link(strays, places, tiles.within(strays, places))
        pending, at_once = tiles.near(tile, before=tile), 1
        while True:
            main, strays = _majority(groups, places)
            if not len(strays):
                delegates[tile], known = main, delegates[pending]
                pending = pending[(known < 0) | (groups.roots(known) != main)]
            if not len(pending):
                break
            batch, pending, at_once = pending[:at_once], pending[at_once:], TILES_AT_ONCE
            others = tiles.places(batch)
            others = others[core[others]]
            in_main = groups.roots(others) == main
            apart = others[~in_main]
            delegates[batch[np.bincount(apart // TILE, minlength=tile)[batch] == 0]] = main
            for first, second in (places, apart), (strays, others[in_main]):
                if len(first) and len(second):
                    groups.link(first, second, tiles.within(first, second))


def _majority(groups: DisjointSets, places: Ints) -> tuple[int, Ints]:
    """The group that has most of these points, if one has over half; and the points outside it."""
    roots = groups.roots(places)
    main = int(np.sort(roots)[len(roots) // 2])
    return main, places[roots != main]


def _attach_borders(tiles: Tiles, labels: Ints, candidates: Flags, progress: Progress) -> Ints:
    """(n,) by place: `labels` of the core points, and those of the candidates within their reach.

    A point that two clusters reach joins the lower-numbered one, which the textbook procedure
    grows first.
    """
    nowhere = len(labels)
    reaching = np.where(labels >= 0, labels, nowhere)
    joined = reaching.copy()
    for tile, places in tiles.each(candidates, "finding border points", progress):
        for batch in blocks(len(near := np.append(tile, tiles.near(tile))), TILES_AT_ONCE):
            others = tiles.places(near[batch])
            point, other = np.divmod(np.flatnonzero(tiles.within(places, others)), len(others))
            np.minimum.at(joined, places[point], reaching[others[other]])
    return np.where(joined == nowhere, OUTLIER, joined)
