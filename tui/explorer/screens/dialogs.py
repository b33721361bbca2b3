"""Small dialogs: a line of text, and the choice of a sample."""

from typing import TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Label

from engine.wording import printable
from tui.explorer.widgets.data_list import DataList

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """Escape closes it with None."""

    BINDINGS = [Binding("escape", "dismiss(None)", "close", tooltip="Close")]

    def dismiss(self, result: T | None = None) -> AwaitComplete:
        """Keys in quick succession can ask twice, and Textual would then close the page too."""
        return super().dismiss(result) if self.is_active else AwaitComplete()


def dialog_box(title: str, keys: str) -> Vertical:
    box = Vertical(classes="pane box")
    box.border_title, box.border_subtitle = Text(printable(title)), keys
    return box


def steady_input(text: str = "", placeholder: str = "") -> Input:
    """An input that does not blink, since blinking keeps sending bytes."""
    field = Input(text, placeholder, compact=True)
    field.cursor_blink = False
    return field


class Prompt(Dialog[str]):
    def __init__(self, title: str, explanation: str, text: str = "") -> None:
        super().__init__()
        self._title, self._explanation, self._text = title, explanation, text

    def compose(self) -> ComposeResult:
        with dialog_box(self._title, "enter apply · esc cancel"):
            yield Label(Text(printable(self._explanation)))
            yield steady_input(self._text)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())


class DataDialog(Dialog[DataList.Chosen]):
    BINDINGS = [Binding("d,q", "dismiss(None)", show=False)]

    def __init__(self, current: str) -> None:
        super().__init__()
        self._current = current

    def compose(self) -> ComposeResult:
        samples = DataList(described=True).add_class("box")
        samples.border_subtitle = "enter open · esc cancel"
        samples.point_at(self._current)
        yield samples

    def on_data_list_chosen(self, event: DataList.Chosen) -> None:
        self.dismiss(event)
