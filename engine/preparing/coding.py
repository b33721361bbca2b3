"""How one column's cells become numbers, and which number each word of a Likert scale gets."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.data.table import Column
from engine.errors import DataError, SettingError
from engine.preparing.options import typed_orders
from engine.reading.answers import MOST_LEVELS, Scale, is_answer, numbered, scale_of
from engine.reading.cells import as_limit, excerpt, folded, is_blank, is_non_answer, with_unit
from engine.wording import listing


def number_text(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def labels_of(column: Column, rows: Ints) -> list[str]:
    """These cells as text, in which 1952.0 and 1952 are alike."""
    cells = zip(column.numbers[rows].tolist(), column.cells(rows), strict=True)
    return [cell.strip() if math.isnan(value) else number_text(value) for value, cell in cells]


def unit_of(words: Iterable[str]) -> str:
    """What is typed after their numbers, such as kg, if it is always the same."""
    units = {measure[1] for word in words if (measure := with_unit(word))}
    return units.pop() if len(units) == 1 else ""


def number_in(word: str, unit: str) -> float | None:
    """The number in 70 kg, 5+ or <0.1."""
    return measure[0] if (measure := with_unit(word)) and measure[1] == unit else as_limit(word)


@dataclass(frozen=True)
class Coding:
    """Learnt from one table, it serves for any table with a column of the same name."""

    column: str
    """Its name in the file."""
    words: Mapping[str, float] = field(default_factory=dict)
    """The number for each folded word: a scale's level, or a category's code."""
    is_closed: bool = False
    """Whether even a number must be among `words`."""
    unit: str = ""
    """What may be typed after a number, such as kg."""
    missing_words: tuple[str, ...] = ()
    missing_numbers: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()
    """The names of codes 0, 1, ..., if it holds categories."""
    letters: int = 0
    """The length of its DNA sequences, each position of which becomes a column."""

    def numbers(self, column: Column) -> Floats:
        """(rows,) with NaN for missing values; or a refusal of an unknown word."""
        values, missing = column.numbers, frozenset(self.missing_words)
        if self.missing_numbers:
            values = np.where(np.isin(values, self.missing_numbers), np.nan, values)
        if self.is_closed:
            typed, places = np.unique(values, return_inverse=True)
            values = np.array([self._meaning(number_text(v), missing) for v in typed])[places]
        said = column.words
        if said and any(w in self.words or not is_blank(w) for w in map(folded, said.texts)):
            texts = (t if times else "" for t, times in zip(said.texts, said.times, strict=True))
            meanings = np.array([self._meaning(text, missing) for text in texts])
            values = np.where(said.codes >= 0, meanings[said.codes], values)
        return values

    def _meaning(self, text: str, missing: frozenset[str]) -> float:
        if (word := folded(text)) in missing:
            return math.nan
        if word in self.words:
            return self.words[word]
        if is_non_answer(word):
            return math.nan
        if not self.is_closed and (value := number_in(word, self.unit)) is not None:
            return value
        known = listing(self.levels or self.words, "or") if self.is_closed else "a number"
        raise DataError(f"{self.column} holds {excerpt(text)}, which is not {known}.")


def chosen_scales(typed: str | None) -> list[Scale]:
    orders = typed_orders(typed)
    for words in (each for each in orders if len(set(map(folded, each))) < max(len(each), 2)):
        raise SettingError(
            "order", f"An order needs two words or more, each once, not {','.join(words)}."
        )
    return [Scale({folded(w): i for i, w in enumerate(words)}, is_fixed=True) for words in orders]


def numberings(texts: dict[Column, Counter[str]], orders: list[Scale]) -> list[dict[str, int]]:
    """For each column and its folded words: the number of every level, or nothing."""
    worded = {c: words for c, words in texts.items() if words and np.isnan(c.numbers).all()}
    is_summary = any(column.made_from for column in texts)  # Its words were averaged.
    for order in (o for o in orders if not (is_summary or any(map(o.holds, worded.values())))):
        raise _unfitting(order, worded.values())
    chosen = {c: order for order in orders[::-1] for c in worded if order.holds(worded[c])}
    own = {column: chosen.get(column) or scale_of(words) for column, words in worded.items()}
    # One survey's items share their levels, though a single item may not have got every answer.
    fullest = sorted(worded, key=lambda column: -len(worded[column]))
    in_use = {scale: set[str]() for scale in (*orders, *map(own.get, fullest)) if scale}
    scales = {}
    for column, words in worded.items():
        if scale := next((s for s in in_use if s is own[column] or s.separates(words)), None):
            scales[column] = scale
            in_use[scale].update(word for word in words if word in scale.ranks)
    levels = {column: scale.numbering(in_use[scale]) for column, scale in scales.items()}
    return [levels.get(column) or _numbered(words, column) for column, words in texts.items()]


def _numbered(words: Collection[str], column: Column) -> dict[str, int]:
    """Answers that carry their number, like "5 - strongly agree"."""
    answers = [w for w in words if not is_non_answer(w)] if len(words) <= 2 * MOST_LEVELS else []
    parts = {word: found for word in answers if (found := numbered(word))}
    if not parts or len(parts) < len(answers):
        return {}
    ends = sorted(value for value, _ in parts.values())
    # Where only the ends of a scale are worded, the levels between are bare numbers.
    is_between = ends[0] < np.fmin.reduce(bare := column.numbers) <= np.fmax.reduce(bare) < ends[-1]
    is_scale = is_between or any(is_answer(wording) for _, wording in parts.values())
    return {word: value for word, (value, _) in parts.items()} if is_scale else {}


def _unfitting(order: Scale, columns: Iterable[Collection[str]]) -> SettingError:
    nearest = max(columns, key=lambda words: sum(w in words for w in order.ranks), default=())
    if not any(word in nearest for word in order.ranks):
        return SettingError("order", f"No column of words holds {listing(order.ranks, 'or')}.")
    lacking = [word for word in nearest if word not in order.ranks and not is_non_answer(word)]
    return SettingError(
        "order",
        f"The order lacks {listing(lacking)}. Give every level a place, and name what means no "
        "answer with --missing-codes.",
    )
