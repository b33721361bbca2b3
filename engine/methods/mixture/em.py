"""One run of expectation-maximisation (EM), from one start."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Self

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.methods.mixture.expectation import Sums, expect, shared_out
from engine.methods.mixture.maximisation import has_collapsed, maximise
from engine.methods.mixture.model import TILTED, MixtureModel
from engine.methods.mixture.observations import Observations

Tick = Callable[[], None] | None
"""Called often. Raising from it cancels the work."""

# The first rounds are all remembered for playback; later ones ever more thinly, up to 8 MB.
_THINNING = 1.25
_MOST_REMEMBERED = 1_000_000
# Leaps begin once the clusters have found their places. Their length is in rounds, about.
_PLAIN_ROUNDS = 10
_SHORTEST_LEAP, _FIRST_LEAP = 1.5, 4.0


class MixtureFit:
    """A mixture on its way up. `climb` carries on from wherever it stopped."""

    def __init__(self, data: Observations, model: MixtureModel, tick: Tick = None) -> None:
        self.data, self.model, self._tick = data, model, tick
        self.log_likelihood, self._sums = expect(data, model, tick)
        self.rounds, self.gain, self._longest_leap = 0, math.inf, _FIRST_LEAP
        self.trail = {0: model}
        """Earlier models, by round."""

    @classmethod
    def from_labels(cls, data: Observations, shape: str, labels: Ints, tick: Tick = None) -> Self:
        k, columns = int(labels.max()) + 1, len(data.numeric)
        # Gaps are at first guessed from the whole column.
        spread = np.diag(data.variances) if shape in TILTED else data.variances
        blank = MixtureModel(
            shape,
            np.ones(k),
            data.numeric,
            data.origin,
            data.unit,
            np.zeros((k, columns)),
            spread[None].repeat(1 if shape == "shared" else k, axis=0),
            data.categorical,
            data.level_counts,
            data.level_values,
            np.ones((k, data.all_levels)),
        )
        return cls(data, maximise(data, shape, expect(data, blank, tick, labels)[1]), tick)

    def climb(self, tolerance: float, most_rounds: int) -> Self:
        """Go on until a round gains less than `tolerance` for each row."""
        path: list[Sums] = []
        while self.rounds < most_rounds and abs(self.gain) > tolerance * len(self.data):
            path = [*path[-2:], self._sums]
            if len(path) == 3 and self.rounds >= _PLAIN_ROUNDS:
                self._leap(*path)
                path = [self._sums]
            self.round()
        return self

    def round(self) -> None:
        for outdated in ("memberships", "labels", "flaws"):
            self.__dict__.pop(outdated, None)
        before = self.log_likelihood
        self.model = maximise(self.data, self.model.shape, self._sums)
        self.log_likelihood, self._sums = expect(self.data, self.model, self._tick)
        self.rounds, self.gain = self.rounds + 1, self.log_likelihood - before
        is_due = self.rounds >= _THINNING * next(reversed(self.trail))
        if is_due and len(self.trail) * self.model.covariances.size < _MOST_REMEMBERED:
            self.trail[self.rounds] = self.model

    def _leap(self, *path: Sums) -> None:
        """Follow the last two rounds' curve further (SQUAREM, by Varadhan and Roland, 2008)."""
        first = [b - a for a, b, _ in zip(*path, strict=True)]
        bend = [c - 2 * b + a for a, b, c in zip(*path, strict=True)]
        length = min(self._size(first) / max(self._size(bend), 1e-300), self._longest_leap)
        while length > _SHORTEST_LEAP:
            parts = zip(path[0], first, bend, strict=True)
            sums = Sums(*(a + 2 * length * step + length**2 * turn for a, step, turn in parts))
            if sums.sizes.min() > 0:
                break
            length /= 2
        else:
            return
        sums = sums._replace(levels=np.maximum(sums.levels, path[-1].levels / 4))
        model = maximise(self.data, self.model.shape, sums)
        log_likelihood, sums = expect(self.data, model, self._tick)
        if log_likelihood > self.log_likelihood:
            self.model, self.log_likelihood, self._sums = model, log_likelihood, sums
            self._longest_leap = max(self._longest_leap, 2 * length)
        else:
            self._longest_leap = max(length / 2, _FIRST_LEAP)

    def _size(self, change: list[Floats]) -> float:
        """Of a change in the sums, whatever the columns' units."""
        sizes, levels, numbers, _ = change
        squares = np.vdot(sizes, sizes) + np.vdot(levels, levels)
        return math.sqrt(squares + np.vdot(numbers, numbers / self.data.variances))

    @property
    def bic(self) -> float:
        """Lower is better."""
        return self.model.parameters * math.log(len(self.data)) - 2 * self.log_likelihood

    @cached_property
    def memberships(self) -> Floats:
        """(n, k)"""
        return shared_out(self.data, self.model, self._tick)[1]

    @cached_property
    def labels(self) -> Ints:
        """(n,) each row's likeliest cluster. A cluster may be no row's likeliest."""
        return self.memberships.argmax(axis=1)

    @cached_property
    def flaws(self) -> tuple[int, bool]:
        """How many clusters are no row's likeliest, and whether one has collapsed."""
        sizes = np.bincount(self.labels, minlength=len(self.model.weights))
        return int((sizes == 0).sum()), self.collapsed

    @property
    def collapsed(self) -> bool:
        """Whether a cluster sits on a repeated value, held up by the least variance alone."""
        return has_collapsed(self.data, self.model.shape, self._sums)
