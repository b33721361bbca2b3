"""A workbook's sheet as tab-separated text, which is then read like any other file."""

import io
import json
import select
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

from engine.errors import DataError, SettingError
from engine.progress import Progress
from engine.reading.limits import MOST_BYTES
from engine.reading.options import FileOptions
from engine.wording import listing

# Real workbooks unpack to 5 to 30 times their size, and take as much again to read.
_MOST_GROWTH = 200
_ALWAYS_ALLOWED = 50_000_000
_LEAST_MEMORY = 600_000_000
_WAIT_SECONDS = 0.05


def sheet_text(
    name: str, content: bytearray, options: FileOptions, progress: Progress
) -> tuple[str, tuple[str, ...]]:
    """The text of the sheet asked for, or of the first that holds a table; and notes."""
    allowed = min(_ALWAYS_ALLOWED + _MOST_GROWTH * len(content), MOST_BYTES)
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > allowed:
            raise _too_large(name)
    mark = "," if options.decimal == "comma" else "."
    words = [options.sheet or "", mark, str(_LEAST_MEMORY + 2 * allowed)]
    try:
        output = _run_dump(words, content, allowed, progress)
    except OSError as error:
        raise DataError(f"Cannot read {name}: {error.strerror}. Save it as CSV.") from None
    if output is None:
        raise _too_large(name)
    first, _, text = output.decode().partition("\n")
    found = json.loads(first)
    if "limit" in found.get("error", ""):  # The library has its own, on a sheet's cells.
        raise _too_large(name)
    if "error" in found:
        raise DataError(
            f"Cannot read {name} as a workbook ({found['error']}). It may be damaged, too large, "
            "locked by a password, or an archive. Save the table as CSV."
        )
    sheets, chosen = found["sheets"], found["chosen"]
    if chosen is None:
        raise SettingError(
            "sheet", f"{name} has no sheet {options.sheet}. Try {listing(sheets, 'or', 20)}."
        )
    if len(sheets) == 1 or options.sheet:
        return text, ()
    others = listing((sheet for sheet in sheets if sheet != chosen), "or")
    return text, (f"Read the sheet {chosen}. For {others}, give --sheet.",)


def _run_dump(
    words: list[str], content: bytearray, allowed: int, progress: Progress
) -> bytearray | None:
    """The output of sheet_dump.py, or None if it ran out of memory or wrote too much."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("sheet_dump.py")), *words]
    pipe, output = subprocess.PIPE, bytearray()
    with subprocess.Popen(command, 0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as dump:
        assert dump.stdin and dump.stdout
        try:
            unsent = memoryview(content)
            while unsent:
                unsent = unsent[dump.stdin.write(unsent) :]
            dump.stdin.close()
            while len(output) <= allowed:
                # The text is about as large as the packed workbook.
                progress("unpacking", len(output) / (len(output) + len(content)))
                if select.select([dump.stdout], [], [], _WAIT_SECONDS)[0]:
                    if not (chunk := dump.stdout.read(1 << 20)):
                        return None if dump.wait() else output
                    output += chunk
            return None
        finally:
            dump.kill()


def _too_large(name: str) -> DataError:
    return DataError(
        f"{name} is damaged, or unpacks to far more than its size. A stray cell far from the "
        "table can cause this. Save the table alone, as CSV."
    )
