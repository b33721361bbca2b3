"""A pane that shows a picture, and repaints only the cells that change."""

from collections.abc import Callable

import numpy as np
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui.plots.picture import Picture

Painter = Callable[[int, int], Picture]
"""Makes a picture of a given width and height."""

_SMALLEST = (8, 3)


class PictureView(Widget):
    def __init__(self, title: str = "", id: str | None = None) -> None:
        super().__init__(id=id, classes="pane")
        self._painter: Painter = Picture.blank
        self._picture = Picture.blank(0, 0)
        self._labels = (Text(), Text())
        self.label(Text(title), Text())

    def label(self, title: Text, caption: Text) -> None:
        # Setting either repaints the whole pane, so leave them alone when they are the same.
        if title != self._labels[0]:
            self.border_title = title
        if caption != self._labels[1]:
            self.border_subtitle = caption
        self._labels = (title, caption)

    def show(self, painter: Painter) -> None:
        self._painter = painter
        self._paint()

    def on_resize(self) -> None:
        self._paint()

    def _paint(self) -> None:
        width, height = self.size
        roomy = width >= _SMALLEST[0] and height >= _SMALLEST[1]
        before = self._picture
        after = self._picture = (self._painter if roomy else Picture.blank)(width, height)
        if before.chars.shape != after.chars.shape:
            self.refresh()
            return
        changed = (before.chars != after.chars) | (before.styles != after.styles)
        for row in np.flatnonzero(changed.any(axis=1)).tolist():
            first, last = np.flatnonzero(changed[row])[[0, -1]].tolist()
            self.refresh(Region(first, row, last - first + 1, 1))

    def render_line(self, y: int) -> Strip:
        if y >= self._picture.height:
            return Strip.blank(self.size.width, self.rich_style)
        return Strip(self._picture.segments(y)).apply_style(self.rich_style)
