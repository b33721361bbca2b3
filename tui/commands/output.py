"""Where commands write: results to standard output, notes and progress to standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from engine.progress import Progress, unwatched
from engine.wording import percent, printable

_PROGRESS_SECONDS = 0.3


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, allow_nan=False))


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        click.echo(f"note: {printable(note)}", err=True)


def print_rich(*renderables: Any) -> None:
    from rich.console import Console  # Not needed for JSON, and slow to import.

    console = Console(markup=False, emoji=False, highlight=False)
    for renderable in renderables:
        console.print(renderable)


@contextmanager
def progress_line() -> Iterator[Progress]:
    """Progress on one line of a terminal, once the work has lasted long enough to wonder."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    due, width = time.monotonic() + _PROGRESS_SECONDS, 0

    def show(task: str, fraction: float) -> None:
        nonlocal due, width
        if time.monotonic() >= due:
            line = f"{printable(task)} {percent(fraction, 0)}".ljust(width)
            due, width = time.monotonic() + _PROGRESS_SECONDS, len(line)
            click.echo(f"\r{line}", nl=False, err=True)

    try:
        yield show
    finally:
        if width:
            click.echo(f"\r{' ' * width}\r", nl=False, err=True)
