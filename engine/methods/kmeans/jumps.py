"""Where a centre is wasted, and where it is needed.

A jump merges two clusters to free a centre, and cuts a wide cluster in two with it.
"""

import numpy as np

from engine.data.arrays import Floats, Ints, squared_lengths
from engine.methods.kmeans.partition import Partition
from engine.methods.kmeans.points import squared_distances
from engine.methods.kmeans.sums import sum_by_group

_HALVING_ROUNDS = 3
# Neighbours close in on the place that a centre leaves, so a merger costs less than it seems to.
# Between cells of evenly spread points it seems to cost about 7 times what a cut gains; between
# separate groups it costs more, and no settling wins that back.
_HOPELESS = 8
_SHORTLIST = 16

Jump = tuple[int, int]
"""The cluster that gives up its centre, and the cluster that is cut."""


class Jumps:
    def __init__(self, run: Partition) -> None:
        self._run = run
        self._costs, partners = _mergers(run)
        self._gains, self._halves = _halvings(run)
        # Of two clusters that are each other's partners, the smaller gives up its centre.
        rank = run.sizes.argsort(kind="stable").argsort()
        spare = (partners[partners] != np.arange(len(rank))) | (rank < rank[partners])
        cheapest = self._costs.argsort(kind="stable")
        self._partners: list[int] = partners.tolist()
        self._spares: list[int] = cheapest[spare[cheapest]].tolist()
        self._wides: list[int] = (-self._gains).argsort(kind="stable").tolist()

    def sure(self) -> list[Jump]:
        """Jumps that gain more than they cost and share no cluster, so all can be made at once."""
        jumps: list[Jump] = []
        taken: set[int] = set()
        widest = iter(self._wides)
        for spare in self._spares:
            if taken.isdisjoint(pair := (spare, self._partners[spare])):
                taken.update(pair)
                wide = next((wide for wide in widest if wide not in taken), None)
                if wide is None or self._gains[wide] <= self._costs[spare]:
                    break
                jumps.append((spare, wide))
                taken.add(wide)
        return jumps

    def uncertain(self) -> list[Jump]:
        """Jumps that may pay once the clusters around have settled, the likeliest first."""
        costs, gains = self._costs.tolist(), self._gains.tolist()
        jumps = [
            (spare, wide)
            for spare in self._spares[:_SHORTLIST]
            for wide in self._wides[:_SHORTLIST]
            if costs[spare] < _HOPELESS * gains[wide] and wide not in (spare, self._partners[spare])
        ]
        return sorted(jumps, key=lambda jump: costs[jump[0]] / gains[jump[1]])

    def centers_after(self, jumps: list[Jump]) -> Floats:
        centers, sizes = self._run.centers.copy(), self._run.sizes
        for spare, wide in jumps:
            partner = self._partners[spare]
            share = sizes[spare] / (sizes[spare] + sizes[partner])
            centers[partner] += share * (centers[spare] - centers[partner])
            centers[spare], centers[wide] = self._halves[:, wide]
        return centers


def _mergers(run: Partition) -> tuple[Floats, Ints]:
    """For each cluster, the least that a merger adds to the sum of squares, and with whom."""
    k = len(run.centers)
    costs, partners = np.empty(k), np.empty(k, dtype=np.intp)
    for block in run.points.blocks(k, run.centers.size):
        added = squared_distances(run.centers[block], run.centers)
        added /= 1 / run.sizes[block, None] + 1 / run.sizes
        np.fill_diagonal(added[:, block], np.inf)
        costs[block], partners[block] = added.min(axis=1), added.argmin(axis=1)
    return costs, partners


def _halvings(run: Partition) -> tuple[Floats, Floats]:
    """(k,) what cutting each cluster in two saves, and (2, k, d) the means of the two parts.

    The first cut takes off the farthest point. The next faces that point from the centre, and a
    few rounds of 2-means improve it, in all clusters at once.
    """
    points, labels, (k, width) = run.points, run.labels, run.centers.shape
    errors = points.errors(run.centers, labels)
    worst, farthest = np.zeros(k), np.zeros(k, dtype=np.intp)
    np.maximum.at(worst, labels, errors)
    rows = (errors == worst.take(labels)).nonzero()[0]
    farthest[labels[rows]] = rows
    cells = np.arange(k * width).reshape(k, width)

    def parts(sums: Floats, sizes: Floats) -> tuple[Floats, Floats]:
        rest = run.sizes - sizes
        one, other = sums / np.maximum(sizes, 1)[:, None], -sums / np.maximum(rest, 1)[:, None]
        return squared_lengths(one - other) * sizes * rest / run.sizes, np.array([one, other])

    facing, levels = points.values[farthest] - run.centers, np.zeros(k)
    gains, halves = parts(facing, np.ones(k))
    for _ in range(_HALVING_ROUNDS):
        sums, sizes = np.zeros((k, width)), np.zeros(k)
        for block in points.blocks(points.rows, width):
            offsets, own = points.offsets(block, run.centers, labels), labels[block]
            heights = np.einsum("ij,ij->i", offsets, facing.take(own, axis=0))
            beyond = (heights > levels.take(own)).nonzero()[0]
            sums += sum_by_group(offsets.take(beyond, axis=0), own := own.take(beyond), cells)
            sizes += np.bincount(own, minlength=k)
        saved, means = parts(sums, sizes)
        better = saved > gains
        gains[better], halves[:, better] = saved[better], means[:, better]
        facing = means[0] - means[1]
        levels = (squared_lengths(means[0]) - squared_lengths(means[1])) / 2
    return gains, halves + run.centers
