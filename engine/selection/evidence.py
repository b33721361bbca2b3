"""What to look at beside the verdict: each split's scores and its dips in density."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.analysis.agreement import cross_table
from engine.analysis.report import Report, evaluate
from engine.data.arrays import Floats, Ints, distinct_rows
from engine.data.dataset import Dataset, as_dataset
from engine.methods import usual
from engine.methods.base import Method
from engine.methods.medoids import KMedoids
from engine.progress import Progress, unwatched
from engine.selection import thresholds as limit
from engine.selection.choice import cached_result
from engine.selection.dips import Dip
from engine.selection.sample import sample_for
from engine.selection.verdict import Suggestion, dips_between

# A start of k-medoids compares all pairs of rows. On more rows, restarts at every k take seconds.
_MOST_RESTARTED = 1000
_SAMPLED = "The scores by k are from a seeded sample of {:,} of the {:,} rows."


@dataclass(frozen=True, eq=False)
class Split:
    report: Report
    rows: Ints
    """Where the rows that were clustered are in the data."""
    dips: tuple[Dip, ...] = ()
    """Between its clusters, the weakest first."""

    @property
    def method(self) -> Method:
        return self.report.result.method

    @property
    def k(self) -> int:
        return self.report.result.clusters

    def to_json(self) -> dict[str, Any]:
        scores = self.report.scores()
        dips = [{"clusters": dip.pair, "floor": dip.floor, "z": dip.z} for dip in self.dips]
        return {
            "method": self.method.name,
            "k": self.k,
            "sum_of_squares": scores["sum_of_squares"],
            "silhouette": scores["silhouette"],
            "valley": dips[0] if dips else None,
            "valleys": dips,
        }


@dataclass(frozen=True, eq=False)
class Evidence:
    by_k: tuple[Split, ...]
    """The data's usual method, with k = 1, 2, ... Above ten, some k may be left out."""
    featured: Split
    """The split that the verdict is about. It may be by another method."""
    suggested: Split | None
    """The same, unless the verdict is that there are no such groups."""
    notes: tuple[str, ...]

    @property
    def splits(self) -> tuple[Split, ...]:
        return self.by_k if self.featured in self.by_k else (self.featured, *self.by_k)

    @property
    def ks(self) -> Floats:
        return np.array([split.k for split in self.by_k], dtype=float)

    @property
    def sums_of_squares(self) -> Floats:
        """Under another distance than the Euclidean, of the rows' distances to their centres."""
        return np.array([_sum_of_squares(split.report) for split in self.by_k], dtype=float)

    @property
    def silhouettes(self) -> Floats:
        return np.array([split.report.silhouette for split in self.by_k], dtype=float)

    @property
    def elbow(self) -> int | None:
        return find_elbow(self.sums_of_squares, self.ks)


def find_elbow(sums_of_squares: Floats, ks: Floats) -> int | None:
    """The k after which the sums fall far more slowly, if there is one. `ks` is from 1 on."""
    usable = (sums_of_squares > 0) & np.isfinite(sums_of_squares)
    sums, ks = sums_of_squares[usable], ks[usable]
    if len(sums) < 4:
        return None
    slopes = -np.diff(np.log(sums)) / np.diff(np.log(ks))
    # The next slope and the usual later one: one steep step further on does not undo an elbow.
    later = [(slopes[at] + np.median(slopes[at:])) / 2 for at in range(1, len(slopes) - 1)]
    bends = slopes[:-2] / np.maximum(later, 1e-9) >= limit.ELBOW_BEND
    return int(ks[1 + np.argmax((slopes[:-2] - later) * bends)]) if bends.any() else None


def _sum_of_squares(report: Report) -> float:
    total = report.result.sum_of_squares
    return float(report.distances @ report.distances) if total is None else total


def gather_evidence(
    data: Dataset | ArrayLike, suggestion: Suggestion, progress: Progress = unwatched
) -> Evidence:
    """The featured split is of all rows, so that its clusters have the numbers of a run."""
    whole, choice, groups = as_dataset(data), suggestion.choice, suggestion.groups
    # Ten exact silhouettes of more than this would take many seconds.
    is_small = len(whole) <= limit.MOST_ROWS * min(1, 50 / len(whole.columns))
    sample = sample_for(whole)
    some = whole if is_small else sample.judged

    def split(data: Dataset, method: Method, done: float) -> Split:
        def onward(task: str, fraction: float) -> None:
            progress(f"trying {method.summary}", done)

        report = evaluate(data, cached_result(data, method, onward), onward)
        rows = np.arange(len(whole)) if data is whole else sample.judged_rows
        labels = report.result.labels[sample.judged_rows if data is whole else slice(None)]
        if choice and method == choice.method and len(choice.labels) == len(labels):
            return Split(report, rows, _renumbered(suggestion.dips, choice.labels, labels))
        return Split(report, rows, dips_between(sample, groups, labels) if groups else ())

    k = suggestion.k or 1
    top = max(limit.ALWAYS_TRIED, k + 2)
    top = min(top, distinct_rows(some.values, top))
    ks = [n for n in range(1, top + 1) if n <= limit.ALWAYS_TRIED or abs(n - k) <= 2]
    notes = [] if some is whole else [_SAMPLED.format(len(some), len(whole))]
    methods = [usual(some, n) for n in ks]
    if isinstance(methods[0], KMedoids) and len(some) > _MOST_RESTARTED:
        methods = [m if m == (choice and choice.method) else m.for_resample(1, 0) for m in methods]
        notes.append("To save time, the table of k uses one start. A run may score better.")
    splits = {method: split(some, method, n / top) for n, method in zip(ks, methods, strict=True)}
    by_k = (*splits.values(),)
    featured = splits.get(choice.method) if choice else by_k[:2][-1]
    if choice and (featured is None or some is not whole):
        featured = split(whole, choice.method, 1)
    assert featured
    suggested = None if suggestion.strength in (None, "none") else featured
    return Evidence(by_k, featured, suggested, (*notes,))


def _renumbered(dips: tuple[Dip, ...], before: Ints, after: Ints) -> tuple[Dip, ...]:
    """A run on all rows may number the clusters otherwise than one on the judged rows."""
    numbers = cross_table(before, after, (before.max() + 1, after.max() + 1)).argmax(axis=1)
    if len(set(numbers.tolist())) < len(numbers):
        return dips
    return tuple(
        replace(each, pair=tuple(numbers[[*each.pair]].tolist()), labels=numbers[each.labels])
        for each in dips
    )
