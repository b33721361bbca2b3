"""The Markdown report: what the screen shows, as one page to hand in."""

from collections.abc import Iterator
from dataclasses import replace

from engine import Report
from engine.analysis.describe import describe
from engine.analysis.network import Trial
from engine.progress import Progress, unwatched
from engine.recipe import Recipe
from engine.wording import listing
from engine.writing.quoting import shell_command
from tui.explorer.playback import Frame
from tui.explorer.state import Shown
from tui.plots.companions import companions
from tui.plots.curve import Descent
from tui.plots.plot import Plot
from tui.plots.profile import Profile
from tui.plots.scatter import Scatter
from tui.report import markdown
from tui.report.descriptions import PROFILES, Prose, description_sheets
from tui.report.network_tables import network_sheet, network_words
from tui.report.sheet import Cell, Sheet, as_text
from tui.report.tables import report_sheets
from tui.terminal.look import Look

_WIDTH, _HEIGHT = 80, 22


def reproducing_command(shown: Shown, network: bool = False, ascii_only: bool = False) -> str:
    """With the method and its main setting spelt out, even where groupup chose them."""
    method, chosen = shown.method, dict(shown.recipe.chosen)
    chosen["method"] = method.name
    if (main := getattr(method, method.main_setting)) is not None and "height" not in chosen:
        chosen.setdefault(method.main_setting, main)
    words = Recipe(shown.recipe.source, chosen).arguments(type(method))
    return shell_command(["groupup", "run", *words, *["--network"] * network], ascii_only)


def handout(
    shown: Shown, look: Look, trial: Trial | None = None, progress: Progress = unwatched
) -> str:
    assert shown.report
    # Paper has no colours, so markers tell the clusters apart: the same ones as on screen.
    look = replace(look, colors=0)
    return "\n\n".join(_blocks(shown, shown.report, look, trial, progress)) + "\n"


def _blocks(
    shown: Shown, report: Report, look: Look, trial: Trial | None, progress: Progress
) -> Iterator[str]:
    data = shown.data
    yield f"# Clusters in {markdown.inline(data.name)}"
    yield markdown.paragraph(f"{data.summary} · {report.result.method.summary}")
    sentences, *details = description_sheets(describe(report, progress), look)
    yield from _section(sentences)
    if shown.notes:
        yield "## Notes"
        yield "\n".join(f"- {markdown.paragraph(note)}" for note in shown.notes)
    for sheet in report_sheets(report, look):
        yield from _section(sheet)
    # A line across the pixels says nothing that the pictures do not.
    left_out = (Descent, Profile) if data.image_shape else (Descent,)
    plots: list[type[Plot]] = [
        Scatter,
        *(p for p in companions(data, shown.method) if p not in left_out),
    ]
    for done, kind in enumerate(plots):
        progress("drawing", done / len(plots))
        yield from _plot(kind, shown, report, look)
    if trial:
        details += [network_words(trial, report), network_sheet(trial, report, look)]
    for sheet in (*details, *_settings_sheets(shown)):
        yield from _section(sheet)
    yield "## To reproduce this"
    if shown.recipe.source == "-":
        yield "Give the same data on standard input."
    yield markdown.fenced(reproducing_command(shown, trial is not None), "sh")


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


def _plot(kind: type[Plot], shown: Shown, report: Report, look: Look) -> Iterator[str]:
    plot = kind(shown.scene, shown.scene.opening_view, look, _WIDTH, _HEIGHT)
    frame = Frame.of_result(report.result)
    yield f"## {kind.name}"
    yield markdown.fenced(plot.draw(frame).plain().strip("\n"))
    if caption := plot.caption(frame).plain:
        yield markdown.paragraph(caption)


def _settings_sheets(shown: Shown) -> Iterator[Sheet]:
    values, chosen = shown.values, shown.recipe.values
    rows: list[list[Cell]] = []
    for name, setting in shown.settings.items():
        # As chosen: the method holds given centres in scaled units.
        value = setting.parse(chosen[name]) if name in chosen else None
        value = values[name] if value is None or name == "method" else value
        if name in chosen or (setting.in_form and value not in (None, ())):
            rows.append([setting.label, setting.format(value)])
    yield Sheet("Settings", ["setting", "value"], rows, (0, 1))
    if source := shown.data.source:
        uses: dict[tuple[str, str], list[str]] = {}
        for use in source.uses:
            uses.setdefault((use.role.value, use.reason), []).append(use.column.name)
        rows = [[role, why, listing(names, most=60)] for (role, why), names in uses.items()]
        yield Sheet("Columns", ["role", "why", "columns"], rows, (0, 1, 2))
