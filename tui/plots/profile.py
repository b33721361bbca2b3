"""The profile plot: one line per point across the columns, with the centres' lines on top."""

from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from engine.arrays import Floats, sample_rows
from engine.scaling import UNLIKE_SPREAD, Scaling, deviations, fit_scaling, spread_ratio
from tui.playback import Frame
from tui.plots.axes import Axes, Ticks, limits_around
from tui.plots.cloud import Cloud
from tui.plots.picture import Picture, shorten
from tui.plots.plot import Plot

# More lines than this per row of the plot make a solid block.
_LINES_PER_ROW = 3
_ROWS_MEASURED = 2000
_MOST_CENTER_POINTS = 1200
_SHORTEST_NAME = 3


@dataclass(eq=False)
class Profile(Plot):
    name = "Profile"

    def __post_init__(self) -> None:
        values = self.scene.data.values
        sample = values[self.scene.shuffled[:_ROWS_MEASURED]]
        self._scaling = fit_scaling(sample, "zscore") if _unlike_units(sample) else Scaling()
        self._columns = np.unique(
            np.linspace(0, values.shape[1] - 1, 2 * self.width).round()
        ).astype(int)
        self._places = np.arange(max(len(self._columns), 2), dtype=float)
        last = self._places[-1]
        self.axes = Axes(
            self.width,
            self.height,
            self.look,
            (-last * 0.02, last * 1.06),
            limits_around(self._heights(sample)),
            self._names(),
        )
        rows = self.scene.shuffled[: _LINES_PER_ROW * self.height]
        x = np.linspace(0, last, 2 * self.axes.columns)
        y = np.array([np.interp(x, self._places, line) for line in self._heights(values[rows])])
        across, down = self.axes.dots_at(np.tile(x, len(rows)), y.ravel())
        self.cloud = Cloud(self.axes, across, down, rows.repeat(len(x)))

    def _heights(self, points: Floats) -> Floats:
        """(m, d) -> (m, places). A lone column is drawn as a level line."""
        heights = self._scaling.apply(points)[:, self._columns]
        return np.broadcast_to(heights, (len(points), len(self._places)))

    def _names(self) -> Ticks:
        names = [self.scene.data.columns[column] for column in self._columns]
        room = max((self.width - 4) // len(names) - 1, _SHORTEST_NAME)
        if max(map(cell_len, names)) <= 5:
            room = 5
        return [(place, _abbreviated(name, room)) for place, name in enumerate(names)]

    def caption(self, frame: Frame) -> Text:
        kind = self._scaling.kind if self._scaling.kind != "none" else self.scene.data.scaling.kind
        return Text({"none": "", "zscore": "in deviations", "range": "scaled to 0-1"}[kind])

    def draw(self, frame: Frame) -> Picture:
        picture, window = self.axes.picture()
        self.cloud.draw(window, frame.labels[self.cloud.rows], self.look, faint=True)
        if frame.step.centers is None:
            return picture
        labels = sample_rows(
            len(frame.step.centers), max(12, _MOST_CENTER_POINTS // len(self._places))
        ).tolist()
        lines = self._heights(frame.step.centers[labels])
        self.axes.draw_lines(
            window,
            [(self._places, line) for line in lines],
            [f"bold {self.look.color(label)}" for label in labels],
            [self.look.marker(label) for label in labels] if self.look.markers else [],
        )
        for label, line in zip(labels, lines, strict=True):
            row, _ = self.axes.cell_at(0, line[-1])
            window.write(row, window.width - len(str(label)), str(label), self.look.badge(label))
        return picture


def _unlike_units(values: Floats) -> bool:
    """Would some columns' lines be flat, beside the others' spread or distance from each other?"""
    apart = np.ptp(np.median(values, axis=0)) > 2 * UNLIKE_SPREAD * deviations(values).max()
    return bool(apart) or spread_ratio(values) > UNLIKE_SPREAD


def _abbreviated(name: str, room: int) -> str:
    """Cut every word, not the last ones: "sepal length" and "sepal width" must still differ."""
    words = name.split()
    if cell_len(name) <= room or len(words) != 2 or room < 5:
        return shorten(name, room)
    second = min(len(words[1]), max((room - 1) // 2, room - 1 - len(words[0])))
    return shorten(f"{words[0][: room - 1 - second]} {words[1][:second]}", room)
