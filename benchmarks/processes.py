"""What a running process costs, from Linux's /proc."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.driving import Terminal


def _status_fields(pid: int) -> list[str]:
    """The fields of /proc/PID/stat that follow the program's name."""
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def cpu_seconds(pid: int) -> float:
    fields = _status_fields(pid)
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def is_running(pid: int) -> bool:
    try:
        return _status_fields(pid)[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def is_working(pid: int) -> bool:
    """Whether one of its threads is running, or is waiting for a core."""
    try:
        stats = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/stat")]
    except (FileNotFoundError, ProcessLookupError):  # A thread has just ended.
        return True
    return any(stat.rpartition(")")[2].split()[0] == "R" for stat in stats)


def peak_megabytes(pid: int) -> float:
    """The most that has been resident, shared libraries included."""
    return _megabytes(f"/proc/{pid}/status", "VmHWM")


def share_megabytes(pid: int) -> float:
    """Resident memory, with each shared page divided among its users. These add up."""
    return _megabytes(f"/proc/{pid}/smaps_rollup", "Pss")


def _megabytes(path: str, name: str) -> float:
    kibibytes = re.findall(rf"^{name}:\s*(\d+)", Path(path).read_text(), re.MULTILINE)[0]
    return int(kibibytes) * 1024 / 1e6


@contextmanager
def compiled() -> Iterator[dict[str, str]]:
    """An environment in which all bytecode is at hand, as it is in a proper install."""
    with tempfile.TemporaryDirectory() as folder:
        environment = {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
        with Terminal("iris", env=environment) as terminal:
            terminal.sees("homogeneity")
            terminal.type("+")  # A change of k imports a little more.
            terminal.sees("Done: 4 clusters")
        yield environment
