"""Finding each point's nearest centre, as brute force would, but sooner.

A matrix product in single precision gives all the squared distances, with a known greatest error.
Only where the nearest two are within that error of each other are they measured in full. So the
answer never depends on how the product was rounded, nor on the number of threads that made it.
"""

import numpy as np

from engine.data.arrays import Floats, Ints, squared_lengths
from engine.methods.kmeans.points import BLOCK_CELLS, Points, Singles, squared_distances

_ROUNDING = 2.0**-24
_UNDERFLOW = 1e-30
# In coarse coordinates. Only a given start can lie beyond this; its square would overflow.
_FARTHEST = 1e17
_BEYOND_ALL = np.float32(1e37).view(np.int32)
_FEWEST_COLUMNS = 128


class Search:
    """The search for one placing of the centres."""

    def __init__(self, points: Points, centers: Floats) -> None:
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

    def nearest(self, rows: Ints | slice) -> tuple[Ints, Singles, Singles]:
        """For each row: its nearest centre (the first, of equals), a distance that this centre is
        within, and a distance that no other is within. Distances are in coarse coordinates."""
        points = self._points
        coarse = points.coarse[rows] if isinstance(rows, slice) else points.coarse.take(rows, 0)
        labels, two = self._nearest_two(coarse)
        near, far = two
        error = coarse[:, -2] * self._error_by_length
        error += _UNDERFLOW
        near += error
        near *= 1 + 2 * self._error_by_distance
        far -= error
        far *= 1 - self._error_by_distance
        doubtful = (far <= near).nonzero()[0] if self._in_range else np.arange(len(labels))
        if len(doubtful):
            where = doubtful + rows.start if isinstance(rows, slice) else rows[doubtful]
            for block in points.blocks(len(where), self._centers.size // 4 + 1):
                labels[doubtful[block]], two[:, doubtful[block]] = self._measured(where[block])
        np.sqrt(two, out=two)
        return labels, near, far

    def _nearest_two(self, coarse: Singles) -> tuple[Ints, Singles]:
        """(m,) the seemingly nearest centres, and (2, m) the two least squared distances."""
        two = np.empty((2, len(coarse)), dtype=np.int32)
        size = max(_FEWEST_COLUMNS, 2 * BLOCK_CELLS // len(self._weights))
        for start in range(0, len(coarse), size):
            first, second = two[:, start : start + size]
            # Positive floats sort as their bits do. With the centre's number in the last bits,
            # a minimum also says whose it is, many times sooner than argmin would.
            squares = (self._weights @ coarse[start : start + size].T).view(np.int32)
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
