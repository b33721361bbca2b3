"""The scatter: points on two axes, with the centres and their trails on top."""

from dataclasses import dataclass, replace

import numpy as np
from rich.text import Text

from engine.analysis.agreement import cross_table
from engine.arrays import Floats, Ints
from engine.dataset import Classes
from engine.methods.base import OUTLIER
from engine.wording import printable
from tui.look import Look
from tui.playback import Frame
from tui.plots.axes import Axes, limits_around
from tui.plots.cloud import Cloud
from tui.plots.picture import Picture, shorten
from tui.plots.plot import Plot

# Enough rows to say which class dominates a cluster, and few enough to count at every step.
_ROWS_COUNTED = 20_000
_TRAIL_POINTS = 400
_MISMATCH = "!"


@dataclass(eq=False)
class Scatter(Plot):
    name = "Scatter"

    def __post_init__(self) -> None:
        x, y = self.scene.along(self.view.x), self.scene.along(self.view.y)
        self.axes = Axes(self.width, self.height, self.look, limits_around(x), limits_around(y))
        across, down = self.axes.dots_at(x, y)
        order = self.scene.shuffled
        self.cloud = Cloud(self.axes, across[order], down[order], order)
        self._counted = order[:_ROWS_COUNTED]
        self._classes = self.scene.data.classes if self.view.by_class else None

    def caption(self, frame: Frame) -> Text:
        if self._classes:
            look, names = self._class_look(self._classes, frame), self._classes.names
            room = max(3, (self.width - 14) // len(names) - 3)
            legend = [
                Text(f"{look.marker(code)} {shorten(name, room)}", look.color(code))
                for code, name in enumerate(names)
            ]
            return Text(" ").join([Text(f"{_MISMATCH} mismatch", self.look.alert), *legend])
        names_of = self.scene.axis_names
        return Text(printable(f"→ {names_of[self.view.x]}  ↑ {names_of[self.view.y]}"))

    def draw(self, frame: Frame) -> Picture:
        picture, window = self.axes.picture()
        labels = frame.labels[self.cloud.rows]
        if self._classes:
            known = self._classes.codes[self.cloud.rows]
            self.cloud.draw(
                window, np.where(known < 0, -2, known), self._class_look(self._classes, frame)
            )
            wrong = self._mismatches(self._classes, frame.labels)
            self.cloud.mark(window, wrong, _MISMATCH, self.look.alert)
        else:
            self.cloud.draw(window, labels, self.look)
            self.cloud.mark(window, labels == OUTLIER, self.look.marker(OUTLIER), self.look.alert)
        if frame.step.centers is not None:
            self._draw_trails(window, frame)
            self._draw_centers(window, frame.step.centers)
        return picture

    def _class_look(self, classes: Classes, frame: Frame) -> Look:
        """A class takes the colour of the cluster that it ends up in."""
        if frame.result is None:
            return replace(self.look, slots=())
        return self.look.following(frame.result.labels[self._counted], classes.codes[self._counted])

    def _mismatches(self, classes: Classes, labels: Ints) -> np.ndarray:
        """For each dot: is its class another than the commonest in its cluster?"""
        known, shown = classes.codes[self.cloud.rows], labels[self.cloud.rows]
        counted = labels[self._counted]
        shape = (len(classes.names), max(int(counted.max()), int(shown.max()), 0) + 1)
        dominant = cross_table(classes.codes[self._counted], counted, shape).argmax(axis=0)
        return (known >= 0) & (shown >= 0) & (dominant[np.maximum(shown, 0)] != known)

    def _place(self, centers: Floats) -> tuple[Floats, Floats]:
        return self.scene.along(self.view.x, centers), self.scene.along(self.view.y, centers)

    def _draw_trails(self, window: Picture, frame: Frame) -> None:
        visited = [step.centers for step in frame.history if step.kind in ("start", "move")]
        trail = [centers for centers in visited if centers is not None]
        if len(trail) < 2 or len(trail[0]) > _TRAIL_POINTS // 8:
            return
        stops = np.unique(np.linspace(0, len(trail) - 1, _TRAIL_POINTS // len(trail[0])).round())
        x, y = np.array([self._place(trail[int(stop)]) for stop in stops]).transpose(1, 2, 0)
        marks = ["·"] * len(x) if self.look.markers else []
        styles = [self.look.alert.removeprefix("bold ")] * len(x)
        self.axes.draw_lines(window, list(zip(x, y, strict=True)), styles, marks)

    def _draw_centers(self, window: Picture, centers: Floats) -> None:
        across, down = self.axes.dots_at(*self._place(centers))
        padding = " " * (len(centers) <= 12 and window.width >= 60)
        for label, (column, row) in enumerate(zip(across // 2, down // 4, strict=True)):
            text = f"{padding}{label}{padding}"
            start = max(0, min(column - len(text) // 2, window.width - len(text)))
            window.write(row, start, text, self.look.badge(label))
