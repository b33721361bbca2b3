"""The profiles and the heat map in characters."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from engine.data.arrays import Floats
from engine.wording import number, printable
from tui.terminal.palette import Palette
from tui.views.axes import limits_around, round_ticks
from tui.views.profile import Bands, Heat, HeatMap, ProbabilityPlot, ProfileLines, ProfilePlot
from tui.views.scene import Frame
from tui.views.terminal.axes import Axes, PointCloud
from tui.views.terminal.picture import DIVERGING, Picture, Renderer, shade, shorten

# More lines than this for each row of cells hide the centres.
_LINES_PER_ROW = 1.5
# More centres on one line would push each other too far from their true places.
_CENTERS_PER_LINE, _MOST_LINES = 4, 3
_SHORT_NAME, _LEAST_BANDS_WIDTH, _SCALE_CELLS = 5, 18, 7
# Behind every other name, on a light and on a dark screen.
_STRIPE = (" on #eeeeee", " on #262626")
# From dark purple to yellow, ever lighter, so that it reads without seeing hue.
_SEQUENTIAL = ("#5f005f", "#5f5f87", "#5f5faf", "#0087af", "#00af87", "#5fd75f", "#ffff00")


class ProfileRenderer(Renderer[ProfilePlot | ProbabilityPlot]):
    """On its side, so that names are whole. Each name has a line or more for the clusters."""

    _shown: tuple[Frame, Bands] | None = None

    def _bands(self, frame: Frame) -> Bands:
        if self._shown is None or self._shown[0] is not frame:
            lines = math.ceil(frame.result.clusters / _CENTERS_PER_LINE) if frame.result else 1
            most = (self.height - 1) // np.clip(lines, 1, _MOST_LINES)
            self._shown = frame, self.plot.bands(frame, max(most, 1))
        return self._shown[1]

    def caption(self, frame: Frame) -> Text:
        *_, unit, left_out = self._bands(frame)
        words = " centre  ━ 50 %  ─ 80 % of rows"
        words = words if isinstance(self.plot, ProfilePlot) else f" {unit} in cluster 0"
        return Text.assemble(("0", self.palette.badge(0)), words, left_out and f" · {left_out}")

    def edges(self, frame: Frame, room: int) -> tuple[Text, Text]:
        words = self._bands(frame).left_out.partition(",")[0].split(" · ")[-1]
        title = next((each for each in (words, words.rpartition(" ")[0]) if len(each) <= room), "")
        return Text(title, f"not bold {self.palette.muted}"), self.caption(frame)

    def draw(self, frame: Frame) -> Picture:
        picture, palette = Picture.blank(self.width, self.height), self.palette
        names, labels, centers, spreads, limits, unit, _ = self._bands(frame)
        lanes = max(len(labels), 1)
        lines = min((self.height - 1) // max(len(names), 1), lanes + 4)
        wrapped, lanes = _wrapped(names, lines, self.width), min(lanes, lines)
        left = max(cell_len(line) for line in chain(*wrapped, [unit[: self.width // 3]])) + 1
        ticks = round_ticks(limits, (self.width - left) // 6)
        axes = Axes(self.width - left, 2, palette, limits, (0, 1), ticks, [])
        bottom = min(len(names) * lines, self.height - 1)
        picture.paste(axes.picture()[0].part(1, 0, self.width, 1), bottom, left)
        picture.write(bottom, 0, shorten(unit, left - 1).rjust(left - 1), palette.muted)
        for index, name in enumerate(wrapped):
            block = picture.part(index * lines, 0, self.width, lines)
            for line, text in enumerate(name, (lines - len(name)) // 2):
                block.write(line, left - 1 - cell_len(text), text)
            area = block.part((lines - lanes) // 2, left + 1, axes.columns, lanes)
            self._draw_bands(area, axes, labels, centers[:, index], spreads[:, :, index])
            if palette.colors >= 256 and not palette.ascii:
                block.styles += _STRIPE[palette.dark] * (index % 2 == 0)
            elif lines > 1:
                block.chars[:, left], block.styles[:, left] = "│", palette.rule
                block.chars[[0, -1], left] = "╭", "╰"
        return picture

    def _draw_bands(
        self, area: Picture, axes: Axes, labels: Sequence[int], centers: Floats, spreads: Floats
    ) -> None:
        """With too few lines, neighbours take turns, and a cell goes to the nearest centre."""
        edges = np.linspace(*axes.x_limits, area.width + 1)
        ranks = centers.argsort().argsort() if area.height < len(labels) else np.arange(len(labels))
        lanes, known = ranks % area.height, np.flatnonzero(np.isfinite(centers))
        for lane in sorted(set(lanes[known])):
            own = known[lanes[known] == lane]
            line, distances = area.part(lane, 0, area.width, 1), abs(edges[1:] - centers[own, None])
            for char, low, high in (("─", 0, 3), ("━", 1, 2)):
                colors = np.array([self.palette.color(labels[at], not low) for at in own], object)
                starts, ends = spreads[own, low, None], spreads[own, high, None]
                covers = (starts <= edges[1:]) & (edges[:-1] <= ends)
                owners, cells = np.where(covers, distances, np.inf).argmin(0), covers.any(0)
                line.chars[0, cells], line.styles[0, cells] = char, colors[owners[cells]]
            # Numbers that would touch move apart, and keep their order.
            own, gaps = own[centers[own].argsort()], 2 * np.arange(len(own))
            firsts = np.maximum.accumulate(axes.cells_at(centers[own], centers[own])[1] - gaps)
            columns = firsts.clip(max=area.width - 1 - gaps[-1]) + gaps
            for each, cell in zip(own.tolist(), columns.tolist(), strict=True):
                line.badge(0, cell, labels[each], self.palette)


def _wrapped(names: Sequence[str], lines: int, width: int) -> list[list[str]]:
    """Each name in at most `lines` lines. They get a third of `width`, or more if they need it."""
    most = max(width - _LEAST_BANDS_WIDTH, width // 2)
    for room in range(min(width // 3 + 2, most), most + 1):
        wrapped = [textwrap.wrap(printable(name), room, break_long_words=False) for name in names]
        if all(len(name) <= lines for name in wrapped):
            break
    return [
        [shorten(line, most) for line in (*name[: lines - 1], " ".join(name[lines - 1 :])) if line]
        for name in wrapped
    ]


@dataclass(eq=False)
class ProfileLinesRenderer(Renderer[ProfileLines]):
    def __post_init__(self) -> None:
        plot, (first, last) = self.plot, self.plot.places[[0, -1]]
        x_limits = first - 0.02 * (last - first), last + 0.06 * (last - first)
        room = max((self.width - 4) // len(plot.tick_names) - 1, _SHORT_NAME)
        ticks = [(place, _abbreviated(name, room)) for place, name in enumerate(plot.tick_names)]
        y_limits = limits_around(plot.lines)
        self.axes = axes = Axes(self.width, self.height, self.palette, x_limits, y_limits, ticks)
        rows = plot.rows[: int(_LINES_PER_ROW * self.height)]
        x = np.linspace(first, last, 2 * axes.columns)
        y = np.concatenate([np.interp(x, plot.places, line) for line in plot.lines[: len(rows)]])
        self.cloud = PointCloud(axes, *axes.dots_at(np.tile(x, len(rows)), y), rows.repeat(len(x)))

    def caption(self, frame: Frame) -> Text:
        return Text(f"bright: centres, faint: some rows · {self.plot.unit}")

    def draw(self, frame: Frame) -> Picture:
        (picture, window), palette = self.axes.picture(), self.palette
        self.cloud.draw(window, frame.labels[self.cloud.rows], palette, faint=True)
        labels, lines = self.plot.center_lines(frame)
        styles = [f"bold {palette.color(label)}" for label in labels]
        marks = "".join(map(palette.marker, labels)) if palette.markers else ""
        self.axes.draw_lines(window, self.plot.places, lines, styles, marks)
        for label, line in zip(labels, lines, strict=True):
            window.badge(self.axes.cell_at(0, line[-1])[0], window.width - 1, label, palette)
        return picture


class HeatMapRenderer(Renderer[HeatMap]):
    """On its side, so that names are whole: the rows run across, under their clusters."""

    def caption(self, frame: Frame) -> Text:
        return Text(self.plot.heat(frame, [self.plot.rows[:1]], self.height - 2).left_out)

    def draw(self, frame: Frame) -> Picture:
        picture, palette = Picture.blank(self.width, self.height), self.palette
        most = self.height - 2
        names = self.plot.names[self.plot.separating(frame, most)]
        left = min(max(max(map(cell_len, names)), len("cluster")) + 1, self.width // 2)
        labels, bands = self.plot.by_cluster(frame, self.width - left)
        heat, each = self.plot.heat(frame, bands, most), min(most // len(names), 4)
        for index, name in enumerate(["cluster", *heat.names]):
            name, line = shorten(name, left - 1), index and 1 + (index - 1) * each + (each - 1) // 2
            picture.write(line, left - 1 - cell_len(name), name, "" if index else palette.muted)
        strip = picture.part(0, left, len(bands), 1)
        found, starts, sizes = np.unique(labels, return_index=True, return_counts=True)
        for label, start, size in zip(found.tolist(), starts, sizes.tolist(), strict=True):
            name = str(label) if label >= 0 else palette.marker(label)
            text = f"{name if len(name) < size else '':^{size}}"  # A space always follows it.
            is_plain = palette.colors == 0 and label % 2  # Without colours, neighbours alternate.
            strip.write(0, start, text, "" if is_plain else palette.badge(label))
        cells = picture.part(1, left, len(bands), each * len(names))
        shade_heat(cells, heat.values.T.repeat(2 * each, axis=0), heat, palette)
        draw_scale(picture.part(1 + cells.height, left, len(bands), 1), heat, palette)
        return picture


def shade_heat(window: Picture, values: Floats, heat: Heat, palette: Palette) -> None:
    """`values` has two rows for each line of the window."""
    (low, high), ramp = heat.limits, DIVERGING[palette.dark] if heat.names else _SEQUENTIAL
    shade(window, (values - low) / ((high - low) or 1), palette, ramp)


def draw_scale(line: Picture, heat: Heat, palette: Palette) -> None:
    least, most = (number(end, 2) for end in heat.limits)
    if line.height and (cells := min(_SCALE_CELLS, line.width - len(least + most) - 2)) > 1:
        text = f"{least} {' ' * cells} {most}"
        unit = f" {heat.unit}" * (len(text + heat.unit) < line.width)
        line.write(0, 0, text + unit, palette.muted)
        values = np.tile(np.linspace(*heat.limits, cells), (2, 1))
        shade_heat(line.part(0, len(least) + 1, cells, 1), values, heat, palette)


def _abbreviated(name: str, room: int) -> str:
    """Parts of the first and the last word, so that "sepal length" and "sepal width" differ."""
    words = name.split()
    if cell_len(name) <= room or len(words) < 2:
        return shorten(name, room)
    last = min(len(words[-1]), max((room - 1) // 2, room - 1 - len(words[0])))
    return shorten(f"{words[0][: room - 1 - last]} {words[-1][:last]}", room)
