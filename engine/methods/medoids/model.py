"""What k-medoids found, and the nearest medoid of any row."""

from dataclasses import dataclass

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.dataset import Dataset
from engine.data.distances import BLOCK_CELLS, between, blocks, make_space
from engine.data.rows import row_names
from engine.errors import DataError
from engine.methods.base import Result
from engine.methods.overlays import Segments
from engine.methods.reasons import Reason
from engine.wording import number


@dataclass(frozen=True, eq=False)
class MedoidModel:
    metric: str
    centers: Floats
    """(k, d) the medoids' values."""
    categorical: Ints
    """Which columns hold the codes of levels."""
    ends: Floats
    """(2, d) each column's least and greatest value, whose range Gower's distance divides by."""


def nearest_medoids(model: MedoidModel, values: Floats) -> Ints:
    """(n, d) finite rows -> (n,) labels. A tie goes to the lowest number."""
    if model.metric == "precomputed":
        raise DataError("New rows cannot be measured against a matrix of distances.")
    rows = np.vstack([values, model.centers])
    space = make_space(rows, model.metric, model.categorical.tolist(), model.ends)
    medoids, labels = space.points[len(values) :], np.empty(len(values), dtype=np.intp)
    for block in blocks(len(values), BLOCK_CELLS // len(medoids)):
        labels[block] = space.between(medoids, space.points[block]).argmin(axis=0)
    return labels


@dataclass(frozen=True, eq=False, kw_only=True)
class MedoidResult(Result):
    model: MedoidModel
    medoids: Ints
    """(k,) each cluster's central row, counted from 0 among the rows clustered."""

    def explain(self, data: Dataset, row: int) -> Reason:
        distances = between(data, self.metric, self.medoids, [row])[:, 0]
        nearest = distances.argsort(kind="stable")[:2]
        own, *others = nearest.tolist()
        name = row_names(data, self.medoids[[own]])[0][:30]
        sentence = f"Medoid {own}, {name}, is the nearest, {number(distances[own], 3)} away."
        if row == self.medoids[own]:
            sentence = f"It is the medoid of cluster {own}: its most central row."
        for other in others:
            if distances[other] == distances[own]:
                sentence += f" Medoid {other} is as near; a tie goes to the lower number."
            else:
                sentence += f" Medoid {other} comes second, at {number(distances[other], 3)}."
        starts = data.values[[row] * len(nearest)]
        lines = Segments("to the medoids", starts, self.centers[nearest], labels=nearest)
        return Reason(sentence, others[0] if others else None, (lines,))
