"""What the clusters are like: a sentence for each, typical rows, and what drove the split."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

import engine.notebook as notebook
from engine.analysis.contrasts import WHY_NO_P, Contrast, contrasts
from engine.analysis.profiles import Means, Profile, alphabet, clustered_means, profiles
from engine.analysis.report import Report
from engine.data.arrays import Ints
from engine.data.rows import RowNamer, row_ids, row_names, row_numbers
from engine.progress import Progress, unwatched
from engine.wording import count, listing, number, percent

# Medium and small effects, in standard deviations (Cohen, 1988).
MARKED, SLIGHT = 0.5, 0.2
# More names than this in one list make a sentence hard to read.
_NAMED = 3
_TYPICAL_ROWS = 3
# A cluster this much narrower or wider than the data differs in its spread, as rings do.
_NARROW, _WIDE = 0.8, 1.1
_LONGEST_SEQUENCE = 40

# One column drove the split alone if it has this share of it, and this much of its variance is
# explained. Petal length has 73 % in iris, and proline over 99 % in unscaled wine. Cutting a normal
# column in two explains 64 %.
_ALONE_SHARE, _ALONE_EXPLAINED = 0.9, 0.5
# If no column has this much explained, the centres nearly coincide and the shares would be noise.
_LEAST_EXPLAINED = 0.1
# Shares within this factor of each other are "about equal".
_EVEN = 1.6
# A column with a smaller share is not named.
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
    """The columns, from the one that drove the split most; none if their means hardly differ."""
    sole_driver: str | None
    """The column that decided the split alone, among several."""
    driver_sentence: str | None

    @cached_property
    def means(self) -> list[Means]:
        return clustered_means(self.report)

    def _repr_html_(self) -> str:
        rows = ((self.report.called(at), words) for at, words in enumerate(self.sentences))
        notes = filter(None, (self.outlier_sentence, self.driver_sentence))
        groups = notebook.table("Groups", ["cluster", "description"], rows)
        parts = [groups, notebook.sentences(notes)]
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
            "typical_ids": [row_ids(data, rows) for rows in self.typical],
            "contrasts": [each.to_json() for each in self.contrasts],
            "drivers": [
                {"column": d.profile.name, "share": d.share, "explained": d.profile.explained}
                for d in self.drivers
            ],
            "sole_driver": self.sole_driver,
            "driver_sentence": self.driver_sentence,
        }


def describe(
    report: Report, progress: Progress = unwatched, namer: RowNamer = row_names
) -> Description:
    columns, typical = profiles(report, progress), _typical_rows(report)
    drivers = _drivers(columns, report.sizes)
    alone = len(drivers) > 1 and drivers[0].share >= _ALONE_SHARE
    alone = alone and drivers[0].profile.explained >= _ALONE_EXPLAINED
    has_split = len(columns) > 1 and report.result.clusters > 1
    outliers = f"{share_of_rows(report.outliers, len(report.data))}: in no cluster."
    if not report.result.clusters:
        outliers = "All rows are outliers, so there is no cluster to describe."
    return Description(
        report=report,
        sentences=_sentences(report, columns, typical, namer),
        outlier_sentence=outliers if report.outliers else None,
        profiles=columns,
        typical=typical,
        contrasts=contrasts(report),
        drivers=drivers,
        sole_driver=drivers[0].profile.name if alone else None,
        driver_sentence=_driver_sentence(drivers, alone) if has_split else None,
    )


def _drivers(columns: tuple[Profile, ...], sizes: Ints) -> tuple[Driver, ...]:
    # Any split explains a little of any column by chance. Over many columns that would add up.
    chance = (len(sizes) - 1) / (sizes.sum() - 1) if sizes.sum() > len(sizes) else 0
    parts = np.array([max(each.explained - chance, 0) * each.weight for each in columns])
    if not parts.any() or max(each.explained for each in columns) < _LEAST_EXPLAINED:
        return ()
    shares = (parts / parts.sum()).tolist()
    return tuple(Driver(columns[at], shares[at]) for at in np.argsort(-parts, kind="stable"))


def _driver_sentence(drivers: tuple[Driver, ...], alone: bool) -> str:
    if not drivers:
        return "No column's mean separates the clusters."
    if alone:
        name, share = _quoted(drivers[0].profile), percent(drivers[0].share, 0)
        return f"One column alone drove the split: {name} ({share})."
    if drivers[0].share < _EVEN * drivers[-1].share:
        return "The columns share in the split about equally."
    if drivers[0].share < _LEADING:
        return f"The split is spread over many columns: none has {percent(_LEADING, 0)} of it."
    # The fewest columns that make up most of the split.
    needed = 1 + int(np.searchsorted(np.cumsum([each.share for each in drivers]), 0.5, "right"))
    named = [each for each in drivers[: min(needed, _NAMED)] if each.share >= _LEADING]
    names = listing(f"{_quoted(each.profile)} ({percent(each.share, 0)})" for each in named)
    if needed > min(len(named), max(len(drivers) / 3, 1)):
        return f"Several columns share in the split, led by {names}."
    return f"Most of the split comes from {names}."


def _typical_rows(report: Report) -> tuple[Ints, ...]:
    """The few rows nearest to each centre, found without sorting all the rows."""
    labels, clusters = report.result.labels, report.result.clusters
    if not clusters:
        return ()
    waiting, places = labels >= 0, []
    if report.data.imputed is not None:  # An imputed value makes a row look more typical.
        complete = waiting & ~report.data.imputed.any(axis=1)
        has_enough = np.bincount(labels[complete], minlength=clusters) >= _TYPICAL_ROWS
        waiting &= complete | ~has_enough[labels]
    for _ in range(_TYPICAL_ROWS):
        least, first = np.full(clusters, np.inf), np.full(clusters, len(labels))
        np.minimum.at(least, labels[waiting], report.distances[waiting])
        tied = np.flatnonzero(waiting & (report.distances == least[labels]))
        np.minimum.at(first, labels[tied], tied)
        waiting[first[first < len(labels)]] = False
        places.append(first)
    return tuple(rows[rows < len(labels)] for rows in np.transpose(places))


def share_of_rows(rows: int, total: int) -> str:
    """A few rows are counted, and nearly all are not rounded up to all."""
    if rows == total:
        return "All rows"
    if 0.01 <= rows / total <= 0.99 and rows > 1:
        return f"{percent(rows / total, 0)} of rows"
    return count(rows, "row") if rows < total / 2 else f"All but {count(total - rows, 'row')}"


def _sentences(
    report: Report, profiles: Sequence[Profile], typical: Sequence[Ints], namer: RowNamer
) -> tuple[str, ...]:
    clusters = range(report.result.clusters)
    if not profiles or report.data.in_file_columns.image_shape:  # A pixel's name says little.
        names = namer(report.data, np.array([rows[0] for rows in typical], dtype=np.intp))
        traits = [f"gathered around {names[c]}{_mostly(report, c)}" for c in clusters]
    elif len(clusters) == 1:
        traits = ["one cluster, with no other to compare it with"]
    elif alphabet(report.data):
        traits = [_sequence(profiles, c) for c in clusters]
    else:
        traits = [_traits(profiles, c, figures=False) for c in clusters]
        alike = Counter(traits)
        traits = [
            _traits(profiles, c, figures=True) if alike[words] > 1 else words
            for c, words in enumerate(traits)
        ]
    return tuple(
        f"{share_of_rows(int(size), len(report.data))}: {words}."
        for size, words in zip(report.sizes, traits, strict=True)
    )


def _quoted(profile: Profile) -> str:
    return profile.name if profile.wording == profile.name else f'"{profile.wording}"'


def _traits(profiles: Sequence[Profile], cluster: int, figures: bool) -> str:
    """With `figures` the means are given too, for clusters that would get the same words."""
    ranked = sorted(profiles, key=lambda profile: -abs(profile.departures[cluster]))
    numeric = [profile for profile in ranked if profile.commonest is None]
    categories = _marked_categories(profiles, cluster)
    marked = [each for each in numeric if abs(each.departures[cluster]) >= MARKED]
    slight = [each for each in numeric if SLIGHT <= abs(each.departures[cluster]) < MARKED]
    if len(marked) > 1 or categories:  # There is enough to say without them.
        slight = []
    clauses = []
    for degree, named in (("", marked), ("a little ", slight)):
        sides: dict[str, list[str]] = {}
        for profile in named:
            figure = f" ({number(profile.values[cluster], 3)})" if figures else ""
            side = "high" if profile.departures[cluster] > 0 else "low"
            sides.setdefault(side, []).append(_quoted(profile) + figure)
        for side, names in sides.items():
            clauses.append(f"{degree}{side} on {_several(names, len(profiles), figures)}")
    if categories:
        clauses.append(f"most often {listing(categories[:_NAMED])}")
    elif clauses and len(marked) <= 1 and len(marked + slight) < len(profiles):
        clauses.append("otherwise near the mean")  # Every other column is within SLIGHT of it.
    if clauses:
        has_list = any(" and " in clause for clause in clauses[:-1])
        return ("; " if len(clauses) > 2 or has_list else ", ").join(clauses)
    if not numeric:
        return "much like the data as a whole"
    width = np.mean([profile.widths[cluster] for profile in numeric if profile.widths.any()] or 1)
    manner = "gathered close to" if width < _NARROW else "near"
    manner = "spread widely around" if width > _WIDE else manner
    centre = f" ({_quoted(numeric[0])} {number(numeric[0].values[cluster], 3)})" if figures else ""
    return f"{manner} the overall mean{centre}"


def _several(names: list[str], columns: int, figures: bool) -> str:
    if len(names) == columns > _NAMED and not figures:
        return f"all {columns} columns, most of all {names[0]}"
    return listing(names, most=_NAMED + 1)


def _marked_categories(profiles: Sequence[Profile], cluster: int) -> list[str]:
    return [
        f"{p.commonest[cluster]} for {_quoted(p)} ({percent(p.values[cluster], 0)})"
        for p in sorted(profiles, key=lambda profile: -profile.departures[cluster])
        if p.commonest and p.departures[cluster] >= SLIGHT
    ]


def _sequence(profiles: Sequence[Profile], cluster: int) -> str:
    letters = "".join(profile.commonest[cluster] for profile in profiles if profile.commonest)
    if len(letters) > _LONGEST_SEQUENCE:
        letters = letters[:_LONGEST_SEQUENCE] + "…"
    categories = _marked_categories(profiles, cluster)[:2]
    return f"consensus {letters}" + (f", marked by {listing(categories)}" if categories else "")


def _mostly(report: Report, cluster: int) -> str:
    """The commonest known class, for data whose columns are hard to put in words."""
    agreement, classes = report.agreement, report.data.classes
    if not agreement or not classes or not (known := agreement.table[:, cluster].sum()):
        return ""
    dominant = agreement.dominant_class[cluster]
    share = percent(agreement.table[dominant, cluster] / known, 0)
    return f"; {classes.column} {agreement.classes[dominant]} in {share}"
