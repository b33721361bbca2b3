"""Array types, and the few operations on them that every part needs."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]

# Squares of values between these stay far from overflow and underflow, even summed.
_SAFE_MAGNITUDES = (1e-60, 1e60)


def safe_unit(values: Floats) -> float:
    """A power of two to divide by, exactly, so that squares can be taken; 1 for usual data."""
    largest = max(float(values.max()), -float(values.min()))
    if largest == 0 or _SAFE_MAGNITUDES[0] < largest < _SAFE_MAGNITUDES[1]:
        return 1.0
    return max(math.ldexp(1, math.frexp(largest)[1] - 2), math.ulp(0))


def squared_lengths(vectors: Floats) -> Floats:
    """(n, d) -> (n,)"""
    return np.einsum("ij,ij->i", vectors, vectors)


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


def sample_rows(rows: int, most: int, seed: int = 0) -> Ints:
    """All row numbers, or a seeded, sorted sample of `most` of them."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))
