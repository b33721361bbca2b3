"""The settings of hierarchical clustering, and the last merges before the cut as steps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.distances import Space, metric_setting
from engine.errors import SettingError
from engine.methods.any_distance import checked_space, summary_fields
from engine.methods.base import (
    Choices,
    Method,
    Result,
    Step,
    k_setting,
    numbers_by_first_row,
)
from engine.methods.charts import MergeTree
from engine.methods.hierarchical.chain import chain_links
from engine.methods.hierarchical.single import single_links
from engine.methods.hierarchical.tree import Tree
from engine.methods.hierarchical.ward import ward_links
from engine.progress import Progress
from engine.settings import setting
from engine.wording import count, number

MOST_ROWS = {"ward": 250_000, "average": 20_000, "complete": 20_000, "single": 250_000}
"""Ward and single are bound by time: minutes, at these sizes. The other two by memory: at worst
half of a matrix of distances, 1.6 GB."""

_MERGES_SHOWN = 10
_WHY_MERGED = {
    "ward": "least added sum of squares, height {}",
    "average": "on average their points are {} apart",
    "complete": "their farthest points are {} apart",
    "single": "their nearest points are {} apart",
}

_TREES: WeakKeyDictionary[Space, dict[str, Tree]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False, kw_only=True)
class TreeResult(Result):
    tree: MergeTree

    @property
    def merges(self) -> Floats:
        """(n - 1, 4) the whole tree, in SciPy's linkage format."""
        return self.tree.merges

    def reached(self, name: str) -> Any:
        return {"k": self.clusters, "height": self.tree.cut}.get(name)


@dataclass(frozen=True)
class Hierarchical(Method):
    name = "hierarchical"
    title = "hierarchical"
    good_for = "groups of groups, as a tree; any distance"
    main_setting = "k"
    charts = (MergeTree,)
    outline = {
        "start": "every row is a cluster of its own",
        "merge": "merge the two nearest clusters, and repeat",
        "done": "cut the tree of merges, at k clusters or at a height",
    }

    k: int | None = k_setting(None, excludes=("height",))
    linkage: str = setting(
        str,
        "ward",
        "Linkage",
        "How far apart two clusters are: by the rise in sum of squares (ward), or by their "
        "average, farthest (complete) or nearest (single) pair of points.",
        choices=tuple(MOST_ROWS),
    )
    metric: str = metric_setting()
    height: float | None = setting(
        float,
        None,
        "Height",
        "Cut the tree at this height, in place of k.",
        minimum=0,
        excludes=("k",),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.k is not None and self.height is not None:
            raise SettingError("height", "Give k or height, not both: each says where to cut.")
        if self.linkage == "ward" and self.metric != "euclidean":
            raise SettingError(
                "linkage",
                f"Ward linkage cannot use the distance {self.metric!r}: it works with means and "
                "sums of squares, which need Euclidean distance. Use --linkage average "
                "or --metric euclidean.",
            )

    @classmethod
    def suited_to(cls, data: Dataset, chosen: Choices) -> Choices:
        metric = cls.declared()["metric"].parse(chosen.get("metric", data.metric))
        linkage = "ward" if metric == "euclidean" else "average"
        return {"metric": metric, "linkage": linkage, **chosen}

    @property
    def summary(self) -> str:
        cut = f"k = {self.k or 2}" if self.height is None else f"height {number(self.height)}"
        metric = "" if self.metric == "euclidean" else f", {self.metric}"
        return f"{self.linkage} linkage{metric}, {cut}"

    def resolved(self, data: Dataset) -> Self:
        rows = len(data)
        if rows > (most := MOST_ROWS[self.linkage]):
            others = (
                "--method kmeans or dbscan" if self.metric == "euclidean" else "--method dbscan"
            )
            if rows <= MOST_ROWS["single"]:
                linkages = "ward or single" if self.metric == "euclidean" else "single"
                others = f"--linkage {linkages}, or {others}"
            raise SettingError(
                "linkage",
                f"{self.linkage.capitalize()} linkage takes at most {most:,} rows, and the data "
                f"has {rows:,}. Use {others}.",
            )
        checked_space(data, self.metric)
        if self.k is not None and self.k > rows:
            raise SettingError(
                "k",
                f"k is {self.k}, but the data has only {count(rows, 'row')}. "
                f"Choose k of at most {rows}.",
            )
        return replace(self, k=min(2, rows)) if self.k is None and self.height is None else self

    def steps(self, data: Dataset, progress: Progress) -> Iterator[Step]:
        settings, space = self.resolved(data), checked_space(data, self.metric)
        tree = self._tree(space, progress)
        if settings.height is None:
            merges = len(data) - (settings.k or 1)
        else:
            highest = space.reach(settings.height) * space.unit
            merges = int(np.searchsorted(tree.heights, highest, side="right"))
        clusters = len(data) - merges
        labels = tree.labels(merges)
        labels = numbers_by_first_row(labels, clusters)[labels]
        yield from self._last_merges(tree, merges, labels)

        cut = _height_after(tree.heights, merges) if self.height is None else self.height
        chart = MergeTree(tree.merges, tree.order, cut)
        result = TreeResult(
            settings,
            **summary_fields(data, self.metric, labels, clusters),
            notes=_tie_notes(tree.heights, merges),
            charts=(chart,),
            tree=chart,
        )
        sentence = f"Done: cutting the tree at height {number(cut)} leaves"
        sentence += f" {count(clusters, 'cluster')}."
        yield Step.done(sentence, result)

    def _tree(self, space: Space, progress: Progress) -> Tree:
        trees = _TREES.setdefault(space, {})
        if self.linkage not in trees:
            if self.linkage == "ward":
                pairs, heights = ward_links(space, progress)
            elif self.linkage == "single":
                pairs, heights = single_links(space, progress)
            else:
                pairs, heights = chain_links(space, self.linkage, progress)
            trees[self.linkage] = Tree.of(pairs, space.in_data_units(heights))
        return trees[self.linkage]

    def _last_merges(self, tree: Tree, merges: int, final: Ints) -> list[Step]:
        """Undo merges from the cut downward. The larger side of each keeps its number."""
        labels, steps, clusters = final.copy(), [], len(final) - merges
        for merge in range(merges - 1, max(merges - _MERGES_SHOWN, 0) - 1, -1):
            larger, smaller = tree.sides(merge)
            why = _WHY_MERGED[self.linkage].format(number(tree.heights[merge], 3))
            sentence = f"Merged {len(larger):,} + {count(len(smaller), 'row')}: {why}."
            steps.append(Step("merge", sentence, smaller, labels[smaller]))
            labels[smaller], clusters = clusters, clusters + 1
        sentence = "Every row starts alone. The two nearest clusters merge, again and again."
        if earlier := len(final) - clusters:
            sentence = f"Rows began alone; {count(earlier, 'merge')} of the nearest two left"
            sentence += f" {clusters:,} clusters."
        return [Step("start", sentence, np.arange(len(final)), labels), *reversed(steps)]


def _height_after(heights: Floats, merges: int) -> float:
    """Halfway between the last merge made and the first one not made."""
    below = float(heights[merges - 1]) if merges else 0.0
    return below / 2 + float(heights[merges]) / 2 if merges < len(heights) else below


def _tie_notes(heights: Floats, merges: int) -> tuple[str, ...]:
    if not 0 < merges < len(heights) or heights[merges - 1] < heights[merges] * (1 - 1e-9):
        return ()
    return (
        f"The cut falls between merges of equal height ({number(heights[merges])}), so other "
        "clusters would fit equally well.",
    )
