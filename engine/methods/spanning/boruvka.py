"""Borůvka's spanning tree: every part takes its shortest edge to another, until one is left.

Most of those edges are among each point's few nearest neighbours. A point's last neighbour bounds
all its other edges from below, so a part knows when its shortest listed edge is the shortest of
all. Where it may not be, a search through boxes settles it.
"""

import math

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.distances import BLOCK_CELLS, MINKOWSKI_POWERS, Space, blocks
from engine.methods.neighbours import first_copies, search_tree
from engine.methods.spanning.boxes import Boxes, Exits
from engine.methods.tree import follow
from engine.progress import Progress

# Measured: with fewer neighbours listed the searches cost more than the shorter lists save.
_LISTED = 11
_TASK = "building the tree"


def boruvka(space: Space, min_samples: int, progress: Progress) -> tuple[Ints, Floats, Floats]:
    """(n - 1, 2) pairs of rows, (n - 1,) lengths and (n,) core distances."""
    firsts = first_copies(space.points)
    counts = np.bincount(firsts, minlength=len(firsts))
    rows, copies = np.flatnonzero(counts), np.flatnonzero(counts == 0)
    boxes = Boxes(space.points[rows], MINKOWSKI_POWERS[space.metric], progress)
    rows = rows[boxes.order]
    distances, nearest, cores = _list_neighbours(boxes, counts[rows], min_samples, progress)
    pairs, lengths = _join_parts(boxes, distances, nearest, cores, progress)
    by_row = np.empty(len(firsts))
    by_row[rows] = cores
    by_row = by_row[firsts]
    pairs = np.concatenate([np.column_stack([firsts[copies], copies]), rows[pairs]])
    return pairs, np.append(by_row[copies], lengths), by_row


def _list_neighbours(
    boxes: Boxes, counts: Ints, min_samples: int, progress: Progress
) -> tuple[Floats, Ints, Floats]:
    """(m, listed) distances and places of each point's nearest, and (m,) core distances."""
    points = np.ascontiguousarray(boxes.columns.T)
    size, tree = len(points), search_tree(points)
    listed = min(_LISTED, size)
    asked = min(max(listed, min_samples), size)
    distances, nearest = np.empty((size, listed)), np.empty((size, listed), dtype=np.int32)
    cores = np.zeros(size)
    for block in blocks(size, BLOCK_CELLS // (asked * points.shape[1])):
        progress(_TASK, 0.1 + 0.5 * block.start / size)
        found, places = (
            each.reshape(-1, asked) for each in tree.query(points[block], asked, p=boxes.power)
        )
        distances[block], nearest[block] = found[:, :listed], places[:, :listed]
        if min_samples > 1:
            enough = (counts[places].cumsum(axis=1) >= min_samples).argmax(axis=1)
            cores[block] = found[np.arange(len(found)), enough]
    return distances, nearest, cores


def _join_parts(
    boxes: Boxes, distances: Floats, nearest: Ints, cores: Floats, progress: Progress
) -> tuple[Ints, Floats]:
    size = left = len(cores)
    # No edge that is missing from a point's list, and leaves its part, is shorter than its bound.
    bounds = np.maximum(distances[:, -1], cores)
    listed: list[tuple[Ints, Ints, Floats]] = []
    for block in blocks(size, BLOCK_CELLS // nearest.shape[1]):
        lengths, ends = distances[block], nearest[block]
        np.maximum(lengths, np.maximum(cores[block, None], cores.take(ends)), out=lengths)
        starts = np.arange(block.start, block.stop, dtype=np.int32).repeat(ends.shape[1])
        listed.append((starts, ends.ravel(), lengths.ravel()))
    parts: Ints = np.arange(size)
    pairs, heights = [np.empty((0, 2), dtype=np.intp)], [np.empty(0)]

    def still_going() -> None:
        progress(_TASK, 1 - 0.4 * math.log(left, size))

    while left > 1:
        exits = Exits(parts, left)
        for place, (starts, ends, lengths) in enumerate(listed):
            still_going()
            leaving = np.flatnonzero(parts.take(starts) != parts.take(ends))
            listed[place] = starts.take(leaving), ends.take(leaving), lengths.take(leaving)
            exits.offer(*listed[place])
        sure = np.ones(left, dtype=bool)
        sure[parts[bounds < exits.lengths[parts]]] = False
        if 2 * np.count_nonzero(sure) < left:
            # The largest part would cost the most, and the others will come to it.
            asking = ~sure
            asking[np.bincount(parts).argmax()] = False
            boxes.search(exits, asking, bounds, cores, still_going)
            sure |= asking
            np.maximum(bounds, np.where(sure, exits.lengths, 0)[parts], out=bounds)
        taken, merged = _merge(exits, np.flatnonzero(sure))
        pairs.append(np.column_stack([exits.starts[taken], exits.ends[taken]]))
        heights.append(exits.lengths[taken])
        parts, left = merged[parts], left - len(taken)
    return np.concatenate(pairs), np.concatenate(heights)


def _merge(exits: Exits, movers: Ints) -> tuple[Ints, Ints]:
    """The parts whose exits become edges, and every part's new number."""
    own = np.arange(len(exits.lengths))
    towards, owners = own.copy(), own.copy()
    towards[movers] = exits.parts[exits.ends[movers]]
    # Exits of equal length could close a circle. So among equals, all prefer the lowest part's.
    targets = towards[movers]
    tied = (exits.lengths[movers] == exits.lengths[targets]) & (towards[targets] != targets)
    np.minimum.at(owners, targets[tied], movers[tied])
    towards = np.where(owners == own, towards, owners)
    stays = (towards[towards] == own) & (own <= towards)
    towards[stays] = own[stays]
    return owners[~stays], (np.cumsum(stays) - 1)[follow(towards)]
