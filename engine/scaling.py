"""Putting columns on a common scale, and getting back to the file's units."""

from dataclasses import dataclass, field

import numpy as np

from engine.arrays import Floats, safe_unit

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
    units = [safe_unit(column) for column in values.T]
    return np.array(
        [((c - c[0]) / unit).std() * unit for c, unit in zip(values.T, units, strict=True)]
    )


def spread_ratio(values: Floats) -> float:
    """The widest column's deviation over the lower-quartile column's, constants aside."""
    spreads = deviations(values)
    spreads = spreads[spreads > 0]
    if not len(spreads):
        return 1.0
    return float(spreads.max() / np.quantile(spreads, 0.25, method="lower"))


def fit_scaling(values: Floats, kind: str) -> Scaling:
    """The scaling of one of `SCALES` for these (n, d) values."""
    if kind == "auto":
        kind = "zscore" if spread_ratio(values) > UNLIKE_SPREAD else "none"
    if kind == "none":
        return Scaling()
    if kind == "zscore":
        offset, unit = values.mean(axis=0), deviations(values)
    else:
        offset, unit = values.min(axis=0), np.ptp(values, axis=0)
    return Scaling(kind, offset, np.where(unit > 0, unit, 1.0))
