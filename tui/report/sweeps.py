"""A sweep as a table and a curve, shared by the explorer and the command."""

from collections.abc import Sequence

import numpy as np

from engine.analysis.sweep import SweepRow
from engine.wording import number
from tui.plots.curve import curve
from tui.plots.picture import Picture
from tui.report.sheet import Sheet
from tui.report.tables import score_text
from tui.terminal.look import Look

_SCORES = ("accuracy", "clusters", "outliers", "silhouette", "sum_of_squares")


def sweep_sheet(name: str, rows: Sequence[SweepRow]) -> Sheet:
    cells = [
        [number(row.value, 10), *(score_text(score, row.scores[score]) for score in _SCORES)]
        for row in rows
    ]
    return Sheet("Sweep", [name, *(score.replace("_", " ") for score in _SCORES)], cells, ())


def curve_scores(name: str, rows: Sequence[SweepRow]) -> list[str]:
    """The scores that have a curve, the one that says most about this setting first."""
    counts = ("clusters", "outliers")
    fits = ("sum_of_squares", "silhouette", "accuracy")
    scores = counts + fits if name in ("eps", "min_samples", "height") else fits
    known = [score for score in scores if any(row.scores[score] is not None for row in rows)]
    return known or ["clusters"]


def sweep_curve(
    rows: Sequence[SweepRow], score: str, look: Look, marked: int | None, width: int, height: int
) -> Picture:
    x = np.array([row.value for row in rows], dtype=float)
    y = np.array([row.scores[score] for row in rows], dtype=float)
    if score == "accuracy":  # In per cent, as the table has it.
        y *= 100
    return curve(x, y, width, height, look, marked)
