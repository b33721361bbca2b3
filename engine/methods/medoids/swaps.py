"""FasterPAM (Schubert and Rousseeuw, 2021): one pass gives the cost of all swaps with one row.

If a row becomes a medoid, each row that is nearer to it than to its own medoid gains. If a medoid
is removed, only its own rows lose, and at most the extra distance to their second medoid.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.data.arrays import Floats, Ints, first_nearest, sample_rows
from engine.data.distances import BLOCK_CELLS, QuickDistances, Space, blocks
from engine.methods.any_distance import too_many_clusters
from engine.progress import Progress

EXACT_ROWS = 5000
"""Up to here every swap is tried, from distances that take 100 MB."""

# After the sample, each round on all rows measures about this many distances.
_POLISHED_PAIRS = 20_000_000
_POLISHING_ROUNDS = 3

# A swap must gain this share of the total, so that rounding cannot make the search loop for ever.
_LEAST_GAIN = 1e-12
# This many single-precision distances, and two copies of them, stay in the cache.
_BATCH_CELLS = 2**16
_SMALLEST_BATCH = 8
# With more medoids, summing the losses by a matrix product costs more than adding them one by one.
_MOST_BY_PRODUCT = 32

Singles = NDArray[np.float32]

# In median distances. A sum of millions of these does not overflow in single precision.
_FARTHEST = 1e30


def find_medoids(space: Space, k: int, starts: int, seed: int, progress: Progress) -> "Medoids":
    """The best medoids of several starts; on large data, from a sample."""
    task, done = "measuring distances", 0.0

    def tick() -> None:
        progress(task, done)

    tick()
    rng, points = np.random.default_rng(seed), space.points
    rows = sample_rows(len(points), EXACT_ROWS, seed)
    if sampled := len(rows) < len(points):  # A sample alone could miss a small, distant group.
        rows = np.union1d(rows[k:], _spread_out(space, points, k, rng, progress))
    some = points[rows]
    rough = RoughDistances(space, some)
    rough.keep_all(lambda fraction: progress(task, fraction))
    best = None
    for start in range(starts):
        task, done = f"start {start + 1} of {starts}", start / starts
        run = Medoids(space, some, _spread_out(space, some, k, rng, lambda *_: tick()), tick)
        run.improve(rough, rng.permutation(len(rows)))
        if best is None or run.total < best.total * (1 - 1e-9):
            best = run
    assert best
    if sampled:
        task, done = "trying the medoids on all rows", 0
        rough, best = RoughDistances(space, points), Medoids(space, points, rows[best.rows], tick)
        for turn in range(_POLISHING_ROUNDS):
            done, swaps = turn / _POLISHING_ROUNDS, len(best.swaps)
            best.improve(rough, _promising(best, rng), most_passes=1)
            if len(best.swaps) == swaps:
                break
    return best


def _spread_out(
    space: Space, points: Floats, k: int, rng: np.random.Generator, progress: Progress
) -> Ints:
    """k rows, each drawn in proportion to its distance from those before it."""
    rows, distances = [int(rng.integers(len(points)))], np.full(len(points), np.inf)
    while len(rows) < k:
        progress("choosing a start", len(rows) / k)
        np.minimum(distances, space.between(points[rows[-1], None], points)[0], out=distances)
        if not distances.any():
            raise too_many_clusters(k, len(rows), "distinct point", " by this distance")
        rows.append(int(_drawn(distances, 1, rng)[0]))
    return np.array(rows)


def _drawn(weights: Floats, amount: int, rng: np.random.Generator) -> Ints:
    running = weights.cumsum()
    return running.searchsorted((1 - rng.random(amount)) * running[-1])


def _promising(medoids: "Medoids", rng: np.random.Generator) -> Ints:
    """Candidates for the swaps on all rows: each medoid's neighbours, and a few far from theirs."""
    labels, distances, k = medoids.labels, medoids.distances, len(medoids.rows)
    each = max(_POLISHED_PAIRS // len(labels) // k, 2)
    chosen = [_drawn(distances, k * each // 8, rng)]
    order = labels.astype(np.int16).argsort(stable=True)
    for members in np.split(order, np.bincount(labels).cumsum()[:-1]):
        others = members[distances[members] > 0]
        is_few = len(others) <= each
        chosen.append(others if is_few else others[distances[others].argpartition(each)[:each]])
    return rng.permutation(np.unique(np.concatenate(chosen)))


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
        self.to_nearest_two = np.empty((2, len(points)))
        self.labels: Ints = self._nearest[0]
        self.distances: Floats = self.to_nearest_two[0]
        """(n,) to the nearest medoid. Like `labels`, it is a view, which every swap updates."""
        self.measure(np.arange(len(points)))
        self.start, self.first_labels, self.first_total = rows, self.labels.copy(), self.total
        self.swaps: list[Swap] = []

    @property
    def total(self) -> float:
        return float(self.distances.sum())

    def improve(self, rough: "RoughDistances", candidates: Ints, most_passes: int = 100) -> None:
        """Go round the candidates, making each batch's best swap."""
        batches = list(blocks(len(candidates), max(_BATCH_CELLS // rough.size, _SMALLEST_BATCH)))
        costs, idle = _SwapCosts(self, rough), 0
        for turn in range(most_passes * len(batches)):
            batch = candidates[batches[turn % len(batches)]]
            changes = costs.of(batch, self._tick)
            place, cluster = divmod(int(changes.argmin()), len(self.rows))
            if changes[place, cluster] < 0 and self._try(cluster, int(batch[place])):
                costs, idle = _SwapCosts(self, rough), 0
            elif (idle := idle + 1) == len(batches):
                return

    def _try(self, cluster: int, row: int) -> bool:
        """Make the swap if exact distances confirm its gain."""
        new = self.space.between(self.points[row, None], self.points)[0]
        (first, second), (near, far) = self._nearest, self.to_nearest_two
        change = (np.minimum(new, np.where(first == cluster, far, near)) - near).sum()
        is_duplicate = not np.delete(new[self.rows], cluster).all()
        if is_duplicate or change >= -_LEAST_GAIN * self.total:
            return False
        before, lost = first.copy(), np.flatnonzero((first == cluster) | (second == cluster))
        self.rows[cluster] = row
        second[new < far] = cluster
        np.minimum(far, np.maximum(new, near), out=far)
        won = np.flatnonzero(new < near)
        second[won], first[won], near[won] = first[won], cluster, new[won]
        self.measure(lost)
        changed = np.flatnonzero(first != before)
        self.swaps.append(Swap(cluster, row, self.total, changed, first[changed]))
        return True

    def measure(self, rows: Ints) -> None:
        medoids = self.points[self.rows]
        for block in blocks(len(rows), BLOCK_CELLS // len(medoids)):
            self._tick()
            some = rows[block]
            distances, each = self.space.between(self.points[some], medoids), np.arange(len(some))
            for rank in range(2):  # A lone medoid's second is infinitely far.
                self._nearest[rank, some] = nearest = first_nearest(distances)
                self.to_nearest_two[rank, some] = distances[each, nearest]
                distances[each, nearest] = np.inf


class _SwapCosts:
    """What swaps would add to the total, for the present medoids."""

    def __init__(self, medoids: Medoids, rough: "RoughDistances") -> None:
        self._rough, self._k = rough, len(medoids.rows)
        near, far = medoids.to_nearest_two
        self._near, self._margins = rough.rounded(near), rough.rounded(far - near)
        self._labels = medoids.labels

    def of(self, candidates: Ints, tick: Callable[[], None]) -> Singles:
        """(candidates, k) for each candidate in each medoid's place."""
        changes = np.zeros((len(candidates), self._k), dtype=np.float32)
        for tile in blocks(len(self._near), max(_BATCH_CELLS // len(candidates), 8192)):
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
        return losses @ np.eye(self._k, dtype=np.float32).take(labels, axis=0)


class RoughDistances:
    """Distances in single precision: good enough to choose a swap, at half the time and memory.

    They are in multiples of a median distance, and are computed on demand unless all are kept.
    """

    def __init__(self, space: Space, points: Floats) -> None:
        self._quick, self.size = QuickDistances(space, points), len(points)
        some = points[sample_rows(len(points), 30)]
        apart = np.sort(space.between(some, some), axis=None)
        apart = apart[apart > 0]
        self._unit = float(apart[len(apart) // 2]) if len(apart) else 1.0
        self._kept: Singles | None = None

    def keep_all(self, tick: Callable[[float], None]) -> None:
        """Four bytes for each pair of points."""
        kept = np.empty((self.size, self.size), dtype=np.float32)
        for strip in blocks(self.size, 256):
            tick(1 - (1 - strip.start / self.size) ** 2)
            for tile in blocks(self.size, BLOCK_CELLS // 256, strip.start):
                kept[strip, tile] = part = self.rounded(self._quick.between(strip, tile))
                kept[tile, strip] = part.T
        self._kept = kept

    def between(self, rows: Ints, others: slice) -> Singles:
        """A new array."""
        if self._kept is not None:
            return self._kept[rows, others]
        return self.rounded(self._quick.between(rows, others))

    def rounded(self, distances: Floats) -> Singles:
        with np.errstate(over="ignore"):
            singles = (distances * (1 / self._unit)).astype(np.float32)
        return np.minimum(singles, _FARTHEST, out=singles)
