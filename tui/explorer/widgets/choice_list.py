"""A list to choose from. Textual's own crashes when its options change under a key or a click."""

from collections.abc import Iterable
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Size
from textual.message import Message
from textual.widget import Widget


class ChoiceList(Widget, can_focus=True):
    COMPONENT_CLASSES = {"choice--cursor"}
    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
        Binding("home", "jump(0)", show=False),
        Binding("end", "jump(-1)", show=False),
        Binding("enter", "pick", show=False),
    ]

    @dataclass
    class Picked(Message):
        """The row under the cursor. Ask the list which: it may have changed since."""

    def __init__(self, lines: Iterable[Text] = (), classes: str = "") -> None:
        super().__init__(classes=classes)
        self.lines, self.cursor, self._top = list(lines), 0, 0

    def show(self, lines: Iterable[Text]) -> None:
        self.lines, self.cursor, self._top = list(lines), 0, 0
        self.refresh()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self.lines)

    def render(self) -> Text:
        width, room = max(self.size.width, 1), max(self.size.height, 1)
        top = min(max(self._top, self.cursor - room + 1), self.cursor)
        self._top = max(0, min(top, len(self.lines) - room))
        shown = [line.copy() for line in self.lines[self._top : self._top + room]]
        for row, line in enumerate(shown, self._top):
            more = row == self._top + room - 1 < len(self.lines) - 1
            line.truncate(max(width - 2, 1) if more else width, overflow="ellipsis", pad=True)
            if more:
                line.append(" ↓", "dim")
            if row == self.cursor:
                line.stylize(self.get_component_rich_style("choice--cursor", partial=True))
        return Text("\n", no_wrap=True).join(shown)

    def action_jump(self, row: int) -> None:
        self.cursor = row % max(len(self.lines), 1)
        self.refresh()

    def action_move(self, rows: int) -> None:
        self.action_jump(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        row = self.cursor + pages * self.size.height
        self.action_jump(max(0, min(row, len(self.lines) - 1)))

    def action_pick(self) -> None:
        self.post_message(self.Picked())

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and self._top + offset.y < len(self.lines):
            self.action_jump(self._top + offset.y)
            self.action_pick()

    def on_mouse_scroll_down(self) -> None:
        self.action_jump(min(self.cursor + 1, len(self.lines) - 1))

    def on_mouse_scroll_up(self) -> None:
        self.action_jump(max(self.cursor - 1, 0))
