"""The largest table that is read, and the refusal of a larger one."""

from engine.errors import DataError

MOST_LINES = 5_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 100_000_000
# 50 million numbers take 1.3 GB when written at full precision.
MOST_BYTES = 2_000_000_000


def check_size(name: str, *, size: int = 0, lines: int = 0, columns: int = 0) -> None:
    for amount, most, unit in (
        (size, MOST_BYTES, "bytes"),
        (lines, MOST_LINES, "lines"),
        (columns, MOST_COLUMNS, "columns"),
        (lines * columns, MOST_CELLS, "cells"),
    ):
        if amount > most:
            raise DataError(
                f"{name} has more than {most:,} {unit}, the most that groupup reads. "
                "Save a part of it, such as a random sample of the rows."
            )
