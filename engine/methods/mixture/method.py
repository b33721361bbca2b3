"""The settings of a Gaussian mixture. What it takes to fit one is imported when it runs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from engine.data.dataset import Dataset
from engine.errors import SettingError
from engine.methods.any_distance import check_enough_points
from engine.methods.base import Method, Score, Step, k_setting, seed_setting
from engine.progress import Progress
from engine.settings import setting

SHAPES = ("round", "diagonal", "shared", "free")

MOST_COMPONENTS = 200
MOST_MEMBERSHIPS = 50_000_000
"""Rows times clusters: 400 MB."""
MOST_COLUMNS = {"shared": 500, "free": 200}
"""A covariance grows with the square of the columns, and its inverse takes their cube."""

# Retelling a round takes a pass over the rows, so large data shows fewer rounds.
_RETOLD_ROWS, _WATCHED_ROWS = 50_000, 1_000_000


@dataclass(frozen=True)
class Mixture(Method):
    name = "mixture"
    title = "mixture"
    good_for = "Gaussian ovals that may overlap; rows with gaps"
    main_setting = "k"
    objective = "log-likelihood"
    outline = {
        "start": "put a bell on each of k rough groups",
        "share": "share each row among the bells, by how likely each makes it",
        "fit": "fit each bell to its share of the rows, and share again",
        "done": "of several starts and shapes, keep the lowest BIC",
    }
    own_scores = {
        "bic": Score("BIC", "misfit plus a price for each parameter; lower is better"),
        "entropy": Score("entropy", "1: every row is sure of its cluster; 0: none is"),
        "log_likelihood": Score("log-likelihood", "how well the clusters fit; higher is better"),
    }

    k: int = k_setting()
    shape: str = setting(
        str,
        "auto",
        "Shape",
        "Balls (round), ovals along the columns (diagonal), one tilted oval for all (shared), "
        "or any ovals (free). auto takes the one of lowest BIC.",
        choices=("auto", *SHAPES),
    )
    seed: int = seed_setting()

    @property
    def summary(self) -> str:
        shape = "" if self.shape == "auto" else f", {self.shape} shape"
        return f"mixture{shape}, k = {self.k}"

    @classmethod
    def takes(cls, data: Dataset) -> bool:
        return data.metric != "precomputed"

    def resolved(self, data: Dataset) -> Self:
        if not self.takes(data):
            raise SettingError(
                "method",
                "A mixture needs the rows' values, but this data is a matrix of distances. "
                "Give --method medoids.",
            )
        if self.k > (most := min(MOST_COMPONENTS, MOST_MEMBERSHIPS // len(data))):
            raise SettingError(
                "k",
                f"A mixture of {len(data):,} rows takes at most {most} clusters, not {self.k}. "
                "Lower k, or give --method kmeans.",
            )
        numbers = len(data.columns) - len(data.levels)
        if numbers > (most := MOST_COLUMNS.get(self.shape, numbers)):
            raise SettingError(
                "shape",
                f"The shape {self.shape} takes at most {most} columns of numbers, "
                f"and the data has {numbers:,}. Give --shape diagonal.",
            )
        check_enough_points(data.values, self.k)
        return self

    def steps(self, data: Dataset, progress: Progress) -> Iterator[Step]:
        return self._steps(data, _RETOLD_ROWS // len(data), progress)

    def narrated_steps(self, data: Dataset, progress: Progress) -> Iterator[Step]:
        return self._steps(data, max(_WATCHED_ROWS // len(data), 1), progress)

    def _steps(self, data: Dataset, retold: int, progress: Progress) -> Iterator[Step]:
        from engine.methods.mixture.steps import mixture_steps

        def named(shape: str) -> Mixture:
            return replace(self, shape=shape)

        shapes = SHAPES if self.resolved(data).shape == "auto" else (self.shape,)
        return mixture_steps(data, self.k, shapes, self.seed, named, retold, progress)
