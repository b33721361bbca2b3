"""The layer that takes a lesson: it opens each step, and lets the guide see what follows."""

from functools import partial
from typing import TYPE_CHECKING

from engine import GroupupError
from tui.explorer.screens.page import Page
from tui.explorer.sketching import SketchingApp

if TYPE_CHECKING:
    from engine.lessons import Lesson, Listed
    from tui.explorer.guide import Guide


class TeachingApp(SketchingApp):
    guide: "Guide | None" = None

    def on_unmount(self) -> None:
        if self.guide:
            self.guide.stop_work()

    def present(self) -> None:
        if self.guide:
            self.guide.wind(self.state)
        super().present()
        self._show_guide()

    def _refuse(self, error: GroupupError) -> None:
        if self.guide and self.latest:
            self.guide.refused(self.recipe, error)
            self.call_later(self._press_early_keys)
        super()._refuse(error)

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
