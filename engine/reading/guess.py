"""The role that each column gets unless the user gives it one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.reading import name_hints as hints
from engine.reading.content import Content
from engine.reading.kinds import Kind
from engine.reading.pictures import Picture
from engine.table import Role

# Text with more different values than this cannot be tabulated.
MOST_CATEGORIES = 50
# A column named y or target with more values than this is a measurement.
_MOST_NUMBERED_CLASSES = 20
# In a shorter table, 1, 2, 3 ... is as likely to be data as a row number.
_FEWEST_NUMBERED_ROWS = 10
# A float holds no more digits exactly, and no measurement has more.
_EXACT_DIGITS = 15
_CELLS_JUDGED = 200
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
_ROW_NUMBER = Choice(Role.ASIDE, "a running number", identifies=True)


def guess_roles(contents: Sequence[Content], picture: Picture | None) -> list[Choice]:
    names = [content.column.name for content in contents]
    fixed = dict.fromkeys(hints.service_columns(names), Choice(Role.ASIDE, "the survey service's"))
    fixed |= dict.fromkeys(hints.earlier_results(names), EARLIER_RESULT)
    fixed |= dict.fromkeys(picture.places if picture else (), PIXEL)
    fullest = max((content.present for content in contents if content.numeric), default=0)
    choices = []
    for place, content in enumerate(contents):
        choice = fixed.get(place) or _by_itself(content, place, fullest)
        if place == 0 and _is_unnamed_id(contents):
            choice = _ID
        is_service_id = place in fixed and content.column.name.lower().endswith("id")
        choices.append(_ID if is_service_id and _all_differ(content) else choice)
    for place, choice in _known_class(contents, choices, picture).items():
        choices[place] = choice
    for place, choice in enumerate(choices):
        if picture and choice.role is Role.CLUSTERED and choice is not PIXEL:
            choices[place] = Choice(Role.DESCRIBED, "not one of the pixels")
    if any(content.holds is Kind.SEQUENCE for content in contents):
        choices = _beside_sequences(contents, choices)
    if all(choice.role is not Role.CLUSTERED for choice in choices):
        # In a table of nothing else, 1, 2, 3 ... or 5, 5, 5 is the data.
        doubtful = [i for i, c in enumerate(choices) if c in (_ROW_NUMBER, CONSTANT)]
        if len(doubtful) == len(choices) and all(content.numeric for content in contents):
            choices = [Choice(Role.CLUSTERED, "numbers")] * len(choices)
    return choices


def _by_itself(content: Content, place: int, fullest: int) -> Choice:
    name = content.column.name
    if content.holds is Kind.BLANK:
        return Choice(Role.ASIDE, "empty")
    if content.holds is Kind.DATE or (content.holds is Kind.NUMBER and hints.names_date(name)):
        return Choice(Role.ASIDE, "dates or times")
    if content.whole and content.ends[0] >= 10**_EXACT_DIGITS and _first_digits(content):
        return _ID  # As floats, neighbouring IDs of this length are equal.
    if content.constant and content.present > 1:
        return CONSTANT
    if content.holds is Kind.SEQUENCE:
        return Choice(Role.CLUSTERED, "DNA, one column per position")
    if content.holds is Kind.WORD:
        return _for_text(content)
    if content.whole:
        if hints.names_category(name) and _is_few(content, MOST_CATEGORIES):
            return Choice(Role.DESCRIBED, "named like a category", is_category=True)
        if found := _as_id(content, place):
            return found
    if 2 * content.present < fullest:
        return Choice(Role.ASIDE, "mostly empty")
    return Choice(Role.CLUSTERED, "worded answers" if content.numbering else "numbers")


def _all_differ(content: Content) -> bool:
    """A few repeats are allowed: some people answer twice."""
    return content.distinct >= 0.95 * content.present


def _is_few(content: Content, most: int) -> bool:
    return content.distinct <= min(most, max(content.present // 2, 2))


def _for_text(content: Content) -> Choice:
    is_remark = hints.names_remark(content.column.name)
    if _all_differ(content):
        is_short = max(map(len, content.words), default=0) <= _LONGEST_NAME
        if is_short and not is_remark and 2 * content.present > len(content.values):
            return _ID
    elif _is_few(content, MOST_CATEGORIES) or (content.distinct <= 5 and not is_remark):
        return _CATEGORY
    if hints.names_id(content.column.name, all_differ=False):
        return _ID
    return Choice(Role.ASIDE, "free text")


def _as_id(content: Content, place: int) -> Choice | None:
    """Being unique or sorted is not enough: it takes a name, a count from 1, or the typing."""
    column, (low, high) = content.column, content.ends
    if low < 0 or hints.names_class(column.name):
        return None
    if hints.names_id(column.name, all_differ=False):
        return _ID
    if content.present < len(content.values) / 2 or not _all_differ(content):
        return None
    is_unnamed = column.heading is not None and not column.heading.strip()
    is_dense = high - low + 1 == content.present == content.distinct
    is_rising = bool((np.diff(content.known) > 0).all())
    if is_unnamed and place == 0:
        return _ROW_NUMBER
    if content.present >= _FEWEST_NUMBERED_ROWS and column.name.lower() not in ("y", "z"):
        starts_a_count = low <= 1 or (place == 0 and low > 100 and (low % 100 == 1 or low > 9999))
        # Rows may have been deleted since they were numbered.
        has_gaps = place == 0 and is_rising and low <= 2 and high < 1.25 * content.present
        if (is_dense and starts_a_count) or has_gaps:
            return _ROW_NUMBER
    if hints.names_id(column.name, all_differ=True):
        return _ID
    cells = _first_digits(content)
    is_padded = len(set(map(len, cells))) == 1 and any(cell[0] == "0" for cell in cells)
    return _ID if is_padded and len(cells[0]) > 1 else None


def _is_unnamed_id(contents: Sequence[Content]) -> bool:
    """With no header to tell: long numbers of one length, in front of answers on short scales."""
    first, *rest = contents
    if first.column.heading is not None or not first.whole or first.ends[0] < 10**5:
        return False
    answers = [content for content in rest if content.numeric]
    is_survey = len(answers) > 1 and all(c.whole and max(map(abs, c.ends)) <= 10 for c in answers)
    return is_survey and len({len(f"{end:.0f}") for end in first.ends}) == 1 and _all_differ(first)


def _first_digits(content: Content) -> list[str]:
    """Those of the first cells that were typed as digits alone."""
    cells = content.column.cells(np.arange(min(len(content.values), _CELLS_JUDGED)))
    return [digits for cell in cells if (digits := cell.strip()).isdigit()]


def _known_class(
    contents: Sequence[Content], choices: Sequence[Choice], picture: Picture | None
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
        changed = dict.fromkeys(numbers * is_data, Choice(Role.DESCRIBED, "beside the sequences"))
    return [changed.get(place, choice) for place, choice in enumerate(choices)]
