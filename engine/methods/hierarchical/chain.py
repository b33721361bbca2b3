"""Complete and average linkage, by the nearest-neighbour chain.

Go from a cluster to its nearest, and from that to its nearest, until two are each other's. No
other merge can bring anything nearer to those two, so they can be merged at once.
"""

from functools import lru_cache

import numpy as np

from engine.data.arrays import Floats
from engine.data.distances import Space
from engine.methods.tree import Links
from engine.progress import Progress


def chain_links(space: Space, linkage: str, progress: Progress) -> Links:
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
    """The distances between clusters, each of which goes by the number of its last row.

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
