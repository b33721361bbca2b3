"""Start the child process, exchange messages with it, and end it."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from engine.errors import SettingError

_CHILD = Path(__file__).with_name("child")
_LONGEST_REPLY = 2**22
_START_SECONDS = 60
_END_SECONDS = 10
# The child keeps its own time. This only ends one that has stopped doing so: on the wall, it is
# this many times what the call was allowed.
_PATIENCE = 60
_ENVIRONMENT = {
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONIOENCODING": "utf-8:replace",
    "PYTHONWARNINGS": "ignore",
    "PYTHONBREAKPOINT": "0",
    "PYTHONINSPECT": "",
    "MPLBACKEND": "agg",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
_SCREENS = ("DISPLAY", "WAYLAND_DISPLAY")


class Child:
    def __init__(self, line: socket.socket, python: str) -> None:
        self._line, self._replies = line, line.makefile("rb")
        self.python, self.version = python, ""

    def greet(self) -> None:
        greeting = self._receive(_START_SECONDS)
        if "version" not in greeting:
            raise _unusable(self.python, "does not run as Python")
        self.version = greeting["version"]
        if not greeting["usable"]:
            raise _unusable(self.python, f"is Python {self.version}, and 3.7 or later is needed")

    def ask(self, call: str, arguments: dict[str, Any], seconds: float) -> dict[str, Any]:
        """The reply has a "value" and the "seconds" of CPU that it took, or a "fault"."""
        request = json.dumps({"call": call, "with": arguments, "seconds": seconds}) + "\n"
        with suppress(OSError):  # If the child has ended, its last reply says why.
            self._line.sendall(request.encode())
        return self._receive(_START_SECONDS + _PATIENCE * seconds)

    def _receive(self, seconds: float) -> dict[str, Any]:
        self._line.settimeout(seconds)
        try:
            return json.loads(self._replies.readline(_LONGEST_REPLY))
        except TimeoutError:
            return {"fault": {"kind": "time", "text": ""}}
        except (OSError, ValueError):
            return {"fault": {"kind": "exit", "text": "no answer came"}}


@contextmanager
def start_child(file: Path, python: str) -> Iterator[Child]:
    program = shutil.which(os.path.expanduser(python))
    if program is None:
        raise SettingError(
            "python", f"There is no Python at {python}. Give --python a command or a path."
        )
    ours, theirs = socket.socketpair()
    with ours, theirs, tempfile.TemporaryDirectory(prefix="groupup-") as folder:
        scratch = os.path.realpath(folder)
        environment = {name: text for name, text in os.environ.items() if name not in _SCREENS}
        try:
            process = subprocess.Popen(
                [program, _CHILD, str(theirs.fileno()), file, scratch],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=environment | _ENVIRONMENT | {"TMPDIR": scratch, "NUMBA_CACHE_DIR": scratch},
                start_new_session=True,
            )
        except OSError as error:
            raise _unusable(python, f"cannot be started ({error.strerror})") from None
        theirs.close()
        try:
            child = Child(ours, python)
            child.greet()
            yield child
        finally:
            try:
                process.communicate(timeout=_END_SECONDS)  # Closing its input tells it to end.
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()


def _unusable(python: str, reason: str) -> SettingError:
    return SettingError("python", f"{python} {reason}. Choose another with --python.")
