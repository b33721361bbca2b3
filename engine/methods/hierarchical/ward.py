"""Ward's linkage, from the clusters' means and sizes alone.

Merging clusters a and b raises the sum of squares by |mean a - mean b|² / (1/size a + 1/size b).
Two clusters that are each other's cheapest partner stay so whatever else is merged, so each round
merges all such pairs, and then finds new partners for the clusters that lost theirs.
"""

from collections.abc import Callable

import numpy as np

from engine.data.arrays import Floats, Ints, squared_lengths
from engine.data.distances import BLOCK_CELLS, CANCELLED, Space, blocks, product_factors
from engine.methods.tree import Links
from engine.progress import Progress

_UNKNOWN = -1
# Costs closer than this share are a tie, apart from rounding.
_TIE = 1e-12
# A round looks for at most this many partners for each merge of the round before. Where thousands
# want the same partner, finding them all a new one after every merge would take cubic time.
_SEARCHES_PER_MERGE = 8
# Measured: finding every cluster a partner is about this share of all the work that is left.
_ROUND_SHARE = 0.45


def ward_links(space: Space, progress: Progress) -> Links:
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
