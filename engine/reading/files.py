"""From a file to a table."""

import gzip
import io
import os
import sys
import zlib
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

from engine.data.table import Table
from engine.errors import DataError
from engine.progress import Progress, unwatched
from engine.reading.arff import arff_table, is_arff
from engine.reading.decoding import decoded
from engine.reading.fasta import fasta_table, is_fasta
from engine.reading.formats import Format, format_of
from engine.reading.labelled import labelled_table
from engine.reading.limits import MOST_BYTES, check_size, most_unpacked
from engine.reading.options import FileOptions
from engine.reading.text_table import text_table
from engine.wording import listing

_STANDARD_INPUT = "standard input"
_CHUNK_BYTES = 1 << 20


def read_table(path: str, options: FileOptions, progress: Progress = unwatched) -> Table:
    """The table in a file of any format that is read. The path "-" is standard input."""
    name = _STANDARD_INPUT if path == "-" else Path(path).name
    kind, content = _unpacked(name, path, progress)
    if kind is Format.WORKBOOK:
        from engine.reading.workbook import sheet_text  # Slow to import, and seldom needed.

        text, notes = sheet_text(name, content, options, progress)
        table = text_table(name, text, options, progress, is_workbook=True)
        unused = {"delimiter", "encoding"}
    elif kind is Format.TEXT:
        text, notes = decoded(name, content, options.encoding, progress)
        del content
        if is_arff(text) or is_fasta(text):
            table = (arff_table if is_arff(text) else fasta_table)(name, text, progress)
            unused = options.declared().keys() - {"encoding"}
        else:
            table, unused = text_table(name, text, options, progress), {"sheet"}
    else:
        table, notes = labelled_table(name, content, kind, options.encoding, progress), ()
        unused = options.declared().keys() - {"encoding"}
    return replace(table, notes=_without_effect(name, options, unused) + notes + table.notes)


def _without_effect(name: str, options: FileOptions, unused: set[str]) -> tuple[str, ...]:
    given = [
        setting.option
        for key, setting in options.declared().items()
        if key in unused and getattr(options, key) != setting.default
    ]
    verb = "has" if len(given) == 1 else "have"
    return (f"{listing(given)} {verb} no effect on a file like {name}.",) if given else ()


def _unpacked(name: str, path: str, progress: Progress) -> tuple[Format, bytearray]:
    try:
        if path == "-":
            kind, content = _standard_input(sys.stdin.buffer)
        else:
            with open(path, "rb") as file:
                check_size(name, size=os.fstat(file.fileno()).st_size)
                kind, content = _content(name, file, progress)
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}.") from None
    if kind is Format.GZIP:
        try:
            with gzip.open(io.BytesIO(content)) as packed:
                kind, content = _content(name, packed, progress, most_unpacked(len(content)))
        except (OSError, EOFError, zlib.error):
            raise DataError(f"{name} is a gzip file that is damaged or cut short.") from None
        if kind is Format.GZIP:
            raise DataError(f"{name} is packed twice. Unpack it first.")
    return kind, content


@lru_cache(maxsize=1)
def _standard_input(stream: BinaryIO) -> tuple[Format, bytearray]:
    """It can be read only once, but the explorer asks again when an option changes."""
    return _content(_STANDARD_INPUT, stream, unwatched)


def _content(
    name: str, file: BinaryIO | gzip.GzipFile, progress: Progress, most: int = MOST_BYTES
) -> tuple[Format, bytearray]:
    chunk = file.read(_CHUNK_BYTES)
    kind, content, lines = format_of(name, chunk), bytearray(), 0
    while chunk:
        progress("reading", 0)
        content += chunk
        lines += chunk.count(b"\n") if kind is Format.TEXT else 0
        check_size(name, size=len(content), lines=lines)
        if len(content) > most:
            raise DataError(f"{name} unpacks to far more than its size. Unpack it first.")
        chunk = file.read(_CHUNK_BYTES)
    return kind, content
