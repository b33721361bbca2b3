"""Choosing a file: type a path, or walk the folders."""

import os
from pathlib import Path

from rich.text import Text
from textual.binding import Binding

from engine.wording import printable
from tui.explorer.screens.dialogs import Finder

_MOST_LISTED = 500


class FilePicker(Finder[str]):
    """The list holds what begins with the typed path, as a shell's completion would."""

    BINDINGS = [Binding("tab", "complete", show=False)]

    def __init__(self) -> None:
        keys = "↑↓ choose · tab complete · enter open · esc cancel"
        super().__init__("Open a file", keys, "Type a path, or choose below")
        self._paths: list[str] = []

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
        names = names[:_MOST_LISTED] + ([f"..{os.sep}"] if "..".startswith(start) else [])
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
