"""How well round groups fit the data, and how well one even spread does."""

import math
from dataclasses import dataclass

import numpy as np

from engine.data.arrays import Floats, Ints, squared_lengths

_MOST_STEPS = 25
# Log-likelihoods are compared by differences of several units.
_SETTLED = 0.02
# Powers of the generalised normal distribution: 2 is the normal, and infinity the uniform.
_FLATNESSES = (4, 8, 16)


@dataclass(frozen=True, eq=False)
class Mixture:
    labels: Ints
    """(n,) each row's likeliest component."""
    fit: float
    """The log-likelihood, less the BIC's price for the components."""


def fit_mixture(points: Floats, labels: Ints) -> Mixture:
    """Normal groups of one shared covariance: EM steps from `labels`, on centred (n, d) points."""
    rows, dimensions = points.shape
    k = int(labels.max()) + 1
    shares = np.eye(k)[:, labels]
    scatter = points.T @ points
    shrinkage = dimensions / (dimensions + rows)
    likelihood = -math.inf
    for _ in range(_MOST_STEPS):
        sizes = shares.sum(axis=1) + 1e-9
        means = shares @ points / sizes[:, None]
        covariance = (scatter - (means.T * sizes) @ means) / rows
        # The floor keeps groups of identical rows from making the covariance singular.
        variance = max(covariance.trace(), 1e-10 * scatter.trace() / rows) / dimensions
        covariance = (1 - shrinkage) * covariance + shrinkage * variance * np.eye(dimensions)
        whiten = np.linalg.inv(np.linalg.cholesky(covariance))
        white_points, white_means = points @ whiten.T, means @ whiten.T
        logs = white_means @ white_points.T
        logs += (np.log(sizes / rows) - squared_lengths(white_means) / 2)[:, None]
        top = logs.max(axis=0)
        shares = np.exp(np.maximum(logs - top, -50))
        totals = shares.sum(axis=0)
        shares /= totals
        before = likelihood
        likelihood = (top + np.log(totals) - squared_lengths(white_points) / 2).sum()
        likelihood += rows * np.log(whiten.diagonal()).sum()
        if abs(likelihood - before) < _SETTLED:
            break
    likelihood -= rows * dimensions * math.log(2 * math.pi) / 2
    return Mixture(shares.argmax(axis=0), float(likelihood - price_of_groups(k, points)))


def price_of_groups(k: int, points: Floats) -> float:
    """What the BIC takes off the log-likelihood for k groups in place of one."""
    rows, dimensions = points.shape
    return (k - 1) * (dimensions + 1) * math.log(rows) / 2


def unlikeness(points: Floats, labels: Ints) -> float:
    """By how many standard errors the groups' covariances differ: Nagao's test, as a z."""
    groups = [points[labels == group] for group in np.unique(labels)]
    freedoms = np.array([len(members) - 1 for members in groups])
    covariances = np.array([np.atleast_2d(np.cov(members.T)) for members in groups])
    shared = np.average(covariances, axis=0, weights=freedoms)
    excess = (covariances - shared) @ np.linalg.pinv(shared, hermitian=True)
    chi_squared = np.einsum("g,gij,gji", freedoms, excess, excess) / 2
    expected = (len(groups) - 1) * math.comb(points.shape[1] + 1, 2)
    return float((chi_squared - expected) / math.sqrt(2 * expected))


def fit_even_spread(points: Floats) -> float:
    """The log-likelihood of one box, filled evenly, with sharp or soft edges.

    Two normal groups fit uniform data better than one does, but not better than this.
    """
    rows = len(points)
    reach = np.ptp(points, axis=0) / 2
    if not reach.all():
        return -math.inf
    offsets = np.abs((points - points.min(axis=0)) / reach - 1)
    per_row = [-np.log(2 * reach * (rows + 1) / (rows - 1)).sum()]
    for power in _FLATNESSES:
        widths = reach * (power * (offsets**power).mean(axis=0)) ** (1 / power)
        per_row.append((np.log(power / 2 / widths) - math.lgamma(1 / power) - 1 / power).sum())
    return float(rows * max(per_row))
