"""What a user can say about a file: how it is laid out, and what to do with its columns."""

from dataclasses import dataclass
from typing import Any

from engine.errors import SettingError
from engine.scaling import SCALES
from engine.settings import Settings, setting

NONE = "none"
"""As `truth`: there is no known class. As `missing_codes`: every number is a real value."""

_DECIMAL_WORDS = {".": "point", "dot": "point", ",": "comma"}


def _decimal_word(mark: Any) -> str:
    if mark not in _DECIMAL_WORDS:
        raise SettingError("decimal", f"decimal must be auto, point or comma, not {mark!r}.")
    return _DECIMAL_WORDS[mark]


def _rare(kind: type, label: str, help: str, **details: Any) -> Any:
    """A setting that is unset by default, and that the explorer's form leaves out."""
    return setting(kind, () if kind is tuple else None, label, help, in_form=False, **details)


@dataclass(frozen=True)
class FileOptions(Settings):
    """From a file to a table."""

    sheet: str | None = setting(str, None, "Sheet", "A workbook's sheet, by name or number.")
    delimiter: str | None = _rare(
        str, "Delimiter", "What separates the values: a character such as ';', tab or space."
    )
    decimal: str = setting(
        str,
        "auto",
        "Decimal mark",
        "Whether a half is written 0.5 or 0,5.",
        choices=("auto", "point", "comma"),
        other=_decimal_word,
        in_form=False,
    )
    header: bool | None = _rare(bool, "Header", "Whether the first row names the columns.")
    skip: int | None = _rare(int, "Skip", "The table starts after this many lines.", minimum=0)
    totals: bool | None = _rare(bool, "Totals", "Whether the last row holds totals or averages.")
    pad: bool | None = _rare(bool, "Pad", "A row with too few values lacks its last ones.")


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
    columns: tuple[str, ...] = _rare(
        tuple, "Columns", "Cluster on these columns alone. A..B is a run of columns."
    )
    include: tuple[str, ...] = _rare(tuple, "Include", "Cluster on these columns as well.")
    describe: tuple[str, ...] = _rare(
        tuple, "Describe", "Only tabulate these columns against the clusters."
    )
    ignore: tuple[str, ...] = _rare(tuple, "Ignore", "Set these columns aside.")
    truth: str | None = _rare(
        str, "Known class", "The column of known classes to compare with, or none."
    )
    missing_codes: tuple[str, ...] = _rare(
        tuple, "Missing codes", "The numbers that stand for no answer, or none."
    )
    image_shape: str | None = _rare(
        str, "Picture size", "Each row is a picture of this height and width, such as 8x8."
    )
    data_cols: int | None = _rare(
        int, "Data columns", "Course format: the first N columns are the data.", minimum=1
    )
    categories: int | None = _rare(
        int,
        "Class columns",
        "Course format: the next N columns mark the class with 0 and 1.",
        minimum=0,
    )
