"""The explorer: it shows a session on its pages, and has the keys that work on all of them."""

import pkgutil
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events, on
from textual.notifications import SeverityLevel as Severity

from engine import GroupupError
from engine.methods import textbook_switch
from engine.options import named_option, typed_options
from engine.recipe import Recipe
from engine.wording import printable
from tui.explorer import messages
from tui.explorer.keys import APP_KEYS, PAGES
from tui.explorer.screens.page import Page, Tool
from tui.explorer.widgets.sheet_view import data_choices, place_of
from tui.session.run import Run
from tui.session.session import Session
from tui.terminal.app import TerminalApp
from tui.terminal.palette import Palette

if TYPE_CHECKING:
    from engine.lessons import Lesson, Listed
    from tui.explorer.drawing_keeper import DrawingKeeper
    from tui.explorer.guide import Guide

_ABOUT_OPTIONS = "Type any option of the command line, such as --scale none."
_UNPAINTED_SECONDS = 0.4
_LEAVING_KEYS = ("q", "ctrl+c", "ctrl+q", "ctrl+z")
# These need no run, so they can take the user away from a file that is slow to open.
_KEYS_WITHOUT_A_RUN = ("d", "o", "question_mark", "ctrl+l")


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
    BINDINGS = [*APP_KEYS]

    def __init__(
        self, recipe: Recipe, palette: Palette, lesson: tuple["Lesson", int] | None = None
    ) -> None:
        """`lesson` is one to begin with, and the index of its step."""
        self.session = Session(recipe, palette, self)
        super().__init__()
        self.guide: Guide | None = None
        self._first_lesson, self._unpainted = lesson, ExitStack()
        self._refused_at: Recipe | None = None
        """The recipe in force when the refusal on screen was told."""
        self._early_keys: list[events.Key] | None = []
        """Pressed before the session was ready; None once they have been acted on."""

    @property
    def palette(self) -> Palette:
        return self.session.palette

    @palette.setter
    def palette(self, palette: Palette) -> None:
        self.session.palette = palette

    @property
    def latest(self) -> Run | None:
        return self.session.run

    @property
    def page(self) -> Page | None:
        """The page in front, or behind the dialog in front."""
        pages = [screen for screen in self.screen_stack if isinstance(screen, Page)]
        return pages[-1] if pages and pages[-1].is_mounted else None

    @property
    def _keeper(self) -> "DrawingKeeper":
        from tui.explorer.drawing_keeper import DrawingKeeper

        return DrawingKeeper(self, self.session)

    def on_mount(self) -> None:
        if self._first_lesson:
            self.call_after_refresh(self.call_later, self._start_lesson, *self._first_lesson)
        else:
            # An empty page is worth painting only if the data is slow to come.
            self._unpainted.callback(self._paint_at_once)  # Added first, so it runs last.
            self._unpainted.enter_context(self.batch_update())
            self.set_timer(_UNPAINTED_SECONDS, self._unpainted.close)
            self.session.start(self.session.recipe)

    def _paint_at_once(self) -> None:
        for screen in self.screen_stack:  # Textual does not wake them when a batch ends.
            screen._refresh_layout()
            screen.check_idle()

    def on_unmount(self) -> None:
        self.session.jobs.cancel()
        if self.guide:
            self.guide.stop_work()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and self._early_keys is not None and self._waits(event):
            self._early_keys.append(event)
        else:
            await super().on_event(event)

    def _waits(self, event: events.Key) -> bool:
        if event.is_forwarded or event.key in _LEAVING_KEYS:
            return False
        at_once = event.key in _KEYS_WITHOUT_A_RUN or len(self.screen_stack) > 1
        return bool(self._early_keys) or not at_once

    async def _press_early_keys(self) -> None:
        early, self._early_keys = self._early_keys or [], None
        for event in early:
            await super().on_event(event)

    # What the session calls

    @on(messages.Resumed)
    def present(self) -> None:
        if self._refused_at not in (None, self.session.recipe):  # A later change has worked.
            self._refused_at = None
            self.clear_notifications()
        if self.guide:
            self.guide.wind()
        if self.page:
            self.page.set_class(self.guide is not None, "-guided")
            self.page.update(self.session.state)
            self.refresh_bindings()
            if self.latest:
                self._unpainted.close()
        self._show_guide()
        if self._early_keys is not None and self.session.is_ready:
            self.call_later(self._press_early_keys)

    def show_progress(self, progress: tuple[str, float] | None) -> None:
        if self.page:
            self.page.show_progress(progress)

    def notify(self, message: str | None, *, severity: Severity = "information", **_: Any) -> None:
        """One at a time, never as markup, and for as long as it takes to read."""
        if message:
            self.clear_notifications()
            self._refused_at = self.session.recipe if severity == "error" else None
            seconds = 4 + len(message) / 20
            super().notify(printable(message), severity=severity, markup=False, timeout=seconds)

    def refused(self, recipe: Recipe, error: GroupupError, was_opening: bool) -> None:
        if self.latest is None:
            self.exit(error)
            return
        if self.guide:
            self.guide.refused(recipe, error)
            self.call_later(self._press_early_keys)
        if was_opening and (option := named_option(str(error))):
            self._ask_for_options(str(error), f"{option} ", recipe)
        elif self.page:
            self.page.refuse(error)

    # What pages ask for

    @on(messages.Change)
    async def _on_change(self, asked: messages.Change) -> None:
        if change := asked.change(self.session.recipe) if callable(asked.change) else asked.change:
            self.session.change(asked.meant, **change)
        if asked.watch:
            await self.action_page("Watch")

    @on(messages.Request)
    def _on_request(self, asked: messages.Request) -> None:
        asked.call(self.session)

    # Pages and tools

    async def action_page(self, title: str) -> None:
        self.clear_notifications()
        self._leave_tool()
        await self.switch_mode(title)
        self.present()  # Now, so that the next key finds the page filled.

    def _leave_tool(self) -> None:
        if isinstance(self.screen, Tool):
            self.pop_screen()
        self.session.end_drawing()

    async def action_on_watch(self, action: str) -> None:
        if self.current_mode != "Watch" or isinstance(self.screen, Tool):
            await self.action_page("Watch")
        await self.run_action(action, self.screen)

    async def action_ask(self) -> None:
        from tui.explorer.screens.pointing import AskingPage

        was_asking = isinstance(self.screen, AskingPage)
        await self.action_page("Watch")
        if not was_asking and (run := self.latest) and self.page:
            view = self.page.shown(run).view or run.scene.opening_view
            await self.push_screen(AskingPage(run.scene, view, self.page.query_one("#scatter")))
            self.present()

    async def action_draw(self, empty: bool = False) -> None:
        from tui.explorer.screens.drawing import DrawingPage

        was_drawing = self.session.is_drawing
        await self.action_page("Watch")
        if (run := self.latest) and (empty or not was_drawing):
            sketch = self.session.begin_drawing(run, empty)
            await self.push_screen(DrawingPage(sketch))
            self.present()
            if sketch.is_copy and run.data.scaling.logs:
                self.notify("A drawing takes no logs, so its clusters may differ.")

    def action_new_drawing(self) -> None:
        self._keeper.unless_unsaved("begin again without saving", partial(self.action_draw, True))

    def action_save_drawing(self) -> None:
        self._keeper.save()

    async def action_quit(self) -> None:
        self._keeper.quit()

    # Data and settings

    def action_open(self, source: str | None) -> None:
        def start(source: str) -> None:
            self._leave_tool()
            self.session.start(Recipe(source), opening=True)

        if source:
            self._keeper.unless_unsaved("open without saving", partial(start, source))

    def action_pick_file(self) -> None:
        from tui.explorer.screens.dialogs import FilePicker

        self.push_screen(FilePicker(), self.action_open)

    def action_choose_data(self) -> None:
        from tui.explorer.screens.dialogs import Menu

        async def chosen(action: str | None) -> None:
            if action:
                await self.run_action(action)

        choices = data_choices()
        cursor = place_of(self.session.recipe.source, choices)
        self.push_screen(Menu("Data", choices, cursor, opened_by="d"), chosen)

    def action_choose_method(self) -> None:
        from tui.explorer.screens.dialogs import MethodMenu

        if run := self.latest:
            menu = MethodMenu(run.method, run.data)
            self.push_screen(menu, lambda name: self.session.change(method=name) if name else None)

    def action_choose_for_me(self) -> None:
        if run := self.latest:
            self.session.change(**run.left_to_groupup())

    def action_textbook(self) -> None:
        if run := self.latest:
            self.session.change(**textbook_switch(run.method))

    def action_nudge(self, direction: int, name: str = "") -> None:
        """Without a name, the method's main setting."""
        try:
            if (run := self.latest) and (name := name or run.method.main_setting) in run.settings:
                self.session.change(**{name: run.nudged(name, direction, self.session.recipe)})
        except GroupupError as error:
            if self.page:
                self.page.refuse(error)

    def action_new_start(self) -> None:
        if (run := self.latest) and (change := run.without_given_start()):
            self.session.change((), **change)
        else:
            self.action_nudge(1, "seed")

    def action_type_options(self) -> None:
        self._ask_for_options(_ABOUT_OPTIONS, "", None)

    def _ask_for_options(self, about: str, text: str, unopened: Recipe | None) -> None:
        from tui.explorer.screens.dialogs import Prompt

        title = "This file needs an option" if unopened else "Options"
        self.push_screen(Prompt(title, about, text), partial(self._apply_options, unopened))

    def _apply_options(self, unopened: Recipe | None, text: str | None) -> None:
        try:
            if text and unopened:
                self.session.start(unopened.changed(**typed_options(text)), opening=True)
            elif text:
                self.session.change(**typed_options(text))
        except GroupupError as error:
            self._ask_for_options(str(error), text or "", unopened)

    # The finished result

    def _finished(self) -> Run | None:
        if self.latest and self.latest.report:
            return self.latest
        self.notify("The run is still going. Try again when it has ended.")
        return None

    def action_network(self) -> None:
        from tui.explorer.screens.result_dialog import NetworkDialog

        if run := self._finished():
            self.push_screen(NetworkDialog(run, self.session.state.palette))

    def action_export(self) -> None:
        from tui.explorer.screens.result_dialog import ExportDialog

        watch = self.get_screen_stack("Watch")[0]
        if (run := self._finished()) and self.page and isinstance(watch, Page):
            self.clear_notifications()
            shown = replace(self.page.shown(run), view=watch.shown(run).view)
            self.push_screen(ExportDialog(run, self.palette, shown), self.notify)

    def action_pin(self) -> None:
        if run := self._finished():
            self.session.pinned = run
            if self.current_mode != "Compare":
                self.notify("Pinned. Change anything, and see both on the page Compare (7).")
            self.present()

    def action_help(self) -> None:
        from tui.explorer.screens.dialogs import Help

        if self.page:
            self.push_screen(Help(self.page.ABOUT, self.page))

    # Lessons

    def action_choose_lesson(self) -> None:
        from tui.explorer.guide import lesson_menu

        def chosen(entry: "Listed | None") -> None:
            if entry and entry.lesson:
                start = partial(self._start_lesson, entry.lesson, 0)
                self._keeper.unless_unsaved("go on without saving", start)
            elif entry and entry.problem:
                self.notify(entry.problem, severity="error")
            elif entry and self.guide:
                self.guide.stop_work()
                self.guide = None
                self.present()

        self.push_screen(lesson_menu(self.guide), chosen)

    async def _start_lesson(self, lesson: "Lesson", index: int) -> None:
        from tui.explorer.guide import Guide

        if self.guide:
            self.guide.stop_work()
        self.guide = Guide(lesson, index, self.session, self, self._show_guide)
        await self._open_step(self.guide, index)

    def action_lesson_step(self, direction: int) -> None:
        assert self.guide
        guide, index = self.guide, max(self.guide.index + direction, 0)
        if index > len(guide.lesson.steps):
            self.action_choose_lesson()
        elif index == len(guide.lesson.steps):  # What is on the screen stays.
            guide.go(index)
            self._show_guide()
        else:
            self._keeper.unless_unsaved(
                "go on without saving", partial(self._open_step, guide, index)
            )

    async def _open_step(self, guide: "Guide", index: int) -> None:
        guide.go(index)
        await self.action_page(guide.page_title)
        for page in (self.get_screen_stack("Watch")[0], self.page):
            if isinstance(page, Page):
                page.tidy()
        guide.open_step()
        if not self.session.is_ready:
            self._early_keys = self._early_keys or []
        self.present()

    def action_guess(self, guess: int) -> None:
        assert self.guide
        self.guide.take(guess)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "guess":
            return bool(self.guide and parameters[0] in self.guide.open_guesses)
        return action != "lesson_step" or self.guide is not None

    def post_display_hook(self) -> None:
        """All that a lesson waits for shows on the screen, so the guide looks after each paint."""
        if self.guide:
            self.call_later(self._show_guide)

    def _show_guide(self) -> None:
        if self.guide and self.page:
            self.guide.look(self.page, self.screen)
