"""The largest table that is read, and the refusal of a larger one."""

from engine.errors import DataError

MOST_LINES = 5_000_000
MOST_COLUMNS = 20_000
MOST_CELLS = 100_000_000
# 50 million numbers take 1.3 GB when written at full precision.
MOST_BYTES = 2_000_000_000
# Real tables unpack to 3 to 30 times their size.
_MOST_GROWTH = 200
_ALWAYS_ALLOWED = 50_000_000


def most_unpacked(size: int) -> int:
    """The bytes that a packed file of this size may unpack to."""
    return min(_ALWAYS_ALLOWED + _MOST_GROWTH * size, MOST_BYTES)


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
