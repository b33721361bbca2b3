"""The M step: the likeliest clusters for given sums, among those that have not collapsed."""

import numpy as np

from engine.data.arrays import Floats
from engine.methods.mixture.expectation import Sums
from engine.methods.mixture.model import TILTED, MixtureModel
from engine.methods.mixture.observations import Observations

# Added to each count, so that no level is impossible and no cluster is divided by 0.
_LEAST_COUNT = 1e-4
_LEAST_SIZE = 1e-10
# Under this share of the least variance, some 97 % of a cluster's rows have one and the same value.
_COLLAPSED = 0.1


def rows_needed(shape: str, columns: int) -> int:
    """For one covariance: twice the fewest rows that have any spread in every direction."""
    return 2 * (columns + 1) if shape in TILTED else 4


def maximise(data: Observations, shape: str, sums: Sums) -> MixtureModel:
    sizes, means, covariances = _moments(shape, sums)
    shares = sums.levels + _LEAST_COUNT
    if data.all_levels:
        counts = data.level_counts
        shares /= np.add.reduceat(shares, counts.cumsum() - counts, axis=1).repeat(counts, axis=1)
    if len(data.numeric):
        covariances = _floored(shape, covariances, data.floors)
    return MixtureModel(
        shape,
        sizes / np.add.reduce(sizes),
        data.numeric,
        data.origin,
        data.unit,
        means,
        covariances,
        data.categorical,
        data.level_counts,
        data.level_values,
        shares,
    )


def has_collapsed(data: Observations, shape: str, sums: Sums) -> bool:
    """Whether a cluster has no spread in a direction in which the data has some."""
    if not len(data.numeric):
        return False
    whole = Sums(*(part.sum(axis=0, keepdims=True) for part in sums))
    own, overall = (
        _against_floors(shape, _moments(shape, each)[2], data.floors) for each in (sums, whole)
    )
    return bool((own < _COLLAPSED).sum(axis=1).max() > (overall <= 1).sum())


def _moments(shape: str, sums: Sums) -> tuple[Floats, Floats, Floats]:
    """Sizes, means and covariances. What has too few rows borrows the usual variances."""
    sizes = sums.sizes + _LEAST_SIZE
    means = sums.numbers / sizes[:, None]
    if shape == "shared":
        rows, scatters = np.add.reduce(sizes, keepdims=True), sums.products - means.T @ sums.numbers
    elif shape == "free":
        rows, scatters = sizes, sums.products - means[:, :, None] * sums.numbers[:, None]
    else:
        rows, scatters = sizes, sums.products - means * sums.numbers
    if np.minimum.reduce(rows) < (needed := rows_needed(shape, means.shape[1])):
        usual = scatters.sum(axis=0) / rows.sum()
        usual = np.diag(usual.diagonal()) if shape in TILTED else usual
        scatters = scatters + np.multiply.outer(np.maximum(needed - rows, 0), usual)
        rows = np.maximum(rows, needed)
    return sizes, means, (scatters.T / rows).T


def _against_floors(shape: str, covariances: Floats, floors: Floats) -> Floats:
    """(k, directions) variances, as multiples of the least allowed."""
    if shape == "round":
        return covariances.mean(axis=1, keepdims=True) / floors.mean()
    if shape == "diagonal":
        return covariances / floors
    scaled = covariances / np.outer(floors**0.5, floors**0.5)
    return np.asarray(np.linalg.eigvalsh(scaled), np.float64)


def _floored(shape: str, covariances: Floats, floors: Floats) -> Floats:
    """The likeliest covariances of this shape that are nowhere narrower than the floors."""
    if shape == "round":
        totals = np.maximum(np.add.reduce(covariances, axis=1), np.add.reduce(floors))
        return (totals / len(floors))[:, None].repeat(len(floors), axis=1)
    if shape == "diagonal":
        return np.maximum(covariances, floors)
    try:
        np.linalg.cholesky(covariances - np.diag(floors))
    except np.linalg.LinAlgError:
        scales = np.outer(floors**0.5, floors**0.5)
        variances, axes = np.linalg.eigh(covariances / scales)
        return (axes * np.maximum(variances, 1)[:, None]) @ axes.transpose(0, 2, 1) * scales
    return covariances
