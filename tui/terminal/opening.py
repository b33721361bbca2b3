"""The first frame. Textual takes longer to load than all the rest, so this is drawn without it."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from rich.segment import Segment
from rich.style import Style

from engine.wording import printable
from tui.look import Look
from tui.terminal.canvas import Canvas
from tui.terminal.line import Line

ENTER_SCREEN, LEAVE_SCREEN = "\x1b[?1049h", "\x1b[?1049l"
HELD_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGTSTP)
"""These wait, from the first frame until the driver can answer them by restoring the terminal."""

_SENDING_SECONDS = 3.0


@contextmanager
def opening_frame(line: Line, name: str, look: Look) -> Iterator[None]:
    """Take over the screen and say what is being opened. Keys typed meanwhile are kept."""
    line.make_raw()
    signal.pthread_sigmask(signal.SIG_BLOCK, HELD_SIGNALS)
    canvas = Canvas(*line.size)
    brand = Segment("groupup", Style.parse(f"bold {look.accent}"))
    canvas.draw(1, 0, [brand, Segment(printable(f"  Opening {name}…"))], look)
    line.write((ENTER_SCREEN + canvas.changes()).encode(), _SENDING_SECONDS)
    line.opened = True
    try:
        yield
    finally:
        if line.opened:  # A fault came before the driver took over.
            line.write(f"\x1b[0m{LEAVE_SCREEN}".encode(), _SENDING_SECONDS)
            line.restore()
            signal.pthread_sigmask(signal.SIG_UNBLOCK, HELD_SIGNALS)
