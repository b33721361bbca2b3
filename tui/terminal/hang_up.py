"""Noticing that the terminal has gone, since SIGHUP does not always come."""

import os
import select
from typing import NoReturn

SCREEN = 1
HUNG_UP = 129
"""The exit status of a process that SIGHUP ended."""


def is_hung_up(terminal: int) -> bool:
    if not hasattr(select, "poll"):  # Windows ends a program together with its console.
        return False
    watch = select.poll()
    watch.register(terminal, select.POLLHUP)
    return any(events & select.POLLHUP for _, events in watch.poll(0))


def end_if_hung_up(terminal: int = SCREEN) -> None:
    """For work that neither reads nor writes the terminal, and so would not notice."""
    if is_hung_up(terminal):
        hung_up()


def hung_up() -> NoReturn:
    """Nobody is there to tidy up for, and every polite ending writes to the terminal."""
    os._exit(HUNG_UP)
