"""An overlay's shapes as lines on two axes, for terminal plots and figures alike."""

from collections.abc import Iterator

import numpy as np

from engine.data.arrays import Floats, Ints, squared_lengths
from engine.methods.base import UNASSIGNED
from engine.methods.overlays import Circles, Ellipses, Overlay, Regions, Segments
from tui.plots.scene import Scene, View

Outline = tuple[int, Floats, Floats]
"""A cluster's label, or UNASSIGNED, with the x and y of a line's points."""
Box = tuple[Floats, Floats]
"""The lowest and the highest corner, in the space clustered."""

_TURN = np.linspace(0, 2 * np.pi, 49)
_UNIT_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
# More borders than these centres have would hide the points.
_MOST_REGIONS = 40


def outlines(overlay: Overlay, scene: Scene, view: View) -> Iterator[Outline]:
    """There are none for marks, nor for shapes that this view would show wrongly."""
    labels, x, y = all_outlines(overlay, scene, view)
    return zip(labels.tolist(), x, y, strict=True)


def all_outlines(
    overlay: Overlay, scene: Scene, view: View, box: Box | None = None
) -> tuple[Ints, Floats, Floats]:
    """(m,) labels, and (m, points) x and y. Borders end at `box`, or else at the rows' bounds."""
    shapes, lines = _lines(overlay, scene, view, box)
    if not len(shapes):
        return shapes, np.empty((0, 2)), np.empty((0, 2))
    labels = np.full(len(shapes), UNASSIGNED) if overlay.labels is None else overlay.labels[shapes]
    points = lines.reshape(-1, lines.shape[2])
    x, y = (scene.along(axis, points).reshape(lines.shape[:2]) for axis in (view.x, view.y))
    return labels, x, y


def shows_regions(regions: Regions, scene: Scene) -> bool:
    """In more than two columns a border is no line: points would lie on its wrong side."""
    return len(scene.data.columns) == 2 and 1 < len(regions.centers) <= _MOST_REGIONS


def _lines(overlay: Overlay, scene: Scene, view: View, box: Box | None) -> tuple[Ints, Floats]:
    """(m,) each line's shape, and (m, points, d) the lines in the space clustered."""
    plane = np.array([scene.direction(view.x), scene.direction(view.y)])
    lines = np.empty((0, 2, plane.shape[1]))
    if isinstance(overlay, Segments):
        lines = np.stack([overlay.starts, overlay.ends], axis=1)
    elif isinstance(overlay, Circles):
        lines = overlay.centers[:, None] + overlay.radius * _shadow(np.ones(plane.shape[1]), plane)
    elif isinstance(overlay, Ellipses):
        shadows = np.array([_shadow(covariance, plane) for covariance in overlay.covariances])
        lines = overlay.centers[:, None] + overlay.deviations * shadows
    elif isinstance(overlay, Regions) and shows_regions(overlay, scene):
        borders = list(_borders(overlay.centers, *box or scene.bounds))
        shapes = np.array([shape for shape, _ in borders], dtype=int)
        return shapes, np.array([line for _, line in borders])
    return np.arange(len(lines)), lines


def _shadow(covariance: Floats, plane: Floats) -> Floats:
    """An ellipsoid's outline around 0, as it is seen along the (2, d) directions of a plane."""
    seen = (plane * covariance if covariance.ndim == 1 else plane @ covariance) @ plane.T
    variances, axes = np.linalg.eigh(seen)
    offsets = (_UNIT_CIRCLE * np.sqrt(np.maximum(variances, 0))) @ axes.T
    return offsets @ np.linalg.pinv(plane).T


def _borders(centers: Floats, low: Floats, high: Floats) -> Iterator[tuple[int, Floats]]:
    """Each line halfway between two centres, as far as no third is nearer and the box holds it."""
    for first, second in zip(*np.triu_indices(len(centers), 1), strict=True):
        middle, apart = (centers[first] + centers[second]) / 2, centers[second] - centers[first]
        along = np.array([-apart[1], apart[0]])
        others = np.delete(centers, [first, second], axis=0) - middle
        # The point middle + t × along must keep each t × slope <= room.
        slopes = np.concatenate([2 * others @ along, along, -along])
        nearer = squared_lengths(others) - apart @ apart / 4
        rooms = np.concatenate([nearer, high - middle, middle - low])
        start = (rooms[slopes < 0] / slopes[slopes < 0]).max(initial=-np.inf)
        stop = (rooms[slopes > 0] / slopes[slopes > 0]).min(initial=np.inf)
        if along.any() and start < stop and (rooms[slopes == 0] >= 0).all():
            yield int(first), middle + np.linspace(start, stop, 2)[:, None] * along
