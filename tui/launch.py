"""The `groupup` command's entry point: all that concerns the process as a whole."""

import dataclasses
import gc
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

from tui.commands import THREAD_VARIABLES
from tui.terminal.imports import skipping

# Starting makes about this many objects, and none of them is garbage. At Python's usual
# threshold, searching them again and again takes a seventh of the time to the first paint.
_OBJECTS_AT_START = 150_000


def main() -> None:
    # Set before NumPy loads: it starts a thread per core, which a shared server cannot spare.
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))
    _collect_no_garbage_at_start()
    _compile_dataclass_methods_when_called()
    _fill_closed_streams()
    try:
        with skipping("numpy._core._add_newdocs"):  # It holds only NumPy's help texts.
            from tui.cli import groupup

        groupup(prog_name="groupup")
    except KeyboardInterrupt:
        raise SystemExit(128 + signal.SIGINT) from None
    except SystemExit as ending:
        if threading.active_count() > 1 and isinstance(ending.code, int):
            # The user left in mid-job. Python would abort if that job were reading standard input.
            os._exit(ending.code)
        raise
    finally:
        gc.freeze()  # Spares the last search, which only delays the shell's prompt.


def _fill_closed_streams() -> None:
    """Python makes such a stream None, and the next file to be opened would take its number."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: SIM115


def _collect_no_garbage_at_start() -> None:
    usual = gc.get_threshold()

    def on_first_collection(phase: str, details: dict[str, int]) -> None:
        gc.callbacks.remove(on_first_collection)
        gc.freeze()
        gc.set_threshold(*usual)

    gc.set_threshold(_OBJECTS_AT_START)
    gc.callbacks.append(on_first_collection)


def _compile_dataclass_methods_when_called() -> None:
    """Before Python 3.13, defining a dataclass compiles up to six methods, one by one. That is a
    fifth of a short command's time, and few of them are ever called."""
    if (compile_method := vars(dataclasses).get("_create_fn")) is None:
        return

    def deferred(*source: Any, **options: Any) -> Callable[..., Any]:
        compiled = None  # A functools.cache for each method would slow the start.

        def method(self: object, /, *values: Any, **named: Any) -> Any:
            nonlocal compiled
            compiled = compiled or compile_method(*source, **options)
            return compiled(self, *values, **named)

        method.__name__ = source[0]
        return method

    vars(dataclasses)["_create_fn"] = deferred
