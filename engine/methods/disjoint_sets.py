"""Disjoint sets of points, joined many at a time."""

import numpy as np

from engine.data.arrays import Flags, Ints


class DisjointSets:
    """Each point starts alone. A group goes by its lowest member, its root."""

    def __init__(self, size: int) -> None:
        self._parent = np.arange(size)

    def roots(self, members: Ints) -> Ints:
        roots = self._parent[members]
        while ((above := self._parent[roots]) != roots).any():
            self._parent[members] = above
            roots = self._parent[above]
        self._parent[members] = roots
        return roots

    def join(self, first: Ints, second: Ints) -> None:
        """Join first[i] with second[i], for every i."""
        while len(first):
            first, second = self.roots(first), self.roots(second)
            apart = first != second
            first, second = np.minimum(first, second)[apart], np.maximum(first, second)[apart]
            np.minimum.at(self._parent, second, first)

    def link(self, first: Ints, second: Ints, linked: Flags) -> None:
        """Join first[i] with second[j] wherever linked[i, j]."""
        # In a crowd most links say nothing new. Follow one per point, and see which are left.
        while np.count_nonzero(linked) > 4 * (len(first) + len(second)):
            rows, columns = linked.any(axis=1), linked.any(axis=0)
            self.join(first[rows], second[linked.argmax(axis=1)[rows]])
            self.join(first[linked.argmax(axis=0)[columns]], second[columns])
            linked &= self.roots(first)[:, None] != self.roots(second)
        row, column = np.divmod(np.flatnonzero(linked), len(second))
        self.join(first[row], second[column])
