"""The order in which clusters spread through their core points, as steps to watch."""

from collections.abc import Iterator

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.distances import BLOCK_CELLS, QuickDistances, Space, blocks
from engine.methods.base import Step
from engine.progress import Progress
from engine.wording import count

_WAVES = 12
# Following the links costs up to the square of this in distances: about 20 ms.
_MOST_TRACED = 3_000


def growth_steps(
    space: Space, radius: float, rows: Ints, labels: Ints, progress: Progress
) -> Iterator[Step]:
    """`rows` are the core points, ascending, and `labels` their clusters."""
    if not len(rows):
        return
    points = space.points[rows]
    _, seeds, sizes = np.unique(labels, return_index=True, return_counts=True)
    if space.matrix is None:
        remoteness = space.lengths(points - points[seeds][labels])
    else:
        remoteness = space.matrix[rows, rows[seeds][labels]]
    remoteness[seeds] = -1
    progress("growing clusters", 0)
    order = np.argsort(remoteness, kind="stable" if len(rows) <= _MOST_TRACED else None)
    if len(rows) <= _MOST_TRACED:
        order = order[np.argsort(_hops(space, points, radius, seeds, progress)[order], stable=True)]
        how = "each within eps of a member"
    else:
        how = "linked to them by steps within eps"
    order = order[np.argsort(labels[order].astype(np.min_scalar_type(len(sizes))), stable=True)]
    progress("growing clusters", 1)
    ranks = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    waves = -(-ranks * _WAVES // np.repeat(np.maximum(sizes - 1, 1), sizes))
    for wave in range(_WAVES + 1):
        if len(reached := order[waves == wave]):
            sentence = (
                f"Clusters took {count(len(reached), 'core point')}, {how}."
                if wave
                else f"Started {count(len(sizes), 'cluster')}, each from one core point."
            )
            yield Step("grow", sentence, rows[reached], labels[reached])


def _hops(space: Space, points: Floats, radius: float, seeds: Ints, progress: Progress) -> Ints:
    """(m,) the fewest links from a seed to each point."""
    distances = QuickDistances(space, points)
    hops = np.zeros(len(points), dtype=np.intp)
    frontier, waiting = seeds, np.delete(np.arange(len(points)), seeds)
    while len(frontier) and len(waiting):
        progress("growing clusters", 1 - len(waiting) / len(points))
        hops[waiting] += 1
        reached = np.zeros(len(waiting), dtype=bool)
        for block in blocks(len(frontier), BLOCK_CELLS // len(waiting)):
            reached |= (distances.between(frontier[block], waiting) <= radius).any(axis=0)
        frontier, waiting = waiting[reached], waiting[~reached]
    return hops
