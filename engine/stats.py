"""General statistics that several parts need. SciPy's are too slow to import for this."""

import math

import numpy as np

from engine.data.arrays import Floats, Ints, quantiles, safe_unit

# Chance exceeds these, over the root of the row count, about once in 100 and 2,000 times.
_UNEVEN, _RELATED = 1.63, 3.5
# A scale's step is measured between the values that hold this share of the rows, and at least 4.
_COMMON, _FEWEST_LEVELS = 0.7, 4
# Kolmogorov-Smirnov: the bound for p = 0.001, and the statistic for a shift of half an SD.
_UNLIKE, _MEDIUM_DIFFERENCE = 1.95, 0.2


def standard_ranks(values: Floats) -> Floats:
    """Ranks with mean 0 and length 1; 0 for NaN. Extreme values do not affect them."""
    ordered = np.sort(values[~np.isnan(values)])
    ranks = np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
    centred = np.where(np.isnan(values), 0.0, ranks - len(ordered))
    return centred / (np.linalg.norm(centred) or 1.0)


def rise_together(ranks: Floats, other_ranks: Floats) -> bool:
    """Whether one rises or falls with the other by more than chance (Spearman, Fisher's z)."""
    return abs(float(ranks @ other_ranks)) > math.tanh(_RELATED / max(len(ranks) - 3, 1) ** 0.5)


def go_together(codes: Ints, other_codes: Ints) -> bool:
    """Whether two categories, -1 if missing, are associated by more than chance (the G test)."""
    both = (codes >= 0) & (other_codes >= 0)
    table = np.zeros((codes.max() + 2, other_codes.max() + 2))
    np.add.at(table, (codes[both], other_codes[both]), 1)
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    freedom = int(np.count_nonzero(rows) - 1) * int(np.count_nonzero(columns) - 1)
    seen = table > 0
    g = 2 * table[seen] @ np.log(table[seen] * both.sum() / np.outer(rows, columns)[seen])
    return bool(freedom and math.sqrt(2 * abs(g)) - math.sqrt(2 * freedom - 1) > _RELATED)


def is_even(ordered: Floats, low: float, high: float) -> bool:
    """The Kolmogorov-Smirnov test for a uniform spread between these ends."""
    gaps = (ordered - low) / (high - low) - np.linspace(0, 1, len(ordered))
    return bool(abs(gaps).max() < _UNEVEN / len(ordered) ** 0.5)


def differ(sample: Floats, other: Floats) -> bool:
    """Whether two samples differ by more than chance, and by much (Kolmogorov-Smirnov test)."""
    first, second = (np.sort(each[~np.isnan(each)]) for each in (sample, other))
    if not (len(first) and len(second)):
        return False
    both = np.concatenate([first, second])
    shares = [each.searchsorted(both, "right") / len(each) for each in (first, second)]
    chance = _UNLIKE * math.sqrt(1 / len(first) + 1 / len(second))
    return bool(abs(shares[0] - shares[1]).max() > max(chance, _MEDIUM_DIFFERENCE))


def scale_step(values: Floats) -> float:
    """The step of the scale that the values were rounded to; 0 if they are all equal.

    It is measured between the commonest values, since people favour round numbers.
    """
    levels, counts = np.unique(values, return_counts=True)
    by_count = np.argsort(-counts, kind="stable")
    common = max(_FEWEST_LEVELS, int((counts[by_count].cumsum() < _COMMON * len(values)).sum()) + 1)
    steps = np.diff(np.sort(levels[by_count[:common]]))
    return float(quantiles(steps, 0.5)[0]) if len(steps) else 0.0


def jitter(values: Floats, step: Floats | float, rng: np.random.Generator) -> Floats:
    """Undoes rounding to `step` by uniform noise, so that five levels are not five groups."""
    return values + step * rng.uniform(-0.5, 0.5, values.shape)


def whitened(values: Floats, residuals: Floats, ridge: float = 1e-3) -> Floats:
    """(n, d) values, rotated and scaled so that the (m, d) residuals get unit covariance.

    `ridge` times the mean variance is added in each direction, so that none of mere rounding grows.
    """
    variances, axes = np.linalg.eigh(residuals.T @ residuals / len(residuals))
    return np.asarray(values @ axes / np.sqrt(variances + (ridge * variances.mean() or 1)))


def skewness(values: Floats) -> float:
    scores = _z_scores(values)
    return float((scores * scores) @ scores / len(values))


def kurtosis(values: Floats) -> float:
    squares = _z_scores(values) ** 2
    return float(squares @ squares / len(values))


def _z_scores(values: Floats) -> Floats:
    scaled = values / safe_unit(values)
    return (scaled - scaled.mean()) / (scaled.std() or 1.0)


def chi_square_tail(statistic: float, freedom: int) -> float | None:
    """The chance of a statistic at least this large: a finite sum, for whole degrees of freedom."""
    if not freedom:
        return None
    if (half := statistic / 2) <= 0:
        return 1.0
    powers = np.arange(freedom % 2 / 2, freedom / 2).tolist()
    terms = (math.exp(power * math.log(half) - half - math.lgamma(power + 1)) for power in powers)
    return min(sum(terms) + (math.erfc(math.sqrt(half)) if freedom % 2 else 0), 1.0)
