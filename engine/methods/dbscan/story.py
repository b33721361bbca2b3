"""DBSCAN's steps for a watcher: one point and its circle at first, and then faster."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.data.arrays import Flags, Floats, Ints
from engine.data.dataset import Dataset
from engine.data.distances import Space
from engine.methods.base import OUTLIER, Step
from engine.methods.overlays import Circles, Overlay, Rows
from engine.methods.reasons import Reason
from engine.wording import count, number

_SINGLE_STEPS = 3
_MOST_CANDIDATES = 500


@dataclass(frozen=True, eq=False)
class Story:
    data: Dataset
    space: Space
    eps: float
    min_samples: int
    labels: Ints
    core: Flags

    def retold(self, steps: list[Step]) -> Iterator[Step]:
        """`steps` are the plain ones, without the last."""
        joined = np.zeros(len(self.labels), dtype=bool)
        for step in steps:
            if step.kind == "start":
                yield from self._counting()
            elif step.kind == "core":
                yield replace(step, overlays=(*step.overlays, self._not_core))
            elif step.kind == "grow":
                if not joined.any():
                    yield from self._first_growth(self._central(step.changed), joined)
                    others = count(len(step.changed) - 1, "more cluster")
                    step = replace(step, sentence=f"Started {others}, each from one core point.")
                elif len(fresh := step.changed[~joined[step.changed]]):
                    sentence = step.sentence.replace(
                        count(len(step.changed), "core point"), count(len(fresh), "core point")
                    )
                    step = replace(step, sentence=sentence)
                if len(fresh := step.changed[~joined[step.changed]]):
                    joined[fresh] = True
                    shapes = (self._not_core,)
                    yield replace(step, changed=fresh, joined=self.labels[fresh], overlays=shapes)
            elif step.kind in ("border", "outliers") and len(step.changed):
                row = self._central(step.changed)
                yield replace(step, overlays=(*step.overlays, *self._circle(row, self._near(row))))
            else:
                yield step

    @cached_property
    def _not_core(self) -> Rows:
        """Marks on the core points, which are most, would drown the clusters that grow there."""
        return Rows("not core", np.flatnonzero(~self.core))

    def _counting(self) -> Iterator[Step]:
        """One point that is a core point, and one that is not."""
        for kind in (self.core, ~self.core):
            if kind.any():
                near = self._near(row := self._central(np.flatnonzero(kind)))
                verdict = "core" if self.core[row] else "not core"
                shapes = (*self._circle(row, near), Rows("near", near, "dot"))
                sentence = (
                    f"This point has {len(near):,} within eps = {number(self.eps)}, counting "
                    f"itself, and needs {self.min_samples:,}: {verdict}."
                )
                yield Step("start", sentence, overlays=shapes)

    def _first_growth(self, row: int, joined: Flags) -> Iterator[Step]:
        """The first cluster's first core points, each taking in its neighbours. Marks `joined`."""
        visited = np.zeros_like(joined)
        remoteness, sentence = self._distances(row), "A cluster starts at a core point, and takes"
        for _ in range(_SINGLE_STEPS):
            near, visited[row] = self._near(row), True
            fresh = near[self.core[near] & ~joined[near]]
            joined[fresh] = True
            taken = f"the {count(len(fresh), 'core point')} within eps"
            if visited.sum() > 1:
                taken = f"{count(len(fresh), 'more core point')} within its own eps"
            shapes = (*self._circle(row, near), self._not_core)
            yield Step("grow", f"{sentence} {taken}.", fresh, self.labels[fresh], overlays=shapes)
            if not len(members := np.flatnonzero(joined & ~visited)):
                return
            row, sentence = int(members[remoteness[members].argmax()]), "One of those takes in"

    def reason(self, row: int) -> Reason:
        distances, label = self._distances(row), self.labels[row]
        near = np.flatnonzero(distances <= self.space.reach(self.eps))

        def nearest(among: Flags) -> tuple[int, str]:
            other = int(np.flatnonzero(among)[distances[among].argmin()])
            return int(self.labels[other]), number(distances[other] * self.space.unit, 3)

        kind = "core" if self.core[row] else "an outlier" if label == OUTLIER else "border"
        sentence = f"It has {len(near):,} within eps and needs {self.min_samples:,}"
        if kind == "border":
            gap = nearest(self.core & (self.labels == label))[1]
            sentence += f", but a core point of cluster {label} is {gap} away"
        sentence, second = f"{sentence}: {kind}.", None
        if (others := self.core & (self.labels != label)).any():
            second, gap = nearest(others)
            sentence += f" Cluster {second}'s nearest core point is {gap} away."
        return Reason(sentence, second, self._circle(row, near)[:-1])

    def _central(self, rows: Ints) -> int:
        """One of these that is far from the plot's edges, so that its circle shows whole."""
        rows = rows[:: len(rows) // _MOST_CANDIDATES + 1]
        values = self.data.values
        some = values[:: len(values) // _MOST_CANDIDATES + 1]
        middle = some.min(axis=0) / 2 + some.max(axis=0) / 2
        return int(rows[np.abs(values[rows] / 2 - middle / 2).max(axis=1).argmin()])

    def _distances(self, row: int) -> Floats:
        return self.space.between(self.space.points[[row]], self.space.points)[0]

    def _near(self, row: int) -> Ints:
        return np.flatnonzero(self._distances(row) <= self.space.reach(self.eps))

    def _circle(self, row: int, near: Ints) -> tuple[Overlay, ...]:
        """Under another distance, what is within eps is no circle."""
        word = f"{len(near):,} within eps"
        itself = Rows("point", np.array([row]), "plus")
        if self.space.metric == "euclidean":
            return Circles(word, self.data.values[[row]], self.eps), itself
        return Rows(word, near), itself
