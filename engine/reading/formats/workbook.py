"""A workbook's sheet as tab-separated text, which is then read like any other file."""

import io
import json
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from engine.data.table import Table
from engine.errors import DataError, SettingError
from engine.progress import Progress
from engine.reading.cells import column_letters
from engine.reading.options import FileOptions
from engine.reading.tables import IN_HOURS, most_unpacked
from engine.reading.text import table as text_table
from engine.wording import count, listing

_LEAST_MEMORY = 600_000_000
_WAIT_SECONDS = 0.1
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def read(name: str, content: memoryview, options: FileOptions, progress: Progress) -> Table:
    """The sheet asked for, or else the first that holds a table."""
    allowed = most_unpacked(len(content))
    # An xls file holds its theme as a zip archive, which zipfile would find.
    packed = io.BytesIO(content if bytes(content[:2]) == b"PK" else b"")
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(packed) as archive:
        if not _WORKBOOK_PARTS & {part.replace("\\", "/").lower() for part in archive.namelist()}:
            raise DataError(
                f"{name} is a zip archive, or a document such as one of Word or Numbers. "
                "Unpack it first, or save its table as CSV."
            )
        if sum(part.file_size for part in archive.infolist()) > allowed:
            raise _too_large(name)
    mark = "," if options.decimal == "comma" else "."
    words = [options.sheet or "", mark, str(_LEAST_MEMORY + 2 * allowed), str(allowed)]
    try:
        text, _, last = _run_dump(name, words, content, progress).decode().rpartition("\n")
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}. Save it as CSV.") from None
    found = json.loads(last)
    if "limit" in found.get("error", ""):  # The library's own limit on a sheet's cells.
        raise _too_large(name)
    if "error" in found:
        raise DataError(
            f"Cannot read {name} as a workbook ({found['error']}). It may be damaged, too large "
            "or locked by a password. Save the table as CSV."
        )
    if found["chosen"] is None:
        sheets = listing(found["sheets"], "or", 20)
        raise SettingError("sheet", f"{name} has no sheet {options.sheet}. Try {sheets}.")
    notes = tuple(_notes(found, bool(options.sheet)))
    if found.get("uncalculated") and not {"int", "float"} & set(found["types"]):
        raise DataError(" ".join(notes))
    table = text_table.read(name, text, options, progress, is_workbook=True)
    return replace(table, notes=notes + table.notes)


def _notes(found: dict[str, Any], is_chosen: bool) -> Iterator[str]:
    others = [sheet for sheet in found["sheets"] if sheet != found["chosen"]]
    if others and not is_chosen:
        yield f"Read the sheet {found['chosen']}. For {listing(others, 'or')}, give --sheet."
    hidden = [count(found["hidden_rows"], "hidden row")] if found.get("hidden_rows") else []
    if found.get("hidden_columns"):
        hidden.append(f"the hidden {_columns(found['hidden_columns'])}")
    if hidden:
        yield f"Read {listing(hidden)} too. To leave out what is hidden, delete it in the sheet."
    if found.get("uncalculated"):
        yield (
            f"The formulas in {_columns(found['uncalculated'])} were never calculated, so their "
            "cells are empty. Open the file in a spreadsheet program and save it again."
        )
    if "timedelta" in found["types"]:
        yield IN_HOURS


def _columns(places: list[int]) -> str:
    return f"{'column' if len(places) == 1 else 'columns'} {listing(map(column_letters, places))}"


def _run_dump(name: str, words: list[str], content: memoryview, progress: Progress) -> bytes:
    """The output of sheet_dump.py. It fails if it runs out of memory or writes too much."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("sheet_dump.py")), *words]
    pipe, output = subprocess.PIPE, b""
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as dump:
        assert dump.stdin
        try:
            with dump.stdin:
                dump.stdin.write(content)
            dump.stdin = None
            while dump.returncode is None:
                progress("unpacking", 0)
                with suppress(subprocess.TimeoutExpired):
                    output, _ = dump.communicate(timeout=_WAIT_SECONDS)
        finally:
            dump.kill()
    if dump.returncode:
        raise _too_large(name)
    return output


def _too_large(name: str) -> DataError:
    return DataError(
        f"{name} is damaged, or unpacks to far more than its size. A stray cell far from the "
        "table can cause this. Save the table alone, as CSV."
    )
