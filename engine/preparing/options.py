"""What a user can say about a table's columns."""

from dataclasses import dataclass

from engine.data.scaling import SCALES
from engine.settings import Settings, rare_setting, setting

NONE = "none"
"""As `truth`: there is no known class. As `missing_codes`: every number is a real value."""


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
    missing: str = setting(
        str,
        "fill",
        "Missing",
        "Fill in missing values, or drop the rows that have any.",
        choices=("fill", "drop"),
    )
    names: tuple[str, ...] = setting(tuple, (), "Names", "Names for the columns, in order.")
    average: bool = setting(
        bool, False, "Average", "Average numbered items into scores: Use1 to Use5 into Use."
    )
    reverse: tuple[str, ...] = setting(
        tuple, (), "Reverse", "Items whose scale runs the other way: 1 counts as 5."
    )
    columns: tuple[str, ...] = rare_setting(
        tuple, "Columns", "Cluster on these columns alone. A..B is a run of columns."
    )
    include: tuple[str, ...] = rare_setting(tuple, "Include", "Cluster on these columns as well.")
    describe: tuple[str, ...] = rare_setting(
        tuple, "Describe", "Only tabulate these columns against the clusters."
    )
    ignore: tuple[str, ...] = rare_setting(tuple, "Ignore", "Set these columns aside.")
    truth: str | None = rare_setting(
        str, "Known class", "The column of known classes to compare with, or none."
    )
    missing_codes: tuple[str, ...] = rare_setting(
        tuple, "Missing codes", "The numbers that stand for no answer, or none."
    )
    image_shape: str | None = rare_setting(
        str, "Picture size", "Each row is a picture of this height and width, such as 8x8."
    )
    data_cols: int | None = rare_setting(
        int, "Data columns", "Course format: the first N columns are the data.", minimum=1
    )
    categories: int | None = rare_setting(
        int,
        "Class columns",
        "Course format: the next N columns mark the class with 0 and 1.",
        minimum=0,
    )
