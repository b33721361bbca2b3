"""Small dialogs: a line of text, a list narrowed by typing, and the choice of data or method."""

from collections.abc import Mapping
from typing import TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, Label, Static

from engine import Dataset, Method
from engine.methods import METHODS
from engine.wording import printable
from tui.explorer.widgets.choice_list import ChoiceList
from tui.explorer.widgets.data_list import DataList
from tui.terminal.screen import SteadyScreen

T = TypeVar("T")


class Dialog(ModalScreen[T | None], SteadyScreen[T | None]):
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
            field = steady_input(self._text)
            field.select_on_focus = not self._text.endswith(" ")  # Else it is to be continued.
            yield field

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self.dismiss(event.value.strip())


class Question(Dialog[str]):
    """Closes with the key of one of the answers."""

    def __init__(self, title: str, question: str, answers: Mapping[str, str]) -> None:
        super().__init__()
        self._title, self._question, self._answers = title, question, answers

    def compose(self) -> ComposeResult:
        with dialog_box(self._title, "esc cancel"):
            yield Label(Text(printable(self._question)))
            yield Static(
                Text("   ").join(
                    Text.assemble((key, "bold"), f" {answer}")
                    for key, answer in self._answers.items()
                )
            )

    def on_key(self, event: events.Key) -> None:
        if event.key in self._answers:
            event.stop()
            self.dismiss(event.key)


class Finder(Dialog[T]):
    """A line to type in, over a list that follows what is typed."""

    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
    ]

    def __init__(self, title: str, keys: str, placeholder: str) -> None:
        super().__init__()
        self._box = dialog_box(title, keys)
        self.field, self.listing = steady_input(placeholder=placeholder), ChoiceList()
        self.listing.can_focus = False

    def matches(self, typed: str) -> list[Text]:
        raise NotImplementedError

    def choose(self) -> None:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        self.listing.show(self.matches(""))
        with self._box:
            yield self.field
            yield self.listing

    def on_input_changed(self, event: Input.Changed) -> None:
        self.listing.show(self.matches(event.value))

    def on_input_submitted(self) -> None:
        self.choose()

    def on_choice_list_picked(self) -> None:
        self.choose()

    def action_move(self, rows: int) -> None:
        self.listing.action_move(rows)

    def action_page(self, pages: int) -> None:
        self.listing.action_page(pages)


class MethodDialog(Dialog[str]):
    BINDINGS = [
        Binding("m", "next", show=False),
        Binding("q", "dismiss(None)", show=False),
        *(Binding(str(key), f"take({key - 1})", show=False) for key in range(1, 10)),
    ]

    def __init__(self, current: Method, data: Dataset) -> None:
        super().__init__()
        self._methods = list(METHODS.values())
        width = max(len(method.title) for method in self._methods)
        lines = [
            Text.assemble(
                (f"{key}  ", "bold"),
                (method.title.ljust(width + 2), "" if method.takes(data) else "dim"),
                (method.good_for if method.takes(data) else "not for this kind of data", "dim"),
            )
            for key, method in enumerate(self._methods, 1)
        ]
        self._listing = ChoiceList(lines, classes="pane box")
        self._listing.cursor = self._methods.index(type(current))

    def compose(self) -> ComposeResult:
        self._listing.border_title = "Method"
        self._listing.border_subtitle = "↑↓ choose · enter or its number runs it · esc cancel"
        yield self._listing

    def action_next(self) -> None:
        self._listing.action_move(1)

    def action_take(self, row: int) -> None:
        if row < len(self._methods):
            self.dismiss(self._methods[row].name)

    def on_choice_list_picked(self) -> None:
        self.action_take(self._listing.cursor)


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
