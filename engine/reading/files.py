"""From a file to a table: its bytes are unpacked and decoded, then read by their format."""

import codecs
import gzip
import io
import os
import re
import sys
import zlib
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from itertools import filterfalse, islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from engine.data.table import Table
from engine.errors import DataError
from engine.progress import Progress, unwatched
from engine.reading.formats import binary_format, text_format
from engine.reading.options import FileOptions
from engine.reading.tables import MOST_BYTES, check_size, count_lines, most_unpacked
from engine.wording import listing

_STANDARD_INPUT = "standard input"
# Once it has freed a chunk this large, glibc reuses memory for each block that is parsed.
_CHUNK_BYTES = 1 << 23
_GZIP = b"\x1f\x8b"
_UNICODE = ("utf-8", "utf-16")
# More candidates garble more files than they mend: cp1250 would take Spanish and Swedish ones.
_LOCAL = {
    "cp1252": "Western European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "gb18030": "Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}
_JUDGED_LINES = 2000
# Control characters, except white space and escape. A tenth of random bytes are among them.
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1e]")
_MOST_CONTROL = 0.03
_JUDGED_BYTES = 4096


def read_table(path: str, options: FileOptions, progress: Progress = unwatched) -> Table:
    """The table in a file of any format that is read. The path "-" is standard input."""
    name = _STANDARD_INPUT if path == "-" else Path(path).name
    content: Any = _unpacked(name, path, progress)
    notes: list[str] = []
    if not (kind := binary_format(name, content)):
        content, notes = _decoded(name, content, options.encoding, progress)
        kind = text_format(content)
    table = import_module(f"engine.reading.{kind.module}").read(name, content, options, progress)
    if unused := [
        setting.option
        for key, setting in options.declared().items()
        if key not in kind.options and getattr(options, key) != setting.default
    ]:
        verb = "has" if len(unused) == 1 else "have"
        notes.insert(0, f"{listing(unused)} {verb} no effect on a file like {name}.")
    return replace(table, notes=(*notes, *table.notes))


def _unpacked(name: str, path: str, progress: Progress) -> memoryview:
    try:
        if path == "-":
            content = _standard_input(sys.stdin.buffer)
        else:
            with open(path, "rb") as file:
                check_size(name, size=(size := os.fstat(file.fileno()).st_size))
                content = _content(name, file, progress, expected=size)
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}.") from None
    if content[:2] != _GZIP:
        return content
    try:
        with gzip.open(io.BytesIO(content)) as packed:
            return _content(name, packed, progress, most_unpacked(len(content)))
    except (OSError, EOFError, zlib.error):
        raise DataError(f"{name} is a gzip file that is damaged or cut short.") from None


@lru_cache(maxsize=1)
def _standard_input(stream: BinaryIO) -> memoryview:
    """Kept, because a pipe can be read only once and the explorer reads again for each option."""
    return _content(_STANDARD_INPUT, stream, unwatched)


def _content(
    name: str, file: Any, progress: Progress, most: int = MOST_BYTES, expected: int = 0
) -> memoryview:
    """In chunks, so that a file past a limit is refused before all of it is in memory."""
    # A NumPy array fills faster than a bytearray, because it gets large pages of memory.
    room, size, lines = np.empty(expected + _JUDGED_BYTES, np.uint8).data, 0, 0
    while added := file.readinto(room[size : size + _CHUNK_BYTES]):
        progress("reading", 0)
        content = room[: (size := size + added)]
        if content[:2] != _GZIP and not binary_format(name, content):
            lines += count_lines(content[-added:])
        check_size(name, size=size, lines=lines)
        if size > most:
            raise DataError(f"{name} unpacks to far more than its size. Unpack it first.")
        if size == len(room):
            room = np.empty(2 * size, np.uint8).data
            room[:size] = content
    return room[:size]


def _decoded(
    name: str, content: memoryview, encoding: str | None, progress: Progress
) -> tuple[str, list[str]]:
    """The text, with its lines ending in \\n; and a note on an encoding that was a guess."""
    codec = encoding or _guessed_encoding(content)
    top = str(content[:_JUDGED_BYTES], codec, "replace")
    if len(_CONTROL.findall(top)) > max(1, _MOST_CONTROL * len(top)):
        raise DataError(
            f"{name} is a binary file, or text in an unusual encoding. "
            "Save its table as CSV in UTF-8, or name the encoding with --encoding."
        )
    try:
        text = str(content, codec).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        above = str(content[: error.start], codec, "replace")
        line = 1 + max(above.count("\n"), above.count("\r"))
        raise DataError(
            f"Line {line:,} of {name} is not {codec}. If it was pasted in from another file, "
            "type it again. Otherwise name the file's encoding with --encoding."
        ) from None
    # Python's csv module writes the first of these on Windows, unless it is given newline="".
    for line_end in ("\r\r\n", "\r\n", "\r") if "\r" in text else ():
        progress("reading", 0)
        text = text.replace(line_end, "\n")
    if encoding or codec not in _LOCAL:
        return text, []
    return text, [
        f"Read the text as {codec} ({_LOCAL[codec]}). If letters look wrong, "
        "give --encoding, such as cp1250 for Central European."
    ]


def _guessed_encoding(content: memoryview) -> str:
    """The detector sees only the cells that are not ASCII: digits would dilute its evidence."""
    if np.asarray(content).max(initial=0) < 128 or bytes(content[:3]) == codecs.BOM_UTF8:
        return "utf-8"
    import chardet  # Slow to import.

    lines = islice(filterfalse(bytes.isascii, io.BytesIO(content)), _JUDGED_LINES)
    cells = filterfalse(bytes.isascii, re.split(rb"[,;|\t\r\n]", b"".join(lines)[:_CHUNK_BYTES]))
    found = chardet.detect(b",".join(dict.fromkeys(cells)), include_encodings=[*_UNICODE, *_LOCAL])
    return codecs.lookup(found["encoding"] or "utf-8").name
