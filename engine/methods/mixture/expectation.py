"""The E step: share each row among the clusters, and sum up what each cluster then holds."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.methods.mixture.model import TILTED, MixtureModel
from engine.methods.mixture.observations import Observations

_LOG_TAU = math.log(2 * math.pi)
# Smaller chances count for nothing, and would slow the processor down as they near underflow.
_LEAST_LOG = -80.0


class Sums(NamedTuple):
    """Over the rows, each counted by its membership."""

    sizes: Floats
    """(k,)"""
    levels: Floats
    """(k, all levels)"""
    numbers: Floats
    """(k, c)"""
    products: Floats
    """Laid out as the model's covariances."""


def memberships(model: MixtureModel, values: Floats) -> Floats:
    """(n, d) rows, in which NaN is a gap -> (n, k). A row's label is its first largest."""
    return shared_out(Observations.for_model(values, model), model)[1]


def shared_out(
    data: Observations, model: MixtureModel, tick: Callable[[], None] | None = None
) -> tuple[float, Floats]:
    """The log-likelihood and the (n, k) memberships."""
    found = np.empty((len(model.weights), len(data)))
    return expect(data, model, tick, keep=found)[0], found.T


def expect(
    data: Observations,
    model: MixtureModel,
    tick: Callable[[], None] | None = None,
    labels: Ints | None = None,
    keep: Floats | None = None,
) -> tuple[float, Sums]:
    """The log-likelihood and the sums. `labels` overrule the memberships; `keep` receives them."""
    k, tilted = len(model.weights), model.shape in TILTED
    factors, precisions = _tilted_factors(data, model) if tilted else _upright_factors(data, model)
    totals, log_likelihood = np.zeros_like(factors), 0.0
    in_gaps: Floats | float = 0.0
    for rows, terms, patterns in data.blocks(model.shape):
        if tick:
            tick()
        shares = factors @ terms
        if patterns:
            guesses = patterns.guesses(precisions, factors[:, data.number_terms])
            shares[:, patterns.rows] += guesses.logs
        if labels is None:
            log_likelihood += _normalise(shares, np.float32 if keep is None else np.float64)
        else:
            shares[:] = labels[rows] == np.arange(k)[:, None]
        if keep is not None:
            keep[:, rows] = shares
            continue
        totals += shares @ terms.T
        if patterns:
            numbers, products = patterns.sums(guesses, shares)
            totals[:, data.number_terms] += numbers
            in_gaps += products
    if model.shape == "shared":
        log_likelihood -= float(np.vdot(precisions, data.scatter)) / 2
    if data.unit != 1:
        cells = data.numbers.size - (0 if data.gaps is None else int(data.gaps.sum()))
        log_likelihood -= cells * math.log(data.unit)
    return log_likelihood, _sums(data, model, totals, in_gaps)


def _normalise(logs: Floats, precision: type[np.floating]) -> float:
    """Turn (k, n) log-densities into memberships, in place. Returns the log-likelihood.

    The exponential takes most of a round's time, and far less in single precision. That is good to
    seven digits for the less likely clusters, and exact for the likeliest.
    """
    top = np.maximum.reduce(logs)
    logs -= top
    chances = logs.astype(precision, copy=False)
    np.maximum(chances, np.full(len(top), _LEAST_LOG, precision), out=chances)
    logs[:] = np.exp(chances, out=chances)
    total = np.add.reduce(logs)
    logs *= 1 / total
    top += np.log(total)
    return float(np.add.reduce(top))


def _upright_factors(data: Observations, model: MixtureModel) -> tuple[Floats, Floats]:
    """(k, terms) what each term counts in each log-density, and the inverse variances."""
    precisions = 1 / model.covariances
    pulls = precisions * model.means
    costs = (pulls * model.means + np.log(model.covariances) + _LOG_TAU) / 2
    constants = np.log(model.weights) - np.add.reduce(costs, axis=1)
    parts = [constants[:, None], np.log(model.shares), pulls, precisions / -2]
    return np.concatenate(parts if data.gaps is None else [*parts, costs], axis=1), precisions


def _tilted_factors(data: Observations, model: MixtureModel) -> tuple[Floats, Floats]:
    precisions = np.asarray(np.linalg.inv(model.covariances), np.float64)
    pulls = (precisions @ model.means[:, :, None])[:, :, 0]
    costs = np.add.reduce(pulls * model.means, axis=1) + np.linalg.slogdet(model.covariances)[1]
    constants = np.log(model.weights) - (costs + len(data.numeric) * _LOG_TAU) / 2
    parts = [constants[:, None], np.log(model.shares), pulls]
    if model.shape == "free":
        first, second = data.pairs
        parts.append(precisions[:, first, second] * np.where(first == second, -0.5, -1))
    return np.concatenate(parts, axis=1), precisions


def _sums(data: Observations, model: MixtureModel, totals: Floats, in_gaps: Floats | float) -> Sums:
    k, columns = model.means.shape
    numbers, rest = totals[:, data.number_terms], totals[:, data.number_terms.stop :]
    if model.shape == "free":
        first, second = data.pairs
        products = np.empty((k, columns, columns))
        products[:, first, second] = products[:, second, first] = rest
        products += in_gaps
    elif model.shape == "shared":
        products = data.scatter[None] + in_gaps
    else:
        products = rest[:, :columns]
        if data.gaps is not None:
            numbers = numbers + rest[:, columns:] * model.means
            products = products + rest[:, columns:] * (model.means**2 + model.covariances)
    return Sums(totals[:, 0], totals[:, 1 : data.number_terms.start], numbers, products)
