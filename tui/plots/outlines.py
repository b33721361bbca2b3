"""An overlay's shapes as lines on two axes, for terminal plots and figures alike."""

from collections.abc import Iterator

import numpy as np

from engine.data.arrays import Floats, squared_lengths
from engine.methods.base import UNASSIGNED
from engine.methods.overlays import Circles, Ellipses, Overlay, Regions, Segments
from tui.plots.scene import Scene, View

Outline = tuple[int, Floats, Floats]
"""A cluster's label, or UNASSIGNED, with the x and y of a line's points."""

_TURN = np.linspace(0, 2 * np.pi, 49)
_UNIT_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
# More borders than these centres have would hide the points.
_MOST_REGIONS = 40


def outlines(overlay: Overlay, scene: Scene, view: View) -> Iterator[Outline]:
    """There are none for marks, nor for shapes that this view would show wrongly."""
    for index, line in _lines(overlay, scene, view):
        label = UNASSIGNED if overlay.labels is None else int(overlay.labels[index])
        yield label, scene.along(view.x, line), scene.along(view.y, line)


def _lines(overlay: Overlay, scene: Scene, view: View) -> Iterator[tuple[int, Floats]]:
    """Each shape's index, with (m, d) points of a line in the space clustered."""
    plane = np.array([scene.direction(view.x), scene.direction(view.y)])
    if isinstance(overlay, Segments):
        yield from enumerate(np.stack([overlay.starts, overlay.ends], axis=1))
    elif isinstance(overlay, Circles):
        for index, center in enumerate(overlay.centers):
            yield index, _shadow(center, np.ones(len(center)), overlay.radius, plane)
    elif isinstance(overlay, Ellipses):
        for index, center in enumerate(overlay.centers):
            yield index, _shadow(center, overlay.covariances[index], overlay.deviations, plane)
    elif (
        isinstance(overlay, Regions)
        and plane.shape == (2, 2)
        and len(overlay.centers) <= _MOST_REGIONS
    ):
        # In more columns a border is no line: points on either side would lie across it.
        yield from _borders(overlay.centers, *scene.bounds)


def _shadow(center: Floats, covariance: Floats, reach: float, plane: Floats) -> Floats:
    """The outline of an ellipsoid, as it is seen along the (2, d) directions of a plane."""
    seen = (plane * covariance if covariance.ndim == 1 else plane @ covariance) @ plane.T
    variances, axes = np.linalg.eigh(seen)
    offsets = reach * (_UNIT_CIRCLE * np.sqrt(np.maximum(variances, 0))) @ axes.T
    return center + offsets @ np.linalg.pinv(plane).T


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
