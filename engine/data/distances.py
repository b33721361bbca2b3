"""Distances between rows, a block at a time: no part needs all of them at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.data.arrays import Floats, Ints, quantiles, safe_unit, squared_lengths
from engine.data.cache import Cache
from engine.data.dataset import Dataset
from engine.data.order import Order, canonical_order, matrix_order
from engine.data.rows import which_rows
from engine.errors import DataError
from engine.settings import Setting
from engine.wording import count, number

CATEGORY_METRICS = ("gower", "hamming")
ABUNDANCES = ("jaccard", "braycurtis")
"""They relate the differences between two rows to the rows' totals."""
ANGLES = ("correlation", "cosine")
"""Their points have length 1, and the distance is half the square of the straight line."""
METRICS = ("euclidean", "manhattan", *ANGLES, "hamming", *ABUNDANCES, "gower", "precomputed")
BY_PRODUCT = ("euclidean", *ANGLES)
"""The distances that follow from a matrix product."""
MINKOWSKI_POWERS = {"euclidean": 2, "manhattan": 1}
"""The distances that a k-d tree can search by."""

BLOCK_CELLS = 2**16
"""Distances in one block: half a megabyte, which stays in the processor's cache."""

CANCELLED = 1e-7
"""A square found by matrix product that is under this share of the points' squared lengths has
fewer than nine good digits."""

# A distance this share over a limit is taken to be on it: 0.8 - 0.7 > 0.1 in floating point.
# Far from the origin the values themselves are coarser, and the share may grow to the second.
_ROUNDING, _MOST_ROUNDING = 1e-9, 1e-5
# A matrix made in single precision is symmetric only to about this share of its values.
_MATRIX_ROUNDING = 1e-6
# Huge values are scaled down only this far, so that the squares of small gaps do not underflow.
_LARGEST = 2.0**400
# A row whose values differ by less than this share of them differs by rounding alone.
_FLAT = 1e-13


METRIC = Setting(
    str,
    "euclidean",
    "Distance",
    "How different two rows are: in a straight line (euclidean), summed over columns (manhattan), "
    "in their ups and downs (correlation), in their proportions (cosine), the share of columns "
    "that differ (hamming), in what is present (jaccard), in their counts (braycurtis), "
    "numbers mixed with categories (gower), or "
    "the data is itself a matrix of distances (precomputed).",
    choices=METRICS,
    shared=True,
    name="metric",
)


def between(data: Dataset, metric: str, rows: ArrayLike, other_rows: ArrayLike) -> Floats:
    """(len(rows), len(other_rows)) distances, in the space clustered."""
    space = space_of(data, metric)
    first, second = (space.points[np.asarray(each, dtype=np.intp)] for each in (rows, other_rows))
    return space.in_data_units(space.between(first, second))


@dataclass(frozen=True, eq=False)
class Space:
    """Rows prepared for one distance. Its distances are multiples of `unit`."""

    metric: str
    points: Floats
    """(n, d) what the methods below take rows of. With a matrix, (n, 1) row numbers."""
    unit: float = 1.0
    place: Callable[[Floats], Floats] = np.asarray
    """Turns rows of values, such as centres, into points. Not for Hamming or a matrix."""
    matrix: Floats | None = None
    ranged: int = 0
    """For Gower: this many columns run from 0 to 1, and the categories follow them."""
    cache: Cache = field(default_factory=Cache, init=False, repr=False)

    def between(self, first: Floats, second: Floats) -> Floats:
        """(a, d) and (b, d) -> (a, b). Equal distances come out equal, so ties stay ties."""
        if self.matrix is not None:
            return self.matrix[first.astype(np.intp), second.astype(np.intp).T]
        if self.metric == "jaccard":
            totals = first.sum(axis=1)[:, None] + second.sum(axis=1)
            return self._relative(totals - 2 * (first @ second.T), totals)
        from scipy.spatial.distance import cdist

        if self.metric in ANGLES:
            return cdist(first, second, "sqeuclidean") / 2
        if self.metric != "gower":
            return cdist(first, second, "cityblock" if self.metric == "manhattan" else self.metric)
        split, columns = self.ranged, first.shape[1]
        total = np.zeros((len(first), len(second)))
        if split:
            total += cdist(first[:, :split], second[:, :split], "cityblock")
        if split < columns:
            total += cdist(first[:, split:], second[:, split:], "hamming") * (columns - split)
        return total / columns

    def paired(self, first: Floats, second: Floats) -> Floats:
        """(m, d) and (m, d) -> (m,) the distance of each point from its partner."""
        if self.matrix is not None:
            return self.matrix[first.astype(np.intp), second.astype(np.intp)].ravel()
        if self.metric in ABUNDANCES:
            return self._relative(np.abs(first - second).sum(axis=1), (first + second).sum(axis=1))
        return self.lengths(first - second)

    def _relative(self, differences: Floats, totals: Floats) -> Floats:
        return differences / ((totals + differences) / 2 if self.metric == "jaccard" else totals)

    def lengths(self, differences: Floats) -> Floats:
        """(m, d) differences between points -> (m,) distances. Not for a matrix or `ABUNDANCES`."""
        if self.metric == "euclidean":
            return np.sqrt(squared_lengths(differences))
        if self.metric in ANGLES:
            return squared_lengths(differences) / 2
        if self.metric == "manhattan":
            return np.abs(differences).sum(axis=1)
        if self.metric == "hamming":
            return (differences != 0).mean(axis=1)
        return np.minimum(np.abs(differences), 1).mean(axis=1)

    def reach(self, limit: float) -> float:
        """The largest distance of this space that counts as at most `limit` of the data's."""
        limit, grain = limit / self.unit, 0.0
        if self.metric in MINKOWSKI_POWERS:
            largest = max(self.points.max(), -self.points.min())
            grain = float(np.spacing(largest)) * self.points.shape[1]
        return limit + min(limit * _ROUNDING + grain, limit * _MOST_ROUNDING)

    @cached_property
    def order(self) -> Order:
        """An order of the points and columns that does not depend on the order of the file."""
        if self.matrix is not None:
            return Order(matrix_order(self.matrix), np.arange(1))
        rows, columns = canonical_order(self.points)
        return Order(rows, columns[np.argsort(columns >= self.ranged, kind="stable")])

    @cached_property
    def canonical(self) -> "Space":
        """The points in that order. Whatever breaks ties or rounds sums here is reproducible."""
        return replace(
            self, points=self.points.take(self.order.rows, 0).take(self.order.columns, 1)
        )

    def sample(self, most: int) -> Ints:
        """All row numbers, or `most` of them: the same rows in whatever order the rows come."""
        if (rows := len(self.points)) <= most:
            return np.arange(rows)
        return np.sort(self.order.rows[np.arange(most) * rows // most])

    def in_data_units(self, distances: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return distances if self.unit == 1 else distances * self.unit


def space_of(data: Dataset, metric: str) -> Space:
    """The data's space for a distance, made once; or a refusal of what it cannot measure."""
    make = partial(make_space, data.values, metric, sorted(data.levels))
    return data.cache.get(("space", metric), make)


def make_space(
    values: Floats, metric: str, categories: list[int], ends: Floats | None = None
) -> Space:
    """Gower's ranges are those of the values, or else of (2, d) `ends`."""
    if metric in ANGLES:
        return _angle_space(values, metric)
    if metric in ABUNDANCES:
        return _abundance_space(values, metric)
    if metric == "hamming":
        if safe_unit(values) > 1:  # Ranks differ where the values do, and cannot overflow.
            ranks = [np.unique(column, return_inverse=True)[1] for column in values.T]
            values = np.column_stack(ranks).astype(np.float64)
        return Space(metric, values)
    if metric == "gower":
        return _gower_space(values, categories, values if ends is None else ends)
    if metric == "precomputed":
        values = checked_matrix(values)
    unit = safe_unit(values)
    unit = max(unit / _LARGEST, 1.0) if unit > 1 else unit
    values = values if unit == 1 else values / unit
    if metric == "precomputed":
        row_numbers = np.arange(len(values), dtype=np.float64)[:, None]
        return Space(metric, row_numbers, unit, matrix=values)
    return Space(metric, values, unit, lambda rows: rows / unit)


def _angle_space(values: Floats, metric: str) -> Space:
    def place(rows: Floats) -> Floats:
        """A row with no direction stays at 0."""
        largest = np.abs(rows).max(axis=1, keepdims=True)
        points = rows / np.where(largest > 0, largest, 1)
        if metric == "correlation":
            points -= np.sort(points).mean(axis=1, keepdims=True)
        # Sorted, the sums are rounded alike in any order of the columns.
        lengths = np.sqrt(squared_lengths(np.sort(points)))[:, None]
        points /= np.where(lengths > _FLAT, lengths, np.inf)
        return points

    return _without_empty_rows(Space(metric, place(values), place=place))


def _abundance_space(values: Floats, metric: str) -> Space:
    """Jaccard (1901) compares what is present, and Bray and Curtis (1957) how much of it."""
    if len(negative := np.flatnonzero(values.min(axis=1) < 0)):
        raise DataError(
            f"The {metric} distance needs values of 0 or more, but of the rows to cluster, row "
            f"{negative[0] + 1:,} has a negative one. If scaling made it so, give --scale none."
        )
    if metric == "jaccard":  # A centre is present in the share of its rows that have the value.
        space = Space(metric, np.sign(values), place=lambda rows: np.minimum(rows, 1))
    else:
        unit = safe_unit(values)
        space = Space(metric, values / unit, place=lambda rows: rows / unit)
    return _without_empty_rows(space)


def _without_empty_rows(space: Space) -> Space:
    if len(empty := np.flatnonzero(~space.points.any(axis=1))):
        fault = "the same value" if space.metric == "correlation" else "0"
        raise DataError(
            f"The {space.metric} distance is not defined for a row that has {fault} in every "
            f"column: {which_rows(None, empty)} of those to cluster. Choose another distance."
        )
    return space


def _gower_space(values: Floats, categories: list[int], ends: Floats) -> Space:
    numbers = np.delete(np.arange(values.shape[1]), categories)
    low = ends.min(axis=0)[numbers] / 2  # Halved, a range cannot overflow.
    ranges = ends.max(axis=0)[numbers] / 2 - low
    ranges[ranges == 0] = 1

    def place(rows: Floats) -> Floats:
        return np.hstack([(rows[:, numbers] / 2 - low) / ranges, rows[:, categories]])

    return Space("gower", np.ascontiguousarray(place(values)), place=place, ranged=len(numbers))


def checked_matrix(matrix: Floats) -> Floats:
    """A matrix of distances with its rounding errors corrected; or a refusal that says where."""
    rows, columns = matrix.shape
    if rows != columns:
        raise DataError(
            f"A matrix of distances must be square, but this has {count(rows, 'row')} and "
            f"{count(columns, 'column')}. If the rows are points, choose another distance."
        )

    def cell(row: int, column: int) -> str:
        return f"row {row}, column {column} is {number(matrix[row, column], 7)}"

    def refusal(rule: str, found: str, advice: str) -> DataError:
        return DataError(f"{rule}, but {found} (counted from 0). {advice}")

    # Distances made as 1 - similarity carry the errors of values near 1. The largest value is no
    # guide beyond that: it may be a code for "never".
    slack = _MATRIX_ROUNDING * float(np.clip(matrix.max(), 0, 1))
    flawless = True
    for row in np.flatnonzero(np.abs(matrix.diagonal()) > slack).tolist():
        advice = "If these are similarities, turn them into distances first."
        raise refusal("A row's distance to itself must be 0", cell(row, row), advice)
    if (lowest := matrix.min()) < -slack:
        place = divmod(int(matrix.argmin()), rows)
        raise refusal("A distance cannot be negative", cell(*place), "Correct that value.")
    for strip in blocks(rows, 128):
        gaps = np.abs(matrix[strip] - matrix[:, strip].T)
        if not gaps.any():
            continue
        if (uneven := gaps > slack + _MATRIX_ROUNDING * matrix[strip]).any():
            row, column = divmod(int(uneven.argmax()) + strip.start * rows, rows)
            found = f"{cell(row, column)} and {cell(column, row)}"
            raise refusal("A matrix of distances must be symmetric", found, "Make the two agree.")
        flawless = False
    if flawless and lowest == 0 and not matrix.diagonal().any():
        return matrix
    mended = np.maximum(matrix, matrix.T)
    np.fill_diagonal(mended, 0)
    return np.maximum(mended, 0, out=mended)


def blocks(stop: int, size: int, start: int = 0) -> Iterator[slice]:
    """Consecutive slices of at most `size`, and at least 1."""
    size = max(size, 1)
    return (slice(first, min(first + size, stop)) for first in range(start, stop, size))


def product_factors(points: Floats, origin: Floats) -> tuple[Floats, Floats]:
    """Two (m, d + 2) arrays such that `left @ right.T` holds the squared distances.

    That is several times faster than subtracting, but see `CANCELLED`. The last column of `left`
    holds the squared lengths from `origin`.
    """
    left = np.empty((len(points), points.shape[1] + 2))
    centered = np.subtract(points, origin, out=left[:, :-2])
    left[:, -2], left[:, -1] = 1, squared_lengths(centered)
    right = left * -2
    right[:, -2], right[:, -1] = left[:, -1], 1
    return left, right


def _middle(points: Floats) -> Floats:
    return quantiles(points[:: len(points) // 100 + 1], 0.5)[0]


class LowerBounds:
    """`left @ right` is just below the `squares` of the distances, for a space `BY_PRODUCT`.

    It is in single precision and so very fast. It rules out most pairs; the rest must be measured.
    """

    def __init__(self, space: Space) -> None:
        centered = space.points - _middle(space.points)
        self._space, self._unit = space, float(np.abs(centered).max()) or 1.0
        left, right = product_factors(centered / self._unit, np.zeros(1))
        # Shrinking the squared lengths makes up for the worst rounding, and for underflow.
        error = (centered.shape[1] + 6) * float(np.finfo(np.float32).eps)
        left[:, -1] = right[:, -2] = left[:, -1] * (1 - error) - 1e-30
        self.left, self.right = left.astype(np.float32), right.T.astype(np.float32, order="C")

    def squares(self, distances: Floats) -> Floats:
        lines = np.sqrt(2 * distances) if self._space.metric in ANGLES else distances
        return np.square(lines / self._unit)


class QuickDistances:
    """Blocks of distances among some points of a space, good to nine digits."""

    def __init__(self, space: Space, points: Floats) -> None:
        self._space, self._points = space, points
        self._by_product = space.metric in BY_PRODUCT
        if self._by_product:
            self._left, self._right = product_factors(points, _middle(points))

    def between(self, rows: Any, others: Any) -> Floats:
        """`rows` and `others` are slices or arrays of places in the points."""
        if not self._by_product:
            return self._space.between(self._points[rows], self._points[others])
        left = self._left[rows]
        squares = left @ self._right[others].T
        trusted = CANCELLED * left[:, -1]
        if squares.min() <= trusted.max():
            first, second = self._points[rows], self._points[others]
            doubtful = np.flatnonzero(squares <= trusted[:, None])
            for part in blocks(len(doubtful), BLOCK_CELLS // first.shape[1]):
                row, other = np.divmod(doubtful[part], len(second))
                squares[row, other] = squared_lengths(first[row] - second[other])
        if self._space.metric in ANGLES:
            return np.multiply(squares, 0.5, out=squares)
        return np.sqrt(squares, out=squares)
