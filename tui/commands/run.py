"""groupup run"""

from dataclasses import replace

import click

import engine
from engine.recipe import Recipe
from tui.commands.options import takes_recipe, unused_options
from tui.commands.output import print_json, print_notes, print_rich, progress_line

_EXAMPLES = """\b
Examples:
  groupup run iris -k 3
  groupup run survey.csv -k 3 --truth type --json
  groupup run points.txt --data-cols 4 --categories 3
"""


@click.command(epilog=_EXAMPLES)
@takes_recipe()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of tables.")
def run(recipe: Recipe, as_json: bool) -> None:
    """Cluster DATA and print the result."""
    with progress_line() as progress:
        data = recipe.load(progress)
        plan = recipe.plan(data)
        report = engine.evaluate(data, engine.cluster(data, plan.method, progress), progress)
    notes = report.notes + plan.notes + unused_options(recipe, data, plan.method)
    report = replace(report, notes=notes)
    print_notes(notes)
    if as_json:
        print_json(report.to_json())
    else:
        from tui.look import Look
        from tui.tables import heading, report_sheets

        print_rich(heading(report), "", *report_sheets(report, Look()))
