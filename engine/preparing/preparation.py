"""All that was learnt from a table, as plain data, so that new rows can take the same way."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from engine.data.arrays import Flags, Floats
from engine.data.dataset import Placed
from engine.data.scaling import Longitude, Scaling
from engine.data.table import Column, Table
from engine.errors import DataError
from engine.preparing.coding import Coding
from engine.preparing.gaps import Prototypes, can_be_placed
from engine.progress import Progress, unwatched
from engine.reading.cells import folded
from engine.wording import listing

_ROWS_AT_ONCE = 1 << 13


class Feature(NamedTuple):
    """What is clustered on: one column, the mean of several items, or a sequence's positions."""

    name: str
    codings: tuple[Coding, ...]

    @property
    def names(self) -> list[str]:
        positions = range(1, self.codings[0].letters + 1)
        return [f"{self.name} {position}" for position in positions] or [self.name]


@dataclass(frozen=True, eq=False)
class Preparation:
    features: tuple[Feature, ...]
    scaling: Scaling = field(default_factory=Scaling)
    missing: str = "fill"
    """As `--missing`."""
    find_prototypes: Callable[[], Prototypes] | None = None
    """Called only once there is a gap to fill, or all is to be saved."""

    @cached_property
    def prototypes(self) -> Prototypes:
        assert self.find_prototypes
        return self.find_prototypes()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(name for feature in self.features for name in feature.names)

    def apply(self, table: Table, progress: Progress = unwatched) -> Floats:
        """(rows, d) in the space clustered, with NaN for gaps and wild values; or a refusal."""
        parts = list(self._parts(self._columns_of(table)))
        values = np.empty((len(table), len(parts)))
        for first in range(0, len(table), _ROWS_AT_ONCE):  # In blocks that stay in the cache.
            progress("preparing", 0.5 + 0.3 * first / len(table))
            block = slice(first, first + _ROWS_AT_ONCE)
            for place, part in enumerate(parts):
                values[block, place] = part[block]
        return self.scaling.rescale(self.scaling.transform(values))

    def place(self, table: Table, progress: Progress = unwatched) -> Placed:
        """The rows as `prepare` would give them. Each is placed without regard to the others."""
        values, wild = self.apply(table, progress), self._wild(self._columns_of(table))
        values[wild] = np.nan
        rows = np.flatnonzero(can_be_placed(np.isnan(values), self.missing))
        values = values[rows]
        if (gaps := np.isnan(values)).any():
            self.prototypes.fill(values, gaps, progress)
        return Placed(values, gaps, wild, rows)

    def _wild(self, columns: Mapping[str, Column]) -> Flags:
        """(rows, d) the values that lie beyond their bounds, or that have no log."""
        wild = [
            np.any([coding.are_wild(columns[coding.column]) for coding in feature.codings], axis=0)
            for feature in self.features
            for _ in feature.names
        ]
        for place, part in enumerate(self._parts(columns)):
            if place in self.scaling.logs:
                wild[place] |= (part < 0) | (part + self.scaling.logs[place] == 0)
        return np.column_stack(wild)

    def _columns_of(self, table: Table) -> dict[str, Column]:
        exact = {column.name: column for column in table.columns}
        needed = [coding.column for feature in self.features for coding in feature.codings]
        spare = {folded(name): exact[name] for name in exact.keys() - set(needed)}
        if lacking := [name for name in needed if name not in exact and folded(name) not in spare]:
            raise DataError(f"{table.name} has no column named {listing(lacking, 'or')}.")
        return {name: exact.get(name) or spare[folded(name)] for name in needed}

    def _parts(self, columns: Mapping[str, Column]) -> Iterator[Floats]:
        for _, codings in self.features:
            first = codings[0]
            if first.letters:
                yield from first.positions(columns[first.column])
            elif len(codings) == 1:
                yield first.numbers(columns[first.column])
            else:
                items = np.array([coding.numbers(columns[coding.column]) for coding in codings])
                answered = np.count_nonzero(~np.isnan(items), axis=0)
                yield np.nansum(items, axis=0) / np.where(answered > 0, answered, np.nan)

    def to_json(self) -> dict[str, Any]:
        scaling, plain = self.scaling, asdict(Coding(""))
        return {
            "features": [
                {
                    "name": name,
                    "from": [
                        {key: value for key, value in asdict(coding).items() if value != plain[key]}
                        for coding in codings
                    ],
                }
                for name, codings in self.features
            ],
            "scaling": {
                "kind": scaling.kind,
                "offset": scaling.offset.tolist(),
                "unit": scaling.unit.tolist(),
                "logs": list(scaling.logs.items()),
                "longitude": scaling.longitude,
            },
            "missing": self.missing,
            "prototypes": {
                "points": self.prototypes.points.tolist(),
                "coded": self.prototypes.coded,
                "by_range": self.prototypes.by_range,
            },
        }

    @classmethod
    def from_json(cls, stored: Any) -> "Preparation":
        """What `to_json` gave; or a refusal."""
        try:
            features = tuple(
                Feature(str(feature["name"]), tuple(map(_coding, feature["from"])))
                for feature in stored["features"]
            )
            columns = range(sum(len(feature.names) for feature in features))
            scaling, prototypes = (
                _scaling(stored["scaling"], columns),
                _prototypes(stored["prototypes"], columns),
            )
            return cls(features, scaling, str(stored["missing"]), lambda: prototypes)
        except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
            raise DataError(f"The saved preparation is damaged ({error!r}).") from None


def _coding(stored: Mapping[str, Any]) -> Coding:
    given = asdict(Coding(**stored))
    bounds = tuple(map(float, given["bounds"]))
    if len(bounds) not in (0, 2) or int(given["letters"]) < 0:
        raise ValueError("bounds or letters")
    return Coding(
        str(given["column"]),
        {str(word): float(value) for word, value in given["words"].items()},
        bool(given["is_closed"]),
        str(given["unit"]),
        tuple(map(str, given["gap_words"])),
        tuple(map(float, given["gap_numbers"])),
        tuple(map(str, given["levels"])),
        int(given["letters"]),
        bounds,
        None if given["mirror"] is None else float(given["mirror"]),
    )


def _scaling(stored: Mapping[str, Any], columns: range) -> Scaling:
    offset, unit = (np.array(stored[part], dtype=float) for part in ("offset", "unit"))
    shape = (1,) if stored["kind"] == "none" else (len(columns),)
    if not (offset.shape == unit.shape == shape and np.isfinite([offset, unit]).all()):
        raise ValueError("offset or unit")
    longitude = None
    if stored["longitude"]:
        column, cut, lowest = stored["longitude"]
        longitude = Longitude(columns[column], float(cut), float(lowest))
    logs = {columns[column]: float(shift) for column, shift in stored["logs"]}
    return Scaling(str(stored["kind"]), offset, unit, logs, longitude)


def _prototypes(stored: Mapping[str, Any], columns: range) -> Prototypes:
    points = np.array(stored["points"], dtype=float)
    if points.shape[1:] != (len(columns),) or not np.isfinite(points).all():
        raise ValueError("prototypes")
    coded = tuple(columns[column] for column in stored["coded"])
    return Prototypes(points, coded, bool(stored["by_range"]))
