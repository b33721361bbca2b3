"""The Markdown report: what the screen shows, as one page to hand in."""

from collections.abc import Iterator
from dataclasses import replace

from engine import Report
from engine.analysis.describe import describe
from engine.analysis.network import Trial
from engine.progress import Progress, unwatched
from engine.wording import listing
from engine.writing.quoting import shell_command
from tui.plots.companions import companions
from tui.plots.curve import Descent
from tui.plots.frame import Frame
from tui.plots.plot import Plot
from tui.plots.profile import ProfilePlot
from tui.plots.scatter import Scatter
from tui.report import markdown
from tui.report.descriptions import PROFILES, Prose, description_sheets
from tui.report.network_tables import network_sheet, network_words
from tui.report.run import Run
from tui.report.sheet import Cell, Sheet, as_text
from tui.report.tables import report_sheets
from tui.terminal.palette import Palette

_WIDTH, _HEIGHT = 80, 22


def reproducing_command(run: Run, network: bool = False, ascii_only: bool = False) -> str:
    words = ["groupup", "run", *run.recipe.spelt_out(run.method)]
    return shell_command([*words, "--network"] if network else words, ascii_only)


def handout(
    run: Run, palette: Palette, trial: Trial | None = None, progress: Progress = unwatched
) -> str:
    assert run.report
    # Paper has no colours, so markers tell the clusters apart: the same ones as on screen.
    palette = replace(palette, colors=0)
    return "\n\n".join(_blocks(run, run.report, palette, trial, progress)) + "\n"


def _blocks(
    run: Run, report: Report, palette: Palette, trial: Trial | None, progress: Progress
) -> Iterator[str]:
    data = run.data
    yield f"# Clusters in {markdown.inline(data.name)}"
    yield markdown.paragraph(f"{data.summary} · {report.result.method.summary}")
    sentences, *details = description_sheets(describe(report, progress), palette)
    yield from _section(sentences)
    if run.notes:
        yield "## Notes"
        yield "\n".join(f"- {markdown.paragraph(note)}" for note in run.notes)
    for sheet in report_sheets(report, palette):
        yield from _section(sheet)
    # A line across the pixels says nothing that the pictures do not.
    left_out = (Descent, ProfilePlot) if data.image_shape else (Descent,)
    plots: list[type[Plot]] = [
        Scatter,
        *(p for p in companions(data, run.method) if p not in left_out),
    ]
    for done, kind in enumerate(plots):
        progress("drawing", done / len(plots))
        yield from _plot(kind, run, report, palette)
    if trial:
        details += [network_words(trial, report), network_sheet(trial, report, palette)]
    for sheet in (*details, *_settings_sheets(run)):
        yield from _section(sheet)
    yield "## To reproduce this"
    if run.recipe.source == "-":
        yield "Give the same data on standard input."
    yield markdown.fenced(reproducing_command(run, trial is not None), "sh")


def _section(sheet: Sheet) -> Iterator[str]:
    yield f"## {markdown.inline(sheet.title)}"
    if isinstance(sheet, Prose):
        for tag, sentence in sheet.rows:
            lead = f"**{markdown.inline(as_text(tag).plain)}** · " if tag else ""
            yield lead + markdown.paragraph(as_text(sentence).plain)
    elif sheet.title.startswith(PROFILES):
        yield markdown.drawn(replace(sheet, title=""), _WIDTH)
    else:
        yield markdown.table(sheet)


def _plot(kind: type[Plot], run: Run, report: Report, palette: Palette) -> Iterator[str]:
    plot = kind(run.scene, run.scene.opening_view, palette, _WIDTH, _HEIGHT)
    frame = Frame.of_result(report.result)
    yield f"## {kind.title(run.method)}"
    yield markdown.fenced(plot.draw(frame).plain().strip("\n"))
    if caption := plot.caption(frame).plain:
        yield markdown.paragraph(caption)


def _settings_sheets(run: Run) -> Iterator[Sheet]:
    values, chosen = run.values, run.recipe.values
    rows: list[list[Cell]] = []
    for name, setting in run.settings.items():
        # As chosen: the method holds given centres in scaled units.
        value = setting.parse(chosen[name]) if name in chosen else None
        value = values[name] if value is None or name == "method" else value
        if name in chosen or (setting.in_form and value not in (None, ())):
            rows.append([setting.label, setting.format(value)])
    yield Sheet("Settings", ["setting", "value"], rows, (0, 1))
    if source := run.data.source:
        uses: dict[tuple[str, str], list[str]] = {}
        for use in source.uses:
            uses.setdefault((use.role.value, use.reason), []).append(use.column.name)
        rows = [[role, why, listing(names, most=60)] for (role, why), names in uses.items()]
        yield Sheet("Columns", ["role", "why", "columns"], rows, (0, 1, 2))
