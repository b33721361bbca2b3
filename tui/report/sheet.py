"""A table's content, apart from where it is shown."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from rich.console import Console, ConsoleOptions
from rich.table import Table
from rich.text import Text

from engine.wording import printable

Cell = str | Text
"""A str is shown as typed, never as markup."""

_GAP = 2
_WIDEST = 60
_ROWS_MEASURED = 200
# The most that is printed. The CSV and the JSON have the rest.
_MOST_ROWS, _MOST_COLUMNS = 200, 40
# Stands for the space in "31 %" while a sentence is wrapped. It is in Unicode's private area.
_TIE = "\ue000"


def as_text(cell: Cell) -> Text:
    return cell if isinstance(cell, Text) else Text(printable(cell))


class LazyRows(Sequence[Sequence[Cell]]):
    """Rows that are made only when they come into view."""

    def __init__(self, length: int, make: Callable[[int], Sequence[Cell]]) -> None:
        self._indexes, self._make = range(length), make

    def __len__(self) -> int:
        return len(self._indexes)

    def __getitem__(self, index: Any) -> Any:
        return self._make(self._indexes[index])


@dataclass(frozen=True)
class Sheet:
    title: str
    headers: Sequence[Cell]
    """A str is dimmed; a Text, such as a cluster's tag, keeps its style."""
    rows: Sequence[Sequence[Cell]]
    """May make its rows on demand: only those in view are asked for."""
    text_columns: tuple[int, ...] = (0,)
    """These are aligned left; the rest hold numbers."""
    footnote: str = ""

    @cached_property
    def widths(self) -> list[int]:
        stride = 1 + len(self.rows) // _ROWS_MEASURED
        measured = [self.rows[row] for row in range(len(self.rows) - 1, -1, -stride)]
        return [
            min(_WIDEST, max(as_text(cell).cell_len for cell in cells))
            for cells in zip(self.headers, *measured, strict=True)
        ]

    @property
    def width(self) -> int:
        return sum(self.widths) + _GAP * (len(self.widths) - 1)

    def cut(self) -> "Sheet":
        """As much of it as a reader can use, with a footnote if there is more."""
        rows, columns = len(self.rows), len(self.headers)
        sizes = ((_MOST_ROWS, rows, "rows"), (_MOST_COLUMNS, columns, "columns"))
        left = [
            f"The first {most} of {n:,} {what} are shown." for most, n, what in sizes if n > most
        ]
        kept = [self.rows[row][:_MOST_COLUMNS] for row in range(min(rows, _MOST_ROWS))]
        footnote = " ".join([*left, self.footnote]).strip()
        return replace(self, headers=self.headers[:_MOST_COLUMNS], rows=kept, footnote=footnote)

    def fitting(self, first: int, width: int) -> range:
        """The columns from `first` on that fit in `width` beside column 0; at least one."""
        end, used = first, self.widths[0]
        while end < len(self.widths) and (used := used + _GAP + self.widths[end]) <= width:
            end += 1
        return range(first, min(max(end, first + 1), len(self.widths)))

    def parts(self, width: int) -> Iterator[range]:
        """All columns after column 0, in runs that fit in `width` beside it."""
        yield (columns := self.fitting(1, width))
        while columns.stop < len(self.headers):
            yield (columns := self.fitting(columns.stop, width))

    def table(self, rows: range, columns: range) -> Table:
        """A Rich table of these rows, with column 0 and these columns."""
        table = Table(box=None, padding=(0, _GAP, 0, 0), pad_edge=False, header_style="")
        shown = [0, *columns]
        for column in shown:
            header = self.headers[column]
            table.add_column(
                Text(printable(header), "dim") if isinstance(header, str) else header,
                justify="left" if column in self.text_columns else "right",
                min_width=self.widths[column],
                max_width=_WIDEST,
                no_wrap=True,
            )
        for row in rows:
            cells = self.rows[row]
            table.add_row(*(as_text(cells[column]) for column in shown))
        return table

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text | Table]:
        """The whole sheet; one too wide goes on in further tables below."""
        yield Text(printable(self.title), "bold")
        for columns in self.parts(options.max_width):
            yield self.table(range(len(self.rows)), columns)
            yield Text()
        if self.footnote:
            yield Text(f"{self.footnote}\n", "dim")


@dataclass(frozen=True)
class Prose(Sheet):
    """Rows of a tag and a sentence. Printed, the sentences wrap."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text | Table]:
        yield Text(printable(self.title), "bold")
        yield self.wrapped(console, options.max_width)
        yield Text()

    def wrapped(self, console: Console, width: int) -> Text:
        """Sentences hang beside their tags; one without a tag takes the whole width."""
        lines, tags = [], max((as_text(tag).cell_len for tag, _ in self.rows), default=0)
        for tag, sentence in self.rows:
            indent = tags + 2 if tag else 0
            lead, tied = as_text(tag), as_text(sentence).copy()
            tied.plain = tied.plain.replace(" %", f"{_TIE}%")
            for line in tied.wrap(console, max(width - indent, 10)):
                line.plain = line.plain.replace(_TIE, " ")
                line.rstrip()
                lines.append(Text.assemble(lead, " " * (indent - lead.cell_len), line))
                lead = Text()
        return Text("\n").join(lines)
