"""The verdict."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from engine.analysis.verdict.round_groups import find_round_groups
from engine.analysis.verdict.space import Space
from engine.arrays import safe_unit, sample_rows
from engine.dataset import Dataset, as_dataset
from engine.methods.base import Method
from engine.methods.kmeans import KMeans
from engine.progress import Progress, unwatched


@dataclass(frozen=True)
class Suggestion:
    k: int | None
    """At least this many groups. 1: no separate groups; None: the data cannot be judged."""
    verdict: str
    """One plain sentence."""
    notes: tuple[str, ...] = ()
    method: Method | None = None
    """Settings that show the groups found."""


def suggest(data: Dataset | ArrayLike, progress: Progress = unwatched) -> Suggestion:
    """Whether the data falls into separate groups, and into how many at least."""
    data = as_dataset(data)
    if len(data) < 50 or data.metric != "euclidean":
        return Suggestion(None, "This data cannot be judged.")
    values = data.values[sample_rows(len(data), 2000)]
    values = values[:, np.ptp(values, axis=0) > 0]
    groups = values.size and find_round_groups(Space.of(values / safe_unit(values)), progress)
    if not groups:
        return Suggestion(1, "There is no evidence of separate groups.")
    sentence = f"There are {'clear' if groups.clear else 'likely'} groups: at least {groups.k}."
    return Suggestion(groups.k, sentence, method=KMeans(groups.k))
