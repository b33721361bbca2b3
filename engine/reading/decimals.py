"""Which decimal mark each column uses. It matters only for cells like 1,234."""

import math
from collections import Counter
from dataclasses import dataclass

from engine.errors import SettingError
from engine.reading.cells import EITHER_MARK, read_with
from engine.reading.dialect import Record, line_number

_MARKS = {"point": ".", "comma": ","}
# A file's separator tells the language settings that it was saved with.
_USUAL_MARK = {",": ".", ";": ","}


@dataclass(frozen=True)
class Marks:
    of_file: str
    of_columns: list[str]
    notes: tuple[str, ...] = ()


def find_marks(
    text: str, sample: list[Record], width: int, delimiter: str, chosen: str, typed: bool
) -> Marks:
    """`typed` is for a workbook's text, in which every number cell has a point."""
    if chosen != "auto":
        return Marks(_MARKS[chosen], [_MARKS[chosen]] * width)
    if delimiter != ";" and not any("," in "".join(row.cells) for row in sample):
        return Marks(".", ["."] * width)
    votes: list[Counter[str]] = [Counter() for _ in range(width)]
    doubts: dict[int, Record] = {}
    for row in sample:
        for place, cell in enumerate(row.cells):
            if "," in cell or ("." in cell and not typed):
                readings = [mark for mark in ".," if not math.isnan(read_with(cell, mark))]
                if len(readings) == 1:
                    votes[place][readings[0]] += 1
                elif readings:
                    doubts.setdefault(place, row)
    total = sum(votes, Counter())
    notes, mark = [], "," if total[","] > total["."] else "."
    if doubts and not total:
        place, row = next(iter(doubts.items()))
        mark = _settle(text, row, place, sample, delimiter)
        notes.append(
            f"Read {row.cells[place].strip()} as {read_with(row.cells[place], mark):g}. "
            f"For the other reading, give --decimal {'comma' if mark == '.' else 'point'}."
        )
    elif mark == ",":
        notes.append("Read commas as decimal marks.")
    columns = [EITHER_MARK if len(vote) > 1 else next(iter(vote), mark) for vote in votes]
    if typed:
        columns = [EITHER_MARK if each == "," else each for each in columns]
    if not total and not doubts:  # Only whole numbers: an export's decimals go by the separator.
        mark = _USUAL_MARK.get(delimiter, mark)
    return Marks("." if typed else mark, columns, tuple(notes))


def _settle(text: str, row: Record, place: int, sample: list[Record], delimiter: str) -> str:
    """The mark of a file in which every number with a mark can be read both ways."""
    cell = row.cells[place].strip()
    # 950 beside 1.200 suggests thousands; decimals would have been written 950.000.
    hundreds = any(len(c := other.cells[place].strip()) == 3 and c.isdigit() for other in sample)
    if "," not in cell and not hundreds:
        return "."
    if "," in cell and delimiter in _USUAL_MARK and not (hundreds and delimiter == ";"):
        return _USUAL_MARK[delimiter]
    raise SettingError(
        "decimal",
        f"Line {line_number(text, row.start):,} has {cell}, which may be "
        f"{read_with(cell, '.'):g} or {read_with(cell, ','):g}. "
        "For the first, give --decimal point; for the second, --decimal comma.",
    )
