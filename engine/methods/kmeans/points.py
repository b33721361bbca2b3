"""The data, in the forms that k-means works on. Made once, and shared by every run."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.data.arrays import Floats, Ints, safe_unit, squared_lengths

Singles = NDArray[np.float32]

# A block of this many values stays in the processor's second-level cache.
BLOCK_CELLS = 1 << 15
# Coarse values reach 2**40, so that their squares have room at both ends of single precision.
_COARSE_EXPONENT = 40
_ORIGIN_SAMPLE = 32
# NumPy is slow along a last axis shorter than this, so narrower data is worked by column.
_WIDE = 32


class Points:
    """`values` (n, d) are the data divided by `unit`. `tick` is called between blocks of work."""

    def __init__(self, data: Floats, tick: Callable[[], None] = lambda: None) -> None:
        largest = max(float(data.max()), -float(data.min()))
        self.unit = safe_unit(np.array(largest))
        self.values = np.ascontiguousarray(data if self.unit == 1 else data / self.unit)
        self.rows, self.width = data.shape
        self.tick = tick
        self.scale = math.ldexp(1, _COARSE_EXPONENT - math.frexp(largest / self.unit)[1])

    def blocks(self, rows: int, cells_per_row: int) -> Iterator[slice]:
        """Slices that cover `rows` in cache-sized pieces."""
        size = max(1, BLOCK_CELLS // cells_per_row)
        for start in range(0, rows, size):
            if start:
                self.tick()
            yield slice(start, start + size)

    @cached_property
    def _origin(self) -> Floats:
        """Rounding grows with the distance from here. Outliers do not drag a median away."""
        sample = np.sort(self.values[:: max(1, self.rows // _ORIGIN_SAMPLE)], axis=0)
        return sample[len(sample) // 2]

    def centered(self, values: Floats) -> Floats:
        """(m, d) in the coordinates of `coarse`."""
        return (values - self._origin) * self.scale

    @cached_property
    def coarse(self) -> Singles:
        """(n, d + 2) rows (x, |x|², 1). Times (-2c, 1, |c|²), one gives |x - c|²."""
        coarse = np.empty((self.rows, self.width + 2), dtype=np.float32)
        # NumPy subtracts a whole block much sooner than it repeats one short row.
        origins = np.tile(self._origin, (min(self.rows, BLOCK_CELLS // self.width + 1), 1))
        for block in self.blocks(self.rows, self.width):
            centered = self.values[block] - origins[: len(coarse[block])]
            centered *= self.scale
            coarse[block, :-2] = centered
            coarse[block, -2] = squared_lengths(centered)
            coarse[block, -1] = 1
        return coarse

    @cached_property
    def _laid_out(self) -> Floats:
        """`values` in the memory order that `squared_distances` reads fastest."""
        if self.width >= _WIDE:
            return self.values
        values = np.empty_like(self.values, order="F")
        for block in self.blocks(self.rows, self.width):
            values[block] = self.values[block]
        return values

    def distances_from(self, centers: Floats, block: slice = slice(None)) -> Floats:
        """(k, m) squared."""
        return squared_distances(centers, self._laid_out[block])

    def offsets(self, block: slice, centers: Floats, labels: Ints) -> Floats:
        """(m, d) from each point's own centre to the point."""
        offsets = centers.take(labels[block], axis=0)
        return np.subtract(self.values[block], offsets, out=offsets)

    def errors(self, centers: Floats, labels: Ints) -> Floats:
        """(n,) each point's squared distance from its own centre."""
        blocks = self.blocks(self.rows, self.width)
        return np.concatenate([squared_lengths(self.offsets(b, centers, labels)) for b in blocks])


def squared_distances(few: Floats, many: Floats) -> Floats:
    """(a, d) and (b, d) -> (a, b), from differences: slow, but right wherever the points lie."""
    if few.shape[1] >= _WIDE:
        offsets = few[:, None] - many
        return np.einsum("ijk,ijk->ij", offsets, offsets)
    columns = many.T if many.strides[0] == many.itemsize else many.T.copy()
    offsets = np.subtract(few.T[:, :, None], columns[:, None], order="C")
    return np.einsum("kij,kij->ij", offsets, offsets)
