"""Distances in single precision: enough to pick out a swap, at half the time and memory."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from engine.data.arrays import Floats, Ints, sample_rows
from engine.data.distances import BLOCK_CELLS, QuickDistances, Space, blocks

Singles = NDArray[np.float32]

# In usual distances. Millions of these still have a sum in single precision.
_FARTHEST = 1e30


class RoughDistances:
    """Among some points, in multiples of a usual distance. Measured when asked for, or kept."""

    def __init__(self, space: Space, points: Floats) -> None:
        self._quick, self._size = QuickDistances(space, points), len(points)
        some = points[sample_rows(len(points), 30)]
        apart = np.sort(space.between(some, some), axis=None)
        apart = apart[apart > 0]
        self._unit = float(apart[len(apart) // 2]) if len(apart) else 1.0
        self._kept: Singles | None = None

    def __len__(self) -> int:
        return self._size

    def keep_all(self, tick: Callable[[float], None]) -> None:
        """Four bytes for each pair of points."""
        kept = np.empty((self._size, self._size), dtype=np.float32)
        for strip in blocks(self._size, 256):
            tick(1 - (1 - strip.start / self._size) ** 2)
            for tile in blocks(self._size, BLOCK_CELLS // 256, strip.start):
                kept[strip, tile] = part = self.rounded(self._quick.between(strip, tile))
                kept[tile, strip] = part.T
        self._kept = kept

    def between(self, rows: Ints, others: slice) -> Singles:
        """A new array."""
        if self._kept is not None:
            return self._kept[rows, others]
        return self.rounded(self._quick.between(rows, others))

    def rounded(self, distances: Floats) -> Singles:
        with np.errstate(over="ignore"):
            singles = (distances * (1 / self._unit)).astype(np.float32)
        return np.minimum(singles, _FARTHEST, out=singles)
