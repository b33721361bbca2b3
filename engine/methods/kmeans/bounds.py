"""Which points may have a new nearest centre. After the first few moves, hardly any do.

A point's lead is how much nearer its own centre is than any other. A move of the centres can only
use up so much of it (Hamerly's bounds), and until it is gone the point needs no looking at.
"""

from collections.abc import Iterator

import numpy as np

from engine.data.arrays import Floats, Ints, squared_lengths
from engine.methods.kmeans.points import Points, Singles

# Measured: beyond this share of the rows, picking them out takes longer than searching all.
_MOST_STALE = 0.7
# Only between these numbers of centres does a table of their distances pay.
_TABLED_CENTERS = range(8, 1000)
# Once so few rows of so many are stale, those that will be in the next few moves are listed.
_QUIET_SHARE = 0.02
_QUIET_ROWS = 1000
_FORESIGHT = 4
_ROUND_UP = 1 + 2.0**-21
_BATCH_ROWS = 1 << 14
_BATCH_PRODUCTS = 1 << 26


class Bounds:
    """All distances are in coarse coordinates."""

    def __init__(self, points: Points, k: int) -> None:
        self._points = points
        self._tabled = k in _TABLED_CENTERS
        self._batch = max(16, min(_BATCH_ROWS, _BATCH_PRODUCTS // (k * (points.width + 16))))
        self._centers: Floats | None = None
        self._used = np.zeros(k, dtype=np.float32)
        """(k,) the most lead that a point of each cluster can have lost, in all."""
        self._expiry = np.zeros(points.rows, dtype=np.float32)
        """(n,) the value of its cluster's `_used` at which a point's lead is gone."""
        self._reach = np.zeros(k, dtype=np.float32)
        """(k,) a centre farther than this from a cluster's own takes no lead from its points."""
        self._watched: Ints | None = None
        """The only rows whose lead can be gone before a `_used` passes its `_horizon`."""
        self._horizon = np.zeros(k, dtype=np.float32)
        self._quiet = False

    def stale(self, centers: Floats, labels: Ints) -> Iterator[Ints | slice]:
        """Batches of the rows to search, now that the centres are here. `renew` each batch."""
        before, self._centers = self._centers, centers
        rows, used = self._points.rows, self._used.copy()
        if before is not None and self._use_up(before, centers):
            stale = self._expired(labels, self._used - used)
            if len(stale) <= _MOST_STALE * rows:
                return (stale[at : at + self._batch] for at in range(0, len(stale), self._batch))
        self._used.fill(0)
        self._reach.fill(0)
        self._watched, self._quiet = None, False
        return (slice(at, at + self._batch) for at in range(0, rows, self._batch))

    def renew(self, rows: Ints | slice, labels: Ints, near: Singles, far: Singles) -> None:
        """Take what `Search.nearest` found."""
        self._expiry[rows] = far - near + self._used.take(labels)
        if self._tabled:
            np.maximum.at(self._reach, labels, far + near)

    def expire(self, row: int) -> None:
        self._expiry[row], self._watched = -np.inf, None

    def _expired(self, labels: Ints, pace: Singles) -> Ints:
        """The rows whose lead is gone. Late in a long run, only those near a border are asked."""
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
        """Charge each cluster for its own centre's move and for its most threatening rival's."""
        shifts = np.sqrt(squared_lengths(centers - before)) * self._points.scale
        rival = shifts.max()
        if not rival < 1e15:
            return False
        if self._tabled:
            reach = self._reach * _ROUND_UP + shifts
            threats = np.minimum(reach[:, None] - self._least_distances(centers), shifts)
            threats.ravel()[:: len(centers) + 1] = 0
            rival = threats.max(axis=1)
            # A cluster that lost more than its reach has all its points searched anew.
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
