"""Clusterings that the verdict, its evidence and the choice of method share, each made once."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from engine.analysis.verdict.selection import judged_rows
from engine.data.arrays import Ints
from engine.data.dataset import Dataset
from engine.methods import cluster
from engine.methods.base import Method, Result
from engine.progress import Progress

_RESULTS: WeakKeyDictionary[Dataset, dict[Method, Result]] = WeakKeyDictionary()
_SAMPLES: WeakKeyDictionary[Dataset, Dataset] = WeakKeyDictionary()


def result_of(data: Dataset, method: Method, progress: Progress) -> Result:
    results = _RESULTS.setdefault(data, {})
    if method not in results:
        results[method] = cluster(data, method, progress)
    return results[method]


def judged_sample(data: Dataset) -> Dataset:
    """The data itself, unless it is large."""
    if data not in _SAMPLES and (sample := rows_of(data, judged_rows(data))) is not data:
        _SAMPLES[data] = sample
    return _SAMPLES.get(data, data)


def rows_of(data: Dataset, rows: Ints) -> Dataset:
    if len(rows) == len(data):
        return data
    if data.metric == "precomputed":
        names = tuple(data.columns[row] for row in rows)
        return Dataset(data.values[np.ix_(rows, rows)], names, data.name, metric=data.metric)
    filled = None if data.filled is None else data.filled[rows]
    return replace(
        data, values=data.values[rows], filled=filled, classes=None, described=(), source=None
    )
