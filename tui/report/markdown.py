"""Text, sheets and pictures as Markdown. Users' text stays text."""

import io
import re
from typing import Any

from rich.cells import cell_len
from rich.console import Console

from engine.wording import printable
from tui.report.sheet import Sheet, as_text

# Marks anywhere, then what GitHub would turn into a link, an emoji or emphasis.
_ACTIVE = re.compile(
    r"[\\`*\[\]<>|&~#$@]|:(?=\S)|(?<=www)\.|(?<![^\W_])_|_(?![^\W_])", flags=re.IGNORECASE
)
_OPENS_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")


def inline(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", printable(text).strip())


def paragraph(text: str) -> str:
    """As `inline`, for the start of a line, where "1." or "-" would begin a list."""
    return _OPENS_BLOCK.sub(r"\g<0>\\", inline(text))


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


def drawn(renderable: Any, width: int) -> str:
    """What a terminal would show, for things whose spacing matters."""
    page = io.StringIO()
    Console(file=page, width=width, color_system=None, markup=False, emoji=False).print(renderable)
    return fenced("\n".join(line.rstrip() for line in page.getvalue().splitlines()).strip("\n"))


def table(sheet: Sheet) -> str:
    """Padded, so that it reads as plain text too."""
    sheet = sheet.cut()
    rows = [sheet.headers, *sheet.rows]
    cells = [[inline(as_text(cell).plain) for cell in row] for row in rows]
    widths = [max(3, *map(cell_len, column)) for column in zip(*cells, strict=True)]
    left = [column in sheet.text_columns for column in range(len(widths))]
    cells.insert(
        1, ["-" * (w - 1) + "-:"[not is_left] for w, is_left in zip(widths, left, strict=True)]
    )

    def padded(cell: str, width: int, is_left: bool) -> str:
        gap = " " * (width - cell_len(cell))
        return cell + gap if is_left else gap + cell

    lines = [f"| {' | '.join(map(padded, row, widths, left))} |" for row in cells]
    return "\n".join([*lines, "", sheet.footnote] if sheet.footnote else lines)
