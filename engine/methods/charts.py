"""The numbers behind a plot that shows a method's own idea. Any method may bring any of them."""

from dataclasses import dataclass

from engine.data.arrays import Floats, Ints


class Chart:
    """A plot or a figure asks a result for a kind of chart, never for a kind of method."""


@dataclass(frozen=True, eq=False)
class MergeTree(Chart):
    merges: Floats
    """(n - 1, 4) in SciPy's linkage format."""
    order: Ints
    """(n,) the rows as the tree's leaves, from left to right."""
    cut: float
    """A height at which to draw the cut."""


@dataclass(frozen=True, eq=False)
class KDistances(Chart):
    distances: Floats
    """Ascending: the smallest eps at which each row is a core point. A seeded sample of them on
    large data; empty if there are fewer rows than `min_samples`."""
    eps: float
    core_share: float
