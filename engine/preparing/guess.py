"""The role that each column gets unless the user gives it one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.data.source import Role
from engine.preparing import name_hints as hints
from engine.preparing.content import Content
from engine.preparing.identifiers import (
    is_drawn_number,
    is_row_number,
    is_timestamp,
    is_typed_as_code,
)
from engine.preparing.pictures import ImageLayout
from engine.preparing.questionnaire import background
from engine.reading.kinds import Kind

# Text with more different values than this cannot be tabulated.
MOST_CATEGORIES = 50
# A column named y or target with more values than this is a measurement.
_MOST_NUMBERED_CLASSES = 20
_LONGEST_NAME = 40
# A few rows may have been left without a class.
_MARKED_SHARE = 0.95


@dataclass(frozen=True)
class Choice:
    role: Role
    reason: str
    identifies: bool = False
    is_category: bool = False
    """Whether its values are names of kinds, even if they are typed as numbers."""


ONE_HOT = Choice(Role.CLASS, "a 1 marks each row's class")
PIXEL = Choice(Role.CLUSTERED, "pixels")
CONSTANT = Choice(Role.ASIDE, "the same in every row")
EARLIER_RESULT = Choice(Role.ASIDE, "added by an earlier export")
_CATEGORY = Choice(Role.DESCRIBED, "categories", is_category=True)
_ID = Choice(Role.ASIDE, "an ID", identifies=True)
_DRAWN = Choice(Role.ASIDE, "long numbers that look like IDs", identifies=True)
_NUMBERS = Choice(Role.CLUSTERED, "numbers")
_DATES = Choice(Role.ASIDE, "dates or times")
_ROW_NUMBER = Choice(Role.ASIDE, "a running number", identifies=True)


def guess_roles(contents: Sequence[Content], picture: ImageLayout | None) -> list[Choice]:
    names = [content.column.name for content in contents]
    fixed = dict.fromkeys(hints.service_columns(names), Choice(Role.ASIDE, "the survey service's"))
    fixed |= dict.fromkeys(hints.earlier_results(names), EARLIER_RESULT)
    fixed |= dict.fromkeys(picture.places if picture else (), PIXEL)
    fullest = max((content.present for content in contents if content.numeric), default=0)
    choices = [
        fixed.get(place) or _by_itself(c, place, fullest) for place, c in enumerate(contents)
    ]
    for place in fixed:
        if names[place].lower().endswith("id") and contents[place].all_differ:
            choices[place] = _ID
    for place, choice in _known_class(contents, choices, picture).items():
        choices[place] = choice
    for place, choice in enumerate(choices):
        if picture and choice.role is Role.CLUSTERED and choice is not PIXEL:
            choices[place] = Choice(Role.DESCRIBED, "not one of the pixels")
    if any(content.holds is Kind.SEQUENCE for content in contents):
        choices = _beside_sequences(contents, choices)
    elif not picture:
        choices = _beside_each_other(contents, choices)
    if all(content.numeric for content in contents) and _is_all_data(names, choices):
        return [_NUMBERS] * len(choices)
    return choices


def _is_all_data(names: Sequence[str], choices: Sequence[Choice]) -> bool:
    """In a table of nothing else, or as x beside y, 1, 2, 3 ... or 5, 5, 5 is the data."""
    if [name.lower() for name in names] in (["y"], ["x", "y"], ["x", "y", "z"]):
        return len(names) == 1 or set(choices) <= {_ROW_NUMBER, _NUMBERS}
    return set(choices) <= {_ROW_NUMBER, CONSTANT} or set(choices) == {_DATES}


def _by_itself(content: Content, place: int, fullest: int) -> Choice:
    name = content.column.name
    if content.holds is Kind.BLANK:
        return Choice(Role.ASIDE, "empty")
    if content.holds is Kind.DATE:
        return _DATES
    if content.holds is Kind.NUMBER and (hints.names_date(name) or is_timestamp(content)):
        return _DATES
    if is_typed_as_code(content):  # Before constants: as floats, very long IDs are equal.
        return _code(content)
    if content.constant and content.present > 1:
        return CONSTANT
    if content.holds is Kind.SEQUENCE:
        return Choice(Role.CLUSTERED, "DNA, one column per position")
    if content.holds is Kind.WORD:
        return _for_text(content)
    if content.whole and (found := _for_whole_numbers(content, place)):
        return found
    if 2 * content.present < fullest:
        return Choice(Role.ASIDE, "mostly empty")
    return Choice(Role.CLUSTERED, "worded answers") if content.numbering else _NUMBERS


def _is_few(content: Content, most: int) -> bool:
    return content.distinct <= min(most, max(content.present // 2, 2))


def _for_text(content: Content) -> Choice:
    is_remark = hints.names_remark(content.column.name)
    is_mixed = 2 * sum(content.words.values()) < content.present
    if is_mixed and not _is_few(content, MOST_CATEGORIES):
        is_id = hints.names_id(content.column.name, content.all_differ)
        return _ID if is_id else Choice(Role.ASIDE, "too much text among its numbers")
    if content.all_differ:
        is_short = max(map(len, content.words), default=0) <= _LONGEST_NAME
        if is_short and not is_remark and 2 * content.present > len(content.values):
            return _ID
    elif _is_few(content, MOST_CATEGORIES) or (content.distinct <= 5 and not is_remark):
        return _CATEGORY
    if hints.names_id(content.column.name, all_differ=False):
        return _ID
    return Choice(Role.ASIDE, "free text")


def _for_whole_numbers(content: Content, place: int) -> Choice | None:
    name = content.column.name
    if hints.names_category(name) and _is_few(content, MOST_CATEGORIES):
        return Choice(Role.DESCRIBED, "named like a category", is_category=True)
    if content.ends[0] < 0 or hints.names_class(name):
        return None
    if hints.names_id(name, all_differ=False):
        return _ID
    if hints.names_code(name):
        return _code(content)
    if is_row_number(content, place):
        return _ROW_NUMBER
    is_full = 2 * content.present >= len(content.values)
    return _ID if is_full and hints.names_id(name, content.all_differ) else None


def _code(content: Content) -> Choice:
    """Digits that name something, as a postcode does."""
    if _is_few(content, MOST_CATEGORIES) and not content.constant:
        return Choice(Role.DESCRIBED, "codes", is_category=True)
    return _ID if content.all_differ or content.constant else Choice(Role.ASIDE, "codes")


def _beside_each_other(contents: Sequence[Content], guessed: Sequence[Choice]) -> list[Choice]:
    """What only the other columns of numbers can show."""
    choices = list(guessed)
    clustered = [place for place, choice in enumerate(choices) if choice.role is Role.CLUSTERED]
    measured = [contents[place] for place in clustered]
    for place in clustered:
        # With no header to name a quantity, only a first column is doubted.
        is_doubted = place == 0 or contents[place].column.heading is not None
        if is_doubted and is_drawn_number(contents[place], measured):
            choices[place] = _DRAWN
    for place in background(contents, [p for p in clustered if choices[p] is not _DRAWN]):
        choices[place] = Choice(Role.DESCRIBED, "background to the questionnaire's items")
    return choices


def _known_class(
    contents: Sequence[Content], choices: Sequence[Choice], picture: ImageLayout | None
) -> dict[int, Choice]:
    free = [
        place
        for place, choice in enumerate(choices)
        if choice not in (PIXEL, EARLIER_RESULT) and contents[place].present
    ]
    named = [p for p in free if hints.names_class(contents[p].column.name)]
    named += [
        p for p in free if contents[p].column.name.lower() == "y" and _is_outcome(contents, p)
    ]
    found: dict[int, Choice] = {}
    for place in named:
        content = contents[place]
        is_target = content.column.name.lower() == "target" and content.numeric
        is_class = _is_few(content, _MOST_NUMBERED_CLASSES if is_target else 1000)
        is_class = is_class or (content.distinct <= 5 and content.distinct < content.present)
        if is_class and not content.constant:
            taken = any(choice.role is Role.CLASS for choice in found.values())
            role = Role.DESCRIBED if taken else Role.CLASS
            found[place] = Choice(role, "named like a class", is_category=not taken)
        elif choices[place].role is Role.CLUSTERED:
            found[place] = Choice(Role.DESCRIBED, "named like a class, but has many values")
    if found:
        return found
    if picture:
        labels = [p for p in free if choices[p].role is Role.CLUSTERED and contents[p].whole]
        if len(labels) == 1 and _is_few(contents[labels[0]], 1000):
            return {labels[0]: Choice(Role.CLASS, "the pictures' label", is_category=True)}
        return {}
    return dict.fromkeys(_one_hot_block(contents, free), ONE_HOT)


def _is_outcome(contents: Sequence[Content], place: int) -> bool:
    """Whether y is a class, as beside x1 and x2, and not a coordinate, as beside x."""
    y = contents[place]
    if y.holds is not Kind.NUMBER:
        return True
    if not y.whole or y.distinct > min(_MOST_NUMBERED_CLASSES, y.present // 3):
        return False
    axes = [c for c in contents if c.column.name.lower() in ("x", "z") and c.numeric]
    return all(axis.distinct > 10 * y.distinct and not axis.whole for axis in axes)


def _one_hot_block(contents: Sequence[Content], free: Sequence[int]) -> Sequence[int]:
    """The course format's closing columns, of which exactly one is 1 in each row."""
    total, block = np.zeros(len(contents[0].values)), 0
    for size, place in enumerate(reversed(free[1:]), 1):
        content = contents[place]
        if not content.whole or content.ends[0] < 0:
            break
        total += np.nan_to_num(content.values)
        if total.max() > 1:
            break
        if content.ends[1] == 1 and total.mean() >= _MARKED_SHARE:
            block = size
    # Under a header, two such columns are more likely a yes and a no to cluster on.
    is_enough = block >= (2 if contents[0].column.heading is None else 3) and len(total) > 2 * block
    others = [contents[place] for place in free[: len(free) - block]]
    is_apart = any(c.numeric and (c.ends[0] < 0 or c.ends[1] > 1 or not c.whole) for c in others)
    return free[-block:] if is_enough and is_apart else ()


def _beside_sequences(contents: Sequence[Content], choices: Sequence[Choice]) -> list[Choice]:
    """Sequences are the data, unless several measurements come with them."""
    places = [i for i, content in enumerate(contents) if content.holds is Kind.SEQUENCE]
    clustered = [i for i, choice in enumerate(choices) if choice.role is Role.CLUSTERED]
    numbers = [place for place in clustered if place not in places]
    if len(numbers) > 1:
        changed = {i: _for_text(contents[i]) for i in places if i in clustered}
    else:
        is_data = any(place in clustered for place in places)
        changed = dict.fromkeys(
            numbers if is_data else [], Choice(Role.DESCRIBED, "beside the sequences")
        )
    return [changed.get(place, choice) for place, choice in enumerate(choices)]
