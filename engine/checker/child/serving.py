"""Answer groupup's requests, one line of JSON each, with a value or with what went wrong."""

from __future__ import annotations

import json
import linecache
import os
import random
import sys
import traceback
from functools import partial
from pathlib import Path
from typing import Any

from . import unattended
from .calls import Calls
from .limits import Clock, cpu_seconds, limit_space, make_room
from .loading import PIECES, Loader

_LONGEST_TEXT = 300


def send(line: int, message: dict[str, Any]) -> None:
    with open(line, "w", closefd=False) as stream:
        stream.write(json.dumps(message) + "\n")


def serve(line: int, file: Path, scratch: Path) -> None:
    worker, real_exit = os.getpid(), os._exit

    def give_up(kind: str, text: str, where: tuple[str, int] | None) -> None:
        send(line, {"fault": _fault(kind, text, where)})
        real_exit(0)

    def report_exit(status: int) -> None:
        if os.getpid() != worker:
            real_exit(status)
        give_up("exit", f"status {status}", loader.innermost(traceback.extract_stack()))

    clock = Clock(lambda name: loader.owns(name), partial(give_up, "time"))
    loader = Loader(file, scratch, clock)
    calls = Calls(loader)
    os._exit = report_exit  # type: ignore[assignment]
    sys.argv = [file.name]
    random.seed(0)
    unattended.prepare()
    limit_space()
    with open(line, closefd=False) as requests:
        for text in requests:
            request, started = json.loads(text), cpu_seconds()
            try:
                with clock.allowing(request["seconds"]):
                    reply = {"value": getattr(calls, request["call"])(**request["with"])}
            except BaseException as error:
                reply = {"fault": _describe(error, loader, clock)}
            unattended.close_figures()
            if os.getpid() != worker:
                real_exit(0)  # A fork of the student's has come back out of the call.
            send(line, {**reply, "seconds": cpu_seconds() - started})


def _describe(error: BaseException, loader: Loader, clock: Clock) -> dict[str, Any]:
    if isinstance(error, MemoryError):
        make_room()
    stack = traceback.extract_tb(error.__traceback__)
    where = loader.innermost(stack)
    if isinstance(error, SyntaxError) and loader.owns(error.filename or ""):
        return _fault("syntax", error.msg, (str(error.filename), error.lineno or 1))
    if isinstance(error, MemoryError):
        # There may have been no room for a traceback.
        return _fault("memory", "", where or clock.last_seen)
    if isinstance(error, ModuleNotFoundError) and error.name:
        return _fault("module", error.name, where)
    if isinstance(error, SystemExit):
        return _fault("exit", repr(error), where)
    fault = _fault("error", f"{type(error).__name__}: {error}".rstrip(": "), where)
    return {**fault, "call": _call_of_a_piece(stack, loader)}


def _call_of_a_piece(stack: traceback.StackSummary, loader: Loader) -> tuple[str, int] | None:
    """The small function that an exception came out of, and the student's line that called it."""
    own = [frame for frame in stack if loader.owns(frame.filename)]
    for index, frame in enumerate(own):
        if index and frame.name in (*PIECES, "sq_distance"):
            return frame.name, own[index - 1].lineno or 1
    return None


def _fault(kind: str, text: str, where: tuple[str, int] | None) -> dict[str, Any]:
    place = where and [*where, linecache.getline(*where)]
    return {"kind": kind, "text": text[:_LONGEST_TEXT], "place": place}
