"""The report: the one place that screen, JSON and exports take their numbers from."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from engine.analysis.agreement import Agreement, compare_with_classes
from engine.analysis.silhouette import Silhouettes, silhouettes
from engine.arrays import Floats, Ints, safe_unit
from engine.dataset import Dataset, as_dataset
from engine.errors import DataError
from engine.methods.base import Result
from engine.progress import Progress, unwatched
from engine.wording import count


@dataclass(frozen=True, eq=False)
class Report:
    data: Dataset
    result: Result
    sizes: Ints
    """(clusters,)"""
    distances: Floats
    """(n,) from each row to its centre, in the space clustered; NaN for an outlier."""
    spreads: Floats
    """(clusters,) root mean square of the members' distances."""
    centers: Floats
    """(clusters, d) in the file's units."""
    silhouettes: Silhouettes | None
    agreement: Agreement | None
    notes: tuple[str, ...]

    @property
    def outliers(self) -> int:
        return len(self.data) - int(self.sizes.sum())

    @property
    def silhouette(self) -> float | None:
        return self.silhouettes.mean if self.silhouettes else None

    @property
    def homogeneity(self) -> float | None:
        return self.agreement.homogeneity if self.agreement else None

    @property
    def connectedness(self) -> float | None:
        return self.agreement.connectedness if self.agreement else None

    @property
    def accuracy(self) -> float | None:
        return self.agreement.accuracy if self.agreement else None

    @property
    def adjusted_rand(self) -> float | None:
        return self.agreement.adjusted_rand if self.agreement else None

    def cluster_silhouettes(self) -> Floats:
        """(clusters,) mean silhouettes; NaN where there is none."""
        means = np.full(len(self.sizes), np.nan)
        if self.silhouettes:
            labels = self.result.labels[self.silhouettes.rows]
            scored = np.bincount(labels, minlength=len(means))
            totals = np.bincount(labels, self.silhouettes.scores, len(means))
            np.divide(totals, scored, out=means, where=scored > 0)
        return means

    def members(self, cluster: int) -> Ints:
        """A cluster's rows, from the most typical to the least."""
        rows = np.flatnonzero(self.result.labels == cluster)
        return rows[np.argsort(self.distances[rows], kind="stable")]

    def file_labels(self) -> list[int | None]:
        """A label for each data row of the file; None for a row that was left out."""
        source = self.data.source
        if source is None:
            return self.result.labels.tolist()
        labels = np.full(len(source.table), None, dtype=object)
        labels[source.rows] = self.result.labels.tolist()
        return labels.tolist()

    def scores(self) -> dict[str, Any]:
        """The single values, under their JSON names."""
        total = self.result.sum_of_squares
        return {
            "scale": self.data.scaling.kind,
            "clusters": self.result.clusters,
            "outliers": self.outliers,
            "sum_of_squares": total if total is not None and math.isfinite(total) else None,
            "silhouette": self.silhouette,
            "homogeneity": self.homogeneity,
            "connectedness": self.connectedness,
            "accuracy": self.accuracy,
            "adjusted_rand": self.adjusted_rand,
            "converged": self.result.converged,
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "method": self.result.method.name,
            "columns": list(self.data.columns),
            **self.scores(),
            "sizes": self.sizes.tolist(),
            "centers": self.centers.tolist(),
            "notes": list(self.notes),
            "labels": self.file_labels(),
        }


def evaluate(data: Dataset | ArrayLike, result: Result, progress: Progress = unwatched) -> Report:
    """Score and summarise a result. Outliers are no cluster in any score."""
    data = as_dataset(data)
    labels, clusters = result.labels, result.clusters
    if data.values.shape != (len(labels), result.centers.shape[1]):
        raise DataError("This result was made from other data: the rows or columns differ.")
    clustered = labels >= 0
    sizes = np.bincount(labels[clustered], minlength=clusters)
    unit = safe_unit(data.values)
    squares = _squared_distances(data.values, result, unit)
    spreads = np.sqrt(np.bincount(labels[clustered], squares[clustered], clusters) / sizes)
    scored = silhouettes(data, result, progress)
    notes = data.notes + result.notes
    if scored and scored.sampled:
        notes += (f"The silhouette is from a seeded sample of {count(len(scored.rows), 'row')}.",)
    return Report(
        data=data,
        result=result,
        sizes=sizes,
        distances=np.sqrt(squares) * unit,
        spreads=spreads * unit,
        centers=data.scaling.undo(result.centers),
        silhouettes=scored,
        agreement=compare_with_classes(data.classes, labels, clusters) if data.classes else None,
        notes=notes,
    )


def _squared_distances(values: Floats, result: Result, unit: float) -> Floats:
    squares = np.zeros(len(values))
    if result.clusters:
        for column, centers in zip(values.T, result.centers.T, strict=True):
            squares += ((column - centers[result.labels]) / unit) ** 2
    squares[result.labels < 0] = np.nan
    return squares
