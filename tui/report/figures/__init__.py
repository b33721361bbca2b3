"""Figures for paper. They draw what the terminal's plots draw; `rendering` loads matplotlib."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.progress import Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Drawing:
    """A figure that can be written. Nothing is worked out until it is drawn."""

    name: str
    """As typed after --plot."""
    title: str
    draw: Callable[["Figure", Progress], str]
    """Fills an empty figure, and returns a caption that says how to read it."""
