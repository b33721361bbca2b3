"""The scatter: points on two axes, with the centres and their trails on top."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from rich.text import Text

from engine.analysis.agreement import cross_table
from engine.data.arrays import Flags, Floats, Ints
from engine.data.dataset import Classes
from engine.methods.base import OUTLIER, UNASSIGNED
from engine.methods.overlays import Mark, Overlay, Points, Rows
from tui.plots.axes import Axes, limits_around
from tui.plots.cloud import Cloud
from tui.plots.frame import Frame
from tui.plots.outlines import outlines
from tui.plots.picture import Picture, shorten
from tui.plots.plot import Plot
from tui.terminal.palette import Palette

_TRAIL_POINTS = 400
_MISMATCH = "!"
# With all characters, and in ASCII.
_MARKS: dict[Mark, str] = {"dot": "•O", "ring": "○c", "plus": "++"}
_CELLS_PER_MARKER = 6


@dataclass(eq=False)
class Scatter(Plot):
    name = "Scatter"

    def __post_init__(self) -> None:
        x, y = self.scene.along(self.view.x), self.scene.along(self.view.y)
        # A few single dots in a large pane are too faint to see.
        sparse = len(x) * _CELLS_PER_MARKER <= self.width * self.height
        self._marked = replace(self.palette, prefer_markers=self.palette.prefer_markers or sparse)
        self.axes = Axes(self.width, self.height, self._marked, limits_around(x), limits_around(y))
        across, down = self.axes.dots_at(x, y)
        self._counted = self.scene.sample
        self.cloud = Cloud(
            self.axes, across, down, np.arange(len(x), dtype=np.int32), self._counted
        )
        self._classes = self.scene.data.classes if self.view.by_class else None

    def caption(self, frame: Frame) -> Text:
        if self._classes:
            palette, names = self._class_palette(self._classes, frame), self._classes.names
            room = max(3, (self.width - 14) // len(names) - 3)
            legend = [
                Text(f"{palette.marker(code)} {shorten(name, room)}", palette.color(code))
                for code, name in enumerate(names)
            ]
            return Text(" ").join([Text(f"{_MISMATCH} mismatch", self.palette.alert), *legend])
        axes = [
            shorten(name, self.width // 2 - 5) for name in self.scene.axis_names(self.width < 36)
        ]
        caption = f"→ {axes[self.view.x]}  ↑ {axes[self.view.y]}"
        key = "  ".join(self._legend(frame))
        return Text(
            key if key and len(key + caption) + 6 > self.width else f"{key}  {caption}".strip()
        )

    def _legend(self, frame: Frame) -> Iterator[str]:
        for overlay in frame.step.overlays:
            if isinstance(overlay, Rows | Points):
                yield f"{self._mark(overlay.mark)} {overlay.word}"
            elif next(outlines(overlay, self.scene, self.view), None):
                yield f"{'*' if self.palette.ascii else '⠒'} {overlay.word}"
        if (frame.labels[self.cloud.rows] == OUTLIER).any():
            yield f"{self.palette.marker(OUTLIER)} outlier"

    def _mark(self, mark: Mark) -> str:
        return _MARKS[mark][self.palette.ascii]

    def draw(self, frame: Frame) -> Picture:
        picture, window = self.axes.picture()
        labels = frame.labels[self.cloud.rows]
        for overlay in frame.step.overlays:
            self._draw_outlines(window, overlay)
        if self._classes:
            known = self._classes.codes[self.cloud.rows]
            self.cloud.draw(
                window,
                np.where(known < 0, UNASSIGNED, known),
                self._class_palette(self._classes, frame),
            )
            wrong = self._mismatches(self._classes, frame.labels)
            self.cloud.mark(window, wrong, _MISMATCH, self.palette.alert)
        else:
            self.cloud.draw(window, labels, self.palette)
            self._mark_rows(window, frame, labels)
        for overlay in frame.step.overlays:
            if isinstance(overlay, Points):
                self._draw_points(window, overlay)
        if frame.step.centers is not None and (
            not frame.result or frame.result.method.marks_centers
        ):
            self._draw_trails(window, frame)
            self._draw_centers(window, frame.step.centers)
        return picture

    def _mark_rows(self, window: Picture, frame: Frame, labels: Ints) -> None:
        for overlay in frame.step.overlays:
            if isinstance(overlay, Rows):
                picked = np.isin(self.cloud.rows, overlay.rows, kind="table")
                # Among fine dots, a dot stands out by its colour alone.
                plain = overlay.mark == "dot" and not self._marked.markers
                self.cloud.mark(window, picked, None if plain else self._mark(overlay.mark))
                self.cloud.mark(window, picked & (labels < 0), None, self.palette.alert)
        self.cloud.mark(window, labels == OUTLIER, self.palette.marker(OUTLIER), self.palette.alert)

    def _draw_points(self, window: Picture, points: Points) -> None:
        for index, place in enumerate(zip(*self.place(points.places), strict=True)):
            style = self.palette.alert
            if points.labels is not None:
                style = f"bold {self.palette.color(int(points.labels[index]))}"
            window.write(*self.axes.cell_at(*place), self._mark(points.mark), style)

    def _draw_outlines(self, window: Picture, overlay: Overlay) -> None:
        pieces = [
            (label, piece)
            for label, x, y in outlines(overlay, self.scene, self.view)
            for piece in self.axes.inside(x, y)
        ]
        if pieces:
            styles = [self.palette.color(label) for label, _ in pieces]
            self.axes.draw_lines(window, [piece for _, piece in pieces], styles)

    def _class_palette(self, classes: Classes, frame: Frame) -> Palette:
        """A class takes the colour of the cluster that it ends up in."""
        if frame.result is None:
            return replace(self.palette, slots=())
        return self.palette.following(
            frame.result.labels[self._counted], classes.codes[self._counted]
        )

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
        visited = [step.centers for step in frame.history if step.centers is not None]
        visited = [centers for centers in visited if len(centers) == len(visited[-1])]
        trail = visited[:1] + [now for before, now in pairwise(visited) if (now != before).any()]
        if len(trail) < 2 or len(trail[0]) > _TRAIL_POINTS // 8:
            return
        stops = np.unique(np.linspace(0, len(trail) - 1, _TRAIL_POINTS // len(trail[0])).round())
        x, y = np.array([self.place(trail[int(stop)]) for stop in stops]).transpose(1, 2, 0)
        marks = ["·"] * len(x) if self.palette.markers else []
        styles = [self.palette.alert.removeprefix("bold ")] * len(x)
        self.axes.draw_lines(window, list(zip(x, y, strict=True)), styles, marks)

    def _draw_centers(self, window: Picture, centers: Floats) -> None:
        if len(centers) > window.chars.size // 3:
            return  # Their numbers would hide the points, and each other.
        across, down = self.axes.dots_at(*self.place(centers))
        padding = " " if len(centers) <= 12 and window.width >= 60 else ""
        for label, (column, row) in enumerate(zip(across // 2, down // 4, strict=True)):
            text = f"{padding}{label}{padding}"
            start = max(0, min(column - len(text) // 2, window.width - len(text)))
            window.write(row, start, text, self.palette.badge(label))
