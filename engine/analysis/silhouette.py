"""The silhouette: how much nearer each point is to its own cluster than to the next."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, safe_unit, sample_rows, squared_lengths
from engine.dataset import Dataset
from engine.methods.base import Result
from engine.progress import Progress, unwatched

EXACT_ROWS = 20_000
SAMPLED_ROWS = 5_000
_BLOCK = 64


@dataclass(frozen=True, eq=False)
class Silhouettes:
    rows: Ints
    """(m,) the rows that were scored: all but the outliers, or a sample of them."""
    scores: Floats
    """(m,) from -1 to 1."""
    sampled: bool

    @property
    def mean(self) -> float:
        return float(self.scores.mean())


def silhouettes(
    data: Dataset, result: Result, progress: Progress = unwatched
) -> Silhouettes | None:
    """None with fewer than two clusters. A point alone in its cluster scores 0."""
    rows = np.flatnonzero(result.labels >= 0)
    if sampled := len(rows) > EXACT_ROWS:
        rows = rows[sample_rows(len(rows), SAMPLED_ROWS)]
    rows = rows[np.argsort(result.labels[rows], kind="stable")]
    _, starts, labels, sizes = np.unique(
        result.labels[rows], return_index=True, return_inverse=True, return_counts=True
    )
    if len(sizes) < 2:
        return None
    points = data.values[rows] / safe_unit(data.values)
    points -= points.mean(axis=0)
    lengths = squared_lengths(points)
    scores = np.zeros(len(rows))
    for start in range(0, len(rows), _BLOCK):
        progress("silhouette", start / len(rows))
        block = slice(start, start + _BLOCK)
        squares = lengths[block, None] + lengths - 2 * points[block] @ points.T
        totals = np.add.reduceat(np.sqrt(np.maximum(squares, 0)), starts, axis=1)
        own = np.arange(len(totals)), labels[block]
        inside = totals[own] / np.maximum(sizes[own[1]] - 1, 1)
        totals[own] = np.inf
        outside = (totals / sizes).min(axis=1)
        larger = np.maximum(inside, outside)
        np.divide(
            outside - inside, larger, out=scores[block], where=(larger > 0) & (sizes[own[1]] > 1)
        )
    order = np.argsort(rows)
    return Silhouettes(rows[order], scores[order], sampled)
