"""The report under the plots: one table at a time, with the scores on its lower edge."""

from collections.abc import Callable

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.content import Content

from engine import Report
from tui.explorer.state import Shown
from tui.explorer.widgets.sheet_view import SheetView
from tui.explorer.widgets.tabs import tab_title
from tui.report import tables
from tui.report.sheet import Sheet
from tui.terminal.look import Look

_TABLES: dict[str, Callable[[Report, Look], Sheet | None]] = {
    "Clusters": tables.clusters_sheet,
    "Centres": tables.centres_sheet,
    "Known classes": tables.classes_sheet,
    "Restarts": tables.restarts_sheet,
    "Scores": tables.scores_sheet,
}
_NOTES = "Notes"
_EDGE = 6  # The corners, and the rule and space on each side of a title.
# k-means gets 75 % of the moons right, and 89 % or more of the samples that it suits.
_POOR_ACCURACY = 0.8


class ReportPane(SheetView):
    # The app has this key too. After a poor result it comes first in the bottom line.
    BINDINGS = [Binding("m", "other_method", "method", tooltip="Use the next method")]

    tab = "Clusters"
    _state: tuple[Shown, Look] | None = None

    def present(self, shown: Shown, look: Look) -> None:
        if self._state != (shown, look):
            self._state = (shown, look)
            self._fill()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action != "other_method":
            return super().check_action(action, parameters)
        report = self._state[0].report if self._state else None
        return bool(report and (report.accuracy or 1) < _POOR_ACCURACY)

    async def action_other_method(self) -> None:
        await self.app.run_action("nudge('method', 1)")

    def turn(self, direction: int) -> None:
        tabs = self._tabs()
        self._open(tabs[(tabs.index(self.tab) + direction) % len(tabs)])

    def _open(self, tab: str) -> None:
        self.tab = tab
        self._fill(cursor=0)

    def on_click(self, event: events.Click) -> None:
        if tab := event.style.meta.get("tab"):
            self._open(tab)

    def on_resize(self) -> None:
        self._show_tabs()
        self._show_scores()

    def _tabs(self) -> list[str]:
        shown = self._state[0] if self._state else None
        absent = {
            "Known classes": not (shown and shown.data.classes),
            "Centres": shown and shown.data.metric == "precomputed",
            "Restarts": not (shown and "restarts" in shown.settings),
        }
        return [tab for tab in (*_TABLES, _NOTES) if not absent.get(tab)]

    def _fill(self, cursor: int | None = None) -> None:
        if self._state is None:
            return
        (shown, look), tabs = self._state, self._tabs()
        if self.tab not in tabs:
            self.tab, cursor = tabs[0], 0
        self._show_tabs()
        self._show_scores()
        content: Sheet | Text | None = Text("Working…", "dim")
        if self.tab == _NOTES:
            content = tables.notes_text(shown.notes)
        elif shown.report:
            content = _TABLES[self.tab](shown.report, look)
        self.show(content or Text(), self.tab == "Restarts" and bool(shown.report), cursor)

    def _show_tabs(self) -> None:
        """In a narrow pane, the first tabs make way for the open one."""
        notes = len(self._state[0].notes) if self._state else 0
        titles = {tab: f"{tab} {notes}" if tab == _NOTES and notes else tab for tab in self._tabs()}
        room = self.outer_size.width - _EDGE
        while len(titles) > 1 and 0 < room < tab_title(titles, self.tab).cell_length:
            first, *_, last = titles
            del titles[first if last == self.tab else last]
        self.border_title = tab_title(titles, self.tab)

    def _show_scores(self) -> None:
        report = self._state[0].report if self._state else None
        line = Content()
        if report and self.tab == "Restarts":
            line = Content("↑↓ choose a restart · enter replays it")
        elif report:
            scores, room = tables.score_texts(report), self.outer_size.width - 4
            fitting = set()
            for name in sorted(scores, key=lambda name: name != "accuracy"):
                if (room := room - len(f"{name} {scores[name]}  ")) >= 0:
                    fitting.add(name)
            line = Content("  ").join(
                Content.assemble(f"{name} ", (value, "bold $text"))
                for name, value in scores.items()
                if name in fitting
            )
        self.border_subtitle = line
