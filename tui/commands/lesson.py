"""groupup lesson [NAME]"""

import click

from engine import GroupupError
from engine.lessons import catalogue, lesson_named
from engine.wording import count, printable
from tui.commands.explore import find_keyboard, open_explorer
from tui.commands.options import GroupedCommand
from tui.commands.output import print_notes, print_rich
from tui.report.sheet import Sheet


@click.command(cls=GroupedCommand)
@click.argument("name", required=False)
@click.option("--step", type=click.IntRange(1), metavar="N", help="Begin at this step.")
def lesson(name: str | None, step: int | None) -> None:
    """List the lessons, or start the one called NAME."""
    if name is None:
        if step:
            raise click.UsageError("--step needs the name of a lesson.")
        _print_list()
        return
    chosen, index = lesson_named(name), (step or 1) - 1
    if index >= len(chosen.steps):
        raise GroupupError(f"The lesson {chosen.name} has {count(len(chosen.steps), 'step')}.")
    if (keyboard := find_keyboard()) is None:
        raise GroupupError("A lesson runs in the explorer, which needs a terminal.")
    open_explorer(keyboard, chosen.steps[index].recipe, (chosen, index))


def _print_list() -> None:
    listed = list(catalogue(thorough=True))
    rows = [
        [printable(each.name), each.lesson.title, each.lesson.description]
        if each.lesson
        else [printable(each.name), "Cannot start: see the note", ""]
        for each in listed
    ]
    sheet = Sheet("Lessons", ["name", "what it teaches", "for"], rows, (0, 1, 2))
    print_rich(sheet, "Start one with: groupup lesson NAME")
    print_notes(each.problem for each in listed if each.problem)
