"""The shared-neighbour graph, and the Leiden algorithm (Traag et al., 2019).

Each pass moves nodes between communities while modularity rises, refines each community into
well-connected parts, and repeats on the graph of those parts. Here many nodes move at once.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from engine.data.arrays import Flags, Floats, Ints, group_means, safe_unit
from engine.data.distances import Space, blocks
from engine.data.projection import principal_components
from engine.methods.graph import Edges, Graph, neighbour_graph, summed
from engine.methods.neighbours import neighbours
from engine.methods.tree import DisjointSets, connected_components
from engine.progress import Progress, unwatched
from engine.stats import whitened

COMPONENTS = 40
# Whitening adds this share of the mean variance in every direction, so that noise does not grow.
_RIDGE = 0.1
_MOST_TRIES = 12
# Passes end with the first that adds less than this to the modularity.
_LEAST_RISE, MOST_PASSES = 1e-3, 20
# A gain below this share of a node's degree is a rounding error.
_LEAST_GAIN = 1e-10
_MARKS_AT_ONCE = 2**22

Phase = tuple[str, Ints]
"""What was done, "move" or "refine", and the (m,) communities or parts of the nodes after it."""


def shared_neighbour_graph(space: Space, k: int = 15, progress: Progress = unwatched) -> Graph:
    """Links weigh the Jaccard overlap of their ends' neighbourhoods (Levine et al., 2015)."""

    def build() -> Graph:
        return neighbour_graph(space, lambda each: _links(_reduced(each), k, progress))

    return space.cache.get("shared-neighbour graph", build, k)


def whitened_graph(
    space: Space, k: int = 15, seed: int = 0, progress: Progress = unwatched
) -> Graph:
    """The same, after whitening by the pooled covariance within the communities of a first run."""

    def link(distinct: Space) -> tuple[Ints, Floats]:
        first = shared_neighbour_graph(space, k, progress)
        labels = leiden(first, 1, seed, progress, passes=2)[first.rows]
        points = _reduced(distinct).points
        points = points / safe_unit(points)
        residuals = points - group_means(points, labels, labels.max() + 1)[labels]
        return _links(Space("euclidean", whitened(points, residuals, _RIDGE)), k, progress)

    return space.cache.get("whitened graph", lambda: neighbour_graph(space, link), (k, seed))


def is_reduced(space: Space) -> bool:
    """Whether only the first principal components count. The later ones add mostly noise."""
    return space.metric == "euclidean" and space.points.shape[1] > COMPONENTS


def _reduced(space: Space) -> Space:
    if not is_reduced(space):
        return space
    return Space("euclidean", principal_components(space.points, COMPONENTS).apply(space.points))


def _links(space: Space, k: int, progress: Progress) -> tuple[Ints, Floats]:
    """(m, k) neighbours, and the Jaccard index of the two neighbourhoods, own nodes included."""
    size = len(space.points)
    k = min(k, max(size // 3, 1))  # Among few rows, large neighbourhoods would all be the same.
    nearest = neighbours(space, k, progress).rows
    sets = np.column_stack([np.arange(size), nearest])
    shared, at_once = np.empty((size, k)), min(max(_MARKS_AT_ONCE // max(size, 8 * k * k), 1), size)
    marks = np.zeros(at_once * size, dtype=bool)
    for block in blocks(size, at_once):
        progress("weighing links", block.start / size)
        lines = np.arange(block.stop - block.start)[:, None] * size
        marks[lines + sets[block]] = True
        shared[block] = marks.take(lines[:, None] + sets.take(nearest[block], 0)).sum(axis=2)
        marks[lines + sets[block]] = False
    return nearest, shared / (2 * (k + 1) - shared)


def leiden(
    graph: Graph,
    resolution: float,
    seed: int = 0,
    progress: Progress = unwatched,
    passes: int = MOST_PASSES,
) -> Ints:
    """(n,) the community of each row."""
    *_, (_, labels) = phases(graph, resolution, seed, progress, passes)
    return labels[graph.nodes]


def phases_for(
    graph: Graph, k: int, first: float, seed: int, progress: Progress
) -> tuple[float, list[Phase]]:
    """A resolution that gives k communities, or else a few more, by bisection; and its phases."""
    low, high, resolution = 0.0, math.inf, first if k > graph.components.max() + 1 else 0.0
    for tries in count(1):
        run = list(phases(graph, resolution, seed, progress))
        # The number of communities grows about as the square root of the resolution.
        if (factor := (k / (int(run[-1][1].max()) + 1)) ** 2) > 1:
            low, guess = resolution, resolution * max(factor, 1.3)
        else:
            high, guess, best = resolution, resolution * min(factor, 0.77), run
        resolution = float(f"{math.sqrt(low * high) if 0 < low < high < math.inf else guess:.2g}")
        if factor == 1 or resolution in (low, high) or (tries >= _MOST_TRIES and high < math.inf):
            break
    return high, best


def reduced_to(
    k: int, labels: Ints, graph: Graph, space: Space, resolution: float, progress: Progress
) -> Ints:
    """(m,) labels of nodes, merged until there are k.

    Linked communities go first, by the least loss of modularity. Then the nearest components merge.
    """
    level, price = _Level.of(graph), resolution / (graph.weights.sum() or 1)
    level = level.aggregated(labels)
    while level.size > k and len(level.weights):
        progress("merging communities", k / level.size)
        gains = level.weights - price * level.degrees[level.starts] * level.degrees[level.ends]
        best = [gains.argmax()]
        parts = connected_components(level.size, level.starts[best], level.ends[best])
        level, labels = level.aggregated(parts), parts[labels]
    if (size := level.size) > k:
        sets = DisjointSets(size)
        for ends in np.column_stack(graph.bridges(space, progress)[:2]):
            if size > k and np.ptp(sets.roots(ends)):
                sets.join(ends[:1], ends[1:])
                size -= 1
        labels = _renumbered(sets.roots(graph.components))
    return labels


def modularity(graph: Graph, labels: Ints, resolution: float = 1.0) -> float:
    """The share of the weight within communities, less `resolution` times its share by chance.

    Newman and Girvan (2004), with the resolution of Reichardt and Bornholdt (2006).
    """
    total, labels = graph.weights.sum(), labels[graph.rows]
    if not total:
        return 0.0
    starts = labels[graph.starts]
    shares = np.bincount(starts, graph.weights) / total
    within = graph.weights @ (starts == labels[graph.ends]) / total
    return float(within - resolution * shares @ shares)


def phases(
    graph: Graph, resolution: float, seed: int, progress: Progress, passes: int = MOST_PASSES
) -> Iterator[Phase]:
    """The last is a move, whose labels are the result."""
    rng, size = np.random.default_rng(seed), len(graph.rows)
    whole, price = _Level.of(graph), resolution / (graph.weights.sum() or 1)
    nodes: Ints = np.arange(size)
    labels, before = nodes, -np.inf
    for done in range(passes):
        level, homes = whole, nodes
        while True:
            progress("finding communities", done / (done + 1))
            labels = _renumbered(level.moved(labels, price, rng))
            yield "move", labels[homes]
            if labels.max() + 1 == len(labels):
                break
            parts = _renumbered(level.refined(labels, price, rng))
            if parts.max() + 1 == len(parts):
                parts = labels
            yield "refine", parts[homes]
            above = np.empty(parts.max() + 1, dtype=np.intp)
            above[parts] = labels
            level, homes, labels = level.aggregated(parts), parts[homes], above
        labels = labels[homes]
        quality = modularity(graph, labels[graph.nodes], resolution)
        if quality < before + _LEAST_RISE:
            return
        before = quality


def _renumbered(labels: Ints) -> Ints:
    return (np.bincount(labels) > 0).cumsum()[labels] - 1


class _Level:
    """A graph whose nodes may stand for many. Their inner edges count only in their degrees.

    Putting two sets of nodes together gains the weight between them, less `price` times the
    product of their degrees.
    """

    def __init__(self, edges: Edges, degrees: Floats) -> None:
        self.starts, self.ends, self.weights = edges
        self.degrees, self.size = degrees, len(degrees)
        self._counts = np.bincount(self.starts, minlength=self.size)
        self._firsts = self._counts.cumsum() - self._counts

    @classmethod
    def of(cls, graph: Graph) -> _Level:
        degrees = np.bincount(graph.starts, graph.weights, len(graph.rows)).astype(np.float64)
        return cls((graph.starts, graph.ends, graph.weights), degrees)

    def _where(self, chosen: Flags | Ints) -> Edges:
        return self.starts[chosen], self.ends[chosen], self.weights[chosen]

    def _edges_from(self, nodes: Ints) -> Edges:
        counts = self._counts[nodes]
        places = (self._firsts[nodes] + counts - counts.cumsum()).repeat(counts)
        return self._where(places + np.arange(len(places)))

    def aggregated(self, parts: Ints) -> _Level:
        starts, ends, weights = self._edges_from(parts.argsort(kind="stable"))
        starts, ends = parts[starts], parts[ends]
        between = (starts != ends).nonzero()[0]
        edges = summed(starts[between], ends[between], weights[between], int(parts.max()) + 1)
        return _Level(edges, np.bincount(parts, self.degrees).astype(np.float64))

    def moved(self, labels: Ints, price: float, rng: np.random.Generator) -> Ints:
        """Local moving: a node is looked at again only after a neighbour has moved."""
        labels, waiting = labels.copy(), np.arange(self.size)
        while len(waiting):
            movers, targets, safe = self._moves(waiting, labels, price, rng)
            labels[movers[safe]] = targets[safe]
            starts, ends, _ = self._edges_from(movers[safe])
            again = np.zeros(self.size, dtype=bool)
            again[ends[labels[starts] != labels[ends]]] = again[movers[~safe]] = True
            waiting = again.nonzero()[0]
        return labels

    def refined(self, labels: Ints, price: float, rng: np.random.Generator) -> Ints:
        """Within each community, nodes that are still alone join well-connected parts."""
        within = (labels[self.starts] == labels[self.ends]).nonzero()[0]
        inner = _Level(self._where(within), self.degrees)
        parts, wholes = np.arange(self.size), np.bincount(labels, self.degrees)[labels]
        waiting = parts.copy()
        while len(waiting):
            starts, totals = parts[inner.starts], np.bincount(parts, self.degrees, self.size)
            cuts = np.bincount(starts, inner.weights * (starts != parts[inner.ends]), self.size)
            connected = cuts >= price * totals * (wholes - totals)
            waiting = waiting[connected[waiting]]
            movers, targets, safe = inner._moves(waiting, parts, price, rng, connected)
            joined = np.zeros(self.size, dtype=bool)
            joined[targets[safe]] = True
            safe &= ~joined[movers]
            parts[movers[safe]] = targets[safe]
            waiting = np.sort(movers[~safe & ~joined[movers]])
        return parts

    def _moves(
        self,
        nodes: Ints,
        labels: Ints,
        price: float,
        rng: np.random.Generator,
        allowed: Flags | None = None,
    ) -> tuple[Ints, Ints, Flags]:
        """The nodes that gain by a move, in random order, their best targets, and which may go.

        A move is safe if it still gains after all the harm that those before it can do. So the
        safe moves can be made at once, the first is always safe, and modularity only rises.
        """
        degrees, size = self.degrees, self.size
        totals = np.bincount(labels, degrees, size)
        starts, ends, weights = self._edges_from(nodes)
        starts, options, weights = summed(starts, labels[ends], weights, size)
        own = (options == labels[starts]).nonzero()[0]
        staying = price * degrees * (degrees - totals[labels])
        staying[starts[own]] += weights[own]
        values = weights - price * degrees[starts] * totals[options]
        if allowed is not None:
            values[~allowed[options]] = 0
        best, targets = np.zeros(size), np.full(size, -1)  # To be alone is worth 0.
        np.maximum.at(best, starts, values)
        chosen = (values == best[starts]).nonzero()[0]
        targets[starts[chosen]] = options[chosen]
        gains = best - staying - _LEAST_GAIN * degrees
        movers = rng.permutation(nodes[gains[nodes] > 0])
        if len(alone := movers[targets[movers] < 0]):
            unused = np.flatnonzero(np.bincount(labels, minlength=size) == 0)
            targets[alone] = np.resize(unused, len(alone))

        turns = np.full(size, size)
        turns[movers] = np.arange(len(movers))
        starts, ends, weights = self._edges_from(movers)
        earlier = (turns[ends] < turns[starts]).nonzero()[0]
        starts, ends, weights = starts[earlier], ends[earlier], weights[earlier]
        # A neighbour may leave the target, or come to the community that this node leaves.
        lost = weights * (labels[ends] == targets[starts])
        lost += weights * (targets[ends] == labels[starts])
        targets, degrees = targets[movers], degrees[movers]
        ahead = _sums_before(targets, degrees) + _sums_before(labels[movers], degrees)
        harm = np.bincount(starts, lost, size)[movers] + price * degrees * ahead
        return movers, targets, gains[movers] > harm


def _sums_before(groups: Ints, values: Floats) -> Floats:
    """For each value, the sum of the earlier ones in its group."""
    order = groups.argsort(kind="stable")
    groups, values, sums = groups[order], values[order], np.empty(len(values))
    running = values.cumsum() - values
    sums[order] = running - running[groups.searchsorted(groups)]
    return sums
