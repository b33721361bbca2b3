"""A report as tables, shared by the explorer and the commands."""

import re
from collections.abc import Sequence

import numpy as np
from rich.text import Text

from engine import Method, Report
from engine.analysis.consensus import alphabet, consensus, letter_shares
from engine.data.arrays import Floats
from engine.methods.base import OUTLIER, ResultTable, Score
from engine.wording import number, percent, printable
from tui.report.sheet import Cell, LazyRows, Sheet
from tui.terminal.palette import Palette

_BAR = 10
# DBSCAN can find a cluster for every few rows. JSON and the CSV export have them all.
_MOST_LISTED = 200
# Name and meaning, the most telling first.
_SCORES = {
    "homogeneity": ("homogeneity", "rows that are of their cluster's commonest class"),
    "connectedness": ("connectedness", "rows that are in their class's main cluster"),
    "accuracy": ("accuracy", "rows right if each cluster stands for a class"),
    "silhouette": ("silhouette", "1 is far apart, 0 is touching"),
    "sum_of_squares": ("sum of squares", "of distances to the centres; lower is tighter"),
    "adjusted_rand": ("adjusted Rand index", "1 is the known classes, 0 is chance"),
}


def share_bar(share: float, style: str, width: int = _BAR) -> Text:
    return Text("━" * max(round(share * width), int(share > 0)), style)


def listed_clusters(report: Report, most: int = _MOST_LISTED) -> list[int]:
    """All clusters in order; or, of very many, the largest."""
    return np.sort(np.argsort(-report.sizes, kind="stable")[:most]).tolist()


def _titled(title: str, report: Report) -> str:
    clusters = report.result.clusters
    return title + (
        f" (the {_MOST_LISTED} largest of {clusters:,})" if clusters > _MOST_LISTED else ""
    )


def clusters_sheet(report: Report, palette: Palette) -> Sheet:
    agreement, listed = report.agreement, listed_clusters(report)
    headers = ["cluster", "rows", "share", "", "spread", "silhouette"]
    headers += ["mostly", ""] if agreement else []

    def row(name: Cell, size: int, *cells: Cell) -> list[Cell]:
        cells = (name, f"{size:,}", percent(size / len(report.data), 0), *cells)
        return [*cells, *[""] * (len(headers) - len(cells))]

    rows, silhouettes = [], report.cluster_silhouettes()
    for cluster, spread in zip(listed, figures(report.spreads[listed]), strict=True):
        size = report.sizes[cluster]
        cells: list[Cell] = [share_bar(size / report.sizes.max(), palette.color(cluster)), spread]
        cells.append(score_text("silhouette", silhouettes[cluster]))
        if agreement and (counts := agreement.table[:, cluster]).any():
            dominant = agreement.dominant_class[cluster]
            cells += [agreement.classes[dominant], percent(counts[dominant] / counts.sum(), 0)]
        rows.append(row(palette.tag(cluster), size, *cells))
    if unlisted := report.result.clusters - len(listed):
        rows.append(row(f"{unlisted:,} smaller", report.sizes.sum() - report.sizes[listed].sum()))
    if report.outliers:
        rows.append(row(palette.tag(OUTLIER), report.outliers, "outliers"))
    return Sheet("Clusters", headers, rows, (0, 3, 6))


def centres_sheet(report: Report, palette: Palette) -> Sheet | None:
    data, listed = report.data, listed_clusters(report)
    if report.result.metric == "precomputed":
        return None
    if letters := alphabet(data):
        return _letters_sheet(report, letters, palette)
    cells = [
        [data.levels[column][round(code)] for code in centers]
        if column in data.levels
        else figures(centers)
        for column, centers in enumerate(report.centers[listed].T)
    ]
    tags = [palette.tag(cluster) for cluster in listed]
    if len(data.columns) > max(len(tags), 5):
        rows: list[list[Cell]] = [
            [name, *row] for name, row in zip(data.columns, cells, strict=True)
        ]
        return Sheet(_titled("Centres", report), ["column", *tags], rows)
    rows = [[tag, *(column[cluster] for column in cells)] for cluster, tag in enumerate(tags)]
    return Sheet(_titled("Centres", report), ["cluster", *data.columns], rows)


def _letters_sheet(report: Report, letters: tuple[str, ...], palette: Palette) -> Sheet:
    rows: list[list[Cell]] = []
    all_shares = letter_shares(report.data, report.result.labels, report.result.clusters)
    for cluster in listed_clusters(report):
        shares = all_shares[cluster]
        name = Text.assemble(palette.tag(cluster), " ", consensus(shares, letters))
        for code, letter in enumerate(letters):
            cells = [
                Text(percent(share, 0), "bold" if commonest == code else "dim")
                for share, commonest in zip(shares[code], shares.argmax(axis=0), strict=True)
            ]
            rows.append(["" if code else name, letter, *cells])
    positions = [str(position + 1) for position in range(len(report.data.columns))]
    return Sheet(_titled("Consensus and letter shares", report), ["cluster", "", *positions], rows)


def figures(values: Floats, digits: int = 4) -> list[str]:
    """A column of numbers, with digits enough to tell them apart however far from 0 they lie."""
    largest = np.abs(values).max(initial=0)
    if not 1e-4 < largest < 1e12:
        return [number(value, digits) for value in values]
    spread = np.ptp(values) if np.ptp(values) > 1e-13 * largest else largest
    decimals = int(np.clip(max(digits - np.log10(largest), 2 - np.log10(spread)), 0, 8))
    return [f"{round(value, decimals) + 0.0:,.{decimals}f}" for value in values]


def classes_sheet(report: Report, palette: Palette) -> Sheet | None:
    if (agreement := report.agreement) is None:
        return None
    listed = listed_clusters(report)
    headers: list[Cell] = ["class", *map(palette.tag, listed)]
    headers += ([palette.tag(OUTLIER)] if report.outliers else []) + ["mostly in", ""]

    def row(index: int) -> list[Cell]:
        counts, outliers = agreement.table[index], agreement.outliers[index]
        home = agreement.dominant_cluster[index]
        cells: list[Cell] = [
            Text(f"{counts[each]:,}", "bold" if each == home else "" if counts[each] else "dim")
            for each in listed
        ]
        cells += [f"{outliers:,}"] if report.outliers else []
        share = percent(counts[home] / (counts.sum() + outliers), 0) if home >= 0 else ""
        return [agreement.classes[index], *cells, palette.tag(home), share]

    return Sheet(_titled("Known classes", report), headers, LazyRows(len(agreement.classes), row))


def own_sheet(table: ResultTable, palette: Palette) -> Sheet:
    """A header "cluster 2", and a 2 under the header "cluster", become that cluster's tag."""

    def tagged(text: str, lead: str = "") -> Cell:
        found = re.fullmatch(f"{lead}([0-9]+)", text)
        return palette.tag(int(found[1])) if found else text

    def row(index: int) -> list[Cell]:
        pairs = zip(table.headers, table.rows[index], strict=True)
        return [tagged(cell) if header == "cluster" else cell for header, cell in pairs]

    headers = [tagged(header, "cluster ") for header in table.headers]
    return Sheet(table.title, headers, LazyRows(len(table.rows), row), table.text_columns)


def score_text(key: str, value: float | None) -> str:
    """One of `Report.scores`, as it is written wherever it shows."""
    if key in ("homogeneity", "connectedness", "accuracy"):
        return percent(value)
    if key in ("silhouette", "adjusted_rand"):
        return "-" if value is None or np.isnan(value) else f"{value:.3f}"
    is_share = key != "sum_of_squares" and abs(value or 0) <= 1
    return number(value, 3 if is_share else 6)


def known_scores(method: Method) -> dict[str, Score]:
    """The scores that a result of this method may have, the most telling first."""
    return {**{key: Score(*words) for key, words in _SCORES.items()}, **method.own_scores}


def score_texts(report: Report) -> dict[str, str]:
    """The scores that apply, by name."""
    scores = report.scores()
    return {
        name: score_text(key, scores[key])
        for key, (name, _) in known_scores(report.result.method).items()
        if scores.get(key) is not None
    }


def scores_sheet(report: Report, palette: Palette) -> Sheet:
    meanings = dict(known_scores(report.result.method).values())
    rows: list[list[Cell]] = [
        [name, Text(text, "bold"), Text(meanings[name], "dim")]
        for name, text in score_texts(report).items()
    ]
    return Sheet("Scores", ["score", "value", "meaning"], rows, (0, 2))


def notes_text(notes: Sequence[str]) -> Text:
    listed = "\n".join(f"• {printable(note)}" for note in notes)
    return Text(listed or "Nothing was decided for you.")


def report_sheets(report: Report, palette: Palette) -> list[Sheet]:
    """The tables that `groupup run` prints."""
    makers = (clusters_sheet, centres_sheet, classes_sheet, scores_sheet)
    sheets = [sheet for make in makers if (sheet := make(report, palette)) and sheet.rows]
    return sheets + [own_sheet(table, palette) for table in report.printed_tables]


def heading(report: Report) -> str:
    data = report.data
    return printable(f"{data.name} · {data.summary} · {report.result.method.summary}")
