"""Numbers that stand for no answer, such as -99."""

import re
from collections.abc import Sequence

import numpy as np

from engine.data.arrays import Floats
from engine.data.table import Column
from engine.preparing.options import NONE
from engine.reading.answers import is_answer
from engine.reading.cells import folded, is_non_answer

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_NINES = [10.0**digits - 1 for digits in range(2, 10)]
_CODES = [*_NINES, *(-code for code in _NINES), -9, -99.9, -99.99, 999.9, -999.9, -999.25]
# Surveys tell refusals from "don't know" with these. They are codes only beside a short scale.
_REFUSALS = [66, 77, 88, 97, 98, 777, 888, 997, 998, 8888, 9998]
_SUSPECTS = np.array([*_CODES, *_REFUSALS, *(-code for code in _REFUSALS), -1, -7, -8])
_LONGEST_SCALE = 12
FEWEST_RESPONDENTS = 20
FEWEST_TO_JUDGE = 10
"""Fewer values do not show their column's range: among 1, 2 and 3, a 99 may be the other group."""
# A code lies this many times the other values' range beyond them: 99 is an age, 999 is not.
_FAR = 2


def chosen_codes(typed: tuple[str, ...]) -> tuple[tuple[float, ...] | None, list[str]]:
    """The numbers and the folded words in `--missing-codes`. None leaves numbers to be guessed."""
    numbers = tuple(float(code) for code in typed if _NUMBER.fullmatch(code))
    words = [folded(code) for code in typed if not _NUMBER.fullmatch(code)]
    return numbers if numbers or NONE in words else None, [word for word in words if word != NONE]


def find_codes(column: Column, values: Floats, chosen: Sequence[float] | None) -> dict[float, int]:
    """How often each code occurs: those chosen, or else those labelled so or far from the rest."""
    labelled = [n for n, label in column.value_labels.items() if _means_no_answer(folded(label))]
    codes = [*labelled, *_far_codes(values)] if chosen is None else chosen
    return {code: times for code in codes if (times := int(np.count_nonzero(values == code)))}


def _means_no_answer(label: str) -> bool:
    return bool(label) and is_non_answer(label) and not is_answer(label)  # "None" may be a step.


def _far_codes(values: Floats) -> list[float]:
    if np.fmin.reduce(values) not in _SUSPECTS and np.fmax.reduce(values) not in _SUSPECTS:
        return []
    is_usual = np.isin(values, _SUSPECTS)
    suspects, rest = np.unique(values[is_usual]), values[~is_usual & ~np.isnan(values)]
    if not len(rest) or (rest[:100] % 100 == 99).all():  # Among prices like 499, so is 999.
        return []
    low, high = float(rest.min()), float(rest.max())
    is_scale = high - low <= _LONGEST_SCALE and len(rest) >= FEWEST_RESPONDENTS
    is_whole = bool((np.rint(rest) == rest).all())
    is_scale = is_scale and abs(high) <= _LONGEST_SCALE and is_whole

    def is_code(value: float) -> bool:
        if len(rest) < FEWEST_TO_JUDGE:
            return value in _CODES and value <= -99 and low >= 0
        if value in (-1, -9) and _LONGEST_SCALE < low < high < 10 * low:
            return True  # Such as ages.
        if value == -1 or (value not in _CODES and not is_scale):
            return False
        if value < 0 <= low:  # Nothing else in the column is negative.
            return value <= -99 or low - value > high - low
        is_far = max(low - value, value - high) > _FAR * (high - low)
        return (low < high or is_scale) and (is_far or 0 < 10 * value < low)

    return [value for value in suspects.tolist() if is_code(value)]
