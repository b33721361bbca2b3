"""Families of simulated data whose number of groups is known, for calibrating the verdict.

Each maker takes a random generator and a number of rows. Distances between groups are in
standard deviations within a group.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from numpy.random import Generator

from engine.data.arrays import Floats

Maker = Callable[[Generator, int], Floats]
Case = tuple[str, str, Floats, int]
"""Name, family, data, and the number of groups: 1 for none."""

ROWS = (60, 200, 800)


def traits(rng: Generator, rows: int, columns: int, correlation: float) -> Floats:
    covariance = np.where(np.eye(columns), 1, correlation)
    return rng.multivariate_normal(np.zeros(columns), covariance, rows)


def five_steps(opinions: Floats) -> Floats:
    return np.clip(np.round(3 + opinions), 1, 5)


def answers(
    rng: Generator, rows: int, items: int = 12, correlation: float = 0.5, lean: float = 0.0
) -> Floats:
    return five_steps(lean + 1.2 * traits(rng, rows, items, correlation))


def scores(rng: Generator, rows: int, correlation: float, lean: float) -> Floats:
    """Five scores, each the mean of six answers."""
    opinions = lean + traits(rng, rows, 5, correlation)
    return five_steps(rng.normal(opinions, 0.8, (6, rows, 5))).mean(axis=0)


def yes_no(rng: Generator, rows: int, items: int, correlation: float, spread: float) -> Floats:
    """Items on one trait, whose difficulties differ by `spread`."""
    return 1.0 * (traits(rng, rows, items, correlation) > rng.normal(0, spread, items))


def with_top_tickers(rng: Generator, rows: int, make: Maker) -> Floats:
    values = make(rng, rows)
    values[: rows // 20] = 5
    return values


def blobs(rng: Generator, rows: int, k: int, columns: int, apart: float) -> Floats:
    """Equal groups along a random walk that never comes closer to itself than one step."""
    centers = [np.zeros(columns)]
    while len(centers) < k:
        heading = rng.normal(size=columns)
        center = centers[-1] + heading * apart / np.linalg.norm(heading)
        if all(np.linalg.norm(center - other) >= apart for other in centers[:-1]):
            centers.append(center)
    return rng.normal((centers - np.mean(centers, axis=0))[np.arange(rows) % k])


def tight_and_loose(rng: Generator, rows: int, k: int) -> Floats:
    """Groups far apart, the first of which is three times as wide as the others."""
    values = blobs(rng, rows, k, 2, 16)
    values[::k] += rng.normal(0, np.sqrt(8), values[::k].shape)
    return values


def respondent_types(rng: Generator, rows: int, k: int) -> Floats:
    return five_steps(0.6 * blobs(rng, rows, k, 12, 7))


def yes_no_types(rng: Generator, rows: int, k: int) -> Floats:
    """Each type has its own 20 answers, and each answer goes astray one time in ten."""
    usual = (rng.random((k, 20)) < 0.5)[np.arange(rows) % k]
    return 1.0 * (usual ^ (rng.random(usual.shape) < 0.1))


def beside_noise(rng: Generator, rows: int, make: Maker) -> Floats:
    """With 15 columns of noise, all z-scored."""
    values = np.hstack([make(rng, rows), rng.normal(size=(rows, 15))])
    return (values - values.mean(axis=0)) / values.std(axis=0)


def arc(rng: Generator, rows: int, turns: float, noise: float) -> Floats:
    angles = rng.uniform(0, 2 * np.pi * turns, rows)
    return rng.normal(np.column_stack([np.cos(angles), np.sin(angles)]), noise)


def moons(rng: Generator, rows: int, noise: float) -> Floats:
    upper, lower = (arc(rng, rows // 2, 0.5, noise) for _ in range(2))
    return np.vstack([upper, (1, 0.5) - lower])


def rings(rng: Generator, rows: int, noise: float) -> Floats:
    return np.vstack([arc(rng, rows // 3, 1, noise), 2 * arc(rng, rows - rows // 3, 1, noise / 2)])


def _without_groups() -> Iterator[tuple[str, Maker]]:
    for d in (1, 2, 6):
        yield "normal", partial(traits, columns=2 * d, correlation=0.4)
        yield "uniform", lambda rng, rows, d=d: rng.random((rows, d))
        yield "skewed", lambda rng, rows, d=d: rng.exponential(size=(rows, d))
        yield "heavy tails", lambda rng, rows, d=d: rng.standard_t(3, (rows, d))
    for turns in (0.5, 1):
        yield "one arc or ring", partial(arc, turns=turns, noise=0.05)
    for lean in (0, 1.3):
        yield "five-step items", partial(answers, lean=lean)
        for correlation in (0.3, 0.9):
            yield "scores from items", partial(scores, correlation=correlation, lean=lean)
    for items, correlation, spread in ((20, 0.5, 0), (20, 0.8, 0.3), (20, 0.6, 1), (6, 0.7, 0.3)):
        make = partial(yes_no, items=items, correlation=correlation, spread=spread)
        yield "yes/no items on one trait", make
    for make in (partial(answers, correlation=0.2), partial(scores, correlation=0.3, lean=0)):
        yield "5 % tick the top throughout", partial(with_top_tickers, make=make)
    yield "noise columns", partial(beside_noise, make=partial(traits, columns=3, correlation=0.6))


def _with_groups() -> Iterator[tuple[str, Maker, int]]:
    for k in (2, 3, 5):
        for apart in (4, 6):
            for d in (2, 8):
                yield f"blobs {apart}σ apart", partial(blobs, k=k, columns=d, apart=apart), k
        yield "types of respondent", partial(respondent_types, k=k), k
        yield "types in yes/no items", partial(yes_no_types, k=k), k
        make = partial(blobs, k=k, columns=3, apart=6)
        yield "6σ, beside 15 noise columns", partial(beside_noise, make=make), k
    for noise in (0.05, 0.08):
        yield "two moons", partial(moons, noise=noise), 2
        yield "two rings", partial(rings, noise=noise), 2
    for k in (2, 3, 5):
        yield "one group 3 times as wide", partial(tight_and_loose, k=k), k


def battery(seed: int) -> Iterator[Case]:
    makers = [(family, make, 1) for family, make in _without_groups()] + [*_with_groups()]
    for index, (family, make, k) in enumerate(makers):
        for rows in ROWS:
            values = make(np.random.default_rng([seed, index, rows]), rows)
            yield f"{family}, {rows} × {values.shape[1]}, k = {k}", family, values, k
