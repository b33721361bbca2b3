"""A change to some columns, as options, so that a command can repeat it."""

from collections.abc import Sequence
from typing import Any

from engine.data.source import Role, Source
from engine.preparing.naming import Names
from engine.preparing.options import NONE, ColumnOptions
from engine.preparing.roles import ROLE_LISTS
from engine.preparing.word_scales import order_text, typed_orders
from engine.reading.cells import folded


def with_role(
    source: Source, options: ColumnOptions, places: Sequence[int], role: Role | None
) -> dict[str, Any]:
    """The options that give these columns a role; None leaves them to be guessed again."""
    names, changes = _names(source), dict[str, Any]()
    for setting, listed in ROLE_LISTS.items():
        members = set(names.places(setting, getattr(options, setting))) - set(places)
        changes[setting] = names.typed(members | set(places) if listed is role else members)
    if role is Role.CLASS:
        changes["truth"] = names.name(places[0])
    elif options.truth and names.one(options.truth) in places:
        changes["truth"] = NONE if role else None
    elif role is None and options.truth == NONE:
        changes["truth"] = None
    return changes


def with_reversal(source: Source, options: ColumnOptions, places: Sequence[int]) -> dict[str, Any]:
    """The options that reverse these columns, or put them back if they are reversed."""
    now = {place for place, use in enumerate(source.uses) if use.is_reversed}
    typed = _names(source).typed(now ^ set(places))
    return {"reverse": typed or ((NONE,) if options.average else ())}


def with_logs(source: Source, places: Sequence[int]) -> dict[str, Any]:
    """The options that log these columns, or take them as they are if all are logged."""
    fed = {source.uses[place].feeds for place in places}
    meant = {place for place, use in enumerate(source.uses) if use.feeds and use.feeds in fed}
    now = {place for place, use in enumerate(source.uses) if use.is_logged}
    return {"log": _names(source).typed(now - meant if meant <= now else now | meant) or (NONE,)}


def with_wild(options: ColumnOptions) -> dict[str, Any]:
    """The options that keep wild values and codes such as 999 as typed, or guess them again."""
    own = tuple(code for code in options.missing_codes if code.lower() != NONE)
    if options.keeps_wild:
        return {"wild": None, "missing_codes": own}
    return {"wild": "keep"} if own else {"missing_codes": (NONE,)}


def with_order(options: ColumnOptions, words: Sequence[str], is_scale: bool) -> dict[str, Any]:
    """The options that put these words in this order, or leave their order to be guessed again."""
    meant = set(map(folded, words))
    others = [o for o in typed_orders(options.order) if not meant <= set(map(folded, o))]
    return {"order": order_text([words, *others] if is_scale else others)}


def _names(source: Source) -> Names:
    shown = [use.column.name for use in source.uses]
    return Names(shown, [column.name for column in source.table.columns])
