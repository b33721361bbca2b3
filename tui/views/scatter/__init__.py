"""The scatter: the rows on two axes, with a step's centres and shapes."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine import Step
from engine.data.arrays import Flags, Floats, Ints, safe_unit, squared_lengths
from engine.data.dataset import Classes
from engine.methods.base import UNASSIGNED
from engine.methods.overlays import (
    Circles,
    Ellipses,
    Overlay,
    Points,
    Regions,
    Rows,
    Segments,
    is_single,
)
from tui.terminal.palette import Palette
from tui.views.axes import Limits, limits_around
from tui.views.scene import Frame, Plot

_TURN = np.linspace(0, 2 * np.pi, 49)
_UNIT_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
# More regions, centres, trails or moves than these would hide the points.
_MOST_REGIONS, _MOST_CENTERS, _MOST_TRAILS, _TRAIL_MOVES = 40, 100, 50, 4
# The axes are equal unless the rows would then be this many times as long as they are broad.
_MOST_ELONGATED = 10
# A close-up reaches this many radii from the circle's centre.
_CLOSE_UP = 1.24
# Ticks cannot show the size of a circle that is smaller than this share of its coordinates.
_FINEST = 1e-9


class Shapes(NamedTuple):
    """Marks, with x and y of shape (m,); or lines, with x and y of shape (m, points)."""

    word: str
    labels: Ints
    """(m,) the cluster whose colour each one has, or UNASSIGNED."""
    x: Floats
    y: Floats


class Scatter(Plot):
    name, option = "Scatter", "scatter"

    @property
    def classes(self) -> Classes | None:
        """The known classes, if the rows are marked by them and not by cluster."""
        return self.scene.classes if self.view.by_class else None

    @property
    def equal_ratio(self) -> float | None:
        """The units of x that must look as long as one unit of y; None for unequal axes."""
        x, y = self.view.x, self.view.y
        width, height = (float(np.ptp(limits_around(axis.values))) / axis.unit for axis in (x, y))
        is_compact = max(width, height) <= _MOST_ELONGATED * min(width, height)
        has_lengths = x.direction.any() and y.direction.any()
        return x.unit / y.unit if is_compact and has_lengths else None

    def groups(self, frame: Frame, palette: Palette, rows: Ints) -> tuple[Ints, Palette]:
        """The cluster or class of each of `rows`, and the palette that marks them."""
        if self.classes is None:
            return frame.labels[rows], palette
        codes = self.classes.codes[rows]
        return np.where(codes < 0, UNASSIGNED, codes), self.scene.class_palette(palette, frame)

    def mismatches(self, frame: Frame, rows: Ints) -> Flags:
        """For each of `rows`: is its class another than the commonest in its cluster?"""
        assert self.scene.data.classes
        known, labels = self.scene.data.classes.codes[rows], frame.labels[rows]
        commonest = self.scene.commonest_classes(frame, int(labels.max(initial=0)) + 1)
        return (known >= 0) & (labels >= 0) & (commonest[np.maximum(labels, 0)] != known)

    def overlays(self, frame: Frame) -> list[Overlay]:
        """Those to draw, the lowest layer first."""
        return sorted(
            (each for each in frame.step.overlays if self._shows(each, frame)), key=_layer
        )

    def _shows(self, overlay: Overlay, frame: Frame) -> bool:
        if isinstance(overlay, Rows):
            return not (self.classes or self._are_centers(overlay, frame))
        # With more than two columns, points would be drawn on the wrong side of a boundary.
        if isinstance(overlay, Regions):
            fits = len(self.scene.data.columns) == 2 and 1 < len(overlay.centers) <= _MOST_REGIONS
            return fits and self.view.is_linear
        return self.view.is_linear or isinstance(overlay, Points)

    def _are_centers(self, picked: Overlay, frame: Frame) -> bool:
        centers = _marked_centers(frame)
        if centers is None or not isinstance(picked, Rows) or len(picked.rows) != len(centers):
            return False
        return sorted(self.scene.data.values[picked.rows].tolist()) == sorted(centers.tolist())

    def centers(self, frame: Frame) -> Shapes | None:
        """Centres that are rows go by the method's own word, such as "medoid"."""
        if (centers := _marked_centers(frame)) is None:
            return None
        words = (each.word for each in frame.step.overlays if self._are_centers(each, frame))
        return Shapes(next(words, "centre"), np.arange(len(centers)), *self.view.place(centers))

    def trails(self, frame: Frame) -> Shapes | None:
        """The centres' last few moves."""
        centers = _marked_centers(frame) if self.view.is_linear else None
        if centers is None or frame.step.result or len(centers) > _MOST_TRAILS:
            return None
        visited = [step.centers for step in frame.history if step.centers is not None]
        recent = [each for each in visited[-2 * _TRAIL_MOVES - 1 :] if len(each) == len(centers)]
        stops = recent[:1] + [now for before, now in pairwise(recent) if (now != before).any()]
        trails = Shapes("trail", np.arange(len(centers)), *self.view.place(np.stack(stops, 1)))
        return trails if len(stops) > 1 else None

    def marks(self, overlay: Rows | Points, frame: Frame, drawn: Ints, most: int) -> Shapes:
        """Of more than `most` rows, only those that are among the rows `drawn`."""
        if isinstance(overlay, Points):
            return self._placed(overlay.word, overlay.labels, overlay.places)
        rows = overlay.rows if len(overlay.rows) <= most else np.intersect1d(drawn, overlay.rows)
        x, y = self.view.places
        return Shapes(overlay.word, frame.labels[rows], x[rows], y[rows])

    def lines(self, overlay: Overlay, limits: tuple[Limits, Limits]) -> Shapes:
        """An overlay's outlines. The boundaries of regions end at `limits`."""
        plane, word = np.array([self.view.x.direction, self.view.y.direction]), overlay.word
        columns = plane.shape[1]
        if isinstance(overlay, Regions):
            start = self.scene.data.values[0]
            corners = (self.view.moved(start, x, y) for x, y in zip(*limits, strict=True))
            lines = _boundaries(overlay.centers, *corners)
            return self._placed(word, None, lines)
        if isinstance(overlay, Segments):
            lines = np.stack([overlay.starts, overlay.ends], axis=1)
        elif isinstance(overlay, Circles):
            lines = overlay.centers[:, None] + overlay.radius * _projected(np.ones(columns), plane)
            # A point inside the circle may be outside the ball, in a column that is not shown.
            word += ", projected" if columns > 2 else ""
        else:
            assert isinstance(overlay, Ellipses)
            outlines = np.array([_projected(each, plane) for each in overlay.covariances])
            lines = overlay.centers[:, None] + overlay.deviations * outlines
        return self._placed(word, overlay.labels, lines)

    def _placed(self, word: str, labels: Ints | None, points: Floats) -> Shapes:
        labels = np.full(len(points), UNASSIGNED) if labels is None else labels
        return Shapes(word, labels, *self.view.place(points))


class CloseUp(Scatter):
    """The surroundings of a step's circle, large enough to count the points in it."""

    name = "Close-up"

    def __post_init__(self) -> None:
        self.view = self.view if self.view.is_linear else self.scene.opening_view

    def limits(self, circle: Circles) -> tuple[Limits, Limits] | None:
        """None if the circle is too small or too large to draw."""
        middle = np.ravel(self.view.place(circle.centers))
        reach = _CLOSE_UP * circle.radius * np.array([self.view.x.unit, self.view.y.unit])
        if not ((_FINEST * abs(middle) < reach) & (reach < 1e300)).all():
            return None
        x, y = zip((middle - reach).tolist(), (middle + reach).tolist(), strict=True)
        return x, y


def circle_of(step: Step) -> Circles | None:
    circles = (each for each in step.overlays if isinstance(each, Circles) and is_single(each))
    return next((each for each in circles if each.radius > 0), None)


def is_about_one_row(overlay: Overlay) -> bool:
    if isinstance(overlay, Segments) and overlay.labels is None and len(overlay.starts):
        return bool((overlay.starts == overlay.starts[0]).all())
    return is_single(overlay) or (isinstance(overlay, Segments) and len(overlay.starts) == 2)


def _layer(overlay: Overlay) -> int:
    """What is about one row lies on top, where marks on many rows cannot hide it."""
    if isinstance(overlay, Rows):
        return 3 if len(overlay.rows) == 1 else 1
    return 2 if isinstance(overlay, Points) or is_about_one_row(overlay) else 0


def _marked_centers(frame: Frame) -> Floats | None:
    centers, result = frame.step.centers, frame.result
    if centers is None or (result and not result.method.marks_centers):
        return None
    return centers if 0 < len(centers) <= _MOST_CENTERS else None


def _projected(covariance: Floats, plane: Floats) -> Floats:
    """The outline of an ellipsoid around 0, projected on a plane with (2, d) directions."""
    seen = (plane * covariance if covariance.ndim == 1 else plane @ covariance) @ plane.T
    variances, axes = np.linalg.eigh(seen)
    offsets = (_UNIT_CIRCLE * np.sqrt(np.maximum(variances, 0))) @ axes.T
    return offsets @ np.linalg.pinv(plane).T


def _boundaries(centers: Floats, low: Floats, high: Floats) -> Floats:
    """The edges of the centres' Voronoi diagram inside a box, as (m, 2, 2) ends."""
    unit = safe_unit(np.vstack([centers, low, high]))
    centers, low, high = centers / unit, low / unit, high / unit
    first, second = np.triu_indices(len(centers), 1)
    middle, apart = (centers[first] + centers[second]) / 2, centers[second] - centers[first]
    along = apart[:, ::-1] * [-1, 1]
    others = centers - middle[:, None]
    # An edge is middle + t × along. Each other centre and each side of the box
    # bounds t by t × slope <= room.
    slopes = np.hstack([2 * (others * along[:, None]).sum(axis=2), along, -along])
    nearer = np.square(others).sum(axis=2) - squared_lengths(apart)[:, None] / 4
    rooms = np.hstack([nearer, high - middle, middle - low])
    for own in (first, second):
        slopes[np.arange(len(own)), own] = rooms[np.arange(len(own)), own] = 0
    with np.errstate(all="ignore"):
        start = np.where(slopes < 0, rooms / slopes, -np.inf).max(axis=1)
        stop = np.where(slopes > 0, rooms / slopes, np.inf).min(axis=1)
    kept = along.any(axis=1) & (start < stop) & ((slopes != 0) | (rooms >= 0)).all(axis=1)
    ends = np.column_stack([start, stop])[kept, :, None]
    return (middle[kept, None] + ends * along[kept, None]) * unit
