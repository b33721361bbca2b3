"""FasterPAM (Schubert and Rousseeuw, 2021): one pass over the rows prices all swaps with one row.

If a new row joins the medoids, each row nearer to it than to its own medoid gains. If a medoid
leaves, only its own rows lose, and no more than the way to their second medoid.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.distances import BLOCK_CELLS, Space, blocks
from engine.methods.medoids.rough import RoughDistances, Singles

# A swap must gain this share of the total, so that rounding cannot send the search in a circle.
_LEAST_GAIN = 1e-12
# Distances priced at once: in single precision, they and their two copies stay in the cache.
_PRICED_CELLS = 2**16
_FEWEST_PRICED = 8
# With more medoids, summing the losses by a matrix product costs more than adding them one by one.
_MOST_BY_PRODUCT = 32


class Swap(NamedTuple):
    cluster: int
    row: int
    total: float
    changed: Ints
    joined: Ints


class Medoids:
    """k of some points, with each point's nearest and second nearest among them."""

    def __init__(self, space: Space, points: Floats, rows: Ints, tick: Callable[[], None]) -> None:
        self.space, self.points, self.rows, self._tick = space, points, rows.copy(), tick
        self._nearest = np.zeros((2, len(points)), dtype=np.intp)
        self._distances = np.empty((2, len(points)))
        self._measure(np.arange(len(points)))
        self.start, self.first_labels, self.first_total = rows, self.labels.copy(), self.total
        self.swaps: list[Swap] = []

    @property
    def labels(self) -> Ints:
        return self._nearest[0]

    @property
    def distances(self) -> Floats:
        """(n,) to the nearest medoid."""
        return self._distances[0]

    @property
    def total(self) -> float:
        return float(self.distances.sum())

    def improve(self, rough: RoughDistances, candidates: Ints, most_passes: int = 100) -> bool:
        """Go round the candidates, making each batch's best swap. True once none is left."""
        batches = list(blocks(len(candidates), max(_PRICED_CELLS // len(rough), _FEWEST_PRICED)))
        prices, idle = _Prices(self, rough), 0
        for turn in range(most_passes * len(batches)):
            batch = candidates[batches[turn % len(batches)]]
            changes = prices.of(batch, self._tick)
            place, cluster = divmod(int(changes.argmin()), len(self.rows))
            if changes[place, cluster] < 0 and self._try(cluster, int(batch[place])):
                prices, idle = _Prices(self, rough), 0
            elif (idle := idle + 1) == len(batches):
                return True
        return False

    def _try(self, cluster: int, row: int) -> bool:
        """Make the swap if exact distances bear it out."""
        new = self.space.between(self.points[row, None], self.points)[0]
        (first, second), (near, far) = self._nearest, self._distances
        change = (np.minimum(new, np.where(first == cluster, far, near)) - near).sum()
        is_twin = not np.delete(new[self.rows], cluster).all()
        if is_twin or change >= -_LEAST_GAIN * self.total:
            return False
        before, lost = first.copy(), np.flatnonzero((first == cluster) | (second == cluster))
        self.rows[cluster] = row
        second[new < far] = cluster
        np.minimum(far, np.maximum(new, near), out=far)
        won = np.flatnonzero(new < near)
        second[won], first[won], near[won] = first[won], cluster, new[won]
        self._measure(lost)
        changed = np.flatnonzero(first != before)
        self.swaps.append(Swap(cluster, row, self.total, changed, first[changed]))
        return True

    def _measure(self, rows: Ints) -> None:
        medoids = self.points[self.rows]
        for block in blocks(len(rows), BLOCK_CELLS // len(medoids)):
            self._tick()
            some = rows[block]
            distances, each = self.space.between(self.points[some], medoids), np.arange(len(some))
            for rank in range(2):  # A lone medoid's second is infinitely far.
                self._nearest[rank, some] = nearest = distances.argmin(axis=1)
                self._distances[rank, some] = distances[each, nearest]
                distances[each, nearest] = np.inf

    @property
    def margins(self) -> Floats:
        """(n,) how much farther the second medoid is."""
        return self._distances[1] - self._distances[0]


class _Prices:
    """What swaps would add to the total, as the medoids stand."""

    def __init__(self, medoids: Medoids, rough: RoughDistances) -> None:
        self._rough, self._k = rough, len(medoids.rows)
        self._near, self._margins = rough.rounded(medoids.distances), rough.rounded(medoids.margins)
        self._labels = medoids.labels
        self._tile, self._members = slice(0), np.empty((0, self._k), dtype=np.float32)

    def of(self, candidates: Ints, tick: Callable[[], None]) -> Singles:
        """(candidates, k) for each candidate in each medoid's place."""
        changes = np.zeros((len(candidates), self._k), dtype=np.float32)
        for tile in blocks(len(self._near), max(_PRICED_CELLS // len(candidates), 8192)):
            tick()
            excess = self._rough.between(candidates, tile)
            excess -= self._near[tile]
            gains = np.minimum(excess, np.zeros_like(excess[0]))
            np.minimum(excess, self._margins[tile], out=excess)
            excess -= gains
            changes += self._by_cluster(excess, tile)
            changes += (gains @ np.ones_like(gains[0]))[:, None]
        return changes

    def _by_cluster(self, losses: Singles, tile: slice) -> Singles:
        labels = self._labels[tile]
        if self._k > _MOST_BY_PRODUCT:
            return np.array([np.bincount(labels, row, self._k) for row in losses], np.float32)
        if tile != self._tile:
            self._tile, self._members = tile, np.eye(self._k, dtype=np.float32).take(labels, axis=0)
        return losses @ self._members
