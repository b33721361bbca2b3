"""The rows and columns that the verdict is about, and random resamples of them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.data.arrays import Floats, Ints, safe_unit, sample_rows
from engine.data.dataset import Dataset, as_dataset
from engine.data.projection import Projection, principal_components
from engine.methods.any_distance import sample_of, sampled_rows
from engine.methods.leiden.communities import COMPONENTS
from engine.selection import thresholds as limit
from engine.stats import jitter, scale_step
from engine.wording import count


class Resample(NamedTuple):
    places: Ints
    """(m,) its rows among the sample's."""
    rows: Ints
    """(m,) the same among the judged data's."""
    values: Floats
    """(m, c) jittered."""
    components: Floats
    """(m, at most COMPONENTS) the same, centred; of many columns, the principal components."""
    points: Floats
    """(m, at most MOST_DIMENSIONS) the first of those: what mixtures and dips are found in."""
    seed: int


@dataclass(frozen=True, eq=False)
class Sample:
    """Its rows and columns are in an order that does not depend on the order of the file."""

    judged: Dataset
    """The data itself, unless it is large."""
    judged_rows: Ints
    """(m,) where its rows are in the data."""
    rows: Ints
    """(m,) all rows of `judged`."""
    columns: Ints
    """(c,) columns of `judged`. None is constant. A category has one for each of its levels."""
    values: Floats
    """(m, c) from 0, in any unit."""
    notes: tuple[str, ...]

    @classmethod
    def of(cls, data: Dataset, size: int) -> "Sample":
        judged = sample_of(data, size)
        rows, columns = judged.order
        columns = columns[sample_rows(len(columns), limit.MOST_COLUMNS)]
        sizes = (len(rows), len(data), "row"), (len(columns), len(data.columns), "column")
        notes = [
            f"The groups were judged on a seeded sample of {taken:,} of the {count(total, noun)}."
            for taken, total, noun in sizes
            if taken < total
        ]
        values = judged.values[np.ix_(rows, columns)]
        if data.levels:
            values, columns = _one_hot(values, columns, data)
        values = values / safe_unit(values)
        values -= values.min(axis=0)
        varies = values.any(axis=0)
        columns, values = columns[varies], values[:, varies]
        return cls(judged, sampled_rows(data, size), rows, columns, values, (*notes,))

    @cached_property
    def is_categorical(self) -> bool:
        """Whether categories and yes/no answers hold most of the variance."""
        two_valued = ((self.values == 0) | (self.values == self.values.max(axis=0))).all(axis=0)
        variances = self.values.var(axis=0)
        has_many = len(set(self.columns.tolist())) > limit.FEW_COLUMNS
        return has_many and bool(2 * variances[two_valued].sum() > variances.sum())

    @cached_property
    def whole(self) -> Resample:
        """All its rows."""
        return self.resample(0, 1)

    def resample(self, seed: int, share: float) -> Resample:
        """A random share of the rows, with fresh jitter."""
        places = sample_rows(len(self.rows), math.ceil(share * len(self.rows)), seed)
        values = self._jittered(places, seed)
        components = self._projected(values)
        points = np.ascontiguousarray(components[:, : self._dimensions])
        return Resample(places, self.rows[places], values, components, points, seed)

    def _jittered(self, places: Ints | slice, seed: int = 0) -> Floats:
        """(rows, c) with the rounding of each column undone, and imputed values spread out."""
        rng, values = np.random.default_rng(seed), self.values[places]
        # For categories it is the null model that keeps false groups out, so once will do.
        for _ in range(1 if self.is_categorical else limit.JITTERS):
            values = jitter(values, self._steps[places], rng)
        if self.judged.imputed is not None:
            imputed = self.judged.imputed[np.ix_(self.rows[places], self.columns)]
            noise = rng.normal(0, limit.IMPUTED_SPREAD * values.std(axis=0), values.shape)
            values = values + imputed * noise
        return values

    def _projected(self, values: Floats) -> Floats:
        if len(self.columns) <= self._dimensions:
            return values - values.mean(axis=0)
        return self._projection.apply(values)

    @property
    def _dimensions(self) -> int:
        return min(limit.MOST_DIMENSIONS, max(2, len(self.rows) // limit.ROWS_PER_DIMENSION))

    @cached_property
    def _steps(self) -> Floats:
        """(m, c) how far apart the values are that each could have been rounded to."""
        steps = np.tile([scale_step(column) for column in self.values.T], (len(self.rows), 1))
        # Logs move the lowest counts furthest apart.
        for place in np.flatnonzero(np.isin(self.columns, [*self.judged.scaling.logs])):
            levels, which = np.unique(self.values[:, place], return_inverse=True)
            steps[:, place] = np.gradient(levels)[which]
        return steps

    @cached_property
    def _projection(self) -> Projection:
        return principal_components(self._jittered(slice(None)), COMPONENTS)


def sample_for(data: Dataset) -> Sample:
    """The rows on which the verdict and the choice of method rest."""
    size = max(limit.ROWS, min(limit.MOST_ROWS, 2 * limit.MOST_ROWS // len(data.columns)))
    return data.cache.get("verdict's sample", lambda: Sample.of(data, size))


def coordinates_of(matrix: Dataset) -> Dataset:
    """Points with about the distances of a matrix: classical scaling (Torgerson, 1952)."""

    def scaled() -> Dataset:
        distances = sample_of(matrix, limit.MOST_COLUMNS).values
        squares = (distances / (distances.max() or 1)) ** 2
        squares -= squares.mean(axis=0)
        variances, axes = np.linalg.eigh(squares.mean(axis=1, keepdims=True) - squares)
        points = (axes * np.sqrt(np.maximum(variances, 0)))[:, -limit.MOST_DIMENSIONS :]
        return as_dataset(points[:, points.std(axis=0) >= 1e-3 * points[:, -1].std()])

    return matrix.cache.get("coordinates", scaled)


def _one_hot(values: Floats, columns: Ints, data: Dataset) -> tuple[Floats, Ints]:
    """Different levels lie 1 apart, and a number varies as much as an even yes/no column does."""
    parts = []
    for column, place in zip(values.T, columns.tolist(), strict=True):
        if place not in data.levels:
            column = column / safe_unit(column)
            parts.append(column[:, None] / (2 * column.std() or 1))
            continue
        levels = column[np.sort(np.unique(column, return_index=True)[1])]
        flags = column[:, None] == levels
        parts.append(flags / 2**0.5 if len(levels) > 2 else 1.0 * flags[:, :1])
    return np.hstack(parts), columns.repeat([part.shape[1] for part in parts])
