"""A file's rows and columns as they were read, and the role that each column was given."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from engine.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    numbers: Floats
    """(rows,) NaN where a cell is not a number."""
    texts: list[str] | None = None
    """The cells as typed; None where `numbers` says everything."""
    label: str = ""
    """A longer wording from a second header row, such as a survey's question."""

    def cells(self, rows: Ints) -> list[str]:
        """These rows' cells as text."""
        if self.texts is not None:
            return [self.texts[row] for row in rows]
        return [
            "" if np.isnan(value) else repr(value).removesuffix(".0")
            for value in self.numbers[rows].tolist()
        ]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: tuple[Column, ...]
    has_header: bool = True
    notes: tuple[str, ...] = ()
    decimal: str = "."
    """The decimal mark in the cells' text."""

    def __len__(self) -> int:
        return len(self.columns[0].numbers)


class Role(StrEnum):
    CLUSTERED = "clustered on"
    CLASS = "known class"
    DESCRIBED = "described only"
    ASIDE = "set aside"


@dataclass(frozen=True, eq=False)
class ColumnUse:
    """What was done with a column, and why."""

    column: Column
    role: Role
    reason: str
    missing: int = 0
    identifies: bool = False
    """True for an ID: it names the rows wherever rows are listed."""


@dataclass(frozen=True, eq=False)
class Source:
    """Where a data set's rows came from."""

    table: Table
    uses: tuple[ColumnUse, ...]
    """One per column of the table, in order."""
    rows: Ints
    """(n,) the table's row for each row of the data set."""
