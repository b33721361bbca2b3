"""The part of the explorer that is about the terminal, not about clusters."""

import traceback
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rich.console import RenderableType
from rich.text import Text
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App
from textual.binding import Binding
from textual.driver import Driver
from textual.filter import ANSIToTruecolor, LineFilter
from textual.screen import Screen

from engine import GroupupError
from engine.wording import printable
from tui.terminal.ascii import to_ascii
from tui.terminal.driver import LightDriver
from tui.terminal.line import Line
from tui.terminal.look import Look
from tui.terminal.themes import DARK, LIGHT


class TerminalApp(App[GroupupError]):
    ALLOW_SELECT = False
    BINDINGS = [
        Binding("full_stop", "markers", tooltip="Draw points as markers or as dots", show=False),
        Binding("a", "ascii", tooltip="Switch between ASCII and all characters", show=False),
        Binding("l", "light", tooltip="Switch between dark and light", show=False),
        Binding("ctrl+l", "redraw", tooltip="Draw the screen again", show=False, priority=True),
        Binding("ctrl+z", "suspend", tooltip="Suspend; fg resumes", show=False, priority=True),
        Binding("q", "quit", "quit", tooltip="Quit"),
        Binding("ctrl+c,ctrl+q", "quit", tooltip="Quit", show=False, priority=True),
    ]

    _line: Line | None = None

    def __init__(self, look: Look) -> None:
        self.look = look
        super().__init__()
        self.animation_level = "none"
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = DARK.name if look.dark else LIGHT.name
        self.stylesheet.set_variables(self.get_css_variables())
        self._theme_switched = False

    def present(self) -> None:
        """Draw the screen again, in the present `look`."""
        raise NotImplementedError

    def run_on(self, line: Line) -> GroupupError | None:
        self._line = line
        return self.run()

    def _build_driver(self, *args: Any, **options: Any) -> Driver:
        if self._line is None:
            return super()._build_driver(*args, **options)
        return LightDriver(self, self._line)

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        if not isinstance(self._driver, LightDriver):
            super()._display(screen, renderable)
        elif isinstance(renderable, LayoutUpdate | ChopsUpdate) and not self._batch_count:
            self._driver.show(renderable)

    def on_load(self) -> None:
        self.stylesheet.apply(self)  # Before the first page, which inherits its colours.

    def refresh_css(self, animate: bool = True) -> None:
        """Textual parses all styles again for each new page, though only a new theme needs it."""
        if self._theme_switched:
            super().refresh_css(animate)

    def get_line_filters(self) -> Sequence[LineFilter]:
        """With few colours the driver chooses them, and needs them as they were asked for."""
        dimming = [each for each in self._filters if isinstance(each, ANSIToTruecolor)]
        return dimming if self.look.colors >= 256 else ()

    def get_key_display(self, binding: Binding) -> str:
        shown = super().get_key_display(binding)
        return shown.replace("⏎", "enter") if self.look.ascii else shown

    def _fatal_error(self) -> None:
        """Textual's own report would list every local variable, and so the user's data."""
        lines = "".join(traceback.format_exception(self._exception)).splitlines()
        lines.append("groupup has a fault. The lines above say where.")
        self.panic(Text(to_ascii("\n".join(map(printable, lines)))))

    def action_markers(self) -> None:
        self.look = replace(self.look, prefer_markers=not self.look.prefer_markers)
        self.present()

    def action_ascii(self) -> None:
        self.look = replace(self.look, ascii=not self.look.ascii)
        self.present()
        self.refresh()

    def action_light(self) -> None:
        self.look = replace(self.look, dark=not self.look.dark)
        self._theme_switched = True
        self.theme = DARK.name if self.look.dark else LIGHT.name
        self.present()

    def action_redraw(self) -> None:
        if isinstance(self._driver, LightDriver):
            self._driver.redraw()

    def action_suspend(self) -> None:
        if isinstance(self._driver, LightDriver):
            self._driver.suspend()
