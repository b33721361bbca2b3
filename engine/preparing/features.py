"""The columns that are clustered on, as numbers: coded, reversed, and averaged into scores."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.data.arrays import Floats
from engine.errors import DataError, SettingError
from engine.preparing.categories import categories, positions
from engine.preparing.content import Content
from engine.preparing.guess import MOST_CATEGORIES
from engine.preparing.naming import REVERSED, stem_of
from engine.reading.cells import DNA_LETTERS
from engine.reading.kinds import Kind
from engine.wording import count, listing, number

# Millions of numbers of this size still have a sum.
_LARGEST = 1e300


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    values: Floats
    """(rows,) NaN where it is missing."""
    places: tuple[int, ...]
    """The table's columns that it was made from."""
    levels: tuple[str, ...] = ()
    """The names of codes 0, 1, ..., if it holds categories."""


def features_of(content: Content, place: int, as_category: bool) -> list[Feature]:
    name = content.column.name
    if content.holds is Kind.SEQUENCE:
        return [
            Feature(f"{name} {position}", letters, (place,), DNA_LETTERS)
            for position, letters in enumerate(positions(content), 1)
        ]
    if content.numeric and not as_category:
        if abs(largest := max(content.ends, key=abs)) > _LARGEST:
            raise DataError(
                f"{name} holds {largest!r}, which is too large to add up. If it means no value, "
                f"give --missing-codes {largest!r}."
            )
        return [Feature(name, content.values, (place,))]
    if content.holds is Kind.BLANK:
        raise SettingError("include", f"{name} is empty, so it cannot be clustered on.")
    if content.distinct > MOST_CATEGORIES:
        raise SettingError(
            "include",
            f"{name} has {count(content.distinct, 'different text')}, too many to be categories, "
            "so it cannot be clustered on.",
        )
    found = categories(content, np.arange(len(content.values)))
    return [Feature(name, np.where(found.codes < 0, np.nan, found.codes), (place,), found.names)]


def reverse(
    features: Sequence[Feature], contents: Sequence[Content], places: Collection[int]
) -> tuple[list[Feature], tuple[str, ...]]:
    """Mirror these columns on their scale."""
    for place in places:
        if not contents[place].numeric:
            name = contents[place].column.name
            raise SettingError("reverse", f"{name} holds no numbers, so it cannot be reversed.")
    result, by_scale = [], dict[tuple[float, float], list[str]]()
    for feature in features:
        if feature.places[0] in places and not feature.levels:
            low, high = _scale_ends(contents[feature.places[0]], contents)
            by_scale.setdefault((low, high), []).append(feature.name)
            values = low + high - feature.values
            feature = replace(feature, name=feature.name + REVERSED, values=values)
        result.append(feature)
    return result, tuple(
        f"Reversed {listing(names)}: {number(low)} counts as {number(high)}."
        for (low, high), names in by_scale.items()
    )


def _scale_ends(item: Content, contents: Sequence[Content]) -> tuple[float, float]:
    """Nobody may have given this item its lowest answer, but somebody gave it to its siblings."""
    stem = stem_of(item.column.name)
    siblings = [c for c in contents if c.numeric and stem and stem_of(c.column.name) == stem]
    low, high = item.ends
    # A sibling more than twice as wide is on another scale.
    ends = [
        c.ends for c in siblings if max(c.ends[1], high) - min(c.ends[0], low) <= 2 * (high - low)
    ]
    return min([low, *(end[0] for end in ends)]), max([high, *(end[1] for end in ends)])


def average(features: Sequence[Feature]) -> tuple[list[Feature], tuple[str, ...]]:
    """Items that share a stem become one score: the mean of those that a row answered."""
    groups: dict[str | int, list[Feature]] = {}
    for index, feature in enumerate(features):
        stem = "" if feature.levels else stem_of(feature.name.removesuffix(REVERSED))
        groups.setdefault(stem.casefold() or index, []).append(feature)
    taken = {feature.name for feature in features}
    result = [_score(items, taken) if len(items) > 1 else items[0] for items in groups.values()]
    scores = [feature for feature in result if len(feature.places) > 1]
    if not scores:
        return result, ("Nothing was averaged: no two columns are named like Use1 and Use2.",)
    items = count(sum(len(score.places) for score in scores), "item")
    return result, (
        f"Averaged {items} into {count(len(scores), 'score')}, each over the items that a row "
        f"answered: {listing(score.name for score in scores)}.",
    )


def _score(items: Sequence[Feature], taken: Collection[str]) -> Feature:
    total, answered = np.zeros((2, len(items[0].values)))
    for item in items:
        total += np.nan_to_num(item.values)
        answered += ~np.isnan(item.values)
    stem = stem_of(items[0].name.removesuffix(REVERSED))
    return Feature(
        f"{stem} (mean)" if stem in taken else stem,
        total / np.where(answered > 0, answered, np.nan),
        tuple(item.places[0] for item in items),
    )
