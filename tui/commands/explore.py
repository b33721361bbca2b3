"""groupup [DATA]"""

import os
import stat
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from engine import DataError, GroupupError
from engine.options import all_settings
from engine.recipe import Recipe
from engine.writing.quoting import shell_command
from tui.commands import COMMANDS
from tui.commands.options import GroupedCommand
from tui.commands.output import current_palette, print_notes, print_text
from tui.session.run import FIRST_RECIPE
from tui.terminal.abilities import is_posix
from tui.terminal.imports import skipping

if TYPE_CHECKING:
    from engine.lessons import Lesson
    from tui.explorer.guide import Guide


@click.command(cls=GroupedCommand, settings=all_settings())
@click.argument("data", required=False)
def explore(recipe: Recipe) -> None:
    """Open DATA in the explorer. This is the default command."""
    keyboard = find_keyboard()
    if keyboard is None:
        _print_report(recipe)
        return
    if not recipe.source and _data_on_standard_input():
        recipe = replace(recipe, source="-")
    elif not recipe.source:
        recipe = replace(recipe, source=FIRST_RECIPE.source) if recipe.chosen else FIRST_RECIPE
    if recipe.source == "-" and keyboard == 0:
        raise DataError("- stands for data on standard input, as in: cat points.csv | groupup")
    sample = recipe.sample  # A mistyped name is refused before the screen is taken over.
    if recipe.source != "-" and sample.path and sample.path.is_char_device():
        # Reading /dev/stdin or /dev/tty would take the keys, even those that quit.
        raise DataError(f"{recipe.source} is a device. Name a file, or send data down a pipe.")
    open_explorer(keyboard, recipe)


def open_explorer(
    keyboard: int, recipe: Recipe, lesson: tuple["Lesson", int] | None = None
) -> None:
    """Run it, perhaps at a lesson's step, and then print the command that comes back to it."""
    sample, palette = recipe.sample, current_palette()
    with ExitStack() as stack:
        line = None
        if is_posix():
            from tui.terminal.line import Line, opening_frame

            line = Line(keyboard)
            stack.enter_context(opening_frame(line, sample.title or sample.name, palette))
        # The explorer has no command palette, downloads or network.
        with skipping("textual.command", "platformdirs", "ssl"):
            from tui.explorer.app import Explorer

        app = Explorer(recipe, palette, lesson)
        if refusal := app.run_on(line):
            raise refusal
    if app.guide:
        print_text(_after_lesson(app.guide, app.palette.ascii))
    elif arguments := app.session.arguments:
        source, *options = arguments
        mistakable = source in COMMANDS
        words = ["groupup", *(["explore"] if mistakable else []), source, *options]
        print_text(f"To come back to this:\n{shell_command(words, app.palette.ascii)}")
    elif app.session.sketch:
        print_text("The drawing was not saved, so no command brings it back.")
    raise SystemExit(app.return_code or 0)


def _after_lesson(guide: "Guide", ascii: bool) -> str:
    lesson = guide.lesson
    if guide.is_finished:
        return f"{lesson.closing.replace('`', '')}\nFor more lessons:\ngroupup lesson".lstrip()
    step = ["--step", str(guide.index + 1)]
    words = [*step, "--", lesson.name] if lesson.name.startswith("-") else [lesson.name, *step]
    return f"To go on with the lesson:\n{shell_command(['groupup', 'lesson', *words], ascii)}"


def find_keyboard() -> int | None:
    """Where keys come from; None without a usable terminal."""
    if not is_posix():  # Textual's own driver reads them from standard input alone.
        return 0 if os.isatty(0) and os.isatty(1) else None
    from tui.terminal.line import open_keyboard

    return open_keyboard()


def _data_on_standard_input() -> bool:
    mode = os.fstat(0).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


def _print_report(recipe: Recipe) -> None:
    from tui.commands.run import run

    if not recipe.source:
        raise GroupupError("The explorer needs a terminal. Without one, use: groupup run DATA")
    print_notes(["The explorer needs a terminal, so this is the report of: groupup run"])
    click.get_current_context().invoke(run, recipe=recipe)
