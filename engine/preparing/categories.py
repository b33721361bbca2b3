"""Each row's category, in a column that is tabulated or compared as categories."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.dataset import Classes
from engine.errors import DataError, SettingError
from engine.preparing.coding import labels_of, number_text
from engine.preparing.content import FEW_VALUES, MOST_CATEGORIES, Content
from engine.reading.cells import folded
from engine.wording import count, number

MOST_CLASSES = 1000
"""Tables of classes by clusters grow with the square of this."""
# A described column with many values is tabulated in this many bands.
_BANDS = 4


def categories(content: Content, rows: Ints) -> Classes:
    """The categories of these rows, in natural order: 2 before 10, "never" before "always"."""
    column, values = content.column, content.values[rows]
    has_number = ~np.isnan(values)
    numbers, of_numbers = np.unique(values[has_number], return_inverse=True)
    spellings, wordings = content.spellings, dict(column.value_labels)
    wordings |= {0: "blank"} if "" in content.coding.words else {}
    wordings |= {value: spellings[word] for word, value in content.numbering.items()}
    names = [wordings.get(n) or number_text(n) for n in numbers.tolist()]
    if column.words and not content.numeric:
        words = sorted(spellings, key=_natural)
        place = {word: index for index, word in enumerate(words, len(names))}
        places = np.array([place.get(folded(text), -1) for text in column.words.texts] + [-1])
        keys = places[column.words.codes[rows]]
        names += [spellings[word] for word in words]
    else:
        keys = np.full(len(rows), -1)
    keys[has_number] = of_numbers
    return _in_use(column.name, names, keys)


def _natural(word: str) -> list[tuple[int, str]]:
    parts = re.split(r"([0-9]+)", word)
    return [(len(p.lstrip("0")), p.lstrip("0")) if i % 2 else (0, p) for i, p in enumerate(parts)]


def _in_use(column: str, names: Sequence[str], keys: Ints) -> Classes:
    used = np.flatnonzero(np.bincount(keys + 1, minlength=len(names) + 1)[1:])
    codes = np.full(len(names) + 1, -1)
    codes[used] = np.arange(len(used))
    return Classes(column, tuple(names[index] for index in used.tolist()), codes[keys])


def described(content: Content, rows: Ints) -> Classes:
    """Like `categories`, but never more of them than a table can show."""
    values = content.values[rows]
    if content.numeric and (content.distinct > FEW_VALUES or (values % 1 > 0).any()):
        return _bands(content.column.name, values)
    found = categories(content, rows)
    if len(found.names) <= MOST_CATEGORIES:
        return found
    common = np.argsort(-np.bincount(found.codes + 1)[1:], kind="stable")[: MOST_CATEGORIES - 1]
    stays = (found.codes < 0) | np.isin(found.codes, common)
    keys = np.where(stays, found.codes, len(found.names))
    return _in_use(found.column, [*found.names, "(other)"], keys)


def _bands(name: str, values: Floats) -> Classes:
    known = np.sort(values[~np.isnan(values)])
    if not len(known):
        return Classes(name, (), np.full(len(values), -1))
    lows = np.unique(known[np.arange(_BANDS) * len(known) // _BANDS])
    edges = [*np.searchsorted(known, lows).tolist(), len(known)]
    ends = [dict.fromkeys((number(known[a]), number(known[b - 1]))) for a, b in pairwise(edges)]
    codes = np.where(np.isnan(values), -1, np.searchsorted(lows, values, "right") - 1)
    return Classes(name, tuple(" to ".join(pair) for pair in ends), codes, values)


def marked_classes(block: Sequence[Content], rows: Ints) -> Classes:
    """The classes of a block of columns in which a 1 marks each row's class."""
    marks = np.column_stack([np.nan_to_num(content.values) for content in block])
    wrong = ~np.isin(marks, (0, 1)).all(axis=1) | (marks.sum(axis=1) > 1)
    if wrong.any():
        row = np.flatnonzero(wrong)[:1]
        cells = " ".join(content.column.cells(row)[0] for content in block)
        raise DataError(
            f"Row {row[0] + 1:,} has {cells} in its class columns, which must hold one 1 and "
            "otherwise 0. Check --data-cols and --categories."
        )
    names = [
        c.name if c.column.heading is not None or c.name != c.coding.column else f"class {number}"
        for number, c in enumerate(block, 1)
    ]
    return _in_use("class", names, np.where(marks.any(axis=1), marks.argmax(axis=1), -1)[rows])


def as_categories(content: Content) -> Content:
    """With a coding that gives its categories the numbers 0, 1, ..."""
    if content.distinct > MOST_CATEGORIES:
        raise SettingError(
            "include",
            f"{content.name} has {count(content.distinct, 'different text')}, too many to be "
            "categories, so it cannot be clustered on.",
        )
    column, found = content.column, categories(content, np.arange(len(content.values)))
    # One row for each way in which each category was typed.
    said = column.words.codes if column.words else 0
    rows = np.unique(said * np.int64(MOST_CATEGORIES + 1) + found.codes + 1, return_index=True)[1]
    rows = rows[found.codes[rows] >= 0]
    words = dict(zip(map(folded, labels_of(column, rows)), found.codes[rows].tolist(), strict=True))
    coding = replace(content.coding, words=words, is_closed=True, levels=found.names)
    return replace(content, coding=coding)
