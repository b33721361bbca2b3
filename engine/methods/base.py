"""What every method is: settings that yield steps, the last of which holds the result."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Self

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.progress import Progress
from engine.settings import Settings

OUTLIER = -1
UNASSIGNED = -2
"""Every row's label before a restart's first step. No result holds it."""

MOST_CLUSTERS = 10_000


def _no_rows() -> Ints:
    return np.empty(0, dtype=np.int32)


@dataclass(frozen=True, eq=False)
class Restart:
    """How one start ended."""

    method: "Method"
    """Settings that run this restart alone, for a replay."""
    sum_of_squares: float
    iterations: int
    converged: bool


@dataclass(frozen=True, eq=False)
class Result:
    method: "Method"
    """The settings used, with the automatic ones filled in."""
    labels: Ints
    """(n,) clusters from 0; -1 for an outlier."""
    centers: Floats
    """(clusters, d) in the space clustered. The report has them in the file's units."""
    sum_of_squares: float | None
    converged: bool = True
    metric: str = "euclidean"
    restarts: tuple[Restart, ...] = ()
    renumbering: Ints | None = None
    """The final number of each cluster of the winning steps, if it differs."""
    notes: tuple[str, ...] = ()

    @property
    def clusters(self) -> int:
        return len(self.centers)


@dataclass(frozen=True, eq=False)
class Step:
    """One thing that a method did. It holds the labels that changed, never all of them."""

    kind: str
    sentence: str
    changed: Ints = field(default_factory=_no_rows)
    """(m,) the rows whose label this step set."""
    joined: Ints = field(default_factory=_no_rows)
    """(m,) their new labels."""
    centers: Floats | None = None
    sum_of_squares: float | None = None
    restart: int = 0
    best_restart: int = 0
    """The restart to beat so far. The steps of the other earlier ones can be forgotten."""
    result: Result | None = None
    """Set on the last step alone, whose kind is "done"."""

    def renumbered(self, numbers: Ints) -> Self:
        """The same step, with cluster i called `numbers[i]`."""
        centers = None if self.centers is None else self.centers[np.argsort(numbers)]
        return replace(self, joined=numbers.astype(self.joined.dtype)[self.joined], centers=centers)


@dataclass(frozen=True)
class Method(Settings, ABC):
    name: ClassVar[str]
    """As typed after --method."""
    title: ClassVar[str]
    main_setting: ClassVar[str]
    """The setting that + and - change, and that a sweep varies unless told otherwise."""

    @classmethod
    def suited_to(cls, data: Dataset, chosen: dict[str, Any]) -> dict[str, Any]:
        """Settings that suit this data better than the declared defaults. `chosen` wins."""
        return {}

    def resolved(self, data: Dataset) -> Self:
        """These settings with the automatic ones filled in; or a refusal of this data."""
        return self

    @property
    def idle_settings(self) -> tuple[str, ...]:
        """The settings that the others leave without effect."""
        return ()

    @property
    @abstractmethod
    def summary(self) -> str:
        """The method and its main settings in a few words, for a heading."""

    @abstractmethod
    def steps(self, data: Dataset, progress: Progress) -> Iterator[Step]:
        """Do the work, calling `progress` often enough that it can cancel at once."""


def numbers_by_first_row(labels: Ints, clusters: int) -> Ints:
    """(clusters,) new numbers in order of first appearance, so equal groups get equal labels."""
    first_row = np.full(clusters, len(labels))
    rows = np.flatnonzero(labels >= 0)[::-1]
    first_row[labels[rows]] = rows
    return np.argsort(np.argsort(first_row))
