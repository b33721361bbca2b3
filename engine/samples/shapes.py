"""Simulated shapes, each of which one method finds and its nearest rival does not."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from engine.data.arrays import Floats
from engine.data.table import Column
from engine.samples.generators import Generator, class_column, number_columns


def _columns(groups: dict[str, Floats]) -> list[Column]:
    codes = np.repeat(np.arange(len(groups)), [len(points) for points in groups.values()])
    return [*number_columns(np.vstack(list(groups.values()))), class_column(codes, list(groups))]


@dataclass(frozen=True)
class Densities(Generator):
    """Two tight groups that lie closer to each other than the points of a third. No eps suits."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        angles, radii = rng.uniform(0, 2 * np.pi, 100), 3 * np.sqrt(rng.random(100))
        wide = np.column_stack([7 + radii * np.cos(angles), radii * np.sin(angles)])
        upper, lower = (rng.normal((0, y), 0.11, (200, 2)) for y in (0.45, -0.45))
        return _columns({"upper": upper, "lower": lower, "wide": wide})


@dataclass(frozen=True)
class Stripes(Generator):
    """Three long bands with stray points, on which single linkage spends its clusters."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        def band(y: float) -> Floats:
            points = np.column_stack([rng.uniform(0, 10, 200), rng.normal(y, 0.15, 200)])
            points[:2, 0] = rng.uniform(-3, -1.5), rng.uniform(11.5, 13)
            return points

        return _columns({"low": band(0), "middle": band(1.6), "high": band(3.2)})


@dataclass(frozen=True)
class Spirals(Generator):
    """Two arms that wind around each other."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        turns = np.pi * np.sqrt(np.linspace(0.3, 7, 300))
        arm = np.column_stack([turns * np.cos(turns), turns * np.sin(turns)])
        return _columns({"one arm": rng.normal(arm, 0.3), "other arm": rng.normal(-arm, 0.3)})
