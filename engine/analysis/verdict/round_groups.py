"""Groups that k-means can find: cut the data into k pieces, and look for valleys between them."""

from dataclasses import dataclass, replace

import numpy as np

from engine.analysis.verdict.mixture import Mixture, fit_even_spread, fit_mixture
from engine.analysis.verdict.space import Space
from engine.analysis.verdict.valley import (
    BEYOND_DOUBT,
    DEEP,
    FAINT,
    SHALLOW,
    Valley,
    shallowest_valley,
)
from engine.arrays import Floats, Ints, squared_lengths
from engine.methods import cluster
from engine.methods.base import OUTLIER, Result
from engine.methods.kmeans import KMeans
from engine.progress import Progress

SMALLEST_GROUP = 5
MOST_GROUPS = 40
ALWAYS_TRIED = 10
# Past ALWAYS_TRIED, k goes on rising until this many in a row have fitted no better.
_PATIENCE = 3
_STARTS, _ITERATIONS = 4, 8

# A split with less than this share of the best gain describes the data badly, as two halves
# describe a ring. It counts only if its valley is nearly empty.
_FAIR_SHARE = 0.4
_NEARLY_EMPTY = 0.3
_NOTABLE_GAIN = 10
# A group of ten rows cannot show a deep valley. The best split needs none if it gains this much.
_DECISIVE_GAIN = 15
# Leaving out more of the rows than this would dig the valleys.
_MOST_STRAYS = 0.1
# A ratio of variances that equal groups of a dozen rows seldom reach.
_LOOSE = 2.5
# Any mixture fits yes/no answers better than one normal cloud, and the twin is itself an estimate.
# So they need this z, and a floor below this.
_AGAINST_TWIN = 2.5, 0.6


@dataclass(frozen=True, eq=False)
class Groups:
    labels: Ints
    """(n,) -1 for a stray."""
    clear: bool
    best_fit: bool = False
    """Whether no other number of round groups fits the data better."""

    @property
    def k(self) -> int:
        return len(np.unique(self.labels[self.labels >= 0]))


def find_round_groups(space: Space, progress: Progress) -> Groups | None:
    """The best-fitting split that has a valley between all neighbours."""
    single = fit_mixture(space.points, np.zeros(len(space.points), dtype=int)).fit
    even_gain = fit_even_spread(space.points) - single
    mixtures = sorted(_mixtures(space.points, progress), key=lambda mixture: -mixture.fit)
    best_gain = mixtures[0].fit - single
    for mixture in mixtures:
        progress("looking for valleys", 1)
        sizes = np.bincount(mixture.labels)
        large = sizes >= SMALLEST_GROUP
        if large.sum() < 2 or sizes[~large].sum() > _MOST_STRAYS * sizes.sum():
            continue
        labels = np.where(large[mixture.labels], mixture.labels, OUTLIER)
        gain = mixture.fit - single
        highest_floor = 1.0
        if space.twin is not None:
            needed, highest_floor = _AGAINST_TWIN
        elif even_gain > max(gain, 0):
            needed = BEYOND_DOUBT
        elif mixture is mixtures[0] and gain > max(even_gain, 0) + _DECISIVE_GAIN:
            needed = FAINT
        else:
            needed = SHALLOW if gain > 0 else DEEP
        if best_gain > _NOTABLE_GAIN and gain < _FAIR_SHARE * best_gain:
            needed, highest_floor = max(needed, DEEP), _NEARLY_EMPTY
        valley = shallowest_valley(space, labels, give_up_at=needed)
        if _are_loose(space.points, labels, valley.pair):
            needed = max(needed, DEEP)
        if valley.z > needed and valley.floor < highest_floor:
            return Groups(labels, _is_clear(valley, gain), mixture is mixtures[0])
    return None


def _are_loose(points: Floats, labels: Ints, pair: tuple[int, int]) -> bool:
    """Whether both are far wider than the tightest group: then they may be halves of one.

    The mixture's groups are equally wide, so it gains by cutting a wide one, valley or not.
    """
    spreads = {
        group: points[labels == group].var(axis=0).sum() for group in set(labels) - {OUTLIER}
    }
    return min(spreads[group] for group in pair) > _LOOSE * min(spreads.values())


def _is_clear(valley: Valley, gain: float) -> bool:
    return valley.z > (DEEP if gain > 0 else BEYOND_DOUBT)


def _mixtures(points: Floats, progress: Progress) -> list[Mixture]:
    mixtures: list[Mixture] = []
    best_k, result = 2, None
    for k in range(2, min(MOST_GROUPS, len(points) // SMALLEST_GROUP) + 1):
        if k > max(ALWAYS_TRIED, best_k + _PATIENCE):
            break
        progress("looking for groups", k / max(ALWAYS_TRIED, k + _PATIENCE))
        # A rough result will do, since the mixture's own steps go on from it.
        rough = KMeans(k, restarts=_STARTS, refine=False, max_iter=_ITERATIONS)
        if result and k > ALWAYS_TRIED:
            rough = replace(rough, init=_one_more_center(points, result))
        result = cluster(points, rough)
        mixtures.append(fit_mixture(points, result.labels))
        if mixtures[-1].fit > mixtures[best_k - 2].fit:
            best_k = k
    return mixtures


def _one_more_center(points: Floats, result: Result) -> Floats:
    """The centres, with that of the worst cluster split in two along its length."""
    offsets = points - result.centers[result.labels]
    errors = np.bincount(result.labels, squared_lengths(offsets))
    members = offsets[result.labels == errors.argmax()]
    variances, directions = np.linalg.eigh(members.T @ members / len(members))
    half = directions[:, -1] * np.sqrt(variances[-1])
    centers = np.vstack([result.centers, result.centers[errors.argmax()] + half])
    centers[errors.argmax()] -= half
    return centers
