"""The points that whole runs are tried on.

From any start on k different points, none of the small ones but `emptying` empties a cluster or
takes more than 20 moves. Everything here is the same at every check.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import chain, product
from random import Random

import numpy as np

from engine.data.arrays import Floats
from engine.samples.bundled import BUNDLED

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
    [[0, 1, 2, 0], [1, 1.5, 2, 9], [4, 1, 1.5, 9]],
    [[0.7, 0.7], [2.9, 1.0], [2.4, 1.3], [0.9, 0.8]],  # dropping the centres' fractions
    [[4, 4], [6, 2], [9, 2], [2, 4], [9, 3], [4, 9]],  # medians for means
    [*_CROSS, [7, 0, 0], *(_CROSS + np.array([10, 3, 3]))],  # adding up unsquared differences
)
# The first two are the same flower, so starts on different rows can coincide.
_IRIS_TWINS = [101, 142, 0, 50, 117]
# Found by search: here a cluster loses its points on the way, from starts that all differ.
_IRIS_SQUEEZE = [19, 39, 48, 49, 80, 96, 100]


def traps(orders: int) -> Iterator[Case]:
    """Each once before any comes again, for a program that has time for few."""
    series = (reordered((np.array(rows, dtype=float), 2), orders) for rows in _TRAPS)
    return chain.from_iterable(zip(*series, strict=True))


def probes(dimensions: int = 2) -> list[Case]:
    """For telling what a function does. No size is a k or a number of dimensions."""
    sizes = ((13, 2), (17, 3), (14, 3), (19, 4), (11, 2), (15, 3))
    return [((scatter(n, dimensions, 7) + 5.5).round(1), k) for n, k in sizes]


@cache
def iris() -> Floats:
    path = next(sample.path for sample in BUNDLED if sample.name == "iris")
    return np.loadtxt(str(path), delimiter=",", skiprows=1, usecols=range(4))


def emptying(orders: int) -> Iterator[Case]:
    """A few of iris's flowers, on which a cluster often empties."""
    series = (reordered((iris()[rows], 3), orders) for rows in (_IRIS_TWINS, _IRIS_SQUEEZE))
    return chain.from_iterable(zip(*series, strict=True))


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
