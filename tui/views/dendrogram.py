"""The dendrogram, coloured by the cut, beside a heat map: the model, then its two renderers.

In characters, a line is a branch, and two bands of the heat map.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len, set_cell_size
from rich.text import Text

from engine import Dataset, Method, Result
from engine.data.arrays import Floats, Ints
from engine.data.distances import between
from engine.data.rows import id_column
from engine.methods.base import UNASSIGNED
from engine.methods.charts import MergeTree
from engine.wording import number, printable, shareable
from tui.views.figures.paper import DASHED, GREY, Panel, Paper, legible
from tui.views.profile import Heat, HeatMap
from tui.views.profile.figure import MOST_BANDS, MOST_NAMES, draw_heat, draw_strip
from tui.views.profile.terminal import draw_scale, shade_heat
from tui.views.scene import Frame
from tui.views.terminal.picture import Picture, Renderer, shorten

_ROWS_PER_BAND, _MOST_ROWS_COMPARED = 12, 600
_UP, _DOWN, _LEFT, _RIGHT = 1, 2, 4, 8
_JOINTS = " ╵╷│─╯╮┤─╰╭├─┴┬┼"
# A taller pane has two lines for the columns' names.
_TALL = 12
_TREE_SHARE, _NAMES_SHARE = 0.45, 0.42
_NAMED_PER_LINE, _SHORTEST_NAME = 6, 6
_CELLS_PER_COLUMN, _LEAST_HEAT, _LONGEST_CLASS = 7, 13, 14
# So many names fill a page, in the smallest type that journals take.
_MOST_NAMED, _LINE, _PAGE = 100, 0.125, 9.0
_MOST_BRANCHES = 200
_NOT_YET = "#dddddd"


class Cut:
    """How far a dendrogram has grown at one step, or where it is cut in the end."""

    def __init__(self, frame: Frame, tree: MergeTree) -> None:
        assert frame.result
        stage, merges = frame.step.stage, tree.merges
        self._labels, self._order = frame.labels, tree.order
        self.is_growing = stage is not None
        self.made = stage.merges if stage else len(merges)
        self.level = tree.cut if not stage else merges[self.made - 1, 2] if self.made else 0.0
        self.words = f"{'now at' if stage else 'cut at'} {number(self.level, 3)}"
        # While it grows, the scale ends at the last merge that is played. The merges above the
        # cut are often so high that all others would be crowded together.
        shown = merges[: len(tree.order) - frame.result.clusters] if stage else merges
        self.top = float(shown[:, 2].max(initial=0))

    def has_made(self, branch: "Branch") -> bool:
        return branch.node < len(self._order) + self.made

    def cluster(self, branch: "Branch") -> int:
        """UNASSIGNED for a branch that is not yet made, or lies above the cut."""
        first, last = self._labels[self._order[[branch.first, branch.last]]].tolist()
        return first if first == last and self.has_made(branch) else UNASSIGNED


class Dendrogram(HeatMap):
    """Its heat map has the rows in the dendrogram's order."""

    name, option, is_general = "Dendrogram", "tree", False

    @classmethod
    def suits(cls, data: Dataset, method: Method) -> bool:
        return method.brings(MergeTree) and not data.levels and data.metric != "precomputed"

    def classes(self, bands: list[Ints]) -> Ints:
        """The commonest of the scene's classes in each band; -1 where that is "not known"."""
        assert self.scene.classes
        codes = self.scene.classes.codes
        return np.array([np.bincount(codes[rows] + 1).argmax() - 1 for rows in bands])


class DistanceMap(Dendrogram):
    name, option = "Dendrogram and distances", "distances"

    @classmethod
    def suits(cls, data: Dataset, method: Method) -> bool:
        return method.brings(MergeTree)

    def __post_init__(self) -> None:
        """It shows no columns, and the data may have none that are numbers."""

    def heat(self, frame: Frame, bands: list[Ints], most: int) -> Heat:
        assert frame.result
        each = max(1, min(_ROWS_PER_BAND, _MOST_ROWS_COMPARED // len(bands)))
        rows = np.concatenate([band[np.arange(each) * len(band) // each] for band in bands])
        distances = between(self.scene.data, frame.result.metric, rows, rows)
        means = distances.reshape(len(bands), each, len(bands), each).mean(axis=(1, 3))
        unit = f"{frame.result.metric} distance".removeprefix("precomputed ")
        return Heat(means, (), unit, (float(means.min()), float(means.max())))


@dataclass
class Branch:
    """The leaves `first` to `last`, in order. A branch without children takes one line."""

    node: int
    first: int
    size: int
    height: float
    children: tuple["Branch", ...] = ()
    line: int = 0

    @property
    def last(self) -> int:
        return self.first + self.size - 1


def condense(merges: Floats, lines: int, clusters: int) -> tuple[list[Branch], list[Branch]]:
    """A dendrogram in `lines` lines: its forks, children first; and its ends, one to a line.

    The top is split until it shows `clusters` branches. These get lines by their share of the
    rows, and each goes on splitting while it has more than one line.
    """
    leaves = len(merges) + 1

    def branch(node: int, first: int) -> Branch:
        if node < leaves:
            return Branch(node, first, 1, 0.0)
        return Branch(node, first, int(merges[node - leaves, 3]), merges[node - leaves, 2])

    forks: list[Branch] = []

    def split(parent: Branch) -> tuple[Branch, Branch]:
        left = branch(int(merges[parent.node - leaves, 0]), parent.first)
        right = branch(int(merges[parent.node - leaves, 1]), parent.first + left.size)
        parent.children = (left, right)
        forks.append(parent)
        return left, right

    lines = min(lines, leaves)
    tops = [branch(2 * leaves - 2, 0)]
    while len(tops) < min(lines, clusters):
        place = max(range(len(tops)), key=lambda index: tops[index].node)
        tops[place : place + 1] = split(tops[place])
    ends: list[Branch] = []
    waiting = _share_out(tops, lines)
    while waiting:
        end, room = waiting.pop(0)
        if room == 1:
            end.line = len(ends)
            ends.append(end)
        else:
            waiting[:0] = _share_out(split(end), room)
    for fork in reversed(forks):
        fork.line = (fork.children[0].line + fork.children[1].line) // 2
    return forks[::-1], ends


def _share_out(branches: Sequence[Branch], lines: int) -> list[tuple[Branch, int]]:
    """One line each, and every further line to the branch that is then most crowded."""
    rooms = [1] * len(branches)
    for _ in range(lines - len(branches)):
        rooms[max(range(len(rooms)), key=lambda i: branches[i].size / rooms[i])] += 1
    return list(zip(branches, rooms, strict=True))


class DendrogramRenderer(Renderer[Dendrogram]):
    _laid_out_for: Result | None = None

    def caption(self, frame: Frame) -> Text:
        if not self._lay_out(frame):
            return Text()
        sizes = [end.size for end in self._ends]
        rows = f"{min(sizes):,} to {max(sizes):,}" if min(sizes) < max(sizes) else str(sizes[0])
        lines = f"{rows} rows a line" if max(sizes) > 1 and not self._names else ""
        return Text(" · ".join(filter(None, (lines, self._heat.unit, self._heat.left_out))))

    def _lay_out(self, frame: Frame) -> bool:
        """Do once what stays the same through a run's steps. False before there is a result."""
        result, tree = frame.result, frame.chart(MergeTree)
        if result is None or tree is None:
            return False
        if self._laid_out_for is not result:
            self._laid_out_for, self._tree = result, tree
            lines = self.height - 2 - (self.height >= _TALL)
            self._forks, self._ends = condense(tree.merges, lines, result.clusters)
            self._background = Picture.blank(self.width, self.height)
            right = self.width - self._draw_classes()
            bands = [half for end in self._ends for half in _halves(tree.order, end)]
            self._heat = self.plot.heat(frame, bands, self.width // 2)
            self._names = self._row_names()
            names_width = max(map(cell_len, self._names), default=-1) + 1
            room = right - names_width - 2
            useful = max(_CELLS_PER_COLUMN * len(self._heat.names), _LEAST_HEAT)
            spare = room - useful if self._heat.names else 0
            self._tree_width = max(2, round(room * _TREE_SHARE), spare)
            self._left = self._tree_width + 2 + names_width
            width = max(1, right - self._left)
            self._draw_heat(self._background.part(0, self._left, width, self.height))
        return True

    def _row_names(self) -> list[str]:
        """For each line, as many of its rows' names as fit; nothing if the rows are too many."""
        data, room = self.plot.scene.data, int(self.width * _NAMES_SHARE)
        most = len(self._ends) * (_NAMED_PER_LINE if id_column(data) else 1)
        if len(data) > most or room < _SHORTEST_NAME:
            return []
        names = [printable(name) for name in self.plot.scene.namer(data, self._tree.order)]
        return [_listed(names[end.first : end.last + 1], room) for end in self._ends]

    def draw(self, frame: Frame) -> Picture:
        if not self._lay_out(frame):
            return Picture.blank(self.width, self.height)
        picture, palette, cut = self._background.copy(), self.palette, Cut(frame, self._tree)
        lines, width, newest = len(self._ends), self._tree_width, len(frame.labels) + cut.made - 1
        tree, joints = picture.part(0, 0, width, lines), np.zeros((lines, width), dtype=int)

        def column_at(height: float) -> int:
            return round((width - 1) * (1 - min(height / cut.top, 1))) if cut.top else 0

        def color(branch: Branch) -> str:
            return palette.color(cut.cluster(branch)) if cut.has_made(branch) else palette.rule

        front = column_at(cut.level)
        tree.chars[:, front], tree.styles[:] = "┊", palette.muted
        for fork in self._forks:
            column, (upper, lower) = column_at(fork.height), fork.children
            for child in fork.children:
                stop = column_at(child.height) if child.children else width
                joints[child.line, column:stop] |= _RIGHT
                joints[child.line, column + 1 : stop + 1] |= _LEFT
                tree.styles[child.line, column:stop] = color(child)
            if fork.height <= cut.top:
                joints[upper.line : lower.line, column] |= _DOWN
                joints[upper.line + 1 : lower.line + 1, column] |= _UP
                style = palette.alert if cut.is_growing and fork.node == newest else color(fork)
                tree.styles[upper.line : lower.line + 1, column] = style
        tree.chars[joints > 0] = np.array(list(_JOINTS))[joints[joints > 0]]
        if cut.is_growing:  # The merges to come are faint, and lie left of this line.
            tree.styles[:, :front] = palette.rule
        for end in self._ends:
            mark = palette.marker(cut.cluster(end))
            name = self._names[end.line] if self._names else ""
            picture.write(end.line, width, f"{mark} {name}".rstrip(), color(end))
        top = number(cut.top, 3)
        word = "height" if width - len(top) > len("height") + 1 else ""
        picture.write(lines, 0, top + word.center(width - len(top)) + "0", palette.muted)
        picture.write(lines + 1, 0, shorten(f"┊ {cut.words}", self._left - 1), palette.muted)
        return picture

    def _draw_heat(self, area: Picture) -> None:
        """The heat map, over its columns' names and its scale."""
        heat, lines, width = self._heat, len(self._ends), area.width
        columns = heat.values.shape[1]
        stretched = heat.values[:, np.arange(width) * columns // width]
        shade_heat(area.part(0, 0, width, lines), stretched, heat, self.palette)
        names, free = area.part(lines, 0, width, 1 + (self.height >= _TALL)), 0
        room = max(width // columns - 1, 2) if heat.names else width
        for place, name in enumerate(heat.names or ["distances"]):
            if free <= (start := math.ceil(place * width / columns)) <= width - room:
                first, _, last = shareable(printable(name)).partition(" ")
                parts = [first, last.rpartition(" ")[2] or first[room:]]
                for line, part in enumerate([name] if cell_len(name) <= room else parts):
                    names.write(line, start, set_cell_size(part, room), self.palette.muted)
                free = start + room + 1
        scale = area.part(lines + names.height, 0, width, 1)
        draw_scale(scale, heat._replace(unit=""), self.palette)

    def _draw_classes(self) -> int:
        """Each line's commonest known class, by name, at the right. Returns the cells taken."""
        if not (classes := self.plot.scene.classes) or self.width < 2 * _LEAST_HEAT:
            return 0
        codes = self.plot.classes([self._tree.order[e.first : e.last + 1] for e in self._ends])
        room = min(max(self.width // 5, len("class")), _LONGEST_CLASS)
        names = [shorten(classes.names[code], room) if code >= 0 else "" for code in codes]
        width = max(*map(cell_len, names), len("class"))
        for line, name in enumerate([*names, "class"]):
            is_repeat = line == len(names) or (line and name == names[line - 1])
            style = self.palette.muted if is_repeat else ""
            self._background.write(line, self.width - width, name, style)
        return width + 1


def _listed(names: list[str], room: int) -> str:
    """Ohio, Utah +3"""
    for shown in range(min(len(names), room), 0, -1):
        rest = f" +{len(names) - shown}" if shown < len(names) else ""
        if cell_len(words := ", ".join(names[:shown]) + rest) <= room:
            return words
    return shorten(names[0], room - len(rest)) + rest


def _halves(order: Ints, branch: Branch) -> tuple[Ints, Ints]:
    rows = order[branch.first : branch.last + 1]
    return rows[: (len(rows) + 1) // 2], rows[len(rows) // 2 :]


def draw_dendrogram(plot: Dendrogram, frame: Frame, paper: Paper) -> str:
    tree, data, figure = frame.chart(MergeTree), plot.scene.data, paper.figure
    assert tree
    rows = len(data)
    figure.set_figheight(np.clip(1.6 + _LINE * rows, 3.5, _PAGE) if rows <= _MOST_NAMED else 5.4)
    classes = plot.scene.classes
    widths = [9, 0.7, 9, *([0.2 + 0.6 * len(classes.names)] if classes else [])]
    branches, strip, cells, *beside = panes = figure.subplots(1, len(widths), width_ratios=widths)
    paper.cluster_keys(frame.labels)
    _draw_branches(branches, tree, frame, paper)
    draw_strip(strip, frame.labels[tree.order], paper)
    edges = np.linspace(0, rows, min(rows, MOST_BANDS) + 1).round().astype(int)
    bands = np.split(tree.order, edges[1:-1])
    draw_heat(cells, heat := plot.heat(frame, bands, MOST_NAMES // 2), rows, 36, paper)
    if classes:  # Each class has a lane of its own, so that none needs a colour.
        codes, lanes = plot.classes(bands), range(len(classes.names))
        tops, heights = edges[:-1][codes >= 0], np.diff(edges)[codes >= 0]
        beside[0].barh(tops, 0.8, heights, codes[codes >= 0] - 0.4, align="edge", color=GREY)
        beside[0].set_xticks(lanes, [legible(name, 16) for name in classes.names], rotation=90)
        beside[0].set(xlim=(-0.6, len(lanes) - 0.4), xlabel=legible(classes.column, 16))
    for axes in (branches, *beside):
        axes.set(ylim=(rows, 0), yticks=[])
        axes.spines["left"].set_visible(False)
    if rows <= _MOST_NAMED:
        names = [legible(name, 24) for name in plot.scene.namer(data, tree.order)]
        size = min(7.5, 0.85 * 72 * (figure.get_figheight() - 1.6) / rows)
        panes[-1].set_yticks(np.arange(rows) + 0.5, names, size=size)
        panes[-1].tick_params(left=False, labelleft=False, labelright=True, axis="y", pad=0)
    if len(bands) < rows:
        paper.footnote(f"Each line stands for up to {max(map(len, bands)):,} rows.")
    paper.legend(below=True)
    if heat.names:
        return "The dendrogram, beside the values of its rows. Rows that join late are far apart."
    return "The dendrogram, beside the distances between its rows. A dark block is a group."


def _draw_branches(axes: Panel, tree: MergeTree, frame: Frame, paper: Paper) -> None:
    assert frame.result
    cut = Cut(frame, tree)
    forks, ends = condense(tree.merges, _MOST_BRANCHES, frame.result.clusters)
    middle = {end.node: end.first + end.size / 2 for end in ends}
    lines: dict[str, list[tuple[float, float]]] = {}

    def line(branch: Branch, *corners: tuple[float, float]) -> None:
        color = paper.palette.color(cut.cluster(branch)) if cut.has_made(branch) else _NOT_YET
        lines.setdefault(color, []).extend([*corners, (np.nan, np.nan)])

    for fork in forks:
        places = [middle[child.node] for child in fork.children]
        middle[fork.node] = float(np.mean(places))
        line(fork, *((fork.height, place) for place in places))
        for child, place in zip(fork.children, places, strict=True):
            line(child, (fork.height, place), (child.height if child.children else 0, place))
    for color, corners in lines.items():
        axes.plot(*np.array(corners).T, color=color, linewidth=0.9 if len(ends) < 100 else 0.6)
    axes.set(xlim=(1.03 * (max(cut.top, cut.level) or 1), 0), xlabel="height of the merge")
    paper.keys[cut.words] = axes.axvline(cut.level, **DASHED)
