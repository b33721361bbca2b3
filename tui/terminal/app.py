"""The part of the explorer that is about the terminal, not about clusters."""

import traceback
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

from rich.console import RenderableType
from rich.segment import Segment
from rich.text import Text
from textual import events
from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.app import App
from textual.binding import Binding
from textual.color import Color
from textual.css.query import NoMatches
from textual.driver import Driver
from textual.filter import ANSIToTruecolor, LineFilter
from textual.screen import Screen
from textual.theme import Theme
from textual.widget import Widget

from engine import GroupupError
from engine.wording import printable
from tui.terminal.ascii import to_ascii
from tui.terminal.palette import Palette

if TYPE_CHECKING:  # They need POSIX.
    from tui.terminal.driver import LightDriver
    from tui.terminal.line import Line


T = TypeVar("T")

# On a light and on a dark screen. All are among the 256, so every such terminal shows them exactly.
_COLORS = {
    "primary": ("#005fd7", "#87afff"),
    "accent": ("#af5f00", "#ffd75f"),
    "error": ("#d70000", "#ff8787"),
    "foreground": ("#262626", "#dadada"),
    "background": ("#ffffff", "#121212"),
    "surface": ("#eeeeee", "#1c1c1c"),
    "panel": ("#e4e4e4", "#262626"),
}
_SHADES = {
    "border-blurred": ("#b2b2b2", "#4e4e4e"),
    "text": ("#121212", "#eeeeee"),
    "text-muted": ("#626262", "#9e9e9e"),
    "block-cursor-background": ("#afd7ff", "#3a3a3a"),
}
# In ASCII an arrow would read as < or >, which are keys too.
_ARROW_NAMES = {"←→": "left/right", "↑↓": "up/down", "←↑↓→": "arrows"}


class _AsciiFilter(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(to_ascii(text), style, control) for text, style, control in segments]


class SteadyScreen(Screen[T]):
    async def on_event(self, event: events.Event) -> None:
        """Drop a size that the window no longer has. A screen posts each new size to itself
        again, so two in its queue would alternate for ever and freeze the app."""
        if isinstance(event, events.ScreenResume):  # Only another theme needs this slow work.
            event.refresh_styles = isinstance(self.app, TerminalApp) and self.app.has_switched_theme
        if not isinstance(event, events.Resize) or event.size == self.app.size:
            await super().on_event(event)

    def _compositor_refresh(self) -> None:
        """While updates are batched, Textual would render a frame and then drop it."""
        if self.app._batch_count:
            self.refresh()
        else:
            super()._compositor_refresh()


class TerminalApp(App[GroupupError], inherit_css=False):
    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False
    BINDINGS = [
        Binding("full_stop", "markers", tooltip="Draw points as markers or as dots", show=False),
        Binding("a", "ascii", tooltip="Switch between ASCII and all characters", show=False),
        Binding("l", "light", tooltip="Switch between dark and light", show=False),
        Binding("ctrl+l", "redraw", tooltip="Draw the screen again", show=False, priority=True),
        Binding("ctrl+z", "suspend", tooltip="Suspend; fg resumes", show=False, priority=True),
        Binding("q", "quit", "quit", tooltip="Quit"),
        Binding("ctrl+c,ctrl+q", "quit", tooltip="Quit", show=False, priority=True),
    ]

    palette: Palette
    _line: "Line | None" = None
    _light: "LightDriver | None" = None
    _ascii_filter = _AsciiFilter()

    def __init__(self) -> None:
        super().__init__()
        self.animation_level = "none"
        self._take_theme()
        self.stylesheet.set_variables(self.get_css_variables())
        self.has_switched_theme = False

    def _take_theme(self) -> None:
        dark = self.palette.dark
        colors: dict[str, Any] = {name: pair[dark] for name, pair in _COLORS.items()}
        shades = {name: pair[dark] for name, pair in _SHADES.items()}
        name = "groupup-dark" if dark else "groupup-light"
        self.register_theme(Theme(name, dark=dark, variables=shades, **colors))
        self.theme = name

    def present(self) -> None:
        """Draw the screen again, in the present `palette`."""
        raise NotImplementedError

    def run_on(self, line: "Line | None") -> GroupupError | None:
        """Without a line, Textual's own driver serves."""
        self._line = line
        return self.run()

    def _build_driver(self, *args: Any, **options: Any) -> Driver:
        if self._line is None:
            return super()._build_driver(*args, **options)
        from tui.terminal.driver import LightDriver

        self._light = LightDriver(self, self._line, lambda: self.palette)
        return self._light

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        if self._light is None:
            super()._display(screen, renderable)
        elif isinstance(renderable, LayoutUpdate | ChopsUpdate) and not self._batch_count:
            self._light.show(renderable)
            self.post_display_hook()

    def on_load(self) -> None:
        self.stylesheet.apply(self)  # Before the first page, which inherits its colours.

    def refresh_css(self, animate: bool = True) -> None:
        """Textual parses all styles again for each new page, though only a new theme needs it."""
        if self.has_switched_theme:
            super().refresh_css(animate)

    def get_line_filters(self) -> Sequence[LineFilter]:
        """With few colours the driver chooses them, and needs them as they were asked for."""
        if self._line is None:
            return [*super().get_line_filters(), *[self._ascii_filter] * self.palette.ascii]
        dimming = [each for each in self._filters if isinstance(each, ANSIToTruecolor)]
        return dimming if self.palette.colors >= 256 else ()

    def get_key_display(self, binding: Binding) -> str:
        shown = super().get_key_display(binding).replace("⏎", "enter")
        return _ARROW_NAMES.get(shown, shown) if self.palette.ascii else shown

    def _handle_exception(self, error: Exception) -> None:
        """Once the app is leaving, Textual gives a screen that is just opening no widgets."""
        if not (isinstance(error, NoMatches) and self.return_code is not None):
            super()._handle_exception(error)

    def _fatal_error(self) -> None:
        """Textual's own report would list every local variable, and so the user's data."""
        lines = "".join(traceback.format_exception(self._exception)).splitlines()
        lines.append("groupup has a fault. The lines above say where.")
        self.panic(Text(to_ascii("\n".join(map(printable, lines)))))

    def action_markers(self) -> None:
        self.palette = replace(self.palette, prefer_markers=not self.palette.prefer_markers)
        self.present()

    def action_ascii(self) -> None:
        self.palette = replace(self.palette, ascii=not self.palette.ascii)
        self.present()
        for widget in self.screen.walk_children(Widget, with_self=True):
            widget.refresh()  # Each keeps its lines as they were filtered.

    def action_light(self) -> None:
        self.palette = replace(self.palette, dark=not self.palette.dark)
        self.has_switched_theme = True
        self._take_theme()
        self.present()

    def action_redraw(self) -> None:
        if self._light:
            self._light.redraw()
        else:
            self.refresh()

    def action_suspend(self) -> None:
        if self._light:
            self._light.suspend()
