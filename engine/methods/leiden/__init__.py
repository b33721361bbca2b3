"""Leiden clustering (Traag et al., 2019). Start reading at textbook.py."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.data.arrays import Ints, group_means
from engine.data.dataset import Dataset
from engine.data.distances import METRIC
from engine.errors import SettingError
from engine.methods.any_distance import commonest, sample_setting, summary_fields
from engine.methods.base import (
    UNASSIGNED,
    Choices,
    Result,
    Score,
    Step,
    k_setting,
    numbers_by_first_row,
    seed_setting,
)
from engine.methods.graph import Graph, GraphMethod, GraphResult, neighbours_setting
from engine.methods.overlays import Points
from engine.progress import Progress
from engine.settings import setting
from engine.wording import count, number

# On eight public tables with many columns 0.2 to 0.5 did best, and 1 split many of their classes.
RESOLUTION = 0.4
# More nodes than this would hide the points.
_NODES_DRAWN = 60


@dataclass(frozen=True, eq=False, kw_only=True)
class LeidenResult(GraphResult):
    resolution: float
    communities: int
    """How many that resolution gave, before any were merged."""
    components: int
    """How many principal components the graph was built in; 0 if in the columns."""


@dataclass(frozen=True)
class Leiden(GraphMethod):
    name = "leiden"
    title = "Leiden"
    good_for = "groups in many columns: genes, images; needs no k"
    main_setting = "resolution"
    objective = "quality"
    marks_centers = False
    own_scores = {
        "modularity": Score("modularity", "links within clusters, beyond chance; higher is better")
    }
    outline = {
        "link": "link each point to its nearest; shared neighbours strengthen a link",
        "move": "move nodes between communities to raise the quality (modularity)",
        "refine": "split communities into well-connected parts; make each a node; repeat",
        "merge": "if k is given and there are more communities, merge some",
    }

    k: int | None = k_setting(None, excludes=("resolution",))
    resolution: float | None = setting(
        float,
        None,
        "Resolution",
        "A higher one gives more and smaller clusters. Give it in place of k.",
        minimum=0,
        maximum=10**9,
        excludes=("k",),
    )
    neighbours: int = neighbours_setting(15)
    metric: str = METRIC.as_field()
    seed: int = seed_setting()
    whiten: bool = setting(
        bool,
        False,
        "Whiten",
        "Run twice, the second time with the directions in which clusters vary scaled down.",
    )
    sample_rows: int = sample_setting()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.k is not None and self.resolution is not None:
            raise SettingError("resolution", "Give k or resolution, not both: each sets the other.")
        if self.whiten and self.metric != "euclidean":
            raise SettingError("whiten", f"whiten needs Euclidean distance, not {self.metric}.")

    @classmethod
    def suited_to(cls, data: Dataset, chosen: Choices) -> Choices:
        return {"metric": data.metric, "k": None, **chosen}

    @property
    def summary(self) -> str:
        resolution = RESOLUTION if self.resolution is None else self.resolution
        size = f"k = {self.k}" if self.k else f"resolution {number(resolution)}"
        return f"Leiden{self._metric_suffix}{', whitened' * self.whiten}, {size}"

    def _account(self, result: Result) -> str:
        assert isinstance(result, LeidenResult)
        space = f" in the first {result.components} principal components" * bool(result.components)
        whitened = " The space was whitened within the communities of a first run at resolution 1."
        merged = f" Its {result.communities} communities were merged until {self.k} were left."
        return (
            f"We linked each row to at most {self.neighbours} nearest neighbours{space}, weighted "
            f"by the Jaccard overlap of their neighbourhoods.{whitened * self.whiten} We ran the "
            f"Leiden algorithm (Traag et al., 2019) at resolution {number(result.resolution)} with "
            f"seed {self.seed}.{merged * (result.communities > result.clusters)}"
        )

    def _resolved_on(self, data: Dataset) -> Self:
        resolution = RESOLUTION if self.k is None and self.resolution is None else self.resolution
        return replace(super()._resolved_on(data), resolution=resolution)

    def _steps_on_all(self, data: Dataset, progress: Progress, narrated: bool) -> Iterator[Step]:
        from engine.methods.leiden import communities

        space, resolution = self._space(data), self.resolution or 0.0
        if self.whiten:
            graph = communities.whitened_graph(space, self.neighbours, self.seed, progress)
        else:
            graph = communities.shared_neighbour_graph(space, self.neighbours, progress)
        if self.k:
            resolution, phases = communities.phases_for(
                graph, self.k, RESOLUTION, self.seed, progress
            )
        else:
            phases = list(communities.phases(graph, resolution, self.seed, progress))
        labels = phases[-1][1]
        found = int(labels.max()) + 1
        if (clusters := self.k or found) < found:
            labels = communities.reduced_to(clusters, labels, graph, space, resolution, progress)
            phases.append(("merge", labels))
        labels = numbers_by_first_row(labels[graph.nodes], clusters)[labels[graph.nodes]]
        if narrated:
            yield from graph.steps(data)
            yield from _replayed(data, phases, graph, labels, resolution)

        quality = communities.modularity(graph, labels, resolution)
        result = LeidenResult(
            self,
            **summary_fields(data, self.metric, labels, clusters),
            notes=tuple(self._notes(resolution, found)),
            scores={"modularity": communities.modularity(graph, labels)},
            reached={"k": clusters, "resolution": resolution},
            resolution=resolution,
            communities=found,
            components=communities.COMPONENTS if communities.is_reduced(space) else 0,
            graph=graph,
            why="It belongs to a closely linked community, cluster {}.",
        )
        sentence = f"Done: {count(clusters, 'cluster')} at resolution {number(resolution)}."
        yield Step.done(sentence, result, objective=quality)

    def _notes(self, resolution: float, found: int) -> Iterator[str]:
        gives = f"Resolution {number(resolution)} gives {count(found, 'cluster')}"
        if self.k == found:
            yield f"{gives}, as k asks."
        elif self.k and resolution:
            yield (
                f"No resolution was found that gives {self.k:,} clusters. {gives}, and those whose "
                "merging cost the least modularity were merged."
            )
        elif self.k and self.k > 1:
            yield (
                f"The graph has {found:,} connected components, so the nearest were merged. "
                f"Try -k {found}, or more --neighbours."
            )


def _replayed(
    data: Dataset, phases: list[tuple[str, Ints]], graph: Graph, final: Ints, resolution: float
) -> Iterator[Step]:
    """A step for each phase that changes a label, and for each refinement of the first pass."""
    from engine.methods.leiden.communities import modularity

    shown, fewest, quality = np.full(len(final), UNASSIGNED), len(graph.rows), None
    for kind, by_node in phases:
        labels, size = by_node[graph.nodes], int(by_node.max()) + 1
        if kind == "refine":
            if size < fewest:
                nodes = Points("new nodes", group_means(data.values, labels, size))
                marks = (nodes,) if size <= _NODES_DRAWN else ()
                sentence = f"Refined into {count(size, 'well-connected part')}: each is now a node."
                yield Step(kind, sentence, objective=quality, overlays=marks)
            fewest = size if size < fewest else 0
        elif len(changed := np.flatnonzero((colours := _colours(labels, final, size)) != shown)):
            shown, quality = colours, modularity(graph, labels, resolution)
            done = "Nodes moved while the quality rose" if kind == "move" else "Merged to reach k"
            sentence = f"{done}: {count(size, 'community', 'communities')}."
            yield Step(kind, sentence, changed, colours[changed], objective=quality)


def _colours(labels: Ints, final: Ints, size: int) -> Ints:
    """The largest community within each final cluster already has that cluster's label."""
    homes = commonest(final.astype(np.float64), labels, size).astype(np.intp)
    by_size = np.argsort(np.bincount(labels), kind="stable")[::-1]
    leaders = by_size[np.unique(homes[by_size], return_index=True)[1]]
    colours = final.max() + 1 + np.arange(size)
    colours[leaders] = homes[leaders]
    return colours[labels]
