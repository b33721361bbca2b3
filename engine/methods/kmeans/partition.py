"""The state of one k-means run: the centres, and which of them each point belongs to."""

from copy import copy
from typing import Self, TypeVar

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.methods.base import UNASSIGNED, Step
from engine.methods.kmeans.bounds import Bounds
from engine.methods.kmeans.nearest import Search
from engine.methods.kmeans.points import Points
from engine.methods.kmeans.sums import Sums

_NO_ROWS = np.empty(0, dtype=np.int32)
# Measured: up to this much work, finding every distance is sooner done than avoiding any.
_BRUTE_FORCE_CELLS = 120_000
T = TypeVar("T")


class Partition:
    """`centers` (k, d) are in the units of `points.values`. They are replaced, never altered."""

    def __init__(self, points: Points, centers: Floats, restart: int = 0, best: int = 0) -> None:
        self.points, self.centers = points, centers
        self.restart, self.best_restart = restart, best
        self.labels = np.full(points.rows, UNASSIGNED, dtype=np.intp)
        self.iterations = 0
        self.changes = points.rows
        """How many points the last assignment moved."""
        self.refilled = 0
        """How many clusters the last assignment left empty, and then gave a point."""
        small = points.rows * len(centers) * (points.width + 2) <= _BRUTE_FORCE_CELLS
        self._bounds = None if small else Bounds(points, len(centers))
        self._sums = Sums(points, centers)

    def assign_to_nearest(self) -> Ints:
        """Give each point its nearest centre. Returns the rows that changed."""
        first = self.labels[0] == UNASSIGNED
        changed, left = self._search()
        if first:
            self._sums.add_all(self.labels)
        else:
            self._sums.transfer(changed, left, self.labels.take(changed))
        self.refilled = len(self.centers) - int(np.count_nonzero(self.sizes))
        if self.refilled:
            before = self.labels.copy()
            before[changed] = left
            self._fill_empty_clusters()
            changed = (self.labels != before).nonzero()[0]
        if len(changed) or self.refilled:
            self._sums.close(self.labels)
        self.changes = len(changed)
        return changed

    def move_centers_to_means(self) -> None:
        self.centers = self._sums.means()
        self.iterations += 1

    def _search(self) -> tuple[Ints, Ints]:
        """Relabel the points that need it. Returns their rows, and the clusters that they left."""
        if self._bounds is None:
            before, self.labels = self.labels, self.points.distances_from(self.centers).argmin(0)
            moved = (self.labels != before).nonzero()[0]
            return moved, before[moved]
        search = Search(self.points, self.centers)
        changed: list[Ints] = [_NO_ROWS]
        left: list[Ints] = [_NO_ROWS]
        for rows in self._bounds.stale(self.centers, self.labels):
            self.points.tick()
            labels, near, far = search.nearest(rows)
            self._bounds.renew(rows, labels, near, far)
            before = self.labels[rows]
            moved = (labels != before).nonzero()[0]
            left.append(before[moved])
            changed.append(moved + rows.start if isinstance(rows, slice) else rows[moved])
            self.labels[changed[-1]] = labels[moved]
        if len(changed) == 2:
            return changed[1], left[1]
        return np.concatenate(changed), np.concatenate(left)

    def _fill_empty_clusters(self) -> None:
        """A centre without points jumps to the point that is worst served."""
        errors = self.points.errors(self.centers, self.labels)
        self.centers = self.centers.copy()
        for empty in (self.sizes == 0).nonzero()[0]:
            self.points.tick()
            while self.sizes[self.labels[row := int(errors.argmax())]] == 1:
                errors[row] = -1
            self._sums.transfer(np.array([row]), self.labels[[row]], np.array([empty]))
            self.labels[row], self.centers[empty] = empty, self.points.values[row]
            if self._bounds:
                self._bounds.expire(row)

    @property
    def settled(self) -> bool:
        return self.changes == 0

    @property
    def sizes(self) -> Ints:
        return self._sums.sizes

    @property
    def sum_of_squares(self) -> float:
        """In the units of `points.values`."""
        return self._sums.sum_of_squares(self.centers)

    def with_centers(self, centers: Floats) -> Self:
        """A copy to try other centres on. Its points have yet to choose among them."""
        trial = _copied(self)
        trial._bounds, trial._sums = self._bounds and _copied(self._bounds), _copied(self._sums)
        trial.centers = centers
        return trial

    def step(self, kind: str, sentence: str, changed: Ints | None = None) -> Step:
        """The present state as a step, in the data's own units."""
        rows = joined = _NO_ROWS
        if changed is not None:
            rows, joined = changed.astype(np.int32), self.labels.take(changed).astype(np.int32)
        unit = self.points.unit
        # Centres that were just put down have no points of their own yet.
        total = None if kind in ("start", "relocate") else self.sum_of_squares * unit * unit
        centers = self.centers * unit
        return Step(
            kind, sentence, rows, joined, centers, total, self.restart, self.best_restart, total
        )


def _copied(state: T) -> T:
    """With arrays of its own, but the same `Points`."""
    twin = copy(state)
    vars(twin).update({n: v.copy() for n, v in vars(state).items() if isinstance(v, np.ndarray)})
    return twin
