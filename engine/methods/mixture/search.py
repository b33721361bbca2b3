"""The best mixture of several starts and shapes. `fit` is the short way to a single one."""

from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from engine.data.arrays import Floats, Ints, distinct_rows, sample_rows
from engine.data.dataset import Dataset
from engine.methods.base import numbers_by_first_row
from engine.methods.kmeans import KMeans
from engine.methods.mixture.em import MixtureFit, Tick
from engine.methods.mixture.observations import Observations
from engine.progress import Progress

MOST_ROUNDS = 1000

# Starts are compared on a sample of this many rows, or so many for each cluster and column.
_SAMPLED = 2000
_SAMPLED_PER_MEAN = 30
_STARTS = 10
# All starts climb a little; the most promising go on.
_FIRST_ROUNDS = 15
_FINALISTS = 3
# Gains for each row at which a run stops: to be compared, and to be reported.
_ROUGH, _SETTLED, _SETTLED_IF_SAMPLED = 1e-4, 1e-8, 1e-6


def fit(
    values: Floats | Observations,
    k: int,
    shape: str,
    start_labels: Ints | None = None,
    *,
    seed: int = 0,
    tolerance: float = _ROUGH,
    most_rounds: int = 100,
) -> MixtureFit:
    """One run, from (n,) labels below k, or else from k-means.

    `values` are (n, d), with NaN for a gap. For many fits, make their `Observations` once.
    """
    data = values if isinstance(values, Observations) else Observations.of(values)
    if start_labels is None:
        start_labels = next(_starts(data, k, seed, None))
    return MixtureFit.from_labels(data, shape, start_labels).climb(tolerance, most_rounds)


def fit_shapes(
    data: Observations, k: int, shapes: Sequence[str], seed: int, progress: Progress
) -> list[MixtureFit]:
    """For each shape the best of several starts; the one to prefer comes first."""
    task, done = "choosing starts", 0.0

    def tick() -> None:
        progress(task, done)

    tick()
    rows = sample_rows(len(data), max(_SAMPLED, _SAMPLED_PER_MEAN * k * len(data.numeric)), seed)
    sample = data if len(rows) == len(data) else data.sample(rows)
    if sample is not data and distinct_rows(_as_points(sample), k) < k:
        sample = data
    starts = list({each.tobytes(): each for each in _starts(sample, k, seed, tick)}.values())
    fits = []
    for place, shape in enumerate(shapes):
        task, done = f"trying {shape} clusters", place / len(shapes) / 2
        runs = [
            MixtureFit.from_labels(sample, shape, labels, tick).climb(_ROUGH, _FIRST_ROUNDS)
            for labels in starts
        ]
        finalists = sorted(runs, key=_rank)[:_FINALISTS]
        fits.append(min((run.climb(_ROUGH / 10, MOST_ROUNDS) for run in finalists), key=_rank))
    for place, run in enumerate(fits):
        task, done = f"fitting {run.model.shape} clusters", (1 + place / len(shapes)) / 2
        fits[place] = run if sample is data else MixtureFit(data, run.model, tick)
        fits[place].climb(_SETTLED if sample is data else _SETTLED_IF_SAMPLED, MOST_ROUNDS)
    return sorted(fits, key=_rank)


def empty_clusters(run: MixtureFit) -> int:
    return int((np.bincount(run.labels, minlength=len(run.model.weights)) == 0).sum())


def _rank(run: MixtureFit) -> tuple[int, bool, float]:
    return empty_clusters(run), run.collapsed, run.bic


def _as_points(data: Observations) -> Floats:
    """(n, c + all levels) for k-means: the numbers, and a flag for each level."""
    flags = np.zeros((data.all_levels + 1, len(data)))
    flags[data.levels, np.arange(len(data))] = 1
    flags[-1] = 0  # It took the gaps, and stays so that there is always a column.
    return np.vstack([data.numbers, flags]).T


def _starts(data: Observations, k: int, seed: int, tick: Tick) -> Iterator[Ints]:
    """Labels from k-means: at its best on the columns as given and on one scale, then rough."""
    given = _as_points(data)
    k = min(k, distinct_rows(given, k))
    if k == 1:
        yield np.zeros(len(data), dtype=np.intp)
        return
    scaled, columns = given.copy(), len(data.numeric)
    scaled[:, :columns] /= np.sqrt(np.maximum(data.numbers.var(axis=1), data.floors))
    views = [
        Dataset(np.ascontiguousarray(points), ("",) * len(given.T)) for points in (given, scaled)
    ]
    for start in range(_STARTS):
        its_seed = (seed * _STARTS + start) % 2**32
        if start < len(views):
            method, view = KMeans(k, restarts=1, seed=its_seed), views[start]
        else:
            method = KMeans(k, restarts=1, refine=False, max_iter=2, seed=its_seed)
            view = views[-1]
        (last,) = deque(method.steps(view, lambda *_: tick() if tick else None), maxlen=1)
        assert last.result
        yield numbers_by_first_row(last.result.labels, k)[last.result.labels]
