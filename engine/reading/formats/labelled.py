"""SPSS and Stata files, with their labels and the values that they declare missing."""

import io
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyreadstat

from engine.data.table import Column, Table
from engine.errors import DataError
from engine.progress import Progress
from engine.reading.answers import is_answer
from engine.reading.cells import folded, is_non_answer
from engine.reading.options import FileOptions
from engine.reading.tables import MOST_CELLS, MOST_LINES, build_table, check_size, column_of
from engine.wording import count, listing

# The library gives each value as an object of 32 bytes, so a large file is read in passes.
_CELLS_AT_ONCE = 5_000_000
# The library's own dates cover only some formats, overflow, and wrap durations at 24 hours.
_RAW: Any = {"user_missing": True, "output_format": "dict", "disable_datetime_conversion": True}
_DURATION = re.compile(r"[DM]?TIME\d")
# By display format: the moment that 0 stands for, and how many of its last unit 1 stands for.
_CALENDARS = {
    r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS": ("1582-10-14T00:00:00.000", 1000),
    r"%-?t[cC]": ("1960-01-01T00:00:00.000", 1),
    r"%-?t?d": ("1960-01-01", 1),
    r"%-?tm": ("1960-01", 1),
    r"%-?tq": ("1960-01", 3),
    r"%-?th": ("1960-01", 6),
    r"%-?tw": ("1960-01-01", 7),
}
_FARTHEST = 1e15  # Times 1,000 it still fits the 64 bits of NumPy's dates.


def read(name: str, content: memoryview, options: FileOptions, progress: Progress) -> Table:
    is_spss = bytes(content[:3]) == b"$FL"
    kind, reader = ("an SPSS", pyreadstat.read_sav) if is_spss else ("a Stata", pyreadstat.read_dta)

    def load(**asked: Any) -> Any:
        try:
            return reader(io.BytesIO(content), encoding=options.encoding, **_RAW, **asked)
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError) as error:
            raise DataError(
                f"Cannot read {name} as {kind} file ({error}). It may be damaged, or need "
                "--encoding. Save its table as CSV."
            ) from None

    _, about = load(metadataonly=True)
    names, columns = about.column_names, list[Column]()
    rows = max(about.number_rows or 0, 0)  # Not every file says.
    check_size(name, lines=rows, columns=len(names))
    most_rows = min(MOST_LINES, MOST_CELLS // max(len(names), 1))
    step = max(_CELLS_AT_ONCE // (rows or most_rows), 1)
    for first in range(0, len(names), step):
        progress("reading", first / len(names))
        values, about = load(usecols=names[first : first + step], row_limit=most_rows + 1)
        columns += [_column(heading, held, about) for heading, held in values.items()]
        check_size(name, lines=len(columns[0].numbers), columns=len(names))
    declared = [column.heading or "" for column in columns if column.stored]
    which = listing(declared) if len(declared) < 4 else count(len(declared), "column")
    note = f"Codes that the file declares missing are left out, in {which}."
    return build_table(name, columns, (note,) if declared else ())


def _column(heading: str, values: list[Any], about: Any) -> Column:
    ranges = about.missing_ranges.get(heading, ())
    letters = about.missing_user_values.get(heading, ())  # Stata's .a to .z

    def is_missing(value: Any) -> bool:
        return value in letters or any(
            type(value) is type(span["lo"]) and span["lo"] <= value <= span["hi"] for span in ranges
        )

    if about.readstat_variable_types[heading] == "float":  # 5.1, not 5.099999904
        values = [float(str(np.float32(v))) if isinstance(v, float) else v for v in values]
    missing = set(filter(is_missing, set(values))) if ranges or letters else set()
    shown = about.original_variable_types[heading] or ""
    known = [None if value in missing else value for value in values]
    dates = _dates(known, shown)
    declared = "time" if dates else ""
    if _DURATION.match(shown):
        known, declared = [value and round(value / 3600, 8) for value in known], "measure"
    known = dates or known
    held = (
        f".{raw}" if raw in letters else raw if raw in missing else value
        for raw, value in zip(values, known, strict=True)
    )
    labels = {
        float(value): label
        for value, label in about.variable_value_labels.get(heading, {}).items()
        if isinstance(value, int | float) and not is_missing(value)
    }
    is_nominal = about.variable_measure.get(heading) == "nominal" and _are_codes(known, labels)
    return replace(
        column_of(heading, known),
        label=about.column_names_to_labels.get(heading) or "",
        value_labels=labels,
        stored=column_of(heading, list(held)) if missing else None,
        declared=declared or ("category" if is_nominal else ""),
    )


def _are_codes(values: list[Any], labels: dict[float, str]) -> bool:
    """SPSS calls a new variable nominal by default, so IDs and Likert items often are too."""
    words = [word for label in labels.values() if not is_non_answer(word := folded(label))]
    is_likert = bool(words) and all(map(is_answer, words))
    return not is_likert and 2 * len(set(values)) <= len(values) and str not in map(type, values)


def _dates(values: list[Any], shown: str) -> list[Any] | None:
    """As ISO dates, if the display format is one of dates. An absurd value stays a number."""
    calendar = next((found for form, found in _CALENDARS.items() if re.match(form, shown)), None)
    if calendar is None:
        return None
    zero, numbers = np.datetime64(calendar[0]), np.array(values, dtype=float)
    is_date = np.abs(numbers) < _FARTHEST
    steps = np.rint(np.where(is_date, numbers, 0) * calendar[1]).astype(np.int64)
    if calendar[1] == 7:  # Stata's years have 52 weeks, and the first starts on 1 January.
        years, steps = np.divmod(steps, 52 * 7)
        zero = (np.datetime64("1960") + years).astype("datetime64[D]")
    moments = zero + steps
    unit: Any = next(u for u in ("D", "s", "ms") if (moments.astype(f"M8[{u}]") == moments).all())
    texts = np.datetime_as_string(moments, unit).tolist()
    return [
        t.replace("T", " ") if ok else v for t, ok, v in zip(texts, is_date, values, strict=True)
    ]
