"""The plots that can stand beside the scatter."""

from engine import Dataset, Method
from tui.plots.condensed import CondensedPlot
from tui.plots.curve import Descent
from tui.plots.dendrogram import Dendrogram, DistanceMap
from tui.plots.embedding import NewSpace
from tui.plots.images import CenterImages, ExampleImages
from tui.plots.k_distance import KDistance
from tui.plots.letters import Letters
from tui.plots.plot import Plot
from tui.plots.profile import ProfilePlot

# The most particular first: the first that suits is the one shown.
_COMPANIONS: list[type[Plot]] = [
    KDistance,
    CondensedPlot,
    NewSpace,
    Dendrogram,
    DistanceMap,
    Letters,
    CenterImages,
    ExampleImages,
    ProfilePlot,
    Descent,
]


def companions(data: Dataset, method: Method) -> list[type[Plot]]:
    return [plot for plot in _COMPANIONS if plot.suits(data, method)]
