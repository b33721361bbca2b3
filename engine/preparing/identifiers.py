"""Numbers that measure nothing: IDs, row numbers, codes for places, and dates."""

from collections.abc import Sequence

import numpy as np

from engine.data.arrays import Floats
from engine.preparing import name_hints as hints
from engine.preparing.content import Content

# In a shorter table, any pattern in the values is as likely to be chance.
_FEWEST_ROWS = 10
# A float holds no more digits exactly, and no measurement has more.
_EXACT_DIGITS = 15
# Shorter whole numbers are often measurements, such as incomes. Longer ones seldom are.
_SHORT_ID_DIGITS, _LONG_ID_DIGITS = 6, 9
# Where chance would give this many equal pairs, a measurement has none once in 50 times.
_EXPECTED_TIES = 4
# Chance exceeds these, over the root of the row count, about once in 100 and 15,000 times.
_UNEVEN, _RELATED = 1.63, 4.0
# With fewer rows, a bell curve passes for an even spread: over all numbers of its length, and
# between its own ends.
_FEWEST_FOR_LENGTH, _FEWEST_FOR_ENDS = 20, 200
# The years 2005 to 2039, in seconds since 1970.
_CLOCK = (1.1e9, 2.2e9)
# Of the widest table, no more rows stay split while one column after another is judged.
_CELLS_JUDGED = 25
_ROWS_JUDGED = 2000


def is_timestamp(content: Content) -> bool:
    """Whether the numbers are a computer's clock, or days like 20240331."""
    low, high = content.ends
    if content.present < _FEWEST_ROWS or low == high or hints.names_quantity(content.column.name):
        return False
    if content.whole and low > 1900_00_00 and high < 2100_00_00:
        month, day = np.divmod(content.known % 10_000, 100)
        return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
    ticks = (1, 1e3, 1e6, 1e9)
    is_clock = any(_CLOCK[0] < low / tick and high / tick < _CLOCK[1] for tick in ticks)
    return is_clock and high < 1.25 * low


def is_typed_as_code(content: Content) -> bool:
    """Whether the digits are too many for a number, or are padded with zeros to one length."""
    if not content.whole or content.ends[0] < 0:
        return False
    typed = content.column.cells(np.arange(min(len(content.values), _CELLS_JUDGED)))
    cells = [digits for cell in typed if (digits := cell.strip()).isdigit()]
    if content.ends[0] >= 10**_EXACT_DIGITS:
        return bool(cells)
    is_padded = len(set(map(len, cells))) == 1 and any(cell[0] == "0" for cell in cells)
    # Answers are sometimes typed as 01 to 10.
    return is_padded and (len(cells[0]) > 3 or (len(cells[0]) > 1 and content.all_differ))


def is_row_number(content: Content, place: int) -> bool:
    column, (low, high), rows = content.column, content.ends, content.present
    if place == 0 and column.heading is not None and hints.names_nothing(column.heading):
        # Tables that were stacked count from the start again.
        return content.all_differ or (low <= 1 and content.distinct >= _FEWEST_ROWS)
    if rows < max(_FEWEST_ROWS, len(content.values) / 2) or column.name.lower() in ("y", "z"):
        return False
    if content.all_differ and high - low + 1 == content.distinct:
        return low <= 1 or (place == 0 and low > 100 and (low % 100 == 1 or low > 9999))
    # R's read.csv calls a blank first heading X.
    is_quantity = column.name != "X" and hints.names_quantity(column.name)
    if place > 0 or content.distinct < rows or is_quantity:
        return False
    # Rows may have been deleted or shuffled since they were numbered. Even steps are a design.
    steps = np.diff(np.sort(content.known))
    is_untied = rows**2 / (2 * (high - low + 1)) > _EXPECTED_TIES
    return is_untied and low <= max(2, high / 10) and steps.min() == 1


def is_drawn_number(content: Content, others: Sequence[Content]) -> bool:
    """Whether it looks handed out and not measured, beside `others` that are clustered on.

    Being unique or sorted is not enough. The numbers must be long, of one length, not round and
    out of scale with the others; then close together, or else unrelated to the others and either
    very long or evenly spread.
    """
    (low, high), rows = content.ends, content.present
    if not content.whole or rows < _FEWEST_ROWS or low <= 0 or high < 10 ** (_SHORT_ID_DIGITS - 1):
        return False
    if hints.names_quantity(content.column.name) or not content.all_differ:
        return False
    digits, known = len(f"{high:.0f}"), content.known
    # A tenth of random digits start with a zero, which a spreadsheet drops.
    if (known >= 10.0 ** (digits - 1)).mean() < 0.8 or (known % 10 == 0).mean() > 0.5:
        return False
    small = [other for other in others if max(map(abs, other.ends)) < high / 100]
    if 2 * len(small) <= len(others):
        return False
    if high < 1.01 * low:
        return True
    if any(_are_related(content.values, other.values) for other in others if other is not content):
        return False
    spans = (
        [(0.0, 10.0**digits), (10.0 ** (digits - 1), 10.0**digits)]
        if rows >= _FEWEST_FOR_LENGTH
        else []
    )
    spans += [(low, high)] if rows >= _FEWEST_FOR_ENDS else []
    sample = np.sort(known[:: rows // _ROWS_JUDGED + 1])
    return digits >= _LONG_ID_DIGITS or any(_is_even(sample, *span) for span in spans)


def _is_even(ordered: Floats, low: float, high: float) -> bool:
    """The Kolmogorov-Smirnov test for a uniform spread between these ends."""
    gaps = (ordered - low) / (high - low) - np.linspace(0, 1, len(ordered))
    return bool(abs(gaps).max() < _UNEVEN / len(ordered) ** 0.5)


@np.errstate(all="ignore")
def _are_related(first: Floats, second: Floats) -> bool:
    both = np.flatnonzero(~np.isnan(first + second))
    both = both[:: len(both) // _ROWS_JUDGED + 1]
    if len(both) < _FEWEST_ROWS:
        return False
    fisher_z = np.arctanh(min(abs(np.corrcoef(first[both], second[both])[0, 1]), 1))
    return bool(fisher_z > _RELATED / (len(both) - 3) ** 0.5)
