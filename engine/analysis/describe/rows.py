"""What rows are called, and which are typical of their cluster."""

import numpy as np

from engine.analysis.report import Report
from engine.data.arrays import Ints
from engine.data.dataset import Dataset
from engine.data.table import Column

_TYPICAL_ROWS = 3


def id_column(data: Dataset) -> Column | None:
    """The column that names the rows. A real ID goes before a running number."""
    ids = [use.column for use in data.source.uses if use.identifies] if data.source else []
    return min(ids, key=lambda column: (np.diff(column.numbers[:100]) == 1).all(), default=None)


def row_numbers(data: Dataset, rows: Ints) -> Ints:
    """Where these rows are among the file's data rows, counted from 1."""
    return (data.source.rows[rows] if data.source else rows) + 1


def row_names(data: Dataset, rows: Ints) -> list[str]:
    """These rows' IDs; "row 8" for one that has none."""
    numbers, column = row_numbers(data, rows), id_column(data)
    ids = column.cells(numbers - 1) if column else [""] * len(rows)
    return [name.strip() or f"row {number}" for name, number in zip(ids, numbers, strict=True)]


def typical_rows(report: Report) -> tuple[Ints, ...]:
    """The few rows nearest to each centre, found without sorting all the rows."""
    labels, clusters = report.result.labels, report.result.clusters
    if not clusters:
        return ()
    waiting, places = labels >= 0, []
    if report.data.filled is not None:  # A filled-in mean makes any row look central.
        complete = waiting & ~report.data.filled.any(axis=1)
        has_enough = np.bincount(labels[complete], minlength=clusters) >= _TYPICAL_ROWS
        waiting &= complete | ~has_enough[labels]
    for _ in range(_TYPICAL_ROWS):
        least, first = np.full(clusters, np.inf), np.full(clusters, len(labels))
        np.minimum.at(least, labels[waiting], report.distances[waiting])
        tied = np.flatnonzero(waiting & (report.distances == least[labels]))
        np.minimum.at(first, labels[tied], tied)
        waiting[first[first < len(labels)]] = False
        places.append(first)
    return tuple(rows[rows < len(labels)] for rows in np.transpose(places))
