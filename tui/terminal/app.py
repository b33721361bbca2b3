"""The part of the explorer that is about the terminal, not about clusters."""

from dataclasses import replace

from textual.app import App
from textual.binding import Binding

from engine import GroupupError
from tui.look import Look
from tui.themes import DARK, LIGHT


class TerminalApp(App[GroupupError]):
    BINDINGS = [
        Binding("full_stop", "markers", tooltip="Draw points as markers or as dots", show=False),
        Binding("l", "light", tooltip="Switch between dark and light", show=False),
        Binding("q", "quit", "quit", tooltip="Quit"),
        Binding("ctrl+c", "quit", tooltip="Quit", show=False, priority=True),
    ]

    def __init__(self, look: Look) -> None:
        super().__init__()
        self.look = look
        self.animation_level = "none"
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = DARK.name if look.dark else LIGHT.name

    def present(self) -> None:
        """Draw the screen again, in the present `look`."""
        raise NotImplementedError

    def action_markers(self) -> None:
        self.look = replace(self.look, prefer_markers=not self.look.prefer_markers)
        self.present()

    def action_light(self) -> None:
        self.look = replace(self.look, dark=not self.look.dark)
        self.theme = DARK.name if self.look.dark else LIGHT.name
        self.present()
