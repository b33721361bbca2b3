"""Answer groupup's requests, one line of JSON each, with a value or with what went wrong."""

from __future__ import annotations

import json
import os
import random
import traceback
from functools import partial
from pathlib import Path
from typing import Any

from . import unattended
from .calls import Calls
from .limits import Clock, cpu_seconds, make_room
from .loading import Loader

_LONGEST_TEXT = 300


def send(line: int, message: dict[str, Any]) -> None:
    with open(line, "w", closefd=False) as stream:
        stream.write(json.dumps(message) + "\n")


def serve(line: int, folder: Path) -> None:
    worker, real_exit = os.getpid(), os._exit

    def fault(kind: str, text: str, where: tuple[str, int] | None) -> dict[str, Any]:
        place = where and loader.place(*where)
        return {"kind": kind, "text": text[:_LONGEST_TEXT], "place": place, "ran": len(calls.lines)}

    def give_up(kind: str, text: str, where: tuple[str, int] | None) -> None:
        send(line, {"fault": fault(kind, text, where)})
        real_exit(0)

    def report_exit(status: int) -> None:
        if os.getpid() != worker:
            real_exit(status)
        give_up("exit", f"status {status}", loader.innermost(traceback.extract_stack()))

    clock = Clock(lambda name: loader.owns(name), partial(give_up, "time"))
    loader = Loader(folder, clock)
    calls = Calls(loader)
    os._exit = report_exit  # type: ignore[assignment]
    random.seed(0)
    unattended.prepare()
    with open(line, closefd=False) as requests:
        for text in requests:
            request, started = json.loads(text), cpu_seconds()
            calls.libraries.used, unattended.Enter.was_number = None, False
            try:
                with clock.allowing(request["seconds"]):
                    reply = {"value": getattr(calls, request["call"])(**request["with"])}
            except BaseException as error:
                reply = {"fault": fault(*_describe(error, loader, clock))}
            if os.getpid() != worker:
                real_exit(0)  # A fork of the student's has come back out of the call.
            reply.update(library=calls.libraries.used, asked=unattended.Enter.was_number)
            send(line, {**reply, "seconds": cpu_seconds() - started})


def _describe(error: BaseException, loader: Loader, clock: Clock) -> tuple[str, str, Any]:
    if isinstance(error, MemoryError):
        make_room()
    where = loader.innermost(traceback.extract_tb(error.__traceback__))
    if isinstance(error, SyntaxError) and loader.owns(error.filename or ""):
        return "syntax", error.msg, (error.filename, error.lineno)
    if isinstance(error, MemoryError):
        # There may have been no room for a traceback.
        return "memory", "", where or clock.last_seen
    if isinstance(error, ImportError):
        return "module", error.name or str(error), where
    if isinstance(error, SystemExit):
        return "exit", repr(error), where
    return "error", f"{type(error).__name__}: {error}".rstrip(": "), where
