"""Simulated data. A generator's fields are its settings."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.settings import Settings, setting
from engine.table import Column, Table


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
