"""What the marks of a plot mean."""

from collections.abc import Sequence

import numpy as np
from rich.text import Text

from tui.plots.picture import Picture

_GAP = "  "


class Legend:
    """Filled while a plot is drawn, so that it names what is in view and nothing else."""

    def __init__(self) -> None:
        self._entries: dict[str, Text] = {}

    def add(self, mark: str, word: str, style: str = "") -> None:
        self._entries.setdefault(word, Text.assemble((mark, style), f" {word}"))

    def lines(self, width: int | None = None) -> list[Text]:
        """At least one. An entry is never split."""
        lines = [Text()]
        for entry in self._entries.values():
            joined = Text(_GAP).join([lines[-1], entry]) if lines[-1] else entry
            if width is None or joined.cell_len <= width or not lines[-1]:
                lines[-1] = joined
            else:
                lines.append(entry)
        return lines


def write_in_a_corner(window: Picture, lines: Sequence[Text], style: str) -> None:
    """Where they hide least."""
    width = min(max(line.cell_len for line in lines) + 1, window.width)
    height = min(len(lines), window.height)
    corners = [
        window.part(row, column, width, height)
        for row in (window.height - height, 0)
        for column in (window.width - width, 0)
    ]
    corner = min(corners, key=lambda corner: np.count_nonzero(corner.chars != " "))
    corner.paste(Picture.blank(width, height))
    for row, line in enumerate(lines):
        corner.write(row, 1, line.plain, style)
        for span in line.spans:
            start = 1 + line[: span.start].cell_len
            corner.write(row, start, line.plain[span.start : span.end], str(span.style))
