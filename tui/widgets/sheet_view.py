"""A pane that shows a sheet as a Rich table, rendering only the rows in view."""

from dataclasses import dataclass

from rich.console import RenderableType
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widget import Widget

from tui.sheet import Sheet

_UNBOUNDED = 10_000


class SheetView(Widget, can_focus=True):
    """With `selectable`, a cursor picks a row; otherwise the same keys scroll."""

    COMPONENT_CLASSES = {"sheet--cursor"}
    BINDINGS = [
        Binding("up", "move(-1)", tooltip="Move in the table", show=False),
        Binding("down", "move(1)", tooltip="Move in the table", show=False),
        Binding("pageup", "page(-1)", tooltip="Move by a page", show=False),
        Binding("pagedown", "page(1)", tooltip="Move by a page", show=False),
        Binding("shift+left", "pan(-1)", tooltip="See the rest of a wide table", show=False),
        Binding("shift+right", "pan(1)", tooltip="See the rest of a wide table", show=False),
        Binding("enter", "pick", tooltip="Show the row under the cursor", show=False),
    ]

    @dataclass
    class Moved(Message):
        row: int

    @dataclass
    class Picked(Message):
        row: int

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id, classes="pane")
        self.cursor = 0
        self._content: Sheet | Text = Text()
        self._selectable = False
        self._top = 0
        self._first_column = 1

    def show(
        self, content: Sheet | Text, selectable: bool = False, cursor: int | None = None
    ) -> None:
        """Show a sheet or running text. Without `cursor`, the place in it is kept."""
        self._content, self._selectable = content, selectable
        if cursor is not None:
            self.cursor, self._top, self._first_column = cursor, 0, 1
        self.refresh()

    def _lines(self) -> list[Text]:
        assert isinstance(self._content, Text)
        return list(self._content.wrap(self.app.console, max(self.size.width - 2, 1)))

    def _extent(self) -> tuple[int, int]:
        """How many rows there are, and how many fit."""
        if isinstance(self._content, Text):
            return len(self._lines()), max(self.size.height, 1)
        return len(self._content.rows), max(self.size.height - 1, 1)

    def _settle(self) -> range:
        """Bring the cursor into range and into view. Returns the rows in view."""
        rows, room = self._extent()
        self.cursor = max(0, min(self.cursor, rows - (1 if self._selectable else room)))
        top = min(max(self._top, self.cursor - room + 1), self.cursor)
        self._top = max(0, min(top, rows - room)) if self._selectable else self.cursor
        return range(self._top, min(self._top + room, rows))

    def render(self) -> RenderableType:
        rows, sheet, width = self._settle(), self._content, self.size.width - 2
        hints = {}
        if isinstance(sheet, Text):
            lines = self._lines()[rows.start : rows.stop]
        else:
            self._first_column = max(1, min(self._first_column, len(sheet.headers) - 1))
            columns = sheet.fitting(self._first_column, width)
            # The start of a text is worth showing; the start of a number would mislead.
            cut_off = columns.stop in sheet.text_columns and columns.stop < len(sheet.headers)
            table = sheet.table(rows, range(columns.start, columns.stop + cut_off))
            options = self.app.console.options.update(width=_UNBOUNDED, height=None)
            rendered = self.app.console.render_lines(table, options, pad=False)
            lines = [Text.assemble(*((s.text, s.style or "") for s in line)) for line in rendered]
            if self._selectable and rows:
                line = lines[1 + self.cursor - rows.start]
                line.pad_right(width)
                line.stylize(self.get_component_rich_style("sheet--cursor", partial=True))
            if columns.stop < len(sheet.headers):
                hints[0] = "→"
        if rows.start:
            hints[len(lines) - len(rows)] = "↑"
        if rows.stop < self._extent()[0]:
            hints[len(lines) - 1] = "↓"
        for index, line in enumerate(lines):
            line.truncate(width, overflow="crop", pad=True)
            line.append(f" {hints.get(index, ' ')}", "dim")
        return Text("\n", no_wrap=True).join(lines)

    def action_move(self, rows: int) -> None:
        self.cursor += rows
        self._settle()
        self.refresh()
        if self._selectable:
            self.post_message(self.Moved(self.cursor))

    def action_page(self, pages: int) -> None:
        self.action_move(pages * self._extent()[1])

    def action_pan(self, columns: int) -> None:
        self._first_column += columns
        self.refresh()

    def action_pick(self) -> None:
        if self._selectable and self._extent()[0]:
            self.post_message(self.Picked(self.cursor))

    def on_click(self, event: events.Click) -> None:
        if self._selectable and (offset := event.get_content_offset(self)) and offset.y:
            self.action_move(self._top + offset.y - 1 - self.cursor)
            if event.chain > 1:
                self.action_pick()

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)
