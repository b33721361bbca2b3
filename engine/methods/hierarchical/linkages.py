"""The dendrogram of each linkage, built once for a space, and its limit on rows.

Two clusters that are each other's nearest stay so whatever else is merged, so they can be merged
at once. Ward, average and complete linkage all rely on that (Murtagh, 1983).
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from engine.data.arrays import Floats, Ints, squared_lengths
from engine.data.distances import BLOCK_CELLS, CANCELLED, Space, blocks, product_factors
from engine.data.order import matrix_order
from engine.errors import SettingError
from engine.methods.spanning import most_rows, spanning_tree
from engine.methods.tree import Links, Tree, connected_components, follow
from engine.progress import Progress
from engine.wording import listing

# At these sizes Ward takes minutes, and the other two at worst 1.6 GB.
_MOST_ROWS = {"ward": 250_000, "average": 20_000, "complete": 20_000}
_UNKNOWN = -1
# Costs closer than this share are a tie, apart from rounding.
_TIE = 1e-12
# A round looks for at most this many partners for each merge of the round before. Where thousands
# want the same partner, finding them all a new one after every merge would take cubic time.
_SEARCHES_PER_MERGE = 8
# Measured: finding every cluster a partner is about this share of all the work that is left.
_ROUND_SHARE = 0.45
_MERGES_PER_REPORT = 2**14


def check_size(space: Space, linkage: str) -> None:
    rows, euclidean = len(space.points), space.metric == "euclidean"
    limits = _MOST_ROWS | dict.fromkeys(("single", "genie"), most_rows(space))
    if rows > limits[linkage]:
        able = [each for each in limits if rows <= limits[each] and (euclidean or each != "ward")]
        others = "--method kmeans or dbscan" if euclidean else "--method dbscan"
        others = f"--linkage {listing(able, 'or')}, or {others}" if able else others
        raise SettingError(
            "linkage",
            f"{linkage.capitalize()} linkage takes at most {limits[linkage]:,} rows, and the data "
            f"has {rows:,}. Use {others}; or give --sample-rows.",
        )


def merge_tree(space: Space, linkage: str, gini: float, progress: Progress) -> tuple[Tree, Floats]:
    """The dendrogram, and (n - 1,) how far apart the two sides of each merge are.

    That is the merge's height, except where Genie uses an edge early: such a merge is
    put at the height of the shortest unused edge, so that heights never fall.
    """
    gini = gini if linkage == "genie" else 1
    return space.cache.get(
        ("merges", linkage), lambda: _merge(space, linkage, gini, progress), gini
    )


def _merge(space: Space, linkage: str, gini: float, progress: Progress) -> tuple[Tree, Floats]:
    if linkage in ("single", "genie"):
        pairs, gaps, _ = spanning_tree(space, 1, progress)
        order = _genie(pairs, gini, progress) if gini < 1 else np.arange(len(pairs))
    else:
        rows, space = space.order.rows, space.canonical
        if space.metric == "hamming":  # Its many ties are broken as in its matrix of distances.
            order = matrix_order(_lines(space, progress))
            rows, space = rows[order], replace(space, points=space.points[order])
        ward = linkage == "ward"
        pairs, gaps = _ward(space, progress) if ward else _chain(space, linkage, progress)
        pairs, order = rows[pairs], np.argsort(gaps, kind="stable")
    progress("building the tree", 1)
    gaps = space.in_data_units(gaps[order])
    heights = np.minimum.accumulate(gaps[::-1])[::-1]
    return Tree.of(pairs.take(order, axis=0), heights), gaps


def _lines(space: Space, progress: Progress) -> Iterator[Floats]:
    for block in blocks(len(space.points), BLOCK_CELLS // len(space.points)):
        progress("building the tree", 0)
        yield from space.between(space.points[block], space.points)


def _chain(space: Space, linkage: str, progress: Progress) -> Links:
    """The nearest-neighbour chain: go to the nearest cluster, until two are each other's."""
    total = len(space.points) - 1
    pairs, heights = np.empty((total, 2), dtype=np.intp), np.empty(total)
    clusters = _Clusters(space, linkage)
    chain: list[int] = []
    for merge in range(total):
        chain = chain or [int(clusters.gone.argmin())]
        while True:
            progress("building the tree", merge / total)
            distances = clusters.distances(chain[-1])
            nearest = int(distances.argmin())
            if len(chain) > 1 and distances[chain[-2]] <= distances[nearest]:
                break
            chain.append(nearest)
        heights[merge] = distances[chain[-2]]
        pairs[merge] = first, second = sorted((chain.pop(), chain.pop()))
        clusters.merge(first, second)
    return pairs, heights


class _Clusters:
    """The distances between clusters, each named by the number of its last row.

    Only clusters of several rows have their distances stored; a single row's are measured when
    asked for. At worst that is half of the full matrix, and usually a small part of it.
    """

    def __init__(self, space: Space, linkage: str) -> None:
        points = space.points
        self.gone = np.zeros(len(points))
        """Infinite for a row that no longer names a cluster, else 0."""
        self._linkage = linkage
        self._sizes = [1] * len(points)
        self._table = np.empty((0, len(points)))
        self._lines: dict[int, int] = {}
        self._owners = np.empty(len(points), dtype=np.intp)
        self._measure = lru_cache(32)(lambda row: space.between(points[row, None], points)[0])

    def distances(self, cluster: int) -> Floats:
        """(n,) to every other cluster; infinite where there is none."""
        if cluster in self._lines:
            distances = self._table[self._lines[cluster]] + self.gone
        else:
            distances, used = self._measure(cluster) + self.gone, len(self._lines)
            distances[self._owners[:used]] = self._table[:used, cluster]
        distances[cluster] = np.inf
        return distances

    def merge(self, first: int, second: int) -> None:
        a, b, sizes = self.distances(first), self.distances(second), self._sizes
        if self._linkage == "complete":
            merged = np.maximum(a, b)
        else:
            merged = (sizes[first] * a + sizes[second] * b) / (sizes[first] + sizes[second])
        sizes[second] += sizes[first]
        self.gone[first] = np.inf
        self._forget(first)
        line = self._lines.setdefault(second, len(self._lines))
        if line == len(self._table):
            self._table.resize((line + line // 4 + 16, len(merged)), refcheck=False)
        self._table[line], self._owners[line] = merged, second
        used = len(self._lines)
        self._table[:used, second] = merged[self._owners[:used]]

    def _forget(self, cluster: int) -> None:
        """Give a cluster's line of the table to the cluster on the last line."""
        line, last = self._lines.pop(cluster, None), len(self._lines)
        if line is not None and line != last:
            self._table[line], self._owners[line] = self._table[last], self._owners[last]
            self._lines[int(self._owners[line])] = line


def _ward(space: Space, progress: Progress) -> Links:
    """Ward's linkage (1963) from means and sizes alone. Each round merges all mutual pairs."""
    points = space.points
    _, rows, kinds, counts = np.unique(
        points, axis=0, return_index=True, return_inverse=True, return_counts=True
    )
    copies = np.delete(np.arange(len(points)), rows)
    pairs, rises = [np.column_stack([rows[kinds[copies]], copies])], [np.zeros(len(copies))]

    # One entry per cluster. While a partner is unknown, `costs` holds a lower bound.
    means, sizes = points[rows] - np.median(points, axis=0), counts.astype(np.float64)
    partners, costs = np.full(len(rows), _UNKNOWN), np.zeros(len(rows))
    searches = len(rows)
    done = 0.0

    def searched(seekers: int) -> None:
        nonlocal done
        done += (1 - done) * _ROUND_SHARE * seekers / len(rows)
        progress("building the tree", done)

    while len(rows) > 1:
        seekers = np.flatnonzero(partners == _UNKNOWN)
        if len(seekers) > searches:
            seekers = seekers[np.argsort(costs[seekers], kind="stable")[:searches]]
        partners[seekers] = _cheapest(means, sizes, seekers, searched)
        costs[seekers] = _costs(means, sizes, seekers, partners[seekers])

        a, b = _mutual_pairs(partners, costs)
        pairs.append(np.column_stack([rows[a], rows[b]]))
        rises.append(costs[a])
        sizes[a] += sizes[b]
        means[a] += (means[b] - means[a]) * (sizes[b] / sizes[a])[:, None]
        searches = _SEARCHES_PER_MERGE * len(a) or 2 * searches

        kept = np.delete(np.arange(len(rows)), b)
        renamed = np.full(len(rows) + 1, _UNKNOWN)
        renamed[kept] = np.arange(len(kept))
        renamed[a] = _UNKNOWN
        partners, costs = renamed[partners[kept]], costs[kept]
        rows, means, sizes = rows[kept], means[kept], sizes[kept]
    # On this scale two single points merge at the distance between them.
    return np.concatenate(pairs), np.sqrt(2 * np.concatenate(rises))


def _costs(means: Floats, sizes: Floats, a: Ints, b: Ints) -> Floats:
    """The rise in the sum of squares from merging each a with its b."""
    return squared_lengths(means[a] - means[b]) / (1 / sizes[a] + 1 / sizes[b])


def _cheapest(means: Floats, sizes: Floats, seekers: Ints, searched: Callable[[int], None]) -> Ints:
    """For each seeker, the cluster that it costs least to merge with. `searched` counts them."""
    left, right = product_factors(means, np.zeros(1))
    right = np.ascontiguousarray(right.T)
    found = np.empty(len(seekers), dtype=np.intp)
    for size in np.unique(sizes[seekers]):
        # For seekers of one size, the weights can go into the product.
        weights = 1 / (1 / size + 1 / sizes)
        weighted = right * weights
        alike = np.flatnonzero(sizes[seekers] == size)
        for block in blocks(len(alike), max(2 * BLOCK_CELLS // len(means), 8)):
            who = seekers[alike[block]]
            searched(len(who))
            costs = left[who] @ weighted
            costs[np.arange(len(who)), who] = np.inf
            found[alike[block]] = costs.argmin(axis=1)
    doubtful = squared_lengths(means[seekers] - means[found]) < CANCELLED * left[seekers, -1]
    for place in np.flatnonzero(doubtful):
        searched(0)
        who = seekers[place]
        costs = squared_lengths(means - means[who]) / (1 / sizes[who] + 1 / sizes)
        costs[who] = np.inf
        found[place] = costs.argmin()
    return found


def _mutual_pairs(partners: Ints, costs: Floats) -> tuple[Ints, Ints]:
    """Pairs, none sharing a cluster, in which neither has a cheaper partner than the other."""
    ready = np.flatnonzero((partners != _UNKNOWN) & (costs <= costs[partners] * (1 + _TIE)))
    wanted, first = np.unique(partners[ready], return_index=True)
    taken: set[int] = set()
    pairs = []
    for pair in zip(ready[first].tolist(), wanted.tolist(), strict=True):
        if taken.isdisjoint(pair):
            taken.update(pair)
            pairs.append(pair)
    a, b = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
    return a, b


def _genie(pairs: Ints, gini: float, progress: Progress) -> Ints:
    """Genie (Gagolewski et al., 2016): single linkage that keeps sizes balanced.

    Returns the edges of the spanning tree in the order in which it takes them.

    While the Gini index of the k sizes is over a limit, a smallest cluster must merge. If N(t)
    clusters have more than t of the n rows, the index is (k n - the sum of N(t)²) / ((k - 1) n).
    A merge changes only twice as many N(t) as its smaller side has rows.
    """
    rows = len(pairs) + 1
    # After m merges the index is at most m / n, so the first ones are sure to be single linkage's.
    free = int(gini * (rows - 1))
    labels = connected_components(rows, *pairs[:free].T)
    order, edges, ends = [np.arange(free)], np.arange(free, rows - 1), labels[pairs[free:].T]
    weights, clusters = np.bincount(labels), rows - free
    counts = clusters - np.bincount(weights, minlength=rows + 1).cumsum()
    larger, squares = counts.tolist(), int(counts @ counts)  # N(t), and the sum of their squares
    # A round lasts while the smallest size stays the same. Then clusters and edges are renumbered.
    while clusters > 1:
        least = int(weights.min())
        of_smallest = iter(np.flatnonzero((weights[ends] == least).any(axis=0)).tolist())
        (first, second), sizes = ends.tolist(), weights.tolist()
        above, used, shortest = list(range(clusters)), [False] * clusters, 0
        progress("merging", 1 - clusters / rows)
        taken: list[int] = []
        while clusters > 1 and larger[least] < clusters:
            if not clusters % _MERGES_PER_REPORT:
                progress("merging", 1 - clusters / rows)
            if (clusters * rows - squares) / ((clusters - 1) * rows) > gini:
                for edge in of_smallest:
                    # A cluster that still has the smallest size has not merged in this round.
                    if sizes[first[edge]] == least or sizes[second[edge]] == least:
                        break
            else:
                edge = shortest = used.index(False, shortest)
            a, b = first[edge], second[edge]
            while a != above[a]:
                a = above[a]
            while b != above[b]:
                b = above[b]
            small, large = sizes[a], sizes[b]
            if small > large:
                a, b, small, large = b, a, large, small
            above[a], sizes[a], sizes[b], used[edge] = b, 0, small + large, True
            # Below the smallest size, N(t) is the number of clusters and is not stored.
            squares -= least * (2 * clusters - 1)
            for t in range(least, small):
                larger[t] -= 1
                squares -= 2 * larger[t] + 1
            for t in range(large, large + small):
                squares += 2 * larger[t] + 1
                larger[t] += 1
            taken.append(edge)
            clusters -= 1
        order.append(edges[taken])
        weights, left = np.array(sizes), np.flatnonzero(~np.array(used[:-1]))
        numbers = (np.cumsum(weights > 0) - 1)[follow(np.array(above))]
        edges, ends, weights = edges[left], numbers[ends.take(left, axis=1)], weights[weights > 0]
    return np.concatenate(order)
