"""The Compare page: a pinned result beside the present one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from engine import Report, Result
from engine.analysis.comparison import Comparison, compare
from engine.data.arrays import group_means
from engine.data.scaling import SCALE_WORDS
from engine.progress import Progress
from engine.wording import count, percent, printable
from tui.explorer.playback import Frame
from tui.explorer.screens.keys import PAN, turning
from tui.explorer.screens.working_page import WorkingPage
from tui.explorer.state import Shown
from tui.explorer.widgets.plot_pane import PlotPane
from tui.explorer.widgets.sheet_view import FRAME, SheetView
from tui.plots.picture import Picture
from tui.plots.plot import Scene
from tui.plots.scatter import Scatter
from tui.report import comparisons
from tui.terminal.look import Look

_NOTHING_PINNED = (
    "Press p to pin the result. Then change anything (k, method, scaling, distance), here or on "
    "another page, and see both side by side."
)


@dataclass(frozen=True, eq=False)
class _Pair:
    pinned: Shown
    current: Shown
    comparison: Comparison | None
    """None if the two are of different tables."""
    scene: Scene
    result: Result
    """The pinned result as it is drawn on `scene`: on the present axes, where the rows allow."""


def _pair(pinned: Shown, current: Shown) -> _Pair:
    assert pinned.report and current.report
    result = pinned.report.result
    if not pinned.recipe.reads_same_table(current.recipe):
        return _Pair(pinned, current, None, pinned.scene, result)
    comparison = compare(pinned.report, current.report)
    if pinned.data is not current.data:
        centers = group_means(current.data.values, comparison.before, result.clusters)
        result = replace(result, labels=comparison.before, centers=centers)
    return _Pair(pinned, current, comparison, current.scene, result)


class ComparePage(WorkingPage):
    ABOUT = f"{_NOTHING_PINNED} Clusters that share most rows have the same colour."
    AUTO_FOCUS = "#pair-moves"
    BINDINGS = [
        Binding("p", "app.pin", "pin", tooltip="Pin this result to compare others with"),
        *turning("table", "Count or list the rows that moved"),
        *PAN,
    ]

    _pair: _Pair | None = None
    _is_listing = False

    def body(self) -> ComposeResult:
        with Horizontal(id="pair"):
            yield PlotPane("Pinned")
            yield PlotPane("Now")
        with Horizontal(id="pair-tables"):
            scores = SheetView("pair-scores")
            scores.border_title, scores.can_focus = "Scores", False
            yield scores
            yield SheetView("pair-moves")

    @property
    def _moves(self) -> SheetView:
        return self.query_one("#pair-moves", SheetView)

    def present(self, shown: Shown, look: Look) -> None:
        pinned = self.explorer.pinned
        self.set_class(pinned is None, "-unpinned")
        if pinned is None:
            self._moves.show(Text(_NOTHING_PINNED))
        elif self._pair and (self._pair.pinned, self._pair.current) == (pinned, shown):
            self._draw(self._pair)
        else:
            self._wait(pinned, shown)

    def _wait(self, pinned: Shown, shown: Shown) -> None:
        """Take down all that was said of the last result, until the new pair is ready."""
        assert pinned.report

        def work(progress: Progress) -> Iterator[_Pair]:
            if shown.report:
                yield _pair(pinned, shown)

        self.compute(work, self._draw)
        self._show_scores(pinned.report, shown.report)
        self._say("Working…")
        if shown.report is None:
            now = self.query(PlotPane).last()
            now.label(Text(f"Now: {shown.method.summary}"), Text())
            now.show(Picture.blank)

    def _say(self, text: str) -> None:
        self._moves.border_title = self._moves.border_subtitle = ""
        self._moves.show(Text(text, "dim"))

    def _show_scores(self, pinned: Report, current: Report | None) -> None:
        sheet, pane = comparisons.scores_sheet(pinned, current), self.query_one(SheetView)
        pane.show(sheet)
        pane.styles.width = sheet.width + FRAME
        self.query_one("#pair-tables").styles.height = len(sheet.rows) + 3

    def _draw(self, pair: _Pair) -> None:
        self._pair = pair
        pinned, current, look = pair.pinned.report, pair.current.report, self.explorer.look
        assert pinned and current
        pinned_look = replace(look, slots=())
        if pair.comparison:
            pinned_look = look.following(current.result.labels, pair.result.labels)
        sides = (
            ("Pinned", pair.pinned, pair.scene, pair.result, pinned_look),
            ("Now", pair.current, pair.current.scene, current.result, look),
        )
        for pane, (side, shown, scene, result, its_look) in zip(
            self.query(PlotPane), sides, strict=True
        ):
            title = Text(printable(f"{side}: {_distinction(shown, pair)}"))
            pane.play(Scatter, scene, scene.opening_view, its_look, Frame.of_result(result), title)
        self._show_scores(pinned, current)
        if (comparison := pair.comparison) is None:
            self._say("These two are of different data, so no rows can be matched.")
            return
        moves, moved, matched = self._moves, len(comparison.moved), int(comparison.table.sum())
        moves.border_title = f"{count(moved, 'row')} moved ({percent(moved / (matched or 1))})"
        moves.border_subtitle = f"tab {'counts' if self._is_listing else 'lists'} them"
        if self._is_listing:
            moves.show(comparisons.moved_rows_sheet(comparison, current, pinned_look, look))
        else:
            moves.show(comparisons.moves_sheet(comparison, pinned_look, look))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in ("turn", "pan") or self.explorer.pinned is not None

    def action_turn(self, direction: int) -> None:
        self._is_listing, self._moves.cursor = not self._is_listing, 0
        self.update()

    def action_pan(self, columns: int) -> None:
        self._moves.action_pan(columns)


def _distinction(shown: Shown, pair: _Pair) -> str:
    """What sets one side apart, ahead of its method, since a narrow title is cut at its end."""
    other = pair.pinned if shown is pair.current else pair.current
    words = [shown.data.name] * (shown.data.name != other.data.name)
    if shown.data.scaling.kind != other.data.scaling.kind:
        words.append(SCALE_WORDS[shown.data.scaling.kind])
    if shown.data.columns != other.data.columns:
        words.append(count(len(shown.data.columns), "column"))
    if shown.method.summary == other.method.summary:
        words += [
            f"{name} {'by hand' if isinstance(value, tuple) else value}"
            for name in shown.method.declared()
            if (value := shown.values[name]) != other.values.get(name)
        ]
    return ", ".join([*words, shown.method.summary])
