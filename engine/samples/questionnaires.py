"""Simulated staff questionnaires: five scores in [-1, 1], each the mean of six answers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.data.arrays import Floats
from engine.data.table import Column
from engine.samples.generators import Generator, class_column, number_columns

CATEGORIES = (
    "personal benefit",
    "importance of work",
    "received feedback",
    "available resources",
    "development possibilities",
)
_RESPONDENTS = 300
_ANSWERS_PER_SCORE = 6
_ANSWER_NOISE = 0.35
_TYPES = {
    "thriving": (0.5, 0.6, 0.5, 0.45, 0.6),
    "overstretched": (-0.1, 0.65, -0.1, -0.6, 0.1),
    "detached": (-0.3, -0.4, -0.45, 0.3, -0.5),
}


def _scores(opinions: Floats, rng: np.random.Generator) -> list[Column]:
    """Each opinion is asked about six times, on a scale of five steps."""
    felt = rng.normal(opinions[:, :, None], _ANSWER_NOISE, (*opinions.shape, _ANSWERS_PER_SCORE))
    answers = np.clip(np.round(felt * 2) / 2, -1, 1)
    return number_columns(answers.mean(axis=2).round(3) + 0.0, CATEGORIES)


@dataclass(frozen=True)
class RespondentTypes(Generator):
    def columns(self, rng: np.random.Generator) -> list[Column]:
        codes = rng.choice(len(_TYPES), _RESPONDENTS, p=(0.45, 0.3, 0.25))
        opinions = rng.normal(np.array(list(_TYPES.values()))[codes], 0.17)
        return [*_scores(opinions, rng), class_column(codes, list(_TYPES))]


@dataclass(frozen=True)
class Continuum(Generator):
    """Everyone lies somewhere between content and discontent, on all five scores at once."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        contentment = rng.normal(0.1, 0.35, (_RESPONDENTS, 1))
        return _scores(rng.normal(contentment, 0.15, (_RESPONDENTS, len(CATEGORIES))), rng)
