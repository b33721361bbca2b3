"""The main page: the run, step by step, over its report."""

from dataclasses import replace

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.timer import Timer

from engine import GroupupError, SettingError
from engine.data.arrays import Floats
from engine.wording import printable
from tui.explorer.keys import (
    HOME_END,
    LEFT_RIGHT,
    LESSONS_KEY,
    MAIN_KEYS,
    TEACHING_KEYS,
    key,
    keys,
    turning,
)
from tui.explorer.messages import Change
from tui.explorer.screens.page import Page
from tui.explorer.widgets.bars import Bar, PseudocodePane, StepBar, pressing
from tui.explorer.widgets.form import Form
from tui.explorer.widgets.picture_view import PlotPane
from tui.explorer.widgets.report_pane import ReportPane
from tui.explorer.widgets.sheet_view import DataList
from tui.report.figures import OnScreen
from tui.session.playback import SPEEDS
from tui.session.run import FIRST_RECIPE, Run
from tui.terminal.palette import Palette
from tui.views.axes import View
from tui.views.catalogue import companions
from tui.views.charts import ObjectivePlot
from tui.views.profile import HeatMap
from tui.views.scatter import CloseUp, Scatter, circle_of
from tui.views.scene import Plot

_AXES = {"x": ("x", 1), "y": ("y", 1), "X": ("x", -1), "Y": ("y", -1)}
_FRAME_SECONDS = 0.1
_HINT_CELLS = 12
_ZOOMS = ("", "-zoom-scatter", "-zoom-companion", "-zoom-report")


def _hint(key: str, meaning: str, palette: Palette) -> Text:
    return Text.assemble((f"  {key}", palette.accent), (f" {meaning}", f"not bold {palette.muted}"))


class WatchPage(Page):
    ABOUT = (
        "Watch the clusters form. A plot's lower edge explains its marks, and the table Scores "
        "explains each score. PC 1 and PC 2 are principal components: the two directions in which "
        "the rows differ most. The tables are about the final result. Any change runs at once."
    )
    AUTO_FOCUS = "ReportPane"
    # In the order of help and of the bottom line: at 80 by 24 the last ones need scrolling.
    BINDINGS = [
        key("space", "play", "Play or pause"),
        *keys("step", LEFT_RIGHT, "Step back or forward"),
        *MAIN_KEYS,
        key("T", "tsne", "Show a t-SNE map, where similar rows lie together", "t-SNE"),
        *TEACHING_KEYS,
        key("c", "by_class", "Colour by known class and mark mismatches", "classes"),
        key("h", "heat_map", "Show the heat map: each row's values as colours", "heat map"),
        key("z", "zoom", "Zoom each pane in turn", "zoom"),
        key("v", "companion", "Change the plot beside the scatter", "view"),
        *keys("axis", _AXES, "Change the scatter's axes, forward or back", "axes", "x y"),
        *turning("", "Show the next or previous table"),
        *keys("jump", HOME_END, "Go to the first or last step"),
        *keys("speed", {"<": -1, ">": 1}, "Play slower or faster"),
        key("escape", "back", "Leave the settings, the tables or the zoom"),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name=name)
        self._view: View | None = None
        self._speed = 1.0
        self._zoom = 0
        self._companion = 0
        self._companions: list[type[Plot]] = []
        self._timer: Timer | None = None
        self._redraw: Timer | None = None

    def body(self) -> ComposeResult:
        yield Bar(id="invitation")
        with Horizontal(id="watch"):
            with Vertical(id="side"):
                yield DataList()
                yield Form()
            with Vertical():
                with Horizontal(id="plots"):
                    yield PlotPane(Scatter.name, id="scatter")
                    yield PlotPane(id="companion")
                    yield PseudocodePane("beside")
                yield StepBar()
                yield PseudocodePane("under")
                with Horizontal(id="below"):
                    yield ReportPane()
                    yield PlotPane(id="descent")

    def _invite(self, run: Run) -> None:
        """A line over the plots leads a newcomer to a lesson, and a long table to its reshaping."""
        table = run.data.source and run.data.source.table
        unit = table.offer.get("by") if table and not run.values["by"] else None
        self.set_class(bool(unit) or run.recipe.source == FIRST_RECIPE.source, "-inviting")
        lead, key = "New to clustering?", LESSONS_KEY
        purpose = "for a first lesson: how k-means works"
        if unit:
            lead, key = f"Each {printable(unit)} has several rows.", "2"
            purpose = "to make them one row"
        line = Content.assemble(
            (lead, "$accent"), " Press ", (key, "bold $primary"), f" {purpose}."
        )
        self.query_one("#invitation", Bar).set_parts(pressing(line, key))

    def _view_of(self, run: Run) -> View:
        """The user's view, for as long as the axes are the ones that it was chosen among."""
        self._view = run.scene.adopt(self._view)
        return self._view

    @property
    def _beside(self) -> type[Plot] | None:
        return self._companions[self._companion] if self._companions else None

    def present(self, run: Run, palette: Palette) -> None:
        if self._view and self._view.x.data is not run.data:
            self.jobs.cancel()  # A t-SNE map of the last data.
        if self._companions != (suitable := companions(run.data, run.method)):
            self._companions, self._companion = suitable, 0
            self.query_one("#descent").set_class(ObjectivePlot not in suitable, "-absent")
        self._invite(run)
        self.set_class(not self.query_one(DataList).point_at(run.recipe.source), "-own-data")
        self.query_one(Form).present(run)
        self.query_one(ReportPane).present(run, palette)
        self._draw()

    def shown(self, run: Run) -> OnScreen:
        playback = self.state.playback
        paused = playback.frame if playback and not playback.playing else None
        is_chosen = self._companion or self.has_class("-zoom-companion")
        first = self._beside if is_chosen and self.query_one("#companion").display else None
        # A t-SNE map that is still unfolding is not fit to be shown elsewhere.
        is_own = self._view_of(run) != run.scene.opening_view and not self.jobs.busy
        return OnScreen(self._view if is_own else None, paused, first)

    def arrangement(self) -> dict[str, object]:
        return {
            "outline": self.has_class("-pseudocode"),
            "by_class": bool(self._view and self._view.by_class),
            "table": self.query_one(ReportPane).tab.lower() if self._shows_table else None,
            "view": self._companion + 1,
        }

    def tidy(self) -> None:
        self.remove_class("-pseudocode", "-tabled")
        self._companion, self._view = 0, self._view and replace(self._view, by_class=False)
        self.query_one(ReportPane).open_first()
        self._set_zoom(0)

    def refuse(self, error: GroupupError) -> None:
        if not (isinstance(error, SettingError) and self.query_one(Form).explain(error)):
            super().refuse(error)

    def _draw(self) -> None:
        """Paint the step that playback is at, and set the clock for the next."""
        run, playback, palette = self.state.run, self.state.playback, self.state.palette
        self._redraw = None
        if self._timer:
            self._timer.stop()
        if run is None or playback is None:
            return
        frame, restart = playback.frame, self.state.replaying
        if frame.result is None and frame.step.restart:
            restart = f"restart {frame.step.restart + 1}"
        scatter, companion, descent = self.query(PlotPane)
        still = run.scene.opening_view  # The other plots are not rebuilt when the axes change.
        view, kind = self._view_of(run), self._beside
        is_broad = kind and kind.needs_width and len(run.data.columns) > 2 and view.is_linear
        plots = self.query_one("#plots").set_class(bool(is_broad), "-broad")
        plots.set_class(kind is None, "-alone").set_class(not view.is_linear, "-mapped")
        if kind and not self._companion and circle_of(frame.step) and len(run.data.columns) > 1:
            companion.play(CloseUp, run.scene, view, palette, frame)
        elif kind:
            name = Text(kind.title(run.method))
            if (
                len(self._companions) > 1
                and not 0 < companion.size.width < name.cell_len + _HINT_CELLS
            ):
                name += _hint("v", "next", palette)
            companion.play(kind, run.scene, still, palette, frame, name)
        title = Text(" · ".join(filter(None, (Scatter.name, restart))))
        if not view.is_linear:
            title += _hint("T", "back", palette)
        scatter.play(Scatter, run.scene, view, palette, frame, title)
        name = Text(ObjectivePlot.title(run.method))
        descent.play(ObjectivePlot, run.scene, still, palette, frame, name)
        for pane in self.query(PseudocodePane):
            pane.present(run, frame.step.kind, palette)
        self.query_one(StepBar).present(playback, self._speed, run.method.objective, palette.ascii)
        if playback.playing and playback.result:
            self._timer = self.set_timer(playback.pause(self._speed), self._tick)

    def _tick(self) -> None:
        if self.is_active and (playback := self.state.playback) and playback.result:
            playback.advance(self._speed)
            self._draw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        run = self.state.run
        if action == "by_class":
            return bool(run and run.data.classes)
        if action == "tsne":
            return bool(run and len(run.data.columns) > 2)
        return action != "heat_map" or HeatMap in self._companions

    def action_play(self) -> None:
        if playback := self.state.playback:
            playback.toggle()
            self._draw()

    def action_step(self, steps: int) -> None:
        if playback := self.state.playback:
            playback.pause_at(playback.index + steps)
            self._draw()

    def action_jump(self, index: int) -> None:
        if playback := self.state.playback:
            playback.pause_at(index % len(playback.steps))
            self._draw()

    def action_speed(self, direction: int) -> None:
        self._speed = SPEEDS[max(0, min(SPEEDS.index(self._speed) + direction, len(SPEEDS) - 1))]
        self._draw()

    def action_axis(self, axis: str, direction: int) -> None:
        self.jobs.cancel()
        if run := self.state.run:
            self._view = run.scene.turned(self._view_of(run), axis, direction)
            self._draw()

    def action_tsne(self) -> None:
        if (run := self.state.run) is None:
            return
        if self.jobs.busy or not self._view_of(run).is_linear:
            self.jobs.cancel()
            self._show_view(run.scene.opening_view)
        else:
            self.compute(run.scene.unfold_tsne, self._show_view)

    def _show_view(self, view: View) -> None:
        """Views that come faster than they can be seen are skipped."""
        self._view = replace(view, by_class=bool(self._view and self._view.by_class))
        self._redraw = self._redraw or self.set_timer(_FRAME_SECONDS, self._draw)

    def action_heat_map(self) -> None:
        is_open = self._beside is HeatMap and self._zoom
        self._companion = 0 if is_open else self._companions.index(HeatMap)
        self._set_zoom(0 if is_open else _ZOOMS.index("-zoom-companion"))
        self._draw()

    def action_by_class(self) -> None:
        self._view = self._view and replace(self._view, by_class=not self._view.by_class)
        self._draw()

    def action_by_hand(self) -> None:
        from tui.explorer.screens.pointing import Placing

        run, playback = self.state.run, self.state.playback
        if run is None or playback is None:
            return
        if playback.steps[0].centers is None or not run.takes_given_start:
            self.notify(f"{run.method.title} takes no start by hand. Press t first.")
            return

        def placed(centers: Floats | None) -> None:
            if centers is not None:
                self.post_message(Change(run.with_given_start(centers), meant=("init",)))

        view = view if (view := self._view_of(run)).is_linear else run.scene.opening_view
        start, scatter = playback.steps[0], self.query_one("#scatter")
        self.app.push_screen(Placing(run.scene, view, self.state.palette, start, scatter), placed)

    def action_pseudocode(self) -> None:
        self.toggle_class("-pseudocode")

    def action_companion(self) -> None:
        self._companion = (self._companion + 1) % max(len(self._companions), 1)
        self._draw()

    def action_turn(self, direction: int) -> None:
        """On a short screen the tables are folded until the first press, and after the last."""
        self.app.clear_notifications()  # They lie over the table.
        pane, is_short = self.query_one(ReportPane), self.has_class("-short")
        if is_short and (self.has_class("-pseudocode") or not self._shows_table):
            self.remove_class("-pseudocode").add_class("-tabled")
        elif pane.turn(direction):
            self.remove_class("-tabled")

    @property
    def _shows_table(self) -> bool:
        return bool({"-tall", "-tabled", "-zoom-report"} & self.classes)

    def action_zoom(self) -> None:
        zoom = (self._zoom + 1) % len(_ZOOMS)
        self._set_zoom(zoom + (_ZOOMS[zoom] == "-zoom-companion" and self._beside is None))

    def _set_zoom(self, zoom: int) -> None:
        self.remove_class(*_ZOOMS[1:], "-zoomed", "-editing")
        if zoom:
            self.add_class(_ZOOMS[zoom], "-zoomed")
        self._zoom = zoom
        self.query_one(ReportPane).focus()

    def action_settings(self) -> None:
        editing = self.query_one(Form).has_focus
        self._set_zoom(0)
        if not editing:
            self.add_class("-editing")
            self.query_one(Form).focus()

    def action_back(self) -> None:
        self.remove_class("-tabled")
        self._set_zoom(0)

    @on(Form.Asked)
    def _ask(self, event: Form.Asked) -> None:
        from tui.explorer.screens.dialogs import Prompt

        setting = event.setting

        def answered(text: str | None) -> None:
            if text is not None:
                self.post_message(Change({setting.name: text or None}))

        typed = self.state.asked.values.get(setting.name)
        text = "" if typed is None else setting.format(setting.parse(typed))
        self.app.push_screen(Prompt(setting.label, setting.help, text), answered)
