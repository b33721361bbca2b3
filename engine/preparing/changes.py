"""A change to some columns, as options, so that a command can repeat it."""

from collections.abc import Sequence
from typing import Any

from engine.data.source import Role, Source
from engine.preparing.naming import Names
from engine.preparing.options import NONE, ColumnOptions
from engine.preparing.roles import ROLE_LISTS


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


def reversed_places(source: Source, options: ColumnOptions) -> set[int]:
    return set(_names(source).places("reverse", options.reverse))


def with_reversal(source: Source, options: ColumnOptions, places: Sequence[int]) -> dict[str, Any]:
    """The options that reverse these columns, or put them back if they are reversed."""
    return {"reverse": _names(source).typed(reversed_places(source, options) ^ set(places))}


def _names(source: Source) -> Names:
    shown = [use.column.name for use in source.uses]
    return Names(shown, [column.name for column in source.table.columns])
