"""From a table to a data set, in three steps: roles, cells and space."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.data.arrays import Flags, Floats, Ints
from engine.data.dataset import Dataset
from engine.data.source import ColumnUse, Role, Source
from engine.data.table import Table
from engine.errors import DataError
from engine.preparing.categories import described
from engine.preparing.cloud import Cloud
from engine.preparing.content import Content, look_at
from engine.preparing.gaps import Prototypes, can_be_placed, filled_note, left_out_note
from engine.preparing.guess import Choice
from engine.preparing.items import items_of
from engine.preparing.missing_codes import FEWEST_TO_JUDGE, chosen_codes
from engine.preparing.naming import Names
from engine.preparing.neighbours import are_counts
from engine.preparing.notes import role_notes, span, steps_of, value_notes
from engine.preparing.options import AUTO, NONE, ColumnOptions
from engine.preparing.pictures import ImageLayout, find_picture
from engine.preparing.preparation import Feature, Preparation
from engine.preparing.questionnaire import share_a_scale, without_near_codes
from engine.preparing.roles import (
    choose_roles,
    is_distance_matrix,
    known_classes,
    matrix_roles,
    renamed,
)
from engine.preparing.scores import average, features_of, reverse_items
from engine.preparing.space import fit_space
from engine.preparing.wild import without_wild
from engine.preparing.word_scales import chosen_scales
from engine.progress import Progress, unwatched


def prepare(
    table: Table, options: ColumnOptions, metric: str | None = None, progress: Progress = unwatched
) -> Dataset:
    """`metric` is the distance that the user asked for, if any."""
    notes = list(table.notes)
    if metric is None and not options.columns and is_distance_matrix(table.columns):
        metric = "precomputed"
        notes.append(
            "Took the table as a matrix of distances, since it is square, symmetric and zero on "
            "its diagonal. If its rows are points, give --metric euclidean."
        )
    is_matrix = metric == "precomputed"

    # Roles
    contents, names, choices, picture = _roles(table, options, metric, progress)
    uses = [
        ColumnUse(
            c.column,
            role.role,
            role.reason,
            len(table) - c.present,
            role.identifies,
            span(c),
            words=steps_of(c),
        )
        for c, role in zip(contents, choices, strict=True)
    ]
    notes += [*role_notes(uses), *value_notes(contents, uses)]
    items, suited = items_of(contents, choices, metric, notes)
    if not items:
        raise _nothing_to_cluster(table, uses)
    is_picture = picture is not None and list(items) == list(picture.places)

    # Cells
    if not (options.keeps_wild or is_matrix or is_picture or suited == "hamming"):
        items = without_wild(items, notes)
    groups, alphas = [[place] for place in items], dict[str, float]()
    if not is_matrix:
        chosen = _listed(names, "reverse", options.reverse)
        items = reverse_items(items, contents, chosen, options.average, notes)
        groups, alphas = average(items, notes) if options.average else (groups, alphas)
    preparation = Preparation(features_of(groups, items))
    values, gaps, rows = _cells(
        preparation, table, "refuse" if is_matrix else options.missing, notes, progress
    )

    # Space
    levels = {} if suited == "euclidean" else _levels(preparation.features)
    if not is_matrix:
        one_unit = is_picture or suited == "hamming" or share_a_scale(list(items.values()))
        counts = not one_unit and not levels and are_counts(items.values())
        cloud = Cloud(values, preparation.columns, levels, one_unit, counts)
        logged = _logged(_listed(names, "log", options.log), groups, preparation)
        scaling, said = fit_space(cloud, options.scale, logged, suited != "euclidean")
        preparation = replace(preparation, scaling=scaling)
        notes += said
    coded = range(values.shape[1]) if suited == "hamming" else levels
    find_prototypes = partial(Prototypes.of, values, coded, suited != "euclidean")
    preparation = replace(preparation, missing=options.missing, find_prototypes=find_prototypes)
    if gaps is not None:
        preparation.prototypes.fill(values, gaps, progress)
        notes.append(filled_note(gaps))

    shape = picture.shape if picture and is_picture and len(groups) == len(items) else None
    if shape and not options.image_shape:
        notes.append(f"Each row is a picture of {shape[0]} by {shape[1]} pixels.")
    elif options.image_shape and not shape:
        notes.append("No pictures are shown, since the columns clustered on are not the pixels.")
    logs = {preparation.columns[column] for column in preparation.scaling.logs}
    for places, feature in zip(groups, preparation.features, strict=True):
        for place in places:
            uses[place] = replace(
                uses[place],
                span=span(items[place]),
                feeds=feature.name,
                is_reversed=items[place].coding.mirror is not None,
                is_logged=feature.name in logs,
                wild=contents[place].present - items[place].present,
            )
    tabulated = [c for c, use in zip(contents, uses, strict=True) if use.role is Role.DESCRIBED]
    return Dataset(
        values,
        preparation.columns,
        table.name,
        preparation.scaling,
        known_classes(contents, choices, rows, notes),
        tuple(found for c in tabulated if (found := described(c, rows)).names),
        levels,
        suited,
        shape,
        Source(table, tuple(uses), rows),
        tuple(notes),
        gaps,
        alphas,
        preparation,
    )


def _roles(
    table: Table, options: ColumnOptions, metric: str | None, progress: Progress
) -> tuple[list[Content], Names, list[Choice], ImageLayout | None]:
    codes, markers = ((), []) if metric == "precomputed" else chosen_codes(options.missing_codes)
    if codes is None and len(table.columns) == 1 and len(table) < FEWEST_TO_JUDGE:
        codes = ()  # A wrong guess would cost a whole row.
    contents = look_at(table.columns, codes, markers, chosen_scales(options.order), progress)
    contents = renamed(contents, options.names, table)
    if codes is None and not find_picture(contents):
        contents = without_near_codes(contents)
    names = Names([content.name for content in contents], [column.name for column in table.columns])
    if metric == "precomputed":
        return contents, names, matrix_roles(contents, names, options), None
    choices, picture = choose_roles(contents, names, options, metric)
    if picture and codes is None:  # 99 is a shade like any other.
        for place in (place for place in picture.places if contents[place].codes):
            plain = look_at([table.columns[place]], (), (), (), unwatched)[0]
            contents[place] = replace(plain, column=contents[place].column)
    return contents, names, choices, picture


def _nothing_to_cluster(table: Table, uses: Sequence[ColumnUse]) -> DataError:
    found = "; ".join(f"{use.column.name}: {use.role}, {use.reason}" for use in uses[:4])
    if len(uses) > 4:
        found += "; ..."
    return DataError(
        f"{table.name} has no column left to cluster on ({found}). "
        "Name columns with --columns. For categories, give --metric gower; if the file was split "
        "wrongly, --delimiter."
    )


def _listed(names: Names, setting: str, typed: Sequence[str]) -> list[int] | None:
    """The columns that an option names; None if they are to be guessed."""
    word = typed[0].lower() if len(typed) == 1 and names.one(typed[0]) is None else ""
    if not typed or word == AUTO:
        return None
    return [] if word == NONE else names.places(setting, typed)


def _cells(
    preparation: Preparation, table: Table, policy: str, notes: list[str], progress: Progress
) -> tuple[Floats, Flags | None, Ints]:
    """The values of the rows that can be placed, where their gaps are, and which rows they are."""
    values = preparation.apply(table, progress)
    if not np.isnan(values.min()):
        return values, None, np.arange(len(values))
    gaps = np.isnan(values)
    if policy == "refuse":
        column, row = np.argwhere(gaps.T)[0]
        raise DataError(
            f"The distance matrix has no number in row {row + 1:,} of the column "
            f"{preparation.columns[column]}. It must be complete, on both sides of the diagonal."
        )
    if not (kept := can_be_placed(gaps, policy)).all():
        notes.append(left_out_note(kept, policy))
        values, gaps = values[kept], gaps[kept]
    return values, gaps if gaps.any() else None, np.flatnonzero(kept)


def _levels(features: Sequence[Feature]) -> dict[int, tuple[str, ...]]:
    each = (feature.codings[0].levels for feature in features for _ in feature.names)
    return {column: levels for column, levels in enumerate(each) if levels}


def _logged(
    places: list[int] | None, groups: Sequence[Sequence[int]], preparation: Preparation
) -> list[int] | None:
    """The data set's columns that these columns of the table became."""
    if places is None:
        return None
    features = zip(groups, preparation.features, strict=True)
    sources = (group for group, feature in features for _ in feature.names)
    wanted = set(places)
    return [column for column, group in enumerate(sources) if wanted.intersection(group)]
