"""The dialog in which a column's words are put in order, to make a scale of them."""

from collections.abc import Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Label

from engine.wording import printable
from tui.explorer.screens.dialogs import Dialog, dialog_box
from tui.explorer.widgets.choice_list import ChoiceList


class WordOrder(Dialog[tuple[str, ...]]):
    """Closes with the words from low to high, or with none to have their order guessed again."""

    DEFAULT_CSS = "WordOrder ChoiceList { height: auto; max-height: 12; }"
    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("space", "hold", show=False),
        Binding("enter", "apply", show=False),
        Binding("backspace,delete", "dismiss(())", show=False),
    ]

    def __init__(self, column: str, words: Sequence[str]) -> None:
        super().__init__()
        self._column, self._words, self._is_held = column, list(words), False
        self._listing = ChoiceList()
        self._listing.can_focus = False

    def compose(self) -> ComposeResult:
        self._show(0)
        keys = "space take or drop · enter apply · del guess · esc cancel"
        with dialog_box(f"The steps of {self._column}", keys):
            yield Label(
                "Put the lowest first: take a word with space and move it with the arrows. "
                "The order holds for every column with these words."
            )
            yield self._listing

    def _show(self, cursor: int) -> None:
        self._listing.show(
            Text.assemble(
                (f"{place + 1:2} ", "bold"),
                "> " if self._is_held and place == cursor else "  ",
                printable(word),
            )
            for place, word in enumerate(self._words)
        )
        self._listing.cursor = cursor

    def action_move(self, rows: int) -> None:
        start = self._listing.cursor
        end = (start + rows) % len(self._words)
        if self._is_held:
            self._words.insert(end, self._words.pop(start))
        self._show(end)

    def action_hold(self) -> None:
        self._is_held = not self._is_held
        self._show(self._listing.cursor)

    def action_apply(self) -> None:
        self.dismiss(tuple(self._words))
