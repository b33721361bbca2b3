"""What the clusters are like, in words and in the numbers behind them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

import engine.notebook as notebook
from engine.analysis.describe.contrasts import WHY_NO_P, Contrast, contrasts
from engine.analysis.describe.means import Means, clustered_means
from engine.analysis.describe.profiles import Profile, profiles
from engine.analysis.describe.rows import typical_rows
from engine.analysis.describe.sentences import cluster_sentences, quoted, share_of_rows
from engine.analysis.report import Report
from engine.data.arrays import Ints
from engine.data.rows import row_names, row_numbers
from engine.progress import Progress, unwatched
from engine.wording import listing, percent

__all__ = ["Contrast", "Description", "Driver", "Profile", "describe"]

# Petal length has 75 % of the split of iris, where three more columns agree with it. An unscaled
# income beside answers, or proline in unscaled wine, has over 99 %.
ALONE = 0.9
# Where no column has this much of its variation between the clusters, their centres nearly
# coincide, as those of rings do, and shares of that little would be noise.
_TELLING = 0.1
# A column that decided alone has at least this much: cutting a normal one in two gives 64 %.
_DECISIVE = 0.5
_DRIVERS_NAMED = 3
# Shares within this factor of each other have no leader worth naming.
_EVEN = 1.6
# A column with less than this share leads nothing, however many others have less.
_LEADING = 0.03


@dataclass(frozen=True, eq=False)
class Driver:
    profile: Profile
    share: float
    """This column's part of the distance between the clusters; the parts add up to 1."""


@dataclass(frozen=True, eq=False)
class Description:
    report: Report
    sentences: tuple[str, ...]
    """One per cluster."""
    outlier_sentence: str | None
    profiles: tuple[Profile, ...]
    """One per clustered column; none for a matrix of distances, or without clusters."""
    typical: tuple[Ints, ...]
    """Per cluster, the data set's few rows nearest its centre."""
    contrasts: tuple[Contrast, ...]
    drivers: tuple[Driver, ...]
    """The columns, from the one that drove the split most; none if no column tells it."""
    sole_driver: str | None
    """The column that decided the split alone, among several."""
    driver_sentence: str | None

    @cached_property
    def means(self) -> list[Means]:
        return clustered_means(self.report)

    def _repr_html_(self) -> str:
        rows = ((self.report.called(at), words) for at, words in enumerate(self.sentences))
        parts = [notebook.table("Groups", ["cluster", "description"], rows)]
        parts.append(
            notebook.sentences(filter(None, (self.outlier_sentence, self.driver_sentence)))
        )
        if self.contrasts:
            headers = ["column", "test", "p", "adjusted p", "effect", ""]
            tests = [
                (c.column, c.outcome.test, c.outcome.p, c.adjusted_p, c.outcome.effect, c.sentence)
                for c in self.contrasts
            ]
            parts += [
                notebook.table("Other columns", headers, tests),
                notebook.sentences([WHY_NO_P]),
            ]
        return notebook.page(*parts)

    def to_json(self) -> dict[str, Any]:
        data = self.report.data
        return {
            "sentences": list(self.sentences),
            "outlier_sentence": self.outlier_sentence,
            "profiles": [
                {
                    "column": each.name,
                    "wording": each.wording,
                    "overall": each.overall,
                    "values": each.values.tolist(),
                    "commonest": each.commonest and list(each.commonest),
                    "departures": each.departures.tolist(),
                }
                for each in self.profiles
            ],
            "means": [{"column": each.column, **each.to_json()} for each in self.means],
            "typical_rows": [row_numbers(data, rows).tolist() for rows in self.typical],
            "typical_ids": [row_names(data, rows) for rows in self.typical],
            "contrasts": [
                {
                    "column": each.column,
                    "categories": list(each.categories),
                    "counts": each.table.tolist(),
                    "strength": each.strength,
                    "differs": each.differs,
                    "sentence": each.sentence,
                }
                for each in self.contrasts
            ],
            "drivers": [
                {"column": d.profile.name, "share": d.share, "explained": d.profile.explained}
                for d in self.drivers
            ],
            "sole_driver": self.sole_driver,
            "driver_sentence": self.driver_sentence,
        }


def describe(report: Report, progress: Progress = unwatched) -> Description:
    columns, typical = profiles(report, progress), typical_rows(report)
    drivers = _ranked(columns)
    alone = (
        len(drivers) > 1 and drivers[0].share >= ALONE and drivers[0].profile.explained >= _DECISIVE
    )
    has_split = len(columns) > 1 and report.result.clusters > 1
    return Description(
        report=report,
        sentences=cluster_sentences(report, columns, typical),
        outlier_sentence=_outlier_sentence(report),
        profiles=columns,
        typical=typical,
        contrasts=contrasts(report),
        drivers=drivers,
        sole_driver=drivers[0].profile.name if alone else None,
        driver_sentence=_driver_sentence(drivers, alone) if has_split else None,
    )


def _ranked(columns: tuple[Profile, ...]) -> tuple[Driver, ...]:
    total = sum(column.pull for column in columns)
    if not total or max(column.explained for column in columns) < _TELLING:
        return ()
    ranked = sorted(columns, key=lambda column: -column.pull)
    return tuple(Driver(column, column.pull / total) for column in ranked)


def _driver_sentence(drivers: tuple[Driver, ...], alone: bool) -> str:
    if not drivers:
        return "No column's mean tells the clusters apart."
    if alone:
        name, share = quoted(drivers[0].profile), percent(drivers[0].share, 0)
        return f"One column alone drove the split: {name} ({share})."
    if drivers[0].share < _EVEN * drivers[-1].share:
        return "The columns share in the split about equally."
    if drivers[0].share < _LEADING:
        return f"The split is spread over many columns: none has {percent(_LEADING, 0)} of it."
    # The fewest columns that make up most of the split.
    needed = 1 + int(np.searchsorted(np.cumsum([each.share for each in drivers]), 0.5, "right"))
    named = [each for each in drivers[: min(needed, _DRIVERS_NAMED)] if each.share >= _LEADING]
    names = listing(f"{quoted(each.profile)} ({percent(each.share, 0)})" for each in named)
    if needed > min(len(named), max(len(drivers) / 3, 1)):
        return f"Several columns share in the split, led by {names}."
    return f"Most of the split comes from {names}."


def _outlier_sentence(report: Report) -> str | None:
    if not report.outliers:
        return None
    if not report.result.clusters:
        return "All rows are outliers, so there is no cluster to describe."
    return f"{share_of_rows(report.outliers, len(report.data))}: in no cluster."
