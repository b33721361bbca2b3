"""From a table to a data set."""

import numpy as np

from engine.dataset import Classes, Dataset
from engine.errors import DataError, SettingError
from engine.reading.options import ColumnOptions
from engine.scaling import fit_scaling
from engine.table import Column, ColumnUse, Role, Source, Table
from engine.wording import count, listing


def prepare(table: Table, options: ColumnOptions, metric: str | None = None) -> Dataset:
    """`metric` is the distance that the user asked for, if any."""
    names = [column.name for column in table.columns]
    for name in filter(None, (*options.columns, *options.ignore, options.truth)):
        if name not in names:
            raise SettingError("columns", f"No column is named {name}. Try {listing(names, 'or')}.")
    uses = tuple(_use(column, index, options) for index, column in enumerate(table.columns))
    clustered = [use.column for use in uses if use.role is Role.CLUSTERED]
    if not clustered:
        raise DataError(f"{table.name} has no column of numbers to cluster on.")
    values = np.column_stack([column.numbers for column in clustered])
    rows = np.flatnonzero(np.isfinite(values).all(axis=1))
    left_out = len(values) - len(rows)
    known = [use.column for use in uses if use.role is Role.CLASS]
    classes = None
    if len(known) > 1:
        codes = np.column_stack([column.numbers[rows] for column in known]).argmax(axis=1)
        classes = Classes("class", tuple(f"class {i + 1}" for i in range(len(known))), codes)
    elif known:
        found, codes = np.unique(known[0].cells(rows), return_inverse=True)
        classes = Classes(known[0].name, tuple(found.tolist()), codes)
    scaling = fit_scaling(values[rows], options.scale)
    return Dataset(
        scaling.apply(values[rows]),
        tuple(column.name for column in clustered),
        table.name,
        scaling,
        classes,
        source=Source(table, uses, rows),
        notes=(f"Left out {count(left_out, 'incomplete row')}.",) if left_out else (),
    )


def _use(column: Column, index: int, options: ColumnOptions) -> ColumnUse:
    if column.name == options.truth:
        return ColumnUse(column, Role.CLASS, "chosen with --truth")
    if options.data_cols and index >= options.data_cols:
        marks_class = index < options.data_cols + (options.categories or 0)
        return ColumnUse(column, Role.CLASS if marks_class else Role.ASIDE, "after --data-cols")
    if column.name in options.ignore or (options.columns and column.name not in options.columns):
        return ColumnUse(column, Role.ASIDE, "not chosen")
    if np.isnan(column.numbers).mean() > 0.5:
        return ColumnUse(column, Role.DESCRIBED, "text")
    return ColumnUse(column, Role.CLUSTERED, "numbers")
