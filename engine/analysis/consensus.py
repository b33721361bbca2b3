"""Clusters of sequences: which letters they have at each position."""

import numpy as np

from engine.analysis.agreement import cross_table
from engine.data.arrays import Floats, Ints
from engine.data.dataset import Dataset


def alphabet(data: Dataset) -> tuple[str, ...] | None:
    """The letters, if every column is a position in a sequence."""
    found = {data.levels.get(column) for column in range(len(data.columns))}
    letters = found.pop() if len(found) == 1 else None
    return letters if letters and all(len(letter) == 1 for letter in letters) else None


def letter_shares(data: Dataset, labels: Ints, clusters: int) -> Floats:
    """(clusters, letters, positions) shares; 0 for a cluster without rows."""
    shape = (clusters, len(data.levels[0]))
    codes = np.rint(data.scaling.undo(data.values)).astype(np.int32)
    counts = np.stack([cross_table(labels, column, shape) for column in codes.T], axis=2)
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def consensus(shares: Floats, letters: tuple[str, ...]) -> str:
    """One cluster's (letters, positions) shares -> its commonest letter at each position."""
    return "".join(letters[code] for code in shares.argmax(axis=0))
