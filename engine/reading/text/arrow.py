"""A block of a large text, split and converted to numbers by Apache Arrow.

Arrays pass to NumPy as buffers: Arrow's own conversions import pandas if it is there.
"""

from collections import Counter
from itertools import compress, islice
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from engine.data.arrays import Floats, Ints
from engine.data.table import Words
from engine.reading.tables import CellReader

_TEXT = pa.dictionary(pa.int32(), pa.string())
# Each word for a missing value, such as NA, costs one pass over the block.
_MOST_WORDS = 4


def read_block(
    block: bytes, delimiter: str, readers: list[CellReader], numeric: list[bool], rows: slice
) -> None:
    """Raises ValueError, with nothing read, if a line has another width or may be a remark."""
    # Arrow takes one decimal mark, and the words for a missing value that have been seen so far.
    # A column with another mark or word comes back as text, which its reader then converts.
    mark = "," if any(reader.mark == "," for reader in readers) else "."
    seen = Counter(w for r in compress(readers, numeric) for w in islice(r.known, _MOST_WORDS))
    missing = [word for word, _ in seen.most_common(_MOST_WORDS) if word.encode() in block] or [""]
    names = list(map(str, range(len(readers))))

    def parse(**options: Any) -> list[Any]:
        table = csv.read_csv(
            pa.py_buffer(block),
            csv.ReadOptions(use_threads=False, column_names=names, block_size=len(block) + 1),
            # Arrow is a fifth faster if it need not look for quotes.
            csv.ParseOptions(delimiter=delimiter, quote_char='"' if b'"' in block else False),
            csv.ConvertOptions(check_utf8=False, decimal_point=mark, **options),
        )
        if len(table) != rows.stop - rows.start:
            raise ValueError("an empty line, or a line break in quotes")
        return [column.chunk(0) for column in table.combine_chunks().columns]

    plain = (is_numeric and r.mark == mark for is_numeric, r in zip(numeric, readers, strict=True))
    types = dict.fromkeys(names, _TEXT) | dict.fromkeys(compress(names, plain), pa.float64())
    try:
        parsed = parse(column_types=types, null_values=missing)
    except pa.ArrowInvalid:  # A column of numbers has a new word. Let Arrow work out the types.
        if b"0x" in block.lower():
            raise ValueError("Arrow would take 0x1 for a whole number") from None
        texts = {name: kind for name, kind in types.items() if kind == _TEXT}
        inferred = {"auto_dict_encode": True, "auto_dict_max_cardinality": len(block)}
        parsed = parse(column_types=texts, null_values=missing, **inferred)
    # Arrow does not say which word a missing cell held, so we read again for each further word.
    strings = {"column_types": dict.fromkeys(names, pa.string()), "strings_can_be_null": True}
    passes = (parse(null_values=[word], **strings) for word in missing[1:])
    columns = [_converted(missing, *cells) for cells in zip(parsed, *passes, strict=True)]
    blank = (at[np.array([not t.strip() for t in w.texts], bool)[w.codes]] for _, at, w in columns)
    if len(readers) - np.bincount(np.concatenate([*blank])).max(initial=0) < min(2, len(readers)):
        raise ValueError("a row with one cell or none may be a remark")
    for reader, (numbers, places, words) in zip(readers, columns, strict=True):
        reader.numbers[rows] = numbers
        reader.has_numbers |= isinstance(numbers, np.ndarray)
        if len(places):
            reader.read(rows if len(places) == len(parsed[0]) else rows.start + places, words)


def _converted(missing: list[str], cells: Any, *passes: Any) -> tuple[Floats | float, Ints, Words]:
    """Its numbers; and the places and texts of its other cells."""
    if cells.type == _TEXT:
        codes = np.from_dlpack(cells.indices).view("i4")
        return np.nan, np.arange(len(cells)), Words(cells.dictionary.to_pylist(), codes)
    rows, size = _missing_rows(cells), len(cells)
    is_number = cells.type in (pa.float64(), pa.int64()) and len(rows) < size
    numbers = np.frombuffer(cells.buffers()[1], str(cells.type), size) if is_number else np.nan
    if len(rows) < size and not np.isfinite(numbers).all():
        raise ValueError("Arrow has lost the text of a date, inf or nan")
    codes = np.zeros(len(rows), np.intp)
    for code, again in enumerate(passes, 1):
        codes[rows.searchsorted(_missing_rows(again))] = code
    words = Words.of(missing[code] for code in codes.tolist()) if passes else Words(missing, codes)
    return numbers, rows, words


def _missing_rows(cells: Any) -> Ints:
    """The rows in which this column has a missing value."""
    if cells.null_count in (0, len(cells)):
        return np.arange(cells.null_count)
    absent = np.unpackbits(~np.frombuffer(cells.buffers()[0], np.uint8), bitorder="little")
    return np.flatnonzero(absent[: len(cells)].view(bool))
