"""The first frame. Textual takes longer to load than all the rest, so this is drawn without it."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

from rich.segment import Segment
from rich.style import Style

from engine.wording import printable
from tui.terminal.canvas import Canvas
from tui.terminal.line import Line
from tui.terminal.palette import Palette

ENTER_SCREEN, LEAVE_SCREEN = "\x1b[?1049h", "\x1b[?1049l"
ENDING_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGQUIT)


@contextmanager
def opening_frame(line: Line, name: str, palette: Palette) -> Iterator[None]:
    """Take over the screen and say what is being opened. Keys typed meanwhile are kept."""
    line.wait_for_foreground()  # First, so that a job that waits here can still be killed.
    # Signals wait until the driver can answer them. Blocking them would not do: a thread of
    # NumPy's would take them instead.
    usual = {
        number: signal.signal(number, lambda held, _: line.held_signals.append(held))
        for number in (*ENDING_SIGNALS, signal.SIGTSTP)
    }
    line.make_raw()
    canvas = Canvas(*line.size)
    brand = Segment("groupup", Style.parse(f"bold {palette.accent}"))
    canvas.draw(1, 0, [brand, Segment(printable(f"  Opening {name}…"))], palette)
    line.write_anyway((ENTER_SCREEN + canvas.changes()).encode())
    line.opened = True
    try:
        yield
    finally:
        if line.opened:  # A fault came before the driver took over.
            line.write_anyway(f"\x1b[0m{LEAVE_SCREEN}".encode())
            line.restore()
            for number, handler in usual.items():
                signal.signal(number, handler)
