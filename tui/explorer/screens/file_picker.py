"""Choosing a file: type a path, or walk the folders."""

import os
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Input, OptionList

from engine.wording import printable
from tui.explorer.screens.dialogs import Dialog, dialog_box, steady_input

_MOST_LISTED = 500


class FilePicker(Dialog[str]):
    """The list holds what begins with the typed path, as a shell's completion would."""

    BINDINGS = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("tab", "complete", show=False),
    ]

    _paths: list[str]

    def compose(self) -> ComposeResult:
        with dialog_box("Open a file", "↑↓ choose · tab complete · enter open · esc cancel"):
            yield steady_input(placeholder="Type a path, or choose below")
            listing = OptionList(compact=True)
            listing.can_focus = False
            yield listing

    def on_mount(self) -> None:
        self._list("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._list(event.value)

    def _list(self, typed: str) -> None:
        folder, start = os.path.split(typed)
        try:
            with os.scandir(os.path.expanduser(folder) or ".") as entries:
                names = [
                    entry.name + os.sep * entry.is_dir()
                    for entry in entries
                    if entry.name.lower().startswith(start.lower())
                    and (start or not entry.name.startswith("."))
                ]
        except (OSError, ValueError):
            names = []
        names.sort(key=lambda name: (name != start, name.endswith(os.sep), name.lower()))
        names = names[:_MOST_LISTED] + [f"..{os.sep}"] * "..".startswith(start)
        self._paths = [os.path.join(folder, name) for name in names]
        listing = self.query_one(OptionList)
        listing.set_options(Text(printable(n), "bold" * n.endswith(os.sep)) for n in names)
        listing.highlighted = 0 if names else None

    def _chosen(self) -> str:
        index = self.query_one(OptionList).highlighted
        return self.query_one(Input).value if index is None else self._paths[index]

    def action_move(self, rows: int) -> None:
        listing = self.query_one(OptionList)
        if listing.highlighted is not None:
            listing.highlighted = (listing.highlighted + rows) % listing.option_count

    def action_complete(self) -> None:
        path, field = self._chosen(), self.query_one(Input)
        field.value = os.path.normpath(path) + os.sep if path.endswith(os.sep) else path
        field.cursor_position = len(field.value)

    def on_input_submitted(self) -> None:
        path = self._chosen()
        if path.endswith(os.sep):
            self.action_complete()
        elif path:
            # A bare name could be taken for a sample's.
            self.dismiss(path if Path(path).suffix or os.sep in path else os.path.join(".", path))

    def on_option_list_option_selected(self) -> None:
        self.on_input_submitted()
