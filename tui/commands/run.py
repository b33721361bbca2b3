"""groupup run. Modules that draw are imported late: JSON must not wait for them."""

from dataclasses import replace

import click

import engine
from engine import GroupupError, Report
from engine.analysis.describe import describe
from engine.analysis.network import CrossValidation, learnable_classes, try_network
from engine.options import all_settings, unused_options
from engine.recipe import Recipe
from engine.settings import Setting
from engine.writing.export import save_rows
from tui.commands.options import GroupedCommand, OutputFiles, figure_options
from tui.commands.output import current_palette, print_json, print_notes, print_rich, progress_line
from tui.report.exports import save_figure, save_groups, save_report

_EXAMPLES = """\b
Examples:
  groupup run iris -k 3 --network
  groupup run survey.csv -k 3 --truth type --json
  groupup run survey.csv -k 3 --output groups.xlsx --report groups.html
  groupup run iris -k 3 --figure profile.pdf --plot profile
  groupup run points.txt --data-cols 4 --categories 3
"""
_AXES = Setting(tuple, (), "Axes", "The axes of the scatter in a figure or a report, or tsne.")
_PLOT_SIZE = (100, 20)


@click.command(cls=GroupedCommand, settings=all_settings(), epilog=_EXAMPLES)
@click.argument("data")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of tables.")
@click.option("--network", is_flag=True, help="Compare with a neural network taught the classes.")
@click.option("--output", metavar="FILE", help="Write every row with its cluster: .csv or .xlsx.")
@click.option("--report", metavar="FILE", help="Write a report to hand in: .html or .md.")
@click.option("--save", metavar="FILE.json", help="Save the groups, for groupup assign.")
@figure_options("scatter (the default), profile, heatmap, probabilities, tree, evidence and more")
@click.option("--axes", metavar="X,Y", help=_AXES.help)
def run(
    recipe: Recipe, as_json: bool, network: bool, plot: str | None, axes: str | None, **names: str
) -> None:
    """Cluster DATA and print the result."""
    files = OutputFiles(recipe, names, as_json, plot)
    if plot is not None:
        from tui.report.figures import check_plot_name

        check_plot_name(plot)
    draws = "report" in files or "figure" in files
    if axes is not None and not draws:
        raise GroupupError("--axes is for a figure or a report. Give --figure or --report too.")
    with progress_line() as progress:
        data = recipe.load(progress)
        if network:
            learnable_classes(data, recipe.metric)
        plan = recipe.plan(data, progress)
        report = engine.evaluate(data, engine.cluster(data, plan.method, progress), progress)
        report = report.named(recipe.group_names)
        trial = try_network(report, progress) if network else None
        hint = recipe.better_method(data, report.result, progress)
    remarks = unused_options(recipe, data, plan.method) + (trial.notes if trial else ())
    remarks += (f"{hint} Try --method auto.",) if hint else ()
    if draws:
        from tui.report.figures import OnScreen, named, run_figures
        from tui.session.run import Run
        from tui.views.scene import Scene

        noted = replace(report, notes=report.notes + remarks)
        shown = Run(recipe, Scene.of(data), report.result.method, plan.notes, noted)
        palette = current_palette().named(report)
        with progress_line() as progress:
            view = None if axes is None else shown.scene.view_named(_AXES.parse(axes), progress)
        if "figure" in files:  # First: if the result has no such plot, nothing is written.
            drawing = named(run_figures(shown, palette, OnScreen(view)), plot)
            files.write("figure", save_figure, drawing)
        files.write("report", save_report, shown, palette, trial, view)
    report = replace(report, notes=report.notes + plan.notes + remarks)
    files.write("output", save_rows, report)
    files.write("save", save_groups, report)  # Last: not every result can be saved.
    if as_json:
        print_json(_json(report, trial))
    elif not files.take_stdout:
        _print_tables(report, trial)
    print_notes(report.notes)


def _json(report: Report, trial: CrossValidation | None) -> dict[str, object]:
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


def _print_tables(report: Report, trial: CrossValidation | None) -> None:
    from tui.report.comparisons import network_sheets
    from tui.report.descriptions import sentences_sheet
    from tui.report.tables import heading, report_sheets

    palette = current_palette().named(report)
    sheets = [sentences_sheet(describe(report), palette), *report_sheets(report, palette)]
    if trial:
        sheets += network_sheets(trial, report, palette)
    print_rich(heading(report), "", *(sheet.cut() for sheet in sheets), *_own_plot(report))


def _own_plot(report: Report) -> list[object]:
    """The plot that is special to the method or the data, such as a dendrogram, if any."""
    import shutil

    from rich.text import Text

    from tui.views.catalogue import companions, terminal_plot
    from tui.views.scene import Frame, Scene

    data, method = report.data, report.result.method
    kind = next((each for each in companions(data, method) if each.leads(data, method)), None)
    if kind is None:
        return []
    scene, frame = Scene.of(data), Frame.of_result(report.result)
    width = max(min(shutil.get_terminal_size().columns, _PLOT_SIZE[0]), 40)
    palette = current_palette().named(report)
    plot = terminal_plot(kind, scene, scene.opening_view, palette, width, _PLOT_SIZE[1])
    return [Text(kind.title(method), "bold"), plot.draw(frame), plot.caption(frame)]
