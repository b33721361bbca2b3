"""The process above the student's: it outlives that one, and leaves nothing behind.

Its standard input is a pipe from groupup, which closes however groupup ends.
"""

from __future__ import annotations

import ctypes
import faulthandler
import os
import re
import select
import shutil
import signal
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from .serving import send, serve

_PR_SET_CHILD_SUBREAPER = 36
_POLL_SECONDS = 0.05


def keep(line: str) -> None:
    scratch = os.path.realpath(tempfile.mkdtemp(prefix="groupup-"))
    folder = Path(scratch, "files")
    if sys.platform == "linux":
        # Orphans come to this process, even those that left their process group.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    last_stack = Path(scratch, "stack")
    worker = os.fork()
    if worker == 0:
        try:
            _work(int(line), folder, last_stack)
        finally:
            os._exit(1)
    try:
        while not select.select([0], [], [], _POLL_SECONDS)[0]:
            ended, status = os.waitpid(worker, os.WNOHANG)
            if ended:
                send(int(line), {"fault": _death(status, folder, last_stack)})
                break
    finally:
        _end_all(worker)
        shutil.rmtree(scratch, ignore_errors=True)


def _work(line: int, folder: Path, last_stack: Path) -> None:
    os.setpgid(0, 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with last_stack.open("w") as stack:
        faulthandler.enable(stack)
        faulthandler.register(signal.SIGXCPU, stack, chain=True)
        tempfile.tempdir = os.environ["TMPDIR"] = str(folder.parent)
        serve(line, folder)


def _death(status: int, folder: Path, last_stack: Path) -> dict[str, Any]:
    fault: dict[str, Any] = {"kind": "exit", "text": f"status {os.WEXITSTATUS(status)}"}
    if os.WIFSIGNALED(status):
        cause = signal.Signals(os.WTERMSIG(status))
        fault = {"kind": "time" if cause == signal.SIGXCPU else "exit", "text": cause.name}
    written = re.escape(str(folder).encode("ascii", "backslashreplace").decode())
    found = re.search(f'File "{written}/(.*)", line (\\d+)', last_stack.read_text())
    if found:
        fault["place"] = [found[1], int(found[2])]
    return fault


def _end_all(worker: int) -> None:
    with suppress(OSError):
        os.killpg(worker, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            # Each death may hand over more orphans.
            for child in _children():
                with suppress(OSError):
                    os.kill(child, signal.SIGKILL)
            os.wait()


def _children() -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            if int((stat / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(stat.name))
    return found
