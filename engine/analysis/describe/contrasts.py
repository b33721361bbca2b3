"""How the columns that were not clustered on differ from cluster to cluster."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.analysis.agreement import cross_table
from engine.analysis.describe.means import Means, json_numbers
from engine.analysis.report import Report
from engine.analysis.significance import Outcome, chi_square, holm, kruskal_wallis
from engine.data.arrays import Floats, Ints
from engine.data.dataset import Classes
from engine.wording import count, number, p_value, percent

WHY_NO_P = "Columns that were clustered on get no p: the clusters were made to differ in them."

SIGNIFICANT = 0.05
# Cohen's large and medium effects.
_GRADES = {"Cramér's V": (0.5, 0.3), "epsilon squared": (0.14, 0.06)}


@dataclass(frozen=True, eq=False)
class Contrast:
    """Rows that are in no cluster, or that have no value in this column, take no part."""

    column: str
    categories: tuple[str, ...]
    """Of a measurement: bands, which are never what is tested."""
    table: Ints
    """(categories, clusters) row counts."""
    outcome: Outcome
    example: str
    """The largest difference, in figures."""
    means: Means | None = None
    medians: Floats | None = None
    adjusted_p: float | None = None
    """By Holm's method, for the number of columns tested."""
    sentence: str = ""

    @property
    def shares(self) -> Floats:
        """(categories, clusters) of each cluster's rows."""
        return self.table / np.maximum(self.table.sum(axis=0), 1)

    @property
    def overall(self) -> Floats:
        """(categories,) of all rows."""
        return self.table.sum(axis=1) / self.table.sum()

    @property
    def strength(self) -> float:
        """On the scale of a correlation, for either kind of column."""
        return self.outcome.effect**0.5 if self.means else self.outcome.effect

    @property
    def differs(self) -> bool:
        return self.adjusted_p is not None and self.adjusted_p < SIGNIFICANT

    def to_json(self) -> dict[str, Any]:
        figures = {
            "categories": list(self.categories),
            "counts": self.table.tolist(),
            "shares": self.shares.tolist(),
        }
        if self.means and self.medians is not None:
            figures = self.means.to_json() | {"medians": json_numbers(self.medians)}
        tested = {"column": self.column, **vars(self.outcome), "adjusted_p": self.adjusted_p}
        return tested | figures | {"sentence": self.sentence}


def contrasts(report: Report) -> tuple[Contrast, ...]:
    """For the known classes and each described column; the most telling first."""
    data = report.data
    if report.result.clusters < 2:
        return ()
    columns = [*filter(None, [data.classes]), *data.described]
    found = [contrast for column in columns if (contrast := _contrast(column, report))]
    ps = [each.outcome.p for each in found]
    found = [replace(each, adjusted_p=p) for each, p in zip(found, holm(ps), strict=True)]
    found = [replace(each, sentence=_sentence(each, len(ps) - ps.count(None))) for each in found]
    return tuple(sorted(found, key=_rank))


def _rank(contrast: Contrast) -> tuple[int, float]:
    if contrast.differs:
        return 0, -contrast.strength
    return (2, 0) if contrast.outcome.p is None else (1, contrast.outcome.p)


def _contrast(column: Classes, report: Report) -> Contrast | None:
    labels, clusters = report.result.labels, report.result.clusters
    table = cross_table(column.codes, labels, (len(column.names), clusters))
    if not table.any():
        return None
    if column.values is None:
        example = _largest_excess(table, column.names, report)
        return Contrast(column.column, column.names, table, chi_square(table), example)
    known = (labels >= 0) & np.isfinite(column.values)
    values, labels = column.values[known], labels[known]
    outcome, ranks = kruskal_wallis(values, labels)
    means = Means.of(column.column, values, labels, clusters)
    parts = np.split(values[np.argsort(labels, kind="stable")], np.cumsum(means.counts)[:-1])
    medians = np.array([np.median(part) if len(part) else np.nan for part in parts])
    high, low = int(np.nanargmax(ranks)), int(np.nanargmin(ranks))
    word, figures = ("median", medians) if medians[high] > medians[low] else ("mean", means.means)
    example = (
        f"{word} {number(figures[high])} in {report.called(high)}, "
        f"{number(figures[low])} in {report.called(low)}"
    )
    return Contrast(column.column, column.names, table, outcome, example, means, medians)


def _largest_excess(table: Ints, names: tuple[str, ...], report: Report) -> str:
    sizes, overall = table.sum(axis=0), table.sum(axis=1) / table.sum()
    expected = np.outer(overall, sizes)
    # The 1 keeps a single row of a rare category from being what is named.
    category, cluster = divmod(
        int(((table - expected) / np.sqrt(expected + 1)).argmax()), len(sizes)
    )
    share = percent(table[category, cluster] / max(sizes[cluster], 1), 0)
    name = names[category]
    name = name if name[-1:].isalpha() else f'"{name}"'  # "1 in 43 %" reads as odds.
    return f"{name} in {share} of {report.called(cluster)}, {percent(overall[category], 0)} overall"


def _sentence(contrast: Contrast, tests: int) -> str:
    name, outcome = contrast.column, contrast.outcome
    if outcome.p is None:
        return f"{name} cannot be tested: it has too few rows of each kind in each cluster."
    if outcome.p >= SIGNIFICANT:
        return f"{name} shows no clear difference between the clusters ({p_value(outcome.p)})."
    if not contrast.differs:
        return (
            f"{name} may differ ({p_value(outcome.p)}), but among {count(tests, 'column')} "
            "tested that could be chance."
        )
    large, medium = _GRADES[outcome.effect_name]
    grade = "differs strongly" if outcome.effect >= large else "differs"
    if outcome.effect < medium:
        grade = "shows a small but real difference"
    return f"{name} {grade}: {contrast.example}."
