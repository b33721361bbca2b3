"""The shortest edge out of each part of the points, by comparing nested boxes with each other.

Two boxes are opened only if they hold different parts, and lie near enough to improve on an edge
that is already known. Many pairs of boxes are handled at once.
"""

from collections.abc import Callable

import numpy as np

from engine.data.arrays import Flags, Floats, Ints
from engine.progress import Progress

_LEAF = 8
_PAIRS_AT_ONCE = 4096
_MIXED = -1


class Exits:
    """For each part, the shortest edge known so far that leaves it."""

    def __init__(self, parts: Ints, count: int) -> None:
        self.parts = parts
        """(n,) the part of each point."""
        self.lengths = np.full(count, np.inf)
        self.starts, self.ends = np.zeros((2, count), dtype=np.intp)

    def offer(self, starts: Ints, ends: Ints, lengths: Floats) -> None:
        """Edges between different parts, each for the part of its start."""
        parts = self.parts.take(starts)
        np.minimum.at(self.lengths, parts, lengths)
        best = np.flatnonzero(lengths == self.lengths.take(parts))
        parts = parts[best]
        self.starts[parts], self.ends[parts] = starts[best], ends[best]


class Boxes:
    """A k-d tree as arrays. Box 1 holds all points, and box b is halved into 2b and 2b + 1.

    Points are known by their place in `order`.
    """

    def __init__(self, points: Floats, power: int, progress: Progress) -> None:
        self.power = power
        self._depth = ((len(points) - 1) // _LEAF).bit_length()
        slots = _halved(points, self._depth, progress)
        fresh = slots < len(points)
        self.order = slots[fresh]
        self.columns = np.ascontiguousarray(points.T).take(self.order, axis=1)
        places = np.empty(len(points), dtype=np.intp)
        places[self.order] = np.arange(len(points))
        self._leaves = places[slots % len(points)].reshape(2**self._depth, -1).T.copy()
        """(points in a leaf, leaves)"""
        self._low = np.array([self._gather(np.minimum, each) for each in self.columns])
        self._high = np.array([self._gather(np.maximum, each) for each in self.columns])

    def _gather(self, combine: np.ufunc, values: Floats | Ints) -> Floats:
        """(n,) a value for each point -> (boxes,) the least or the greatest in each box."""
        levels = [combine.reduce(values.take(self._leaves))]
        while len(levels[-1]) > 1:
            levels.append(combine(levels[-1][::2], levels[-1][1::2]))
        return np.concatenate([levels[-1], *reversed(levels)])

    def _lengths(self, offsets: Floats) -> Floats:
        """(d, ...) -> (...)"""
        if self.power == 1:
            return np.abs(offsets).sum(axis=0)
        return np.sqrt(np.square(offsets, out=offsets).sum(axis=0))

    def _gaps(self, low: Floats, high: Floats, boxes: Ints) -> Floats:
        gaps = np.maximum(self._low.take(boxes, 1) - high, low - self._high.take(boxes, 1))
        return self._lengths(np.maximum(gaps, 0, out=gaps))

    def search(
        self, exits: Exits, asking: Flags, bounds: Floats, cores: Floats, tick: Callable[[], None]
    ) -> None:
        """Make the exits of the `asking` parts the shortest there are.

        No edge from a point that is shorter than its bound is still to be found.
        """
        parts, leaves = exits.parts, self._leaves.shape[1]

        def measure(starts: Ints, ends: Ints) -> None:
            apart = np.flatnonzero(parts.take(starts) != parts.take(ends))
            starts, ends = starts[apart], ends[apart]
            lengths = self._lengths(self.columns.take(starts, 1) - self.columns.take(ends, 1))
            exits.offer(starts, ends, np.maximum(lengths, np.maximum(cores[starts], cores[ends])))

        if np.isinf(exits.lengths).any():  # Any edge will do to begin with.
            turns = np.flatnonzero(np.diff(parts))
            measure(np.append(turns, turns + 1), np.append(turns + 1, turns))
        known = np.where(asking, exits.lengths, 0)[parts]
        wanting = bounds < known
        bounds = np.where(wanting, bounds, np.inf)
        reach = self._gather(np.maximum, np.where(wanting, known, 0))
        least_bound, least_core = self._gather(np.minimum, bounds), self._gather(np.minimum, cores)
        lowest = self._gather(np.minimum, parts)
        part = np.where(lowest == self._gather(np.maximum, parts), lowest, _MIXED)

        pending = [(0, np.ones(1, dtype=np.intp), np.ones(1, dtype=np.intp))]
        while pending:
            tick()
            depth, these, those = pending.pop()
            own = part[these]
            gaps = self._gaps(self._low.take(these, 1), self._high.take(these, 1), those)
            gaps = np.maximum(gaps, np.maximum(least_bound[these], least_core[those]))
            mixed = own == _MIXED
            limits = np.where(mixed, reach[these], exits.lengths[own])
            near = np.flatnonzero((gaps < limits) & (mixed | (own != part[those])))
            if len(near) > _PAIRS_AT_ONCE // 4:  # The nearest first: they may rule out the rest.
                near = near[np.argsort(gaps[near] / limits[near])]
            these, those = these[near], those[near]
            if not len(near):
                continue
            if depth < self._depth:
                below, first = self._depth - depth, self._leaves[0]
                measure(first[(these << below) - leaves], first[(those << below) - leaves])
                these = (2 * these[:, None] + (0, 0, 1, 1)).ravel()
                those = (2 * those[:, None] + (0, 1, 0, 1)).ravel()
                for start in reversed(range(0, len(these), _PAIRS_AT_ONCE)):
                    some = slice(start, start + _PAIRS_AT_ONCE)
                    pending.append((depth + 1, these[some], those[some]))
                continue
            starts = self._leaves.take(these - leaves, 1).ravel()
            those = np.tile(those, len(self._leaves))
            own = parts[starts]
            limits = exits.lengths[own]
            near = np.flatnonzero((bounds[starts] < limits) & (own != part[those]))
            starts, those, points = starts[near], those[near], self.columns.take(starts[near], 1)
            near = np.flatnonzero(self._gaps(points, points, those) < limits[near])
            ends = self._leaves.take(those[near] - leaves, 1)
            measure(np.tile(starts[near], len(ends)), ends.ravel())


def _halved(points: Floats, depth: int, progress: Progress) -> Ints:
    """The rows, halved along their widest column `depth` times.

    So that all halves are equal, some rows come twice: the second time as n + row.
    """
    size = len(points)
    extra = -size % 2**depth
    slots = np.append(np.arange(size), size + np.arange(extra) * size // max(extra, 1))
    columns = np.ascontiguousarray(points.T).take(slots % size, axis=1)
    for level in range(depth):
        progress("building the tree", 0.1 * level / depth)
        boxes = np.arange(2**level)
        boxed = columns.reshape(len(columns), len(boxes), -1)
        width = boxed.shape[2]
        some = np.ascontiguousarray(boxed[:, :, :: max(width // 16, 1)].transpose(2, 0, 1))
        widest = np.ptp(some, axis=0).argmax(axis=0)
        moves = (np.argpartition(boxed[widest, boxes], width // 2) + boxes[:, None] * width).ravel()
        slots, columns = slots.take(moves), columns.take(moves, axis=1)
    return slots
