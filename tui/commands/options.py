"""Command-line options, made from the engine's declarations of its settings."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

import click

from engine.options import all_settings
from engine.recipe import Recipe
from engine.settings import Setting

_METAVARS = {int: "N", float: "X", str: "TEXT", tuple: "A,B"}


def _option(setting: Setting) -> Callable[[Any], Any]:
    # Values stay text here: the engine checks them, in the same words as in the explorer.
    if setting.kind is bool:
        flags = f"{setting.option}/{setting.negated_option}"
        return click.option(flags, setting.name, default=None, help=setting.help)
    metavar = "|".join(setting.choices) or _METAVARS[setting.kind]
    return click.option(setting.option, setting.name, metavar=metavar, help=setting.help)


def with_options(settings: Iterable[Setting]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for setting in reversed(list(settings)):
            command = _option(setting)(command)
        return command

    return decorate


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

        decorated = with_options(settings.values())(with_recipe)
        return click.argument("data", required=default is None)(decorated)

    return decorate
