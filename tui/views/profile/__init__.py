"""The clusters across many columns: their profiles, item-response probabilities and heat map."""

from collections.abc import Sequence
from itertools import pairwise
from typing import ClassVar, NamedTuple

import numpy as np

from engine import Dataset, Method
from engine.analysis.agreement import cross_table
from engine.analysis.profiles import alphabet, separating_columns
from engine.data.arrays import Floats, Ints, quantiles, sample_rows
from engine.data.cache import Cache
from engine.data.scaling import fit_scaling
from engine.methods.charts import ResponseProbabilities, Responses
from engine.wording import listing, number, percent
from tui.views.axes import Limits, limits_around
from tui.views.scene import ROWS_MEASURED, Frame, Plot

_MOST_CLUSTERS, _MOST_CENTER_LINES, _MOST_LINE_COLUMNS = 12, 30, 400
# With more columns than this, a heat map says more than a profile.
_WIDE = 30
# A heat map's colours end at this many standard deviations, so that outliers do not flatten it.
_CLIP = 2.0
_UNITS = {"none": "own units", "zscore": "z-scores", "range": "scaled to 0-1", "globe": "km"}


class Bands(NamedTuple):
    """A profile: a value for each of c names and k clusters."""

    names: Sequence[str]
    labels: Sequence[int]
    centers: Floats
    """(k, c)"""
    spreads: Floats
    """(k, 4, c) the 10th, 25th, 75th and 90th percentiles; NaN where there are none."""
    limits: Limits
    unit: str
    left_out: str


class Heat(NamedTuple):
    values: Floats
    """(bands of rows, columns)"""
    names: Sequence[str]
    """Of the columns; none if they are the bands again."""
    unit: str
    limits: Limits
    left_out: str = ""


def _measured(data: Dataset) -> Ints:
    """The columns to draw as numbers. A category's code would be read as high or low."""
    columns = np.arange(len(data.columns))
    if len(data.levels) < len(columns):
        return np.delete(columns, list(data.levels))
    return columns[[len(data.levels[column]) <= 2 for column in columns.tolist()]]


def _left_out(shown: int, columns: int, noun: str, sizes: Ints | None = None) -> str:
    some = f"{shown} of {columns:,} {noun}, those that separate most" if shown < columns else ""
    is_all = sizes is None or np.count_nonzero(sizes) <= _MOST_CLUSTERS
    largest = "" if is_all else f"the {_MOST_CLUSTERS} largest clusters"
    return " · ".join(filter(None, (largest, some)))


class ColumnsPlot(Plot):
    """The measured columns on one scale: as clustered, or as z-scores if some would look flat."""

    is_general = True
    least_fill: ClassVar[float] = np.inf
    """The share of the whole range that most columns must span to keep their scale."""

    @classmethod
    def suits(cls, data: Dataset, method: Method) -> bool:
        data = data.in_file_columns
        return data.metric != "precomputed" and not alphabet(data) and len(_measured(data)) > 0

    def __post_init__(self) -> None:
        self.data = data = self.scene.data.in_file_columns
        self._cache = Cache()
        self.rows, self._columns = self.scene.sample[:ROWS_MEASURED], _measured(data)
        values = data.values[self.rows][:, self._columns]
        low, high = quantiles(values, 0.01, 0.99)
        fill = quantiles(high - low, 0.25)[0] / (high.max() - low.min() or 1)
        self._scaling = fit_scaling(values, "zscore" if fill < self.least_fill else "none")
        self.values = self._scaling.apply(values)
        self.unit = _UNITS["zscore" if fill < self.least_fill else data.scaling.kind]
        if data.scaling.logs and self.unit == _UNITS["none"]:
            self.unit += " or logs"
        names = list(data.columns)
        for column, shift in data.scaling.logs.items():
            name = names[column]
            names[column] = f"log₁₀({name} + {number(shift)})" if shift else f"log₁₀ {name}"
        self.names = np.array(names, dtype=object)[self._columns]
        if len(categories := np.delete(data.columns, self._columns)):
            self.note = f"Categories are not drawn: {listing(categories, most=4)}."

    def scaled(self, points: Floats) -> Floats:
        return self._scaling.apply(points[:, self._columns])

    def centers(self, frame: Frame, most: int) -> tuple[list[int], Floats, Ints]:
        """The largest clusters' labels and scaled centres, and all sizes.

        A step with no centres in these columns shows its clusters' means.
        """
        given = frame.step.centers if self.data is self.scene.data else None
        labels, sizes = frame.largest(most, None if given is None else len(given))
        if given is not None:
            return labels, self.scaled(given[labels]), sizes
        members = {label: frame.labels[self.rows] == label for label in labels}
        labels = [label for label in labels if members[label].any()]
        means = [self.values[members[label]].mean(axis=0) for label in labels]
        return labels, np.reshape(means, (len(labels), len(self.names))), sizes

    def separating(self, frame: Frame, most: int) -> Ints:
        """The `most` columns that separate the final clusters best, in the file's order."""
        if frame.result is None or len(self.names) <= most:
            return np.arange(len(self.names))[:most]
        sample, labels = Dataset(self.values, tuple(self.names)), frame.result.labels[self.rows]
        best = self._cache.get("best", lambda: separating_columns(sample, labels), frame.result)
        return np.sort(best[:most])


class ProfilePlot(ColumnsPlot):
    """For each column, each cluster's centre inside a band of its rows."""

    name, option, least_fill = "Profile", "profile", 0.5

    def bands(self, frame: Frame, most: int) -> Bands:
        columns = self.separating(frame, most)
        labels, centers, sizes = self.centers(frame, _MOST_CLUSTERS)
        values, spreads = self.values[:, columns], np.full((len(labels), 4, len(columns)), np.nan)
        for place, label in enumerate(labels):
            if len(own := values[frame.labels[self.rows] == label]):
                spreads[place] = quantiles(own, 0.1, 0.25, 0.75, 0.9)
        ends, centers = quantiles(values, 0.02, 0.98), centers[:, columns]
        if frame.result:  # The final centres are in view, so that the axis stands still.
            _, final, _ = self.centers(Frame.of_result(frame.result), _MOST_CLUSTERS)
            ends = np.vstack([ends, final[:, columns]])
        left_out = _left_out(len(columns), len(self.names), "columns", sizes)
        names = self.names[columns].tolist()
        return Bands(names, labels, centers, spreads, limits_around(ends), self.unit, left_out)


class ProfileLines(ColumnsPlot):
    """Parallel coordinates: a line for each row, with the centres' lines on top."""

    name, option, least_fill = "Profile of each row", "profile-lines", 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        shown = sample_rows(len(self.names), _MOST_LINE_COLUMNS)
        self.tick_names = self.names[shown].tolist()
        # A lone column is drawn as a level line.
        self._shown = shown if len(shown) > 1 else shown.repeat(2)
        self.places = np.arange(len(shown) + 0.0) if len(shown) > 1 else np.array([-0.4, 0.4])
        self.lines = self.values[:, self._shown]

    def center_lines(self, frame: Frame) -> tuple[list[int], Floats]:
        labels, centers, _ = self.centers(frame, _MOST_CENTER_LINES)
        return labels, centers[:, self._shown]


class HeatMap(ColumnsPlot):
    """z-scores on a diverging scale. A band of adjacent rows is drawn as its mean."""

    name, option, needs_width = "Heat map", "heatmap", True

    @classmethod
    def leads(cls, data: Dataset, method: Method) -> bool:
        data = data.in_file_columns
        return not cls.is_general or (len(data.columns) > _WIDE and not data.image_shape)

    def by_cluster(self, frame: Frame, count: int) -> tuple[Ints, list[Ints]]:
        """`count` bands of rows, and each one's cluster. The first axis orders a cluster's rows."""
        rows = self.rows[np.argsort(self.scene.opening_view.x.values[self.rows], kind="stable")]
        rows = rows[np.argsort(frame.labels[rows].astype(np.uint32), kind="stable")]
        labels, bands = frame.labels[rows], []
        for start, stop in pairwise(np.arange(count + 1) * len(rows) // count):
            band = np.arange(start, max(stop, start + 1))
            bands.append(rows[band[labels[band] == labels[band[len(band) // 2]]]])
        return frame.labels[[band[0] for band in bands]], bands

    def heat(self, frame: Frame, bands: list[Ints], most: int) -> Heat:
        columns = self.separating(frame, most)
        order = self._cache.get("order", lambda: self._leaf_order(columns), columns.tobytes())
        means = np.array([self.data.values[rows].mean(axis=0) for rows in bands])
        values = self.scaled(means)[:, order].clip(-_CLIP, _CLIP)
        left_out = _left_out(len(order), len(self.names), "columns")
        return Heat(values, self.names[order].tolist(), self.unit, (-_CLIP, _CLIP), left_out)

    def _leaf_order(self, columns: Ints) -> Ints:
        """The columns in the order of their own dendrogram, so that correlated ones meet."""
        if len(columns) < 3:
            return columns
        from scipy.cluster.hierarchy import leaves_list, linkage

        merges = linkage(self.values[:, columns].T, "average", optimal_ordering=True)
        return columns[leaves_list(merges)]


class ProbabilityPlot(Plot):
    """How likely each answer is in each cluster: by the model if there is one, else counted."""

    name, option, needs_width = "Item-response probabilities", "probabilities", True

    @classmethod
    def title(cls, method: Method) -> str:
        return cls.name if method.brings(ResponseProbabilities) else "Answers by cluster"

    @classmethod
    def suits(cls, data: Dataset, method: Method) -> bool:
        return bool(data.levels) or method.brings(ResponseProbabilities)

    @classmethod
    def leads(cls, data: Dataset, method: Method) -> bool:
        is_categorical = len(data.levels) == len(data.columns) and not alphabet(data)
        return is_categorical or method.brings(ResponseProbabilities)

    def bands(self, frame: Frame, most: int) -> Bands:
        labels, sizes = frame.largest(_MOST_CLUSTERS)
        names, shares, unit = self._answers(frame, labels)
        shown = np.arange(len(names))[:most]
        if frame.result and frame.result.clusters and len(names) > most:
            end = Frame.of_result(frame.result)
            final = np.nan_to_num(self._answers(end, end.largest(_MOST_CLUSTERS)[0])[1])
            shown = np.sort(np.argsort(-np.ptp(final, axis=0), kind="stable")[:most])
        if (chart := frame.chart(ResponseProbabilities)) and frame.step.result:
            proportions = listing((percent(each) for each in chart.proportions), most=12)
            self.note = f"Estimated class proportions: {proportions}."
        left_out = _left_out(len(shown), len(names), "answers", sizes)
        spreads, names = np.full((len(labels), 4, len(shown)), np.nan), [names[at] for at in shown]
        return Bands(names, labels, shares[:, shown], spreads, (-0.04, 1.04), unit, left_out)

    def _answers(self, frame: Frame, labels: list[int]) -> tuple[list[str], Floats, str]:
        """Of two answers only the second is listed, since the first is the rest."""
        chart = frame.chart(ResponseProbabilities)
        if chart and (frame.step.result or not self.scene.data.levels):
            items, unit = chart.items, "probability"
        else:
            items = tuple(self._counted(frame, column) for column in self.scene.data.levels)
            unit = "share"
        names, shares = [], [np.empty((len(labels), 0))]
        for column, levels, probabilities in items:
            names += [f"{column} = {level}" for level in levels[len(levels) == 2 :]]
            shares.append(probabilities[labels, len(levels) == 2 :])
        return names, np.hstack(shares), unit

    def _counted(self, frame: Frame, column: int) -> Responses:
        data, rows, levels = self.scene.data, self.scene.sample, self.scene.data.levels[column]
        codes = data.scaling.undo_column(data.values[rows, column], column).round().astype(int)
        codes = codes if data.imputed is None else np.where(data.imputed[rows, column], -1, codes)
        table = cross_table(
            frame.labels[rows], codes, (max(frame.labels.max(), 0) + 1, len(levels))
        )
        totals = table.sum(axis=1, keepdims=True)
        return Responses(data.columns[column], levels, table / np.where(totals, totals, np.nan))
