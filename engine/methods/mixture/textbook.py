"""A Gaussian mixture as a textbook has it: plain and slow. A test holds the fast one to it."""

import numpy as np

from engine.data.arrays import Floats


def gaussian_mixture(points: Floats, memberships: Floats, rounds: int) -> tuple[Floats, float]:
    """(n, d) points and (n, k) first memberships -> the last ones, and the log-likelihood."""
    for _ in range(rounds):
        # Fit each cluster to all points, counting a point by its membership.
        clusters = [fit_cluster(points, column) for column in memberships.T]
        # Share each point among the clusters, by how likely each is to have made it.
        chances = np.array([[chance(point, *cluster) for cluster in clusters] for point in points])
        memberships = chances / chances.sum(axis=1, keepdims=True)
    return memberships, float(np.log(chances.sum(axis=1)).sum())


def fit_cluster(points: Floats, membership: Floats) -> tuple[float, Floats, Floats]:
    """Its share of the points, its mean and its covariance."""
    mean = membership @ points / membership.sum()
    offsets = points - mean
    covariance = (offsets.T * membership) @ offsets / membership.sum()
    return float(membership.mean()), mean, covariance


def chance(point: Floats, weight: float, mean: Floats, covariance: Floats) -> float:
    """The cluster's share, times the height of its bell at the point."""
    offset = point - mean
    squared_distance = offset @ np.linalg.inv(covariance) @ offset
    volume = np.sqrt(np.linalg.det(2 * np.pi * covariance))
    return float(weight * np.exp(-squared_distance / 2) / volume)
