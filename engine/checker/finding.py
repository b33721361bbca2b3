"""What a check found."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from engine.data.arrays import Floats, Ints
from engine.wording import printable

CHECKS = {
    "distance": "squared distances",
    "assignment": "assigning points to centres",
    "changed": "the changed flag",
    "sum_of_squares": "the sum of squares",
    "means": "the means",
    "result": "what is returned",
    "clusters": "the number of clusters",
    "stable": "running until stable",
    "repeats": "keeping the best repeat",
}
FAULTS = {
    "syntax": "syntax error",
    "error": "exception",
    "exit": "the program quits",
    "time": "out of time",
    "memory": "out of memory",
    "missing": "missing function",
}
_LONGEST_TEXT = 200


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    text: str


@dataclass(frozen=True, eq=False)
class Sketch:
    """Something to plot."""

    title: str
    points: Floats
    labels: Ints | None = None
    centers: Floats | None = None


@dataclass(frozen=True)
class Mistake:
    check: str
    """A key of CHECKS or of FAULTS."""
    problem: str
    hint: str
    given: tuple[str, ...] = ()
    """The call, and then its arguments."""
    got: str | None = None
    expected: str | None = None
    place: Place | None = None
    sketches: tuple[Sketch, ...] = ()

    @property
    def title(self) -> str:
        return (CHECKS | FAULTS)[self.check]


class Wrong(Exception):
    """Ends a check at its first mistake."""

    def __init__(self, mistake: Mistake) -> None:
        super().__init__(mistake.problem)
        self.mistake = mistake


@dataclass(frozen=True)
class Finding:
    file: str
    function: str | None
    """The k-means function that was checked, if the file has one."""
    passed: tuple[str, ...] = ()
    """Keys of CHECKS, in the order tried."""
    mistake: Mistake | None = None
    notes: tuple[str, ...] = ()

    @property
    def right(self) -> bool:
        return self.mistake is None

    def to_json(self) -> dict[str, Any]:
        found, mistake = self.mistake, None
        if found:
            names = ("check", "problem", "given", "got", "expected", "hint")
            mistake = {name: getattr(found, name) for name in names}
            mistake["place"] = found.place and asdict(found.place)
        return {
            "file": self.file,
            "function": self.function,
            "right": self.right,
            "passed": self.passed,
            "mistake": mistake,
            "notes": self.notes,
        }


def written(value: Any) -> str:
    """A value as Python would write it, with short numbers."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return f"{value + 0.0:.6g}"
    if isinstance(value, Sequence) and not isinstance(value, str):
        return f"[{', '.join(map(written, value))}]"
    return "..." if value == "..." else printable(repr(value))


def quoted(value: Any) -> str:
    """The student's text or value, safe to show and not too long."""
    text = printable(value.strip()) if isinstance(value, str) else written(value)
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "..."
