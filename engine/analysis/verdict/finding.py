"""The two searches, for round groups and for dense ones, brought to one answer."""

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.agreement import adjusted_rand, cross_table
from engine.analysis.verdict.answers import blur_steps
from engine.analysis.verdict.columns import telling_columns
from engine.analysis.verdict.dense_groups import DenseGroups, find_dense_groups
from engine.analysis.verdict.round_groups import Groups, find_round_groups
from engine.analysis.verdict.selection import Selection
from engine.analysis.verdict.space import MOST_DIMENSIONS, Whitened
from engine.data.arrays import Floats, Ints
from engine.methods import cluster
from engine.methods.base import Method
from engine.methods.dbscan import DBSCAN
from engine.methods.kmeans import KMeans
from engine.progress import Progress

# An adjusted Rand index. Two groups with one row in twenty swapped score 0.8.
_SAME_GROUPS = 0.8
# The share of rows that must lie in their round group's own dense group.
_NESTED = 0.95
# Fewer noise columns than this share do little harm; the screening takes the square of the columns.
_HARMFUL_NOISE = 1 / 3
_SCREENED_COLUMNS = range(3, 301)
# Where in its range eps is tried, on a log scale.
_EPS_PLACES = (0.5, 0.8, 0.2)


@dataclass(frozen=True, eq=False)
class Found:
    groups: Groups
    method: Method
    shown: bool
    """Whether `method` finds the same groups."""
    columns: Ints | None = None
    """The places in the data of the columns to give it, if the others hide the groups."""


def find_groups(selection: Selection, progress: Progress) -> Found | None:
    """Look in all columns, and again without those that seem to be noise."""
    values = selection.values
    found = _find_in(values, selection.unit, progress)
    if values.shape[1] not in _SCREENED_COLUMNS:
        return found
    telling = telling_columns(blur_steps(values, np.random.default_rng(0)))
    if not telling.any() or (~telling).mean() < _HARMFUL_NOISE:
        return found
    narrow = _find_in(values[:, telling], selection.unit, progress)
    if narrow is None or (found and _merit(found) >= _merit(narrow)):
        return found
    if _k_means_shows(values, narrow.groups):
        return Found(narrow.groups, KMeans(narrow.groups.k), True)
    return replace(narrow, columns=selection.columns[telling])


def for_share_of_rows(method: Method, share: float) -> Method:
    """The method that finds the same groups in `share` times as many rows."""
    if isinstance(method, DBSCAN):
        return replace(method, min_samples=max(2, round(method.min_samples * share)))
    return method


def _merit(finding: Found) -> tuple[int, bool, bool]:
    # DBSCAN is offered only where k-means was seen to cut across the groups.
    return finding.groups.k, finding.shown, isinstance(finding.method, DBSCAN)


def _find_in(values: Floats, unit: float, progress: Progress) -> Found | None:
    space = Whitened.of(values)
    found = None
    if groups := find_round_groups(space, progress):
        found = Found(groups, KMeans(groups.k), _k_means_shows(values, groups))
        if groups.clear and groups.best_fit and found.shown:
            return found
    # In more dimensions the distances to all neighbours are alike, and no eps parts anything.
    if values.shape[1] > MOST_DIMENSIONS or space.twin is not None:
        return found
    if (dense := find_dense_groups(space.points, progress)) is None:
        return found
    if _k_means_shows(values, dense.groups):
        other: Found | None = Found(dense.groups, KMeans(dense.groups.k), True)
    elif found and _finer(found.groups, dense.groups):
        return found
    elif other := _with_dbscan(values, unit, dense):
        return other  # Round pieces of a curved group are no more than chance clumps along it.
    return max(filter(None, (found, other)), key=_merit, default=None)


def _finer(round_groups: Groups, dense: Groups) -> bool:
    """Whether the round groups divide the dense ones further, and are at least as sure."""
    table = _cross(dense, round_groups.labels)
    nested = table.max(axis=0).sum() >= _NESTED * table.sum()
    sure = round_groups.clear or (round_groups.best_fit and not dense.clear)
    return round_groups.k > dense.k and nested and sure


def _cross(groups: Groups, labels: Ints) -> Ints:
    return cross_table(groups.labels, labels, (groups.labels.max() + 1, labels.max() + 1))


def _same(groups: Groups, labels: Ints) -> bool:
    table = _cross(groups, labels)
    return table.sum() > 1 and adjusted_rand(table) >= _SAME_GROUPS


def _k_means_shows(values: Floats, groups: Groups) -> bool:
    if len(np.unique(values, axis=0)) < groups.k:
        return False
    return _same(groups, cluster(values, KMeans(groups.k, restarts=2)).labels)


def _with_dbscan(values: Floats, unit: float, dense: DenseGroups) -> Found | None:
    """Of a few short values of eps, the one at which DBSCAN itself best finds the groups."""
    low, high = dense.eps_range
    tried = []
    for place in _EPS_PLACES:
        exact = max(low, high / 4) ** (1 - place) * high**place * unit
        digits = 1 if high > 1.2 * low else 2
        eps = round(exact, digits - math.floor(math.log10(exact)))
        result = cluster(values, DBSCAN(eps / unit, dense.min_samples))
        if result.clusters >= dense.groups.k and _same(dense.groups, result.labels):
            tried.append((result.clusters, eps))
            if result.clusters == dense.groups.k:
                break
    if not tried:
        return None
    return Found(dense.groups, DBSCAN(min(tried)[1], dense.min_samples), True)
