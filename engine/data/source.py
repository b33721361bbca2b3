"""Where a data set came from, and the role that each of the table's columns was given."""

from dataclasses import dataclass
from enum import StrEnum

from engine.data.arrays import Ints
from engine.data.table import Column, Table

CHOSEN = "as chosen"
"""The reason for a role that the user gave."""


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
    span: str = ""
    """What its values range over: "1 to 5", or "3 values"."""
    feeds: str = ""
    """The data set's column that it became, or the score that it is averaged into."""
    is_reversed: bool = False
    is_logged: bool = False
    wild: int = 0
    """How many of its cells were taken for slips."""
    words: tuple[str, ...] = ()
    """Its words in their present order, if they are few enough to be the steps of a scale."""


@dataclass(frozen=True, eq=False)
class Source:
    """Where a data set's rows came from."""

    table: Table
    uses: tuple[ColumnUse, ...]
    """One per column of the table, in order."""
    rows: Ints
    """(n,) the table's row for each row of the data set."""
