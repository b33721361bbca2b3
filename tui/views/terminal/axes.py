"""A plot's axes in characters, and the dots and lines between them.

A cell has 2 by 4 braille dots. plotext draws the points. It takes about 20 µs for each, so they
are first put on the grid of dots and de-duplicated. Lines can be far more, and NumPy draws them.
"""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len

from engine.data.arrays import Flags, Floats, Ints
from engine.methods.base import UNASSIGNED
from tui.terminal.imports import skipping
from tui.terminal.palette import Palette
from tui.views.axes import Limits, Ticks, round_ticks, widened
from tui.views.terminal.picture import Picture, shorten

# By direction, in eighths of a turn from the right, anticlockwise.
SLOPES = "-/|\\-/|\\"
ARROWS = "→↗↑↖←↙↓↘"

# The bit of each dot in a braille character, by its row and column.
_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_BRAILLE = 0x2800
# Past this many points, the fullest cells are drawn solid, without plotext.
_MOST_POINTS = 1500
# Lines that take more dots than this are thinned out: they would be a solid block.
_MOST_LINE_DOTS = 200_000
# A plot of more rows than this can spare one for the line of its x axis.
_TALL = 12
_WIDEST_TICK = 12

PLOTTING = threading.RLock()
"""Held while plotext's one figure is in use, or a job's result is drawn. Jobs wait for it.
plotext releases the GIL at every point, and is ten times slower if a job takes it each time."""


@cache
def load_plotext() -> Any:
    """Its import is slow, so the explorer's worker does it."""
    # Most of that time would go to its help pages, its own tests and Pillow, all unused here.
    with skipping("plotext._doc.doc", "plotext._tests.run", "PIL"):
        import plotext

    plotext.terminal.limit(False, False)
    return plotext


def most_y_ticks(height: int) -> int:
    """More would land on neighbouring lines, and look unevenly spaced."""
    return min((height - 1) // 4, 7)


def _parts(values: Floats, start: float, end: float, count: int) -> Ints:
    """Which of `count` equal parts from `start` to `end` each value lies in, or nearest to."""
    # In place, since this runs on a million rows at a key press.
    places = np.subtract(values, start, dtype=np.float64)
    places *= count / (end - start)
    return np.clip(places, 0, count - 1, out=places).astype(np.int32)


def _margins(
    width: int, height: int, y_limits: Limits, y_ticks: Ticks | None = None
) -> tuple[int, int, Ticks]:
    """The rows left to plot in, the columns that the y axis takes, and its ticks."""
    rows = max(1, height - 1 - (height > _TALL))
    if y_ticks is None:
        y_ticks = round_ticks(y_limits, most_y_ticks(height))
    widest = max((cell_len(text) for _, text in y_ticks), default=0)
    left = min(widest + 1, _WIDEST_TICK, width // 2)
    return rows, left, y_ticks


def equal_limits(
    width: int,
    height: int,
    x_limits: Limits,
    y_limits: Limits,
    ratio: float,
    ticks: Callable[[Limits, int], Ticks | None] = round_ticks,
) -> tuple[Limits, Limits]:
    """Limits widened until `ratio` units across look as long as one unit up. Dots are square."""
    limits = x_limits, y_limits
    for _ in range(2):  # New limits may have longer ticks, which leave fewer columns.
        rows, left, _ = _margins(width, height, limits[1], ticks(limits[1], most_y_ticks(height)))
        limits = widened(x_limits, y_limits, ratio * max(1, width - left) / (2 * rows))
    return limits


class Axes:
    """A plotting area with a y axis on the left and x labels below; with no ticks, no axes."""

    def __init__(
        self,
        width: int,
        height: int,
        palette: Palette,
        x_limits: Limits,
        y_limits: Limits,
        x_ticks: Ticks | None = None,
        y_ticks: Ticks | None = None,
    ) -> None:
        self.palette, self.x_limits, self.y_limits = palette, x_limits, y_limits
        self.rows, self.left, y_ticks = _margins(width, height, y_limits, y_ticks)
        if x_ticks == y_ticks == []:
            self.rows, self.left = max(1, height), 0
        self.columns = max(1, width - self.left)
        if x_ticks is None:
            x_ticks = round_ticks(x_limits, self.columns // 8)
        self._empty = Picture.blank(width, height)
        self._draw_axes(height - self.rows > 1, x_ticks, y_ticks)

    def picture(self) -> tuple[Picture, Picture]:
        """A new picture with these axes, and the window on it in which to draw."""
        picture = self._empty.copy()
        return picture, picture.part(0, self.left, self.columns, self.rows)

    def dots_at(self, x: Floats, y: Floats) -> tuple[Ints, Ints]:
        """Column and row on the grid of dots, from the top left; clipped to the area."""
        (left, right), (bottom, top) = self.x_limits, self.y_limits
        return _parts(x, left, right, 2 * self.columns), _parts(y, top, bottom, 4 * self.rows)

    def cells_at(self, x: Floats, y: Floats) -> tuple[Ints, Ints]:
        """Rows and columns in the window."""
        across, down = self.dots_at(x, y)
        return down // 4, across // 2

    def holds(self, x: Floats, y: Floats) -> Flags:
        (left, right), (bottom, top) = self.x_limits, self.y_limits
        return (left <= x) & (x <= right) & (bottom <= y) & (y <= top)

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        rows, columns = self.cells_at(np.array([x]), np.array([y]))
        return int(rows[0]), int(columns[0])

    def point_at(self, row: int, column: int) -> tuple[float, float]:
        """x and y at the middle of a cell of the window."""
        (left, right), (bottom, top) = self.x_limits, self.y_limits
        x = left + (column + 0.5) / self.columns * (right - left)
        return x, top - (row + 0.5) / self.rows * (top - bottom)

    def glyphs(self, lit: NDArray[np.bool_]) -> NDArray[np.str_]:
        """(4 rows, 2 columns) flags of dots -> (rows, columns) braille characters."""
        per_cell = lit.reshape(self.rows, 4, self.columns, 2).sum(axis=(1, 3))
        fitting = (m for m in range(8, 1, -1) if per_cell[per_cell <= m].sum() <= _MOST_POINTS)
        solid = per_cell > next(fitting, 1)
        down, across = np.nonzero(lit & ~solid.repeat(4, axis=0).repeat(2, axis=1))
        with PLOTTING:
            figure = load_plotext().figure
            figure.clear()
            figure.plot_size(self.columns, self.rows)
            figure.axes(False)
            for axis, dots in (("x", 2 * self.columns), ("y", 4 * self.rows)):
                figure.ruler(axis).lim(0, dots).alignment(lim="edge").frequency(0)
            if len(across):
                x, y = across + 0.5, 4 * self.rows - 0.5 - down
                figure.draw(figure.signal(x.tolist(), y.tolist(), marker="braille"))
            chars = np.array([list(line) for line in figure.build().string(True).splitlines()])
        chars[solid] = "⣿"
        return chars

    def draw_lines(
        self, window: Picture, x: Floats, y: Floats, styles: Sequence[str], marks: str = ""
    ) -> None:
        """A line through each row of `y`, in braille or else in its character of `marks`.

        A point beyond the limits is drawn at the edge, and one that is not finite is skipped.
        """
        known = np.isfinite(y).all(axis=0)
        y = np.clip(y[:, known], *self.y_limits)
        strokes = Strokes(self, np.broadcast_to(np.clip(x[known], *self.x_limits), y.shape), y)
        marks = marks or "*" * len(y) * self.palette.ascii
        chars = np.array(list(marks))[strokes.lines] if marks else strokes.chars()
        window.chars[strokes.cells] = chars
        window.styles[strokes.cells] = np.array(styles, dtype=object)[strokes.lines]

    def _draw_axes(self, has_x_axis: bool, x_ticks: Ticks, y_ticks: Ticks) -> None:
        columns = {self.cell_at(at, 0)[1]: text for at, text in x_ticks}
        rows = {self.cell_at(0, at)[0]: text for at, text in y_ticks}
        picture, palette = self._empty, self.palette
        for row in range(self.rows):
            picture.write(row, self.left - 1, "│", palette.rule)
        if has_x_axis:
            picture.write(self.rows, self.left - 1, "└" + "─" * self.columns, palette.rule)
        for row, text in rows.items():
            text = shorten(text, self.left - 1)
            picture.write(row, self.left - 1 - cell_len(text), text, palette.muted)
            picture.write(row, self.left - 1, "┤", palette.rule)
        free = 0
        for column, text in sorted(columns.items()):
            if has_x_axis:
                picture.write(self.rows, self.left + column, "┬", palette.rule)
            start = max(
                0, min(self.left + column - cell_len(text) // 2, picture.width - cell_len(text))
            )
            if start >= free:
                picture.write(picture.height - 1, start, text, palette.muted)
                free = start + cell_len(text) + 1


class PointCloud:
    """Dots that are drawn once, and then only recoloured: a step costs the same at any size."""

    def __init__(
        self, axes: Axes, across: Ints, down: Ints, rows: Ints, on_top: Ints | None = None
    ) -> None:
        """`across` and `down` place a dot for each of `rows`; later ones cover earlier ones.

        The dots at the indexes `on_top` are placed once more, last.
        """
        owners = np.full((4 * axes.rows, 2 * axes.columns), -1, dtype=np.int32)
        places = down * owners.shape[1] + across
        owners.ravel()[places] = rows
        if on_top is not None:
            owners.ravel()[places[on_top]] = rows[on_top]
        down, across = np.nonzero(owners >= 0)
        self.rows = owners[down, across]
        """(dots,) the row that stands for each dot."""
        cells, self._cell_of_dot = np.unique(
            down // 4 * axes.columns + across // 2, return_inverse=True
        )
        self._cells = np.divmod(cells, axes.columns)
        self._glyphs = None if axes.palette.markers else axes.glyphs(owners >= 0)[self._cells]

    def draw(self, window: Picture, labels: Ints, palette: Palette, faint: bool = False) -> None:
        """Give each cell the commonest of its dots' `labels`, which are one per dot."""
        present, codes = np.unique(labels, return_inverse=True)
        pairs, votes = np.unique(self._cell_of_dot * len(present) + codes, return_counts=True)
        cells, codes = np.divmod(pairs[np.argsort(votes, kind="stable")], len(present))
        winners = np.empty(len(self._cells[0]), dtype=np.intp)
        winners[cells] = codes
        colors = np.array([palette.color(label, faint) for label in present], dtype=object)
        window.styles[self._cells] = colors[winners]
        if self._glyphs is not None:
            window.chars[self._cells] = self._glyphs
        else:
            marks = [palette.marker(UNASSIGNED if faint else label) for label in present]
            window.chars[self._cells] = np.array(marks)[winners]

    def mark(self, window: Picture, dots: Flags, char: str, style: str | None = None) -> bool:
        """Change each cell with at least half of its `dots` flagged. False if there is none."""
        flagged = 2 * np.bincount(self._cell_of_dot, dots) >= np.bincount(self._cell_of_dot)
        cells = self._cells[0][flagged], self._cells[1][flagged]
        window.chars[cells] = char
        if style is not None:
            window.styles[cells] = style
        return bool(flagged.any())


class Strokes:
    """The cells that some lines pass through. Where lines share a cell, the last one owns it."""

    def __init__(self, axes: Axes, x: Floats, y: Floats) -> None:
        """`x` and `y` are (lines, points); each line joins its points in order."""
        (left, right), (bottom, top) = axes.x_limits, axes.y_limits
        size = np.array([2 * axes.columns, 4 * axes.rows])
        with np.errstate(all="ignore"):
            places = np.stack([(x - left) / (right - left), (top - y) / (top - bottom)], -1) * size
            places = places * (1 - 1e-9) + 1e-9  # A line along an edge counts as inside.
            starts, moves = places[:, :-1].reshape(-1, 2), np.diff(places, axis=1).reshape(-1, 2)
            kept, starts, moves = _clipped(starts, moves, size)
        counts = np.ceil(np.abs(moves).max(axis=1, initial=0)).astype(int) + 1
        counts[np.arange(len(counts)) % (1 + counts.sum() // _MOST_LINE_DOTS) > 0] = 0
        piece = np.repeat(np.arange(len(counts)), counts)
        done = np.arange(len(piece)) - (counts.cumsum() - counts)[piece]
        dots = starts[piece] + moves[piece] * (done / np.maximum(counts - 1, 1)[piece])[:, None]
        across, down = np.clip(dots, 0, size - 1).astype(int).T

        lit = np.zeros(size[::-1], dtype=bool)
        lit[down, across] = True
        bits = (lit.reshape(axes.rows, 4, axes.columns, 2) * _BITS[:, None]).sum(axis=(1, 3))
        owners = np.full(bits.shape, -1)
        owners[down // 4, across // 2] = piece
        self.cells = np.nonzero(owners >= 0)
        self.lines: Ints = kept[owners[self.cells]] // max(x.shape[1] - 1, 1)
        """For each cell, the line that owns it."""
        self._bits, self._moves = bits[self.cells], moves[owners[self.cells]]

    def merged(self, chars: NDArray[np.str_]) -> list[str]:
        """Each cell's character in `chars`, with the lines' dots added if it is braille."""
        return [
            chr(ord(char) | bits) if 0 <= ord(char) - _BRAILLE <= 0xFF else char
            for char, bits in zip(chars.tolist(), self._bits.tolist(), strict=True)
        ]

    def chars(self, by_direction: str | None = None) -> list[str]:
        """For each cell, its dots in braille; or one of eight characters, such as `SLOPES`."""
        if by_direction is None:
            return [chr(_BRAILLE + bits) for bits in self._bits.tolist()]
        eighths = np.rint(np.arctan2(-self._moves[:, 1], self._moves[:, 0]) * 4 / np.pi)
        return [by_direction[eighth] for eighth in eighths.astype(int).tolist()]


def _clipped(starts: Floats, moves: Floats, size: Ints) -> tuple[Ints, Floats, Floats]:
    """Which of the (m, 2) pieces reach into the box from 0 to `size`, and their parts in it."""
    low, high = -starts / moves, (size - starts) / moves
    enter = np.maximum(np.minimum(low, high).max(axis=1), 0)[:, None]
    leave = np.minimum(np.maximum(low, high).min(axis=1), 1)[:, None]
    starts, moves = starts + enter * moves, (leave - enter) * moves
    kept = np.flatnonzero((enter <= leave)[:, 0] & np.isfinite(starts + moves).all(axis=1))
    return kept, starts[kept], np.clip(moves[kept], -size, size)
