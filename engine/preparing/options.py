"""What a user can say about a table's columns."""

from dataclasses import dataclass

from engine.data.scaling import SCALES
from engine.settings import Settings, rare_setting, setting

NONE = "none"
"""In place of a column or a list: there is none, so guess none."""
AUTO = "auto"


@dataclass(frozen=True)
class ColumnOptions(Settings):
    """From a table to a data set."""

    scale: str = setting(
        str,
        "auto",
        "Scaling",
        "auto z-scores the columns when one would drown the others.",
        choices=SCALES,
    )
    missing: str = setting(
        str,
        "fill",
        "Missing",
        "Fill in missing values from similar rows, or drop the rows that have any.",
        choices=("fill", "drop"),
    )
    names: tuple[str, ...] = setting(tuple, (), "Names", "Names for the columns, in order.")
    average: bool = setting(
        bool, False, "Average", "Average numbered items into scores: Use1 to Use5 into Use."
    )
    reverse: tuple[str, ...] = setting(
        tuple, (), "Reverse", "Items whose scale runs the other way (1 counts as 5), or none."
    )
    log: tuple[str, ...] = rare_setting(
        tuple, "Logs", "Columns to take logarithms of, or none. auto takes those with long tails."
    )
    wild: str = setting(
        str,
        "gap",
        "Wild values",
        "Treat a value that lies far from all others as a gap, or keep it as typed.",
        choices=("gap", "keep"),
        in_form=False,
    )
    order: str | None = rare_setting(
        str, "Word order", "A scale's words from low to high: poor,fair,good. Part scales with ;."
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
        tuple, "Missing codes", "The numbers or words that stand for no answer, or none."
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

    @property
    def keeps_wild(self) -> bool:
        """Where no number stands for a gap, a far one does not either."""
        return self.wild == "keep" or [code.lower() for code in self.missing_codes] == [NONE]
