"""Column by column: where each cluster lies, and how much the column drove the split."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.agreement import cross_table
from engine.analysis.report import Report
from engine.data.arrays import Floats, Ints, safe_unit
from engine.data.dataset import Dataset
from engine.progress import Progress

# Longer questions would bury the sentence that quotes them.
_LONGEST_WORDING = 70


@dataclass(frozen=True, eq=False)
class Profile:
    """One clustered column. A column of categories is told by each cluster's commonest one."""

    name: str
    wording: str
    """The survey's question, where there is one that is fit to quote; else the name."""
    overall: float | None
    """The mean of all rows, in the file's units; None for categories."""
    values: Floats
    """(clusters,) means in the file's units; for categories, the share of the commonest."""
    commonest: tuple[str, ...] | None
    """(clusters,) for categories."""
    departures: Floats
    """(clusters,) from the overall mean or share, in the column's standard deviations."""
    widths: Floats
    """(clusters,) each cluster's standard deviation over the column's."""
    explained: float
    """The share of the column's variation that lies between the clusters."""
    pull: float
    """That variation as the distance sees it, less what chance gives. Only ratios have meaning."""


def profiles(report: Report, progress: Progress) -> tuple[Profile, ...]:
    """In the data's order. A matrix of distances has none: its columns are its rows."""
    data = report.data
    if report.result.metric == "precomputed" or not report.result.clusters:
        return ()
    labels = report.result.labels.astype(np.intp)
    inside = labels >= 0 if report.outliers else slice(None)
    unit, found = safe_unit(data.values), []
    for index, wording in enumerate(_wordings(data)):
        progress("describing", index / len(data.columns))
        measure = _categories if index in data.levels else _numbers
        found.append(measure(_Column(report, index, wording, labels[inside], inside, unit)))
    return tuple(found)


class _Column:
    """A column's values over all rows, and over those that are in a cluster."""

    def __init__(
        self,
        report: Report,
        index: int,
        wording: str,
        labels: Ints,
        inside: np.ndarray | slice,
        unit: float,
    ) -> None:
        self.report, self.index, self.wording = report, index, wording
        self.labels, self.inside, self.unit = labels, inside, unit
        self.values = report.data.values[:, index]

    def beyond_chance(self, explained: float) -> float:
        """Any split explains a little of any column; many such littles must not add up."""
        clusters, rows = len(self.report.sizes), len(self.labels)
        chance = (clusters - 1) / (rows - 1) if rows > clusters else 0
        return max(explained - chance, 0) / (1 - chance)


def _numbers(column: _Column) -> Profile:
    report, sizes, first = column.report, column.report.sizes, column.values[0]
    offsets = (column.values - first) / column.unit
    mean = offsets.mean()
    offsets -= mean
    deviation = float(np.sqrt(offsets @ offsets / len(offsets))) or 1.0
    members = offsets[column.inside]
    means = np.bincount(column.labels, members, len(sizes)) / sizes
    within = np.bincount(column.labels, (members - means[column.labels]) ** 2, len(sizes))
    between = float(sizes @ (means - members.mean()) ** 2) if len(sizes) > 1 else 0.0
    total = between + float(within.sum())
    explained = between / total if total else 0.0
    overall = report.data.scaling.undo_column(first + mean * column.unit, column.index)
    return Profile(
        name=report.data.columns[column.index],
        wording=column.wording,
        overall=float(overall),
        values=report.data.scaling.undo_column(first + (mean + means) * column.unit, column.index),
        commonest=None,
        departures=means / deviation,
        widths=np.sqrt(within / sizes) / deviation,
        explained=explained,
        pull=column.beyond_chance(explained) * _reach(members, report.result.metric),
    )


def _reach(values: Floats, metric: str) -> float:
    """In proportion to what this column adds to the distance between two rows, on average."""
    if metric == "hamming":
        return _impurity(np.unique(values, return_counts=True)[1])
    if metric == "gower":
        return float(values.std() / (np.ptp(values) or 1))
    return float(values.var() if metric == "euclidean" else values.std())


def _impurity(counts: Ints) -> float:
    """The chance that two rows are of different categories."""
    return float(1 - ((counts / counts.sum()) ** 2).sum())


def _categories(column: _Column) -> Profile:
    report, sizes = column.report, column.report.sizes
    names = report.data.levels[column.index]
    codes = np.rint(report.data.scaling.undo_column(column.values, column.index)).astype(np.intp)
    table = cross_table(column.labels, codes[column.inside], (len(sizes), len(names)))
    commonest, shares = table.argmax(axis=1), table.max(axis=1) / sizes
    usual = (np.bincount(codes[codes >= 0], minlength=len(names)) / len(codes))[commonest]
    deviations = np.sqrt(usual * (1 - usual))
    mixed = _impurity(table.sum(axis=0))
    within = 1 - ((table / sizes[:, None]) ** 2).sum(axis=1)
    explained = max(1 - float(sizes @ within / sizes.sum()) / mixed, 0) if mixed else 0.0
    as_categories = report.result.metric in ("hamming", "gower")
    return Profile(
        name=report.data.columns[column.index],
        wording=column.wording,
        overall=None,
        values=shares,
        commonest=tuple(names[code] for code in commonest),
        departures=(shares - usual) / np.where(deviations > 0, deviations, 1),
        widths=np.ones(len(sizes)),
        explained=explained,
        # The other distances take the codes for numbers.
        pull=column.beyond_chance(explained) * mixed if as_categories else _numbers(column).pull,
    )


def _wordings(data: Dataset) -> list[str]:
    uses = data.source.uses if data.source else ()
    # A grid of questions repeats its stem before each item: "How often do you ... - Read".
    asked = {use.column.name: use.column.label.rpartition(" - ")[2].strip() for use in uses}
    labels = [asked.get(name, "") for name in data.columns]
    return [
        label if len(name) < len(label) <= _LONGEST_WORDING and labels.count(label) == 1 else name
        for name, label in zip(data.columns, labels, strict=True)
    ]
