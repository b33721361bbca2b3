"""Which columns get a share for each level, in place of a bell."""

from typing import NamedTuple

import numpy as np

from engine.data.arrays import Floats
from engine.data.dataset import Dataset
from engine.wording import number

# More different numbers than this are no codes.
_MOST_CODES = 20
_GLANCE = 100


class Levels(NamedTuple):
    values: Floats
    """Ascending, in the space clustered."""
    names: tuple[str, ...]


def levels_of(data: Dataset, values: Floats) -> dict[int, Levels]:
    """Categories; yes or no, as 0 and 1 or 1 and 2; and under Hamming distance any codes.

    `values` are the data's, with NaN in the gaps.
    """
    found, most = {}, _MOST_CODES if data.metric == "hamming" else 2
    first_rows = np.sort(values[:_GLANCE], axis=0)
    may_be_codes = ((first_rows[1:] > first_rows[:-1]).sum(axis=0) < most).tolist()
    for place, column in enumerate(values.T):
        if names := data.levels.get(place):
            found[place] = Levels(np.arange(len(names), dtype=np.float64), names)
        elif may_be_codes[place] and 1 < len(own := np.unique(column[~np.isnan(column)])) <= most:
            codes = data.scaling.undo_column(own, place)
            if data.metric == "hamming" or [round(c, 9) for c in codes.tolist()] in (
                [0, 1],
                [1, 2],
            ):
                found[place] = Levels(own, tuple(number(code, 6) for code in codes.tolist()))
    return found
