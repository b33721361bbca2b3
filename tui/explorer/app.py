"""The explorer: it holds the state, runs recipes, and hands both to the page in front."""

import pkgutil
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from textual.app import SystemCommand
from textual.binding import Binding
from textual.notifications import SeverityLevel
from textual.screen import Screen

from engine import GroupupError, KMeans, Result
from engine.methods.kmeans import TEXTBOOK
from engine.recipe import Recipe
from engine.wording import printable
from tui.explorer import runner
from tui.explorer.jobs import Jobs
from tui.explorer.playback import Playback
from tui.explorer.screens.dialogs import DataDialog
from tui.explorer.screens.file_picker import FilePicker
from tui.explorer.screens.help import Help, key_help
from tui.explorer.screens.index import PAGES
from tui.explorer.screens.keys import EXPORT
from tui.explorer.screens.page import Page
from tui.explorer.state import Shown
from tui.terminal.app import TerminalApp
from tui.terminal.look import Look


def _page(title: str) -> Page:
    return pkgutil.resolve_name(PAGES[title])(name=title)


class Explorer(TerminalApp):
    """Exits with the refusal, if the data that it was started on cannot be shown."""

    TITLE = "groupup"
    CSS_PATH = "app.tcss"
    MODES = {title: partial(_page, title) for title in PAGES}
    DEFAULT_MODE = "Watch"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide"), (150, "-very-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (32, "-tall")]
    BINDINGS = [
        *(
            Binding(str(key), f"page('{title}')", tooltip=f"Go to the page {title}", show=False)
            for key, title in enumerate(PAGES, 1)
        ),
        Binding("d", "choose_data", "data", tooltip="Choose a sample"),
        Binding("o", "pick_file", "open", tooltip="Open a file"),
        Binding("m", "nudge('method', 1)", "method", tooltip="Use the next method"),
        EXPORT,
        Binding("p", "pin", "pin", tooltip="Pin this result to compare others with"),
        Binding(
            "n",
            "dialog('network:NetworkDialog')",
            "network",
            tooltip="Compare with a neural network",
        ),
        Binding("ctrl+p", "command_palette", tooltip="Search these commands", show=False),
        Binding("question_mark", "help", "help", tooltip="Show this help"),
    ]

    def __init__(self, recipe: Recipe, look: Look) -> None:
        super().__init__(look)
        self.recipe = recipe
        """What was last asked for. `shown` catches up when its first steps arrive."""
        self.shown: Shown | None = None
        self.playback: Playback | None = None
        self.replaying = ""
        self.pinned: Shown | None = None
        self.jobs = Jobs(self._show_progress, self.crash)
        self._colored: Result | None = None

    def on_mount(self) -> None:
        self.call_after_refresh(self.run_recipe, self.recipe)

    @property
    def page(self) -> Page | None:
        """The page in front, or behind the dialog in front."""
        return next((s for s in self.screen_stack if isinstance(s, Page) and s.is_mounted), None)

    def run_recipe(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.jobs.start(partial(runner.run, recipe, self.shown), self._receive, self._refuse)

    def change(self, **values: Any) -> None:
        """Run again with these settings; None restores a default."""
        recipe, shown = self.recipe, self.shown
        if shown and shown.recipe is recipe and not isinstance(shown.method, KMeans):
            # It may have been implied by a setting that is now taken back.
            recipe = recipe.changed(method=shown.method.name)
        self.run_recipe(recipe.changed(**values))

    def replay(self, restart: int) -> None:
        if self.shown and self.shown.recipe is self.recipe:
            self.jobs.start(
                partial(runner.replay, self.shown, restart), self._receive, self._refuse
            )

    def _receive(self, update: runner.Update) -> None:
        if isinstance(update, Shown):
            self.shown = update
        else:
            if update.begins:
                if self.shown and self.shown.recipe.source != update.begins.recipe.source:
                    self._colored, self.look = None, replace(self.look, slots=())
                self.shown, self.replaying = update.begins, update.replay
                self.playback = Playback(len(self.shown.data))
            assert self.playback
            self.playback.receive(update.steps)
            if self.playback.result and not self.replaying:
                self._keep_colors(self.playback.result)
        self.present()

    def _keep_colors(self, result: Result) -> None:
        before, self._colored = self._colored, result
        if self.shown and before and len(before.labels) == len(result.labels):
            rows = self.shown.scene.sample
            self.look = self.look.following(before.labels[rows], result.labels[rows])

    def _refuse(self, error: GroupupError) -> None:
        """Say why, and keep the view as it was."""
        if self.shown is None:
            self.exit(error)
            return
        if self.page:
            self.page.refuse(error)
        interrupted = self.shown.report is None and self.recipe is not self.shown.recipe
        self.recipe = self.shown.recipe
        if interrupted:
            self.run_recipe(self.recipe)

    def present(self) -> None:
        if self.page:
            self.page.update()
            self.refresh_bindings()

    def _show_progress(self, progress: tuple[str, float] | None) -> None:
        if self.page:
            self.page.show_progress(progress)

    def crash(self, error: Exception) -> None:
        """Let a fault in a job end the app as any other fault would."""

        def raise_it() -> None:
            raise error

        self.call_later(raise_it)

    def tell(self, text: str, severity: SeverityLevel = "information") -> None:
        self.clear_notifications()
        self.notify(printable(text), severity=severity, markup=False, timeout=4 + len(text) / 20)

    def on_unmount(self) -> None:
        self.jobs.cancel()

    def open_or_pick(self, source: str | None) -> None:
        if source is None:
            self.action_pick_file()
        else:
            self.run_recipe(Recipe(source))

    def action_choose_data(self) -> None:
        dialog = DataDialog(self.recipe.source)
        self.push_screen(
            dialog, lambda chosen: self.open_or_pick(chosen.source) if chosen else None
        )

    def action_pick_file(self) -> None:
        self.push_screen(FilePicker(), lambda path: self.open_or_pick(path) if path else None)

    def _finished(self) -> Shown | None:
        if self.shown and self.shown.report:
            return self.shown
        self.tell("The run is still going. Try again when it has ended.")
        return None

    def action_dialog(self, name: str) -> None:
        if shown := self._finished():
            self.push_screen(pkgutil.resolve_name(f"tui.explorer.screens.{name}")(shown, self.look))

    def action_pin(self) -> None:
        if shown := self._finished():
            self.pinned = shown
            if self.current_mode != "Compare":
                self.tell("Pinned. Change anything, and see both on the page Compare (7).")
            self.present()

    def action_page(self, title: str) -> None:
        self.clear_notifications()
        self.switch_mode(title)

    def action_nudge(self, name: str, direction: int) -> None:
        if not self.shown or name not in self.shown.settings:
            return
        try:
            value = self.shown.nudged(name, direction, self.recipe)
        except GroupupError as error:
            if self.page:
                self.page.refuse(error)
        else:
            self.change(**{name: value})

    def action_nudge_main(self, direction: int) -> None:
        if self.shown:
            self.action_nudge(self.shown.method.main_setting, direction)

    def action_new_start(self) -> None:
        if self.shown and not isinstance(self.shown.values.get("init", ""), str):
            self.change(init=None, refine=None, k=self.shown.values["k"])
        else:
            self.action_nudge("seed", 1)

    def action_textbook(self) -> None:
        values = self.shown.values if self.shown else {}
        in_use = all(values.get(name) == value for name, value in TEXTBOOK.items())
        self.change(method="kmeans", **(dict.fromkeys(TEXTBOOK) if in_use else TEXTBOOK))

    def action_help(self) -> None:
        if self.page:
            self.push_screen(Help(self.page.ABOUT, key_help(self.page)))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for entry in key_help(screen):
            run = partial(self.run_action, entry.action, entry.node)
            yield SystemCommand(entry.text, f"key: {' '.join(entry.keys)}", run)
