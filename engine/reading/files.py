"""From a file to a table."""

import os
import sys
from contextlib import nullcontext
from pathlib import Path

from engine.errors import DataError
from engine.progress import Progress, unwatched
from engine.reading.limits import check_size
from engine.reading.options import FileOptions
from engine.reading.text_table import text_table
from engine.table import Table

_CHUNK_BYTES = 1 << 20
# xlsx and ods are zip archives; xls is a compound file.
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]


def read_table(path: str, options: FileOptions, progress: Progress = unwatched) -> Table:
    """The table in a text file or a workbook. The path "-" is standard input."""
    name = "standard input" if path == "-" else Path(path).name
    content = _read_bytes(path, name, progress)
    is_workbook = content.startswith(_WORKBOOK_STARTS)
    if is_workbook:
        from engine.reading.workbook import sheet_text

        text, notes = sheet_text(name, content, options, progress)
    else:
        text = _decode(name, content)
        notes = (f"--sheet has no effect: {name} is no workbook.",) if options.sheet else ()
    del content
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text_table(name, text, options, progress, is_workbook, notes)


def _read_bytes(path: str, name: str, progress: Progress) -> bytearray:
    content = bytearray()
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            check_size(name, size=0 if path == "-" else os.fstat(file.fileno()).st_size)
            lines = 0
            while chunk := file.read(_CHUNK_BYTES):
                progress("reading", 0)
                content += chunk
                lines += chunk.count(b"\n")
                is_text = not content.startswith(_WORKBOOK_STARTS)
                check_size(name, size=len(content), lines=lines * is_text)
    except OSError as error:
        raise DataError(f"Cannot read {path}: {error.strerror}.") from None
    return content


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
