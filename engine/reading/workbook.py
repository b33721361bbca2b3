"""A workbook's sheet as tab-separated text, which is then read like any other file."""

import io
import json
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
_WAIT_SECONDS = 0.1


def sheet_text(
    name: str, content: bytearray, options: FileOptions, progress: Progress
) -> tuple[str, tuple[str, ...]]:
    """The text of the sheet asked for, or of the first that holds a table; and notes."""
    allowed = min(_ALWAYS_ALLOWED + _MOST_GROWTH * len(content), MOST_BYTES)
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > allowed:
            raise _too_large(name)
    mark = "," if options.decimal == "comma" else "."
    words = [options.sheet or "", mark, str(_LEAST_MEMORY + 2 * allowed), str(allowed)]
    try:
        output = _run_dump(words, content, progress)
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


def _run_dump(words: list[str], content: bytearray, progress: Progress) -> bytes | None:
    """The output of sheet_dump.py, or None if it ran out of memory or wrote too much."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("sheet_dump.py")), *words]
    pipe, arrived = subprocess.PIPE, 0
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as dump:
        assert dump.stdin
        try:
            with dump.stdin:
                dump.stdin.write(content)
            dump.stdin = None
            while True:
                # The text is about as large as the packed workbook.
                progress("unpacking", arrived / (arrived + len(content)))
                try:
                    output, _ = dump.communicate(timeout=_WAIT_SECONDS)
                except subprocess.TimeoutExpired as waiting:
                    arrived = len(waiting.output or b"")
                else:
                    return None if dump.returncode else output
        finally:
            dump.kill()


def _too_large(name: str) -> DataError:
    return DataError(
        f"{name} is damaged, or unpacks to far more than its size. A stray cell far from the "
        "table can cause this. Save the table alone, as CSV."
    )
