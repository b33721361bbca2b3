"""One run of expectation-maximisation (EM), from one start."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Self

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.methods.mixture.expectation import expect, shared_out
from engine.methods.mixture.maximisation import has_collapsed, maximise
from engine.methods.mixture.model import TILTED, MixtureModel
from engine.methods.mixture.observations import Observations

Tick = Callable[[], None] | None
"""Called often. Raising from it cancels the work."""

# The first rounds are all remembered for playback; later ones ever more thinly.
_THINNING = 1.25


class MixtureFit:
    """A mixture on its way up. `climb` carries on from wherever it stopped."""

    def __init__(self, data: Observations, model: MixtureModel, tick: Tick = None) -> None:
        self.data, self.model, self._tick = data, model, tick
        self.log_likelihood, self._sums = expect(data, model, tick)
        self.rounds, self.gain = 0, math.inf
        self.trail = {0: model}
        """Earlier models, by round."""

    @classmethod
    def from_labels(cls, data: Observations, shape: str, labels: Ints, tick: Tick = None) -> Self:
        k, columns = int(labels.max()) + 1, len(data.numeric)
        # Gaps are at first guessed from the whole column.
        variances = np.maximum(np.square(data.numbers).mean(axis=1), data.floors)
        spread = np.diag(variances) if shape in TILTED else variances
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
            np.ones((k, data.all_levels)),
        )
        return cls(data, maximise(data, shape, expect(data, blank, tick, labels)[1]), tick)

    def climb(self, tolerance: float, most_rounds: int) -> Self:
        """Go on until a round gains less than `tolerance` for each row."""
        while self.rounds < most_rounds and abs(self.gain) > tolerance * len(self.data):
            self.__dict__.pop("memberships", None)
            before = self.log_likelihood
            self.model = maximise(self.data, self.model.shape, self._sums)
            self.log_likelihood, self._sums = expect(self.data, self.model, self._tick)
            self.rounds, self.gain = self.rounds + 1, self.log_likelihood - before
            if self.rounds >= _THINNING * next(reversed(self.trail)):
                self.trail[self.rounds] = self.model
        return self

    @property
    def bic(self) -> float:
        """Lower is better."""
        return self.model.parameters * math.log(len(self.data)) - 2 * self.log_likelihood

    @cached_property
    def memberships(self) -> Floats:
        """(n, k)"""
        return shared_out(self.data, self.model, self._tick)[1]

    @property
    def labels(self) -> Ints:
        """(n,) each row's likeliest cluster. A cluster may be no row's likeliest."""
        return self.memberships.argmax(axis=1)

    @property
    def collapsed(self) -> bool:
        """Whether a cluster sits on a repeated value, held up by the least variance alone."""
        return has_collapsed(self.data, self.model.shape, self._sums)
