"""The starting centres: random points, or k-means++ (Arthur and Vassilvitskii, 2007)."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from engine.data.arrays import Floats, finite_rows
from engine.errors import DataError, SettingError
from engine.methods.kmeans.assignment import PointSet

Centers = tuple[tuple[float, ...], ...]

STARTS = ("kmeans++", "random")

# Candidates are judged on a sample of this many points, plus so many for each centre. Measured on
# benchmark sets, that starts as well as judging them on every point.
_SAMPLED = 64
_SAMPLED_PER_CENTER = 12
_MOST_SAMPLED = 4000


def random_points(points: PointSet, k: int, rng: np.random.Generator) -> Floats:
    """k data points, all different."""
    chosen: dict[bytes, int] = {}
    order = rng.permutation(points.rows)
    for block in points.blocks(points.rows, 8):
        for row in order[block]:
            chosen.setdefault((points.values[row] + 0.0).tobytes(), row)
            if len(chosen) == k:
                return points.values[list(chosen.values())]
    # Dividing by the unit of far larger points has made some equal.
    return points.values[order[:k]]


def kmeans_plus_plus(
    points: PointSet, k: int, runs: int, rng: np.random.Generator, advance: Callable[[float], None]
) -> Floats:
    """(runs, k, d) by greedy k-means++: draw a few points, far ones more often; keep the best."""
    draws, each = 2 + int(math.log(k)), np.arange(runs)
    sampled = min(_SAMPLED + _SAMPLED_PER_CENTER * k, _MOST_SAMPLED, points.rows)
    shares = np.empty((runs, draws + sampled))
    shares[:, draws:] = (np.arange(sampled) + rng.random((runs, 1))) / sampled
    rows, errors = [rng.integers(points.rows, size=runs)], np.full((runs, points.rows), np.inf)
    for _ in range(k - 1):
        advance(len(rows) / k)
        newest = points.values[rows[-1]]
        if runs > 1:
            np.minimum(errors, abs(points.rough_distances_from(newest)), out=errors)
        else:
            for block in points.blocks(points.rows, points.width):
                own = errors[:, block]
                np.minimum(own, points.distances_from(newest, block), out=own)
        shares[:, :draws] = rng.random((runs, draws))
        totals = zip(errors.cumsum(axis=1), shares, strict=True)
        drawn = np.array([up[:-1].searchsorted(own * up[-1], "right") for up, own in totals])
        values = points.values.take(drawn, axis=0).mT.copy()
        offsets = values[..., :draws, None] - values[..., None, draws:]
        # The sample is drawn in proportion to the errors, so each is divided by its old error.
        before = errors[each[:, None], drawn[:, draws:]][:, None] + math.ulp(0)
        after = np.minimum(np.einsum("rdij,rdij->rij", offsets, offsets), before)
        rows.append(drawn[each, np.add.reduce(after / before, axis=2).argmin(axis=1)])
    return points.values[np.transpose(rows)]


def parse_centers(value: Any) -> Centers:
    """Centres from an array, or from text such as "1,2;3,4"."""
    rows = [row.split(",") for row in value.split(";")] if isinstance(value, str) else value
    try:
        return tuple(map(tuple, finite_rows(rows).tolist()))
    except DataError:
        raise SettingError(
            "init", "init must be kmeans++, random, or centres as finite numbers, like '1,2;3,4'."
        ) from None
