"""The main page: the run, step by step, over its report."""

from dataclasses import replace

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.timer import Timer

from engine import GroupupError, SettingError
from engine.data.arrays import Floats
from tui.explorer.messages import Change, Open
from tui.explorer.playback import SPEEDS
from tui.explorer.screens.dialogs import Prompt
from tui.explorer.screens.page import Page
from tui.explorer.screens.placing import Placing
from tui.explorer.widgets.bars import StepBar
from tui.explorer.widgets.data_list import DataList
from tui.explorer.widgets.form import Form
from tui.explorer.widgets.plot_pane import PlotPane
from tui.explorer.widgets.report_pane import ReportPane
from tui.plots.companions import companions
from tui.plots.curve import Descent
from tui.plots.scatter import Scatter
from tui.plots.scene import View
from tui.report.on_screen import OnScreen
from tui.report.run import Run
from tui.terminal.palette import Palette

_ZOOMS = ("", "-zoom-scatter", "-zoom-companion", "-zoom-report")


class WatchPage(Page):
    ABOUT = (
        "Watch the clusters form. The scatter shows each row as a point, and the profile as a "
        "line across the columns. Numbered boxes are the centres. The tables below are about the "
        "final result. Any change runs at once."
    )
    AUTO_FOCUS = "ReportPane"
    BINDINGS = [
        Binding("space", "play", "play", tooltip="Play or pause"),
        Binding("left", "step(-1)", "step", key_display="←→", tooltip="Step back or forward"),
        Binding("right", "step(1)", tooltip="Step back or forward", show=False),
        Binding("home", "jump(0)", tooltip="Go to the first step", show=False),
        Binding("end", "jump(-1)", tooltip="Go to the last step", show=False),
        Binding("less_than_sign", "speed(-1)", tooltip="Play slower", show=False),
        Binding("greater_than_sign", "speed(1)", tooltip="Play faster", show=False),
        Binding("s", "settings", "settings", tooltip="Go to the settings, or leave them"),
        Binding("d", "app.choose_data", "data", tooltip="Choose a sample"),
        Binding("tab", "table(1)", "table", tooltip="Show the next or previous table"),
        Binding("shift+tab", "table(-1)", tooltip="Show the next or previous table", show=False),
        Binding("z", "zoom", "zoom", tooltip="Zoom each pane in turn"),
        Binding("r", "app.new_start", "new start", tooltip="Start again with another seed"),
        Binding(
            "x", "axis('x', 1)", "axes", key_display="x y", tooltip="Change the scatter's x axis"
        ),
        Binding("X", "axis('x', -1)", tooltip="Change the scatter's x axis", show=False),
        Binding("y", "axis('y', 1)", tooltip="Change the scatter's y axis", show=False),
        Binding("Y", "axis('y', -1)", tooltip="Change the scatter's y axis", show=False),
        Binding("c", "by_class", "classes", tooltip="Colour by known class and mark mismatches"),
        Binding("v", "companion", "view", tooltip="Change the plot beside the scatter"),
        Binding("t", "app.textbook", "textbook", tooltip="Textbook k-means: 10 random starts"),
        Binding("b", "by_hand", "by hand", tooltip="Place the starting centres by hand"),
        Binding("escape", "back", tooltip="Leave the settings or the zoom", show=False),
    ]

    def __init__(self, name: str) -> None:
        super().__init__(name=name)
        self._view = View(0, 0)
        self._axes: list[str] = []
        self._speed = 1.0
        self._zoom = 0
        self._companion = 0
        self._companions: object = None
        self._timer: Timer | None = None

    def body(self) -> ComposeResult:
        with Horizontal(id="watch"):
            with Vertical(id="side"):
                yield DataList(described=False)
                yield Form()
            with Vertical():
                with Horizontal(id="plots"):
                    yield PlotPane(Scatter.name, id="scatter")
                    yield PlotPane(id="companion")
                yield StepBar()
                with Horizontal(id="below"):
                    yield ReportPane()
                    yield PlotPane(id="descent")

    def _view_of(self, run: Run) -> View:
        """The user's view, for as long as the axes are the ones that it was chosen among."""
        if self._axes != (axes := run.scene.axis_names(brief=True)):
            self._view, self._axes = run.scene.opening_view, axes
        return self._view

    def present(self, run: Run, palette: Palette) -> None:
        if self._companions != (suitable := companions(run.data, run.method)):
            self._companions, self._companion = suitable, 0
            self.query_one("#descent").set_class(Descent not in suitable, "-absent")
        self.query_one(DataList).point_at(run.recipe.source)
        self.query_one(Form).present(run)
        self.query_one(ReportPane).present(run, palette)
        self._draw()

    def shown(self, run: Run) -> OnScreen:
        playback, beside = self.state.playback, self.query_one("#companion", PlotPane).plot
        paused = playback.frame if playback and not playback.playing else None
        first = type(beside) if beside and not self.has_class("-zoom-scatter") else None
        is_chosen = self._companion or self.has_class("-zoom-companion")
        return OnScreen(self._view_of(run), paused, first if is_chosen else None)

    def refuse(self, error: GroupupError) -> None:
        if not (isinstance(error, SettingError) and self.query_one(Form).explain(error)):
            super().refuse(error)

    def _draw(self) -> None:
        """Paint the step that playback is at, and set the clock for the next."""
        run, playback, palette = self.state.run, self.state.playback, self.state.palette
        if self._timer:
            self._timer.stop()
        if run is None or playback is None:
            return
        frame, suitable = playback.frame, companions(run.data, run.method)
        restart = self.state.replaying
        if frame.result is None and frame.step.restart:
            restart = f"restart {frame.step.restart + 1}"
        title = Text(" · ".join(filter(None, (Scatter.name, restart))))
        scatter, companion, descent = self.query(PlotPane)
        scatter.play(Scatter, run.scene, self._view_of(run), palette, frame, title)
        still = View(0, 0)  # The other plots need no rebuilding when the scatter's view changes.
        kind = suitable[self._companion % len(suitable)]
        self.query_one("#plots").set_class(kind.needs_width, "-broad")
        place = (
            f"  v {self._companion % len(suitable) + 1}/{len(suitable)}"
            if len(suitable) > 1
            else ""
        )
        companion.play(
            kind,
            run.scene,
            still,
            palette,
            frame,
            Text.assemble(kind.title(run.method), (place, f"not bold {palette.muted}")),
        )
        descent.play(Descent, run.scene, still, palette, frame, Text(Descent.title(run.method)))
        self.query_one(StepBar).present(playback, self._speed, run.method.objective)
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
        return action != "by_hand" or bool(run and run.method.started_at(run.data.values[:1]))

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
        if run := self.state.run:
            view = self._view_of(run)
            axes, x, y = len(self._axes), view.x, view.y
            moving, other = (x, y) if axis == "x" else (y, x)
            moving = (moving + direction) % axes
            if moving == other and axes > 2:
                moving = (moving + direction) % axes
            elif moving == other:
                other = (other + 1) % axes
            x, y = (moving, other) if axis == "x" else (other, moving)
            self._view = replace(self._view, x=x, y=y)
            self._draw()

    def action_by_class(self) -> None:
        self._view = replace(self._view, by_class=not self._view.by_class)
        self._draw()

    def action_by_hand(self) -> None:
        run, playback = self.state.run, self.state.playback
        if run is None or playback is None or playback.steps[0].centers is None:
            return

        def placed(centers: Floats | None) -> None:
            if centers is not None:
                self.post_message(
                    Change(run.method.started_at(run.data.scaling.undo(centers)) or {})
                )

        self.app.push_screen(
            Placing(run.scene, self._view_of(run), self.state.palette, playback.steps[0]), placed
        )

    def action_companion(self) -> None:
        self._companion += 1
        self._draw()

    def action_table(self, direction: int) -> None:
        self.query_one(ReportPane).turn(direction)

    def action_zoom(self) -> None:
        self._set_zoom((self._zoom + 1) % len(_ZOOMS))

    def _set_zoom(self, zoom: int) -> None:
        self.remove_class(*_ZOOMS[1:], "-zoomed", "-editing")
        if zoom:
            self.add_class(_ZOOMS[zoom], "-zoomed")
        self._zoom = zoom
        self.query_one(ReportPane).focus()

    def action_settings(self) -> None:
        editing = self.query_one(Form).has_focus
        self.action_back()
        if not editing:
            self.add_class("-editing")
            self.query_one(Form).focus()

    def action_back(self) -> None:
        self._set_zoom(0)

    @on(Form.Asked)
    def _ask(self, event: Form.Asked) -> None:
        setting = event.setting

        def answered(text: str | None) -> None:
            if text is not None:
                self.post_message(Change({setting.name: text or None}))

        typed = self.state.asked.values.get(setting.name)
        text = "" if typed is None else setting.format(setting.parse(typed))
        self.app.push_screen(Prompt(setting.label, setting.help, text), answered)

    @on(DataList.Chosen)
    def _open(self, event: DataList.Chosen) -> None:
        self.action_back()
        self.post_message(Open(event.source))
