"""What a column holds: numbers, worded answers, sequences, dates or other text."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.table import Column
from engine.preparing.missing import find_codes
from engine.progress import Progress
from engine.reading.answers import Scale, best_scale, is_answer, numbered
from engine.reading.cells import folded, is_blank, is_date, is_non_answer, is_sequence, with_unit
from engine.reading.kinds import Kind

# Up to this share of a column may be typing slips or remarks without changing what it holds.
_STRAY_SHARE = 0.2
_WORDS_JUDGED = 200


@dataclass(frozen=True, eq=False)
class Content:
    column: Column
    holds: Kind
    values: Floats
    """(rows,) numbers, or answers as numbers; NaN where there is none."""
    present: int
    """How many rows have a value, or any text in a column of text."""
    words: dict[str, int] = field(default_factory=dict)
    """How often each folded text occurs, blanks aside."""
    strays: dict[str, int] = field(default_factory=dict)
    """Words among numbers or answers. They count as missing."""
    codes: dict[float, int] = field(default_factory=dict)
    """Numbers that stand for no answer, and how often they occur."""
    numbering: dict[str, int] = field(default_factory=dict)
    """The number for each worded answer."""

    @property
    def numeric(self) -> bool:
        return self.holds in (Kind.NUMBER, Kind.ANSWER)

    @property
    def known(self) -> Floats:
        complete = self.present == len(self.values)
        return self.values if complete else self.values[~np.isnan(self.values)]

    @cached_property
    def ends(self) -> tuple[float, float]:
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))

    @cached_property
    def whole(self) -> bool:
        """Whether it holds whole numbers only."""
        known = self.known
        parts = (known[:_WORDS_JUDGED], known)  # The first few usually settle it.
        return self.holds is Kind.NUMBER and all((np.rint(p) == p).all() for p in parts)

    @cached_property
    def distinct(self) -> int:
        if self.numeric:
            return 1 + int(np.count_nonzero(np.diff(np.sort(self.known))))
        numbers = self.column.numbers
        return len(self.words) + len(set(numbers[~np.isnan(numbers)].tolist()))

    @property
    def all_differ(self) -> bool:
        """A few repeats are allowed: some people answer twice."""
        return self.distinct >= 0.95 * self.present

    @property
    def constant(self) -> bool:
        return self.ends[0] == self.ends[1] if self.numeric else self.distinct == 1


def look_at(
    columns: Sequence[Column], codes: tuple[float, ...] | None, progress: Progress
) -> list[Content]:
    """`codes` are the numbers that stand for no answer; None to recognise the usual ones."""
    tallies, scales = [], {}
    for place, column in enumerate(columns):
        tallies.append(tally := _Tally(column, progress))
        progress("preparing", place / len(columns) / 4)
        if scale := tally.scale():
            scales[place] = scale
    # One survey's items share their steps, though a single item may not have got every answer.
    in_use: dict[Scale, set[str]] = {}
    for place, scale in scales.items():
        in_use.setdefault(scale, set()).update(tallies[place].words.keys() & scale.steps.keys())
    contents = []
    for place, tally in enumerate(tallies):
        progress("preparing", (1 + place / len(columns)) / 4)
        scale = scales.get(place)
        contents.append(tally.content(scale.numbering(in_use[scale]) if scale else {}, codes))
    return contents


def folded_texts(column: Column, progress: Progress) -> list[str]:
    """Each of the column's distinct texts, folded; "" for those that mean a missing value."""
    texts, words = column.words.texts if column.words else [], list[str]()
    for first in range(0, len(texts), 10_000):
        progress("preparing", first / len(texts))
        words += map(folded, texts[first : first + 10_000])
    kept = "-" if "+" in words else ""  # Beside plus, minus is a category.
    return [word if word == kept or not is_blank(word) else "" for word in words]


class _Tally:
    def __init__(self, column: Column, progress: Progress) -> None:
        self.column = column
        self.numbers = len(column.numbers) - int(np.isnan(column.numbers).sum())
        self.texts = folded_texts(column, progress)
        self.words: dict[str, int] = {}
        if column.words:
            times = np.bincount(column.words.codes + 1, minlength=len(self.texts) + 1)[1:]
            for word, amount in zip(self.texts, times.tolist(), strict=True):
                if word and amount:
                    self.words[word] = self.words.get(word, 0) + amount
        self.answers = {w: n for w, n in self.words.items() if not is_non_answer(w)}

    def scale(self) -> Scale | None:
        if not self.answers or len(self.answers) > _WORDS_JUDGED:
            return None
        scale, covered = best_scale(self.answers)
        return scale if _mostly(covered, self.numbers + sum(self.answers.values())) else None

    def content(self, numbering: dict[str, int], codes: tuple[float, ...] | None) -> Content:
        column, is_worded = self.column, bool(numbering)
        numbering = {w: n for w, n in numbering.items() if w in self.words} or self._numbered()
        measures = {} if numbering else self._measures()
        numbers = 0 if is_worded else self.numbers
        present = numbers + sum(self.answers[word] for word in numbering or measures)
        if not _mostly(present, self.numbers + sum(self.answers.values())):
            present = self.numbers + sum(self.words.values())
            return Content(column, self._kind_of_text(present), column.numbers, present, self.words)
        meaning: Mapping[str, float] = numbering or measures
        strays = {word: n for word, n in self.answers.items() if word not in meaning}
        values, found = column.numbers, {}
        if column.words and meaning:
            meanings = np.array([meaning.get(word, np.nan) for word in self.texts] + [np.nan])
            said: Ints = column.words.codes
            values = np.where((said >= 0) | is_worded, meanings[said], values)
            if is_worded and self.numbers:
                strays["a number"] = self.numbers
        if not is_worded and (found := find_codes(values, codes)):
            values = np.where(np.isin(values, list(found)), np.nan, values)
            present -= sum(found.values())
        holds = (Kind.ANSWER if numbering else Kind.NUMBER) if present else Kind.BLANK
        return Content(column, holds, values, present, self.words, strays, found, numbering)

    def _numbered(self) -> dict[str, int]:
        """Answers that carry their number, like "5 - strongly agree"."""
        if len(self.answers) > _WORDS_JUDGED:
            return {}
        parts = {word: found for word in self.answers if (found := numbered(word))}
        is_scale = any(is_answer(wording) for _, wording in parts.values())
        # Where only the ends of a scale are worded, the steps between are bare numbers.
        bare = self.column.numbers[~np.isnan(self.column.numbers)] if parts else np.empty(0)
        ends = sorted(value for value, _ in parts.values())
        is_between = len(bare) > 0 and ends[0] < bare.min() and bare.max() < ends[-1]
        return {w: value for w, (value, _) in parts.items()} if is_scale or is_between else {}

    def _measures(self) -> dict[str, float]:
        """Numbers that are all typed with one unit, like "12.5 kg"."""
        parts = {}
        for word in self.answers:
            if not (found := with_unit(word)):
                return {}
            parts[word] = found
        is_one_unit = len({unit for _, unit in parts.values()}) == 1
        return {word: value for word, (value, _) in parts.items()} if is_one_unit else {}

    def _kind_of_text(self, present: int) -> Kind:
        if not present:
            return Kind.BLANK
        judged = [word for word, _ in zip(self.words, range(_WORDS_JUDGED), strict=False)]
        if _mostly(sum(map(is_date, judged)), len(judged)):
            return Kind.DATE
        if _mostly(sum(map(is_sequence, judged)), len(judged)):
            lengths = Counter(map(len, self.words))
            if _mostly(max(lengths.values()), len(self.words)):
                return Kind.SEQUENCE
        return Kind.WORD


def _mostly(part: int, whole: int) -> bool:
    """One stray is allowed even in a short column."""
    return 2 * part > whole and whole - part <= max(1, _STRAY_SHARE * whole)
