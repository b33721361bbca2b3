"""Simulated populations that show what a mixture and k-medoids are for."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.data.table import Column
from engine.samples.generators import Generator, class_column, number_columns


@dataclass(frozen=True)
class Ovals(Generator):
    """Two long clouds side by side, which k-means cuts across, and a round one that overlaps."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        points = np.vstack(
            [
                rng.normal(size=(200, 2)) @ [[2.3, 1.1], [-0.2, 0.4]] + (0, 0),
                rng.normal(size=(200, 2)) @ [[2.2, 0.3], [-0.05, 0.35]] + (1.5, -2),
                rng.normal((-2.2, 1.6), 0.65, (100, 2)),
            ]
        )
        codes = np.repeat(np.arange(3), [200, 200, 100])
        return [*number_columns(points), class_column(codes, ["steep", "flat", "round"])]


@dataclass(frozen=True)
class Commuters(Generator):
    """Three kinds of commuter, in numbers and categories. A bus and a car have no mean."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        codes = rng.choice(3, 300, p=[0.3, 0.4, 0.3])

        def amounts(name: str, usual: list[float], spread: float) -> Column:
            return Column(name, np.rint(np.take(usual, codes) * rng.lognormal(0, spread, 300)))

        def answers(name: str, usual: list[str], rare: list[str]) -> Column:
            any_answer = rng.choice(usual + rare, len(codes))
            given = np.where(rng.random(len(codes)) < 0.75, np.take(usual, codes), any_answer)
            return Column(name, np.full(len(codes), np.nan), given.tolist())

        return [
            amounts("age", [24, 44, 36], 0.15),
            amounts("minutes", [18, 30, 55], 0.22),
            answers("goes by", ["bicycle", "car", "train"], ["bus"]),
            answers("lives in", ["shared flat", "house", "flat"], []),
            answers("lunch", ["canteen", "packed", "cafe"], ["skipped"]),
            class_column(codes, ["student", "driver", "rail rider"]),
        ]
