"""Each column's role: what the user chose, over what was guessed."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from engine.data.arrays import Ints
from engine.data.dataset import Classes
from engine.data.source import CHOSEN_ID, CLASS_FIRST, ROLE_LISTS, Role
from engine.errors import SettingError
from engine.preparing import guess
from engine.preparing.categories import MOST_CLASSES, categories, marked_classes
from engine.preparing.content import Content
from engine.preparing.guess import ONE_HOT, Decision, Decisions, having
from engine.preparing.naming import Names
from engine.preparing.options import ColumnOptions
from engine.preparing.table_kinds import ImageLayout, find_picture, given_picture
from engine.reading.cells import Kind
from engine.wording import count, listing


def roles_of(
    in_file: Sequence[Content], options: ColumnOptions, metric: str | None
) -> tuple[Decisions, Names, ImageLayout]:
    contents = _renamed(in_file, options.names) if options.names else in_file
    names = Names([c.column for c in in_file], [c.column for c in contents])
    if metric == "precomputed":
        return _with_options(_matrix_roles(contents), names, options), names, ImageLayout()
    picture = find_picture(contents)
    if options.image_shape:
        plain = replace(options, describe=(), ignore=())
        chosen = _with_options(guess.guess_roles(contents), names, plain)
        blank = (c for c in contents if chosen[c] is guess.CONSTANT and not options.columns)
        taken = {*having(chosen, Role.CLUSTERED), *blank}
        usable = [content for content in contents if content.numeric and content in taken]
        unwanted = names.places("ignore", options.ignore + options.describe)
        wanted = [content for content in usable if content.place not in unwanted]
        picture = given_picture(options.image_shape, [picture.pixels, usable, wanted])
    decided = guess.with_categories(guess.guess_roles(contents, picture.pixels), metric)
    return guess.without_derived(_with_options(decided, names, options)), names, picture


def _matrix_roles(contents: Sequence[Content]) -> Decisions:
    """In a distance matrix every column of numbers is used, except a column of row numbers."""
    numbers = [content for content in contents if content.holds is Kind.NUMBER]
    if len(numbers) > len(contents[0].values) and numbers[1].values[0] == 0:
        del numbers[0]  # The diagonal starts after it.
    labels = dict.fromkeys(contents, Decision(Role.ASIDE, "row names", identifies=True))
    return labels | dict.fromkeys(numbers, Decision(Role.CLUSTERED, "distances"))


def _with_options(guessed: Decisions, names: Names, options: ColumnOptions) -> Decisions:
    decisions = _course_format(list(guessed.values()), options)

    def give(place: int, role: Role, reason: str = "") -> None:
        old, why = decisions[place], reason or "as chosen"
        identifies = old.identifies and role is Role.ASIDE
        new = Decision(role, why, identifies, old.is_category, is_chosen=not reason)
        decisions[place] = old if old is guess.DROPPED else new  # It has no values to give a role.

    for place, old in enumerate(decisions):
        if options.truth and old.role is Role.CLASS:
            give(place, Role.DESCRIBED, "not the known class")
        elif options.columns and old.role is Role.CLUSTERED:
            give(place, Role.DESCRIBED if old.is_category else Role.ASIDE, "not chosen")
    for setting, role in ({"columns": Role.CLUSTERED} | ROLE_LISTS).items():
        for place in names.places(setting, getattr(options, setting)):
            give(place, role)
    for place in names.one_or_none("truth", options.truth):
        give(place, Role.CLASS)
    if options.id:  # The column that is named, and no other, names the rows.
        decisions = [replace(d, identifies=False) if d.identifies else d for d in decisions]
    for place in names.one_or_none("id", options.id):
        role = old.role if (old := decisions[place]).is_chosen else Role.ASIDE
        decisions[place] = Decision(role, CHOSEN_ID, True, old.is_category, is_chosen=True)
    return dict(zip(guessed, decisions, strict=True))


def _course_format(guessed: list[Decision], options: ColumnOptions) -> list[Decision]:
    if options.data_cols is None and options.categories is None:
        return guessed
    marks = options.categories or 0
    data = options.data_cols or max(len(guessed) - marks, 1)
    if data + marks > len(guessed):
        raise SettingError(
            "data_cols",
            f"--data-cols and --categories ask for {data + marks} columns, but the table has "
            f"{count(len(guessed), 'column')}.",
        )
    decisions = [Decision(Role.CLUSTERED, "within --data-cols")] * data + [ONE_HOT] * marks
    for old in guessed[data + marks :]:
        is_taken = old.role is Role.CLUSTERED or (old is ONE_HOT and options.categories is not None)
        rest = replace(old, role=Role.DESCRIBED) if marks and old.role is Role.CLASS else old
        decisions.append(Decision(Role.ASIDE, "after --data-cols") if is_taken else rest)
    return decisions


def _renamed(contents: Sequence[Content], names: tuple[str, ...]) -> list[Content]:
    """Names go to the columns from the left, or to the measurements if there is one for each."""
    if len(names) > len(contents):
        raise SettingError(
            "names", f"There are {len(names)} names for {count(len(contents), 'column')}."
        )
    guessed, renamed = guess.guess_roles(contents, find_picture(contents).pixels), list(contents)
    measured = [content for content in contents if guessed[content].role is Role.CLUSTERED]
    targets = measured if len(measured) == len(names) else contents
    for old, name in zip(targets, names, strict=False):
        heading = None if old.column.heading is None else name
        renamed[old.place] = replace(old, column=replace(old.column, name=name, heading=heading))
    shown = [content.name for content in renamed]
    if repeated := next((name for name in names if shown.count(name) > 1), None):
        raise SettingError("names", f"Two columns would be named {repeated}.")
    return renamed


def role_notes(decided: Decisions) -> Iterator[str]:
    """A sentence for each role. The columns clustered on are named only if in doubt."""
    for role in CLASS_FIRST:
        by_reason: dict[str, list[str]] = {}
        advice: dict[str, None] = {}
        for content in having(decided, role):
            decision = decided[content]
            is_plain = role is Role.CLUSTERED or (role is Role.CLASS and decision.is_chosen)
            if decision.advice or not is_plain:
                reason = "" if decision.is_chosen else f" ({decision.reason})"
                by_reason.setdefault(reason, []).append(content.name)
                advice[decision.advice] = None
        if parts := [listing(names, most=6) + reason for reason, names in by_reason.items()]:
            yield " ".join([f"{role.opening} {'; '.join(parts)}.", *filter(None, advice)])


def known_classes(decided: Decisions, rows: Ints) -> Classes | None:
    """The known class of each of these rows."""
    if not (known := having(decided, Role.CLASS)):
        return None
    if decided[first := known[0]] is ONE_HOT:
        classes = marked_classes(known, rows)
    elif first.distinct > min(MOST_CLASSES, max(first.present // 2, 20)):
        raise SettingError(
            "truth",
            f"{first.name} has {count(first.distinct, 'different value')}, too many to be "
            "classes. To compare it with the clusters, use --describe.",
        )
    else:
        classes = categories(first, rows)
    return classes if classes.names else None
