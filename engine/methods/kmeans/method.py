"""The settings of k-means, and the restarts around one run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from engine.arrays import Floats, safe_unit
from engine.dataset import Dataset
from engine.errors import SettingError
from engine.methods.base import MOST_CLUSTERS, Method, Restart, Result, Step, numbers_by_first_row
from engine.methods.kmeans.lloyd import lloyd
from engine.methods.kmeans.partition import Partition
from engine.methods.kmeans.starts import parse_centers, random_points, spread_out_points
from engine.progress import Progress
from engine.settings import setting
from engine.wording import count, number

TEXTBOOK = {"init": "random", "restarts": 10, "refine": False}
"""The procedure as courses teach it."""

# Sums of squares closer than this share are the same optimum, apart from rounding.
SAME_OPTIMUM = 1e-9


@dataclass(frozen=True)
class KMeans(Method):
    name = "kmeans"
    title = "k-means"
    main_setting = "k"

    k: int = setting(
        int, 2, "Clusters", "How many clusters to look for.", minimum=1, maximum=MOST_CLUSTERS
    )
    init: Any = setting(
        str,
        "kmeans++",
        "Start",
        "Where the centres begin: spread out (kmeans++), on random points, or at '1,2;3,4'.",
        choices=("kmeans++", "random"),
        other=parse_centers,
    )
    restarts: int | None = setting(
        int,
        None,
        "Restarts",
        "How many starts to try. The lowest sum of squares wins.",
        minimum=1,
        maximum=1000,
    )
    refine: bool = setting(
        bool, True, "Refine", "Move centres from where they are wasted to where they are needed."
    )
    max_iter: int = setting(
        int, 300, "Iterations", "The most moves in one run.", minimum=1, maximum=100_000
    )
    seed: int = setting(
        int, 0, "Seed", "The same seed gives the same starts.", minimum=0, maximum=2**32 - 1
    )
    metric: str = setting(str, "euclidean", "Distance", "Always Euclidean.", in_form=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.metric.lower() != "euclidean":
            raise SettingError(
                "metric",
                f"k-means cannot use the distance {self.metric!r}: a mean is the best centre only "
                "for Euclidean distance. Use --method hierarchical or dbscan.",
            )
        if self.starts_given and len(self.init) != self.k:
            raise SettingError(
                "init", f"init has {count(len(self.init), 'centre')}; k is {self.k}."
            )

    @property
    def starts_given(self) -> bool:
        return not isinstance(self.init, str)

    @property
    def summary(self) -> str:
        textbook = all(getattr(self, name) == value for name, value in TEXTBOOK.items())
        return f"{'textbook ' if textbook else ''}k-means, k = {self.k}"

    def resolved(self, data: Dataset) -> Self:
        if self.starts_given and len(self.init[0]) != len(data.columns):
            raise SettingError(
                "init",
                f"Each centre in init has {count(len(self.init[0]), 'value')}, but the data has "
                f"{count(len(data.columns), 'column')}.",
            )
        distinct = len(np.unique(data.values[: 20 * self.k], axis=0))
        if distinct < self.k and (distinct := len(np.unique(data.values, axis=0))) < self.k:
            raise SettingError(
                "k",
                f"k is {self.k}, but the data has only {count(distinct, 'distinct point')}. "
                f"Choose k of at most {distinct}.",
            )
        return replace(self, restarts=1 if self.starts_given else self.restarts or 10)

    def steps(self, data: Dataset, progress: Progress) -> Iterator[Step]:
        settings = self.resolved(data)
        unit = safe_unit(data.values)
        points = data.values if unit == 1 else data.values / unit
        restarts: list[Restart] = []
        best, winner = None, 0
        for index in range(total := settings.restarts or 1):
            start, sentence = self._start(points, unit, index)
            run = Partition(points, start, unit)
            yield replace(run.step("start", sentence), restart=index, best_restart=winner)
            for step in lloyd(run, self.max_iter):
                progress(f"restart {index + 1} of {total}", index / total)
                yield replace(step, restart=index, best_restart=winner)
            alone = replace(self, init=start * unit, restarts=1, refine=False)
            restarts.append(
                Restart(alone, run.sum_of_squares * unit * unit, run.iterations, run.settled)
            )
            if best is None or run.sum_of_squares < best.sum_of_squares * (1 - SAME_OPTIMUM):
                best, winner = run, index
        assert best is not None
        yield settings._done(best, winner, tuple(restarts))

    def _start(self, points: Floats, unit: float, restart: int) -> tuple[Floats, str]:
        centers = count(self.k, "centre")
        if self.starts_given:
            return np.array(self.init) / unit, f"Started with {centers} at the given places."
        rng = np.random.default_rng([self.seed, restart])
        if self.init == "random":
            return random_points(points, self.k, rng), f"Put {centers} on random data points."
        sentence = f"Put {centers} on data points that lie far apart (k-means++)."
        return spread_out_points(points, self.k, rng), sentence

    def _done(self, best: Partition, winner: int, restarts: tuple[Restart, ...]) -> Step:
        numbers = (
            np.arange(self.k) if self.starts_given else numbers_by_first_row(best.labels, self.k)
        )
        total = best.sum_of_squares * best.unit * best.unit
        centers = best.centers[np.argsort(numbers)] * best.unit
        sentence = f"Done: {count(self.k, 'cluster')} with a sum of squares of {number(total)}"
        sentence += f", the best of {len(restarts)} starts." if len(restarts) > 1 else "."
        notes: tuple[str, ...] = ()
        if not best.settled:
            sentence = f"k-means did not converge in {count(self.max_iter, 'iteration')}."
            notes = (f"{sentence} Allow more with --max-iter.",)
        result = Result(
            self,
            numbers[best.labels],
            centers,
            total,
            best.settled,
            restarts=restarts,
            renumbering=numbers,
            notes=notes,
        )
        return Step(
            "done",
            sentence,
            centers=centers,
            sum_of_squares=total,
            restart=winner,
            best_restart=winner,
            result=result,
        )
