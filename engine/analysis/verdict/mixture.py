"""A mixture of normal groups that share one covariance, fitted from a k-means result."""

import math
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, squared_lengths

_MOST_STEPS = 25
# Log-likelihoods are compared by differences of several units.
_SETTLED = 0.02


@dataclass(frozen=True, eq=False)
class Mixture:
    labels: Ints
    """(n,) each row's likeliest component."""
    fit: float
    """The log-likelihood, less the BIC's price for the components."""


def fit_mixture(points: Floats, labels: Ints) -> Mixture:
    """EM steps from hard `labels`, on centred (n, d) points."""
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
    price = (k - 1) * (dimensions + 1) * math.log(rows) / 2
    return Mixture(shares.argmax(axis=0), float(likelihood - price))
