"""Columns from values that are already apart, and a name of its own for each."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from engine.data.arrays import Floats
from engine.data.table import Column, Words
from engine.reading.cells import tidy
from engine.reading.kinds import filled
from engine.reading.store import WordsSoFar
from engine.wording import count


def text_column(heading: str, cells: list[str]) -> Column:
    """Its cells are read as those of a file with decimal points."""
    found = WordsSoFar(len(cells))
    numbers = found.read(cells, slice(None), ".")
    words = found.words(len(cells)) if found.known else None
    return Column("", numbers, lambda rows: [cells[r] for r in rows], heading=heading, words=words)


def number_column(heading: str, numbers: Floats) -> Column:
    """NaN is an empty cell."""
    gaps = np.isnan(numbers)
    words = Words([""], gaps.astype(np.int32) - 1) if gaps.any() else None
    return Column("", numbers, heading=heading, words=words)


def named(columns: Iterable[Column]) -> tuple[tuple[Column, ...], tuple[str, ...]]:
    """Those that have a heading or a value, named after their headings; and a note on the rest."""
    kept, taken, dropped = list[Column](), dict[str, int](), 0
    for column in columns:
        heading = column.heading or ""
        if not tidy(heading) and _is_empty(column):
            dropped += 1
            continue
        unnamed = "x" if column.heading is None else "column "
        name = stem = " ".join(heading.split()) or f"{unnamed}{len(kept) + 1}"
        while name in taken:
            taken[stem] += 1
            name = f"{stem} ({taken[stem]})"
        taken[name] = 1
        kept.append(replace(column, name=name))
    note = f"Skipped {count(dropped, 'column')} with no name and no values."
    return tuple(kept), (note,) if dropped else ()


def _is_empty(column: Column) -> bool:
    words = column.words
    return words is not None and not filled(words.texts) and bool(np.isnan(column.numbers).all())
