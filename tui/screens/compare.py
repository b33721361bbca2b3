"""The Compare page: a pinned result beside the present one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal

from engine import Result
from engine.analysis.comparison import Comparison, compare
from engine.arrays import group_means
from engine.progress import Progress
from engine.scaling import SCALE_WORDS
from engine.wording import count, percent, printable
from tui import comparisons
from tui.look import Look
from tui.playback import Frame
from tui.plots.plot import Scene
from tui.plots.scatter import Scatter
from tui.screens.page import Page
from tui.state import Shown
from tui.widgets.plot_pane import PlotPane
from tui.widgets.sheet_view import SheetView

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
    result, old, new = pinned.report.result, pinned.recipe, current.recipe
    if (old.source, old.table_options) != (new.source, new.table_options):
        return _Pair(pinned, current, None, pinned.scene, result)
    comparison = compare(pinned.report, current.report)
    centers = group_means(current.data.values, comparison.before, result.clusters)
    result = replace(result, labels=comparison.before, centers=centers)
    return _Pair(pinned, current, comparison, current.scene, result)


class ComparePage(Page):
    ABOUT = f"{_NOTHING_PINNED} Clusters that share most rows have the same colour."
    BINDINGS = [
        Binding("p", "app.pin", "pin", tooltip="Pin this result to compare others with"),
        Binding("tab", "table(1)", "table", tooltip="Show the next or previous table"),
        Binding("shift+tab", "table(-1)", tooltip="Show the next or previous table", show=False),
    ]

    _pair: _Pair | None = None
    _table = 0

    def body(self) -> ComposeResult:
        with Horizontal(id="pair"):
            yield PlotPane("Pinned")
            yield PlotPane("Now")
        yield SheetView(id="pair-scores")
        yield SheetView(id="pair-moves")

    def on_mount(self) -> None:
        self.query_one("#pair-scores").can_focus = False
        self.query_one("#pair-moves").focus()

    def present(self, shown: Shown, look: Look) -> None:
        pinned = self.explorer.pinned
        self.set_class(pinned is None, "-unpinned")
        if pinned is None:
            self.query_one("#pair-moves", SheetView).show(Text(_NOTHING_PINNED))
        elif self._pair and (self._pair.pinned, self._pair.current) == (pinned, shown):
            self._draw(self._pair)
        elif shown.report:

            def work(progress: Progress) -> Iterator[_Pair]:
                yield _pair(pinned, shown)

            self.compute(work, self._draw)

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
        scores, moves = self.query(SheetView)
        scores.show(comparisons.scores_sheet(pinned, current))
        if (comparison := pair.comparison) is None:
            moves.border_title = moves.border_subtitle = ""
            moves.show(Text("These two are of different data, so no rows can be matched."))
            return
        sheet = comparisons.moves_sheet(comparison, pinned_look, look)
        if self._table % 2:
            sheet = comparisons.moved_rows_sheet(comparison, current, pinned_look, look)
        moved, matched = len(comparison.moved), int(comparison.table.sum())
        moves.border_title = f"{count(moved, 'row')} moved ({percent(moved / (matched or 1), 0)})"
        moves.border_subtitle = f"tab {'counts' if self._table % 2 else 'lists'} them"
        moves.show(sheet)

    def action_table(self, direction: int) -> None:
        self._table += direction
        self.query_one("#pair-moves", SheetView).cursor = 0
        self.update()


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
