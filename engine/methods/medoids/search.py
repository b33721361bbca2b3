"""The best medoids of several starts; on large data, from a sample."""

from typing import NamedTuple

import numpy as np

from engine.data.arrays import Floats, Ints, sample_rows
from engine.data.distances import Space
from engine.errors import SettingError
from engine.methods.medoids.rough import RoughDistances
from engine.methods.medoids.swaps import Medoids
from engine.progress import Progress
from engine.wording import count

EXACT_ROWS = 5000
"""Up to here every swap is priced, from distances that take 100 MB."""

# The starts go through about this many pairs of rows in all.
_RESTARTED_PAIRS = 40_000_000
_FEWEST_STARTS, _MOST_STARTS = 2, 20
# After the sample, each round prices about this many pairs: some rows, each against all.
_POLISHED_PAIRS = 20_000_000
_POLISHING_ROUNDS = 3


class Search(NamedTuple):
    best: Medoids
    starts: int
    sampled: bool


def find_medoids(space: Space, k: int, seed: int, progress: Progress) -> Search:
    task, done = "measuring distances", 0.0

    def tick() -> None:
        progress(task, done)

    tick()
    rng, points = np.random.default_rng(seed), space.points
    rows = sample_rows(len(points), EXACT_ROWS, seed)
    if sampled := len(rows) < len(points):  # A sample alone could miss a small, distant group.
        rows = np.union1d(rows[k:], _spread_out(space, points, k, rng, progress))
    some = points[rows]
    rough = RoughDistances(space, some)
    rough.keep_all(lambda fraction: progress(task, fraction))
    starts = int(np.clip(_RESTARTED_PAIRS // len(rows) ** 2, _FEWEST_STARTS, _MOST_STARTS))
    best = None
    for start in range(starts):
        task, done = f"start {start + 1} of {starts}", start / starts
        run = Medoids(space, some, _spread_out(space, some, k, rng, lambda *_: tick()), tick)
        run.improve(rough, rng.permutation(len(rows)))
        if best is None or run.total < best.total * (1 - 1e-9):
            best = run
    assert best
    if sampled:
        task, done = "trying the medoids on all rows", 0
        rough, best = RoughDistances(space, points), Medoids(space, points, rows[best.rows], tick)
        for turn in range(_POLISHING_ROUNDS):
            done, swaps = turn / _POLISHING_ROUNDS, len(best.swaps)
            best.improve(rough, _promising(best, rng), most_passes=1)
            if len(best.swaps) == swaps:
                break
    return Search(best, starts, sampled)


def _spread_out(
    space: Space, points: Floats, k: int, rng: np.random.Generator, progress: Progress
) -> Ints:
    """k rows, each drawn by its distance from those before it."""
    rows, distances = [int(rng.integers(len(points)))], np.full(len(points), np.inf)
    while len(rows) < k:
        progress("choosing a start", len(rows) / k)
        np.minimum(distances, space.between(points[rows[-1], None], points)[0], out=distances)
        if not distances.any():
            raise SettingError(
                "k",
                f"k is {k}, but by this distance the data has only "
                f"{count(len(rows), 'distinct point')}. Choose k of at most {len(rows)}.",
            )
        rows.append(int(_drawn(distances, 1, rng)[0]))
    return np.array(rows)


def _drawn(weights: Floats, amount: int, rng: np.random.Generator) -> Ints:
    running = weights.cumsum()
    return running.searchsorted((1 - rng.random(amount)) * running[-1])


def _promising(medoids: Medoids, rng: np.random.Generator) -> Ints:
    """Rows worth pricing against all rows: each medoid's neighbours, and a few badly served."""
    labels, distances, k = medoids.labels, medoids.distances, len(medoids.rows)
    each = max(_POLISHED_PAIRS // len(labels) // k, 2)
    chosen = [_drawn(distances, k * each // 8, rng)]
    order = labels.astype(np.int16).argsort(stable=True)
    for members in np.split(order, np.bincount(labels).cumsum()[:-1]):
        others = members[distances[members] > 0]
        is_few = len(others) <= each
        chosen.append(others if is_few else others[distances[others].argpartition(each)[:each]])
    return rng.permutation(np.unique(np.concatenate(chosen)))
