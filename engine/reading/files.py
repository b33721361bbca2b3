"""From a file to a table."""

import os
import sys
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from engine.data.table import Table
from engine.errors import DataError
from engine.progress import Progress, unwatched
from engine.reading.limits import check_size
from engine.reading.options import FileOptions
from engine.reading.text_table import text_table

_STANDARD_INPUT = "standard input"
_CHUNK_BYTES = 1 << 20
# xlsx and ods are zip archives; xls is a compound file.
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_table(path: str, options: FileOptions, progress: Progress = unwatched) -> Table:
    """The table in a text file or a workbook. The path "-" is standard input."""
    name = _STANDARD_INPUT if path == "-" else Path(path).name
    try:
        if path == "-":
            content = _standard_input(sys.stdin.buffer)
        else:
            with open(path, "rb") as file:
                check_size(name, size=os.fstat(file.fileno()).st_size)
                content = _content(name, file, progress)
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}.") from None
    if isinstance(content, str):
        notes = (f"--sheet has no effect: {name} is no workbook.",) if options.sheet else ()
        return text_table(name, content, options, progress, notes, is_workbook=False)
    from engine.reading.workbook import sheet_text  # Slow to import, and seldom needed.

    text, said = sheet_text(name, content, options, progress)
    return text_table(name, text, options, progress, said, is_workbook=True)


@lru_cache(maxsize=1)
def _standard_input(stream: BinaryIO) -> str | bytearray:
    """It can be read only once, but the explorer asks again when an option changes."""
    return _content(_STANDARD_INPUT, stream, unwatched)


def _content(name: str, file: BinaryIO, progress: Progress) -> str | bytearray:
    """A workbook's bytes, or else the text, with its lines ending in \\n."""
    content, lines, is_workbook = bytearray(), 0, False
    while chunk := file.read(_CHUNK_BYTES):
        progress("reading", 0)
        content += chunk
        is_workbook = content.startswith(_WORKBOOK_STARTS)
        lines += 0 if is_workbook else chunk.count(b"\n")
        check_size(name, size=len(content), lines=lines)
    if is_workbook:
        return content
    text = _decode(name, content)
    del content
    # Python's csv module ends lines with the first of these on Windows, if it is used carelessly.
    for line_end in ("\r\r\n", "\r\n", "\r"):
        progress("reading", 0)
        text = text.replace(line_end, "\n") if "\r" in text else text
    return text


def _decode(name: str, content: bytearray) -> str:
    from charset_normalizer import from_bytes  # Slow to import, and generators need none.

    # A table is mostly punctuation, which at the usual threshold counts as garbled text.
    match = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10).best()
    if match is None:
        raise DataError(
            f"{name} is neither a workbook nor text in UTF-8, UTF-16 or Windows-1252. "
            "If it is packed, unpack it; otherwise save it as CSV in UTF-8."
        )
    return str(match)
