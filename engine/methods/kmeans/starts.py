"""Where the centres begin."""

import math
from typing import Any

import numpy as np

from engine.arrays import Floats, squared_lengths
from engine.errors import SettingError

Centers = tuple[tuple[float, ...], ...]


def random_points(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    """k data points, all different."""
    chosen: dict[bytes, int] = {}
    for row in rng.permutation(len(points)):
        chosen.setdefault((points[row] + 0.0).tobytes(), row)
        if len(chosen) == k:
            break
    return points[list(chosen.values())]


def spread_out_points(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++: draw a few points, far ones more often, and keep the most useful."""
    rows = [int(rng.integers(len(points)))]
    errors = squared_lengths(points - points[rows[0]])
    for _ in range(k - 1):
        running = errors.cumsum()
        draws = running.searchsorted(rng.random(2 + int(math.log(k))) * running[-1], "right")
        draws = np.minimum(draws, len(points) - 1)
        outcomes = [np.minimum(errors, squared_lengths(points - points[row])) for row in draws]
        best = int(np.argmin([outcome.sum() for outcome in outcomes]))
        rows.append(int(draws[best]))
        errors = outcomes[best]
    return points[rows]


def parse_centers(value: Any) -> Centers:
    """Centres from an array, or from text such as "1,2;3,4"."""
    rows = [row.split(",") for row in value.split(";")] if isinstance(value, str) else value
    try:
        centers = np.asarray(rows, dtype=np.float64)
    except (TypeError, ValueError):
        centers = np.empty(0)
    if centers.ndim not in (1, 2) or not centers.size or not np.isfinite(centers).all():
        raise SettingError(
            "init", "init must be kmeans++, random, or centres as finite numbers, like '1,2;3,4'."
        )
    return tuple(map(tuple, centers.reshape(len(centers), -1).tolist()))
