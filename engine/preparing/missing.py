"""Missing values: the codes that stand for them, and what is done with their rows."""

from collections.abc import Collection

import numpy as np

from engine.data.arrays import Flags, Floats, Ints
from engine.errors import DataError, SettingError
from engine.preparing.options import NONE
from engine.wording import count

_NINES = [10.0**digits - 1 for digits in range(2, 10)]
_CODES = [*_NINES, *(-code for code in _NINES), -9, -99.9, -99.99, 999.9, -999.9, -999.25]
# Surveys tell refusals from "don't know" with these. They are codes only beside a short scale.
_REFUSALS = [66, 77, 88, 97, 98, 777, 888, 997, 998, 8888, 9998]
_SUSPECTS = np.array([*_CODES, *_REFUSALS, *(-code for code in _REFUSALS), -1, -7, -8])
_LONGEST_SCALE = 12
FEWEST_RESPONDENTS = 20
FEWEST_TO_JUDGE = 10
"""Fewer values do not show their column's range: among 1, 2 and 3, a 99 may be the other group."""
# A code lies this many times the other values' range beyond them: 99 is an age, 999 is not.
_FAR = 2


def chosen_codes(typed: tuple[str, ...]) -> tuple[float, ...] | None:
    if not typed:
        return None
    try:
        return tuple(float(code) for code in typed if code.lower() != NONE)
    except ValueError:
        raise SettingError(
            "missing_codes", f"missing_codes must be numbers or none, not {','.join(typed)}."
        ) from None


def find_codes(values: Floats, chosen: tuple[float, ...] | None) -> dict[float, int]:
    """How often each code occurs: those chosen, or else the usual ones far from the rest."""
    codes = _far_codes(values) if chosen is None else chosen
    return {code: times for code in codes if (times := int(np.count_nonzero(values == code)))}


def _far_codes(values: Floats) -> list[float]:
    if not np.isin([np.fmin.reduce(values), np.fmax.reduce(values)], _SUSPECTS).any():
        return []
    is_usual = np.isin(values, _SUSPECTS)
    suspects, rest = np.unique(values[is_usual]), values[~is_usual & ~np.isnan(values)]
    if not len(rest) or (rest[:100] % 100 == 99).all():  # Among prices like 499, so is 999.
        return []
    low, high = float(rest.min()), float(rest.max())
    is_scale = high - low <= _LONGEST_SCALE and len(rest) >= FEWEST_RESPONDENTS
    is_whole = bool((np.rint(rest) == rest).all())
    is_scale = is_scale and abs(high) <= _LONGEST_SCALE and is_whole

    def is_code(value: float) -> bool:
        if len(rest) < FEWEST_TO_JUDGE:
            return value in _CODES and value <= -99 and low >= 0
        if value in (-1, -9) and is_whole and _LONGEST_SCALE < low < high < 10 * low:
            return True  # Such as ages.
        if value == -1 or (value not in _CODES and not is_scale):
            return False
        if value < 0 <= low:  # Nothing else in the column is negative.
            return value <= -99 or low - value > high - low
        is_far = max(low - value, value - high) > _FAR * (high - low)
        return (low < high or is_scale) and (is_far or 0 < 10 * value < low)

    return [value for value in suspects.tolist() if is_code(value)]


def rows_to_keep(gaps: Ints, columns: int, policy: str) -> tuple[Flags, tuple[str, ...]]:
    """From each row's number of missing values: which rows stay, and a note on the others."""
    kept = gaps == 0 if policy == "drop" else 2 * gaps <= columns
    lacking = "some" if policy == "drop" else "more than half"
    if not kept.any():
        raise DataError(
            f"No row is left: every row lacks {lacking} of the columns to cluster on. "
            "Set the emptiest columns aside with --ignore."
        )
    if kept.all():
        return kept, ()
    why = "with a missing value" if policy == "drop" else f"lacking {lacking} of the values"
    return kept, (f"Left out {count(len(kept) - int(kept.sum()), 'row')} {why}.",)


def fill(values: Floats, gaps: Flags, by_commonest: Collection[int]) -> str:
    """Fill the gaps of (n, d) values in place. Returns a note."""
    ways = {}
    for place in np.flatnonzero(gaps.any(axis=0)).tolist():
        column, empty = values[:, place], gaps[:, place]
        known = column[~empty] if not empty.all() else np.zeros(1)
        if place in by_commonest:
            distinct, times = np.unique(known, return_counts=True)
            column[empty], ways["commonest value"] = distinct[times.argmax()], True
        else:
            # The mean favours no cluster; the median of two groups lies within one of them.
            column[empty], ways["mean"] = known[0] + (known - known[0]).mean(), True
    cells, rows = int(gaps.sum()), int(gaps.any(axis=1).sum())
    return (
        f"Filled in {count(cells, 'missing value')} in {count(rows, 'row')} with "
        f"the column's {' or '.join(ways)}. To leave such rows out, give --missing drop."
    )
