"""The dendrogram, coloured by the cut, beside a heat map of the rows in tree order."""

from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len
from rich.text import Text

from engine import Dataset, Method, Result
from engine.data.arrays import Floats, Ints
from engine.data.distances import between
from engine.methods.charts import MergeTree
from engine.wording import number
from tui.plots.branches import Branch, condense
from tui.plots.columns import ROWS_MEASURED, column_ticks, common_scale, scale_caption
from tui.plots.frame import Frame
from tui.plots.picture import Picture
from tui.plots.plot import Plot
from tui.plots.shades import shade

_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_JOINTS = " ╵╷│─╯╮┤─╰╭├─┴┬┼"
_TREE_SHARE = 0.45
_ROWS_PER_PIXEL = 12
_MOST_ROWS_COMPARED = 600
_SCALE_CELLS = 8


@dataclass(eq=False)
class Dendrogram(Plot):
    """Each line is a branch; the heat map shows the means of its upper and lower half."""

    name = "Tree and heat map"
    needs_width = True

    _laid_out_for: Result | None = None

    @classmethod
    def suits(cls, data: Dataset, method: Method) -> bool:
        return MergeTree in method.charts and not data.levels and data.metric != "precomputed"

    def caption(self, frame: Frame) -> Text:
        return Text(self._unit if self._lay_out(frame) else "")

    def _lay_out(self, frame: Frame) -> Result | None:
        """Do what stays the same through a run's steps, once."""
        result, tree = frame.result, frame.chart(MergeTree)
        if result is None or tree is None:
            return None
        if self._laid_out_for is not result:
            self._laid_out_for, self._tree = result, tree
            self._forks, self._ends = condense(self._tree.merges, self.height - 2, result.clusters)
            self._tree_width = max(2, round(self.width * _TREE_SHARE))
            self._top = float(self._tree.merges[:, 2].max(initial=0))
            self._background = self._draw_beside(result)
        return result

    def draw(self, frame: Frame) -> Picture:
        if (result := self._lay_out(frame)) is None:
            return Picture.blank(self.width, self.height)
        picture, in_order = self._background.copy(), frame.labels[self._tree.order]
        cut = self._cut(result, 1 + int(np.count_nonzero(np.diff(in_order))))
        joints = np.zeros((len(self._ends), self._tree_width), dtype=int)
        tree = picture.part(0, 0, self._tree_width, len(self._ends))
        tree.chars[:, self._column(cut)], tree.styles[:] = "┊", self.palette.rule

        def color(branch: Branch) -> str:
            whole = in_order[branch.first] == in_order[branch.last]
            return self.palette.color(int(in_order[branch.first])) if whole else self.palette.muted

        for fork in self._forks:
            column, (upper, lower) = self._column(fork.height), fork.children
            joints[upper.line : lower.line, column] |= _DOWN
            joints[upper.line + 1 : lower.line + 1, column] |= _UP
            for child in fork.children:
                stop = self._column(child.height) if child.children else self._tree_width
                joints[child.line, column:stop] |= _RIGHT
                joints[child.line, column + 1 : stop + 1] |= _LEFT
                tree.styles[child.line, column:stop] = color(child)
            tree.styles[upper.line : lower.line + 1, column] = color(fork)
        tree.chars[joints > 0] = np.array(list(_JOINTS))[joints[joints > 0]]
        for end in self._ends:
            label = int(in_order[end.first])
            mark = self.palette.marker(label) if label == in_order[end.last] else "…"
            picture.write(end.line, self._tree_width, mark, color(end))
        picture.write(len(self._ends) + 1, 0, f"┊ cut at {number(cut, 3)}", self.palette.muted)
        return picture

    def _cut(self, result: Result, clusters: int) -> float:
        """The height at which the tree has this many clusters."""
        if clusters == result.clusters:
            return self._tree.cut
        merged = len(self._tree.merges) + 1 - clusters
        return float(self._tree.merges[max(merged - 1, 0) : merged + 1, 2].mean())

    def _column(self, height: float) -> int:
        return round((self._tree_width - 1) * (1 - min(height / self._top, 1))) if self._top else 0

    def _draw_beside(self, result: Result) -> Picture:
        """The class strip, the heat map, and the scales under them."""
        picture = Picture.blank(self.width, self.height)
        lines, muted = len(self._ends), self.palette.muted
        halves = [half for end in self._ends for half in _halves(self._tree.order, end)]
        left = self._tree_width + 2
        if self.scene.data.classes:
            self._draw_classes(picture.part(0, self.width - 2, 2, lines), halves, result)
            picture.write(lines, self.width - 1, "↑", muted)
            picture.write(lines + 1, self.width - 5, "class", muted)
        strip = 3 * bool(self.scene.data.classes)
        width = max(1, self.width - left - strip)
        names = picture.part(lines, left, width, 1)
        values = self._heat(halves, result, names, width)
        low, high = values.min(), values.max()
        stretched = values[:, np.arange(width) * values.shape[1] // width]
        shade(
            picture.part(0, left, width, lines),
            (stretched - low) / ((high - low) or 1),
            self.palette,
        )

        picture.write(lines, 0, number(self._top, 3), muted)
        picture.write(lines, self._tree_width, "0", muted)
        if self._tree_width > 16:
            picture.write(lines, self._tree_width // 2 - 2, "height", muted)
        start = left + len(number(low, 2)) + 1
        picture.write(
            lines + 1, left, f"{number(low, 2)} {' ' * _SCALE_CELLS} {number(high, 2)}", muted
        )
        scale = picture.part(lines + 1, start, _SCALE_CELLS, 1)
        shade(scale, np.tile(np.linspace(0, 1, scale.width), (2 * scale.height, 1)), self.palette)
        return picture

    def _heat(self, halves: list[Ints], result: Result, names: Picture, width: int) -> Floats:
        """(halves, any number of columns) values. Also writes what the columns are in `names`."""
        data = self.scene.data
        scaling = common_scale(data.values[self.scene.sample[:ROWS_MEASURED]])
        self._unit = scale_caption(scaling, data)
        free = 0
        for place, name in column_ticks(data.columns, width):
            start = round(place * width / len(data.columns))
            if start >= free and start + cell_len(name) <= names.width:
                names.write(0, start, name, self.palette.muted)
                free = start + cell_len(name) + 1
        return scaling.apply(np.array([data.values[rows].mean(axis=0) for rows in halves]))

    def _draw_classes(self, strip: Picture, halves: list[Ints], result: Result) -> None:
        classes = self.scene.data.classes
        assert classes
        palette = self.palette.following(
            result.labels[self.scene.sample], classes.codes[self.scene.sample]
        )
        commonest = [int(np.bincount(classes.codes[rows] + 1).argmax()) - 1 for rows in halves]
        for line, (upper, lower) in enumerate(zip(commonest[::2], commonest[1::2], strict=True)):
            if palette.markers:
                strip.write(
                    line, 0, palette.marker(upper) + palette.marker(lower), palette.color(upper)
                )
            else:
                strip.write(line, 0, "▀▀", f"{palette.color(upper)} on {palette.color(lower)}")


@dataclass(eq=False)
class DistanceMap(Dendrogram):
    """The same tree, beside the distances between its branches."""

    name = "Tree and distances"

    @classmethod
    def suits(cls, data: Dataset, method: Method) -> bool:
        return MergeTree in method.charts

    def _heat(self, halves: list[Ints], result: Result, names: Picture, width: int) -> Floats:
        self._unit = f"{result.metric} distance"
        names.write(0, 0, "the same rows", self.palette.muted)
        each = max(1, min(_ROWS_PER_PIXEL, _MOST_ROWS_COMPARED // len(halves)))
        rows = np.concatenate([half[np.arange(each) * len(half) // each] for half in halves])
        distances = between(self.scene.data, result.metric, rows, rows)
        return distances.reshape(len(halves), each, len(halves), each).mean(axis=(1, 3))


def _halves(order: Ints, branch: Branch) -> tuple[Ints, Ints]:
    rows = order[branch.first : branch.last + 1]
    return rows[: (len(rows) + 1) // 2], rows[len(rows) // 2 :]
