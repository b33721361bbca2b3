"""Likert scales: answers such as "Strongly agree", and their order.

A column is read as a scale only if all its answers belong to it. Only spellings of one level
share a rank, so two levels never merge.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from engine.reading.cells import is_non_answer

_NUMBERED = re.compile(r"(\d\d?) ?[-–=:.)(]? ?([^\W\d][^()]*)\)?|([^\W\d][^()]*?) ?\((\d\d?)\)")
MOST_LEVELS = 15


@dataclass(frozen=True, eq=False)
class Scale:
    ranks: Mapping[str, int]
    """Each wording's place in the order. Opposites have opposite signs."""
    lowest: int = 1
    is_fixed: bool = False
    """Whether a level that nobody chose still counts."""

    def holds(self, words: Collection[str]) -> bool:
        """Whether every folded word is a level, or else a missing answer."""
        levels = sum(word in self.ranks for word in words)
        return levels > 0 and all(word in self.ranks or is_non_answer(word) for word in words)

    def separates(self, words: Collection[str]) -> bool:
        """Whether it holds the words, and no two of them are spellings of one level."""
        ranks = [self.ranks[word] for word in words if word in self.ranks]
        return self.holds(words) and len(set(ranks)) == len(ranks)

    def numbering(self, words: Collection[str]) -> dict[str, int]:
        """Numbers for the words in use: a survey has five, or four, or seven of the levels."""
        used = {self.ranks[word] for word in (self.ranks if self.is_fixed else words)}
        if min(self.ranks.values()) < 0:
            used |= {-rank for rank in used}
        order = sorted(used)
        return {w: self.lowest + order.index(r) for w, r in self.ranks.items() if r in used}


def _in_order(levels: str, first: int = 0) -> dict[str, int]:
    """Commas separate the levels, and bars the spellings of one level."""
    ranked = enumerate(levels.split(", "), first)
    return {word: rank for rank, level in ranked for word in level.split("|")}


_DEGREES = _in_order(
    "slightly {}|{} slightly, a little {}|{} a little|a bit {}, mildly {}, partly {}|partially {}, "
    "somewhat {}|{} somewhat, tend to {}, moderately {}|{} moderately, fairly {}, rather {}, "
    "quite {}, mostly {}, {}, much {}, very {}|{} very much, highly {}, strongly {}|{} strongly, "
    "very strongly {}, extremely {}, definitely {}, totally {}|{} totally, fully {}, "
    "completely {}|{} completely, exactly {}, absolutely {}",
    first=1,
)
_DENIALS = _in_order(
    "not at all {}|not {} at all, not {}, hardly {}, not very {}, not so {}, not too {}"
)
_MIDDLES = "neutral|neither|undecided|uncertain|medium|moderate|about the same|no change"
# Alone, these suggest no scale.
_PLAIN_MIDDLES = "average|mid|middle|normal|fair|ok|okay|same|the same"
_NEGATIONS = ("dis", "un", "in", "im", "ir")
_OPPOSITES = "low high, bad good, poor good, difficult easy, hard easy, worse better, less more, "
_OPPOSITES += "oppose support, oppose favor, oppose favour, negative positive, weak strong, "
_OPPOSITES += "small large, small big, slow fast, cold hot, lower higher, short long, "
_OPPOSITES += "false true"
_PAIRS = [tuple(pair.split()) for pair in _OPPOSITES.split(", ")]

_YES_OR_NO = "no|n|false|ei|nein|non|nej|nee|nie, yes|y|true|kyllä|ja|oui|sí|si|sim|tak"
_LISTED = (
    Scale(_in_order(_YES_OR_NO), lowest=0, is_fixed=True),
    Scale(_in_order("no, maybe|sometimes, yes"), lowest=0, is_fixed=True),
    *(
        Scale(_in_order(levels, -3))
        for levels in (
            "täysin eri mieltä, eri mieltä, jokseenkin eri mieltä|osittain eri mieltä, "
            "ei samaa eikä eri mieltä|en samaa enkä eri mieltä, "
            "jokseenkin samaa mieltä|osittain samaa mieltä, samaa mieltä, täysin samaa mieltä",
            "stimme überhaupt nicht zu|stimme gar nicht zu, stimme nicht zu, stimme eher nicht zu, "
            "teils/teils|teils teils|weder noch|neutral, stimme eher zu, stimme zu, "
            "stimme voll zu|stimme voll und ganz zu|stimme völlig zu",
            "trifft überhaupt nicht zu|trifft gar nicht zu, trifft nicht zu, trifft eher nicht zu, "
            "teils/teils|teils teils|weder noch|neutral, trifft eher zu, trifft zu, "
            "trifft voll zu|trifft voll und ganz zu|trifft völlig zu",
            "totalmente en desacuerdo|muy en desacuerdo, en desacuerdo, algo en desacuerdo, "
            "ni de acuerdo ni en desacuerdo|neutral, algo de acuerdo, de acuerdo, "
            "totalmente de acuerdo|muy de acuerdo",
            "pas du tout d'accord, pas d'accord, plutôt pas d'accord, "
            "ni d'accord ni pas d'accord|neutre, plutôt d'accord, d'accord, tout à fait d'accord",
            "definitely not, probably not, possibly not, might or might not|maybe|possibly, "
            "possibly yes, probably yes|probably, definitely yes|definitely",
        )
    ),
    *(
        Scale(_in_order(levels))
        for levels in (
            "never, almost never, hardly ever, very rarely, rarely, seldom, once in a while, "
            "occasionally, sometimes|some of the time, about half the time, fairly often, "
            "quite often, often, frequently, very often, very frequently, usually, "
            "most of the time, almost every time, almost always|nearly always, "
            "always|all the time|all of the time, every time",
            "never, yearly|once a year|annually, a few times a year, less than once a month, "
            "monthly|once a month, a few times a month, several times a month, "
            "less than once a week, weekly|once a week, 2-3 times a week, a few times a week, "
            "several times a week, 4-6 times a week, daily|every day|once a day, "
            "several times a day",
            "none of the time, a little of the time, some of the time, a good bit of the time, "
            "most of the time, all of the time",
            "not at all, to a very small extent, to a small extent|to a little extent, "
            "to some extent, to a moderate extent, to a large extent, to a great extent, "
            "to a very large extent, to a very great extent",
            "far below average|well below average, below average, somewhat below average, average, "
            "somewhat above average, above average, far above average|well above average",
            "not a priority, low priority, medium priority, high priority, essential",
            "not at all, several days, more than half the days, nearly every day",
            "not at all|none at all|none|very slightly or not at all, "
            "very little, not really, slightly, "
            "a little|a little bit, somewhat|some, moderately|a moderate amount, fairly, "
            "quite|quite a bit, mostly, much, a lot, very, very much, a great deal, "
            "extremely, completely",
            "terrible, very poor, very bad, poor, bad, below average, fair, average|ok|okay, "
            "satisfactory, above average, good, very good, excellent, outstanding",
            "none, minimal, very mild, mild, moderate, severe, very severe, extreme",
            "none, very low, low, medium-low, medium|moderate, medium-high, high, very high, "
            "critical",
            "sehr niedrig|sehr gering, niedrig|gering, mittel, hoch, sehr hoch",
            "muy bajo, bajo, medio, alto, muy alto",
            "très faible, faible, moyen, élevé, très élevé",
            "nie, sehr selten, selten, gelegentlich, manchmal, oft, häufig, sehr oft, immer",
            "ei koskaan|en koskaan, harvoin, joskus, usein, aina",
        )
    ),
)


def _two_sided(low: str, high: str) -> Scale:
    middles = f"{_MIDDLES}|{_PLAIN_MIDDLES}".split("|")
    for one, other in ((low, high), (high, low)):
        middles += [f"neither {one} nor {other}", f"neither {one} or {other}"]
    sides = {
        degree.format(word): sign * strength
        for word, sign in ((low, -1), (high, 1))
        for degree, strength in _DEGREES.items()
    }
    return Scale(dict.fromkeys(middles, 0) | sides)


def _one_sided(quality: str) -> Scale:
    ranks = _DENIALS | {degree: len(_DENIALS) + rank for degree, rank in _DEGREES.items()}
    ranks["neutral"] = ranks.pop("tend to {}")  # Between somewhat and moderately.
    ranks["essential"] = ranks["absolutely essential"] = max(ranks.values()) + 1
    return Scale({degree.format(quality): rank for degree, rank in ranks.items()})


_DEGREE = "|".join(
    degree.format(r"([a-z]+)")
    for degree in sorted(_DEGREES | _DENIALS, key=len, reverse=True)
    if degree != "{}"
)
_USUAL = ("agree", "satisfied", "likely", "important")


def _candidates(words: Collection[str]) -> Iterator[Scale]:
    """The listed scales, and those of any quality that comes by degrees: very tasty, not tasty."""
    graded = {found[found.lastindex or 0] for w in words if (found := re.fullmatch(_DEGREE, w))}
    qualities = sorted(graded | set(words))
    yield from _LISTED[:2]
    for quality in qualities:
        opposites = [no + quality for no in _NEGATIONS if no + quality in qualities]
        if opposites and (quality in _USUAL or {quality, opposites[0]} & graded):
            yield _two_sided(opposites[0], quality)
    for low, high in (("disagree", "agree"), *_PAIRS):
        if low in qualities or high in qualities:
            yield _two_sided(low, high)
    yield from _LISTED[2:]
    yield from map(_one_sided, sorted(graded))


def scale_of(words: Collection[str]) -> Scale | None:
    """The scale that has all of these folded words, each as a level of its own."""
    for scale in _candidates(words) if len(words) <= 2 * MOST_LEVELS else ():
        if scale.separates(words) or (scale.is_fixed and scale.holds(words)):
            return scale
    return None


_ALL_WORDS = frozenset(
    word
    for scale in (
        *_LISTED,
        *map(_two_sided, ("disagree", "dissatisfied", "unlikely"), _USUAL),
        *map(_one_sided, _USUAL),
    )
    for word in scale.ranks
) - frozenset(_PLAIN_MIDDLES.split("|"))


def is_answer(word: str) -> bool:
    """Whether a folded cell is a level of a usual scale."""
    wording = found[1] if (found := numbered(word)) else word
    return wording in _ALL_WORDS or bool(re.fullmatch(_DEGREE, wording))


def numbered(word: str) -> tuple[int, str] | None:
    """The parts of "5 - strongly agree" or "strongly agree (5)"."""
    found = _NUMBERED.fullmatch(word)
    return (int(found[1] or found[4]), found[2] or found[3]) if found else None
