"""Which of a user's choices survive a change, going by what the methods declare."""

from collections import Counter

from engine.methods import METHODS, method_named
from engine.methods.base import Choices


def excluded_by(choices: Choices) -> set[str]:
    """The settings that these choices say in another way."""
    return {
        other
        for method in METHODS.values()
        for name, declared in method.declared().items()
        if choices.get(name) is not None
        for other in declared.excludes
    }


def taken_back(chosen: Choices, change: Choices) -> set[str]:
    """The names in `chosen` that give way to `change`."""
    names = excluded_by(change)
    named = change.get("method") or chosen.get("method")
    for method in [method_named(named)] if named else METHODS.values():
        names.update(method.outdated(chosen, change))
    if change.get("method") not in (None, chosen.get("method")):
        # Two methods may each have an init, and mean different things by it.
        declared = [each for method in METHODS.values() for each in method.declared().values()]
        owners = Counter(each.name for each in declared)
        names.update(each.name for each in declared if owners[each.name] > 1 and not each.shared)
    return names & chosen.keys() - change.keys()
