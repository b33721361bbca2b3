"""From a file to a table."""

import csv
from pathlib import Path

import numpy as np
from charset_normalizer import from_bytes

from engine.errors import DataError
from engine.progress import Progress, unwatched
from engine.reading.options import FileOptions
from engine.table import Column, Table


def read_table(path: str, options: FileOptions, progress: Progress = unwatched) -> Table:
    progress("reading", 0)
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None
    text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    lines = [line for line in str(text or "").splitlines() if line.strip()]
    if not lines:
        raise DataError(f"{path} holds no table.")
    delimiter = options.delimiter or next((mark for mark in "\t;," if mark in lines[0]), None)
    rows = list(csv.reader(lines, delimiter=delimiter) if delimiter else map(str.split, lines))
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise DataError(f"Row {index + 1} has {len(row)} values; the first has {len(rows[0])}.")
    has_header = any(np.isnan(_number(cell)) for cell in rows[0])
    names = rows.pop(0) if has_header else [f"x{index + 1}" for index in range(len(rows[0]))]
    if not rows:
        raise DataError(f"{path} has a header but no rows.")
    columns = tuple(
        Column(name, np.array([_number(cell) for cell in cells]), list(cells))
        for name, cells in zip(names, zip(*rows, strict=True), strict=True)
    )
    return Table(Path(path).name, columns, has_header)


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan
