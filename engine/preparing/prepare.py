"""From a table to a data set."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.dataset import Classes, Dataset
from engine.data.scaling import Scaling, deviations, fit_scaling, scaling_note
from engine.data.source import ColumnUse, Role, Source
from engine.data.table import Column, Table
from engine.errors import DataError, SettingError
from engine.preparing.categories import categories, described, marked_classes
from engine.preparing.content import Content, look_at
from engine.preparing.features import Feature, average, features_of, reverse
from engine.preparing.guess import ONE_HOT, Choice, guess_roles
from engine.preparing.missing import FEWEST_TO_JUDGE, chosen_codes, fill, rows_to_keep
from engine.preparing.naming import Names
from engine.preparing.notes import role_notes, span, value_notes
from engine.preparing.options import ColumnOptions
from engine.preparing.pictures import find_picture
from engine.preparing.questionnaire import share_a_scale, without_near_codes
from engine.preparing.roles import CATEGORY_METRICS, choose_roles, matrix_roles
from engine.progress import Progress, unwatched
from engine.reading.kinds import Kind
from engine.wording import count, listing

# Tables of classes by clusters grow with the square of this.
_MOST_CLASSES = 1000
_ROWS_AT_ONCE = 1 << 13


def prepare(
    table: Table, options: ColumnOptions, metric: str | None = None, progress: Progress = unwatched
) -> Dataset:
    """`metric` is the distance that the user asked for, if any."""
    is_matrix = metric == "precomputed"
    codes = () if is_matrix else chosen_codes(options.missing_codes)
    if codes is None and len(table.columns) == 1 and len(table) < FEWEST_TO_JUDGE:
        codes = ()  # A wrong guess would cost a whole row.
    contents = _renamed(look_at(table.columns, codes, progress), options.names, table)
    if codes is None and not find_picture(contents):
        contents = without_near_codes(contents)
    names = Names([c.column.name for c in contents], [column.name for column in table.columns])
    if is_matrix:
        choices, picture = matrix_roles(contents, names, options), None
    else:
        choices, picture = choose_roles(contents, names, options, metric)
    if picture and codes is None:  # 99 is a shade like any other.
        for place in (place for place in picture.places if contents[place].codes):
            contents[place] = look_at([contents[place].column], (), unwatched)[0]
    progress("preparing", 0.5)
    uses = [
        ColumnUse(
            c.column, role.role, role.reason, len(table) - c.present, role.identifies, span(c)
        )
        for c, role in zip(contents, choices, strict=True)
    ]
    notes = [*table.notes, *role_notes(uses), *value_notes(contents, uses)]
    items, suited = _items(contents, choices, metric, notes)
    if not items:
        raise _nothing_to_cluster(table, uses)
    features = items
    if not is_matrix:
        features, said = reverse(items, contents, names.places("reverse", options.reverse))
        features, more = average(features) if options.average else (features, ())
        notes += said + more
    rows = _rows(items, "refuse" if is_matrix else options.missing, notes)
    values = _matrix(features, rows, progress)
    levels = {place: feature.levels for place, feature in enumerate(features) if feature.levels}
    gaps = np.isnan(values) if np.isnan(values.min()) else None
    if gaps is not None:
        notes.append(fill(values, gaps, range(len(features)) if metric == "hamming" else levels))
    is_picture = picture and [f.places for f in features] == [(p,) for p in picture.places]
    shape = picture.shape if picture and is_picture else None
    if shape and not options.image_shape:
        notes.append(f"Each row is a picture of {shape[0]} by {shape[1]} pixels.")
    elif options.image_shape and not shape:
        notes.append("No pictures are shown, since the columns clustered on are not the pixels.")
    progress("preparing", 0.9)
    clustered = [c for c, use in zip(contents, uses, strict=True) if use.role is Role.CLUSTERED]
    as_they_are = suited != "euclidean" or is_picture or share_a_scale(clustered)
    kind = "none" if is_matrix or (as_they_are and options.scale == "auto") else options.scale
    scaling = _scale(values, kind, features, notes)
    for feature in features:
        for place in feature.places:
            uses[place] = replace(uses[place], feeds=feature.name)
    tabulated = [c for c, use in zip(contents, uses, strict=True) if use.role is Role.DESCRIBED]
    return Dataset(
        values,
        tuple(feature.name for feature in features),
        table.name,
        scaling,
        _classes(contents, choices, rows, table.has_header, notes),
        tuple(found for c in tabulated if (found := described(c, rows)).names),
        levels,
        suited,
        shape,
        Source(table, tuple(uses), rows),
        tuple(notes),
        gaps,
    )


def _renamed(contents: list[Content], names: tuple[str, ...], table: Table) -> list[Content]:
    """Names go to the columns from the left, or to the measurements if there is one for each."""
    if not names:
        return contents
    if len(names) > len(contents):
        raise SettingError(
            "names", f"There are {len(names)} names for {count(len(contents), 'column')}."
        )
    guessed = guess_roles(contents, find_picture(contents))
    measured = [place for place, choice in enumerate(guessed) if choice.role is Role.CLUSTERED]
    places = measured if len(measured) == len(names) else range(len(names))
    columns: list[Column] = list(table.columns)
    for place, name in zip(places, names, strict=True):
        heading = None if columns[place].heading is None else name
        columns[place] = replace(columns[place], name=name, heading=heading)
    shown = [column.name for column in columns]
    if repeated := next((name for name in names if shown.count(name) > 1), None):
        raise SettingError("names", f"Two columns would be named {repeated}.")
    return [replace(c, column=column) for c, column in zip(contents, columns, strict=True)]


def _items(
    contents: Sequence[Content], choices: Sequence[Choice], metric: str | None, notes: list[str]
) -> tuple[list[Feature], str]:
    """The columns to cluster on as numbers, and the distance that suits them."""
    are_kinds = [choice.is_category for choice in choices if choice.role is Role.CLUSTERED]
    compares_kinds = metric in CATEGORY_METRICS or (metric is None and all(are_kinds))
    items = [
        item
        for place, (content, choice) in enumerate(zip(contents, choices, strict=True))
        if choice.role is Role.CLUSTERED
        for item in features_of(content, place, choice.is_category and compares_kinds)
    ]
    sequences = [i for i in items if contents[i.places[0]].holds is Kind.SEQUENCE]
    if sequences:
        notes.append(f"Split the DNA into {len(sequences)} positions, coded A 0, C 1, G 2, T 3.")
    if metric in (*CATEGORY_METRICS, "precomputed"):
        return items, metric or ""
    coded = [item for item in items if item.levels]
    if len(coded) < len(items) and all(len(item.levels) <= 2 for item in coded):
        for item in coded:  # Two kinds are one step apart, whichever is called 0.
            steps = ", ".join(f"{level} {code}" for code, level in enumerate(item.levels))
            notes.append(f"Read {item.name} as {steps}.")
        return [replace(item, levels=()) for item in items], "euclidean"
    suited = "hamming" if len(coded) == len(items) else "gower"
    if kinds := [item.name for item in coded if item not in sequences]:
        if metric:
            raise SettingError(
                "metric",
                f"The distance {metric} needs numbers, but there are categories in "
                f"{listing(kinds)}. Give --metric {suited}, or leave them out with --describe.",
            )
        notes.append(f"The distance is {suited}, since there are categories in {listing(kinds)}.")
    return items, suited


def _nothing_to_cluster(table: Table, uses: Sequence[ColumnUse]) -> DataError:
    found = "; ".join(f"{use.column.name}: {use.role}, {use.reason}" for use in uses[:4])
    if len(uses) > 4:
        found += "; ..."
    return DataError(
        f"{table.name} has no column left to cluster on ({found}). "
        "Name columns with --columns. For categories, give --metric gower; if the file was split "
        "wrongly, --delimiter."
    )


def _rows(items: Sequence[Feature], policy: str, notes: list[str]) -> Ints:
    gaps = np.zeros(len(items[0].values), dtype=np.int32)
    for item in items:
        gaps += np.isnan(item.values)
        if policy == "refuse" and gaps.any():
            raise DataError(
                f"The distance matrix has no number in row {np.argmax(gaps > 0) + 1:,} of the "
                f"column {item.name}. It must be complete, on both sides of the diagonal."
            )
    kept, said = rows_to_keep(gaps, len(items), policy)
    notes += said
    return np.flatnonzero(kept)


def _matrix(features: Sequence[Feature], rows: Ints, progress: Progress) -> Floats:
    """(n, d), filled in blocks that stay in the cache."""
    values = np.empty((len(rows), len(features)))
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        progress("preparing", 0.5 + 0.3 * first / len(rows))
        block = slice(first, first + _ROWS_AT_ONCE)
        for place, feature in enumerate(features):
            values[block, place] = feature.values[rows[block]]
    return values


def _scale(values: Floats, kind: str, features: Sequence[Feature], notes: list[str]) -> Scaling:
    """Scales the values in place, since a copy of a large table is dear."""
    coded = [place for place, feature in enumerate(features) if feature.levels]
    scaling = fit_scaling(values, kind, coded)
    if scaling.kind != "none":
        if kind == "auto":
            notes.append(scaling_note(deviations(values), [feature.name for feature in features]))
        values -= scaling.offset
        values /= scaling.unit
    return scaling


def _classes(
    contents: Sequence[Content],
    choices: Sequence[Choice],
    rows: Ints,
    named: bool,
    notes: list[str],
) -> Classes | None:
    known = [place for place, choice in enumerate(choices) if choice.role is Role.CLASS]
    if not known:
        return None
    first = contents[known[0]]
    if choices[known[0]] is ONE_HOT:
        classes = marked_classes([contents[place] for place in known], rows, named)
    elif first.distinct > _MOST_CLASSES or first.distinct > max(first.present // 2, 20):
        raise SettingError(
            "truth",
            f"{first.column.name} has {count(first.distinct, 'different value')}, too many to be "
            "classes. To compare it with the clusters, use --describe.",
        )
    else:
        classes = categories(first, rows)
    if unknown := int(np.count_nonzero(classes.codes < 0)):
        notes.append(f"The class is not known for {count(unknown, 'row')}.")
    return classes if classes.names else None
