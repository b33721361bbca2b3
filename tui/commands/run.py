"""groupup run"""

import shutil
from dataclasses import replace

import click

import engine
from engine import GroupupError, Report
from engine.analysis.describe import describe
from engine.analysis.network import Trial, learnable_classes, try_network
from engine.options import unused_options
from engine.progress import Progress
from engine.recipe import Recipe
from engine.writing.export import rows_as_csv
from engine.writing.saving import Destination
from tui.commands.options import takes_recipe
from tui.commands.output import (
    current_palette,
    plot_palette,
    print_json,
    print_notes,
    print_rich,
    progress_line,
    terminal_options,
)

_EXAMPLES = """\b
Examples:
  groupup run iris -k 3 --network
  groupup run survey.csv -k 3 --truth type --json
  groupup run survey.csv -k 3 --output groups.csv --report groups.md
  groupup run points.txt --data-cols 4 --categories 3
"""
_PLOT_SIZE = (100, 20)


@click.command(epilog=_EXAMPLES)
@takes_recipe()
@terminal_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of tables.")
@click.option("--network", is_flag=True, help="Compare with a neural network taught the classes.")
@click.option("--output", metavar="FILE", help="Write every row with its cluster, as CSV.")
@click.option("--report", "page", metavar="FILE", help="Write a report to hand in, as Markdown.")
def run(recipe: Recipe, as_json: bool, network: bool, output: str | None, page: str | None) -> None:
    """Cluster DATA and print the result."""
    rows_file, page_file = (
        None if name is None else Destination(name, recipe.sample.path) for name in (output, page)
    )
    _check(rows_file, page_file, as_json)
    with progress_line() as progress:
        data = recipe.load(progress)
        if network:
            learnable_classes(data, recipe.metric)
        plan = recipe.plan(data, progress)
        report = engine.evaluate(data, engine.cluster(data, plan.method, progress), progress)
        report = report.named(recipe.group_names)
        trial = try_network(report, progress) if network else None
    notes = report.notes + plan.notes + unused_options(recipe, data, plan.method)
    report = replace(report, notes=notes + (trial.notes if trial else ()))
    print_notes(report.notes)
    if rows_file:
        with progress_line() as progress:
            rows_file.save(rows_as_csv(report, progress))
    if page_file:
        with progress_line() as progress:
            text = _handout(recipe, report, trial, progress)
        _check(rows_file, page_file, as_json)  # Only now can a disk that ignores case show it.
        page_file.save([text])
    files = [file for file in (rows_file, page_file) if file]
    print_notes(f"Wrote {file.name}." for file in files if not file.is_stream)
    if as_json:
        print_json(_json(report, trial))
    elif not any(file.is_stdout for file in files):
        _print_tables(report, trial)


def _check(rows_file: Destination | None, page_file: Destination | None, as_json: bool) -> None:
    for file in filter(None, (rows_file, page_file)):
        file.check()
        if as_json and file.is_stdout:
            raise GroupupError(f"--json and {file.name} are both standard output. Name a file.")
    if rows_file and page_file and rows_file.is_same(page_file):
        raise GroupupError("--output and --report are the same file. Give each its own name.")


def _json(report: Report, trial: Trial | None) -> dict[str, object]:
    answer = report.to_json()
    labels = answer.pop("labels")  # The longest goes last.
    description = describe(report)
    return answer | {
        "outside": [contrast.to_json() for contrast in description.contrasts],
        "network_accuracy": trial.accuracy if trial else None,
        "network": trial.to_json() if trial else None,
        "description": description.to_json(),
        "labels": labels,
    }


# The imports below draw; JSON must not wait for them.


def _handout(recipe: Recipe, report: Report, trial: Trial | None, progress: Progress) -> str:
    from tui.plots.scene import Scene
    from tui.report.handout import handout
    from tui.report.run import Run

    shown = Run(recipe, Scene.of(report.data), report.result.method, (), report)
    return handout(shown, current_palette().named(report), trial, progress)


def _print_tables(report: Report, trial: Trial | None) -> None:
    from tui.report.descriptions import sentences_sheet
    from tui.report.network_tables import network_sheet, network_words
    from tui.report.tables import heading, report_sheets

    palette = current_palette().named(report)
    sheets = [*report_sheets(report, palette), sentences_sheet(describe(report), palette)]
    if trial:
        sheets += [network_words(trial, report), network_sheet(trial, report, palette)]
    print_rich(heading(report), "", *(sheet.cut() for sheet in sheets), *_own_plot(report))


def _own_plot(report: Report) -> list[object]:
    """The plot that is the method's or the data's own point, such as the tree, if there is one."""
    from rich.text import Text

    from tui.plots.companions import companions
    from tui.plots.curve import Descent
    from tui.plots.frame import Frame
    from tui.plots.profile import ProfilePlot
    from tui.plots.scene import Scene

    suitable = companions(report.data, report.result.method)
    if not suitable or suitable[0] in (ProfilePlot, Descent):
        return []
    scene, frame = Scene.of(report.data), Frame.of_result(report.result)
    width = min(shutil.get_terminal_size().columns, _PLOT_SIZE[0])
    palette = plot_palette().named(report)
    plot = suitable[0](scene, scene.opening_view, palette, max(width, 40), _PLOT_SIZE[1])
    return [Text(plot.name, "bold"), plot.draw(frame), plot.caption(frame)]
