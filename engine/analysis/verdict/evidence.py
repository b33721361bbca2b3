"""What to look at beside the verdict: each split's scores, its valley and its stability."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.analysis.agreement import cross_table
from engine.analysis.report import Report, evaluate
from engine.analysis.verdict.finding import for_share_of_rows
from engine.analysis.verdict.mixture import fit_mixture
from engine.analysis.verdict.round_groups import without_strays
from engine.analysis.verdict.selection import MOST_ROWS, select
from engine.analysis.verdict.space import Whitened
from engine.analysis.verdict.splits import ALWAYS_TRIED, SMALLEST_GROUP
from engine.analysis.verdict.suggestion import Suggestion, why_not_measurements
from engine.analysis.verdict.valley import Valley, gap_between_shapes, shallowest_valley
from engine.data.arrays import Floats, Ints, sample_rows
from engine.data.dataset import Dataset, as_dataset
from engine.errors import SettingError
from engine.methods import cluster
from engine.methods.base import Method
from engine.methods.dbscan import DBSCAN
from engine.methods.kmeans import KMeans
from engine.progress import Progress, unwatched
from engine.wording import count

RESAMPLES = 20
RESAMPLED_SHARE = 0.8
# Hennig's bounds on the mean Jaccard overlap: below the first a cluster has dissolved.
_UNSTABLE, _STABLE = 0.6, 0.85

# Ten exact silhouettes of this much data take a few seconds.
_MOST_ROWS, _MOST_CELLS, _LEAST_ROWS = 10_000, 500_000, 100
_MOST_RESAMPLED_CELLS = 100_000
# One cloud's sums fall about as a power of k. None of 54 simulated clouds bent this many-fold.
_ELBOW_BEND = 3.0


@dataclass(frozen=True, eq=False)
class Split:
    report: Report
    valley: Valley | None
    """Between the two clusters that are least apart."""

    @property
    def method(self) -> Method:
        return self.report.result.method

    @property
    def k(self) -> int:
        return self.report.result.clusters

    def to_json(self) -> dict[str, Any]:
        scores, valley = self.report.scores(), self.valley
        return {
            "method": self.method.name,
            "k": self.k,
            "sum_of_squares": scores["sum_of_squares"],
            "silhouette": scores["silhouette"],
            "valley": valley and {"clusters": valley.pair, "floor": valley.floor, "z": valley.z},
        }


@dataclass(frozen=True, eq=False)
class Evidence:
    by_k: tuple[Split, ...]
    """k-means with k = 1, 2, ..."""
    by_density: Split | None
    """The DBSCAN that the verdict offers."""
    suggested: Split | None
    notes: tuple[str, ...]

    @property
    def splits(self) -> tuple[Split, ...]:
        return (self.by_density, *self.by_k) if self.by_density else self.by_k

    @property
    def featured(self) -> Split:
        """The split to show first. Without groups, that in two shows the lack of a valley."""
        return self.suggested or self.by_k[:2][-1]

    @property
    def sums_of_squares(self) -> Floats:
        return np.array([s.report.scores()["sum_of_squares"] for s in self.by_k], dtype=float)

    @property
    def silhouettes(self) -> Floats:
        return np.array([split.report.silhouette for split in self.by_k], dtype=float)

    @property
    def elbow(self) -> int | None:
        return find_elbow(self.sums_of_squares)


def gather_evidence(
    data: Dataset | ArrayLike, suggestion: Suggestion, progress: Progress = unwatched
) -> Evidence | None:
    """None for data that k-means does not suit."""
    whole = as_dataset(data)
    if why_not_measurements(whole):
        return None
    most = max(_LEAST_ROWS, min(_MOST_ROWS, _MOST_CELLS // len(whole.columns)))
    data = _rows_of(whole, sample_rows(len(whole), most))
    selection = select(data)
    space = Whitened.of(selection.values) if selection.values.size else None

    def split(method: Method, done: float) -> Split:
        def onward(task: str, fraction: float) -> None:
            progress(f"trying {method.summary}", done)

        report = evaluate(data, cluster(data, method, onward), onward)
        labels = report.result.labels[selection.rows]
        return Split(report, _valley(space, labels, method) if space else None)

    top = max(ALWAYS_TRIED, suggestion.method.k + 2 if isinstance(suggestion.method, KMeans) else 0)
    top = min(top, len(np.unique(data.values, axis=0)))
    # Only the whole data must give the very numbers that a run gives.
    restarts = None if data is whole else 1
    by_k = tuple(split(KMeans(k, restarts=restarts), (k - 1) / top) for k in range(1, top + 1))
    by_density = None
    if isinstance(suggestion.method, DBSCAN):
        by_density = split(for_share_of_rows(suggestion.method, len(data) / len(whole)), 1)
    suggested = by_density or (by_k[: suggestion.k][-1] if suggestion.method else None)
    note = (
        f"The evidence is from a seeded sample of {len(data):,} of the {count(len(whole), 'row')}."
    )
    return Evidence(by_k, by_density, suggested, () if data is whole else (note,))


def find_elbow(sums_of_squares: Floats) -> int | None:
    """The k after which the sums, given from k = 1 on, fall far more slowly; if there is one."""
    sums = sums_of_squares[sums_of_squares > 0]
    if len(sums) < 4:
        return None
    slopes = -np.diff(np.log(sums)) / np.diff(np.log(np.arange(1, len(sums) + 1)))
    steepest_later = np.maximum.accumulate(slopes[::-1])[::-1][1:]
    bends = (slopes[:-1] / np.maximum(steepest_later, 1e-9))[:-1]  # One last step proves little.
    return int(bends.argmax()) + 2 if bends.max() >= _ELBOW_BEND else None


def stability(split: Split, progress: Progress = unwatched) -> Floats:
    """(clusters,) how well each comes back when rows are left out, from 0 to 1.

    It is the Jaccard overlap with the most similar cluster, averaged over the resamples in which
    the cluster has rows; NaN if there are none.
    """
    data, labels = split.report.data, split.report.result.labels
    most = max(_LEAST_ROWS, min(MOST_ROWS, _MOST_RESAMPLED_CELLS // len(data.columns)))
    size = max(1, min(round(RESAMPLED_SHARE * len(data)), most))
    method = for_share_of_rows(split.method, size / len(data))
    overlaps, times = np.zeros(split.k), np.zeros(split.k)
    for seed in range(RESAMPLES):
        progress("resampling", seed / RESAMPLES)
        rows = sample_rows(len(data), size, seed)
        if isinstance(method, KMeans):
            method = replace(method, restarts=1, seed=seed)
        try:
            again = cluster(_rows_of(data, rows), method)
        except SettingError:  # Fewer distinct rows are left than there are clusters.
            continue
        table = cross_table(labels[rows], again.labels, (split.k, again.clusters))
        before, after = _sizes(labels[rows], split.k), _sizes(again.labels, again.clusters)
        overlaps += (table / (before[:, None] + after - table)).max(axis=1, initial=0)
        times += before > 0
    return np.divide(overlaps, times, out=np.full(split.k, np.nan), where=times > 0)


def stability_in_words(overlap: float) -> str:
    if np.isnan(overlap):
        return "not known"
    return "stable" if overlap >= _STABLE else "shifting" if overlap >= _UNSTABLE else "unstable"


def _sizes(labels: Ints, clusters: int) -> Ints:
    return np.bincount(labels[labels >= 0], minlength=clusters)


def _rows_of(data: Dataset, rows: Ints) -> Dataset:
    if len(rows) == len(data):
        return data
    if data.metric == "precomputed":
        names = tuple(data.columns[row] for row in rows)
        return Dataset(data.values[np.ix_(rows, rows)], names, data.name, metric=data.metric)
    filled = None if data.filled is None else data.filled[rows]
    return replace(
        data, values=data.values[rows], filled=filled, classes=None, described=(), source=None
    )


def _valley(space: Whitened, labels: Ints, method: Method) -> Valley | None:
    if isinstance(method, KMeans):
        # As in the verdict: the border that k-means draws may lie beside the valley.
        labels = fit_mixture(space.points, labels).labels
    if (groups := without_strays(labels)) is None:
        return None
    if isinstance(method, DBSCAN):
        return gap_between_shapes(space.points, groups, SMALLEST_GROUP)
    return shallowest_valley(space, groups)
