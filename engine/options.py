"""Every setting under the name that a user types, on the command line or in the explorer."""

import re
import shlex
from dataclasses import replace
from typing import Any

from engine.analysis.report import NameOptions
from engine.data.dataset import Dataset
from engine.errors import GroupupError
from engine.methods import METHODS, method_setting
from engine.methods.base import Method
from engine.preparing.options import ColumnOptions
from engine.reading.options import FileOptions
from engine.recipe import Recipe
from engine.samples.bundled import BUNDLED
from engine.settings import Setting, Settings


def setting_groups() -> list[tuple[str, list[Setting]]]:
    """The settings under headings. Each method has its own, and two may use one name."""

    def of(*kinds: type[Settings]) -> list[Setting]:
        return [each for kind in kinds for each in kind.declared().values()]

    shared = [each for each in of(*METHODS.values()) if each.shared]
    shared.sort(key=lambda each: not each.in_form)  # The form's version has the fuller help.
    return [
        ("Clustering", [method_setting(), *shared, *of(NameOptions)]),
        *((f"--method {n}", [s for s in of(kind) if not s.shared]) for n, kind in METHODS.items()),
        ("Columns and rows", of(ColumnOptions)),
        ("Reading the file", of(FileOptions)),
        ("Simulated samples", of(*(sample.generator for sample in BUNDLED if sample.generator))),
    ]


def all_settings() -> dict[str, Setting]:
    """Where several classes declare one name, this has the first, with the choices of all."""
    settings: dict[str, Setting] = {}
    for _, group in setting_groups():
        for setting in group:
            first = settings.setdefault(setting.name, setting)
            if more := [choice for choice in setting.choices if choice not in first.choices]:
                settings[setting.name] = replace(first, choices=(*first.choices, *more))
    return settings


def typed_options(text: str) -> dict[str, Any]:
    """The choices in text such as `--decimal comma --no-header`. Their values stay text."""
    flags: dict[str, tuple[Setting, bool]] = {}
    for setting in all_settings().values():
        flags[setting.option] = setting, True
        if setting.kind is bool:
            flags[setting.negated_option] = setting, False
    try:
        words = iter(shlex.split(text))
    except ValueError:
        raise GroupupError("A quotation is not closed.") from None
    choices: dict[str, Any] = {}
    for word in words:
        option, equals, attached = word.partition("=")
        if option not in flags:
            raise GroupupError(f"{option} is no setting. Type one as in: --scale none")
        setting, flag = flags[option]
        value = flag if setting.kind is bool else attached if equals else next(words, None)
        if value is None:
            raise GroupupError(f"{option} needs a value. {setting.help}")
        choices[setting.name] = value
    return choices


def named_option(message: str) -> str | None:
    """The first option that a message advises."""
    known = {o for s in all_settings().values() for o in (s.option, s.negated_option)}
    return next((word for word in re.findall(r"--[a-z-]*[a-z]", message) if word in known), None)


def unused_options(recipe: Recipe, data: Dataset, method: Method) -> tuple[str, ...]:
    """A note for each option given that has no part in this run."""
    settings = all_settings()
    applying = recipe.declared(type(method)).keys() - set(method.idle_settings)
    if recipe.column_options.scale not in ("auto", data.scaling.kind):
        applying.remove("scale")  # Distances and categories are never scaled.
    if recipe.metric == data.metric != "euclidean":
        applying.add("metric")  # It decided which columns are categories.
    return tuple(
        f"{settings[name].option} has no effect on {method.title} of {data.name}."
        for name in recipe.chosen
        if name not in applying
    )
