"""Gaps: which rows have enough to be placed, and stand-ins that place them by what they have.

A column's mean would lie between the groups, and the rows filled with it would become a group of
their own. A stand-in is therefore a value that a similar row really has.
"""

from collections.abc import Collection

import numpy as np

from engine.data.arrays import Flags, Floats, safe_unit, sample_rows
from engine.errors import DataError
from engine.progress import Progress
from engine.wording import count, listing

LEAST_FILLED = 0.25
"""A row or a column that has less than this share of its values says too little."""
# The middle one of five neighbours is seldom in the wrong group, and still keeps some scatter.
_NEIGHBOURS = 5
# Donors are a sample, which shrinks as the gaps grow many, so that time stays linear.
_MOST_DONORS, _FEWEST_DONORS, _MOST_PAIRS = 2000, 200, 2 * 10**7
_PAIRS_AT_ONCE = 1 << 18


def rows_to_keep(gaps: Flags, policy: str) -> tuple[Flags, list[str]]:
    """Which rows of (n, d) stay, and a note on the others."""
    lacking = np.count_nonzero(gaps, axis=1)
    kept = lacking == 0 if policy == "drop" else lacking <= (1 - LEAST_FILLED) * gaps.shape[1]
    if not kept.any():
        raise DataError(
            f"No row is left: every row lacks {'some' if policy == 'drop' else 'most'} of the "
            "columns to cluster on. Set the emptiest columns aside with --ignore."
        )
    if kept.all():
        return kept, []
    out = np.flatnonzero(~kept)
    why = "with a missing value" if policy == "drop" else "with under a quarter of the values"
    which = f": row {listing(f'{row + 1:,}' for row in out)}" if len(out) <= 4 else ""
    return kept, [f"Left out {count(len(out), 'row')} {why}{which}."]


def fill(
    values: Floats, gaps: Flags, coded: Collection[int], mixed: bool, progress: Progress
) -> str:
    """Fills the gaps of (n, d) values in place, and returns a note.

    `coded` columns hold categories. In `mixed` data each column of numbers counts by its range.
    """
    needy, cells = np.flatnonzero(gaps.any(axis=1)), int(np.count_nonzero(gaps))
    most = int(np.clip(_MOST_PAIRS // cells, _FEWEST_DONORS, _MOST_DONORS))
    # Shuffled, so that equally near donors are not taken in the file's order.
    donors = values[np.random.default_rng(0).permutation(sample_rows(len(values), most))]
    neighbours = _NEIGHBOURS if most > _FEWEST_DONORS else 1
    likeness = _Likeness(donors, coded, mixed)
    step = max(_PAIRS_AT_ONCE // len(donors), 1)
    givers = [np.flatnonzero(~np.isnan(column)) for column in donors.T]
    for first in range(0, len(needy), step):
        progress("preparing", 0.8 + 0.2 * first / len(needy))
        rows = needy[first : first + step]
        distances, lacking = likeness.distances(values[rows]), gaps[rows]
        for column in np.flatnonzero(lacking.any(axis=0)).tolist():
            takers, able = np.flatnonzero(lacking[:, column]), givers[column]
            if len(able):
                offered = _nearest(distances[takers][:, able], donors[able, column], neighbours)
                values[rows[takers], column] = _typical(offered, column in coded)
            else:
                values[rows[takers], column] = np.nan_to_num(np.fmin.reduce(values[:, column]))
    return (
        f"Filled in {count(cells, 'missing value')} in {count(len(needy), 'row')} from the most "
        "similar rows. To leave such rows out, give --missing drop."
    )


class _Likeness:
    """Mean squared differences from the donors, over the columns that both rows have."""

    def __init__(self, donors: Floats, coded: Collection[int], mixed: bool) -> None:
        self._numbers = [column for column in range(donors.shape[1]) if column not in coded]
        levels = [(c, v) for c in coded for v in np.unique(donors[:, c]) if not np.isnan(v)]
        self._coded, self._levels = [c for c, _ in levels], np.array([v for _, v in levels])
        numbers = donors[:, self._numbers]
        self._low = np.nan_to_num(np.fmin.reduce(numbers))
        ranges = np.nan_to_num(np.fmax.reduce(numbers) - self._low)
        self._unit = np.where(ranges > 0, ranges, 1.0) if mixed else safe_unit(np.append(ranges, 0))
        points, has = self._points(donors)
        self._terms = np.hstack([has, -2 * points, points**2]).T.copy()
        self._has = has.T.copy()

    def _points(self, rows: Floats) -> tuple[Floats, Floats]:
        """With 0 in the gaps, and 1 for what they have. Two categories are 1 apart."""
        kinds = rows[:, self._coded]
        marks = np.where(np.isnan(kinds), np.nan, (kinds == self._levels) * 0.5**0.5)
        points = np.hstack([(rows[:, self._numbers] - self._low) / self._unit, marks])
        has = ~np.isnan(points)
        return np.where(has, points, 0.0), has.astype(float)

    def distances(self, rows: Floats) -> Floats:
        points, has = self._points(rows)
        squares, shared = np.hstack([points**2, points, has]) @ self._terms, has @ self._has
        # A donor that has little in common with a row is near it only by chance.
        is_comparable = shared >= shared.max(axis=1, keepdims=True) * 0.75
        return np.divide(
            squares, shared + 1e-9, out=np.full_like(squares, np.inf), where=is_comparable
        )


def _nearest(distances: Floats, offers: Floats, neighbours: int) -> Floats:
    """(takers, neighbours). In a small table a group has few rows, so fewer are asked."""
    neighbours = min(neighbours, len(offers) // 20 * 2 + 1)
    if neighbours == 1:
        return offers[distances.argmin(axis=1)][:, None]
    return offers[np.argpartition(distances, neighbours - 1, axis=1)[:, :neighbours]]


def _typical(offered: Floats, is_category: bool) -> Floats:
    """Each row's commonest category, or its median."""
    if is_category:
        votes = (offered[:, :, None] == offered[:, None, :]).sum(axis=2)
        return offered[np.arange(len(offered)), votes.argmax(axis=1)]
    return np.sort(offered, axis=1)[:, offered.shape[1] // 2]
