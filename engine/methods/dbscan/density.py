"""The three parts of DBSCAN: find the core points, link them, and attach the border points."""

import numpy as np

from engine.arrays import Flags, Ints
from engine.methods.base import OUTLIER
from engine.methods.dbscan.tiles import TILE, Tiles, batches
from engine.progress import Progress


def count_neighbours(tiles: Tiles, enough: int, progress: Progress) -> Ints:
    """(n,) by place, the points within eps, itself included. Counting stops at `enough`."""
    counts = np.zeros(len(tiles.points), dtype=np.intp)
    for tile, places in tiles.each(counts == 0, "finding core points", progress):
        counts[places] = _row_counts(tiles.within(places, places))
        if counts[places].min() >= enough:
            continue
        for batch in batches(tiles.near(tile)):
            if not len(places := places[counts[places] < enough]):
                break
            counts[places] += _row_counts(tiles.within(places, tiles.places(batch)))
    return counts


def _row_counts(flags: Flags) -> Ints:
    return np.bitwise_count(np.packbits(flags, axis=1)).sum(axis=1, dtype=np.intp)


def link_cores(tiles: Tiles, core: Flags, progress: Progress) -> Ints:
    """(n,) by place, a number that core points share if a chain of core points joins them."""
    groups = _Groups(len(core))
    # For a tile whose core points are known to be all in one group: one of them.
    delegates = np.full(len(tiles.spans), -1)
    for tile, places in tiles.each(core, "linking core points", progress):
        groups.link(places, places, tiles.within(places, places))
        pending = tiles.near(tile, before=tile)
        size = 2
        while True:
            roots = groups.roots(places)
            main = np.sort(roots)[len(roots) // 2]  # The group of the majority, if there is one.
            strays = places[roots != main]
            if not len(strays):
                delegates[tile] = main
                known = delegates[pending]
                pending = pending[(known < 0) | (groups.roots(known) != main)]
            if not len(pending):
                break
            batch, pending, size = pending[:size], pending[size:], 8
            others = tiles.places(batch)
            others = others[core[others]]
            # Pairs that are already in one group need no distance.
            in_main = groups.roots(others) == main
            delegates[np.setdiff1d(batch, others[~in_main] // TILE)] = main
            for first, second in (places, others[~in_main]), (strays, others[in_main]):
                if len(first) and len(second):
                    groups.link(first, second, tiles.within(first, second))
    return groups.roots(np.arange(len(core)))


def attach_borders(tiles: Tiles, labels: Ints, candidates: Flags, progress: Progress) -> Ints:
    """(n,) by place: `labels` of the core points, and those of the candidates within their reach.

    A point that two clusters reach joins the lower-numbered one, which the textbook procedure
    grows first.
    """
    nowhere = len(labels)
    joined = np.where(labels >= 0, labels, nowhere)
    for tile, places in tiles.each(candidates, "finding border points", progress):
        for batch in batches(np.append(tile, tiles.near(tile))):
            others = tiles.places(batch)
            if len(others := others[labels[others] >= 0]):
                point, other = np.divmod(np.flatnonzero(tiles.within(places, others)), len(others))
                np.minimum.at(joined, places[point], labels[others[other]])
    return np.where(joined == nowhere, OUTLIER, joined)


class _Groups:
    """Disjoint sets, joined many at a time. A set's root is its lowest member."""

    def __init__(self, size: int) -> None:
        self._parent = np.arange(size)

    def roots(self, members: Ints) -> Ints:
        roots = self._parent[members]
        while ((above := self._parent[roots]) != roots).any():
            self._parent[members] = above
            roots = self._parent[above]
        self._parent[members] = roots
        return roots

    def link(self, first: Ints, second: Ints, linked: Flags) -> None:
        """Join first[i] with second[j] wherever linked[i, j]."""
        # In a crowd most links say nothing new. Follow one per point, and see which are left.
        while np.count_nonzero(linked) > 4 * (len(first) + len(second)):
            rows, columns = linked.any(axis=1), linked.any(axis=0)
            self._join(first[rows], second[linked.argmax(axis=1)[rows]])
            self._join(first[linked.argmax(axis=0)[columns]], second[columns])
            roots, other_roots = self.roots(first), self.roots(second)
            if (roots == roots[0]).all() and (other_roots[columns] == roots[0]).all():
                return
            linked &= roots[:, None] != other_roots
        row, column = np.divmod(np.flatnonzero(linked), len(second))
        self._join(first[row], second[column])

    def _join(self, first: Ints, second: Ints) -> None:
        while len(first):
            first, second = self.roots(first), self.roots(second)
            apart = first != second
            first, second = np.minimum(first, second)[apart], np.maximum(first, second)[apart]
            np.minimum.at(self._parent, second, first)
