"""The files that a command is asked to write."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import combinations

import click

from engine import GroupupError
from engine.progress import Progress
from engine.recipe import Recipe
from engine.writing.saving import Destination
from tui.commands.output import Command, print_notes, progress_line
from tui.report.saving import (
    check_figure_name,
    check_groups_name,
    check_report_name,
    check_table_name,
)

_NAME_CHECKS: dict[str, Callable[[Destination], None]] = {
    "--output": check_table_name,
    "--report": check_report_name,
    "--figure": check_figure_name,
    "--save": check_groups_name,
}


def figure_options(plots: str) -> Callable[[Command], Command]:
    """Give a command --figure, and --plot for one of `plots`."""

    def decorate(command: Command) -> Command:
        about = "Write a figure: .svg, .png or .pdf."
        command = click.option("--plot", metavar="NAME", help=f"Which figure: {plots}.")(command)
        return click.option("--figure", metavar="FILE", help=about)(command)

    return decorate


class Files:
    """Made before the work, so that what cannot be written is refused at once."""

    def __init__(
        self, recipe: Recipe, names: Mapping[str, str | None], as_json: bool, plot: str | None
    ) -> None:
        """`names` has what was typed after each option."""
        self._files = {
            option: Destination(name, recipe.sample.path)
            for option, name in names.items()
            if name is not None
        }
        if plot is not None and "--figure" not in self:
            raise GroupupError("--plot says which figure to write. Give --figure FILE too.")
        for option, file in self._files.items():
            file.check()
            _NAME_CHECKS[option](file)
            if as_json and file.is_stdout:
                raise GroupupError(f"--json and {file.name} are both standard output. Name a file.")
        self._check_apart()

    def __contains__(self, option: str) -> bool:
        return option in self._files

    @property
    def take_stdout(self) -> bool:
        return any(file.is_stdout for file in self._files.values())

    @contextmanager
    def writing(self, option: str) -> Iterator[tuple[Destination, Progress]]:
        self._check_apart()  # On a disk that ignores case, it shows only once one of them exists.
        file = self._files[option]
        with progress_line() as progress:
            yield file, progress
        if not file.is_stream:
            print_notes([f"Wrote {file.name}."])

    def _check_apart(self) -> None:
        for (one, file), (other, its_file) in combinations(self._files.items(), 2):
            if file.is_same(its_file):
                raise GroupupError(f"{one} and {other} are the same file. Give each its own name.")
