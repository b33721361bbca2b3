"""Small dialogs: a line of text, a question, a file picker, menus and help."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from rich.cells import cell_len, set_cell_size
from rich.table import Table
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.dom import DOMNode
from textual.screen import ModalScreen, Screen
from textual.widgets import Input, Label, Static

from engine import Dataset, Method
from engine.methods import METHODS
from engine.wording import printable
from tui.explorer.keys import PAGE_UP_DOWN, UP_DOWN, key, keys
from tui.explorer.widgets.bars import Bar, key_hint
from tui.explorer.widgets.sheet_view import ChoiceList
from tui.terminal.app import SteadyScreen
from tui.views.terminal.picture import shorten

T = TypeVar("T")
Then = Callable[[], object]

_WIDEST_NAME = 44
_MOST_FILES_LISTED = 500
_UNSUITED = ("not for this kind of data", "not for this kind of data: only for categories")


class Dialog(ModalScreen[T | None], SteadyScreen[T | None]):
    """Escape closes it with None."""

    BINDINGS = [key("escape", "dismiss(None)", "Close", "close")]

    def dismiss(self, result: T | None = None) -> AwaitComplete:
        """Keys in quick succession can ask twice, and Textual would then close the page too."""
        return super().dismiss(result) if self.is_active else AwaitComplete()


def dialog_box(title: str, hints: str) -> Vertical:
    box = Vertical(classes="pane box")
    box.border_title, box.border_subtitle = Text(printable(title)), hints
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


class Question(Dialog[None]):
    """Each answer is a key, with its words and what it does."""

    def __init__(self, title: str, question: str, **answers: tuple[str, Then]) -> None:
        super().__init__(name=title)
        self._question, self._answers = question, answers

    def compose(self) -> ComposeResult:
        hints = (key_hint(key, words, key) for key, (words, _) in self._answers.items())
        with dialog_box(self.name or "", "esc cancel"):
            yield Label(Text(printable(self._question)))
            yield (bar := Bar())
        bar.set_parts(Content("   ").join(hints))

    def on_key(self, event: events.Key) -> None:
        if event.key in self._answers and self.is_active:
            event.stop()
            self.dismiss()
            self.app.call_next(self._answers[event.key][1])


def replace_question(name: str, replace: Then, rename: Then) -> Question:
    answers = {"y": ("replace it", replace), "n": ("choose another name", rename)}
    return Question("The file exists", f"{name} exists. Replace it?", **answers)


class FilePicker(Dialog[str]):
    """A line to type a path in, over a list of the files that begin with it."""

    BINDINGS = [*keys("move", UP_DOWN), *keys("page", PAGE_UP_DOWN), key("tab", "complete")]

    def __init__(self) -> None:
        super().__init__()
        self.field = steady_input(placeholder="Type a path, or choose below")
        self.listing, self._paths = ChoiceList(), list[str]()

    def compose(self) -> ComposeResult:
        self.listing.show(self.matches(""), selectable=True)
        with dialog_box("Open a file", "↑↓ choose · tab complete · enter open · esc cancel"):
            yield self.field
            yield self.listing

    def on_input_changed(self, event: Input.Changed) -> None:
        self.listing.show(self.matches(event.value), selectable=True, cursor=0)

    def on_input_submitted(self) -> None:
        self.choose()

    def on_sheet_view_picked(self) -> None:
        self.choose()

    def action_move(self, rows: int) -> None:
        self.listing.action_cycle(rows)

    def action_page(self, pages: int) -> None:
        self.listing.action_page(pages)

    def matches(self, typed: str) -> list[Text]:
        folder, start = os.path.split(typed)
        try:
            with os.scandir(os.path.expanduser(folder) or ".") as entries:
                names = [
                    entry.name + (os.sep if entry.is_dir() else "")
                    for entry in entries
                    if entry.name.lower().startswith(start.lower())
                    and (start or not entry.name.startswith("."))
                ]
        except (OSError, ValueError):
            names = []
        names.sort(key=lambda name: (name != start, name.endswith(os.sep), name.lower()))
        names = names[:_MOST_FILES_LISTED] + ([f"..{os.sep}"] if "..".startswith(start) else [])
        self._paths = [os.path.join(folder, name) for name in names]
        return [Text(printable(name), "bold" if name.endswith(os.sep) else "") for name in names]

    def _chosen(self) -> str:
        return self._paths[self.listing.cursor] if self._paths else self.field.value

    def action_complete(self) -> None:
        path, field = self._chosen(), self.field
        field.value = os.path.normpath(path) + os.sep if path.endswith(os.sep) else path
        field.cursor_position = len(field.value)

    def choose(self) -> None:
        path = self._chosen()
        if path.endswith(os.sep):
            self.action_complete()
        elif path:
            # A bare name could be taken for a sample's.
            self.dismiss(path if Path(path).suffix or os.sep in path else os.path.join(".", path))


class Menu(Dialog[T]):
    """Each choice is a value, a name and a description. The key that opened it closes it."""

    def __init__(
        self, title: str, choices: Sequence[tuple[T, str, str]], cursor: int, opened_by: str
    ) -> None:
        super().__init__()
        self._values, self._opened_by = [value for value, *_ in choices], opened_by
        width = min(max(cell_len(name) for _, name, _ in choices), _WIDEST_NAME)
        lines = (
            Text.assemble(set_cell_size(shorten(name, width), width + 2), (printable(more), "dim"))
            for _, name, more in choices
        )
        self.listing = ChoiceList(lines, classes="pane box")
        self.listing.can_focus = True
        self.listing.cursor, self.listing.border_title = cursor, title
        self.listing.border_subtitle = "↑↓ choose · enter opens it · esc cancel"

    def compose(self) -> ComposeResult:
        yield self.listing

    def on_key(self, event: events.Key) -> None:
        if event.key in (self._opened_by, "q"):
            event.stop()
            self.dismiss(None)

    def action_take(self, row: int) -> None:
        if row < len(self._values):
            self.dismiss(self._values[row])

    def on_sheet_view_picked(self) -> None:
        self.action_take(self.listing.cursor)


class MethodMenu(Menu[str]):
    """Closes with a method's name. Its number takes it at once."""

    BINDINGS = [*keys("take", {str(n)[-1]: n - 1 for n in range(1, 11)})]

    def __init__(self, current: Method, data: Dataset) -> None:
        choices = [
            (
                name,
                f"{number % 10 if number <= 10 else ' '}  {each.title}",
                each.good_for if each.takes(data) else _UNSUITED[bool(each.needs_metric)],
            )
            for number, (name, each) in enumerate(METHODS.items(), 1)
        ]
        super().__init__("Method", choices, list(METHODS).index(current.name), opened_by="m")
        self.listing.border_subtitle = "↑↓ choose · enter or its number runs it · esc cancel"


@dataclass
class KeyHelp:
    """What some keys do. Bindings with the same tooltip are one entry."""

    text: str
    keys: list[str]
    node: DOMNode


def key_help(screen: Screen[Any]) -> list[KeyHelp]:
    entries: dict[str, KeyHelp] = {}
    for node, binding, enabled, _ in screen.active_bindings.values():
        if binding.tooltip and enabled:
            entry = KeyHelp(binding.tooltip, [], node)
            name = screen.app.get_key_display(Binding(binding.key, "")).replace("^", "ctrl+")
            entries.setdefault(entry.text, entry).keys.append(name)
    own = [binding.tooltip for binding in Binding.make_bindings(screen.BINDINGS)]

    def place(entry: KeyHelp) -> int:
        """What every page has, the page's own in its order, then its widgets' and the app's."""
        if entry.text in own:
            return own.index(entry.text)
        return -1 if entry.node is screen else len(own)

    return sorted(entries.values(), key=place)


def _joined(names: list[str]) -> str:
    if len(names) > 1 and all(name.startswith("shift+") for name in names):
        return "shift+" + " ".join(name.removeprefix("shift+") for name in names)
    return " ".join(names)


class Help(Dialog[None]):
    BINDINGS = [key("question_mark,q", "dismiss(None)")]

    def __init__(self, about: str, page: Screen[Any]) -> None:
        super().__init__()
        self._about, self._entries = about, key_help(page)

    def compose(self) -> ComposeResult:
        table = Table.grid(padding=(0, 2))
        table.add_column(justify="right", style="bold")
        for entry in self._entries:
            table.add_row(Text(_joined(entry.keys)), Text(entry.text))
        with VerticalScroll(classes="pane box") as box:
            box.border_title, box.border_subtitle = "Help", "↑↓ scroll · esc close"
            yield Static(Text(f"{self._about}\n"))
            yield Static(table)
