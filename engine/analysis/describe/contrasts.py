"""How the columns that were not clustered on differ from cluster to cluster."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.agreement import cross_table
from engine.analysis.report import Report
from engine.data.arrays import Floats, Ints
from engine.data.dataset import Classes
from engine.wording import percent

# The normal deviate for one chance in 100: a survey has many such columns to be fooled by.
_BEYOND_CHANCE = 2.326
# Cohen's large, medium and small effects, for Cramér's V.
_GRADES = ((0.5, "differs strongly"), (0.3, "differs"), (0.1, "differs a little"))
# A category with fewer rows in a cluster is not worth naming.
_FEWEST_ROWS = 3


@dataclass(frozen=True, eq=False)
class Contrast:
    """Rows that are in no cluster, or whose category is not known, take no part."""

    column: str
    categories: tuple[str, ...]
    table: Ints
    """(categories, clusters) row counts."""
    shares: Floats
    """(categories, clusters) of each cluster's rows."""
    overall: Floats
    """(categories,) of all rows."""
    strength: float
    """Cramér's V: 0 if the clusters are alike in this column, 1 if it gives them away."""
    differs: bool
    sentence: str


def contrasts(report: Report) -> tuple[Contrast, ...]:
    """For the known classes and each described column; the most telling first."""
    data = report.data
    if report.result.clusters < 2:
        return ()
    columns = [*filter(None, [data.classes]), *data.described]
    found = filter(None, (_contrast(column, report) for column in columns))
    return tuple(sorted(found, key=lambda each: (not each.differs, -each.strength)))


def _contrast(column: Classes, report: Report) -> Contrast | None:
    shape = (len(column.names), report.result.clusters)
    table = cross_table(column.codes, report.result.labels, shape)
    if not table.any():
        return None
    sizes, overall = table.sum(axis=0), table.sum(axis=1) / table.sum()
    shares, expected = table / np.maximum(sizes, 1), np.outer(overall, sizes)
    excess = (table - expected) / np.sqrt(np.where(expected > 0, expected, 1))
    chi_square = float((excess**2).sum())
    down, across = np.count_nonzero(overall) - 1, np.count_nonzero(sizes) - 1
    strength = float(np.sqrt(chi_square / table.sum() / max(min(down, across), 1)))
    grade = next((words for least, words in _GRADES if strength >= least), None)
    excess[table < _FEWEST_ROWS] = 0
    real = excess.max() > 0 and chi_square > _chance_limit(max(int(down * across), 1))
    sentence = f"{column.column} shows no clear difference between the clusters."
    if real and grade:
        category, cluster = np.unravel_index(excess.argmax(), shape)
        sentence = (
            f"{column.column} {grade}: {column.names[category]} in "
            f"{percent(shares[category, cluster], 0)} of cluster {cluster}, "
            f"{percent(overall[category], 0)} overall."
        )
    differs = bool(real and grade)
    return Contrast(
        column.column, column.names, table, shares, overall, strength, differs, sentence
    )


def _chance_limit(freedom: int) -> float:
    """The chi-square that chance seldom exceeds, by Wilson and Hilferty's cube, without SciPy."""
    variance = 2 / (9 * freedom)
    return freedom * (1 - variance + _BEYOND_CHANCE * variance**0.5) ** 3
