"""The space that is clustered: which columns are logged, and how they are weighed.

The rules are tried in order, and the first that holds decides.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.data.arrays import Floats
from engine.data.scaling import UNLIKE_SPREAD, Longitude, Scaling, deviations, fit_scaling
from engine.errors import SettingError
from engine.preparing import name_hints as hints
from engine.preparing.content import FEW_VALUES
from engine.preparing.evidence import (
    best_parts,
    blurred,
    judged_rows,
    kurtosis,
    rise_together,
    skewness,
    standard_ranks,
)
from engine.wording import listing, number

_KM_PER_DEGREE = 111.195
# Fewer rows show neither a tail nor groups.
_FEWEST_FOR_SHAPE = 20
# Wine's most skewed column has 1.1, and is no amount; wholesale's least skewed has 2.6.
_LONG_TAIL = 1.2
# Logs would hardly change a column whose top twentieth is not this many times its lowest.
_LEAST_TIMES = 4
# Logs must fit better by this many nats a row, which they do where spread grows with the level.
_BETTER_IN_LOGS = 0.05
# One column must have such a gain and skew: a long tail, or less of one that logs suit far better.
_FOR_LOGS = ((_BETTER_IN_LOGS, _LONG_TAIL), (0.5, 0.5))
# Zeros are lifted by this quantile of the other values: by 1 among counts, and in any unit alike.
_LIFT = 0.1
# The widest scatter within groups, over the lower-quartile column's whole deviation, is 1.9 for
# iris. It is more than this where one column's noise hides another's groups.
_DROWNING = 2.2
# A column in which one value fills more than this share is rare.
_RARE = 0.8
# Scaled by range, a bell curve has half the deviation of a column with groups.
_IDLE_WEIGHT = 0.5
# In nats a row: what two groups gain that are nearly 5 deviations apart.
_CLEAR = 0.25
# Kurtosis is 1.8 for an even spread and 3 for a bell curve.
_BELL = 2.3
# A wide table's columns are of one kind, and this many speak for all.
_COLUMNS_JUDGED = 60


@dataclass(frozen=True, eq=False)
class Cloud:
    """The columns to cluster on, before any scaling."""

    values: Floats
    """(n, d) with NaN in gaps."""
    names: Sequence[str]
    coded: Collection[int]
    """The columns that hold categories."""
    one_unit: bool
    """Whether all are known to share a unit: pixels, or answers on one scale."""
    counts: bool
    """Whether they are counts of many things, most of which are absent from any one row."""

    @cached_property
    def numbers(self) -> list[int]:
        return [column for column in range(len(self.names)) if column not in self.coded]

    @cached_property
    def lowest(self) -> Floats:
        """(d,) before any logs."""
        return np.fmin.reduce(self.values)

    def sample(self, column: int) -> Floats:
        values = self.values[judged_rows(len(self.values)), column]
        return np.sort(values[~np.isnan(values)])

    @cached_property
    def gains(self) -> dict[int, float]:
        """How clearly each column shows groups by itself. Ask only once the logs are taken."""
        samples = ((column, self.sample(column)) for column in self.numbers)
        return {c: best_parts(blurred(s)).gain for c, s in samples if len(s) >= _FEWEST_FOR_SHAPE}

    @cached_property
    def grouped(self) -> list[int]:
        """The columns with clear groups. A tail is no group."""
        clear = (column for column, gain in self.gains.items() if gain > _CLEAR)
        return [column for column in clear if abs(skewness(self.sample(column))) < _LONG_TAIL]

    @cached_property
    def idle(self) -> list[int]:
        """The columns that show no groups and go with no other column, beside some that do."""
        if len(self.numbers) > _COLUMNS_JUDGED or not self.grouped:
            return []
        rows = judged_rows(len(self.values))
        ranks = {column: standard_ranks(self.values[rows, column]) for column in self.numbers}
        return [
            column
            for column, own in ranks.items()
            if self.gains.get(column) == 0
            and not any(rise_together(own, other) for other in ranks.values() if other is not own)
        ]


def fit_space(
    cloud: Cloud, scale: str, logged: Collection[int] | None, by_range: bool
) -> tuple[Scaling, list[str]]:
    """Moves the cloud's values into the space, in place. None for `logged` leaves it to the rules.

    `by_range` says that the distance weighs the columns itself, as Gower's does.
    """
    if scale == "auto" and not logged and not by_range and (globe := _globe(cloud)):
        globe.rescale(globe.transform(cloud.values))
        return globe, [
            f"Took {listing(cloud.names)} as places on the globe, in km on a map that is true at "
            "their mean latitude. To take them as plain numbers, give --scale none."
        ]
    is_guessed = logged is None
    if logged is None:
        logged = () if scale == "none" else _long_tailed(cloud)
    logs = _lifts(cloud, logged)
    Scaling(logs=logs).transform(cloud.values)
    notes = [_log_note(cloud, logs, is_guessed)] if logs else []
    if scale != "auto":
        scaling = fit_scaling(cloud.values, scale, cloud.coded)
    elif not by_range and (why := _why_scale(cloud, logs)):
        scaling, damped = _z_scores(cloud)
        notes.append(f"Z-scored the columns, since {why}. To keep the units, give --scale none.")
        notes += (
            f"Gave less weight to {listing(names, most=6)} ({reason}). For plain z-scores, give "
            "--scale zscore."
            for reason, names in damped.items()
            if names
        )
    else:
        scaling = Scaling()
    scaling.rescale(cloud.values)
    return replace(scaling, logs=logs), notes


def _globe(cloud: Cloud) -> Scaling | None:
    """A map that is true to scale at the rows' mean latitude, cut at the widest empty stretch."""
    north, east = hints.latitude_and_longitude(cloud.names) or (0, 0)
    if north == east or cloud.coded:
        return None
    latitudes, longitudes = (
        v[~np.isnan(v)] for v in (cloud.values[:, north], cloud.values[:, east])
    )
    if not (len(latitudes) and len(longitudes)):
        return None
    if abs(latitudes).max() > 90 or longitudes.min() < -180 or longitudes.max() > 360:
        return None
    lowest = 0.0 if longitudes.max() > 180 else -180.0
    around = np.sort((longitudes - lowest) % 360 + lowest)
    stretches = np.diff(around, prepend=around[-1] - 360)
    cut = float(around[stretches.argmax()] - stretches.max() / 2)
    unit = np.full(2, 1 / _KM_PER_DEGREE)
    unit[east] /= max(np.cos(np.radians(latitudes)).mean(), 1e-3)
    return Scaling("globe", np.zeros(2), unit, longitude=Longitude(east, cut, lowest))


def _long_tailed(cloud: Cloud) -> list[int]:
    """Amounts and counts whose spread grows with their level, if one of them has a long tail."""
    if cloud.one_unit or len(cloud.values) < _FEWEST_FOR_SHAPE or hints.are_axes(cloud.names):
        return []
    if cloud.counts:
        return cloud.numbers
    judged = cloud.numbers[:: len(cloud.numbers) // _COLUMNS_JUDGED + 1]
    samples = {column: cloud.sample(column) for column in judged}
    amounts = [column for column in judged if _is_amount(samples[column])]
    gains = {column: _gain_in_logs(samples[column]) for column in amounts}
    skews = {column: skewness(samples[column]) for column in amounts}
    if not any(gains[c] > gain and skews[c] > skew for c in amounts for gain, skew in _FOR_LOGS):
        return []
    tailed = [column for column in amounts if gains[column] > _BETTER_IN_LOGS]
    if 2 * len(tailed) >= len(judged):  # Amounts of one kind are treated alike.
        tailed = [c for c in amounts if c in tailed or _is_evened_by_logs(samples[c])]
    if len(judged) < len(cloud.numbers):
        tailed = cloud.numbers if 2 * len(tailed) >= len(judged) else []
    return [column for column in tailed if cloud.lowest[column] >= 0]


def _is_amount(ordered: Floats) -> bool:
    rows = len(ordered)
    if rows < _FEWEST_FOR_SHAPE or ordered[0] < 0 or len(np.unique(ordered)) <= FEW_VALUES:
        return False
    is_wide = ordered[-1 - rows // 20] > _LEAST_TIMES * ordered[rows // 20]
    return bool(is_wide and np.count_nonzero(ordered) > (1 - _RARE) * rows)


def _gain_in_logs(ordered: Floats) -> float:
    """A small group at the top makes a column skewed too, but no better in logs."""
    plain = blurred(ordered)
    # Blurring moves the lowest values by half a step, which may be below 0.
    logs = np.log(plain + max(0.0 if ordered[0] else _lift(ordered), -2 * plain[0]))
    return best_parts(plain).misfit - best_parts(logs).misfit - float(logs.mean())


def _is_evened_by_logs(ordered: Floats) -> bool:
    logs = np.log(ordered + (0.0 if ordered[0] else _lift(ordered)))
    return skewness(ordered) > abs(skewness(logs))


def _lift(values: Floats) -> float:
    positive = values[values > 0]
    return float(f"{np.quantile(positive, _LIFT, method='lower'):.2g}") if len(positive) else 1.0


def _lifts(cloud: Cloud, logged: Collection[int]) -> dict[int, float]:
    """What is added to each logged column, so that its zeros have a logarithm."""
    for column in logged:
        if column in cloud.coded or cloud.lowest[column] < 0:
            what = "categories" if column in cloud.coded else "negative numbers"
            raise SettingError("log", f"{cloud.names[column]} holds {what}, which have no log.")
    if cloud.counts and logged:
        return dict.fromkeys(logged, _lift(cloud.values[judged_rows(len(cloud.values))]))
    return {c: 0.0 if cloud.lowest[c] > 0 else _lift(cloud.sample(c)) for c in logged}


def _log_note(cloud: Cloud, logs: dict[int, float], is_guessed: bool) -> str:
    names = listing((cloud.names[column] for column in logs), most=6)
    lifts = sorted(lift for lift in logs.values() if lift)
    amounts = " to ".join(dict.fromkeys(map(number, lifts[:1] + lifts[-1:])))
    added = f", adding {amounts} where there are zeros" if lifts else ""
    return (
        f"Took logs of {names}{' for their long tails' if is_guessed else ''}{added}; centres are "
        "geometric means, in the file's units."
        + (" To keep the values as they are, give --log none." if is_guessed else "")
    )


def _why_scale(cloud: Cloud, logs: Collection[int]) -> str:
    """Why the file's units cannot weigh the columns; "" if they can."""
    if cloud.one_unit or cloud.counts or len(cloud.numbers) < 2:
        return ""
    if 0 < len(logs) < len(cloud.numbers):
        return "only some are logged"
    spreads = deviations(cloud.values[judged_rows(len(cloud.values))])
    varying = sorted((c for c in cloud.numbers if spreads[c] > 0), key=spreads.__getitem__)
    if not varying:
        return ""
    narrow = spreads[varying[(len(varying) - 1) // 4]]
    if spreads[varying[-1]] <= UNLIKE_SPREAD * narrow and not _is_drowned(cloud, varying, spreads):
        return ""
    if spreads[varying[-1]] < _DROWNING * narrow:
        return f"{listing(cloud.names[column] for column in cloud.idle)} would blur the groups"
    times = number(float(spreads[varying[-1]]) / float(spreads[varying[0]]), 2)
    return f"{cloud.names[varying[-1]]} varies {times} times as much as {cloud.names[varying[0]]}"


def _is_drowned(cloud: Cloud, varying: Sequence[int], spreads: Floats) -> bool:
    """Whether mere scatter in one column outweighs what the others have to show."""
    if len(cloud.values) < _FEWEST_FOR_SHAPE or hints.are_axes(cloud.names):
        return False
    groups = spreads[cloud.grouped].max() if cloud.idle else 0.0
    if len(varying) <= 3:  # They may be a drawing, whose long side is filled more evenly.
        return any(spreads[c] > groups and kurtosis(cloud.sample(c)) > _BELL for c in cloud.idle)
    if any(spreads[column] > _IDLE_WEIGHT * groups for column in cloud.idle):
        return True
    most = _DROWNING * spreads[varying[(len(varying) - 1) // 4]]
    wide = [column for column in varying[-_COLUMNS_JUDGED:] if spreads[column] > most]
    return any(best_parts(blurred(cloud.sample(column))).scatter > most for column in wide)


def _z_scores(cloud: Cloud) -> tuple[Scaling, dict[str, list[str]]]:
    """With less weight for the columns that z-scores would blow up, and their names by reason."""
    scaling, rare = fit_scaling(cloud.values, "zscore", cloud.coded), []
    for column in cloud.numbers:
        sample = cloud.sample(column)
        if len(sample) and (sample == sample[len(sample) // 2]).mean() > _RARE:
            # It may span as many units as a column of as many zeros as ones does.
            values = cloud.values[:, column]
            half = np.fmax.reduce(values) / 2 - np.fmin.reduce(values) / 2
            if half > scaling.unit[column]:
                scaling.unit[column] = half
                rare.append(column)
    idle = [column for column in cloud.idle if column not in rare]
    scaling.unit[idle] /= _IDLE_WEIGHT
    reasons = {"nearly all rows are alike": rare, "no groups, and unrelated to the rest": idle}
    return scaling, {why: [cloud.names[c] for c in columns] for why, columns in reasons.items()}
