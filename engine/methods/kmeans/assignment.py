"""The assignment step: each point's nearest centre, as brute force would find it, but faster.

After the first few iterations hardly any point changes its cluster, and distance bounds (Hamerly,
2010) show which ones might. For those, a matrix product in single precision gives all the squared
distances, with a known greatest error. They are measured exactly only where the nearest two are
within that error. So the answer depends neither on rounding nor on the number of threads.
"""

import math
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.data.arrays import Floats, Ints, safe_unit, squared_lengths
from engine.data.distances import blocks
from engine.data.order import Order
from engine.methods.base import UNASSIGNED

Singles = NDArray[np.float32]

# A block of this many values stays in the processor's second-level cache.
BLOCK_CELLS = 1 << 15
# Values are scaled up to 2**40, so that their squares neither overflow nor underflow a float32.
_SINGLE_EXPONENT = 40
_ORIGIN_SAMPLE = 32
# NumPy is slow along a last axis shorter than this, so narrower data is worked by column.
_WIDE = 32

# Measured: up to this much work, computing every distance is faster than avoiding some.
_BRUTE_FORCE_CELLS = 120_000

_ROUNDING = 2.0**-24
_UNDERFLOW = 1e-30
# Only a given start can lie beyond this; its square would overflow in single precision.
_FARTHEST = 1e17
_BEYOND_ALL = np.float32(1e37).view(np.int32)
_FEWEST_COLUMNS = 128

# A table of the distances between centres saves time only for these numbers of centres.
_TABLED_CENTERS = range(8, 1000)
# Once under this share of the rows needs a search, the rows that may soon need one are listed.
_QUIET_SHARE = 0.02
_QUIET_ROWS = 1000
_FORESIGHT = 4
_ROUND_UP = 1 + 2.0**-21
_BATCH_ROWS = 1 << 14
_BATCH_PRODUCTS = 1 << 26


class PointSet:
    """`values` (n, d) are the data in `order`, divided by `unit`. `tick` is called during work."""

    def __init__(self, data: Floats, order: Order | None, tick: Callable[[], None]) -> None:
        self._order, self.columns = order, order.columns if order else np.arange(data.shape[1])
        self._places = self.columns.argsort()
        largest = max(float(data.max()), -float(data.min()))
        self.unit = safe_unit(np.array(largest))
        (self.rows, self.width), self.tick = data.shape, tick
        self.values = np.ascontiguousarray(data if self.unit == 1 else data / self.unit)
        if order:
            self._point_of_row = np.empty(self.rows, dtype=np.int32)
            self._point_of_row[order.rows] = np.arange(self.rows)
            given, self.values = self.values, np.empty_like(self.values)
            for block in self.blocks(self.rows, self.width):
                given.take(order.rows[block], 0).take(self.columns, 1, self.values[block], "clip")
        self.scale = math.ldexp(1, _SINGLE_EXPONENT - math.frexp(largest / self.unit)[1])

    def in_data(self, centers: Floats) -> Floats:
        """(k, d) in the data's own units and order of columns."""
        return centers.take(self._places, axis=1) * self.unit

    def in_data_order(self, points: Ints, labels: Ints) -> tuple[Ints, Ints]:
        """The data's rows for these points, ascending, and theirs among all points' labels."""
        rows = points.astype(np.int32)
        if self._order:
            rows = np.sort(self._order.rows.take(points).astype(np.int32))
            points = self._point_of_row.take(rows)
        return rows, labels.take(points).astype(np.int32)

    def blocks(self, rows: int, cells_per_row: int) -> Iterator[slice]:
        """Slices that cover `rows` in cache-sized pieces."""
        for block in blocks(rows, BLOCK_CELLS // cells_per_row):
            if block.start:
                self.tick()
            yield block

    @cached_property
    def _origin(self) -> Floats:
        """Rounding grows with the distance from here. A median is robust to outliers."""
        sample = np.sort(self.values[:: max(1, self.rows // _ORIGIN_SAMPLE)], axis=0)
        return sample[len(sample) // 2]

    def centered(self, values: Floats) -> Floats:
        """(m, d) in the coordinates of `single`."""
        return (values - self._origin) * self.scale

    @cached_property
    def single(self) -> Singles:
        """(n, d + 2) rows (x, |x|², 1). Times (-2c, 1, |c|²), one gives |x - c|²."""
        single = np.empty((self.rows, self.width + 2), dtype=np.float32)
        # NumPy subtracts a whole block much faster than it repeats one short row.
        origins = np.tile(self._origin, (min(self.rows, BLOCK_CELLS // self.width + 1), 1))
        for block in self.blocks(self.rows, self.width):
            centered = self.values[block] - origins[: len(single[block])]
            centered *= self.scale
            single[block, :-2] = centered
            single[block, -2] = squared_lengths(centered)
            single[block, -1] = 1
        return single

    def distances_from(self, centers: Floats, block: slice = slice(None)) -> Floats:
        """(k, m) squared."""
        return squared_distances(centers, self.values[block])

    @cached_property
    def mean(self) -> Floats:
        return np.asarray(np.ones(self.rows) @ self.values / self.rows)

    @cached_property
    def terms(self) -> Floats:
        """(d + 2, n) each point as (x, 1, |x|²), measured from the mean. For small data."""
        terms = np.ones((self.width + 2, self.rows))
        np.subtract(self.values.T, self.mean[:, None], out=terms[:-2])
        terms[-1] = squared_lengths(terms[:-2].T)
        return terms

    def rough_distances_from(self, centers: Floats) -> Floats:
        """As `distances_from`, by a matrix product: faster, but rounded like the largest |x|²."""
        offsets, factors = centers - self.mean, np.ones((len(centers), self.width + 2))
        factors[:, :-2], factors[:, -2] = -2 * offsets, np.vecdot(offsets, offsets)
        return factors @ self.terms

    def offsets(self, block: slice, centers: Floats, labels: Ints) -> Floats:
        """(m, d) from each point's own centre to the point."""
        offsets = centers.take(labels[block], axis=0)
        return np.subtract(self.values[block], offsets, out=offsets)

    def errors(self, centers: Floats, labels: Ints) -> Floats:
        """(n,) each point's squared distance from its own centre."""
        blocks = self.blocks(self.rows, self.width)
        return np.concatenate([squared_lengths(self.offsets(b, centers, labels)) for b in blocks])


def squared_distances(few: Floats, many: Floats) -> Floats:
    """(a, d) and (b, d) -> (a, b), from differences: slow, but accurate far from the origin too."""
    if few.shape[1] >= _WIDE:
        offsets = few[:, None] - many
        return np.einsum("ijk,ijk->ij", offsets, offsets)
    offsets = np.subtract(few.T[:, :, None], many.T.copy()[:, None], order="C")
    return np.einsum("kij,kij->ij", offsets, offsets)


class NearestCenters:
    """Each point's cluster, kept up to date as the centres move."""

    def __init__(self, points: PointSet, k: int) -> None:
        self._points = points
        self.labels = np.full(points.rows, UNASSIGNED, dtype=np.intp)
        is_small = points.rows * k * (points.width + 2) <= _BRUTE_FORCE_CELLS
        self._bounds = None if is_small else _Bounds(points, k)

    def assign_to_nearest(self, centers: Floats) -> tuple[Ints, Ints]:
        """Returns the rows whose label changed, and the clusters that they left."""
        if self._bounds is None:
            before, self.labels = self.labels, self._points.distances_from(centers).argmin(0)
            moved = (self.labels != before).nonzero()[0]
            return moved, before[moved]
        search = _NearestCenters(self._points, centers)
        changed, left = [self.labels[:0]], [self.labels[:0]]
        for rows in self._bounds.stale(centers, self.labels):
            self._points.tick()
            labels, near, far = search.nearest(rows)
            self._bounds.renew(rows, labels, near, far)
            before = self.labels[rows]
            moved = (labels != before).nonzero()[0]
            left.append(before[moved])
            changed.append(rows[moved])
            self.labels[changed[-1]] = labels[moved]
        return np.concatenate(changed), np.concatenate(left)

    def assign(self, row: int, cluster: int) -> None:
        self.labels[row] = cluster
        if self._bounds:
            self._bounds.expire(row)


class _NearestCenters:
    """The search for the two nearest of some centres."""

    def __init__(self, points: PointSet, centers: Floats) -> None:
        self._points, self._centers = points, centers
        k, width = centers.shape
        centered = points.centered(centers)
        lengths = squared_lengths(centered)
        self._in_range = lengths.max() < _FARTHEST**2
        self._weights = np.ones((k, width + 2), dtype=np.float32)
        if self._in_range:
            self._weights[:, :-2] = -2 * centered
            self._weights[:, -1] = lengths
        self._numbers = np.arange(k, dtype=np.int32)[:, None]
        self._number_bits = (1 << (k - 1).bit_length()) - 1
        # The product errs by at most e (|x| + |c|)², which is below e (8 |x|² + 2 |x - c|²).
        error = (width + 6) * _ROUNDING
        self._error_by_length = 8 * error
        self._error_by_distance = 2 * error + (2 * self._number_bits + 16) * _ROUNDING

    def nearest(self, rows: Ints) -> tuple[Ints, Singles, Singles]:
        """Each row's nearest centre (the first, of equals), an upper bound on its distance, and a
        lower bound on the distance of all others. Distances are in the units of `single`."""
        single = self._points.single.take(rows, axis=0)
        labels, two = self._nearest_two(single)
        near, far = two
        error = single[:, -2] * self._error_by_length
        error += _UNDERFLOW
        near += error
        near *= 1 + 2 * self._error_by_distance
        far -= error
        far *= 1 - self._error_by_distance
        doubtful = (far <= near).nonzero()[0] if self._in_range else np.arange(len(labels))
        for block in self._points.blocks(len(doubtful), self._centers.size // 4 + 1):
            some = doubtful[block]
            labels[some], two[:, some] = self._measured(rows[some])
        np.sqrt(two, out=two)
        return labels, near, far

    def _nearest_two(self, single: Singles) -> tuple[Ints, Singles]:
        """(m,) the seemingly nearest centres, and (2, m) the two least squared distances."""
        two = np.empty((2, len(single)), dtype=np.int32)
        size = max(_FEWEST_COLUMNS, 2 * BLOCK_CELLS // len(self._weights))
        for start in range(0, len(single), size):
            first, second = two[:, start : start + size]
            # Positive floats sort as their bits do. With the centre's number in the last bits,
            # a minimum also gives its centre, many times faster than argmin would.
            squares = (self._weights @ single[start : start + size].T).view(np.int32)
            squares &= ~self._number_bits
            squares |= self._numbers
            np.minimum.reduce(squares, axis=0, out=first)
            winners = np.multiply(first & self._number_bits, len(first), dtype=np.intp)
            winners += np.arange(len(first))
            squares.ravel()[winners] = _BEYOND_ALL
            np.minimum.reduce(squares, axis=0, out=second)
        return (two[0] & self._number_bits).astype(np.intp), two.view(np.float32)

    def _measured(self, rows: Ints) -> tuple[Ints, Floats]:
        squares = squared_distances(self._centers, self._points.values[rows]).T
        labels, each = squares.argmin(axis=1), np.arange(len(rows))
        near = squares[each, labels]
        squares[each, labels] = np.inf
        scale = self._points.scale**2
        two = np.minimum([near, squares.min(axis=1)], _FARTHEST**2 / scale) * scale
        two[0] = two[0] * (1 + self._error_by_distance) + _UNDERFLOW
        two[1] *= 1 - self._error_by_distance
        return labels, two


class _Bounds:
    """A point's margin is how much nearer its own centre is than any other.

    Moving the centres uses up a bounded part of it. Until all is used up, the point cannot change
    its cluster. Distances are in the units of `PointSet.single`.
    """

    def __init__(self, points: PointSet, k: int) -> None:
        self._points = points
        self._tabled = k in _TABLED_CENTERS
        self._batch = max(16, min(_BATCH_ROWS, _BATCH_PRODUCTS // (k * (points.width + 16))))
        self._centers: Floats | None = None
        self._used = np.zeros(k, dtype=np.float32)
        """(k,) the most margin that a point of each cluster can have lost, in all."""
        self._expiry = np.zeros(points.rows, dtype=np.float32)
        """(n,) the value of its cluster's `_used` at which a point's margin is gone."""
        self._reach = np.zeros(k, dtype=np.float32)
        """(k,) a centre farther than this from a cluster's centre uses up none of its margins."""
        self._watched: Ints | None = None
        """The only rows whose margin can be gone before a `_used` passes its `_horizon`."""
        self._horizon = np.zeros(k, dtype=np.float32)
        self._quiet = False

    def stale(self, centers: Floats, labels: Ints) -> Iterator[Ints]:
        """Batches of the rows to search, now that the centres are here. `renew` each batch."""
        before, self._centers = self._centers, centers
        used = self._used.copy()
        if before is not None and self._use_up(before, centers):
            rows = self._expired(labels, self._used - used)
        else:
            self._used.fill(0)
            self._reach.fill(0)
            rows, self._watched, self._quiet = np.arange(len(labels)), None, False
        return (rows[block] for block in blocks(len(rows), self._batch))

    def renew(self, rows: Ints, labels: Ints, near: Singles, far: Singles) -> None:
        """Take what `_NearestCenters.nearest` found."""
        self._expiry[rows] = far - near + self._used.take(labels)
        if self._tabled:
            np.maximum.at(self._reach, labels, far + near)

    def expire(self, row: int) -> None:
        self._expiry[row], self._watched = -np.inf, None

    def _expired(self, labels: Ints, pace: Singles) -> Ints:
        """The rows whose margin is gone. Late in a run, only those near a boundary are checked."""
        if (self._used > self._horizon).any():
            self._watched = None
        if self._watched is None and self._quiet:
            self._horizon = self._used + _FORESIGHT * (pace + pace.mean())
            self._watched = (self._expiry <= self._horizon.take(labels)).nonzero()[0]
        stale: Ints
        if (rows := self._watched) is None:
            stale = (self._expiry <= self._used.take(labels)).nonzero()[0]
        else:
            stale = rows[self._expiry.take(rows) <= self._used.take(labels.take(rows))]
        self._quiet = max(len(stale), _QUIET_ROWS) < _QUIET_SHARE * len(labels)
        return stale

    def _use_up(self, before: Floats, centers: Floats) -> bool:
        """Charge each cluster for its centre's move and for the worst move of another centre."""
        shifts = np.sqrt(squared_lengths(centers - before)) * self._points.scale
        rival = shifts.max()
        if not rival < 1e15:
            return False
        if self._tabled:
            reach = self._reach * _ROUND_UP + shifts
            threats = np.minimum(reach[:, None] - self._least_distances(centers), shifts)
            threats.ravel()[:: len(centers) + 1] = 0
            rival = threats.max(axis=1)
            # A cluster that lost more than its reach has all its points searched again.
            self._reach[:] = (reach - rival) * (shifts + rival < self._reach)
        self._used[:] = (self._used + (shifts + rival)) * _ROUND_UP
        return True

    def _least_distances(self, centers: Floats) -> Floats:
        """(k, k) between the centres, less whatever rounding could have added."""
        centered = self._points.centered(centers)
        lengths = squared_lengths(centered) * (1 - 1e-9)
        squares = (-2 * centered) @ centered.T
        squares += lengths
        squares += lengths[:, None]
        return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
