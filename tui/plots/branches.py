"""A tree of any size, condensed to the branches that a few lines of text can hold."""

from dataclasses import dataclass

from engine.arrays import Floats


@dataclass
class Branch:
    """The leaves `first` to `last` in tree order. One without children takes one line."""

    node: int
    first: int
    size: int
    height: float
    children: tuple["Branch", ...] = ()
    line: int = 0

    @property
    def last(self) -> int:
        return self.first + self.size - 1


def condense(merges: Floats, lines: int, clusters: int) -> tuple[list[Branch], list[Branch]]:
    """The branches that fork, children before parents; and the ends, one per line, in order.

    The highest forks, enough to show `clusters`, come first. The other lines go where most
    leaves share one, so that a branch's room is about its share of the rows.
    """
    leaves = len(merges) + 1

    def branch(node: int, first: int) -> Branch:
        if node < leaves:
            return Branch(node, first, 1, 0.0)
        return Branch(node, first, int(merges[node - leaves, 3]), merges[node - leaves, 2])

    root = branch(2 * leaves - 2, 0)
    forks: list[Branch] = []
    ends = [root]
    while len(ends) < min(lines, leaves):
        by_height = len(ends) < clusters
        parent = max(ends, key=lambda end: end.node if by_height else end.size)
        left = branch(int(merges[parent.node - leaves, 0]), parent.first)
        right = branch(int(merges[parent.node - leaves, 1]), parent.first + left.size)
        parent.children = (left, right)
        place = ends.index(parent)
        ends[place : place + 1] = parent.children
        forks.append(parent)
    for line, end in enumerate(ends):
        end.line = line
    for fork in reversed(forks):
        fork.line = (fork.children[0].line + fork.children[1].line) // 2
    return forks[::-1], ends
