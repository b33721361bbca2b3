"""Groups that k-means can find: cut the data into k pieces, and look for valleys between them.

The thresholds were tuned together on simulated data: see docs/verdict.md.
"""

from dataclasses import dataclass

import numpy as np

from engine.analysis.verdict.mixture import fit_even_spread, fit_mixture, unlikeness
from engine.analysis.verdict.space import Whitened
from engine.analysis.verdict.splits import SMALLEST_GROUP, mixtures_by_k
from engine.analysis.verdict.valley import BEYOND_DOUBT, DEEP, shallowest_valley
from engine.data.arrays import Floats, Ints
from engine.methods.base import OUTLIER
from engine.progress import Progress

# A split that only ties with its rival needs this z. Each unit of lead takes a little off.
_Z_AT_A_TIE, _Z_PER_LEAD = 1.5, 0.1
# The pieces of a skewed, curved or wide cloud lead too, but they differ in shape or leave strays.
# Whatever their lead, they need this z.
_Z_IF_UNLIKE = 1.25
_MOST_UNLIKENESS = 3.5
# A small group beside a large one makes only a shoulder, so a few alike groups need no valley.
# Many do, since the short pieces of an arc are alike.
_FEW = 3
_Z_IF_FEW, _Z_IF_MANY = -0.5, 0.15
# A split with less than this share of the best gain describes the data badly, as two halves
# describe a ring. It counts only if its valley is deep and nearly empty.
_FAIR_SHARE = 0.4
_NEARLY_EMPTY = 0.3
_NOTABLE_GAIN = 10
# Leaving out more of the rows than this would dig the valleys.
_MOST_STRAYS = 0.1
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
    overlapping: bool = False
    """Whether some two have no valley to speak of, so that the fit alone tells them apart."""

    @property
    def k(self) -> int:
        return _count(self.labels)


def find_round_groups(space: Whitened, progress: Progress) -> Groups | None:
    """Take the splits in order of k. Each must beat its rival: the last that passed, or no groups.

    The further its fit leads the rival's, the shallower its valleys may be.
    """
    single = fit_mixture(space.points, np.zeros(len(space.points), dtype=int)).fit
    mixtures = mixtures_by_k(space.points, progress)
    best_gain = max(mixture.fit for mixture in mixtures) - single
    found, rival = None, max(single, fit_even_spread(space.points))
    for mixture in mixtures:
        progress("looking for valleys", 1)
        gain, lead = mixture.fit - single, mixture.fit - rival
        labels = without_strays(mixture.labels)
        if labels is None or (labels == OUTLIER).mean() > _MOST_STRAYS or (found and lead <= 0):
            continue
        needed, highest_floor = _needed_z(labels, lead), np.inf
        if space.twin is not None:
            needed, highest_floor = _AGAINST_TWIN
        if best_gain > _NOTABLE_GAIN and gain < _FAIR_SHARE * best_gain:
            needed, highest_floor = max(needed, DEEP), _NEARLY_EMPTY
        valley = shallowest_valley(space, labels, give_up_at=needed)
        if valley.z <= needed or valley.floor >= highest_floor:
            continue
        if valley.z > _Z_IF_UNLIKE or _are_alike(space.points, labels):
            clear = valley.z > (DEEP if gain > 0 else BEYOND_DOUBT)
            found = Groups(labels, clear, gain == best_gain, valley.depth == "none")
            rival = mixture.fit
    return found


def without_strays(labels: Ints) -> Ints | None:
    """The labels, with -1 for groups that are too small to count; None unless two are left."""
    large = np.flatnonzero(np.bincount(labels[labels >= 0]) >= SMALLEST_GROUP)
    return np.where(np.isin(labels, large), labels, OUTLIER) if len(large) > 1 else None


def _needed_z(labels: Ints, lead: float) -> float:
    least = _Z_IF_FEW if _count(labels) <= _FEW else _Z_IF_MANY
    return min(max(least, _Z_AT_A_TIE - _Z_PER_LEAD * lead), BEYOND_DOUBT)


def _are_alike(points: Floats, labels: Ints) -> bool:
    return OUTLIER not in labels and unlikeness(points, labels) <= _MOST_UNLIKENESS


def _count(labels: Ints) -> int:
    return len(np.unique(labels[labels >= 0]))
