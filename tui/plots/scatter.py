"""The scatter: points on two axes, with the centres and their trails on top."""

from dataclasses import dataclass, replace

import numpy as np
from rich.text import Text

from engine.analysis.agreement import cross_table
from engine.data.arrays import Flags, Floats, Ints
from engine.data.dataset import Classes
from engine.methods.base import OUTLIER, UNASSIGNED
from engine.methods.dbscan import DensityResult
from tui.explorer.playback import Frame
from tui.plots.axes import Axes, limits_around
from tui.plots.cloud import Cloud
from tui.plots.picture import Picture, shorten
from tui.plots.plot import Plot
from tui.terminal.look import Look

_TRAIL_POINTS = 400
_MISMATCH = "!"
_BEST = "+"
_CELLS_PER_MARKER = 6


@dataclass(eq=False)
class Scatter(Plot):
    name = "Scatter"

    def __post_init__(self) -> None:
        x, y = self.scene.along(self.view.x), self.scene.along(self.view.y)
        # A few single dots in a large pane are too faint to see.
        sparse = len(x) * _CELLS_PER_MARKER <= self.width * self.height
        self._marked = replace(self.look, prefer_markers=self.look.prefer_markers or sparse)
        self.axes = Axes(self.width, self.height, self._marked, limits_around(x), limits_around(y))
        across, down = self.axes.dots_at(x, y)
        self._counted = self.scene.sample
        self.cloud = Cloud(
            self.axes, across, down, np.arange(len(x), dtype=np.int32), self._counted
        )
        self._classes = self.scene.data.classes if self.view.by_class else None
        self._border_mark = "c" if self.look.ascii else "○"
        self._core_mark = ("O" if self.look.ascii else "•") if self._marked.markers else None

    def caption(self, frame: Frame) -> Text:
        if self._classes:
            look, names = self._class_look(self._classes, frame), self._classes.names
            room = max(3, (self.width - 14) // len(names) - 3)
            legend = [
                Text(f"{look.marker(code)} {shorten(name, room)}", look.color(code))
                for code, name in enumerate(names)
            ]
            return Text(" ").join([Text(f"{_MISMATCH} mismatch", self.look.alert), *legend])
        axes = [
            shorten(name, self.width // 2 - 5) for name in self.scene.axis_names(self.width < 36)
        ]
        caption = f"→ {axes[self.view.x]}  ↑ {axes[self.view.y]}"
        if isinstance(frame.result, DensityResult):
            key = f"{self._border_mark} border  {self.look.marker(OUTLIER)} outlier"
        else:
            key = f"{_BEST} best known" if self.view.best_centers else ""
        return Text(
            key if key and len(key + caption) + 6 > self.width else f"{key}  {caption}".strip()
        )

    def draw(self, frame: Frame) -> Picture:
        picture, window = self.axes.picture()
        labels = frame.labels[self.cloud.rows]
        if self._classes:
            known = self._classes.codes[self.cloud.rows]
            self.cloud.draw(
                window,
                np.where(known < 0, UNASSIGNED, known),
                self._class_look(self._classes, frame),
            )
            wrong = self._mismatches(self._classes, frame.labels)
            self.cloud.mark(window, wrong, _MISMATCH, self.look.alert)
        else:
            self.cloud.draw(window, labels, self.look)
            self._mark_density(window, frame, labels)
        if self.view.best_centers:
            for point in zip(*self.place(np.array(self.view.best_centers)), strict=True):
                window.write(*self.axes.cell_at(*point), _BEST, self.look.alert)
        if frame.step.centers is not None and not isinstance(frame.result, DensityResult):
            self._draw_trails(window, frame)
            self._draw_centers(window, frame.step.centers)
        return picture

    def _mark_density(self, window: Picture, frame: Frame, labels: Ints) -> None:
        """DBSCAN's core points light up, and its border points and outliers get their own marks."""
        if isinstance(frame.result, DensityResult):
            core = frame.result.core[self.cloud.rows]
            if frame.step.kind != "start":
                waiting = core & (labels == UNASSIGNED)
                self.cloud.mark(window, waiting, self._core_mark, self.look.alert)
            self.cloud.mark(window, ~core & (labels >= 0), self._border_mark)
        self.cloud.mark(window, labels == OUTLIER, self.look.marker(OUTLIER), self.look.alert)

    def _class_look(self, classes: Classes, frame: Frame) -> Look:
        """A class takes the colour of the cluster that it ends up in."""
        if frame.result is None:
            return replace(self.look, slots=())
        return self.look.following(frame.result.labels[self._counted], classes.codes[self._counted])

    def _mismatches(self, classes: Classes, labels: Ints) -> Flags:
        """For each dot: is its class another than the commonest in its cluster?"""
        known, shown = classes.codes[self.cloud.rows], labels[self.cloud.rows]
        counted = labels[self._counted]
        shape = (len(classes.names), max(int(counted.max()), int(shown.max()), 0) + 1)
        dominant = cross_table(classes.codes[self._counted], counted, shape).argmax(axis=0)
        return (known >= 0) & (shown >= 0) & (dominant[np.maximum(shown, 0)] != known)

    def place(self, centers: Floats) -> tuple[Floats, Floats]:
        return self.scene.along(self.view.x, centers), self.scene.along(self.view.y, centers)

    def _draw_trails(self, window: Picture, frame: Frame) -> None:
        visited = [
            step.centers for step in frame.history if step.kind in ("start", "move", "relocate")
        ]
        trail = [centers for centers in visited if centers is not None]
        if len(trail) < 2 or len(trail[0]) > _TRAIL_POINTS // 8:
            return
        stops = np.unique(np.linspace(0, len(trail) - 1, _TRAIL_POINTS // len(trail[0])).round())
        x, y = np.array([self.place(trail[int(stop)]) for stop in stops]).transpose(1, 2, 0)
        marks = ["·"] * len(x) if self.look.markers else []
        styles = [self.look.alert.removeprefix("bold ")] * len(x)
        self.axes.draw_lines(window, list(zip(x, y, strict=True)), styles, marks)

    def _draw_centers(self, window: Picture, centers: Floats) -> None:
        if len(centers) > window.chars.size // 3:
            return  # Their numbers would hide the points, and each other.
        across, down = self.axes.dots_at(*self.place(centers))
        padding = " " * (len(centers) <= 12 and window.width >= 60)
        for label, (column, row) in enumerate(zip(across // 2, down // 4, strict=True)):
            text = f"{padding}{label}{padding}"
            start = max(0, min(column - len(text) // 2, window.width - len(text)))
            window.write(row, start, text, self.look.badge(label))
