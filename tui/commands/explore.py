"""groupup [DATA]"""

import os
import stat
from dataclasses import replace

import click

from engine import DataError, GroupupError
from engine.recipe import Recipe
from engine.writing.quoting import shell_command
from tui.commands import COMMANDS
from tui.commands.options import takes_recipe
from tui.commands.output import current_look, print_notes, print_text, terminal_options
from tui.terminal.line import Line, open_keyboard
from tui.terminal.opening import opening_frame


@click.command()
@takes_recipe(default="blobs")
@terminal_options
def explore(recipe: Recipe) -> None:
    """Open DATA in the explorer. This is the default command."""
    context = click.get_current_context()
    keyboard = open_keyboard()
    if keyboard is None:
        _print_report(context)
        return
    if context.params["data"] is None and _data_on_standard_input():
        recipe = replace(recipe, source="-")
    if recipe.source == "-" and keyboard == 0:
        raise DataError("- stands for data on standard input, as in: cat points.csv | groupup")
    sample = recipe.sample  # A mistyped name is refused before the screen is taken over.
    if recipe.source != "-" and sample.path and sample.path.is_char_device():
        # Reading /dev/stdin or /dev/tty would take the keys, even those that quit.
        raise DataError(f"{recipe.source} is a device. Name a file, or send data down a pipe.")
    line, look = Line(keyboard), current_look()
    with opening_frame(line, sample.title or sample.name, look):
        from tui.explorer.app import Explorer

        app = Explorer(recipe, look)
        if refusal := app.run_on(line):
            raise refusal
    if app.shown:
        source, *options = app.shown.recipe.arguments(type(app.shown.method))
        mistakable = source in COMMANDS
        words = ["groupup", *["explore"] * mistakable, source, *options]
        print_text(f"To come back to this:\n{shell_command(words, app.look.ascii)}")
    raise SystemExit(app.return_code or 0)


def _data_on_standard_input() -> bool:
    mode = os.fstat(0).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


def _print_report(context: click.Context) -> None:
    from tui.commands.run import run

    if context.params["data"] is None:
        raise GroupupError("The explorer needs a terminal. Without one, use: groupup run DATA")
    print_notes(["The explorer needs a terminal, so this is the report of: groupup run"])
    context.invoke(run, **context.params)
