"""A pandas or polars data frame, or an Arrow table, as the table that it would be in a CSV file."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from typing import Any

import numpy as np

from engine.data.table import Column, Table
from engine.progress import Progress, unwatched
from engine.reading.tables import LARGEST_EXACT, build_table, check_size, column_of, number_column

NAME = "the data frame"

_LIBRARIES = ("pandas", "polars", "pyarrow")
_CLASSES = ("DataFrame", "LazyFrame", "Series", "Table", "RecordBatch")


def is_frame(thing: object) -> bool:
    """Also true of a single series. It imports nothing."""
    return any(
        kind.__name__ in _CLASSES and kind.__module__.partition(".")[0] in _LIBRARIES
        for kind in type(thing).__mro__
    )


def table_of(frame: Any, name: str = NAME, progress: Progress = unwatched) -> Table:
    """Every row stays, in order. An index that is named, or is not numeric, comes first."""
    if hasattr(type(frame), "collect"):
        frame = frame.collect()
    elif len(frame.shape) == 1:
        frame = frame.to_frame()
    check_size(name, lines=frame.shape[0], columns=frame.shape[1])
    columns = list[Column]()
    for heading, values in _series(frame):
        progress("reading", len(columns) / (frame.shape[1] + 1))
        columns.append(_column(_heading(heading), values))
    return build_table(name, columns)


def _series(frame: Any) -> Iterator[tuple[object, Any]]:
    """By position, since pandas allows two columns with the same name."""
    if hasattr(type(frame), "column_names"):
        # pandas stores an index that has no name as a last column. In a CSV file it is the first.
        names = [re.sub(r"^__index_level_\d+__$", "", name) for name in frame.column_names]
        yield from sorted(zip(names, frame.columns, strict=True), key=lambda pair: pair[0] != "")
    elif hasattr(type(frame), "index"):
        for level, name in enumerate(frame.index.names):
            values = frame.index.get_level_values(level)
            if name is not None or values.dtype.kind not in "iuf":
                yield name, values.to_series()
        yield from frame.items()
    else:
        yield from zip(frame.columns, frame.get_columns(), strict=True)


def _heading(name: object) -> str:
    if isinstance(name, tuple):
        return " ".join(filter(None, map(_heading, name)))
    return "" if name is None else str(name)


def _column(heading: str, values: Any) -> Column:
    import narwhals.stable.v2 as nw

    if type(values).__module__.startswith("pyarrow"):
        import pyarrow as pa

        values = values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values])
        if pa.types.is_dictionary(values.type):
            coded = values.unify_dictionaries().combine_chunks()
            texts = pa.concat_arrays([coded.dictionary, pa.nulls(1, coded.dictionary.type)])
            rows = coded.indices.cast("int64").fill_null(-1).to_numpy()
            return _column(heading, texts).take(rows)
        if pa.types.is_timestamp(values.type):  # Python's own dates have no nanoseconds.
            values = values.cast(pa.timestamp("us", values.type.tz), safe=False)
    series = nw.from_native(values, series_only=True)
    if series.dtype == nw.Duration:
        hours = series.dt.total_milliseconds() / 3_600_000
        return replace(_column(heading, hours.to_native()), declared="measure")
    if series.dtype.is_integer() or series.dtype.is_float():
        missing = series.is_null().to_numpy()
        known = series.drop_nulls().to_numpy()
        numbers = np.full(len(series), np.nan)
        # A short float stands for its decimals: 5.1, not 5.099999904.
        numbers[~missing] = known.astype(str) if series.dtype == nw.Float32 else known
        too_large = LARGEST_EXACT if series.dtype.is_integer() else np.inf
        if not (np.abs(numbers) >= too_large).any():
            return number_column(heading, numbers)
    pairs = zip(series.to_list(), series.is_null().to_list(), strict=True)
    cells = [None if is_null else value for value, is_null in pairs]
    if all(isinstance(c, datetime) and c.time() == time() for c in cells if c is not None):
        cells = [cell and cell.date() for cell in cells]
    return column_of(heading, cells)
