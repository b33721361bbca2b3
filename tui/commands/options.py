"""Command-line options, made from the engine's declarations of its settings."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from engine import Dataset, Method
from engine.methods import METHOD, METHODS
from engine.preparing.options import ColumnOptions
from engine.reading.options import FileOptions
from engine.recipe import Recipe
from engine.samples.bundled import BUNDLED
from engine.settings import Setting, Settings

_METAVARS = {int: "N", float: "X", str: "TEXT", tuple: "A,B"}


def all_settings() -> dict[str, Setting]:
    """Where two classes declare one name, the one that a form shows speaks for both."""
    groups: list[type[Settings]] = [*METHODS.values(), ColumnOptions, FileOptions]
    groups += [sample.generator for sample in BUNDLED if sample.generator]
    settings = {METHOD.name: METHOD}
    for group in groups:
        for name, setting in group.declared().items():
            if name not in settings or (setting.in_form and not settings[name].in_form):
                settings[name] = setting
    return settings


def _option(setting: Setting) -> Callable[[Any], Any]:
    # Values stay text here: the engine checks them, in the same words as in the explorer.
    if setting.kind is bool:
        flags = f"{setting.option}/--no-{setting.option[2:]}"
        return click.option(flags, setting.name, default=None, help=setting.help)
    metavar = "|".join(setting.choices) or _METAVARS[setting.kind]
    return click.option(setting.option, setting.name, metavar=metavar, help=setting.help)


def takes_recipe(
    default: str | None = None,
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command DATA and every setting's option, and pass them to it as `recipe`."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        settings = all_settings()

        @wraps(command)
        def with_recipe(data: str | None, **options: Any) -> None:
            given = {name: options.pop(name) for name in settings}
            chosen = {name: value for name, value in given.items() if value is not None}
            command(Recipe(data or default or "", chosen), **options)

        decorated: Callable[..., None] = with_recipe
        for setting in reversed(settings.values()):
            decorated = _option(setting)(decorated)
        return click.argument("data", required=default is None)(decorated)

    return decorate


def unused_options(recipe: Recipe, data: Dataset, method: Method) -> tuple[str, ...]:
    """A note for each option given that has no part in this run."""
    settings = all_settings()
    applying = recipe.declared(type(method)).keys() - set(method.idle_settings)
    if recipe.column_options.scale not in ("auto", data.scaling.kind):
        applying.remove("scale")  # Distances and categories are never scaled.
    return tuple(
        f"{settings[name].option} has no effect on {method.title} of {data.name}."
        for name in recipe.chosen
        if name not in applying
    )
