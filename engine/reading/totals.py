"""Closing rows of totals or averages, which are no data."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from engine.data.arrays import Floats
from engine.data.table import Column
from engine.errors import SettingError
from engine.reading.cells import folded

_SURE_WORDS = re.compile(
    r"((grand|overall|column) )?(totals?|sum|mean|averages?|avg)"
    r"|keskiarvo|yhteensä|summa|totalt|medelvärde|summe|gesamt|mittelwert|durchschnitt|moyenne"
)
# These are also names, so the numbers must agree.
_OTHER_WORDS = re.compile(
    r"median|sd|st\.? ?dev|std|standard deviation|min|minimum|max|maximum|n|count|all|ka|yht"
    r"|mediaani|keskihajonta"
)
_STATISTICS: tuple[Callable[..., Any], ...] = (
    *(np.sum, np.mean, np.median, np.std, np.min, np.max, len),
    partial(np.std, ddof=1),
)
_MOST_ROWS = 8
# In a shorter table, a row of data too easily equals the sums or the largest values.
_FEWEST_ROWS = 7
_COLUMNS_CHECKED = 30
# An unlabelled row is a summary if a row of data would match so well this rarely.
_BY_CHANCE = 1e-6
_BY_CHANCE_AFTER_GAP = 1e-2


def count_totals(columns: Sequence[Column], after_gap: bool, line: Callable[[int], int]) -> int:
    """How many of the last rows summarise the others. `line` gives a row's line in the file."""
    rows = len(columns[0].numbers)
    labels: list[str] = []
    while len(labels) < min(_MOST_ROWS, rows - 2):
        if not (label := _label(columns, rows - 1 - len(labels))):
            break
        labels.insert(0, label)
    if rows < _FEWEST_ROWS and not after_gap and not any(map(_SURE_WORDS.fullmatch, labels)):
        return 0
    # A row of data that is named like a statistic may come just before the real ones.
    for first in range(rows - len(labels), rows):
        if all(_agrees(columns, row, first) for row in range(first, rows)):
            return rows - first
    if sure := [index for index, label in enumerate(labels) if _SURE_WORDS.fullmatch(label)]:
        if after_gap:
            return len(labels)
        raise SettingError(
            "totals",
            f'Line {line(rows - len(labels) + sure[-1]):,} is labelled "{labels[sure[-1]]}", but '
            "its numbers do not follow from the rows above. To leave it out, give --totals; "
            "to keep it as data, --no-totals.",
        )
    return int(rows > 3 and _chance(columns) < (_BY_CHANCE_AFTER_GAP if after_gap else _BY_CHANCE))


def _label(columns: Sequence[Column], row: int) -> str:
    """The row's word for a statistic, if no other row has it in that column."""
    for column in columns:
        if column.words and (code := column.words.codes[row]) >= 0:
            word = folded(column.words.texts[code]).rstrip(":")
            is_label = _SURE_WORDS.fullmatch(word) or _OTHER_WORDS.fullmatch(word)
            if is_label and np.count_nonzero(column.words.codes == code) == 1:
                return word
    return ""


def _compared(columns: Sequence[Column], row: int, end: int) -> list[tuple[float, float, Floats]]:
    """For each number in the row: itself, half of its last digit, and the numbers above `end`."""
    found = []
    for column in [c for c in columns if not np.isnan(c.numbers[row])][:_COLUMNS_CHECKED]:
        above = column.numbers[:end]
        above = above[~np.isnan(above)] if column.words else above
        decimals = re.search(r"[.,](\d+)\D*$", column.cells(np.array([row]))[0])
        value = float(column.numbers[row])
        if len(above) > 1:
            rounding = 0.51 * 10.0 ** -len(decimals[1] if decimals else "")
            found.append((value, max(rounding, abs(value) * 1e-9), above))
    return found


@np.errstate(all="ignore")
def _agrees(columns: Sequence[Column], row: int, end: int) -> bool:
    compared = _compared(columns, row, end)
    return any(
        4 * sum(abs(statistic(above) - value) <= slack for value, slack, above in compared)
        > 2 * len(compared)
        for statistic in _STATISTICS
    )


@np.errstate(all="ignore")
def _chance(columns: Sequence[Column]) -> float:
    """How likely a row of data is to be as near to the sums or the means as the last row is."""
    last = len(columns[0].numbers) - 1
    compared, chance, misses = _compared(columns, last, last), 1.0, 0
    for value, slack, above in compared:
        total = above.sum()
        if abs(total - value) <= slack and not above.min() <= value <= above.max():
            chance *= min(1, slack / max(abs(value), slack)) / len(above)
        elif abs(total / len(above) - value) > slack:
            misses += 1
        elif value not in above:  # The middle answer of a scale is near the mean, but is data.
            chance *= min(1, slack / max(above.std(), slack))
    return chance if 4 * misses <= len(compared) else 1.0
