"""Gaps: which rows have enough to be placed, and stand-ins that place them by what they have.

A column's mean would lie between the groups, and the rows filled with it would become a group of
their own. A row takes its stand-ins from the prototype that is most like it.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from engine.data.arrays import Flags, Floats, Ints
from engine.errors import DataError
from engine.preparing.content import FEW_VALUES
from engine.preparing.evidence import judged_rows
from engine.progress import Progress
from engine.wording import count, listing

LEAST_FILLED = 0.25
"""A row or a column that has less than this share of its values says too little."""
# A prototype is made of this many rows; in a small table, whose groups are small, of fewer.
_NEIGHBOURS, _FEWER_NEIGHBOURS, _SMALL_TABLE = 5, 3, 25
_MOST_PROTOTYPES = 400
# Rows that share less of their columns than this part of the most are near only by chance.
_COMPARABLE = 0.75
_ROWS_AT_ONCE = 256


def can_be_placed(gaps: Flags, policy: str) -> Flags:
    lacking = np.count_nonzero(gaps, axis=1)
    return lacking == 0 if policy == "drop" else lacking <= (1 - LEAST_FILLED) * gaps.shape[1]


def left_out_note(kept: Flags, policy: str) -> str:
    """Or a refusal, if no row is left."""
    if not kept.any():
        raise DataError(
            f"No row is left: every row lacks {'some' if policy == 'drop' else 'most'} of the "
            "columns to cluster on. Set the emptiest columns aside with --ignore."
        )
    out = np.flatnonzero(~kept)
    why = "with a missing value" if policy == "drop" else "with under a quarter of the values"
    which = listing(f"{row + 1:,}" for row in out[:4])
    named = f" ({'row' if len(out) == 1 else 'rows'} {which})" if len(out) <= 4 else ""
    return f"Left out {count(len(out), 'row')} {why}{named}."


def filled_note(gaps: Flags) -> str:
    cells, rows = int(np.count_nonzero(gaps)), int(np.count_nonzero(gaps.any(axis=1)))
    return (
        f"Filled in {count(cells, 'missing value')} in {count(rows, 'row')} from the most "
        "similar rows. To leave such rows out, give --missing drop."
    )


@dataclass(frozen=True, eq=False)
class Prototypes:
    """Complete points, each typical of a few similar rows, and so none of them."""

    points: Floats
    """(m, d) in the space clustered."""
    coded: tuple[int, ...]
    """The columns that hold categories."""
    by_range: bool
    """Whether each column of numbers counts by its range, as in Gower's distance."""

    @classmethod
    def of(cls, values: Floats, coded: Collection[int], by_range: bool) -> "Prototypes":
        """From (n, d) values with NaN in gaps."""
        rows = values[np.random.default_rng(0).permutation(judged_rows(len(values)))]
        distances = _mean_squares(*_Likeness(rows, coded, by_range).embed(rows))
        size = _NEIGHBOURS if len(rows) >= _SMALL_TABLE else _FEWER_NEIGHBOURS
        points, of_all = np.zeros((len(distances), rows.shape[1])), _nearest(distances, size)
        for column, cells in enumerate(rows.T):
            if len(able := np.flatnonzero(~np.isnan(cells))):
                near = of_all if len(able) == len(rows) else _nearest(distances[:, able], size)
                is_stepped = column in coded or len(np.unique(cells[able])) <= FEW_VALUES
                points[:, column] = _typical(cells[able][near], column in coded, is_stepped)
        return cls(points, tuple(coded), by_range)

    def fill(self, values: Floats, gaps: Flags, progress: Progress) -> None:
        """In place. What a row gets does not depend on the other rows."""
        likeness = _Likeness(self.points, self.coded, self.by_range)
        points, _ = likeness.embed(self.points)
        terms = np.hstack([-2 * points, points**2]).T.copy()
        # Of equally near prototypes the first is taken, however the sums were rounded.
        terms[points.shape[1] :] += np.arange(len(points)) * 1e-12
        needy = np.flatnonzero(gaps.any(axis=1))
        for first in range(0, len(needy), _ROWS_AT_ONCE):
            progress("preparing", 0.8 + 0.2 * first / len(needy))
            rows = needy[first : first + _ROWS_AT_ONCE]
            nearest = (np.hstack(likeness.embed(values[rows])) @ terms).argmin(axis=1)
            values[rows] = np.where(gaps[rows], self.points[nearest], values[rows])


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
        """The points, with 0 in the gaps; and 1 wherever they have a value."""
        kinds = rows[:, self._coded]
        marks = np.where(np.isnan(kinds), np.nan, (kinds == self._levels) * 0.5**0.5)
        points = np.hstack([(rows[:, self._numbers] - self._low) / self._unit, marks])
        has = ~np.isnan(points)
        return np.where(has, points, 0.0), has.astype(float)


def _mean_squares(points: Floats, has: Floats) -> Floats:
    """From some of the fuller rows to all, over the columns that both have."""
    fullness = has.sum(axis=1)
    seeds = np.flatnonzero(fullness >= np.median(fullness))[:_MOST_PROTOTYPES]
    terms = np.hstack([points**2, -2 * points, has])[seeds]
    squares, shared = terms @ np.hstack([has, points, points**2]).T, has[seeds] @ has.T
    is_comparable = shared >= _COMPARABLE * shared.max(axis=1, keepdims=True)
    # No mean square of such points exceeds 1, so the comparable rows come first.
    return squares / np.maximum(shared, 1) + ~is_comparable + (shared == 0)


def _nearest(distances: Floats, size: int) -> Ints:
    size = min(size, distances.shape[1])
    return np.argpartition(distances, size - 1, axis=1)[:, :size]


def _typical(cells: Floats, is_category: bool, is_stepped: bool) -> Floats:
    """Of each row: the commonest category, the middle step, or the mean without the two ends."""
    if is_category:
        votes = (cells[:, :, None] == cells[:, None, :]).sum(axis=2)
        return cells[np.arange(len(cells)), votes.argmax(axis=1)]
    ordered = np.sort(cells, axis=1)
    if is_stepped:
        return ordered[:, cells.shape[1] // 2]
    return (ordered[:, 1:-1] if cells.shape[1] == _NEIGHBOURS else ordered).mean(axis=1)
