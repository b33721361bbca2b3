"""How narrow a cluster may be. Without a floor, one on a repeated value fits endlessly well."""

import math

import numpy as np

from engine.data.arrays import Floats

# Where no value repeats, this much of the step still keeps sums of columns from being singular.
_LEAST_REPEATED = 0.05
# A value is a heap in so far as it has over this many times the rows of the values beside it.
# Chance seldom does that, and 0.2 among iris's petal widths barely does.
_HEAP = 3
# In deviations of a normal distribution. Unlike a deviation, quartiles ignore a wild value.
_QUARTILES_APART = 1.35
# A variance under this share of the squared range would drown in the rounding of the products.
_ROUNDING = 1e-12
_TINY = 1e-200


def least_variance(column: Floats) -> float:
    """For sorted values: that of a bell whose deviation is half the width that a value stands for.

    That width is the step between values, as far as they repeat. A heap, such as 0 among amounts,
    stands for the width that its rows would take up at the top of the whole column's bell.
    """
    (edges,) = np.concatenate(([True], column[1:] != column[:-1], [True])).nonzero()
    values, shares = column[edges[:-1]], (edges[1:] - edges[:-1]) / len(column)
    if len(values) == 1:  # Too fine to tell apart beside another column's numbers.
        return _TINY
    middle, quarter = len(values) // 2 - 1, len(values) // 4
    repeated = max(1 - len(values) / len(column), _LEAST_REPEATED)
    step = np.partition(values[1:] - values[:-1], middle)[middle] * repeated
    padded = np.concatenate(([0], shares, [0]))
    if (heap := (shares - _HEAP * np.maximum(padded[:-2], padded[2:])).max()) > 0:
        deviation = min(column.std(), (values[-1 - quarter] - values[quarter]) / _QUARTILES_APART)
        step = max(step, heap * deviation * math.sqrt(2 * math.pi))
    return float(max(step * step / 4, _ROUNDING * (values[-1] - values[0]) ** 2, _TINY))
