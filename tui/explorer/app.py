"""The explorer: it holds the state, runs recipes, and hands both to the page in front."""

import pkgutil
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events, on
from textual.binding import Binding
from textual.notifications import SeverityLevel

from engine import GroupupError, Result
from engine.methods import textbook_switch
from engine.options import named_option, typed_options
from engine.recipe import Recipe
from engine.wording import printable
from tui.explorer import messages, runner
from tui.explorer.jobs import Jobs
from tui.explorer.playback import Playback
from tui.explorer.screens.dialogs import DataDialog, MethodDialog, Prompt, Question
from tui.explorer.screens.file_picker import FilePicker
from tui.explorer.screens.help import Help, KeyHelp, KeySearch, key_help
from tui.explorer.screens.index import PAGES
from tui.explorer.screens.keys import DATA, EXPORT, METHOD, NETWORK, PIN, SETTINGS, TEACHING
from tui.explorer.screens.page import Page
from tui.explorer.screens.pointing import Tool
from tui.explorer.side_effects import side_effects
from tui.explorer.sketch import Sketch, earlier_labels
from tui.explorer.state import State
from tui.explorer.widgets.data_list import DataList
from tui.report.run import Run
from tui.terminal.app import TerminalApp
from tui.terminal.palette import Palette

if TYPE_CHECKING:
    from engine.lessons import Lesson, Listed
    from tui.explorer.guide import Guide

_LEAVING_KEYS = ("q", "ctrl+c", "ctrl+q", "ctrl+z")
# These need no run, so they can take the user away from a file that is slow to open.
_KEYS_WITHOUT_A_RUN = ("d", "o", "question_mark", "ctrl+l")
# While the mouse is dragged, a run gets this long to end before the newest points replace it.
_PATIENCE_SECONDS, _LOOK_AGAIN_SECONDS = 0.3, 0.02
_ABOUT_OPTIONS = "Type any option of the command line, such as --scale none."
_LESSON_STEP = "The lesson's next or previous step"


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
        # While a lesson asks a question, its numbers come before those of the pages.
        *(Binding(str(key), f"guess({key - 1})", show=False) for key in range(1, 10)),
        Binding("right_square_bracket", "lesson_step(1)", tooltip=_LESSON_STEP, show=False),
        Binding("left_square_bracket", "lesson_step(-1)", tooltip=_LESSON_STEP, show=False),
        Binding("L", "choose_lesson", tooltip="Take a lesson", show=False),
        *(
            Binding(str(key), f"page('{title}')", tooltip=f"Go to the page {title}", show=False)
            for key, title in enumerate(PAGES, 1)
        ),
        DATA,
        Binding("o", "pick_file", "open", tooltip="Open a file"),
        METHOD,
        Binding("g", "choose_for_me", tooltip="Show the groups found", show=False),
        EXPORT,
        PIN,
        NETWORK,
        *(replace(binding, show=False) for binding in (SETTINGS, *TEACHING)),
        Binding("colon", "type_options", tooltip="Type an option, as in a command", show=False),
        Binding("ctrl+p", "search", tooltip="Search these commands", show=False),
        Binding("question_mark", "help", "help", tooltip="Show this help"),
    ]

    def __init__(
        self, recipe: Recipe, palette: Palette, lesson: tuple["Lesson", int] | None = None
    ) -> None:
        """`lesson` is one to begin with, and the index of its step."""
        super().__init__(palette)
        self.guide: Guide | None = None
        self._first_lesson = lesson
        self.recipe = recipe
        self.latest: Run | None = None
        self.playback: Playback | None = None
        self.replaying = ""
        self.pinned: Run | None = None
        self.jobs = Jobs(self._show_progress, self.call_later)
        self.sketch: Sketch | None = None
        self._is_drawing = False
        self._started = 0.0
        self._colored: tuple[Run, Result] | None = None
        self._changed: tuple[Run, set[str]] | None = None
        """The run before a change that is under way, and the settings that the user meant."""
        self._afresh = False
        self._early_keys: list[events.Key] | None = []
        """Pressed before the first picture; None once they have been acted on."""

    @property
    def state(self) -> State:
        palette = self.palette.named(self.latest.report if self.latest else None)
        return State(self.recipe, palette, self.latest, self.playback, self.replaying, self.pinned)

    @property
    def page(self) -> Page | None:
        """The page in front, or behind the dialog in front."""
        pages = [screen for screen in self.screen_stack if isinstance(screen, Page)]
        return pages[-1] if pages and pages[-1].is_mounted else None

    @property
    def way_back(self) -> list[str] | None:
        """The arguments that bring back what is shown; None if that is in no file."""
        run, sketch = self.latest, self.sketch
        if run and sketch and sketch.is_blank:
            run = sketch.opened
        elif run and sketch:
            run = replace(run, recipe=sketch.recipe(self.recipe.chosen))
        return run.recipe.arguments(type(run.method)) if run and run.recipe.table is None else None

    def on_mount(self) -> None:
        if self._first_lesson:
            self.call_after_refresh(self.call_later, self._start_lesson, *self._first_lesson)
        else:
            self.call_after_refresh(self.run_recipe, self.recipe)

    def on_unmount(self) -> None:
        self.jobs.cancel()
        if self.guide:
            self.guide.stop_work()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and self._early_keys is not None and self._waits(event):
            self._early_keys.append(event)
        else:
            await super().on_event(event)

    def _waits(self, key: events.Key) -> bool:
        if key.is_forwarded or key.key in _LEAVING_KEYS:
            return False
        at_once = key.key in _KEYS_WITHOUT_A_RUN or len(self.screen_stack) > 1
        return bool(self._early_keys) or not at_once

    async def _press_early_keys(self) -> None:
        keys, self._early_keys = self._early_keys or [], None
        for key in keys:
            await super().on_event(key)

    def run_recipe(self, recipe: Recipe, afresh: bool = False) -> None:
        """With `afresh`, the file is read again: it may have been edited."""
        self.recipe, self._started = recipe, time.monotonic()
        if recipe.table is not None and not len(recipe.table):
            self.jobs.cancel()
            return
        work = partial(runner.run, recipe, None if afresh else self.latest)
        self.jobs.start(work, self._receive, self._refuse)
        self._afresh = afresh

    def change(self, meant: Collection[str] | None = None, /, **values: Any) -> None:
        """Run again with these settings; None restores a default. Whatever changes besides
        those that the user `meant`, which are all of them unless given, is told."""
        recipe, run = self.recipe, self.latest
        if run:
            before, names = self._changed or (run, set())
            self._changed = before, names | set(values if meant is None else meant)
        if run and run.recipe is recipe:
            self.run_recipe(recipe.changed_within(run.method, run.data, values))
        else:
            self.run_recipe(recipe.changed(**values), self._afresh)

    def _receive(self, update: runner.Update) -> None:
        if isinstance(update, Run):
            if self.latest is None or update.news != self.latest.news:
                self.tell(update.news)
            self.latest = update
        else:
            if update.begins:
                self._begin(update.begins)
                self.latest, self.replaying = update.begins, update.replay
                self.playback = Playback(len(self.latest.data))
            assert self.playback
            self.playback.receive(update.steps)
            if self.playback.result and not self.replaying:
                self._keep_colors(self.playback.result)
        if self._changed and self.latest and self.latest.recipe is self.recipe:
            (before, meant), self._changed = self._changed, None
            if before.recipe.source == self.recipe.source:
                self.tell(side_effects(before, self.latest, meant))
        self.present()
        # A quick run is scored in a moment, and some keys need the scores.
        is_live = self.playback and self.playback.result is None
        if self._early_keys is not None and (is_live or isinstance(update, Run)):
            self.call_later(self._press_early_keys)

    def _begin(self, run: Run) -> None:
        if self._afresh:
            self.sketch = None
        if self.latest and self.latest.recipe.source != run.recipe.source and not self.sketch:
            self._colored, self.palette = None, replace(self.palette, slots=())

    def _keep_colors(self, result: Result) -> None:
        assert self.latest
        before, self._colored = self._colored, (self.latest, result)
        if before and (earlier := earlier_labels(*before, self.latest)) is not None:
            self.palette = self.palette.following(earlier, result.labels[self.latest.scene.sample])

    def _refuse(self, error: GroupupError) -> None:
        """Say why, and keep the view as it was."""
        if self.latest is None:
            self.exit(error)
            return
        refused, shown, self._changed = self.recipe, self.latest.recipe, None
        if self.guide:
            self.guide.refused(refused, error)
            self.call_later(self._press_early_keys)
        if self._is_drawing and (refused.source, refused.table) != (shown.source, shown.table):
            if self.page:  # The points stay: the next stroke may bring enough of them.
                self.page.refuse(error)
            return
        self.recipe = shown
        if self._afresh and (option := named_option(str(error))):
            prompt = Prompt("This file needs an option", str(error), f"{option} ")
            self.push_screen(prompt, partial(self._apply_options, refused))
        elif self.page:
            self.page.refuse(error)
        if self.latest.report is None and refused is not self.recipe:
            self.run_recipe(self.recipe)

    def _apply_options(self, unopened: Recipe | None, text: str | None) -> None:
        try:
            if text and unopened:
                self.run_recipe(unopened.changed(**typed_options(text)), afresh=True)
            elif text:
                self.change(**typed_options(text))
        except GroupupError as error:
            prompt = Prompt("Options", str(error), text or "")
            self.push_screen(prompt, partial(self._apply_options, unopened))

    @on(messages.Resumed)
    def present(self) -> None:
        if self.guide:
            self.guide.wind(self.state)
        if self.page:
            self.page.update(self.state)
            self.refresh_bindings()
        self._show_guide()

    def _show_progress(self, progress: tuple[str, float] | None) -> None:
        if self.page:
            self.page.show_progress(progress)

    def tell(self, text: str | None, severity: SeverityLevel = "information") -> None:
        if text:
            self.clear_notifications()
            seconds = 4 + len(text) / 20
            self.notify(printable(text), severity=severity, markup=False, timeout=seconds)

    def open(self, source: str | None) -> None:
        if source is None:
            self.action_pick_file()
        else:
            self._unless_unsaved("open without saving", partial(self._open, source))

    def _open(self, source: str) -> None:
        self._leave_tool()
        self.run_recipe(Recipe(source), afresh=True)

    @on(messages.Change)
    async def _on_change(self, asked: messages.Change) -> None:
        if change := asked.change(self.recipe) if callable(asked.change) else asked.change:
            self.change(asked.meant, **change)
        if asked.watch:
            await self.action_page("Watch")

    @on(messages.Nudge)
    def _on_nudge(self, asked: messages.Nudge) -> None:
        self.action_nudge(asked.name, asked.direction)

    @on(messages.Open)
    def _on_open(self, asked: messages.Open) -> None:
        self.open(asked.source)

    @on(messages.Replay)
    def _on_replay(self, asked: messages.Replay) -> None:
        if self.latest and self.latest.report and self.latest.recipe is self.recipe:
            work = partial(runner.replay, self.latest, asked.method, asked.name)
            self.jobs.start(work, self._receive, self._refuse)

    @on(messages.Tell)
    def _on_tell(self, asked: messages.Tell) -> None:
        self.tell(asked.text, asked.severity)

    def action_choose_data(self) -> None:
        dialog = DataDialog(self.recipe.source)
        self.push_screen(dialog, self._data_chosen)

    def _data_chosen(self, chosen: DataList.Chosen | None) -> None:
        if chosen:
            self.post_message(messages.Draw(None) if chosen.draws else messages.Open(chosen.source))

    def action_pick_file(self) -> None:
        self.push_screen(FilePicker(), lambda path: self.open(path) if path else None)

    def action_choose_method(self) -> None:
        if run := self.latest:
            dialog = MethodDialog(run.method, run.data)
            self.push_screen(dialog, lambda name: self.change(method=name) if name else None)

    def action_choose_for_me(self) -> None:
        if run := self.latest:
            self.change(**run.left_to_groupup())

    def action_type_options(self) -> None:
        self.push_screen(Prompt("Options", _ABOUT_OPTIONS), partial(self._apply_options, None))

    def _finished(self) -> Run | None:
        if self.latest and self.latest.report:
            return self.latest
        self.tell("The run is still going. Try again when it has ended.")
        return None

    def action_dialog(self, name: str) -> None:
        if run := self._finished():
            dialog = pkgutil.resolve_name(f"tui.explorer.screens.{name}")(run, self.state.palette)
            self.push_screen(dialog, self.tell)

    def action_export(self) -> None:
        from tui.explorer.screens.export import ExportDialog

        watch = self.get_screen_stack("Watch")[0]
        if (run := self._finished()) and self.page and isinstance(watch, Page):
            shown = replace(self.page.shown(run), view=watch.shown(run).view)
            self.push_screen(ExportDialog(run, self.palette, shown), self.tell)

    def action_pin(self) -> None:
        if run := self._finished():
            self.pinned = run
            if self.current_mode != "Compare":
                self.tell("Pinned. Change anything, and see both on the page Compare (7).")
            self.present()

    async def action_page(self, title: str) -> None:
        self.clear_notifications()
        self._leave_tool()
        await self.switch_mode(title)
        self.present()  # Now, so that the next key finds the page filled.

    async def action_on_watch(self, action: str) -> None:
        if self.current_mode != "Watch" or isinstance(self.screen, Tool):
            await self.action_page("Watch")
        await self.run_action(action, self.screen)

    def _leave_tool(self) -> None:
        if isinstance(self.screen, Tool):
            self.pop_screen()
        if self._is_drawing and (sketch := self.sketch) and self.latest:
            self._is_drawing = False
            if sketch.is_blank:
                self.sketch = None
                self.run_recipe(sketch.opened.recipe)
            elif self.latest.recipe.table is not sketch.table:  # A refusal is now told as any is.
                self.run_recipe(sketch.recipe(self.recipe.chosen))

    async def _take_tool(self, tool: Tool) -> None:
        await self.push_screen(tool)
        self.present()

    async def action_ask(self) -> None:
        from tui.explorer.screens.asking import AskingPage

        was_asking = isinstance(self.screen, AskingPage)
        await self.action_page("Watch")
        if not was_asking and (run := self.latest) and self.page:
            view = self.page.shown(run).view or run.scene.opening_view
            await self._take_tool(AskingPage(run.scene, view))

    async def action_draw(self, empty: bool = False) -> None:
        from tui.explorer.screens.drawing import DrawingPage

        was_drawing = self._is_drawing
        await self.action_page("Watch")
        if (run := self.latest) and (empty or not was_drawing):
            sketch = self.sketch or Sketch.on(run, empty)
            if empty and self.sketch:
                sketch = Sketch.on(sketch.opened, empty)
            self.sketch, self._is_drawing, self._changed = sketch, True, None
            self.run_recipe(sketch.recipe(sketch.choices(run)))
            await self._take_tool(DrawingPage(sketch))
            if sketch.is_copy and run.data.scaling.logs:
                self.tell("A drawing takes no logs, so its clusters may differ.")

    @on(messages.Draw)
    def _on_draw(self, asked: messages.Draw) -> None:
        if asked.sketch is None:
            start = partial(self.call_later, self.action_draw, empty=True)
            self._unless_unsaved("begin again without saving", start)
        elif self.sketch:
            self.sketch = replace(asked.sketch, saved=self.sketch.saved, path=self.sketch.path)
            self._run_sketch(self.sketch)

    def _run_sketch(self, sketch: Sketch) -> None:
        if sketch is not self.sketch:
            return
        if self.jobs.busy and time.monotonic() - self._started < _PATIENCE_SECONDS:
            self.set_timer(_LOOK_AGAIN_SECONDS, partial(self._run_sketch, sketch))
        elif not self._afresh:
            self.run_recipe(sketch.recipe(self.recipe.chosen))

    def action_save_drawing(self, then: Callable[[], object] | None = None) -> None:
        from tui.explorer.screens.saving import save_drawing

        def saved(path: str) -> None:
            assert sketch
            self.sketch = replace(sketch, saved=sketch.points, path=path)
            self.tell(f"Saved {path}")
            if then:
                then()
            else:  # From now on the file is the data, and every command names it.
                self.run_recipe(self.sketch.recipe(self.recipe.chosen))

        if (sketch := self.sketch) and len(sketch.points):
            save_drawing(self, sketch, saved)

    def _unless_unsaved(self, anyway: str, then: Callable[[], object]) -> None:
        def answered(key: str | None) -> None:
            if key == "s":
                self.action_save_drawing(then)
            elif key:
                then()

        if self.sketch and self.sketch.is_unsaved:
            answers = {"s": "save it first", "y": anyway}
            self.push_screen(Question("Drawing", "Your drawing is not saved.", answers), answered)
        else:
            then()

    async def action_quit(self) -> None:
        if isinstance(self.screen, Question):  # Asked twice.
            self.exit()
        else:
            self._unless_unsaved("quit without saving", self.exit)

    def action_nudge(self, name: str, direction: int) -> None:
        if not self.latest or name not in self.latest.settings:
            return
        try:
            value = self.latest.nudged(name, direction, self.recipe)
        except GroupupError as error:
            if self.page:
                self.page.refuse(error)
        else:
            self.change(**{name: value})

    def action_nudge_main(self, direction: int) -> None:
        if self.latest:
            self.action_nudge(self.latest.method.main_setting, direction)

    def action_new_start(self) -> None:
        if self.latest and (change := self.latest.method.fresh_start()):
            self.change((), **change)
        else:
            self.action_nudge("seed", 1)

    def action_textbook(self) -> None:
        if self.latest:
            self.change(**textbook_switch(self.latest.method))

    def action_choose_lesson(self) -> None:
        from tui.explorer.screens.lessons import LessonDialog

        def chosen(entry: "Listed | None") -> None:
            if entry and entry.lesson:
                start = partial(self.call_later, self._start_lesson, entry.lesson, 0)
                self._unless_unsaved("go on without saving", start)
            elif entry and entry.problem:
                self.tell(entry.problem, "error")
            elif entry:
                self._leave_lesson()

        guide = self.guide
        dialog = LessonDialog(guide.lesson.name, guide.is_finished) if guide else LessonDialog()
        self.push_screen(dialog, chosen)

    def _leave_lesson(self) -> None:
        if self.guide:
            self.guide.close()
            self.guide = None

    async def _start_lesson(self, lesson: "Lesson", index: int) -> None:
        from tui.explorer.guide import Guide

        self._leave_lesson()
        self.guide = Guide(lesson, index, self._show_guide, self.call_later)
        await self._open_step(self.guide, index)

    async def action_lesson_step(self, direction: int) -> None:
        assert self.guide
        guide, index = self.guide, max(self.guide.index + direction, 0)
        if index > len(guide.lesson.steps):
            self.action_choose_lesson()
        elif index == len(guide.lesson.steps):  # What is on the screen stays.
            guide.go(index)
            self._show_guide()
        elif self.sketch and self.sketch.is_unsaved:
            go = partial(self.call_later, self._open_step, guide, index)
            self._unless_unsaved("go on without saving", go)
        else:
            await self._open_step(guide, index)

    async def _open_step(self, guide: "Guide", index: int) -> None:
        guide.go(index)
        await self.action_page(guide.page_title)
        for page in (self.get_screen_stack("Watch")[0], self.page):
            if isinstance(page, Page):
                page.tidy()
        recipe, run = guide.step.recipe, self.latest
        if run and run.recipe == recipe and not (self.jobs.busy or self.sketch or self.replaying):
            recipe = self.recipe = run.recipe
        else:
            self._changed, self._early_keys = None, self._early_keys or []
            is_other_data = run is not None and run.recipe.source != recipe.source
            self.run_recipe(recipe, afresh=is_other_data or self.sketch is not None)
        guide.opens_on(recipe)
        self.present()

    def action_guess(self, guess: int) -> None:
        assert self.guide
        self.guide.take(guess)
        self._show_guide()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "guess":
            return bool(self.guide and parameters[0] in self.guide.open_guesses)
        return action != "lesson_step" or self.guide is not None

    def post_display_hook(self) -> None:
        """Whatever a lesson waits for shows on the screen, so it need look at no other time."""
        if self.guide:
            self.call_later(self._show_guide)

    def _show_guide(self) -> None:
        if self.guide and self.page:
            self.guide.look(self.state, self.page, self.screen)

    def action_help(self) -> None:
        if self.page:
            self.push_screen(Help(self.page.ABOUT, key_help(self.page)))

    def action_search(self) -> None:
        def chosen(entry: KeyHelp | None) -> None:
            if entry:
                self.call_later(self.run_action, entry.action, entry.node)

        if self.page:
            self.push_screen(KeySearch(key_help(self.page)), chosen)
