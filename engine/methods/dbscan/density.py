"""The three parts of DBSCAN: find the core points, link them, and attach the border points."""

from collections.abc import Iterator

import numpy as np

from engine.data.arrays import Flags, Ints
from engine.methods.base import OUTLIER
from engine.methods.dbscan.tiles import TILE, TILES_AT_ONCE, Tiles, batches
from engine.methods.disjoint_sets import DisjointSets
from engine.progress import Progress


def count_neighbours(tiles: Tiles, known: Flags, progress: Progress) -> Ints:
    """(n,) by place, the points within eps, itself included.

    Counting may stop at min_samples, which the `known` points have.
    """
    counts = np.where(known, tiles.min_samples, 0)
    for tile, places in tiles.each(~known, "finding core points", progress):
        counts[places] = _row_counts(tiles.within(places, tiles.places(np.array([tile]))))
        if not len(short := places[counts[places] < tiles.min_samples]):
            continue
        if tiles.forest:
            counts[short] = _row_counts(tiles.search(short)[0])
            continue
        for batch in batches(tiles.near(tile)):
            others = tiles.around(tile, tiles.places(batch))
            counts[short] += _row_counts(tiles.within(short, others))
            if not len(short := short[counts[short] < tiles.min_samples]):
                break
    return counts


def _row_counts(flags: Flags) -> Ints:
    return np.bitwise_count(np.packbits(flags, axis=1)).sum(axis=1, dtype=np.intp)


def link_cores(tiles: Tiles, core: Flags, groups: DisjointSets, progress: Progress) -> None:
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
                if len(first) and len(second := tiles.around(tile, second)):
                    groups.link(first, second, tiles.within(first, second))


def _majority(groups: DisjointSets, places: Ints) -> tuple[int, Ints]:
    """The group that has most of these points, if one has over half; and the points outside it."""
    roots = groups.roots(places)
    main = int(np.sort(roots)[len(roots) // 2])
    return main, places[roots != main]


def attach_borders(tiles: Tiles, labels: Ints, candidates: Flags, progress: Progress) -> Ints:
    """(n,) by place: `labels` of the core points, and those of the candidates within their reach.

    A point that two clusters reach joins the lower-numbered one, which the textbook procedure
    grows first.
    """
    nowhere = len(labels)
    reaching = np.where(labels >= 0, labels, nowhere)
    joined = reaching.copy()
    for tile, places in tiles.each(candidates, "finding border points", progress):
        for points, others in _close_pairs(tiles, tile, places):
            np.minimum.at(joined, points, reaching[others])
    return np.where(joined == nowhere, OUTLIER, joined)


def _close_pairs(tiles: Tiles, tile: int, places: Ints) -> Iterator[tuple[Ints, Ints]]:
    """These points of a tile, none of them core, each paired with every point within eps."""
    if tiles.forest:
        close, others = tiles.search(places)
        yield places[np.nonzero(close)[0]], others[close]
        return
    for batch in batches(np.append(tile, tiles.near(tile))):
        if len(others := tiles.around(tile, tiles.places(batch))):
            point, other = np.divmod(np.flatnonzero(tiles.within(places, others)), len(others))
            yield places[point], others[other]
