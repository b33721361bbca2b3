"""What the Columns page says about one column, and what it suggests doing with it."""

from collections import Counter
from collections.abc import Mapping

from engine.data.source import ColumnUse, Source
from engine.preparing.naming import stem_of
from engine.wording import count, listing, percent


def is_averaged(use: ColumnUse) -> bool:
    return bool(use.feeds) and not use.feeds.startswith(use.column.name)


def _siblings(use: ColumnUse, uses: tuple[ColumnUse, ...]) -> list[str]:
    """The clustered items that share this one's stem, itself among them."""
    stem = stem_of(use.column.name).casefold() if use.feeds else ""
    names = (other.column.name for other in uses if stem and other.feeds)
    return [name for name in names if stem_of(name).casefold() == stem]


def count_items(uses: tuple[ColumnUse, ...]) -> int:
    """How many clustered columns share their stem with another."""
    stems = Counter(stem_of(use.column.name).casefold() for use in uses if use.feeds)
    return sum(items for stem, items in stems.items() if stem and items > 1)


def brief_reason(use: ColumnUse) -> str:
    """What was done to the column, or else why it has its role."""
    done = {
        "reversed": use.is_reversed,
        f"in {use.feeds}" if use.is_reversed else f"in the score {use.feeds}": is_averaged(use),
        "logged": use.is_logged,
        count(use.wild, "wild value"): use.wild > 0,
    }
    return ", ".join(words for words, is_so in done.items() if is_so) or use.reason


def remarks_on(use: ColumnUse, source: Source, reliability: Mapping[str, float]) -> list[str]:
    sentence = f"{use.role.capitalize()}: {use.reason}."
    if use.is_logged:
        sentence += " Its logs are used; L takes it as it is."
    if use.wild:
        sentence += f" {count(use.wild, 'wild value')} passed over; W keeps all as typed."
    if len(use.words) > 2:
        sentence += " O puts its words in order."
    if use.missing:
        sentence += f" Missing in {percent(use.missing / len(source.table))} of the rows."
    if len(items := _siblings(use, source.uses)) > 1 and source.table.has_header:
        names = listing(items, most=5)
        alpha = f", with alpha {reliability[use.feeds]:.3f}" if use.feeds in reliability else ""
        sentence += (
            f" {use.feeds} is the mean of {names}{alpha}."
            if is_averaged(use)
            else f" If {names} measure one thing, s averages them."
        )
    elif use.feeds and 2 * count_items(source.uses) > sum(
        bool(other.feeds) for other in source.uses
    ):
        sentence += " If it is background to the items, press t; for a run, press space first."
    return [use.column.label, sentence]
