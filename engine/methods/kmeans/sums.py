"""Each cluster's size, mean and sum of squares, kept up from the points that come and go."""

import numpy as np

from engine.data.arrays import Floats, Ints, squared_lengths
from engine.methods.kmeans.points import Points

# A cluster is summed afresh when this many times its sum of squares has passed through its sums.
# Rounding then costs at most 5 of the 16 digits.
_MOST_TURNOVER = 1e5


class Sums:
    """Offsets are summed from an anchor near each cluster, so a far origin costs no digits."""

    def __init__(self, points: Points, anchors: Floats) -> None:
        self._points, self._anchors = points, anchors.copy()
        k, width = anchors.shape
        self._cells = np.arange(2 * k * width).reshape(2 * k, width)
        self.sizes = np.zeros(k, dtype=np.intp)
        self._offsets = np.zeros((k, width))
        self._squares = np.zeros(k)
        self._turnover = np.zeros(k)

    def add_all(self, labels: Ints) -> None:
        for block in self._points.blocks(len(labels), self._points.width):
            self._book(self._points.offsets(block, self._anchors, labels), labels[block])

    def transfer(self, rows: Ints, left: Ints, joined: Ints) -> None:
        for block in self._points.blocks(len(rows), 2 * self._points.width):
            accounts = np.concatenate((joined[block], left[block] + len(self.sizes)))
            offsets = self._anchors.take(accounts, axis=0, mode="wrap")
            both = offsets.reshape(2, -1, self._points.width)
            np.subtract(self._points.values.take(rows[block], axis=0), both, out=both)
            self._book(offsets, accounts)

    def _book(self, offsets: Floats, accounts: Ints) -> None:
        """Account j is for the points that join cluster j, and k + j for those that leave it."""
        k = len(self.sizes)
        sizes = np.bincount(accounts, minlength=2 * k)
        squares = np.bincount(accounts, squared_lengths(offsets), 2 * k)
        sums = sum_by_group(offsets, accounts, self._cells)
        self.sizes += sizes[:k] - sizes[k:]
        self._offsets += sums[:k] - sums[k:]
        self._squares += squares[:k] - squares[k:]
        self._turnover += squares[:k]

    def close(self, labels: Ints) -> None:
        """Work out the means and sums of squares, once every cluster has its points."""
        inexact = self._derive()
        if len(inexact):
            rows = np.isin(labels, inexact).nonzero()[0]
            # From one of its own points, a cluster of equal points sums to exactly nothing.
            member = np.empty(len(self.sizes), dtype=np.intp)
            member[labels[rows]] = rows
            self._recount(inexact, self._points.values[member[inexact]], rows, labels)
            if len(self._derive()):
                self._recount(inexact, self.means()[inexact], rows, labels)
                self._derive()

    def _derive(self) -> Ints:
        """Returns the clusters whose sums have lost too many digits."""
        self._mean_offsets = self._offsets / self.sizes[:, None]
        self._scatter = self._squares - np.vecdot(self._mean_offsets, self._offsets)
        return (~(self._turnover / _MOST_TURNOVER <= self._scatter)).nonzero()[0]

    def _recount(self, clusters: Ints, anchors: Floats, rows: Ints, labels: Ints) -> None:
        self._anchors[clusters] = anchors
        for sums in (self.sizes, self._offsets, self._squares, self._turnover):
            sums[clusters] = 0
        for block in self._points.blocks(len(rows), self._points.width):
            own = labels[rows[block]]
            self._book(self._points.values[rows[block]] - self._anchors[own], own)

    def means(self) -> Floats:
        return self._anchors + self._mean_offsets

    def sum_of_squares(self, centers: Floats) -> float:
        """Around the means, plus what the centres add by lying off them."""
        lags = centers - self._anchors - self._mean_offsets
        return float(np.add.reduce(self._scatter + self.sizes * np.vecdot(lags, lags)))


def sum_by_group(vectors: Floats, groups: Ints, cells: Ints) -> Floats:
    """(m, d) and (m,) -> (g, d). `cells` (g, d) counts from 0, and is made once by the caller."""
    places = cells.take(groups, axis=0).ravel()
    sums = np.bincount(places, vectors.ravel(), cells.size)
    return sums.astype(np.float64, copy=False).reshape(cells.shape)
