"""What k-medoids found."""

from dataclasses import dataclass

from engine.data.arrays import Ints
from engine.data.dataset import Dataset
from engine.data.distances import between
from engine.data.rows import row_names
from engine.methods.base import Result
from engine.methods.overlays import Segments
from engine.methods.reasons import Reason
from engine.methods.rules import Nearest
from engine.wording import number


@dataclass(frozen=True, eq=False, kw_only=True)
class MedoidResult(Result):
    medoids: Ints
    """(k,) each cluster's central row, counted from 0 among the rows clustered."""

    @property
    def central_rows(self) -> Ints:
        return self.medoids

    def rule(self, data: Dataset) -> Nearest:
        return Nearest.center(data, self.centers, self.metric, "medoid", rows=True)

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
