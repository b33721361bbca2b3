"""Missing values: leaving out rows that have too many, and imputing the rest.

Imputing a column's mean would put those rows between the groups, as a false group of their own.
This is nearest-neighbour imputation (Troyanskaya et al., 2001), through prototypes made in advance.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.data.arrays import Flags, Floats, Ints
from engine.data.distances import CATEGORY_METRICS
from engine.data.order import canonical_order, row_keys
from engine.data.rows import which_rows
from engine.errors import DataError
from engine.preparing.content import FEW_VALUES
from engine.preparing.pipeline import Batch, FittedStep
from engine.wording import count

LEAST_FILLED = 0.25
"""A row or a column that has less than this share of its values says too little."""
# A prototype is made of this many rows. A small table has small groups, so it takes fewer.
_NEIGHBOURS, _FEWER_NEIGHBOURS, _SMALL_TABLE = 5, 3, 25
_MOST_PROTOTYPES = 400
# Two rows with few columns in common may be near by chance. They must share this part of the
# most columns that any row shares with the first.
_COMPARABLE = 0.75
_ROWS_AT_ONCE = 1024


@dataclass(frozen=True, eq=False)
class EnoughValues(FittedStep):
    """Leaves out the rows that have too few values, or for which the distance is not defined."""

    kind = "enough values"

    policy: str
    """As `--missing`."""
    metric: str = ""
    """A distance that needs each row to have a direction, if any."""

    def apply(self, batch: Batch) -> None:
        values, most = batch.values, 0 if self.policy == "drop" else 1 - LEAST_FILLED
        if self.metric:
            level = values[:, :1] if self.metric == "correlation" else 0
            batch.keep(np.asarray((values != level).any(axis=1)))
        else:
            batch.keep(_count_by_row(np.isnan(values)) <= most * values.shape[1])


def add_enough_values(batch: Batch, policy: str, metric: str = "") -> None:
    """Names the rows that the step leaves out; or refuses, if none is left."""
    why = "a missing value" if policy == "drop" else "under a quarter of the values"
    advice, before = "Set the emptiest columns aside with --ignore.", batch.rows
    if metric:
        fault = "the same value" if metric == "correlation" else "0"
        why = f"{fault} in every column, for which the {metric} distance is not defined"
        advice = "Choose another distance."
    batch.add(EnoughValues(policy, metric))
    if not len(batch.rows):
        raise DataError(f"No row is left: every row has {why}. {advice}")
    if out := len(before) - len(batch.rows):
        which = which_rows(batch.table, before[~np.isin(before, batch.rows)])
        batch.notes.append(f"Left out {count(out, 'row')} with {why} ({which}).")


def _count_by_row(flags: Flags) -> Ints:
    """As `flags.sum(axis=1)`, but much quicker where few are set."""
    return np.bincount(np.flatnonzero(flags) // flags.shape[1], minlength=len(flags))


@dataclass(frozen=True, eq=False)
class Imputation(FittedStep):
    """A row takes its missing values from the nearest prototype."""

    kind = "imputation"

    points: Floats
    """(m, d) complete prototypes, each typical of a few similar rows."""
    coded: tuple[int, ...]
    """The columns that hold categories."""
    by_range: bool
    """Whether each column of numbers counts by its range, as in Gower's distance."""

    @classmethod
    def fit(cls, values: Floats, judged: Ints, levels: Collection[int], distance: str) -> Self:
        """From the `judged` rows of (n, d) values with NaN. The columns in `levels` are codes."""
        coded = tuple(range(values.shape[1]) if distance == "hamming" else levels)
        by_range = distance in CATEGORY_METRICS
        rows = values[judged]
        rows = rows[canonical_order(rows).rows]
        # Rounded, equal distances are equal in any order of the columns.
        distances = _mean_squares(*_Likeness(rows, coded, by_range).embed(rows)).round(11)
        size = _NEIGHBOURS if len(rows) >= _SMALL_TABLE else _FEWER_NEIGHBOURS
        points, of_all = np.zeros((len(distances), rows.shape[1])), _nearest(distances, size)
        for column, cells in enumerate(rows.T):
            if len(able := np.flatnonzero(~np.isnan(cells))):
                near, lacking = cells[of_all], np.isnan(cells[of_all]).any(axis=1)
                found = cells[able][_nearest(distances[lacking][:, able], size)]
                near = near[:, : len(able)]
                near[lacking] = found
                is_discrete = column in coded or len(np.unique(cells[able])) <= FEW_VALUES
                points[:, column] = _typical(near, column in coded, is_discrete)
        # Prototypes are saved, so none should be a real row, unless most have to be.
        is_real = rows_among(points, rows)
        points = points[~is_real] if 2 * is_real.sum() < len(points) else points
        lacking = _count_by_row(np.isnan(values))
        note = (
            f"Imputed {count(int(lacking.sum()), 'missing value')} in "
            f"{count(int(np.count_nonzero(lacking)), 'row')} from the most similar rows. To leave "
            "such rows out, give --missing drop."
        )
        return cls(points, coded, by_range, notes=(note,) if lacking.any() else ())

    def apply(self, batch: Batch) -> None:
        values, missing = batch.values, np.isnan(batch.values)
        if not missing.any():
            return
        batch.imputed = missing
        likeness = _Likeness(self.points, self.coded, self.by_range)
        points, _ = likeness.embed(self.points)
        terms = np.hstack([-2 * points, points**2]).T.copy()
        # Of equally near prototypes the first is taken, however the sums were rounded.
        terms[points.shape[1] :] += np.arange(len(points)) * 1e-12
        incomplete = np.flatnonzero(_count_by_row(missing))
        for first in range(0, len(incomplete), _ROWS_AT_ONCE):
            batch.progress("preparing", 0.8 + 0.2 * first / len(incomplete))
            rows = incomplete[first : first + _ROWS_AT_ONCE]
            nearest = (np.hstack(likeness.embed(values[rows])) @ terms).argmin(axis=1)
            values[rows] = np.where(missing[rows], self.points[nearest], values[rows])


def rows_among(rows: Floats, others: Floats) -> Flags:
    """Which of `rows` are also in `others`, but for rounding."""
    bits = ((np.vstack([rows, others]) + 0.0).view(np.uint64) + 2**19) >> 20 << 20
    keys = row_keys(bits.view(float).T, tied=False)
    return np.isin(keys[: len(rows)], keys[len(rows) :])


class _Likeness:
    """Rows as points of about unit size, between which two categories are 1 apart."""

    def __init__(self, rows: Floats, coded: Collection[int], by_range: bool) -> None:
        self._numbers = [column for column in range(rows.shape[1]) if column not in coded]
        levels = [(c, v) for c in coded for v in np.unique(rows[:, c]) if not np.isnan(v)]
        self._coded, self._levels = [c for c, _ in levels], np.array([v for _, v in levels])
        numbers = rows[:, self._numbers]
        self._low = np.nan_to_num(np.fmin.reduce(numbers))
        ranges = np.nan_to_num(np.fmax.reduce(numbers) - self._low)
        ranges = ranges if by_range else np.full_like(ranges, ranges.max(initial=0))
        self._unit = np.where(ranges > 0, ranges, 1.0)

    def embed(self, rows: Floats) -> tuple[Floats, Floats]:
        """The points, with 0 for a missing value; and a mask with 1 for each known one."""
        kinds = rows[:, self._coded]
        marks = np.where(np.isnan(kinds), np.nan, (kinds == self._levels) * 0.5**0.5)
        points = np.hstack([(rows[:, self._numbers] - self._low) / self._unit, marks])
        has = ~np.isnan(points)
        return np.where(has, points, 0.0), has.astype(float)


def _mean_squares(points: Floats, has: Floats) -> Floats:
    """Mean squared differences from some of the fuller rows to all, over the columns of both."""
    fullness = has.sum(axis=1)
    seeds = np.flatnonzero(fullness >= np.median(fullness))[:_MOST_PROTOTYPES]
    terms = np.hstack([points**2, -2 * points, has])[seeds]
    squares, shared = terms @ np.hstack([has, points, points**2]).T, has[seeds] @ has.T
    is_comparable = shared >= _COMPARABLE * shared.max(axis=1, keepdims=True)
    # No mean square exceeds 1, so adding 1 puts a row behind all the comparable ones.
    return squares / np.maximum(shared, 1) + ~is_comparable + (shared == 0)


def _nearest(distances: Floats, size: int) -> Ints:
    size = min(size, distances.shape[1])
    return np.argpartition(distances, size - 1, axis=1)[:, :size]


def _typical(cells: Floats, is_category: bool, is_discrete: bool) -> Floats:
    """Of each row: the mode of categories, the median of levels, or else a trimmed mean."""
    if is_category:
        votes = (cells[:, :, None] == cells[:, None, :]).sum(axis=2)
        return cells[np.arange(len(cells)), votes.argmax(axis=1)]
    ordered = np.sort(cells, axis=1)
    if is_discrete:
        return ordered[:, cells.shape[1] // 2]
    return (ordered[:, 1:-1] if cells.shape[1] == _NEIGHBOURS else ordered).mean(axis=1)
