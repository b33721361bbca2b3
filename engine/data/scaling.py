"""Putting columns on a common scale, and getting back to the file's units."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.data.arrays import Floats, safe_unit
from engine.wording import number

SCALES = ("auto", "none", "zscore", "range")
SCALE_WORDS = {"none": "unscaled", "zscore": "z-scored", "range": "scaled to 0-1"}

# The widest column's deviation over the lower-quartile column's is 4.1 for iris and 3.5 for
# digits, which cluster best unscaled, and over 400 for wine and penguins, which do not.
UNLIKE_SPREAD = 6.0


@dataclass(frozen=True, eq=False)
class Scaling:
    """scaled = (original - offset) / unit, column by column."""

    kind: str = "none"
    offset: Floats = field(default_factory=lambda: np.zeros(1))
    unit: Floats = field(default_factory=lambda: np.ones(1))

    def apply(self, original: Floats) -> Floats:
        return original if self.kind == "none" else (original - self.offset) / self.unit

    def undo(self, scaled: Floats) -> Floats:
        return scaled if self.kind == "none" else scaled * self.unit + self.offset

    def undo_column(self, scaled: Floats, column: int) -> Floats:
        return scaled if self.kind == "none" else scaled * self.unit[column] + self.offset[column]


def deviations(values: Floats) -> Floats:
    """(n, d) -> (d,) population deviations; exactly 0 for a constant column."""
    return np.array([_deviation(column.astype(float)) for column in values.T])


def _deviation(column: Floats) -> float:
    """Overwrites the column."""
    unit = safe_unit(column)
    column /= unit
    column -= column[0]
    column -= column.mean()
    return float(np.sqrt(np.square(column, out=column).mean()) * unit)


def spread_ratio(values: Floats) -> float:
    """The widest column's deviation over the lower-quartile column's, constants aside."""
    spreads = deviations(values)
    spreads = spreads[spreads > 0]
    if not len(spreads):
        return 1.0
    return float(spreads.max()) / float(np.quantile(spreads, 0.25, method="lower"))


def fit_scaling(values: Floats, kind: str, coded: Sequence[int] = ()) -> Scaling:
    """The scaling of one of `SCALES` for these (n, d) values. `coded` columns stay as they are."""
    if kind == "auto":
        kind = "zscore" if spread_ratio(values) > UNLIKE_SPREAD else "none"
    if kind == "none" or len(coded) == values.shape[1]:
        return Scaling()
    if kind == "zscore":
        offset, unit = values.mean(axis=0), deviations(values)
    else:
        offset, unit = values.min(axis=0), np.ptp(values, axis=0)
    offset[list(coded)], unit[list(coded)] = 0, 1
    return Scaling(kind, offset, np.where(unit > 0, unit, 1.0))


def scaling_note(spreads: Floats, names: Sequence[str]) -> str:
    """Why `auto` z-scored columns with these (d,) deviations."""
    widest, narrow = int(spreads.argmax()), int(np.where(spreads > 0, spreads, np.inf).argmin())
    times = number(float(spreads[widest]) / float(spreads[narrow]), 2)
    return (
        f"Z-scored the columns, since {names[widest]} varies {times} times as much as "
        f"{names[narrow]}. To keep the units, give --scale none."
    )
