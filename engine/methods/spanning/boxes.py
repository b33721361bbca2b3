"""The shortest edge out of each part of the points, by comparing nested boxes with each other.

Two boxes are opened only if they hold different parts, and lie near enough to improve on an edge
that is already known. Many pairs of boxes are handled at once.
"""

from collections.abc import Callable

import numpy as np

from engine.data.arrays import Flags, Floats, Ints
from engine.methods.neighbours import search_tree
from engine.progress import Progress

_LEAF = 8
_PAIRS_AT_ONCE = 8192
_FIRST_GUESSES = 3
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

    Points are known by their place in `order`. After the leaves, each point is a box of its own.
    """

    def __init__(self, points: Floats, power: int, progress: Progress) -> None:
        self.power = power
        depth = ((len(points) - 1) // _LEAF).bit_length()
        slots = _halved(points, depth, progress)
        fresh = slots < len(points)
        self.order = slots[fresh]
        self.columns = np.ascontiguousarray(points.T).take(self.order, axis=1)
        places = np.empty(len(points), dtype=np.intp)
        places[self.order] = np.arange(len(points))
        self._leaves = places[slots % len(points)].reshape(2**depth, -1).T.copy()
        """(points in a leaf, leaves)"""
        self._low = np.array([self._gather(np.minimum, each) for each in self.columns])
        self._high = np.array([self._gather(np.maximum, each) for each in self.columns])
        self._widths = (self._high - self._low).max(axis=0)
        self._firsts = self._gather(np.minimum, np.arange(len(points))).astype(np.intp)
        # What a box holds is a run of boxes: its two halves, or a leaf's points.
        leaves, sizes = 2**depth, fresh.reshape(2**depth, -1).sum(axis=1)
        runs = 2 * leaves + sizes.cumsum() - sizes
        self._contents = np.concatenate([2 * np.arange(leaves), runs, np.zeros(len(points), int)])
        self._counts = np.concatenate([np.full(leaves, 2), sizes, np.zeros(len(points), int)])

    def _gather(self, combine: np.ufunc, values: Floats | Ints) -> Floats:
        """(n,) a value for each point -> (boxes,) the least or the greatest in each box."""
        levels = [combine.reduce(values.take(self._leaves))]
        while len(levels[-1]) > 1:
            levels.append(combine(levels[-1][::2], levels[-1][1::2]))
        return np.concatenate([levels[-1], *reversed(levels), values])

    def _lengths(self, offsets: Floats) -> Floats:
        """(d, ...) -> (...)"""
        if self.power == 1:
            return np.abs(offsets).sum(axis=0)
        return np.sqrt(np.square(offsets, out=offsets).sum(axis=0))

    def _gaps(self, these: Ints, those: Ints) -> Floats:
        low, high = self._low, self._high
        gaps = low.take(those, 1) - high.take(these, 1)
        np.maximum(gaps, low.take(these, 1) - high.take(those, 1), out=gaps)
        return self._lengths(np.maximum(gaps, 0, out=gaps))

    def _open(self, these: Ints, those: Ints) -> tuple[Ints, Ints]:
        """The pairs within these, in order. A box stays shut while the other is much wider."""
        mine, theirs = self._widths[these], self._widths[those]
        leaves = self._leaves.shape[1]
        first = (these < 2 * leaves) & (2 * mine >= theirs)
        # Two leaves are not emptied at once: most points of one are too far from the other.
        second = (2 * theirs >= mine) & (those < np.where(first, leaves, 2 * leaves))
        these, origins = self._within(these, first)
        those, origins = self._within(those[origins], second[origins])
        return these[origins], those

    def _within(self, boxes: Ints, opened: Flags) -> tuple[Ints, Ints]:
        """These boxes with the opened ones' contents in their place, and where each came from."""
        counts = np.where(opened, self._counts[boxes], 1)
        origins = np.arange(len(boxes)).repeat(counts)
        firsts = np.where(opened, self._contents[boxes], boxes) + counts - counts.cumsum()
        return firsts[origins] + np.arange(len(origins)), origins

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

        if len(lost := np.flatnonzero(np.isinf(exits.lengths))):
            # Any edge will do to begin with, but a short one rules out more.
            members = np.empty(len(asking), dtype=np.intp)
            members[parts] = np.arange(len(parts))
            points, k = self.columns.T[members], min(len(members), _FIRST_GUESSES + 1)
            nearest = search_tree(points).query(points[lost], k, p=self.power)[1]
            measure(members[lost].repeat(k), members[nearest.ravel()])
        bounds = np.where(asking[parts] & (bounds < exits.lengths[parts]), bounds, np.inf)
        least_bound, least_core = self._gather(np.minimum, bounds), self._gather(np.minimum, cores)
        lowest = self._gather(np.minimum, parts)
        part = np.where(lowest == self._gather(np.maximum, parts), lowest, _MIXED)

        pending: list[tuple[Ints, Ints]] = [(np.array([1]), np.array([1]))]
        compared = len(parts)
        while pending:
            tick()
            if compared >= len(parts) // 2:  # Renewed as edges get shorter, at a part of the cost.
                known = exits.lengths[parts]
                reach, compared = self._gather(np.maximum, np.where(bounds < known, known, 0)), 0
            these, those = pending.pop()
            own, compared = part[these], compared + len(these)
            limits = np.where(own == _MIXED, reach[these], exits.lengths[own])
            floors = np.maximum(least_bound[these], least_core[those])
            near = np.flatnonzero((floors < limits) & ((own == _MIXED) | (own != part[those])))
            these, those, limits = these[near], those[near], limits[near]
            gaps = self._gaps(these, those)
            near = np.flatnonzero(gaps < limits)
            if len(near) > _PAIRS_AT_ONCE // 4:  # The nearest first: they may rule out the rest.
                near = near[np.argsort(gaps[near] / limits[near])]
            these, those = these[near], those[near]
            measure(self._firsts[these], self._firsts[those])
            boxed = np.minimum(these, those) < 2 * leaves
            these, those = self._open(these[boxed], those[boxed])
            for start in reversed(range(0, len(these), _PAIRS_AT_ONCE)):
                some = slice(start, start + _PAIRS_AT_ONCE)
                pending.append((these[some], those[some]))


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
