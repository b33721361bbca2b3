"""The state of one k-means run: the centres, and which of them each point belongs to."""

import numpy as np

from engine.arrays import Floats, Ints, group_means, squared_lengths
from engine.methods.base import UNASSIGNED, Step

_BLOCK_CELLS = 1 << 16


class Partition:
    """`points` (n, d) and `centers` (k, d) are the data's values divided by `unit`."""

    def __init__(self, points: Floats, centers: Floats, unit: float) -> None:
        self.points, self.centers, self.unit = points, centers.copy(), unit
        self.labels = np.full(len(points), UNASSIGNED, dtype=np.int32)
        self.iterations = 0
        self.settled = False

    def assign_to_nearest(self) -> Ints:
        """Give each point its nearest centre. Returns the rows that changed."""
        before, self.labels = self.labels, np.empty_like(self.labels)
        block = max(1, _BLOCK_CELLS // self.centers.size)
        for start in range(0, len(self.points), block):
            offsets = self.points[start : start + block, None] - self.centers
            self.labels[start : start + block] = np.einsum("ijk,ijk->ij", offsets, offsets).argmin(
                1
            )
        self._fill_empty_clusters()
        changed = np.flatnonzero(self.labels != before).astype(np.int32)
        self.settled = len(changed) == 0
        return changed

    def move_centers_to_means(self) -> None:
        self.centers = group_means(self.points, self.labels, len(self.centers))
        self.iterations += 1

    def _fill_empty_clusters(self) -> None:
        """A centre without points jumps to the point that is worst served."""
        sizes = np.bincount(self.labels, minlength=len(self.centers))
        for empty in np.flatnonzero(sizes == 0):
            row = np.where(sizes[self.labels] > 1, self._errors(), -1).argmax()
            sizes[self.labels[row]] -= 1
            self.labels[row], self.centers[empty] = empty, self.points[row]

    def _errors(self) -> Floats:
        return squared_lengths(self.points - self.centers[self.labels])

    @property
    def sum_of_squares(self) -> float:
        """In the units of `points`."""
        return float(self._errors().sum())

    def step(self, kind: str, sentence: str, changed: Ints | None = None) -> Step:
        """The present state as a step, in the data's own units."""
        rows = np.empty(0, dtype=np.int32) if changed is None else changed
        total = None if self.labels[0] < 0 else self.sum_of_squares * self.unit * self.unit
        return Step(kind, sentence, rows, self.labels[rows], self.centers * self.unit, total)
