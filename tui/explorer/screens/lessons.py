"""The list of lessons."""

from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from engine.lessons import Listed, catalogue
from tui.explorer.screens.dialogs import Dialog
from tui.explorer.widgets.choice_list import ChoiceList
from tui.plots.picture import shorten

_WIDEST_NAME = 20
NO_LESSON = Listed("", None)


class LessonDialog(Dialog[Listed]):
    BINDINGS = [Binding("L,q", "dismiss(None)", show=False)]

    def __init__(self, current: str | None = None, is_finished: bool = False) -> None:
        super().__init__()
        self._entries = list(catalogue())
        names = [entry.name for entry in self._entries]
        width = min(max(map(cell_len, names)), _WIDEST_NAME)
        lines = [
            Text.assemble(
                (set_cell_size(shorten(entry.name, width), width + 2), "bold"),
                entry.lesson.title if entry.lesson else ("Cannot start; enter says why", "dim"),
            )
            for entry in self._entries
        ]
        if current is not None:
            self._entries.append(NO_LESSON)
            lines.append(Text("Leave the lesson, and explore freely", "italic"))
        self._listing = ChoiceList(lines, classes="pane box")
        self._listing.cursor = names.index(current) + is_finished if current in names else 0

    def compose(self) -> ComposeResult:
        self._listing.border_title = "Lessons"
        self._listing.border_subtitle = "↑↓ choose · enter starts it · esc cancel"
        yield self._listing

    def on_choice_list_picked(self) -> None:
        self.dismiss(self._entries[self._listing.cursor])
