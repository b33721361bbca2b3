"""Groups of any shape, found in the graph of each row's nearest rows.

Both searches start from small pieces, one around each peak of density, and merge them until every
border that is left would be rare in evenly spread data. The first looks for borders that too few
links cross. The second looks for a low density, as ToMATo does (Chazal et al., 2013).
"""

import math

import numpy as np

from engine.data.arrays import Flags, Floats, Ints
from engine.methods.neighbours import Neighbours
from engine.methods.tree import follow
from engine.selection import thresholds as limit


def dense_groups(near: Neighbours, dimensions: int) -> Ints:
    """(m,) labels; all 0 if nothing separates the rows."""
    return _split_at_low_density(near, dimensions, _split_at_gaps(near))


def is_sparse_between(near: Neighbours, dimensions: int, first: Flags, second: Flags) -> bool:
    """Whether the density falls deeply where two clusters meet, below that of their median rows."""
    window, links = 2 * limit.LINKS, near.rows[:, : limit.LINKS]
    spacing = np.exp(_log_distances(near, window)).mean(axis=1)
    heights = -np.log(spacing) * _local_dimension(near, window, dimensions)
    rows, ranks = np.nonzero((first[:, None] & second[links]) | (second[:, None] & first[links]))
    if not len(rows):
        return True
    border = np.median(np.maximum(heights[rows], heights[links[rows, ranks]]))
    inside = min(np.median(heights[first]), np.median(heights[second]))
    return bool(border - inside <= math.log(limit.DEEP))


def _split_at_gaps(near: Neighbours) -> Ints:
    links = near.rows[:, : limit.LINKS // 2 + 1]
    pieces = _basins(links, -near.distances[:, : limit.LINKS].mean(axis=1))
    rows, ranks = np.nonzero(pieces[near.rows] != pieces[:, None])
    others = near.rows[rows, ranks]
    pairs, which = _distinct_pairs(pieces[rows], pieces[others])
    # A link counts by the worse of its two ranks, so that one lone row cannot join two groups.
    back = near.rows[others] == rows[:, None]
    back[:, -1] = True
    ranks = np.maximum(ranks, back.argmax(axis=1))
    crossing = np.zeros((len(pairs), len(limit.NEIGHBOURS)))
    np.add.at(crossing, (which, np.searchsorted(limit.NEIGHBOURS, ranks, "right")), 1)
    crossing = crossing.cumsum(axis=1)
    needed = limit.MISSING_ROWS / _local_dimension(near, 2 * limit.LINKS, 2)
    while (joinable := _missing_rows(crossing) < needed).any():
        # For speed, merge many pairs at once: those that are each other's best-linked piece.
        closeness = (crossing[:, 2] + crossing[:, 4] / 100) / (
            crossing[:, -1] + limit.NEIGHBOURS[-1]
        )
        closeness = np.where(joinable, closeness + 1e-12 * np.arange(len(pairs)), -1)
        closest = np.full(pieces.max() + 1, closeness.max() / 2)
        np.maximum.at(closest, pairs.ravel(), closeness.repeat(2))
        kept, lost = pairs[(closest[pairs] == closeness[:, None]).all(axis=1)].T
        into = np.arange(len(closest))
        into[lost] = kept
        pieces, pairs = into[pieces], into[pairs]
        left = pairs[:, 0] != pairs[:, 1]
        pairs, which = _distinct_pairs(*pairs[left].T)
        before, crossing = crossing[left], np.zeros((len(pairs), len(limit.NEIGHBOURS)))
        np.add.at(crossing, which, before)
    return np.unique(pieces, return_inverse=True)[1]


def _missing_rows(crossing: Floats) -> Floats:
    """(borders, ranks) counts of links -> (borders,) how many rows each border seems to lack."""
    ranks = np.array(limit.NEIGHBOURS)
    # In even data the count grows at most with the square of the rank, so a count at about four
    # times the rank predicts it. Even a border across a thin line has a quarter of that square.
    further = np.minimum(np.arange(len(ranks)) + 3, len(ranks) - 1)
    expected = np.maximum(crossing[:, further] / ranks[further] ** 2, 1 / 4) * ranks**2
    missing = 4 * (np.sqrt(expected) - np.sqrt(crossing)) ** 2 / ranks
    return np.where(crossing < limit.GAP_SHARE * expected, missing, 0).max(axis=1)


def _split_at_low_density(near: Neighbours, dimensions: int, parts: Ints) -> Ints:
    """`parts`, divided wherever both sides rise well above the saddle between them."""
    window = int(np.clip(math.sqrt(len(parts)) / 2, 8, near.rows.shape[1]))
    dimension = _local_dimension(near, window, dimensions)
    log_densities = -_log_distances(near, window)[:, -1] * dimension
    heights = log_densities * math.sqrt(window)
    links = near.rows[:, : limit.LINKS]
    inside = parts[links] == parts[:, None]
    pieces = _basins(links, heights, inside)
    rows, ranks = np.nonzero(inside & (pieces[links] != pieces[:, None]))
    others = links[rows, ranks]
    pairs, which = _distinct_pairs(pieces[rows], pieces[others])
    saddles = np.full(len(pairs), -np.inf)
    np.maximum.at(saddles, which, np.minimum(heights[rows], heights[others]))
    members = np.split(heights[pieces.argsort()], np.bincount(pieces).cumsum()[:-1])
    owners = np.arange(len(members))
    # Along a thin curve it takes more, since there one chance gap cuts the whole group.
    needed = limit.RISE_Z * 2 / _local_dimension(near, limit.NEIGHBOURS[-1], 2)
    for border in np.argsort(-saddles):
        first, second = owners[pairs[border]]
        rises = (_rise(members[side], saddles[border], window // 2) for side in (first, second))
        if first != second and any(rise < needed for rise in rises):
            owners[owners == second] = first
            members[first] = np.append(members[first], members[second])
    return np.unique(owners[pieces], return_inverse=True)[1]


def _local_dimension(near: Neighbours, window: int, most: int) -> float:
    """Levina and Bickel's (2004) estimate: 1 along a curve, however many columns there are."""
    logs = _log_distances(near, window)
    return 1 / float(np.clip(np.mean(logs[:, -1:] - logs[:, :-1]), 1 / most, 1))


def _log_distances(near: Neighbours, window: int) -> Floats:
    return np.log(np.maximum(near.distances[:, :window], 1e-9 * near.distances.max() or 1))


def _rise(heights: Floats, saddle: float, skipped: int) -> float:
    """How far a typical row lies above the saddle. The very highest are high by chance."""
    above = np.sort(heights[heights >= saddle])[::-1]
    return above[max(skipped, len(above) // 3)] - saddle if len(above) > skipped else 0.0


def _basins(links: Ints, heights: Floats, allowed: Flags | bool = True) -> Ints:
    """(n,) the peak that each row reaches by always going to its nearest higher link."""
    rows, ranks = np.arange(len(links)), heights.argsort(kind="stable").argsort()
    higher = allowed & (ranks[links] > ranks[:, None])
    peaks = np.where(higher.any(axis=1), links[rows, higher.argmax(axis=1)], rows)
    return np.unique(follow(peaks), return_inverse=True)[1]


def _distinct_pairs(first: Ints, second: Ints) -> tuple[Ints, Ints]:
    """The (m, 2) different pairs, in either order, and which of them each given pair is."""
    base = int(max(first.max(initial=0), second.max(initial=0))) + 1
    keys = np.minimum(first, second) * base + np.maximum(first, second)
    keys, which = np.unique(keys, return_inverse=True)
    return np.column_stack(np.divmod(keys, base)), which
