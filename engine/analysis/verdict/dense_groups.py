"""Groups of any shape: dense regions that stay apart over a wide range of DBSCAN's eps."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.analysis.verdict.round_groups import Groups
from engine.data.arrays import Floats, Ints, squared_lengths
from engine.methods.base import OUTLIER
from engine.progress import Progress

# DBSCAN's usual setting, and one that a thin bridge of noise does not cross.
_MIN_SAMPLES = (5, 15)
# The groups must hold this share of the rows, or they are only the peaks of one landscape.
_LEAST_COVERED = 0.8
_SMALLEST_GROUP = 15
_ROWS_CHECKED = 400
# Even data hangs together once a typical row has about 1.3 × min_samples neighbours.
_PAST_PERCOLATION = 1.8
# These were tuned on simulated moons, rings, arcs and lines.
_ROOT_DIP = 1.9
_LONG_GAP = 1.5
_CLEAR_MARGIN = 1.25


@dataclass(frozen=True, eq=False)
class DenseGroups:
    groups: Groups
    min_samples: int
    eps_range: tuple[float, float]
    """From where the groups are whole to where two of them join."""


def find_dense_groups(points: Floats, progress: Progress) -> DenseGroups | None:
    """The most groups that are each crowded at the eps which first joins two of them."""
    lengths = squared_lengths(points)
    squares = points @ (-2 * points.T)
    squares += lengths
    squares += lengths[:, None]
    found: list[DenseGroups] = []
    for index, min_samples in enumerate(_MIN_SAMPLES):
        progress("looking for shapes", index / len(_MIN_SAMPLES))
        found += _splits(squares, min_samples)
    return max(found, key=lambda dense: (dense.groups.k, dense.groups.clear), default=None)


def _splits(squares: Floats, min_samples: int) -> Iterator[DenseGroups]:
    """Raise eps until all is one, and judge the clusters just before two large ones join."""
    rows = len(squares)
    order, reach = _reachability(squares, min_samples)
    for joining in np.sort(reach[1:])[::-1][: int(rows * (1 - _LEAST_COVERED))]:
        # In this order, each cluster at any eps is an unbroken run.
        starts = np.flatnonzero(reach >= joining)
        sizes = np.diff(starts, append=rows)
        large = sizes >= _SMALLEST_GROUP
        large_joins = large[1:] & (reach[starts[1:]] == joining) & (large[:-1].cumsum() > 0)
        if not large_joins.any() or sizes[large].sum() < _LEAST_COVERED * rows:
            continue
        cores = [
            order[at : at + size] for at, size in zip(starts[large], sizes[large], strict=True)
        ]
        margins = _margins(squares, cores, joining, min_samples)
        labels = np.full(rows, OUTLIER)
        for label, index in enumerate(np.flatnonzero(margins >= 1)):
            labels[cores[index]] = label
        if labels.max() > 0 and (labels >= 0).mean() >= _LEAST_COVERED:
            whole = max(np.quantile(reach[reach < joining], 0.99), 0)
            groups = Groups(labels, bool(margins[margins >= 1].min() >= _CLEAR_MARGIN))
            yield DenseGroups(groups, min_samples, (math.sqrt(whole), math.sqrt(joining)))


def _margins(squares: Floats, cores: list[Ints], squared_eps: float, min_samples: int) -> Floats:
    """For each cluster, its evidence of being apart over the evidence that is needed."""
    # Along a curve with c rows within eps of each, a gap of eps has a chance of n × exp(-c / 2).
    against_gaps = 2 * (math.log(len(squares)) + 3.5)
    # The root of a count has a standard error of 1/2, so a dip to min_samples is over 3 of those.
    needed = max(against_gaps, (math.sqrt(min_samples) + _ROOT_DIP) ** 2)
    owners, margins = np.full(len(squares), OUTLIER), []
    for index, members in enumerate(cores):
        owners[members] = index
    for index, members in enumerate(cores):
        some = squares[members[:: 1 + len(squares) // _ROWS_CHECKED]]
        crowd = np.median((some < squared_eps).sum(axis=1))
        margin = crowd / needed
        if crowd >= _PAST_PERCOLATION * min_samples:
            # A narrower gap will do if it is long, as that between two rings is.
            near_others = (some < 4 * squared_eps) & (owners >= 0) & (owners != index)
            facing = len(members) * near_others.any(axis=1).mean()
            margin = max(margin, facing / (_LONG_GAP * needed))
        margins.append(margin)
    return np.array(margins)


def _reachability(squares: Floats, min_samples: int) -> tuple[Ints, Floats]:
    """Prim's order of the rows, and the squared eps at which each joins those before it.

    Two rows are joined at the eps that makes both core points, and neighbours.
    """
    rows = len(squares)
    core = np.partition(squares, min_samples - 1, axis=1)[:, min_samples - 1].copy()
    order, reach = np.empty(rows, dtype=np.intp), np.empty(rows)
    nearest, row = np.full(rows, np.inf), int(core.argmin())
    for place in range(rows):
        order[place], reach[place] = row, nearest[row]
        own, core[row], nearest[row] = core[row], np.inf, np.inf
        np.minimum(nearest, np.maximum(np.maximum(squares[row], core), own), out=nearest)
        row = int(nearest.argmin())
    return order, reach
