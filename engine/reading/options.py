"""What a user can say about a file: how it is laid out, and what to do with its columns."""

from dataclasses import dataclass

from engine.scaling import SCALES
from engine.settings import Settings, setting


@dataclass(frozen=True)
class FileOptions(Settings):
    """From a file to a table."""

    delimiter: str | None = setting(
        str, None, "Delimiter", "What separates the values, such as ';' or tab.", in_form=False
    )


@dataclass(frozen=True)
class ColumnOptions(Settings):
    """From a table to a data set."""

    scale: str = setting(
        str,
        "auto",
        "Scaling",
        "auto z-scores the columns when their spreads are unlike.",
        choices=SCALES,
    )
    columns: tuple[str, ...] = setting(
        tuple, (), "Columns", "Cluster on these columns alone.", in_form=False
    )
    ignore: tuple[str, ...] = setting(
        tuple, (), "Ignore", "Set these columns aside.", in_form=False
    )
    truth: str | None = setting(
        str, None, "Known class", "The column of known classes to compare with.", in_form=False
    )
    data_cols: int | None = setting(
        int,
        None,
        "Data columns",
        "Course format: the first N columns are the data.",
        minimum=1,
        in_form=False,
    )
    categories: int | None = setting(
        int,
        None,
        "Class columns",
        "Course format: the next N columns mark the class with 0 and 1.",
        minimum=0,
        in_form=False,
    )
