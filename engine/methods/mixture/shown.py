"""A mixture's clusters as centres and shapes, in all the data's columns."""

import numpy as np

from engine.data.arrays import Floats
from engine.data.dataset import Dataset
from engine.methods.mixture.model import TILTED, MixtureModel
from engine.methods.overlays import Ellipses, Overlay, Rows

DOUBTFUL = 0.8
"""A row whose largest membership is lower would be in the wrong cluster one time in five."""

# Beyond this, a covariance for each cluster at each step would take too much memory.
_MOST_TILTED_COLUMNS = 200


def centers_of(data: Dataset, model: MixtureModel) -> Floats:
    """(k, d) the means; of a category, the likeliest level."""
    centers = data.values[:1].repeat(len(model.weights), axis=0)
    centers[:, model.numeric] = (model.means + model.origin) * model.unit
    for column, shares, values in _by_column(model):
        centers[:, column] = shares.argmax(axis=1) if column in data.levels else shares @ values
    return centers


def ellipses_of(data: Dataset, model: MixtureModel) -> tuple[Overlay, ...]:
    """None where there are no bells, or their variances are too large or small to write down."""
    if model.unit != 1 or not len(model.numeric):
        return ()
    k, columns, own = len(model.weights), len(data.columns), model.covariances
    spreads = np.zeros((k, columns))
    spreads[:, model.numeric] = own if own.ndim == 2 else own.diagonal(axis1=1, axis2=2)
    for column, shares, values in _by_column(model):
        spreads[:, column] = (shares * (values - (shares @ values)[:, None]) ** 2).sum(axis=1)
    covariances: Floats = spreads
    if model.shape in TILTED and columns <= _MOST_TILTED_COLUMNS:
        covariances = spreads[:, :, None] * np.eye(columns)
        covariances[:, model.numeric[:, None], model.numeric] = own
    return (
        Ellipses("bell at 2 deviations", centers_of(data, model), covariances, labels=np.arange(k)),
    )


def doubtful_rows(certainty: Floats) -> tuple[Overlay, ...]:
    rows = np.flatnonzero(certainty < DOUBTFUL)
    return (Rows("doubtful", rows),) if len(rows) else ()


def _by_column(model: MixtureModel) -> list[tuple[int, Floats, Floats]]:
    """Each column of levels, with its (k, levels) shares and its (levels,) values."""
    cuts = model.level_counts.cumsum()
    parts = np.split(model.shares, cuts, axis=1), np.split(model.level_values, cuts)
    return list(zip(model.categorical.tolist(), *parts, strict=False))
