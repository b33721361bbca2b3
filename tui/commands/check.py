"""groupup check"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from engine import GroupupError
from engine.checker import CHECKS, SECONDS, Finding, Mistake, Sketch, check_file
from engine.wording import printable
from tui.commands.output import (
    current_palette,
    print_json,
    print_notes,
    print_rich,
    progress_line,
    terminal_options,
)
from tui.plots.axes import Axes, limits_around
from tui.plots.picture import Picture
from tui.terminal.abilities import is_posix
from tui.terminal.palette import Palette

_EXAMPLES = """\b
Examples:
  groupup check clustering.py
  groupup check clustering.py --python python3   if it imports matplotlib
  groupup check clustering.py --json             for a teacher's script
"""
_PLOT_WIDTH, _PLOT_HEIGHT, _PLOT_GAP = 35, 9, 4
# Centres further out than this would squeeze the points into one cell.
_FURTHEST_CENTER = 1000


@click.command(epilog=_EXAMPLES, short_help="Test your own k-means.")
@click.argument("file", metavar="FILE.py")
@click.option(
    "--python",
    metavar="PATH",
    help="The Python to run the file with, 3.7 or later; groupup's own unless given.",
)
@click.option(
    "--seconds",
    type=float,
    default=SECONDS,
    metavar="X",
    help=f"CPU time for one call before it counts as an endless loop; {SECONDS:g} unless given.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of text.")
@terminal_options
def check(file: str, python: str | None, seconds: float, as_json: bool) -> None:
    """Test your own k-means, and show the first thing that is wrong.

    FILE.py is the course's template, completed, or has a plain kmeans(points, k) that returns
    labels. The exit status is 0 if it is right, 1 if it is wrong, and 2 if it cannot be checked.

    This runs the file with your rights: it can do anything that you can. Check only files that
    you would run yourself.
    """
    if not is_posix():
        raise GroupupError("check needs Linux or macOS, to limit a program. On Windows, use WSL.")
    with progress_line() as progress:
        finding = check_file(file, python, seconds, progress)
    print_notes(finding.notes)
    if as_json:
        print_json(finding.to_json())
    else:
        print_rich(*_report(finding, current_palette()))
    if not finding.right:
        raise SystemExit(1)


def _report(finding: Finding, palette: Palette) -> Iterator[Any]:
    name, mistake = printable(finding.file), finding.mistake
    for key in finding.passed:
        yield Text.assemble(("ok     ", "green"), CHECKS[key])
    if mistake is None:
        yield Text(f"\n{name} is right.", "bold")
        return
    yield Text.assemble(("wrong  ", "bold red"), (mistake.title, "bold"), "\n")
    yield Text(mistake.problem + "\n")
    if mistake.place or mistake.given:
        yield from (_facts(mistake, palette), "")
    if mistake.sketches:
        yield from (Padding.indent(_plot(mistake.sketches, palette), 2), "")
    yield Text.assemble(("Hint: ", f"bold {palette.accent}"), mistake.hint)


def _facts(mistake: Mistake, palette: Palette) -> Table:
    place = mistake.place
    where = place and f"{printable(Path(place.file).name)}, line {place.line}: {place.text}"
    facts = {
        "where": where,
        "given": "\n".join(mistake.given),
        "got": mistake.got,
        "expected": mistake.expected,
    }
    table = Table.grid(padding=(0, 2), pad_edge=True)
    table.add_column(style=palette.muted, no_wrap=True)
    table.add_column(overflow="fold")
    for label, text in facts.items():
        if text:
            table.add_row(label, Text(text))
    return table


def _plot(sketches: tuple[Sketch, ...], palette: Palette) -> Picture:
    """Side by side on the same axes: of more than two coordinates, the two widest."""
    points = sketches[0].points
    x, y = np.sort(np.argsort(-np.ptp(points, axis=0), kind="stable")[:2])
    everything = np.vstack(
        [points, *(each.centers for each in sketches if each.centers is not None)]
    )
    everything = everything[(np.abs(everything) < _FURTHEST_CENTER).all(axis=1)]
    limits = limits_around(everything[:, x]), limits_around(everything[:, y])
    axes = Axes(_PLOT_WIDTH, _PLOT_HEIGHT, palette, *limits)
    whole = Picture.blank(len(sketches) * (_PLOT_WIDTH + _PLOT_GAP) - _PLOT_GAP, _PLOT_HEIGHT + 1)
    seen = f" (coordinates {x} and {y})" if points.shape[1] > 2 else ""
    for index, sketch in enumerate(sketches):
        picture, window = axes.picture()
        for row, point in enumerate(sketch.points):
            label = 0 if sketch.labels is None else int(sketch.labels[row])
            window.write(
                *axes.cell_at(point[x], point[y]), palette.marker(label), palette.color(label)
            )
        for label, center in enumerate([] if sketch.centers is None else sketch.centers):
            if (np.abs(center) < _FURTHEST_CENTER).all():
                row, column = axes.cell_at(center[x], center[y])
                if window.chars[row, column] != " ":  # Beside a point rather than over it.
                    column += 1 if column + 1 < window.width else -1
                window.write(row, column, str(label), palette.badge(label))
        left = index * (_PLOT_WIDTH + _PLOT_GAP)
        whole.write(0, left + axes.left, sketch.title + (seen if index == 0 else ""), "bold")
        whole.paste(picture, 1, left)
    return whole
