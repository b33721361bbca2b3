"""Simulated data. A generator's fields are its settings."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.table import Column, Table
from engine.settings import Settings, setting


@dataclass(frozen=True)
class Generator(Settings, ABC):
    data_seed: int = setting(
        int, 0, "Data seed", "Another seed draws other data.", minimum=0, maximum=2**32 - 1
    )

    @abstractmethod
    def columns(self, rng: np.random.Generator) -> list[Column]: ...

    def table(self, name: str) -> Table:
        return Table(name, tuple(self.columns(np.random.default_rng(self.data_seed))))


def number_columns(values: Floats, names: Sequence[str] = ()) -> list[Column]:
    names = names or [f"x{index + 1}" for index in range(values.shape[1])]
    return [Column(name, column) for name, column in zip(names, values.T, strict=True)]


def class_column(codes: Ints, names: Sequence[str]) -> Column:
    return Column("class", np.full(len(codes), np.nan), [names[code] for code in codes])


@dataclass(frozen=True)
class Blobs(Generator):
    """Centres uniform in [0, 10]^d, with 100 to 300 normal points around each."""

    blobs: int = setting(int, 4, "Blobs", "How many centres to simulate.", minimum=1, maximum=100)
    dimensions: int = setting(
        int, 2, "Dimensions", "How many columns to simulate.", minimum=1, maximum=100
    )
    spread: float = setting(
        float, 0.8, "Spread", "Each blob's standard deviation.", positive=True, maximum=100
    )

    def columns(self, rng: np.random.Generator) -> list[Column]:
        centers = rng.uniform(0, 10, (self.blobs, self.dimensions))
        codes = np.repeat(np.arange(self.blobs), rng.integers(100, 301, self.blobs))
        points = rng.normal(centers[codes], self.spread)
        names = [f"blob {index + 1}" for index in range(self.blobs)]
        return [*number_columns(points), class_column(codes, names)]


@dataclass(frozen=True)
class _TwoCurves(Generator):
    points: int = setting(
        int, 600, "Points", "How many rows to simulate.", minimum=10, maximum=1_000_000
    )
    noise: float = setting(
        float, 0.05, "Noise", "How far points stray from their curve.", minimum=0, maximum=10
    )

    @abstractmethod
    def curves(self, along: Floats) -> dict[str, tuple[Floats, Floats]]:
        """Each curve's x and y at these fractions of its length."""

    def columns(self, rng: np.random.Generator) -> list[Column]:
        codes = np.arange(self.points) % 2
        curves = self.curves(np.linspace(0, 1, self.points))
        first, second = (np.column_stack(curve) for curve in curves.values())
        points = rng.normal(np.where(codes[:, None], second, first), self.noise)
        return [*number_columns(points), class_column(codes, list(curves))]


@dataclass(frozen=True)
class Moons(_TwoCurves):
    """Two half circles that reach into each other."""

    def curves(self, along: Floats) -> dict[str, tuple[Floats, Floats]]:
        x, y = np.cos(np.pi * along), np.sin(np.pi * along)
        return {"upper": (x, y), "lower": (1 - x, 0.5 - y)}


@dataclass(frozen=True)
class Rings(_TwoCurves):
    """One circle inside another."""

    def curves(self, along: Floats) -> dict[str, tuple[Floats, Floats]]:
        x, y = np.cos(2 * np.pi * along), np.sin(2 * np.pi * along)
        return {"outer": (x, y), "inner": (x / 2, y / 2)}


@dataclass(frozen=True)
class BindingSites(Generator):
    """Copies of two made-up DNA motifs, with some letters changed at random."""

    mutation: float = setting(
        float, 0.2, "Mutation", "The chance that a letter is drawn anew.", minimum=0, maximum=1
    )

    def columns(self, rng: np.random.Generator) -> list[Column]:
        motifs = np.array([list("TCACGTGA"), list("ACGGTAGC")])
        codes = rng.integers(2, size=600)
        letters = motifs[codes]
        mutated = rng.random(letters.shape) < self.mutation
        letters[mutated] = rng.choice(list("ACGT"), mutated.sum())
        sites = Column("site", np.full(len(codes), np.nan), ["".join(row) for row in letters])
        return [sites, class_column(codes, ["motif 1", "motif 2"])]
