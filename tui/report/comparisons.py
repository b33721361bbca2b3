"""Two runs as tables: their scores, and the rows that moved."""

from rich.text import Text

from engine import Report
from engine.analysis.comparison import Comparison
from engine.data.rows import row_names
from tui.report.sheet import Cell, LazyRows, Sheet
from tui.report.tables import score_texts
from tui.terminal.palette import Palette


def scores_sheet(pinned: Report, current: Report | None) -> Sheet:
    """`current` is None while it is being worked out."""
    before, now = (
        {"clusters": f"{report.result.clusters:,}", **score_texts(report)} if report else {}
        for report in (pinned, current)
    )
    rows = [
        [name.removesuffix(" index"), before.get(name, "-"), now.get(name, "-" if now else "…")]
        for name in before | now
    ]
    return Sheet("Scores", ["", "pinned", "now"], rows)


def moves_sheet(comparison: Comparison, pinned: Palette, current: Palette) -> Sheet:
    table = comparison.table
    olds = [*range(len(table) - 1), *([-1] if table[-1].any() else [])]
    news = [*range(table.shape[1] - 1), *([-1] if table[:, -1].any() else [])]

    def row(index: int) -> list[Cell]:
        old = olds[index]
        stayed = comparison.counterparts == old
        counts = [
            Text(f"{table[old, new]:,}", "" if stayed[new] else "bold")
            if table[old, new]
            else Text("·", "dim")
            for new in news
        ]
        return [pinned.tag(old), *counts]

    return Sheet("Moves", ["from ↓ to →", *map(current.tag, news)], LazyRows(len(olds), row))


def moved_rows_sheet(
    comparison: Comparison, report: Report, pinned: Palette, current: Palette
) -> Sheet:
    def row(index: int) -> list[Cell]:
        moved = comparison.moved[index : index + 1]
        before, after = int(comparison.before[moved[0]]), int(report.result.labels[moved[0]])
        return [row_names(report.data, moved)[0], pinned.tag(before), current.tag(after)]

    return Sheet("Moved rows", ["row", "pinned", "now"], LazyRows(len(comparison.moved), row))
