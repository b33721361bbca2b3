"""Start the child process, exchange messages with it, and end it."""

import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from engine.checker.finding import Uncheckable
from engine.checker.launching import Launcher

_LONGEST_REPLY = 2**22
_POLL_SECONDS = 0.1
_END_SECONDS = 10


class Child:
    """It shares a process with the student's code, so nothing that it says is trusted."""

    def __init__(self, launcher: Launcher, waiting: Callable[[], None]) -> None:
        self._waiting = waiting
        self._line, theirs = socket.socketpair()
        self._line.settimeout(_POLL_SECONDS)
        with theirs:
            self._process = subprocess.Popen(
                [*launcher.command, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=launcher.environment,
                start_new_session=True,
            )

    def ask(self, request: dict[str, Any], deadline: float) -> dict[str, Any]:
        """The reply has a "value" and the "seconds" of CPU that it took, or a "fault"."""
        unsent, reply = memoryview(f"{json.dumps(request)}\n".encode()), bytearray()
        while b"\n" not in reply:
            self._waiting()
            if time.monotonic() > deadline:
                raise Uncheckable("It gave no answer in time. If it is only slow, raise --seconds.")
            if len(reply) > _LONGEST_REPLY:
                raise Uncheckable("Its answer is over 4 MB.")
            with suppress(TimeoutError):
                try:
                    if unsent:
                        unsent = unsent[self._line.send(unsent) :]
                        continue
                    more = self._line.recv(_LONGEST_REPLY)
                except ConnectionError:
                    more = b""
                if not more:
                    return {"fault": {"kind": "exit", "text": "no answer came"}}
                reply += more
        return json.loads(reply.partition(b"\n")[0])

    def close(self) -> None:
        self._line.close()
        try:
            self._process.communicate(timeout=_END_SECONDS)  # Closing its input tells it to end.
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
