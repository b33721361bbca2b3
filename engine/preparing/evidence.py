"""What the rules ask of a column's values: its shape, and whether it goes with another."""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.data.arrays import Floats, Ints, safe_unit, sample_rows

_ROWS_JUDGED = 2000
# Chance exceeds these, over the root of the row count, about once in 100 and 2,000 times.
_UNEVEN, _RELATED = 1.63, 3.5
_MOST_PARTS = 6
# In nats a row. An even spread gains 0 by being cut, and two normal groups this much once they are
# 4 deviations apart. Chance adds about `_LUCK` over the root of the row count.
_GROUPED, _LUCK = 0.1, 0.5


@lru_cache(maxsize=4)
def judged_rows(rows: int) -> Ints:
    return sample_rows(rows, _ROWS_JUDGED)


def standard_ranks(values: Floats) -> Floats:
    """Ranks with mean 0 and length 1; 0 in gaps. Unlike values, they are safe from slips."""
    ordered = np.sort(values[~np.isnan(values)])
    ranks = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    centred = np.where(np.isnan(values), 0.0, ranks - len(ordered))
    return centred / (np.linalg.norm(centred) or 1.0)


def rise_together(ranks: Floats, other_ranks: Floats) -> bool:
    """Whether one rises or falls with the other by more than chance (Spearman, Fisher's z)."""
    return abs(float(ranks @ other_ranks)) > math.tanh(_RELATED / max(len(ranks) - 3, 1) ** 0.5)


def go_together(codes: Ints, other_codes: Ints) -> bool:
    """Whether two categories, -1 in gaps, are associated by more than chance (the G test)."""
    both = (codes >= 0) & (other_codes >= 0)
    table = np.zeros((codes.max() + 2, other_codes.max() + 2))
    np.add.at(table, (codes[both], other_codes[both]), 1)
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    freedom = (
        int(np.count_nonzero(rows) - 1) * int(np.count_nonzero(columns) - 1) if both.any() else 0
    )
    seen = table > 0
    g = 2 * table[seen] @ np.log(table[seen] * both.sum() / np.outer(rows, columns)[seen])
    return bool(freedom and math.sqrt(2 * abs(g)) - math.sqrt(2 * freedom - 1) > _RELATED)


def is_even(ordered: Floats, low: float, high: float) -> bool:
    """The Kolmogorov-Smirnov test for a uniform spread between these ends."""
    gaps = (ordered - low) / (high - low) - np.linspace(0, 1, len(ordered))
    return bool(abs(gaps).max() < _UNEVEN / len(ordered) ** 0.5)


def skewness(values: Floats) -> float:
    scores = _z_scores(values)
    return float((scores * scores) @ scores / len(values))


def kurtosis(values: Floats) -> float:
    squares = _z_scores(values) ** 2
    return float(squares @ squares / len(values))


def _z_scores(values: Floats) -> Floats:
    scaled = values / safe_unit(values)
    return (scaled - scaled.mean()) / (scaled.std() or 1.0)


def blurred(ordered: Floats) -> Floats:
    """Spread over the step that they were rounded to, so that ties are no groups."""
    steps = np.diff(ordered)
    step = steps[steps > 0].min() if steps.any() else 0.0
    return np.sort(ordered + step * np.random.default_rng(0).uniform(-0.5, 0.5, len(ordered)))


class Parts(NamedTuple):
    """One column cut into the normal groups of equal spread that fit it best."""

    scatter: float
    """The deviation within the groups."""
    misfit: float
    """The negative log-likelihood of a row, but for a constant."""
    gain: float
    """How much less that is than for one group."""


def best_parts(ordered: Floats) -> Parts:
    """Cuts one at a time, each where it takes the most from the sum of squares."""
    unit, rows = safe_unit(ordered), len(ordered)
    centred = ordered / unit - (ordered / unit).mean()
    sums, within = np.append(0.0, centred.cumsum()), float(centred @ centred)
    if not within:
        return Parts(0.0, -math.inf, 0.0)
    edges, fits, least = [0, rows], [], 1e-12 * within
    for _ in range(min(_MOST_PARTS, max(rows // 5, 1))):
        shares = np.diff(edges) / rows
        scatter = math.sqrt(max(within, least) / rows) * unit
        price = (len(shares) - 1) * math.log(rows) / rows  # BIC's, for a mean and a share.
        fits.append((math.log(scatter) - float(shares @ np.log(shares)) + price, scatter))
        drop, cut = max(_best_cut(sums, first, end) for first, end in pairwise(edges))
        if not drop:
            break
        edges, within = sorted([*edges, cut]), within - drop
    misfit, scatter = min(fits)
    if fits[0][0] - misfit < _GROUPED + _LUCK / rows**0.5:
        return Parts(fits[0][1], misfit, 0.0)
    return Parts(scatter, misfit, fits[0][0] - misfit)


def _best_cut(sums: Floats, first: int, end: int) -> tuple[float, int]:
    size = end - first
    if size < 2:
        return 0.0, first
    left = np.arange(1, size)
    excess = sums[first + 1 : end] - sums[first] - left / size * (sums[end] - sums[first])
    drops = excess**2 * size / (left * (size - left))
    return float(drops.max()), first + 1 + int(drops.argmax())


def shows_groups(ordered: Floats) -> bool:
    return best_parts(blurred(ordered)).gain > 0
