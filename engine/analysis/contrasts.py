"""Tests of whether the columns that were not clustered on differ between the clusters.

SciPy has these tests, but takes longer to import than a small run takes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.analysis.agreement import cross_table
from engine.analysis.profiles import Means, json_numbers
from engine.analysis.report import Report
from engine.data.arrays import Floats, Ints
from engine.data.dataset import Classes
from engine.stats import chi_square_tail
from engine.wording import count, number, p_value, percent

WHY_NO_P = "Columns that were clustered on get no p: the clusters were made to differ in them."

SIGNIFICANT = 0.05
# Large and medium effects (Cohen, 1988): of w for a table, and of the variance explained.
_W_GRADES, _VARIANCE_GRADES = (0.5, 0.3), (0.14, 0.06)
# The chi-square distribution holds if no expected count is under 1, and at most a fifth of them
# are under 5 (Cochran, 1954).
_FEW_EXPECTED, _MOST_SPARSE_SHARE = 5, 0.2
_MOST_DRAWS, _FEWEST_DRAWS, _MOST_CELLS_DRAWN = 9_999, 199, 1_000_000


@dataclass(frozen=True)
class Significance:
    test: str
    statistic: float
    degrees_of_freedom: int
    p: float | None
    """None where there is nothing to compare, or the table is too large and sparse to say."""
    effect_name: str
    effect: float
    """From 0, if the clusters are alike in this column, to 1, if it separates them fully."""


def chi_square(table: Ints) -> Significance:
    """Pearson's test (1900) on a table of counts; by permutation where the counts are small."""
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    statistic = float(((table - expected) ** 2 / expected).sum())
    df = (table.shape[0] - 1) * (table.shape[1] - 1)
    effect = math.sqrt(statistic / table.sum() / max(min(table.shape) - 1, 1))
    test, p = "chi-square", chi_square_tail(statistic, df)
    if df and (expected.min() < 1 or (expected < _FEW_EXPECTED).mean() > _MOST_SPARSE_SHARE):
        test, p = "chi-square by permutation", _permuted_tail(table, expected, statistic)
    return Significance(test, statistic, df, p, "Cramér's V", effect)


def _permuted_tail(table: Ints, expected: Floats, statistic: float) -> float | None:
    """The share of seeded random tables with the same totals that are at least as uneven."""
    draws = min(_MOST_DRAWS, _MOST_CELLS_DRAWN // table.size)
    if draws < _FEWEST_DRAWS:
        return None
    rng, drawn = np.random.default_rng(0), np.zeros(draws)
    left = np.repeat(table.sum(axis=0)[:, None], draws, axis=1)
    for row, total in enumerate(table.sum(axis=1)):
        wanted, later = np.full(draws, total), left.sum(axis=0)
        for column, available in enumerate(left):
            later -= available
            taken = rng.hypergeometric(available, later, wanted)
            drawn += (taken - expected[row, column]) ** 2 / expected[row, column]
            wanted -= taken
            available -= taken
    return (1 + int((drawn >= statistic * (1 - 1e-9)).sum())) / (1 + draws)


def kruskal_wallis(values: Floats, labels: Ints) -> tuple[Significance, Floats]:
    """Kruskal and Wallis's test on ranks (1952); and each label's mean rank, or NaN."""
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - (ties - 1) / 2)[places] - (len(values) + 1) / 2
    sizes, sums = np.bincount(labels), np.bincount(labels, ranks)
    means = np.divide(sums, sizes, out=np.full(len(sizes), np.nan), where=sizes > 0)
    spread = float(ranks @ ranks)
    effect = float(np.nansum(sums * means)) / spread if spread else 0.0
    statistic, df = effect * (len(values) - 1), int(np.count_nonzero(sizes)) - 1
    p = chi_square_tail(statistic, df) if spread else None
    return Significance("Kruskal-Wallis", statistic, df, p, "epsilon squared", effect), means


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Each p adjusted for the number of tests, by Holm's step-down method (1979)."""
    ranked = sorted((p, place) for place, p in enumerate(ps) if p is not None)
    adjusted, highest = list(ps), 0.0
    for rank, (p, place) in enumerate(ranked):
        adjusted[place] = highest = max(highest, min(p * (len(ranked) - rank), 1.0))
    return adjusted


@dataclass(frozen=True, eq=False)
class Contrast:
    """Rows that are in no cluster, or that have no value in this column, take no part."""

    column: str
    categories: tuple[str, ...]
    """For a measurement these are ranges, for display. The test is on its values."""
    table: Ints
    """(categories, clusters) row counts."""
    outcome: Significance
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
        tested |= {"strength": self.strength, "differs": self.differs}
        tested["freedom"] = tested.pop("degrees_of_freedom")
        return tested | figures | {"sentence": self.sentence}


def contrasts(report: Report) -> tuple[Contrast, ...]:
    """For the known classes and each described column; the clearest difference first."""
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
    # Pearson residuals. The added 1 keeps a single row of a rare category from winning.
    residuals = (table - expected) / np.sqrt(expected + 1)
    category, cluster = divmod(int(residuals.argmax()), len(sizes))
    share = percent(table[category, cluster] / max(sizes[cluster], 1), 0)
    name = names[category]
    name = name if name[-1:].isalpha() else f'"{name}"'  # "1 in 43 %" reads as odds.
    return f"{name} in {share} of {report.called(cluster)}, {percent(overall[category], 0)} overall"


def _sentence(contrast: Contrast, tests: int) -> str:
    name, outcome = contrast.column, contrast.outcome
    if outcome.p is None:
        return f"{name} cannot be tested: each cluster has too few rows of each value."
    if outcome.p >= SIGNIFICANT:
        return f"{name} shows no clear difference between the clusters ({p_value(outcome.p)})."
    if not contrast.differs:
        return (
            f"{name} may differ ({p_value(outcome.p)}), but among {count(tests, 'column')} "
            "tested that could be chance."
        )
    effect, (large, medium) = outcome.effect, _VARIANCE_GRADES
    if not contrast.means:  # Cramér's V equals w only in a table with two rows or columns.
        excess = max(outcome.statistic - outcome.degrees_of_freedom, 0)  # Beyond that of chance.
        effect, (large, medium) = math.sqrt(excess / contrast.table.sum()), _W_GRADES
    grade = "differs strongly" if effect >= large else "differs"
    if effect < medium:
        grade = "shows a small but real difference"
    return f"{name} {grade}: {contrast.example}."
