"""Better places for the centres of a settled run, which Lloyd's small moves cannot reach."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, squared_lengths
from engine.methods.kmeans.nearest import Search
from engine.methods.kmeans.partition import Partition
from engine.methods.kmeans.points import squared_distances
from engine.methods.kmeans.sums import sum_by_group
from engine.wording import count

_HALVING_ROUNDS = 3
# Neighbours close in on the place that a centre leaves, so a merger costs less than it seems to.
# Measured on benchmark sets: of jumps that seemed to cost this many times their gain, few paid.
_HOPELESS = 8
_SHORTLIST = 16


@dataclass(frozen=True, eq=False)
class Proposal:
    centers: Floats
    sentence: str


def jumps(run: Partition) -> Iterator[Proposal]:
    """Merge two clusters to free a centre, and halve another with it. The likeliest come first."""
    costs, partners = _mergers(run)
    gains, halves = _halvings(run)

    def proposal(moves: list[tuple[int, int]]) -> Proposal:
        centers = run.centers.copy()
        for spare, wide in moves:
            partner = partners[spare]
            share = run.sizes[spare] / (run.sizes[spare] + run.sizes[partner])
            centers[partner] += share * (centers[spare] - centers[partner])
            centers[spare], centers[wide] = halves[:, wide]
        if len(moves) == 1:
            return Proposal(
                centers, "A centre that was hardly needed jumped to split a wide cluster."
            )
        spares = count(len(moves), "centre")
        return Proposal(centers, f"{spares} that were hardly needed jumped to split wide clusters.")

    # Of two clusters that are each other's partners, the smaller gives up its centre.
    rank = run.sizes.argsort(kind="stable").argsort()
    spares = ((partners[partners] != np.arange(len(costs))) | (rank < rank[partners])).nonzero()[0]
    spares = spares[costs[spares].argsort(kind="stable")].tolist()
    wides = (-gains).argsort(kind="stable").tolist()
    if sure := _sure_moves(spares, wides, costs, gains, partners):
        yield proposal(sure)
    gambles = [
        (costs[spare] / gains[wide], spare, wide)
        for spare in spares[:_SHORTLIST]
        for wide in wides[:_SHORTLIST]
        if costs[spare] < _HOPELESS * gains[wide] and wide not in (spare, partners[spare])
    ]
    for _, spare, wide in sorted(gambles):
        yield proposal([(spare, wide)])


def _sure_moves(
    spares: list[int], wides: list[int], costs: Floats, gains: Floats, partners: Ints
) -> list[tuple[int, int]]:
    """Jumps that gain more than they cost and share no cluster, so that all can be made at once."""
    moves: list[tuple[int, int]] = []
    taken: set[int] = set()
    for spare in spares:
        pair = {spare, int(partners[spare])}
        if pair & taken:
            continue
        wide = next((wide for wide in wides if wide not in taken and wide not in pair), None)
        if wide is None or gains[wide] <= costs[spare]:
            break
        moves.append((spare, wide))
        taken |= {wide, *pair}
    return moves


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


def nudge(run: Partition) -> Iterator[Proposal]:
    """Hartigan's test: a point may be better off with a farther centre, once both have moved."""
    points, centers, sizes = run.points, run.centers.copy(), run.sizes.astype(float)
    _, near, far = Search(points, centers).nearest(slice(0, points.rows))
    leaving = sizes / np.maximum(sizes - 1, 1)
    border = far**2 * (1 - 1 / (sizes.min() + 1)) < near**2 * leaving[run.labels]
    rows = border.nonzero()[0]
    # The bounds depend on rounding, so the points to try are chosen by their true distances.
    squares = squared_distances(points.values[rows], centers)
    own = np.arange(len(rows)), run.labels[rows]
    saved = squares[own] * leaving[own[1]]
    squares[own] = np.inf
    moved = 0
    for row in rows[(squares * (sizes / (sizes + 1))).min(axis=1) < saved]:
        points.tick()
        old, offsets = run.labels[row], points.values[row] - centers
        distances = squared_lengths(offsets)
        added = distances * sizes / (sizes + 1)
        added[old] = np.inf
        new = added.argmin()
        if sizes[old] > 1 and added[new] < distances[old] * sizes[old] / (sizes[old] - 1):
            for cluster, change in ((old, -1), (new, 1)):
                sizes[cluster] += change
                centers[cluster] += change * offsets[cluster] / sizes[cluster]
            moved += 1
    if moved:
        border_points = count(moved, "border point")
        yield Proposal(
            centers, f"Centres shifted a little, so that {border_points} can change sides."
        )
