"""A program: a workbook on standard input, one sheet as tab-separated text on standard output.

It runs in a process of its own, with capped memory, because the library lays a sheet out in full:
two far-apart cells in a tiny file can ask for gigabytes. It imports nothing of groupup.
The first line of output is JSON, with the sheets' names and the one that follows, if any.
"""

import csv
import io
import json
import re
import sys
from contextlib import suppress

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

# A sheet with less than this share of the largest one's cells is a cover or a code book.
_COVER_SHARE = 0.1
_NO_DATA = re.compile(
    r"code ?book|(data )?dictionary|variables|read ?me|info|about|notes|legend|meta ?data|cover"
    r"|instructions|contents|summary",
    re.IGNORECASE,
)


def _choose(book: CalamineWorkbook, names: list[str], wanted: str) -> str | None:
    if wanted:
        numbered = {str(place): name for place, name in enumerate(names, 1)}
        named = {name.strip().casefold(): name for name in names}
        return (numbered | named).get(wanted.strip().casefold())
    shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    names = [name for name in names if name in shown] or names
    names = [name for name in names if not _NO_DATA.fullmatch(name.strip())] or names
    if len(names) < 2:
        return next(iter(names), None)
    sizes = [(sheet := book.get_sheet_by_name(name)).height * sheet.width for name in names]
    return next(
        n for n, size in zip(names, sizes, strict=True) if size >= _COVER_SHARE * max(sizes)
    )


def _text(cell: object, mark: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return str(cell)


def _cap_memory(memory: int) -> None:
    try:
        import resource
    except ImportError:  # On Windows only the library's own limit on a sheet's cells holds.
        return
    for limit, amount in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, memory)):
        with suppress(ValueError, OSError):  # A lower limit is already in force.
            resource.setrlimit(limit, (amount, amount))


def main(wanted: str, mark: str, memory: int, most_text: int) -> None:
    _cap_memory(memory)
    with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="") as out:
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            chosen = _choose(book, names, wanted)
            sheet = None if chosen is None else book.get_sheet_by_name(chosen)
        except CalamineError as error:
            out.write(json.dumps({"error": str(error)}) + "\n")
            return
        out.write(json.dumps({"sheets": names, "chosen": chosen}) + "\n")
        if sheet and sheet.height:
            writer = csv.writer(out, delimiter="\t", lineterminator="\n")
            for row in sheet.iter_rows():
                most_text -= writer.writerow([_text(cell, mark) for cell in row])
                if most_text < 0:
                    sys.exit(1)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
