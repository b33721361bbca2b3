"""Timing, peers that may be missing, and the tables that the parts fill."""

import importlib
import os
import platform
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

T = TypeVar("T")

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "faiss-cpu", "fastcluster", "pandas")
# Work is repeated until it has taken this long, so slow peers run once.
_ENOUGH_SECONDS = 3
_MOST_REPEATS = 7


def timed(work: Callable[[], T], repeats: int = _MOST_REPEATS) -> tuple[float, T]:
    """The median processor time of the work, and what it returns."""
    times: list[float] = []
    while not times or (len(times) < repeats and sum(times) < _ENOUGH_SECONDS):
        started = time.process_time()
        outcome = work()
        times.append(time.process_time() - started)
    return median(times), outcome


@cache
def peer(module: str) -> Any:
    """The module; or None, with a word, if it is not installed."""
    try:
        return importlib.import_module(module)
    except ImportError:
        print(f"Skipped {module}: pip install -e '.[benchmarks]' adds it.", file=sys.stderr)
        return None


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def times(ratio: float) -> str:
    return f"{ratio:.2f}×" if ratio < 1 else f"{ratio:.1f}×" if ratio < 10 else f"{ratio:,.0f}×"


@dataclass
class Table:
    title: str
    headers: tuple[str, ...]
    rows: list[tuple[str, ...]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    """Unequal results and missed targets. Any of them fails the run."""

    def judged(self, cell: str, holds: bool, fault: str) -> str:
        if not holds:
            self.faults.append(fault)
        return cell if holds else f"**{cell}, missed**"

    def markdown(self) -> str:
        lines = [self.headers, ("---",) * len(self.headers), *self.rows]
        return f"### {self.title}\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines)


class Race(Table):
    """A row for each peer on each piece of work."""

    def __init__(self, title: str) -> None:
        headers = ("work", "groupup", "peer", "peer's time", "speed-up", "target", "equal results")
        super().__init__(title, headers)

    def enter(self, work: str, seconds: float) -> None:
        """Begin a piece of work with groupup's time, which stands alone if there is no peer."""
        self._work, self._ours = work, seconds
        self.rows.append((work, duration(seconds), *[""] * 5))

    def add(self, name: str, seconds: float, equal: bool | str, target: float = 0) -> None:
        """Text for `equal` says how a peer differs that is not bound to agree."""
        work, ratio = f"{self.title}, {self._work}", seconds / self._ours
        slow = f"{work}: {times(ratio)} the speed of {name}, short of {target:g}×."
        goal = self.judged(f"{target:g}×", ratio >= target, slow) if target else ""
        same = equal
        if not isinstance(same, str):
            same = "yes" if equal else "**no**"
            self.faults += [] if equal else [f"{work}: {name} gives other results."]
        opening = ("", "") if self.rows[-1][2] else self.rows.pop()[:2]
        self.rows.append((*opening, name, duration(seconds), times(ratio), goal, same))


def hardware() -> str:
    processor = platform.machine()
    with suppress(OSError, IndexError):
        processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    versions = [f"Python {platform.python_version()}"]
    for library in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions.append(f"{library} {metadata.version(library)}")
    machine = f"{processor}, {os.cpu_count()} cores, {memory:.0f} GB, {platform.system()}"
    return f"{machine}.\n{', '.join(versions)}."
