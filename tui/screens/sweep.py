"""The Sweep page: one setting varied, as a table and a curve."""

from collections.abc import Iterator
from functools import partial

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container

from engine import GroupupError
from engine.progress import Progress
from engine.recipe import Recipe
from engine.sweep import SweepRow, Variation, sweep, usual_variation
from engine.wording import listing, printable
from tui.look import Look
from tui.plots.picture import Picture
from tui.screens.dialogs import Prompt
from tui.screens.page import Page
from tui.state import Shown
from tui.sweeps import curve_scores, sweep_curve, sweep_sheet
from tui.widgets.picture_view import PictureView
from tui.widgets.sheet_view import SheetView


class SweepPage(Page):
    ABOUT = "The same clustering for each of a range of values of one setting."
    BINDINGS = [
        Binding("v", "vary", "vary", tooltip="Choose the setting to vary, and its values"),
        Binding("tab", "score(1)", "curve", tooltip="Plot another score"),
        Binding("shift+tab", "score(-1)", tooltip="Plot another score", show=False),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name=name)
        self._typed: dict[tuple[str, str], str] = {}
        """What the user chose to vary, by source and method."""
        self._text = ""
        self._swept: tuple[Recipe, Variation] | None = None
        self._rows: list[SweepRow] = []
        self._score = 0

    def body(self) -> ComposeResult:
        with Container(id="sweep"):
            yield PictureView("Curve")
            yield SheetView()

    def present(self, shown: Shown, look: Look) -> None:
        key = (shown.recipe.source, shown.method.name)
        text = self._typed.get(key) or usual_variation(shown.method, len(shown.data))
        recipe = shown.recipe.changed(method=shown.method.name)
        # Showing one of the rows changes the varied setting alone, and needs no new sweep.
        if not (self._swept and self._swept[0] == _without(recipe, self._swept[1])):
            self._start(shown, text)
        self._draw()

    def _start(self, shown: Shown, text: str) -> None:
        variation, recipe = Variation.parse(text), shown.recipe.changed(method=shown.method.name)
        self._swept, self._text, self._rows = (_without(recipe, variation), variation), text, []

        def work(progress: Progress) -> Iterator[SweepRow]:
            return sweep(recipe, shown.data, variation, progress)

        self.compute(work, self._add)

    def _add(self, row: SweepRow) -> None:
        self._rows.append(row)
        self._draw()

    def _draw(self) -> None:
        if self._swept is None:
            return
        name, rows = self._swept[1].name, self._rows
        table, plot = self.query_one(SheetView), self.query_one(PictureView)
        table.border_title = Text(printable(f"Sweep {self._text}"))
        table.border_subtitle = "↑↓ choose · enter shows it · v varies something else"
        table.show(sweep_sheet(name, rows), selectable=True)
        if not rows:
            plot.show(Picture.blank)
            return
        scores = curve_scores(name, rows)
        score, marked = scores[self._score % len(scores)], min(table.cursor, len(rows) - 1)
        plot.label(Text(f"{score.replace('_', ' ').capitalize()} by {name}"), Text())
        plot.show(partial(sweep_curve, list(rows), score, self.explorer.look, marked))

    def action_score(self, direction: int) -> None:
        self._score += direction
        self._draw()

    def action_vary(self) -> None:
        if (shown := self.explorer.shown) is None:
            return

        def answered(text: str | None) -> None:
            if not text:
                return
            try:
                self._start(shown, text)
            except GroupupError as error:
                self.refuse(error)
            else:
                self._typed[shown.recipe.source, shown.method.name] = text
                self._draw()

        names = [name for name, each in shown.settings.items() if each.numeric and each.in_form]
        about = f"Type name=first:last or name=first:last:step, for {listing(names, 'or', 12)}."
        self.app.push_screen(Prompt("Vary", about, self._text), answered)

    @on(SheetView.Moved)
    def _mark(self) -> None:
        self._draw()

    @on(SheetView.Picked)
    def _show(self, event: SheetView.Picked) -> None:
        self.explorer.run_recipe(self._rows[event.row].recipe)
        self.explorer.action_page("Watch")


def _without(recipe: Recipe, variation: Variation) -> Recipe:
    return recipe.changed(**{variation.name: 1}).changed(**{variation.name: None})
