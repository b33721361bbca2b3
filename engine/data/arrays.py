"""Array types, and the few operations on them that every part needs."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine.errors import DataError

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]

# Squares of values between these stay far from overflow and underflow, even summed.
_SAFE_MAGNITUDES = (1e-60, 1e60)
_ROWS_AT_ONCE = 10_000


def finite_rows(data: ArrayLike) -> Floats:
    """(n, d) read-only rows of a caller's array, a flat one as a column; or a refusal."""
    try:
        given = np.asarray(data)
        if given.dtype.kind in "cmM":
            raise TypeError(f"not {given.dtype}")
        with np.errstate(over="ignore"):
            values = given.astype(np.float64, order="C", copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise DataError(
            f"The data must be a dense array of numbers, in equally long rows ({error})."
        ) from None
    if values.ndim not in (1, 2):
        raise DataError(f"The data must be rows by columns, but has {values.ndim} dimensions.")
    if not values.size:
        raise DataError(f"The data has no {'columns' if len(values) else 'rows'}.")
    if isinstance(data, np.ndarray) and hasattr(data, "mask"):  # numpy.ma is slow to import.
        values = np.where(data.mask, np.nan, values)
    values = values.reshape(len(values), -1)
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        what = "NaN or masked" if np.isnan(values[row, column]) else "infinite"
        raise DataError(
            f"The value at row {row}, column {column} (counted from 0) is {what}. "
            "Fill it in or remove the row."
        )
    values.flags.writeable = False  # Of a view: the caller's own array stays writable.
    return values


def safe_unit(values: Floats) -> float:
    """A power of two to divide by, exactly, so that squares can be taken; 1 for usual data."""
    largest = max(float(values.max()), -float(values.min()))
    if largest == 0 or _SAFE_MAGNITUDES[0] < largest < _SAFE_MAGNITUDES[1]:
        return 1.0
    return max(math.ldexp(1, math.frexp(largest)[1] - 2), math.ulp(0))


def squared_lengths(vectors: Floats) -> Floats:
    """(n, d) -> (n,)"""
    return np.einsum("ij,ij->i", vectors, vectors)


def quantiles(values: Floats, *shares: float) -> Floats:
    """The quantiles of each column. `np.quantile` gives the same, but imports a slow module."""
    ordered, places = np.sort(values, axis=0), np.multiply(shares, len(values) - 1)
    low, high = ordered[places.astype(int)], ordered[np.ceil(places).astype(int)]
    return np.asarray(low + ((high - low).T * (places % 1)).T)


def first_nearest(distances: Floats) -> Ints:
    """(n, k) -> (n,) each row's nearest of k. Of those equal but for rounding, the first."""
    return (distances <= distances.min(axis=1, keepdims=True) * (1 + 1e-12)).argmax(axis=1)


def group_means(values: Floats, labels: Ints, groups: int) -> Floats:
    """(n, d) and (n,) -> (groups, d). Negative labels belong to no group."""
    if len(labels) and labels.min() < 0:
        values, labels = values[labels >= 0], labels[labels >= 0]
    if not len(labels):
        return np.zeros((groups, values.shape[1]))
    # Summing offsets from one member keeps the digits of groups far from the origin.
    member = np.zeros(groups, dtype=np.intp)
    member[labels] = np.arange(len(labels))
    means = values[member]
    sizes = np.maximum(np.bincount(labels, minlength=groups), 1)
    for column, mean in zip(values.T, means.T, strict=True):
        mean += np.bincount(labels, column - mean[labels], groups) / sizes
    return means


def distinct_rows(values: Floats, enough: int) -> int:
    """How many different rows there are. Counting stops once there are `enough`."""
    seen: set[bytes] = set()
    start, size = 0, 2 * enough
    while start < len(values) and len(seen) < enough:
        # Adding 0 turns -0 into 0, so that equal rows have equal bytes.
        block = np.add(values[start : start + size], 0.0, order="C")
        seen.update(block.view(f"V{block[0].nbytes}").ravel().tolist())
        start, size = start + size, min(2 * size, _ROWS_AT_ONCE)
    return len(seen)


def sample_rows(rows: int, most: int, seed: int = 0) -> Ints:
    """All row numbers, or a seeded, sorted sample of `most` of them."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))
