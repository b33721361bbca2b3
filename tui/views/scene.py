"""What every plot is drawn from: a data set with its axes, and one step of a run."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from engine import Dataset, GroupupError, Method, Result, Step
from engine.analysis.agreement import cross_table
from engine.data.arrays import Ints, group_means
from engine.data.dataset import Classes
from engine.data.projection import principal_components
from engine.data.rows import RowNamer, row_names
from engine.data.scaling import fit_scaling
from engine.methods.base import C
from engine.progress import Progress, unwatched
from engine.wording import listing
from tui.terminal.palette import COLORS, Palette
from tui.views.axes import Axis, ColumnAxis, ComponentAxis, TsneAxis, View

# Enough rows to find a cluster's commonest class, and few enough to count at every step.
_SAMPLE = 20_000
ROWS_MEASURED = 2000
"""Enough rows to choose a scale by, or to search and sort at every step."""
# Reports use t-SNE on at least this many rows and columns, if two principal components hold less
# than this share of the variance. They hold 55 % for wine, and 29 % for digits.
_TSNE_SIZE, _LITTLE_VARIANCE = (100, 10), 0.4


@dataclass(frozen=True, eq=False)
class Scene:
    """A data set with the axes that it can be seen along. Made once, off the UI thread."""

    data: Dataset
    axes: Sequence[Axis]
    opening_view: View
    sample: Ints
    """Rows in a fixed random order. Any number of the first ones are a fair sample."""
    namer: RowNamer = row_names

    @classmethod
    def of(cls, data: Dataset) -> "Scene":
        rows, columns = data.values.shape
        sample = np.random.default_rng(0).choice(rows, min(rows, _SAMPLE), False).astype(np.int32)
        axes: list[Axis] = [ColumnAxis(data, index) for index in range(columns)]
        if columns == 1:
            axes.append(Axis(data, "row"))
            axes[-1].values = np.arange(1.0, rows + 1)
        elif min(rows, columns) > 2:
            # Gower's distance gives every column the same range, and so must its picture.
            ranges = fit_scaling(data.values, "range").unit if data.metric == "gower" else 1.0
            projection = principal_components(data.values, 2, ranges)
            axes += [ComponentAxis(data, projection, index) for index in (0, 1)]
        x, y = axes[-2:] if rows > 2 else axes[:2]
        if columns == 2 and data.scaling.longitude and data.scaling.longitude.column:
            x, y = y, x
        return cls(data, axes, View(x, y), sample)

    def unfold_tsne(self, progress: Progress) -> Iterator[View]:
        """The t-SNE map as it forms. Once it is finished, this gives only the last view."""
        from engine.analysis.tsne import layouts

        rows = self.sample[:ROWS_MEASURED]
        for layout in layouts(self.data, progress=progress):
            yield View(TsneAxis(self.data, layout, 0, rows), TsneAxis(self.data, layout, 1, rows))

    def best_view(self, progress: Progress) -> View:
        """For a report: the opening view, or t-SNE where that shows little of the data."""
        x, is_large = self.opening_view.x, all(np.greater_equal(self.data.values.shape, _TSNE_SIZE))
        held = x.projection.shares.sum() if is_large and isinstance(x, ComponentAxis) else 1
        return self.view_named(["tsne"], progress) if held < _LITTLE_VARIANCE else self.opening_view

    def adopt(self, view: View | None) -> View:
        """The same view of this scene, if its columns are the same; else the opening view."""
        if view and view.x.data is self.data:
            return view
        if view and view.x.data.columns == self.data.columns:
            own = {(type(axis), axis.name): axis for axis in self.axes}
            x, y = (own.get((type(axis), axis.name)) for axis in (view.x, view.y))
            if x and y:
                return replace(view, x=x, y=y)
        return self.opening_view

    def turned(self, view: View, side: str, direction: int) -> View:
        """The view with the next axis on side "x" or "y". The two sides always differ."""
        if not view.is_linear:
            return replace(self.opening_view, by_class=view.by_class)
        if len(self.axes) == 2:
            return replace(view, x=view.y, y=view.x)
        moving, other = (view.x, view.y) if side == "x" else (view.y, view.x)
        free = [axis for axis in self.axes if axis is not other]
        moved = free[(free.index(moving) + direction) % len(free)]
        return replace(view, x=moved) if side == "x" else replace(view, y=moved)

    def view_named(self, names: Sequence[str], progress: Progress = unwatched) -> View:
        """The view that --axes asks for. Case and spaces count only where names are alike."""
        if [_plain(name) for name in names] in (["tsne"], ["t-sne"]):
            return deque(self.unfold_tsne(progress), maxlen=1)[0]
        known = {_plain(axis.name): axis for axis in self.axes}
        known |= {axis.name: axis for axis in self.axes}
        found = [known.get(name) or known.get(_plain(name)) for name in names]
        if len(found) == 2 and found[0] and found[1]:
            return View(found[0], found[1])
        offered = [axis.name for axis in self.axes]
        choices = listing(offered if len(offered) < 12 else offered[-2:] + offered[:-2], most=12)
        raise GroupupError(f"--axes takes tsne, or two of {choices} with a comma between them.")

    def commonest_classes(self, frame: "Frame", clusters: int) -> Ints:
        """The commonest known class in each of at least `clusters` clusters; -1 if it has none."""
        if self.data.classes is None:
            return np.full(clusters, -1)
        codes, labels = self.data.classes.codes[self.sample], frame.labels[self.sample]
        shape = len(self.data.classes.names), max(int(labels.max()) + 1, clusters)
        table = cross_table(codes, labels, shape)
        return np.where(table.any(axis=0), table.argmax(axis=0), -1)

    @cached_property
    def classes(self) -> Classes | None:
        """The known classes, with the rarest as one if there are more than there are colours."""
        if not (classes := self.data.classes) or len(classes.names) <= COLORS:
            return classes
        sizes = np.bincount(classes.codes + 1, minlength=len(classes.names) + 1)[1:]
        kept = np.sort(np.argsort(-sizes, kind="stable")[: COLORS - 1])
        codes = np.r_[np.full(len(sizes), len(kept)), -1]
        codes[kept] = np.arange(len(kept))
        names = (*(classes.names[code] for code in kept), f"{len(sizes) - len(kept):,} others")
        return Classes(classes.column, names, codes[classes.codes])

    def class_palette(self, palette: Palette, frame: "Frame") -> Palette:
        """Each class has a colour of its own: that of the cluster it ends up in, if possible."""
        assert self.classes
        if frame.result:
            labels, codes = frame.result.labels[self.sample], self.classes.codes[self.sample]
            matched = palette.following(labels, codes)
            if len({slot % COLORS for slot in matched.slots}) == len(self.classes.names):
                return matched
        return replace(palette, slots=())


def _plain(name: str) -> str:
    return name.replace(" ", "").casefold()


@dataclass(frozen=True, eq=False)
class Frame:
    """One step of a run. Its centres and shapes are points of the scene that it is drawn on."""

    history: Sequence[Step]
    """The steps of this restart, up to and including the one shown."""
    labels: Ints
    """(n,) valid until playback moves on."""
    result: Result | None
    """Where the steps lead; None while the run is still going."""

    @property
    def step(self) -> Step:
        return self.history[-1]

    def chart(self, kind: type[C]) -> C | None:
        return self.result.chart(kind) if self.result else None

    def largest(self, most: int, clusters: int | None = None) -> tuple[list[int], Ints]:
        """The labels of the `most` largest clusters, in order; and the sizes of all."""
        sizes = np.bincount(self.labels[self.labels >= 0], minlength=clusters or 1)[:clusters]
        return sorted(np.argsort(-sizes, kind="stable")[:most].tolist()), sizes

    @classmethod
    def of_result(cls, result: Result) -> "Frame":
        """A still picture of the end."""
        return cls([Step.done("", result, centers=result.centers)], result.labels, result)

    @classmethod
    def carried_over(cls, result: Result, labels: Ints, data: Dataset) -> "Frame":
        """A result on other columns or another scale, where only its labels still hold."""
        centers = group_means(data.values, labels, result.clusters)
        moved = replace(result, labels=labels, centers=centers, overlays=(), charts=())
        return cls.of_result(moved)


@dataclass(frozen=True, eq=False)
class Subject:
    """All that a figure of a run needs."""

    scene: Scene
    view: View
    palette: Palette
    frame: Frame
    method: Method


@dataclass(eq=False)
class Plot:
    """The model of a plot: it decides what is shown, and its two renderers only draw that."""

    name: ClassVar[str]
    option: ClassVar[str]
    """As typed after --plot."""
    is_general: ClassVar[bool] = False
    needs_width: ClassVar[bool] = False
    """Whether it should get more of the screen than the scatter."""

    scene: Scene
    view: View
    note: str = field(default="", init=False)
    """A sentence for a figure's footnote."""

    def __post_init__(self) -> None:
        """Work out what stays the same at every step."""

    @classmethod
    def suits(cls, data: Dataset, method: Method) -> bool:
        return True

    @classmethod
    def title(cls, method: Method) -> str:
        return cls.name

    @classmethod
    def leads(cls, data: Dataset, method: Method) -> bool:
        """Whether it is particular to this method or this data, and so comes first."""
        return not cls.is_general
