"""Rows with gaps, where columns vary together: what a row has tells of what it lacks.

The terms of a row hold 0 in each gap. These are the exact corrections, for all rows at once: each
needs only the part of the inverse covariance that belongs to the row's gaps.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.data.arrays import Flags, Floats, Ints

# Up to this size, eliminating in all matrices at once beats a library call for each.
_SMALL = 6


class _EqualGaps(NamedTuple):
    """The r rows that have m gaps, in u different patterns."""

    rows: slice
    patterns: Ints
    """(u, m) columns."""
    pattern_of: Ints
    """(r,) ascending."""
    firsts: Ints
    """(u,) where each pattern's rows begin."""


class Guesses(NamedTuple):
    """What each cluster expects in the gaps."""

    logs: Floats
    """(k, r) to add to the log-densities."""
    values: Floats
    """(k, c, r); 0 where there is no gap."""
    covariances: list[Floats]
    """(k or 1, u, m, m) for each number of gaps: the doubt that remains."""


def like_gaps_together(gaps: Flags) -> Ints:
    """(c, n) -> the rows, by their number of gaps and then by where those are."""
    return np.lexsort(np.vstack([np.packbits(gaps, axis=0), gaps.sum(axis=0)]))


class GapPatterns:
    def __init__(self, numbers: Floats, gaps: Flags) -> None:
        """Both are (c, n), with like gaps together."""
        amounts = gaps.sum(axis=0)
        self.rows = slice(int(np.count_nonzero(amounts == 0)), None)
        self._numbers, self._groups = np.ascontiguousarray(numbers[:, self.rows]), []
        for amount, start, size in zip(
            *np.unique(amounts[self.rows], return_index=True, return_counts=True), strict=True
        ):
            rows = slice(start, start + size)
            columns = np.nonzero(gaps.T[self.rows][rows])[1].reshape(size, amount)
            is_new = np.append(True, (columns[1:] != columns[:-1]).any(axis=1))
            group = _EqualGaps(rows, columns[is_new], is_new.cumsum() - 1, np.flatnonzero(is_new))
            self._groups.append(group)

    def guesses(self, precisions: Floats, pulls: Floats) -> Guesses:
        """From (k or 1, c, c) inverse covariances, and (k, c) their products with the means."""
        slopes = pulls[:, :, None] - precisions @ self._numbers
        logs, values = np.empty_like(slopes[:, 0]), np.zeros_like(slopes)
        covariances = []
        for rows, patterns, pattern_of, _ in self._groups:
            part = precisions[:, patterns[:, :, None], patterns[:, None, :]]
            covariance, log_determinants = _inverted(part)
            cells = patterns[pattern_of], np.arange(rows.start, rows.stop)[:, None]
            slope = slopes[:, *cells]
            values[:, *cells] = guess = np.einsum("...ij,...j", covariance[:, pattern_of], slope)
            constants = patterns.shape[1] * math.log(2 * math.pi) - log_determinants
            logs[:, rows] = ((guess * slope).sum(axis=2) + constants[:, pattern_of]) / 2
            covariances.append(covariance)
        return Guesses(logs, values, covariances)

    def sums(self, guesses: Guesses, memberships: Floats) -> tuple[Floats, Floats]:
        """What the gaps add to the sums of numbers, (k, c), and of products, (k or 1, c, c)."""
        k, columns = len(guesses.covariances[0]), len(self._numbers)
        own = memberships[:, self.rows]
        weighted = guesses.values * own[:, None]
        half = weighted @ (self._numbers + guesses.values / 2).transpose(0, 2, 1)
        if k == 1:
            half, own = half.sum(axis=0, keepdims=True), own.sum(axis=0, keepdims=True)
        products = half + half.transpose(0, 2, 1)
        clusters = np.arange(k)[:, None, None, None] * columns**2
        for group, covariance in zip(self._groups, guesses.covariances, strict=True):
            sizes = np.add.reduceat(own[:, group.rows], group.firsts, axis=1)
            cells = clusters + group.patterns[:, :, None] * columns + group.patterns[:, None, :]
            doubts = covariance * sizes[:, :, None, None]
            added = np.bincount(cells.ravel(), doubts.ravel(), products.size)
            products += added.reshape(products.shape)
        return weighted.sum(axis=2), products


def _inverted(matrices: Floats) -> tuple[Floats, Floats]:
    """(k, u, m, m) positive definite -> their inverses and log-determinants."""
    if matrices.shape[-1] > _SMALL:
        return np.asarray(np.linalg.inv(matrices), np.float64), np.linalg.slogdet(matrices)[1]
    cells, logs = matrices.transpose(2, 3, 0, 1).copy(), np.zeros(matrices.shape[:2])
    for place in range(len(cells)):  # Gauss-Jordan, in place.
        column = cells[:, place].copy()
        cells[:, place], cells[place, place] = 0, 1
        row = cells[place] / column[place]
        cells -= column[:, None] * row
        cells[place] = row
        logs += np.log(column[place])
    return cells.transpose(2, 3, 0, 1), logs
