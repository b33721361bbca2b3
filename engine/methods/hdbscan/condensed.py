"""The condensed tree (Campello et al., 2013): the dendrogram, with small splits as lost rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.data.arrays import Flags, Floats, Ints
from engine.data.dataset import Dataset
from engine.data.distances import Space
from engine.methods.base import OUTLIER, Step, numbers_by_first_row
from engine.methods.charts import CondensedTree, Stage
from engine.methods.overlays import Circles, Overlay, Rows, Segments
from engine.methods.spanning import spanning_tree
from engine.methods.tree import Tree, follow
from engine.progress import Progress
from engine.wording import count, listing, number

# The root is often more stable than true clusters that touch. So it is kept only if it is this many
# times as stable, and they hold under this share of the rows. Chosen on simulated Gaussian groups.
_ROOT_LEAD, _MOST_HELD = 5, 0.75
_LEVELS_DRAWN = 48
# On a grid the quartiles of eps may be equal, so an outlier also needs twice the upper quartile.
_LEAST_FENCE = np.log(2)
_MOST_LINKS = 2_000
_MOST_SPLITS = 10
# As eps shrinks, there is a step each time that only this share of the rows is left.
_SHARES_LEFT = (0.9, 0.7, 0.5, 0.3, 0.1)


@dataclass(frozen=True, eq=False)
class Condensed:
    """Branch 0 holds all rows, and parents come before children. Distances are the space's."""

    parents: Ints
    """(b,) -1 for branch 0."""
    births: Floats
    """(b,) the distance at which each branch splits off."""
    ends: Floats
    """(b,) the distance below which it has split, or is gone."""
    spans: Ints
    """(b, 2) where its rows start and stop in `order`."""
    order: Ints
    last_branches: Ints
    """(n,) the last branch that each row is in."""
    exits: Floats
    """(n,) the distance below which it is in none."""
    min_size: int

    @property
    def sizes(self) -> Ints:
        return self.spans[:, 1] - self.spans[:, 0]

    @property
    def heirs(self) -> Ints:
        """(b,) each branch's largest child; itself if it has none."""
        heirs, by_size = np.arange(len(self.parents)), np.argsort(self.sizes[1:], kind="stable") + 1
        heirs[self.parents[by_size]] = by_size
        return heirs

    @cached_property
    def kept(self) -> Flags:
        """(b,) the branches that are more stable than any choice among those below them."""
        branches, born = len(self.parents), 1 / self.births
        # Stability: over a branch's rows, the rise in density, 1 / distance, while they are in it.
        lost = np.bincount(self.last_branches, 1 / self.exits - born[self.last_branches], branches)
        passed = np.bincount(
            self.parents[1:], (self.sizes * (born - born[self.parents]))[1:], branches
        )
        stabilities, parents = (lost + passed).tolist(), self.parents.tolist()
        below = [0.0] * branches
        for branch in range(branches - 1, 0, -1):
            below[parents[branch]] += max(stabilities[branch], below[branch])
        stable = np.array(stabilities) >= below
        root_wins, stable[0] = stabilities[0] >= _ROOT_LEAD * below[0], False
        kept = stable & ~stable[self._nearest_above(stable)][np.maximum(self.parents, 0)]
        if root_wins and self.sizes[kept].sum() / _MOST_HELD < self.sizes[0] >= self.min_size:
            return np.arange(branches) == 0
        return kept

    def _nearest_above(self, marked: Flags) -> Ints:
        """(b,) the nearest marked branch at or above each; 0 if there is none."""
        return follow(np.where(marked, np.arange(len(marked)), np.maximum(self.parents, 0)))

    @cached_property
    def branch_labels(self) -> Ints:
        """(b,) the cluster that each branch is, or lies within."""
        own = np.where(self.kept, np.cumsum(self.kept) - 1, OUTLIER)
        found = own[self._nearest_above(self.kept)]
        numbers = numbers_by_first_row(found[self.last_branches], int(self.kept.sum()))
        return np.append(numbers, OUTLIER)[found]

    @property
    def labels(self) -> Ints:
        if not self.kept[0]:
            return self.branch_labels[self.last_branches]
        # The root holds every row. Its outliers are those that drop out beyond Tukey's outer fence.
        low, high = np.quantile(logs := np.log(self.exits), [0.25, 0.75])
        return np.where(logs > high + max(3 * (high - low), _LEAST_FENCE), OUTLIER, 0)

    @property
    def strengths(self) -> Floats:
        """(n,) the density at which a row leaves its cluster, over that at which the last does."""
        homes = self._nearest_above(self.kept)[self.last_branches]
        return np.where(self.labels >= 0, np.minimum(self.ends[homes] / self.exits, 1), 0)

    def _middles(self) -> Floats:
        """(b,) children lie side by side, under the middle of their parent."""
        sizes, parents = self.sizes.tolist(), self.parents.tolist()
        taken = (-np.bincount(self.parents[1:], self.sizes[1:], len(sizes)) / 2).tolist()
        middles = [sizes[0] / 2]
        for parent, size in zip(parents[1:], sizes[1:], strict=True):
            middles.append(middles[parent] + taken[parent] + size / 2)
            taken[parent] += size
        return np.array(middles)

    def chart(self, space: Space) -> CondensedTree:
        distances = np.geomspace(self.births, self.ends, _LEVELS_DRAWN, axis=1)
        own = self.last_branches
        lived, span = np.log(self.births[own] / self.exits), np.log(self.births / self.ends)[own]
        share = np.divide(lived, span, np.ones(len(own)), where=span > 0)
        gone_at = own * (_LEVELS_DRAWN + 1) + (share * (_LEVELS_DRAWN - 1)).astype(np.intp) + 1
        gone = np.bincount(gone_at, minlength=len(distances) * (_LEVELS_DRAWN + 1))
        sizes = self.sizes[:, None] - gone.reshape(len(distances), -1).cumsum(axis=1)[:, :-1]
        distances = space.in_data_units(np.minimum.accumulate(distances, axis=1))
        middles = self._middles()
        last_rows = np.empty(len(middles), dtype=np.intp)
        lasting = np.flatnonzero(self.exits == self.ends[own])
        last_rows[own[lasting]] = lasting
        last_rows = last_rows[follow(self.heirs)]
        return CondensedTree(
            self.parents, middles, distances, sizes, self.branch_labels, self.kept, last_rows
        )


def condense(space: Space, min_size: int, min_samples: int, progress: Progress) -> Condensed:
    rows = len(space.points)
    pairs, lengths, _ = spanning_tree(space, min_samples, progress)
    # Copies would be infinitely dense. They count as being as close as the closest other rows.
    lengths = np.maximum(lengths, lengths[lengths > 0].min() if lengths.any() else 1.0)
    tree = Tree.of(pairs, lengths)
    progress("condensing the tree", 0.5)
    nodes, root = np.arange(2 * rows - 1), 2 * rows - 2
    above = np.full(len(nodes), root)
    above[tree.merges[:, :2].astype(np.intp)] = nodes[rows:, None]
    heights = np.append(np.zeros(rows), lengths)
    # Merges at one height are one event, since their order is arbitrary.
    distinct = (heights[above] > heights) | (nodes == root)
    above = follow(np.where(distinct, nodes, above))[above]
    large = distinct & (np.append(np.ones(rows), tree.merges[:, 3]) >= min_size)
    begins = large & (np.bincount(above[:-1], large[:-1], len(nodes))[above] > 1)
    large[root] = begins[root] = True
    tops = np.flatnonzero(begins)[::-1]
    branches = (len(tops) - np.cumsum(begins))[follow(np.where(begins, nodes, above))]
    leaves_at = follow(np.where(large, nodes, above))[:rows]
    ends = np.full(len(tops), np.inf)
    np.minimum.at(ends, branches[large], heights[large])
    return Condensed(
        np.append(-1, branches[above[tops[1:]]]),
        heights[above[tops]],
        ends,
        tree.bounds[tops - rows][:, ::2],
        tree.order,
        branches[leaves_at],
        heights[leaves_at],
        min_size,
    )


def linking_steps(data: Dataset, space: Space, min_samples: int) -> Iterator[Step]:
    pairs, _, cores = spanning_tree(space, min_samples)
    ranked = np.argsort(cores)
    for where, row in ("dense", ranked[len(cores) // 10]), ("sparse", ranked[-1]):
        radius = float(space.in_data_units(cores[row]))
        shapes: tuple[Overlay, ...] = (Rows("point", np.array([row]), "plus"),)
        if space.metric == "euclidean":
            shapes += (Circles("core distance", data.values[[row]], radius),)
        sentence = (
            f"In a {where} region, it takes radius {number(radius, 3)} to hold {min_samples:,}"
        )
        yield Step("core", f"{sentence}: the core distance.", overlays=shapes, stage=Stage())
    starts, ends = pairs[-_MOST_LINKS:].T
    word = "links" if len(pairs) <= _MOST_LINKS else "longest links"
    links = Segments(word, data.values[starts], data.values[ends])
    sentence = "A minimum spanning tree links all points. No link is below a core distance."
    yield Step("link", sentence, overlays=(links,), stage=Stage())


def splitting_steps(tree: Condensed, space: Space) -> Iterator[Step]:
    """The clusters at each eps, from the largest down."""
    colors, splits = _colors(tree), np.unique(tree.births[1:])[::-1][:_MOST_SPLITS]
    levels = np.union1d(splits, np.quantile(tree.exits, _SHARES_LEFT, method="lower"))[::-1]
    labels = np.full(len(tree.order), colors[0])
    sentence = f"With eps at {number(tree.births[0] * space.unit, 3)}, the longest link,"
    stage = Stage(distance=tree.births[0] * space.unit)
    yield Step("split", f"{sentence} all points are one cluster.", tree.order, labels, stage=stage)
    for level in levels:
        before, labels = labels, np.full(len(labels), OUTLIER)
        alive = np.flatnonzero((tree.births >= level) & (tree.ends < level))
        for (start, stop), color in zip(tree.spans[alive], colors[alive], strict=True):
            labels[tree.order[start:stop]] = color
        labels[tree.exits >= level] = OUTLIER
        if not len(alive) or not len(changed := np.flatnonzero(labels != before)):
            break
        if len(born := np.flatnonzero(tree.births[1:] == level) + 1):
            sizes = listing((f"{size:,}" for size in np.sort(tree.sizes[born])[::-1]), most=3)
            event = f"a cluster splits, into {sizes} rows"
        else:
            dropped = int(np.count_nonzero(labels == OUTLIER))
            event = f"{count(len(alive), 'cluster')} left, with {count(dropped, 'row')} dropped"
        eps = float(level * space.unit)
        sentence = f"Below eps {number(eps, 3)}: {event}."
        yield Step("split", sentence, changed, labels[changed], stage=Stage(distance=eps))


def _colors(tree: Condensed) -> Ints:
    """(b,) a label for each branch. It shares one with its largest child, so few colours change."""
    heirs = tree.heirs
    colors, unused = np.maximum(tree.branch_labels, 0), int(tree.kept.sum())
    for branch in np.flatnonzero(tree.branch_labels == OUTLIER)[::-1]:
        colors[branch] = colors[heirs[branch]]
    for branch in np.flatnonzero((tree.branch_labels != OUTLIER) & ~tree.kept):
        if heirs[parent := tree.parents[branch]] == branch:
            colors[branch] = colors[parent]
        else:
            colors[branch], unused = unused, unused + 1
    return colors


def keeping_step(tree: Condensed) -> Step:
    kept, branches = int(tree.kept.sum()), count(len(tree.kept) - 1, "branch", "branches")
    sentence = f"Kept {kept:,} of {branches}: the most stable, with many points for long."
    if tree.kept[0]:
        sentence = "No split is stable, so the points are kept as one cluster."
    elif not kept:
        sentence = "There are too few points for a cluster."
    return Step("keep", sentence, np.arange(len(tree.order)), tree.labels)
