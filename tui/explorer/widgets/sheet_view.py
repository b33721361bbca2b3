"""Panes that scroll through a sheet, a text or a list, rendering only the rows in view.

Textual's own list crashes when its options change under a key or a click.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.widget import Widget

from engine.samples import catalogue
from engine.wording import printable
from tui.explorer.keys import HOME_END, PAGE_UP_DOWN, UP_DOWN, key, keys
from tui.report.sheet import Sheet

_UNBOUNDED = 10_000
_MARGIN = 2  # For the arrows that say that there is more.
FRAME = 3 + _MARGIN
"""The cells of a pane's width that are not content: border, padding and margin."""
_LEAST_TEXT = 10
Contents = Sheet | Text | list[Text]
"""A table, running text, or lines that are not to be wrapped."""


class SheetView(Widget, can_focus=True):
    """With `selectable`, a cursor picks a row; otherwise the same keys scroll."""

    COMPONENT_CLASSES = {"sheet--cursor"}
    BINDINGS = [
        *keys("move", UP_DOWN, "Move in the table"),
        *keys("page", PAGE_UP_DOWN, "Move by a page"),
        *keys("pan", {"shift+left": -1, "shift+right": 1}, "See the rest of a wide table"),
        key("enter", "pick", "Show the row under the cursor"),
    ]
    CLICKS_TO_PICK = 2

    class Moved(Message):
        """The cursor has moved."""

    @dataclass
    class Picked(Message):
        row: int

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id, classes="pane")
        self.cursor = 0
        self._content: Contents = Text()
        self._selectable = False
        self._top = 0
        self._first_column = 1

    def show(self, content: Contents, selectable: bool = False, cursor: int | None = None) -> None:
        """Without `cursor`, the place in it is kept."""
        self._content, self._selectable = content, selectable
        if cursor is not None:
            self.cursor, self._top, self._first_column = cursor, 0, 1
        self.refresh()

    def _lines(self, text: Text | list[Text]) -> list[Text]:
        width = max(self.size.width - _MARGIN, 1)
        return list(text.wrap(self.app.console, width)) if isinstance(text, Text) else text

    def _extent(self) -> tuple[int, int]:
        """How many rows there are, and how many fit."""
        if isinstance(self._content, Sheet):
            return len(self._content.rows), max(self.size.height - 1, 1)
        return len(self._lines(self._content)), max(self.size.height, 1)

    def _settle(self) -> range:
        """Bring the cursor into range and into view. Returns the rows in view."""
        rows, room = self._extent()
        self.cursor = max(0, min(self.cursor, rows - (1 if self._selectable else room)))
        top = min(max(self._top, self.cursor - room + 1), self.cursor)
        self._top = max(0, min(top, rows - room)) if self._selectable else self.cursor
        return range(self._top, min(self._top + room, rows))

    def _columns(self, sheet: Sheet, width: int) -> range:
        """Those in view beside column 0. Panning stops when the last one has come into view."""
        end = len(sheet.headers)
        first = max(1, min(self._first_column, end - 1))
        while first > 1 and sheet.fitting(first - 1, width).stop == end:
            first -= 1
        self._first_column = first
        return sheet.fitting(first, width)

    def _table_lines(self, sheet: Sheet, rows: range, columns: range, width: int) -> list[Text]:
        # The start of a closing text is worth showing; the start of a number would mislead.
        last = len(sheet.headers) - 1
        is_text = last in sheet.text_columns and isinstance(sheet.headers[last], str)
        has_room = sheet.fitting(columns.start, width - _LEAST_TEXT) == columns
        if columns.stop == last and is_text and has_room:
            columns = range(columns.start, columns.stop + 1)
        options = self.app.console.options.update(width=_UNBOUNDED, height=None)
        rendered = self.app.console.render_lines(sheet.table(rows, columns), options, pad=False)
        return [Text.assemble(*((s.text, s.style or "") for s in line)) for line in rendered]

    def render(self) -> Text:
        rows, sheet, width = self._settle(), self._content, max(self.size.width - _MARGIN, 1)
        hints = {}
        if isinstance(sheet, Sheet):
            columns = self._columns(sheet, width)
            lines = self._table_lines(sheet, rows, columns, width)
            hints[0] = "→" if columns.stop < len(sheet.headers) else " ←"[columns.start > 1]
        else:
            lines = [line.copy() for line in self._lines(sheet)[rows.start : rows.stop]]
        headers = len(lines) - len(rows)
        if rows.start:
            hints[headers] = "↑"
        if rows.stop < self._extent()[0]:
            hints[len(lines) - 1] = "↓"
        for index, line in enumerate(lines):
            _cut_between_words(line, width)
            if self._selectable and index == headers + self.cursor - rows.start:
                style = self.get_component_rich_style("sheet--cursor", partial=True)
                line.stylize(style + Style(dim=False))
            line.append(f" {hints.get(index, ' ')}", "dim")
        return Text("\n", no_wrap=True).join(lines)

    def action_move(self, rows: int) -> None:
        self.cursor += rows
        self._settle()
        self.refresh()
        if self._selectable:
            self.post_message(self.Moved())

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self._extent()[1])

    def action_jump(self, row: int) -> None:
        self.action_move(row % max(self._extent()[0], 1) - self.cursor)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "pick" or self._selectable

    def action_pan(self, columns: int) -> None:
        self._first_column = max(1, self._first_column + columns)
        self.refresh()

    def action_pick(self) -> None:
        if self._selectable and self._extent()[0]:
            self.post_message(self.Picked(self.cursor))

    def on_click(self, event: events.Click) -> None:
        offset, headers = event.get_content_offset(self), isinstance(self._content, Sheet)
        row = -1 if offset is None else self._top + offset.y - headers
        if self._selectable and row in self._settle():
            self.action_move(row - self.cursor)
            if event.chain >= self.CLICKS_TO_PICK:
                self.action_pick()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)


def _cut_between_words(line: Text, width: int) -> None:
    """Make the line `width` cells long."""
    line.rstrip()
    if line.cell_len > width:
        line.truncate(width, overflow="crop")
        line.right_crop(len(line) - len(line.plain.rpartition(" ")[0].rstrip() or line.plain[:-1]))
        line.append("…", "dim")
    line.truncate(width, pad=True)


class ChoiceList(SheetView, can_focus=False):
    BINDINGS = [*keys("cycle", UP_DOWN), *keys("jump", HOME_END)]
    CLICKS_TO_PICK = 1

    def __init__(self, lines: Iterable[Text] = (), classes: str = "") -> None:
        super().__init__()
        self.set_classes(classes)
        self.show(list(lines), selectable=True)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._extent()[0]

    def action_cycle(self, rows: int) -> None:
        self.action_jump(self.cursor + rows)


class DataList(ChoiceList, can_focus=True):
    """The samples by name."""

    def __init__(self) -> None:
        self._choices = data_choices()
        super().__init__((Text(printable(name)) for _, name, _ in self._choices), "pane")
        self.border_title = "Data"

    def point_at(self, source: str) -> bool:
        """False if it is not among the samples."""
        self.action_jump(place_of(source, self._choices))
        return self.cursor < len(self._choices) - 1

    async def on_sheet_view_picked(self, event: SheetView.Picked) -> None:
        await self.run_action("screen.back")
        await self.run_action(f"app.{self._choices[event.row][0]}")


def data_choices() -> list[tuple[str, str, str]]:
    """Each is the app's action that opens it, a name and a description."""
    samples = [(f"open({each.name!r})", each.name, each.description) for each in catalogue()]
    return [*samples, ("new_drawing", "Draw your own...", ""), ("pick_file", "Open a file...", "")]


def place_of(source: str, choices: list[tuple[str, str, str]]) -> int:
    """For a user's file, that of the last choice."""
    return next((at for at, each in enumerate(choices) if each[1] == source), len(choices) - 1)
