"""The points that whole runs are tried on.

From any start on k different points, none of these empties a cluster or takes more than 20
moves, so a program need not provide for either. Everything here is the same at every check.
"""

import math
from collections.abc import Iterator
from itertools import product
from random import Random

import numpy as np

from engine.data.arrays import Floats

Case = tuple[Floats, int]
"""Points, and k."""

# Two starts in three end in the left and right pairs, and the third in the top and bottom ones.
RECTANGLE: Case = (np.array([[1.0, 1.0], [1.5, 4.0], [7.0, 1.5], [7.5, 4.5]]), 2)
# Found by search. Half of all starts end in the best of four stable clusterings, which is neither
# the one with the best start nor the one with the least sum of unsquared distances.
SIX: Case = (np.array([[6.5, 6.5], [2.5, 8], [7, 3.5], [7, 7], [8.5, 7], [0.5, 5]]), 3)
# A crowd and a tail, spaced so that each move wins over just one more point of the tail. Three
# starts in four take 13 to 16 moves.
_TAIL = [30.3, 31.6, 33.1, 34.7, 36.4, 38.2, 40.3, 42.6, 45.3, 48.5, 52.6, 57.9, 65.6, 78.5, 200]
SLOW: Case = (np.outer([*np.linspace(0, 12, 24), *_TAIL], [0.4, 0.3]).round(2), 2)
_APART = np.array([[1.0, 1.5], [2.0, 1.0], [8.5, 2.0], [3.0, 9.5], [14.5, 13.0]])
_CROSS = np.array([[0.5, 0, 0], [-0.5, 0, 0], [0, 0.5, 0], [0, -0.5, 0]])
# On each of these, a rule that resembles k-means ends in clusters that k-means would change, even
# if it keeps the best of many starts.
_TRAPS = (
    [[0, 0], [1, 9], [4, 9]],  # leaving out a dimension
    [[0, 0], [9, 1], [9, 4]],
    [[0, 1, 0], [1, 1.5, 9], [4, 1, 9]],
    [[0, 1, 2, 1, 0], [1, 1.5, 2, 0.5, 9], [4, 1, 1.5, 1, 9]],
    [[0.7, 0.7], [2.9, 1.0], [2.4, 1.3], [0.9, 0.8]],  # dropping the centres' fractions
    [[4, 4], [6, 2], [9, 2], [2, 4], [9, 3], [4, 9]],  # medians for means
    [*_CROSS, [7, 0, 0], *(_CROSS + np.array([10, 3, 3]))],  # adding up unsquared differences
)


def traps(orders: int) -> Iterator[Case]:
    for rows in _TRAPS:
        yield from reordered((np.array(rows, dtype=float), 2), orders)


def one_to_spare(k: int) -> Case:
    """The fewest points that leave anything to decide, for k up to 4."""
    return _APART[: k + 1], k


def scatter(size: int, dimensions: int = 2, seed: int = 0) -> Floats:
    """Different points between -5 and 5."""
    random = Random(f"{size} {dimensions} {seed}")
    rows: dict[tuple[float, ...], None] = {}
    while len(rows) < size:
        rows[tuple(round(10 * random.random() - 5, 1) for _ in range(dimensions))] = None
    return np.array(list(rows))


def scatters() -> Iterator[Case]:
    """Points without groups, smallest first."""
    for size, dimensions, seed in product((3, 4, 5, 6, 8, 12, 16), (2, 3), range(3)):
        yield scatter(size, dimensions, seed), 2


def rectangles(count: int) -> Iterator[Case]:
    """At every angle, so that no way of choosing a start is always unlucky."""
    random = Random(0)
    for _ in range(count):
        angle, length = math.tau * random.random(), 5.5 + 2 * random.random()
        corners = [complex(x, y) for x in (0, length) for y in (0, 3)]
        random.shuffle(corners)
        turned = np.array(corners) * complex(math.cos(angle), math.sin(angle))
        yield np.column_stack([turned.real, turned.imag]).round(1), 2


def reordered(case: Case, count: int) -> Iterator[Case]:
    """In another order, the same points give other starts even to a program with a fixed seed."""
    points, k = case
    random, order = Random(0), list(range(len(points)))
    for _ in range(count):
        yield points[order], k
        random.shuffle(order)
