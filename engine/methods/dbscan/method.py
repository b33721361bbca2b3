"""The settings of DBSCAN, and its steps."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from engine.data.arrays import Flags, Ints
from engine.data.dataset import Dataset
from engine.data.distances import Space, metric_setting
from engine.methods.any_distance import checked_space, summary_fields
from engine.methods.base import (
    OUTLIER,
    UNASSIGNED,
    Result,
    Step,
    numbers_by_first_row,
)
from engine.methods.charts import KDistances
from engine.methods.dbscan.crowds import join_crowds
from engine.methods.dbscan.density import attach_borders, count_neighbours, link_cores
from engine.methods.dbscan.eps import suggest_eps
from engine.methods.dbscan.growth import growth_steps
from engine.methods.dbscan.k_distances import k_distances
from engine.methods.dbscan.tiles import Tiles
from engine.methods.disjoint_sets import DisjointSets
from engine.methods.overlays import Rows
from engine.methods.reasons import Reason
from engine.methods.staged import Retold
from engine.progress import Progress, unwatched
from engine.settings import setting
from engine.wording import count, number

if TYPE_CHECKING:
    from engine.methods.dbscan.story import Story
    from engine.methods.rules import Rule


@dataclass(frozen=True, eq=False, kw_only=True)
class DensityResult(Result):
    core: Flags
    """(n,) whether each row is a core point. The other rows of a cluster are its border."""

    def explain(self, data: Dataset, row: int) -> Reason:
        return self.story(data).reason(row)

    def rule(self, data: Dataset) -> "Rule":
        from engine.methods.rules import Nearest

        eps = self.story(data).eps
        return Nearest.row(data, self.labels, self.metric, "core point", self.core, eps)

    def story(self, data: Dataset) -> "Story":
        from engine.methods.dbscan.story import Story

        method, space = self.method, checked_space(data, self.metric)
        assert isinstance(method, DBSCAN) and method.eps
        return Story(data, space, method.eps, method.min_samples, self.labels, self.core)


@dataclass(frozen=True)
class DBSCAN(Retold):
    name = "dbscan"
    title = "DBSCAN"
    good_for = "crowded regions of any shape, and outliers"
    main_setting = "eps"
    charts = (KDistances,)
    marks_centers = False
    outline = {
        "start": "count the points within eps of each point",
        "core": "those with at least min_samples are core points",
        "grow": "core points within eps of each other form one cluster",
        "border": "other points within eps of a core point join its cluster",
        "outliers": "the rest are outliers",
    }

    eps: float | None = setting(
        float, None, "Radius eps", "Points at most this far apart are neighbours.", positive=True
    )
    min_samples: int = setting(
        int,
        5,
        "Min samples",
        "How many points within eps, itself included, make a point a core point.",
        minimum=1,
        maximum=10**9,
    )
    metric: str = metric_setting()

    @property
    def summary(self) -> str:
        eps = "" if self.eps is None else f", eps = {number(self.eps)}"
        return f"DBSCAN{eps}" + ("" if self.metric == "euclidean" else f", {self.metric}")

    def for_resample(self, share: float, seed: int) -> Self:
        return replace(self, min_samples=max(2, round(self.min_samples * share)))

    def resolved(self, data: Dataset, progress: Progress = unwatched) -> Self:
        space = checked_space(data, self.metric)
        return replace(self, eps=self.eps or suggest_eps(space, self.min_samples, progress))

    def _plain_steps(self, data: Dataset, progress: Progress) -> Iterator[Step]:
        settings, space = self.resolved(data, progress), checked_space(data, self.metric)
        assert settings.eps is not None
        yield Step("start", f"Each point counts the points within eps = {number(settings.eps)}.")

        tiles = Tiles(space, settings.eps, self.min_samples, progress)
        places = np.empty_like(tiles.order)
        places[tiles.order] = np.arange(len(data))
        groups = DisjointSets(len(data))
        known = join_crowds(tiles, groups, progress)
        neighbours = count_neighbours(tiles, known, progress)
        crowded = neighbours >= self.min_samples
        core = crowded[places]
        rows = np.flatnonzero(core)
        sentence = f"Found {count(len(rows), 'core point')}: those with {self.min_samples:,}"
        yield Step(
            "core",
            f"{sentence} or more within eps.",
            rows,
            np.full(len(rows), UNASSIGNED),
            overlays=(Rows("core", rows, "dot"),),
        )

        link_cores(tiles, crowded, groups, progress)
        roots, found = np.unique(groups.roots(places[rows]), return_inverse=True)
        labels = np.full(len(data), OUTLIER)
        labels[rows] = numbers_by_first_row(found, len(roots))[found]
        candidates = ~crowded & (neighbours > 1)
        labels = attach_borders(tiles, labels[tiles.order], candidates, progress)[places]
        # A border point may come before every core point of its cluster.
        labels = np.append(numbers_by_first_row(labels, len(roots)), OUTLIER)[labels]
        yield from growth_steps(space, tiles.radius, rows, labels[rows], progress)
        border = Rows("border", np.flatnonzero(~core & (labels != OUTLIER)))
        yield from _fringe_steps(labels, border)

        progress("finding centres", 0)
        distances = space.in_data_units(np.sort(k_distances(space, self.min_samples, progress)))
        result = DensityResult(
            settings,
            **summary_fields(data, self.metric, labels, len(roots)),
            notes=self._notes(space, settings.eps, len(roots), progress),
            core=core,
            charts=(KDistances(distances, settings.eps, float(core.mean())),),
            overlays=(border,),
        )
        outliers = count(int((labels == OUTLIER).sum()), "outlier")
        sentence = f"Done: {count(len(roots), 'cluster')} and {outliers}."
        yield Step.done(sentence, result)

    def _steps(self, data: Dataset, progress: Progress, narrated: bool) -> Iterator[Step]:
        if not narrated:
            yield from self._plain_steps(data, progress)
            return
        *steps, last = self._plain_steps(data, progress)
        assert isinstance(last.result, DensityResult)
        for step in last.result.story(data).retold(steps):
            progress("growing clusters", 1)
            yield step
        yield last

    def _notes(
        self, space: Space, eps: float, clusters: int, progress: Progress
    ) -> tuple[str, ...]:
        notes = []
        if self.eps is None:
            notes.append(
                f"eps is {number(eps)}, suggested by the distances between neighbours. "
                "Choose another with --eps."
            )
        if self.min_samples > len(space.points):
            notes.append(
                f"Every point is an outlier, whatever eps is: min_samples is {self.min_samples:,} "
                f"and the data has {count(len(space.points), 'row')}. Lower --min-samples."
            )
        elif not clusters:
            notes.append(
                f"Every point is an outlier: none has {self.min_samples:,} points within eps = "
                f"{number(eps)}. Try --eps {suggest_eps(space, self.min_samples, progress):g}."
            )
        return tuple(notes)


def _fringe_steps(labels: Ints, border: Rows) -> Iterator[Step]:
    rows = border.rows
    sentence = (
        f"Added {count(len(rows), 'border point')}: not core, but within eps of a core point."
    )
    yield Step("border", sentence, rows, labels[rows], overlays=(border,))
    rows = np.flatnonzero(labels == OUTLIER)
    sentence = f"That leaves {count(len(rows), 'outlier')}, with no core point within eps."
    if not len(rows):
        sentence = "There are no outliers: every point has a core point within eps."
    yield Step("outliers", sentence, rows, labels[rows], overlays=(border,))
