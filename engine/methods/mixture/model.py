"""A fitted mixture, as plain arrays."""

from dataclasses import dataclass, replace
from typing import Self

from engine.data.arrays import Floats, Ints

TILTED = ("shared", "free")
"""The shapes in which columns vary together."""


@dataclass(frozen=True, eq=False)
class MixtureModel:
    """k clusters over c columns of numbers and q of categories. Constant columns are in neither."""

    shape: str
    weights: Floats
    """(k,) each cluster's share of the rows."""
    numeric: Ints
    """(c,) which columns of the data hold numbers."""
    origin: Floats
    """(c,) the means and covariances are those of `numbers / unit - origin`."""
    unit: float
    """1, unless the numbers are too large or too small to square."""
    means: Floats
    """(k, c)"""
    covariances: Floats
    """(k, c) variances if round or diagonal; (1, c, c) if shared; (k, c, c) if free."""
    categorical: Ints
    """(q,) which columns hold levels."""
    level_counts: Ints
    """(q,) how many levels each of those has."""
    level_values: Floats
    """(all levels,) the value that stands for each level, column after column."""
    shares: Floats
    """(k, all levels) each cluster's share of each level."""

    @property
    def parameters(self) -> int:
        """How many numbers were free to be fitted: what the BIC charges for."""
        k, columns = self.means.shape
        pairs = columns * (columns + 1) // 2
        spreads = {
            "round": k * min(columns, 1),
            "diagonal": k * columns,
            "shared": pairs,
            "free": k * pairs,
        }
        levels = self.shares.shape[1] - len(self.categorical)
        return k - 1 + k * (columns + levels) + spreads[self.shape]

    def of_clusters(self, clusters: Ints) -> Self:
        """With these clusters alone, in this order."""
        return replace(
            self,
            weights=self.weights[clusters] / self.weights[clusters].sum(),
            means=self.means[clusters],
            covariances=self.covariances if self.shape == "shared" else self.covariances[clusters],
            shares=self.shares[clusters],
        )
