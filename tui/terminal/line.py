"""The line to the terminal: its mode, reading and writing without waiting, and its loss."""

import os
import select
import signal
import termios
import time
import tty
from typing import Any, NoReturn

_SCREEN = 1
_CHUNK = 4096
# For a terminal that reports no size, as a serial line does.
_USUAL_SIZE = (80, 24)


def open_keyboard() -> int | None:
    """Where keys come from, even with data on standard input; None without a usable terminal."""
    if not os.isatty(_SCREEN) or os.environ.get("TERM") in ("dumb", "unknown"):
        return None
    if os.isatty(0):
        return 0
    try:
        return os.open(os.ctermid(), os.O_RDONLY)
    except OSError:
        return None


def end_if_hung_up() -> None:
    """For work that keeps the event loop from noticing."""
    watch = select.poll()
    watch.register(_SCREEN, select.POLLHUP)
    if any(events & select.POLLHUP for _, events in watch.poll(0)):
        _hung_up()


def _hung_up() -> NoReturn:
    """Nobody is there to tidy up for, and every polite ending writes to the terminal."""
    os._exit(128 + signal.SIGHUP)


class Line:
    """Ends the process when the terminal has gone, since SIGHUP does not always come."""

    def __init__(self, keyboard: int) -> None:
        self.keyboard, self.screen = keyboard, _SCREEN
        self.opened = False
        """The opening frame is on the screen, and the driver has yet to take over."""
        self._mode_before: list[Any] | None = None

    @property
    def size(self) -> tuple[int, int]:
        try:
            width, height = os.get_terminal_size(self.screen)
        except OSError:
            _hung_up()
        return (width, height) if width and height else _USUAL_SIZE

    def make_raw(self) -> None:
        """In the background, the system stops the process here until it is brought forward."""
        try:
            termios.tcflow(self.keyboard, termios.TCOON)
            self._mode_before = self._mode_before or termios.tcgetattr(self.keyboard)
            tty.setraw(self.keyboard, termios.TCSANOW)
        except termios.error:
            _hung_up()

    def restore(self) -> None:
        try:
            termios.tcflush(self.keyboard, termios.TCIFLUSH)
            if self._mode_before:
                termios.tcsetattr(self.keyboard, termios.TCSANOW, self._mode_before)
        except termios.error:
            _hung_up()
        self._mode_before = None

    def read(self, seconds: float = 0) -> bytes:
        """What has arrived, or arrives within `seconds`."""
        if not select.select([self.keyboard], [], [], max(seconds, 0))[0]:
            return b""
        try:
            return os.read(self.keyboard, _CHUNK) or _hung_up()
        except BlockingIOError:
            return b""
        except OSError:
            _hung_up()

    def write(self, data: bytes, seconds: float = 0) -> bytes:
        """Send as much as the line takes within `seconds`, and return the rest."""
        deadline = time.monotonic() + seconds
        while (data := self._write_some(data)) and (left := deadline - time.monotonic()) > 0:
            select.select([], [self.screen], [], left)
        return data

    def _write_some(self, data: bytes) -> bytes:
        # Only for the moment, since the shell shares this flag.
        os.set_blocking(self.screen, False)
        try:
            return data[os.write(self.screen, data) :]
        except BlockingIOError:
            return data
        except OSError:
            _hung_up()
        finally:
            os.set_blocking(self.screen, True)

    def stop_process(self) -> None:
        """As the terminal's own Ctrl+Z would. With no shell to come back to, nothing happens."""
        try:
            whole_job = os.tcgetpgrp(self.keyboard) == os.getpgrp()
        except OSError:
            whole_job = False
        os.kill(0 if whole_job else os.getpid(), signal.SIGTSTP)
