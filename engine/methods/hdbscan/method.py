"""The settings of HDBSCAN."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.distances import metric_setting
from engine.errors import DataError, SettingError
from engine.methods.any_distance import checked_space, summary_fields
from engine.methods.base import OUTLIER, Result, Step
from engine.methods.charts import CondensedTree
from engine.methods.reasons import Reason
from engine.methods.staged import Retold
from engine.progress import Progress
from engine.settings import setting
from engine.wording import count, percent

# Chosen on 32 public sets of shapes and 19 real tables, where half or twice these did little worse.
_SIZE_PER_ROOT = 0.7
_MIN_SAMPLES = 5


def sizes_for(rows: int, min_size: int | None = None) -> tuple[int, int]:
    """min_size, and the min_samples that goes with it, where the user leaves them open."""
    min_size = min_size or max(_MIN_SAMPLES, int(_SIZE_PER_ROOT * rows**0.5))
    return min_size, min(_MIN_SAMPLES, min_size, rows)


@dataclass(frozen=True, eq=False, kw_only=True)
class LastingResult(Result):
    exits: Floats
    """(n,) the eps below which each row is in no cluster."""
    births: Floats
    """(clusters,) the eps below which each cluster is on its own."""

    def explain(self, data: Dataset, row: int) -> Reason:
        from engine.methods.hdbscan.story import reason

        return reason(self, super().explain(data, row), self.exits[row], self.births, row)


@dataclass(frozen=True)
class HDBSCAN(Retold):
    name = "hdbscan"
    title = "HDBSCAN"
    good_for = "shapes of unlike density, and outliers; needs no eps"
    main_setting = "min_size"
    charts = (CondensedTree,)
    marks_centers = False
    outline = {
        "core": "each point's core distance reaches min_samples points",
        "link": "link all points by the shortest tree; no link is under a core distance",
        "split": "shrink eps: points drop out, and parts of min_size or more split off",
        "keep": "keep the branches that hold most points for longest; the rest are outliers",
    }

    min_size: int | None = setting(
        int, None, "Min size", "The fewest rows that make a cluster.", minimum=2, maximum=10**9
    )
    min_samples: int | None = setting(
        int,
        None,
        "Min samples",
        "How many points, itself included, a point's density is measured by. More gives smoother "
        "clusters and more outliers.",
        minimum=1,
        maximum=10**9,
    )
    metric: str = metric_setting()

    @property
    def summary(self) -> str:
        size = "" if self.min_size is None else f", min size {self.min_size:,}"
        return f"HDBSCAN{size}" + ("" if self.metric == "euclidean" else f", {self.metric}")

    def for_resample(self, share: float, seed: int) -> Self:
        return replace(self, min_size=self.min_size and max(2, round(self.min_size * share)))

    def resolved(self, data: Dataset) -> Self:
        from engine.methods.spanning import most_rows

        rows = len(data)
        if rows > (most := most_rows(checked_space(data, self.metric))):
            raise SettingError(
                "method",
                f"HDBSCAN takes at most {most:,} rows of such data, and this has {rows:,}. "
                "Use --method dbscan.",
            )
        if rows < 2:
            raise DataError("HDBSCAN needs at least 2 rows, and the data has 1.")
        if self.min_samples and self.min_samples > rows:
            raise SettingError(
                "min_samples",
                f"min_samples is {self.min_samples:,}, but the data has only {rows:,} rows. "
                f"Choose at most {rows:,}.",
            )
        min_size, min_samples = sizes_for(rows, self.min_size)
        return replace(self, min_size=min_size, min_samples=self.min_samples or min_samples)

    def _steps(self, data: Dataset, progress: Progress, narrated: bool) -> Iterator[Step]:
        from engine.methods.hdbscan import story
        from engine.methods.hdbscan.condensed import condense

        settings, space = self.resolved(data), checked_space(data, self.metric)
        assert settings.min_size and settings.min_samples
        tree = condense(space, settings.min_size, settings.min_samples, progress)
        progress("condensing the tree", 1)
        if narrated:
            yield from story.linking(data, space, settings.min_samples)
            yield from story.splitting(tree, space)
        labels, clusters = tree.labels, int(tree.kept.sum())
        yield story.keeping(tree)

        births = np.empty(clusters)
        births[tree.branch_labels[tree.kept]] = tree.births[tree.kept]
        result = LastingResult(
            settings,
            **summary_fields(data, self.metric, labels, clusters),
            notes=self._notes(settings.min_size, labels),
            row_columns={"strength": tree.strengths},
            charts=(tree.chart(space),),
            exits=space.in_data_units(tree.exits),
            births=space.in_data_units(births),
        )
        outliers = count(int((labels == OUTLIER).sum()), "outlier")
        yield Step.done(f"Done: {count(clusters, 'cluster')} and {outliers}.", result)

    def _notes(self, min_size: int, labels: Ints) -> tuple[str, ...]:
        if (outliers := float(np.mean(labels == OUTLIER))) == 1:
            return (
                f"Every point is an outlier: at no eps are there two crowds of {min_size:,} rows. "
                "The data may be one group; a lower --min-size looks for smaller ones.",
            )
        if outliers > 0.5:
            return (
                f"{percent(outliers, 0)} of the rows are outliers, so these clusters may be chance "
                "peaks in one group. HDBSCAN never gives a single cluster.",
            )
        if self.min_size is None:
            return (
                f"A cluster has at least {min_size:,} rows, going by the size of the data. "
                "Choose another number with --min-size.",
            )
        return ()
