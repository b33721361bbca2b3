"""Groups that k-means can find: cut the data into k pieces, and look for valleys between them."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.verdict.mixture import Mixture, fit_mixture
from engine.analysis.verdict.space import Space
from engine.analysis.verdict.valley import shallowest_valley
from engine.arrays import Ints
from engine.methods import cluster
from engine.methods.base import OUTLIER
from engine.methods.kmeans import KMeans
from engine.progress import Progress

SMALLEST_GROUP = 5
_ALWAYS_TRIED = 10


@dataclass(frozen=True, eq=False)
class Groups:
    labels: Ints
    """(n,) -1 for a stray."""
    clear: bool

    @property
    def k(self) -> int:
        return len(np.unique(self.labels[self.labels >= 0]))


def find_round_groups(space: Space, progress: Progress) -> Groups | None:
    points = space.points
    single = fit_mixture(points, np.zeros(len(points), dtype=int))
    mixtures: list[Mixture] = []
    for k in range(2, _ALWAYS_TRIED + 1):
        progress("looking for groups", k / _ALWAYS_TRIED)
        mixtures.append(fit_mixture(points, cluster(points, KMeans(k, restarts=3)).labels))
    for mixture in sorted(mixtures, key=lambda m: -m.fit):
        labels = mixture.labels
        labels = np.where(np.bincount(labels)[labels] < SMALLEST_GROUP, OUTLIER, labels)
        if Groups(labels, False).k > 1:
            z = shallowest_valley(space, labels).z
            if z > 2 or (z > 1 and mixture.fit > single.fit):
                return Groups(labels, z > 2)
    return None
