"""What a column holds (numbers, answers, sequences, dates or text), and whether it shows groups."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from engine.data.arrays import Flags, Floats, Ints, safe_unit
from engine.data.order import sample_by_value
from engine.data.table import Column
from engine.preparing.coding import Coding, number_in, numberings, unit_of
from engine.preparing.name_hints import words_of
from engine.preparing.naming import stem_of
from engine.progress import Progress
from engine.reading.answers import Scale, is_answer
from engine.reading.cells import Kind, folded, is_blank, is_date, is_non_answer, is_sequence, tidy
from engine.stats import jitter, rise_together, scale_step, standard_ranks

ROWS_JUDGED = 2000
"""The rules that guess look at a sample of this many rows."""
COLUMNS_JUDGED = 60
"""A wide table's columns are of one kind, so this many are enough to judge by."""
FEW_VALUES = 12
"""Up to this many different whole numbers may be codes, or the levels of a Likert scale."""
FEWEST_FOR_RANGE = 10
"""Fewer values do not show their column's range: among 1, 2 and 3, a 99 may be the other group."""
FEWEST_FOR_SHAPE = 20
MOST_CATEGORIES = 50
"""Text with more different values than this cannot be tabulated."""
# Up to this share of a column may be typing errors or remarks, and it still holds numbers.
_STRAY_SHARE = 0.2
# Up to this many different words among measurements are taken to mean a missing value.
_MOST_MARKERS = 3
_WORDS_JUDGED = 200
_REGION_CODE = re.compile(r"[A-Z]{2,5}")
_TICKS = ("1", "x", "y", "yes", "true", "on", "checked", "selected", "✓", "✔")
_NO = ("no", "false")
_HIGHEST_ANSWER, _MOST_PARTS = 10, 6
# Log-likelihood per row. Splitting gains 0 for uniform values, and `_GROUPED` for two normal groups
# 4 standard deviations apart. Chance adds about `_CHANCE` over the square root of the row count.
_GROUPED, _CHANCE = 0.1, 0.5


@dataclass(frozen=True, eq=False)
class Content:
    column: Column
    place: int
    """Its index among the table's columns."""
    judged: Ints
    """The sample of rows that the rules look at. It is the same for every column."""
    holds: Kind
    coding: Coding
    values: Floats
    """(rows,) numbers, or answers as numbers; NaN where there is none."""
    words: Counter[str]
    """How often each folded text occurs, blanks aside."""

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def is_axis(self) -> bool:
        """Whether it is named as a coordinate. These share a unit and have no meaningful zero."""
        return self.name.lower() in ("x", "y", "z")

    def is_named(self, *patterns: str) -> bool:
        return any(re.fullmatch(pattern, words_of(self.name)) for pattern in patterns)

    @property
    def numeric(self) -> bool:
        return self.holds in (Kind.NUMBER, Kind.ANSWER)

    @cached_property
    def present(self) -> int:
        """How many rows have a value, or any text in a column of text."""
        numbers = len(self.values) - int(np.count_nonzero(np.isnan(self.values)))
        return numbers if self.numeric else numbers + self.words.total()

    @property
    def missing(self) -> int:
        return len(self.values) - self.present

    @property
    def numbering(self) -> dict[str, float]:
        """The number for each worded answer that was given."""
        return {word: value for word, value in self.coding.words.items() if word in self.words}

    @property
    def known(self) -> Floats:
        return self.values[~np.isnan(self.values)] if self.missing else self.values

    @cached_property
    def sample(self) -> Floats:
        """Enough of the known values to judge their shape by, sorted."""
        known = self.values[self.judged][~np.isnan(self.values[self.judged])]
        known = np.sort(known if len(known) >= ROWS_JUDGED / 10 else self.known)
        return known[:: len(known) // (ROWS_JUDGED + 1) + 1]

    @cached_property
    def ranks(self) -> Floats:
        """Of the judged rows, for Spearman's correlation between two columns."""
        return standard_ranks(self.values[self.judged])

    def is_related(self, others: Iterable["Content"]) -> bool:
        """Whether it is correlated with one of the first others, as measurements often are."""
        some = islice((other for other in others if other is not self), COLUMNS_JUDGED)
        return any(rise_together(self.ranks, other.ranks) for other in some)

    @cached_property
    def jittered(self) -> Floats:
        """The sample, spread over the step that it was rounded to, so that ties make no groups."""
        return np.sort(jitter(self.sample, scale_step(self.sample), np.random.default_rng(0)))

    @cached_property
    def split(self) -> "ColumnSplit":
        return best_split(self.jittered)

    @cached_property
    def ends(self) -> tuple[float, float]:
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))

    @cached_property
    def whole(self) -> bool:
        """Whether it holds whole numbers only."""
        parts = (self.sample, self.values)  # The sample usually settles it.
        return self.holds is Kind.NUMBER and not any((np.floor(p) < p).any() for p in parts)

    @property
    def natural(self) -> bool:
        """Whether it holds whole numbers from 0 up, as IDs, codes and counts are."""
        return self.whole and self.ends[0] >= 0

    @cached_property
    def distinct(self) -> int:
        if self.numeric:
            return 1 + int(np.count_nonzero(np.diff(np.sort(self.known))))
        numbers = self.column.numbers
        return len(self.words) + len(set(numbers[~np.isnan(numbers)].tolist()))

    @cached_property
    def tally(self) -> tuple[Floats, Floats]:
        """The sample's different values, and the share of each."""
        values, times = np.unique(self.sample, return_counts=True)
        return values, times / len(self.sample)

    @property
    def continuous(self) -> bool:
        return len(self.tally[0]) > FEW_VALUES

    @property
    def discrete(self) -> bool:
        """Whether it holds worded answers, or only a few different whole numbers."""
        return self.holds is Kind.ANSWER or (self.whole and not self.continuous)

    @property
    def shows_shape(self) -> bool:
        """Whether it has enough values to show a tail, groups, or the levels of a scale."""
        return len(self.sample) >= FEWEST_FOR_SHAPE

    @property
    def binary(self) -> bool:
        return self.discrete and self.ends == (0, 1)

    @property
    def on_short_scale(self) -> bool:
        return self.discrete and max(map(abs, self.ends)) <= _HIGHEST_ANSWER

    def has_few(self, most: int = MOST_CATEGORIES) -> bool:
        """Whether its values recur, and are few enough to be categories."""
        return self.distinct <= min(most, max(self.present // 2, 2))

    @property
    def all_differ(self) -> bool:
        """A few repeats are allowed: some people answer twice."""
        if self.numeric and 2 * len(self.tally[0]) < len(self.sample):
            return False
        return self.distinct >= 0.95 * self.present

    @property
    def constant(self) -> bool:
        return self.ends[0] == self.ends[1] if self.numeric else self.distinct == 1

    def without(self, rows: Ints | Flags) -> "Content":
        """With the values of these rows taken as missing."""
        values = self.values.copy()
        values[rows] = np.nan
        return replace(self, values=values)

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The commonest way in which each folded text was typed."""
        if (words := self.column.words) is None:
            return {}
        texts = (words.texts[index] for index in np.argsort(-words.times, kind="stable")[::-1])
        return {word: tidy(text) for text in texts if (word := folded(text)) in self.words}


def by_values(contents: Iterable[Content]) -> list[Content]:
    """In an order that is not the file's, for rules that look at only the first few columns."""
    return sorted(contents, key=lambda c: (len(c.words), c.sample[::10].tolist(), c.name))


def series_of(contents: Iterable[Content]) -> list[list[Content]]:
    """The numbered items, such as Use1 to Use5, in one list for each stem that several share."""
    stems: dict[str, list[Content]] = {}
    for content in contents:
        stems.setdefault(stem_of(content.name).casefold(), []).append(content)
    return [series for stem, series in stems.items() if stem and len(series) > 1]


def features_of(values: Floats, codings: Sequence[Coding], judged: Ints | None) -> list[Content]:
    """The columns of (n, d) prepared values, as views. Without `judged`, rows are sampled anew."""
    judged = sample_by_value(values.T, len(values), ROWS_JUDGED) if judged is None else judged
    return [
        Content(Column(coding.column, cells), place, judged, Kind.NUMBER, coding, cells, Counter())
        for place, (coding, cells) in enumerate(zip(codings, values.T, strict=True))
    ]


def contents_of(
    columns: Sequence[Column], markers: tuple[str, ...], orders: list[Scale], progress: Progress
) -> list[Content]:
    """`markers` are folded words that mean a missing value. `orders` are the user's own scales."""
    judged = sample_by_value(map(_as_floats, columns), len(columns[0].numbers), ROWS_JUDGED)
    texts = []
    for place, column in enumerate(columns):
        progress("preparing", place / len(columns) / 4)
        words = _words(column, markers, progress)
        coding = Coding(column.name, missing_words=markers)
        texts.append(Content(column, place, judged, Kind.WORD, coding, column.numbers, words))
    levels = numberings({text.column: text.words for text in texts}, orders)
    # One value among blanks is a tick, if it is like one or several columns are like that.
    ticks = {text: tick for text in texts if (tick := _tick(text))}
    boxes = {t for t in ticks if ticks[t] in _TICKS or (len(ticks) > 2 and ticks[t] not in _NO)}
    contents = []
    for text, numbering in zip(texts, levels, strict=True):
        progress("preparing", (1 + text.place / len(columns)) / 4)
        content = _as_tick_box(text, numbering) if text in boxes else _as_numbers(text, numbering)
        contents.append(content or replace(text, holds=_kind_of_text(text)))
    return contents


def _as_floats(column: Column) -> Floats:
    """For sampling rows by their values. Text counts if it has few values and no numbers."""
    words = column.words
    if not words or len(words.texts) > ROWS_JUDGED or words.codes.min() < 0:
        return column.numbers
    return np.array([zlib.crc32(ascii(text).encode()) for text in words.texts], float)[words.codes]


def _tick(text: Content) -> str:
    """The column's only value, if some cells are blank or say none; or else ""."""
    words, numbers = text.words.keys() - {"none"}, text.present - text.words.total()
    if len(words) > 1 or text.present - text.words["none"] == len(text.values):
        return ""
    if numbers:
        return "1" if not words and text.ends == (1, 1) else ""
    return next((word for word in words if not is_non_answer(word)), "")


def _as_tick_box(text: Content, numbering: Mapping[str, float]) -> Content:
    """A tick is 1, and a blank means no."""
    typed = map(folded, text.column.words.texts if text.column.words else ())
    blanks = dict.fromkeys(("", *filter(is_blank, typed), "none"), 0)
    coding = Coding(text.name, {**numbering, **blanks, _tick(text): 1})
    return replace(text, holds=Kind.ANSWER, coding=coding, values=coding.numbers(text.column))


def _words(column: Column, markers: Collection[str], progress: Progress) -> Counter[str]:
    words = Counter[str]()
    if typed := column.words:
        kept = false_blanks(typed.texts)
        for index, times in enumerate(typed.times.tolist()):
            if index % 10_000 == 0:
                progress("preparing", index / len(typed.texts))
            word = folded(typed.texts[index])
            if times and word not in markers and (word in kept or not is_blank(word)):
                words[word] += times
    return words


def false_blanks(typed: Sequence[str]) -> set[str]:
    """A - is a category in a column that has +, and NA is one among codes like EU and APAC."""
    if len(typed) > 5 * MOST_CATEGORIES:  # There are 250 countries.
        return set()
    cells = {cell.strip() for cell in typed}
    others = [cell for cell in cells if not is_blank(folded(cell))]
    are_codes = all(_REGION_CODE.fullmatch(c) and not is_answer(folded(c)) for c in others)
    kept = {"-"} if "+" in cells else set()
    return kept | {"na"} if "NA" in cells and len(others) > 1 and are_codes else kept


def _as_numbers(text: Content, numbering: dict[str, int]) -> Content | None:
    """The column as numbers, unless that would lose too much of it."""
    numbers = text.present - text.words.total()
    unread = {w: n for w, n in text.words.items() if w not in numbering and not is_non_answer(w)}
    unit = unit_of(islice(unread, _WORDS_JUDGED)) and unit_of(unread)  # Free text is long.
    if not (numbers or numbering or unit):
        return None
    read = {word for word in unread if (numbers or unit) and number_in(word, unit) is not None}
    strays = {word: times for word, times in unread.items() if word not in read}
    present = numbers + sum(text.words[word] for word in (*numbering, *read))
    if strays and not _are_missing(strays, present, text):
        return None
    missing_words = (*text.coding.missing_words, *strays)
    coding = Coding(text.name, numbering, bool(numbering) and not numbers, unit, missing_words)
    holds = Kind.ANSWER if numbering else Kind.NUMBER
    return replace(text, holds=holds, coding=coding, values=coding.numbers(text.column))


def _are_missing(strays: dict[str, int], present: int, text: Content) -> bool:
    """Whether words among numbers mark missing values, in any language, or are a few errors."""
    if not text.continuous and any(map(is_answer, strays)):
        return False  # A level of a scale whose other levels are numbers.
    markers = _MOST_MARKERS if text.continuous else 1 if len(text.tally[0]) > 2 else 0
    return len(strays) <= markers or _mostly(present, present + sum(strays.values()))


def _kind_of_text(text: Content) -> Kind:
    if all(map(is_non_answer, text.words)) and text.distinct == len(text.words) < 2:
        return Kind.BLANK
    judged = list(islice(text.words, _WORDS_JUDGED))
    if _mostly(sum(map(is_date, judged)), len(judged)):
        return Kind.DATE
    is_aligned = _mostly(max(Counter(map(len, judged)).values(), default=0), len(judged))
    is_dna = is_aligned and _mostly(sum(map(is_sequence, judged)), len(judged))
    return Kind.SEQUENCE if is_dna else Kind.WORD


def _mostly(part: int, whole: int) -> bool:
    """One stray is allowed even in a short column."""
    return 2 * part > whole and whole - part <= max(1, _STRAY_SHARE * whole)


class ColumnSplit(NamedTuple):
    """One column split into the normal groups of equal variance that fit it best."""

    scatter: float
    """The standard deviation within the groups."""
    misfit: float
    """The negative log-likelihood per row, up to a constant."""
    gain: float
    """How much lower the misfit is than for one group; 0 if chance explains the difference."""


def best_split(ordered: Floats) -> ColumnSplit:
    """Binary segmentation of sorted values (Scott and Knott, 1974), stopped by BIC."""
    unit, rows = safe_unit(ordered), len(ordered)
    centred = ordered / unit - (ordered / unit).mean()
    sums, within = np.append(0.0, centred.cumsum()), float(centred @ centred)
    if not within:
        return ColumnSplit(0.0, -math.inf, 0.0)
    edges, fits, least = [0, rows], [], 1e-12 * within
    for _ in range(min(_MOST_PARTS, max(rows // 5, 1))):
        shares = np.diff(edges) / rows
        scatter = math.sqrt(max(within, least) / rows) * unit
        penalty = (len(shares) - 1) * math.log(rows) / rows  # For a mean and a proportion.
        fits.append((math.log(scatter) - float(shares @ np.log(shares)) + penalty, scatter))
        drop, cut = max(_best_cut(sums, first, end) for first, end in pairwise(edges))
        if not drop:
            break
        edges, within = sorted([*edges, cut]), within - drop
    misfit, scatter = min(fits)
    if fits[0][0] - misfit < _GROUPED + _CHANCE / rows**0.5:
        return ColumnSplit(fits[0][1], misfit, 0.0)
    return ColumnSplit(scatter, misfit, fits[0][0] - misfit)


def _best_cut(sums: Floats, first: int, end: int) -> tuple[float, int]:
    size = end - first
    if size < 2:
        return 0.0, first
    left = np.arange(1, size)
    excess = sums[first + 1 : end] - sums[first] - left / size * (sums[end] - sums[first])
    drops = excess**2 * size / (left * (size - left))
    return float(drops.max()), first + 1 + int(drops.argmax())
