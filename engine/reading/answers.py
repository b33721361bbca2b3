"""Worded answers, such as "Strongly agree", and the numbers that they stand for."""

import re
from collections.abc import Collection
from dataclasses import dataclass

_NUMBERED = re.compile(r"(\d\d?) ?[-–=:.)(]? ?([^\W\d][^()]*)\)?|([^\W\d][^()]*?) ?\((\d\d?)\)")


@dataclass(frozen=True, eq=False)
class Scale:
    steps: dict[str, int]
    """Each wording's place in the order. Opposites have opposite signs."""
    lowest: int = 1

    def numbering(self, words: Collection[str]) -> dict[str, int]:
        """Numbers for the words in use: a survey has five, or four, or seven of the steps."""
        used = {self.steps[word] for word in words}
        used |= {min(self.steps.values()), max(self.steps.values())}
        if min(used) < 0:
            used |= {-step for step in used}
        order = sorted(used)
        return {word: self.lowest + order.index(self.steps[word]) for word in words}


def _in_order(*steps: str, first: int = 0) -> dict[str, int]:
    return {word: place for place, step in enumerate(steps, first) for word in step.split("|")}


def _two_sided(low: str, high: str) -> dict[str, int]:
    degrees = _in_order(
        "slightly {}|{} slightly|{} a little",
        "somewhat {}|{} somewhat|partly {}|partially {}|tend to {}|rather {}|fairly {}",
        "{}|mostly {}|moderately {}",
        "strongly {}|{} strongly|very {}|completely {}|totally {}|fully {}|extremely {}",
        first=1,
    )
    middle = ["neutral", "neither", "undecided", "uncertain"]
    for one, other in ((low, high), (high, low)):
        middle += [f"neither {one} nor {other}", f"neither {one} or {other}"]
    return dict.fromkeys(middle, 0) | {
        degree.format(word): sign * strength
        for word, sign in ((low, -1), (high, 1))
        for degree, strength in degrees.items()
    }


_FINNISH_AGREEMENT = _in_order(
    "täysin eri mieltä",
    "eri mieltä",
    "jokseenkin eri mieltä|osittain eri mieltä",
    "ei samaa eikä eri mieltä|en samaa enkä eri mieltä",
    "jokseenkin samaa mieltä|osittain samaa mieltä",
    "samaa mieltä",
    "täysin samaa mieltä",
    first=-3,
)
_FREQUENCY = _in_order(
    "never",
    "almost never|very rarely|hardly ever",
    "rarely|seldom",
    "occasionally",
    "sometimes",
    "about half the time",
    "often|frequently|fairly often",
    "very often|very frequently|usually|most of the time",
    "almost always",
    "always|all the time|all of the time",
)
_CALENDAR = _in_order(
    "never",
    "yearly|once a year",
    "less than once a month|a few times a year",
    "monthly|once a month",
    "a few times a month|several times a month",
    "weekly|once a week",
    "a few times a week|several times a week|2-3 times a week",
    "4-6 times a week",
    "daily|every day",
)
_SCALES = (
    Scale(_two_sided("disagree", "agree")),
    Scale(_FINNISH_AGREEMENT),
    Scale(_two_sided("dissatisfied", "satisfied")),
    Scale(_two_sided("unlikely", "likely")),
    Scale(_FREQUENCY),
    Scale(_CALENDAR),
    Scale(_in_order("no|n|false|ei", "yes|y|true|kyllä"), lowest=0),
    Scale(_in_order("no", "maybe", "yes"), lowest=0),
)
_ALL_WORDS = frozenset(word for scale in _SCALES for word in scale.steps)


def is_answer(word: str) -> bool:
    """Whether a folded cell is on any scale."""
    return word in _ALL_WORDS or ((found := numbered(word)) is not None and found[1] in _ALL_WORDS)


def numbered(word: str) -> tuple[int, str] | None:
    """The parts of "5 - strongly agree" or "strongly agree (5)"."""
    found = _NUMBERED.fullmatch(word)
    return (int(found[1] or found[4]), found[2] or found[3]) if found else None


def best_scale(counts: dict[str, int]) -> tuple[Scale, int]:
    """The scale that has most of these folded cells, and how many it has."""
    covered = [sum(n for word, n in counts.items() if word in scale.steps) for scale in _SCALES]
    return _SCALES[covered.index(max(covered))], max(covered)
