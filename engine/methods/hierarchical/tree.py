"""The tree of merges: built once, and cut in time linear in the rows."""

from dataclasses import dataclass

import numpy as np

from engine.data.arrays import Floats, Ints

Links = tuple[Ints, Floats]
"""What a linkage finds: (n - 1, 2) a row from each side of every merge, and (n - 1,) heights."""


@dataclass(frozen=True, eq=False)
class Tree:
    merges: Floats
    """(n - 1, 4) as SciPy has them, lowest first: the two nodes, the height and the rows under it.
    Nodes below n are rows, and merge i makes node n + i."""
    order: Ints
    """(n,) the rows from left to right, so that those under any node are side by side."""
    bounds: Ints
    """(n - 1, 3) places in `order`: where each side of a merge starts, and where they end."""

    @classmethod
    def of(cls, pairs: Ints, heights: Floats) -> "Tree":
        rows = len(pairs) + 1
        rising = np.argsort(heights, kind="stable")
        children, sizes = _number_nodes(pairs[rising].tolist(), rows)
        starts = [0] * len(sizes)
        for node in range(len(sizes) - 1, rows - 1, -1):
            left, right = children[node - rows]
            starts[left], starts[right] = starts[node], starts[node] + sizes[left]
        nodes = np.array(children, dtype=np.intp).reshape(-1, 2)
        start, size = np.array(starts), np.array(sizes)
        tree = cls(
            np.column_stack([nodes, heights[rising], size[rows:]]),
            np.argsort(start[:rows]),
            np.column_stack([start[nodes], (start + size)[rows:]]),
        )
        # Every result that is cut from the tree shares these.
        tree.merges.flags.writeable = tree.order.flags.writeable = False
        return tree

    @property
    def heights(self) -> Floats:
        return self.merges[:, 2]

    def labels(self, merges: int) -> Ints:
        """(n,) the clusters after the first `merges` merges, numbered from the left."""
        begins = np.zeros(len(self.order), dtype=np.intp)
        begins[self.bounds[merges:, 1]] = 1
        labels = np.empty_like(begins)
        labels[self.order] = np.cumsum(begins)
        return labels

    def sides(self, merge: int) -> tuple[Ints, Ints]:
        """The rows of the two clusters that a merge joins, the larger first."""
        start, middle, stop = self.bounds[merge]
        left, right = self.order[start:middle], self.order[middle:stop]
        return (left, right) if len(left) >= len(right) else (right, left)


def _number_nodes(pairs: list[list[int]], rows: int) -> tuple[list[list[int]], list[int]]:
    """The two nodes that each pair of rows merges, and the size of every node."""
    above, sizes, children = list(range(2 * rows - 1)), [1] * rows, []

    def top(node: int) -> int:
        while above[node] != node:
            above[node] = above[above[node]]
            node = above[node]
        return node

    for first, second in pairs:
        left, right = sorted((top(first), top(second)))
        above[left] = above[right] = len(sizes)
        sizes.append(sizes[left] + sizes[right])
        children.append([left, right])
    return children, sizes
