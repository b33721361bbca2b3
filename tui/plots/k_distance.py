"""The k-distance plot: which eps makes how many points core points."""

from dataclasses import dataclass

import numpy as np
from rich.text import Text

from engine import Dataset, Method
from engine.methods.dbscan import DBSCAN, DensityResult
from engine.wording import number, percent
from tui.explorer.playback import Frame
from tui.plots.axes import Axes, limits_around
from tui.plots.picture import Picture
from tui.plots.plot import Plot

# Far outliers would flatten the bend, which is what the plot is read for.
_HIGHEST_IN_EPS = 4


@dataclass(eq=False)
class KDistance(Plot):
    name = "k-distance"

    @classmethod
    def suits(cls, data: Dataset, method: Method) -> bool:
        return isinstance(method, DBSCAN)

    def caption(self, frame: Frame) -> Text:
        if not isinstance(frame.result, DensityResult):
            return Text()
        return Text(f"under eps: {percent(frame.result.core.mean(), 0)} core points")

    def draw(self, frame: Frame) -> Picture:
        result = frame.result
        if not (isinstance(result, DensityResult) and isinstance(result.method, DBSCAN)):
            return Picture.blank(self.width, self.height)
        eps, look, distances = result.method.eps or 0.0, self.look, result.k_distances
        if not len(distances):
            return Picture.blank(self.width, self.height)
        shares = np.linspace(0, 1, self.width)
        heights = distances[np.rint(shares * (len(distances) - 1)).astype(int)]
        known = heights[np.isfinite(heights)]
        usual = float(np.median(known)) if len(known) else eps
        top = max(eps, min(known.max(initial=0), _HIGHEST_IN_EPS * max(eps, usual)))
        ticks = [(0.0, "0"), (0.5, "points, sorted"), (1.0, "all")]
        axes = Axes(self.width, self.height, look, (0, 1), limits_around(np.array([0, top])), ticks)
        picture, window = axes.picture()
        row, _ = axes.cell_at(0, eps)
        window.write(row, 0, "╌" * window.width, look.muted)
        axes.draw_lines(window, [(shares, heights)], [look.accent])
        window.write(row, 1, f" eps {number(eps)} ", look.alert)
        return picture
