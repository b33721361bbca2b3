"""The report to hand in: its sections in order, to be written as Markdown or as HTML."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version

from engine import Report, Suggestion, suggest
from engine.analysis.describe import describe
from engine.analysis.network import CrossValidation
from engine.analysis.stability import ON_STABILITY, stability
from engine.analysis.sweep import fit_table
from engine.data.rows import cited_rows
from engine.progress import Progress
from engine.selection.evidence import gather_evidence
from engine.wording import count, listing, percent
from engine.writing.quoting import shell_command
from tui.report import comparisons, descriptions, tables
from tui.report.evidence import reasons_sheet, splits_caption, splits_sheet
from tui.report.methods_paragraph import methods_paragraphs
from tui.report.sheet import Cell, Sheet
from tui.report.sweeps import fit_sheet
from tui.report.verdict_figures import evidence_figures, picked_split, result_figures
from tui.session.run import Run
from tui.terminal.palette import Palette
from tui.views.axes import View
from tui.views.catalogue import companions, plot_figure
from tui.views.diagnostics import stability_bars
from tui.views.figures.paper import Drawing
from tui.views.profile import HeatMap, ProbabilityPlot, ProfilePlot
from tui.views.scatter import Scatter
from tui.views.scene import Frame, Plot, Subject

_ON_SPREAD = "Spread: the root mean square of its rows' distances to its centre."
_ON_CANDIDATES = (
    "The methods that were tried; a star marks the chosen one. Conductance: the share of links "
    "between neighbouring rows that leave a cluster; lower is better. ARI: adjusted Rand index."
)


@dataclass(frozen=True)
class ShellCommand:
    line: str


@dataclass(frozen=True)
class Illustration:
    drawing: Drawing
    plot: type[Plot] | None = None
    """The same in characters, for Markdown."""


@dataclass(frozen=True)
class StepPlayer:
    """The run's steps on the scatter, for HTML."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["Block"]


Block = str | list[str] | Sheet | ShellCommand | Illustration | StepPlayer | Section
"""A str is a paragraph, and a list has bullets."""


@dataclass(frozen=True)
class Handout:
    title: str
    subtitle: str
    sections: Sequence[Section]
    subject: Subject
    """What the plots and the steps are of."""


def reproducing_command(run: Run, network: bool = False, ascii_only: bool = False) -> str:
    words = ["groupup", "run", *run.recipe.spelt_out(run.method)]
    return shell_command([*words, "--network"] if network else words, ascii_only)


def handout(
    run: Run, palette: Palette, trial: CrossValidation | None, view: View | None, progress: Progress
) -> Handout:
    report, data = run.report, run.data
    assert report
    result, program = report.result, f"groupup {version('groupup')}"
    view = view or run.scene.best_view(progress)
    scene = replace(run.scene, namer=cited_rows)
    subject = Subject(scene, view, palette, Frame.of_result(result), result.method)
    description, suggestion = describe(report, progress, cited_rows), suggest(data, progress)
    sizes = tables.clusters_sheet(report, palette)
    sizes = replace(sizes, footnote=f"{sizes.footnote} {_ON_SPREAD}")
    typical = descriptions.typical_sheet(description, palette, brief=True, namer=cited_rows)
    groups = [descriptions.sentences_sheet(description, palette), *_headed(sizes, typical)]
    numbers = _headed(descriptions.means_sheet(description, palette, brief=True))
    by_k = _by_k(suggestion, report, palette, progress)
    for table in report.printed_tables:
        if table.switches:
            by_k += _headed(replace(tables.own_sheet(table, palette), footnote=_ON_CANDIDATES))
        elif table.report_title is not None:
            title = table.report_title or table.title
            numbers += _headed(replace(tables.own_sheet(table, palette), title=title))
    scores = [tables.scores_sheet(report, palette), *_stability(report, palette, progress)]
    outside = _headed(
        tables.classes_sheet(report, palette),
        descriptions.contrasts_sheet(description, palette),
        descriptions.tests_sheet(description),
        *(comparisons.network_sheets(trial, report, palette) if trial else ()),
    )
    command = ShellCommand(reproducing_command(run, bool(trial)))
    sections = [
        Section("Verdict", _verdict(suggestion, report, palette)),
        Section("Groups", groups),
        Section("The groups in numbers", numbers),
        Section("Figures", [*_plots(report, subject), Section("Step by step", [StepPlayer()])]),
        Section("Evidence by k", by_k),
        Section("Scores", scores),
        Section(
            "Other columns", outside and [descriptions.contrast_sentences(description), *outside]
        ),
        Section("Methods", methods_paragraphs(run, description, suggestion, program)),
        Section("Notes", [list(run.notes)] if run.notes else []),
        Section("To reproduce this", [*_needs(run), command, *_headed(*_settings_sheets(run))]),
    ]
    subtitle = f"{data.summary} · {result.method.summary} · {program}"
    return Handout(f"Clusters in {data.name}", subtitle, [s for s in sections if s.blocks], subject)


def _headed(*sheets: Sheet | None) -> list[Block]:
    """A subsection for each sheet that has rows."""
    return [Section(sheet.title, [sheet]) for sheet in sheets if sheet and sheet.rows]


def _verdict(suggestion: Suggestion, report: Report, palette: Palette) -> list[Block]:
    """It is about the data, so the run may have other groups."""
    summary, clusters = report.result.method.summary, count(report.result.clusters, "cluster")
    is_same = suggestion.method and suggestion.method.summary == summary
    other = "" if is_same else f"The rest of this report describes {clusters} ({summary})."
    return [suggestion.verdict, reasons_sheet(suggestion, palette), *suggestion.notes, other]


def _needs(run: Run) -> list[str]:
    if run.recipe.table is not None:
        return [
            f"The data is in no file. Save it, and name that file in place of {run.recipe.source}."
        ]
    return ["Give the same data on standard input."] if run.recipe.source == "-" else []


def _plots(report: Report, subject: Subject) -> Iterator[Section]:
    data, method = report.data, subject.method
    suitable = companions(data, method)
    kinds: list[type[Plot]] = [Scatter, *(kind for kind in suitable if kind.leads(data, method))]
    # These plots, and pictures, take the place of the profile.
    if ProfilePlot in suitable and not (data.image_shape or {HeatMap, ProbabilityPlot} & {*kinds}):
        kinds.append(ProfilePlot)
    for kind in kinds:
        yield Section(kind.title(method), [Illustration(plot_figure(kind, subject), kind)])
    for drawing in result_figures(report, subject.palette):
        if drawing.name == "silhouettes":
            yield Section(drawing.title, [Illustration(drawing)])


def _stability(report: Report, palette: Palette, progress: Progress) -> list[Block]:
    if report.result.clusters < 2:
        return []
    bars, rest = stability_bars(stability(report, progress), tables.MOST_LISTED)
    rows: list[list[Cell]] = [
        [palette.tag(label), percent(share, 0), grade] for label, share, grade in bars
    ]
    about = f"{rest.capitalize()}. {ON_STABILITY}" if rest else ON_STABILITY
    return _headed(Sheet("Stability", ["cluster", "Jaccard", ""], rows, (0, 2), about))


def _by_k(
    suggestion: Suggestion, report: Report, palette: Palette, progress: Progress
) -> list[Block]:
    if fits := list(fit_table(report.data, report.result, progress)):
        return [fit_sheet(fits)]
    evidence = gather_evidence(report.data, suggestion, progress)
    found = picked_split(evidence, report, palette)
    drawing = evidence_figures(lambda _: found, own_split=False)[0]
    return [splits_sheet(evidence, palette), splits_caption(evidence), Illustration(drawing)]


def _settings_sheets(run: Run) -> Iterator[Sheet]:
    values, chosen = run.values, run.recipe.values
    rows: list[list[Cell]] = []
    for name, setting in run.settings.items():
        # As chosen: the method holds given centres in scaled units.
        value = setting.parse(chosen[name]) if name in chosen else None
        value = values[name] if value is None or name == "method" else value
        if name in chosen or (setting in run.form_settings and value not in (None, ())):
            rows.append([setting.label, setting.format(value)])
    yield Sheet("Settings", ["setting", "value"], rows, (0, 1))
    if source := run.data.source:
        uses: dict[tuple[str, str], list[str]] = {}
        for use in source.uses:
            uses.setdefault((use.role.label, use.reason), []).append(use.column.name)
        rows = [[role, why, listing(names, most=60)] for (role, why), names in uses.items()]
        yield Sheet("Columns", ["role", "why", "columns"], rows, (0, 1, 2))
