"""An order of rows and columns that depends only on their values.

Samples, random starts and jitter go by this order, so a shuffled file gives the same result.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.data.arrays import Floats, Ints

# A value is rounded to this many levels of its column's range, since the last digits of a z-score
# depend on the order of the sum. The offset keeps round fractions away from a level's edge.
_LEVELS, _OFFSET = 2**30, 0.382
_BLOCK_CELLS = 2**15

Hashes = NDArray[np.uint64]


class Order(NamedTuple):
    rows: Ints
    """(n,) the row that comes first, second, ... It looks random, but equal rows are adjacent."""
    columns: Ints
    """(d,) likewise."""


def canonical_order(values: Floats) -> Order:
    """`values` is (n, d), and may hold NaN.

    Rows and columns are hashed in turn, each by its cells and the other's hashes, as in the colour
    refinement of a graph (Weisfeiler and Leman, 1968).
    """
    size = max(_BLOCK_CELLS // values.shape[1], 16)
    # Column by column, in blocks that stay in the processor's cache.
    blocks = [values[at : at + size].T for at in range(0, len(values), size)]
    # They lie in one array, since the memory of many small ones would not be given back.
    parts = np.split(np.empty(values.size), np.cumsum([block.size for block in blocks]))
    halves = [np.divide(b, 2, out=p.reshape(b.shape)) for b, p in zip(blocks, parts, strict=False)]
    low = np.fmin.reduce([np.fmin.reduce(block, axis=1) for block in halves])[:, None]
    high = np.fmax.reduce([np.fmax.reduce(block, axis=1) for block in halves])[:, None]
    span, cells = np.where(high > low, high - low, 1), [block.view(np.uint64) for block in halves]
    for block, hashes in zip(halves, cells, strict=True):
        shares = np.fmin((block - low) / span, 2)
        hashes[:] = _mixed((shares * _LEVELS + _OFFSET).astype(np.int64).view(np.uint64))

    def row_hashes(columns: Hashes) -> list[Hashes]:
        return [_mixed(np.einsum("j,ji->i", columns | 1, block)) for block in cells]

    columns = _mixed(np.sum([block.sum(axis=1) for block in cells], axis=0))
    for _ in range(2):
        pairs = zip(cells, row_hashes(columns), strict=True)
        columns = _mixed(np.sum([block @ (rows | 1) for block, rows in pairs], axis=0))
    # Interchangeable columns, as in a grid, have equal hashes. Their places tell them apart.
    order = columns.argsort(kind="stable")
    rows = np.concatenate(row_hashes(_mixed(columns + order.argsort().astype(np.uint64))))
    return Order(rows.argsort(kind="stable" if len(cells) == 1 else None), order)


def matrix_order(distances: Iterable[Floats]) -> Ints:
    """The same for the rows of a matrix of distances, each hashed by its own distances."""
    keys = [_mixed((row + 0.0).view(np.uint64)).sum() for row in distances]
    return np.argsort(keys, kind="stable")


def row_keys(columns: Iterable[Floats], tied: bool = True) -> Hashes:
    """A quick hash of each row. If `tied`, it does not depend on the order of the columns.

    Otherwise columns that hold the same values in another order are told apart too.
    """
    keys = np.zeros((), dtype=np.uint64)
    for place, column in enumerate(columns):
        bits = column.view(">u8").astype(np.uint64)  # Swapped: a round number's low bytes are 0.
        bits *= _mixed(bits.sum(keepdims=True) + (0 if tied else place)) | 1
        keys = np.add(bits, keys, out=bits)
    return keys


def sample_by_value(columns: Iterable[Floats], rows: int, most: int) -> Ints:
    """All row numbers, or `most` of them: the same rows in any order of the rows and columns."""
    if rows <= most:
        return np.arange(rows)
    keys = row_keys(columns)
    # Sorting a part is quicker, but it would be a biased part if many rows are equal.
    part = np.flatnonzero(keys < 2**64 // rows * min(4 * most, rows - 1))
    if len(np.unique(keys[part])) < max(most, 0.99 * len(part)):
        part = np.arange(rows)
    return np.sort(part[keys[part].argsort()[np.arange(most) * len(part) // most]])


def _mixed(keys: Hashes) -> Hashes:
    """A hash of each key: rounds of shifting and multiplying by a large odd number."""
    for _ in range(2):
        keys = (keys ^ keys >> 29) * 0x9E3779B97F4A7C15 + 1
    return np.asarray(keys ^ keys >> 32, dtype=np.uint64)
