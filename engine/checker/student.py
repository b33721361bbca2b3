"""The student's program as the checks see it: functions to call, which may go wrong."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from engine.checker.finding import Mistake, Place, Sketch, Wrong, quoted, written
from engine.checker.process import Child
from engine.errors import SettingError

Case = TypeVar("Case")

TEMPLATE, PLAIN = "k_means_clustering_algorithm", "kmeans"
# CPU time for one series of trials. The textbook in plain Python needs about a tenth of it.
_SERIES_SECONDS = 2.0
_FEWEST_TRIALS = 3
_ERROR_HINTS = {
    "NotImplementedError": "This part is still to be written.",
    "ZeroDivisionError": "Can a cluster be left without points, as when two centres start alike?",
    "TypeError": "Do the arguments match the call, and what kinds of values meet on this line?",
    "RecursionError": "What is meant to end the recursion, and can that ever happen?",
    "NameError": "Is the name spelt as where it is set, and is it set before this line runs?",
    "UnboundLocalError": "Is the name set only in a loop that never ran, or an `if` never true?",
    "IndexError": "How long is the list or array here, and how large can the index get?",
}


class Student:
    def __init__(self, child: Child, seconds: float) -> None:
        self._child, self._seconds = child, seconds
        self._spent = 0.0
        self._given: tuple[str, ...] = ()
        self._function = ""
        self._points: Any = None
        self.holder = "list"
        """What holds a point's coordinates: "list", "array" or "tuple"."""
        self.answers = 0
        self.ended = False
        self.notes: list[str] = []
        loaded = self._ask("load", {}, seconds)
        self.places = {name: _place(place) for name, place in loaded["places"].items()}
        """The checked functions that the file has."""
        self.function = next((name for name in (TEMPLATE, PLAIN) if name in self.places), None)
        self.defaults: dict[str, int] = loaded["defaults"]
        """The whole numbers among the default arguments of a plain kmeans."""
        self.has_numpy: bool = loaded["has_numpy"]
        self.uses_numpy: bool = loaded["uses_numpy"]
        self.first_skipped: int | None = loaded["first_skipped"]

    def call(
        self, name: str, function: str, given: tuple[str, ...], effort: float = 1, **arguments: Any
    ) -> Any:
        """Make the child's call `name`, which runs `function` as `given` describes.

        `effort` multiplies the time allowed.
        """
        if function not in self.places:
            raise missing(function)
        self._function, self._given, self._points = function, given, arguments["points"]
        sent = {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in arguments.items()}
        return self._ask(name, {"holder": self.holder, **sent}, self._seconds * effort)

    def wrong(
        self, check: str, problem: str, hint: str, got: str, expected: str, *sketches: Sketch
    ) -> Wrong:
        """A mistake in the answer to the latest call."""
        place = self.places[self._function]
        return Wrong(Mistake(check, problem, hint, self._given, got, expected, place, sketches))

    def trials(self, cases: Iterable[Case]) -> Iterator[Case]:
        """As many of `cases` as there is time for: being slow is no mistake."""
        until = self._spent + _SERIES_SECONDS
        for index, case in enumerate(cases):
            if self.ended:
                return
            if index >= _FEWEST_TRIALS and self._spent > until:
                self.note("The program is slow, so it had fewer trials; a rare fault could hide.")
                return
            yield case

    @contextmanager
    def probing(self) -> Iterator[None]:
        """For calls that only gather information: an exception in them is not reported."""
        try:
            yield
        except Wrong:
            if self.ended:
                raise

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def _ask(self, name: str, arguments: dict[str, Any], seconds: float) -> Any:
        reply = self._child.ask(name, arguments, seconds)
        self._spent += reply.get("seconds", 0)
        if "fault" not in reply:
            self.answers += 1
            return reply["value"]
        fault = reply["fault"]
        self.ended = fault["kind"] != "error"
        mistake = self._explain(fault["kind"], quoted(fault["text"]), seconds)
        if self._function == TEMPLATE and (call := fault.get("call")):
            hint = f"{call[0]} passed its own checks, so see what line {call[1]} hands to it."
            mistake = replace(mistake, hint=f"{hint} {mistake.hint}")
        sketches = () if self._points is None else (Sketch("given", np.array(self._points)),)
        place = _place(fault.get("place")) or (self._given and self.places[self._function]) or None
        raise Wrong(replace(mistake, given=self._given, place=place, sketches=sketches))

    def _explain(self, kind: str, text: str, seconds: float) -> Mistake:
        python = f"Python {self._child.version}"
        if kind == "module":
            raise SettingError(
                "python",
                f"The file imports {text}, which {self._child.python} does not have. "
                "Name the Python that you run it with, as in: --python python3",
            )
        problem, hint = {
            "syntax": (
                f"{python} cannot read the file: {text}.",
                "The cause may be just before this place, such as a bracket left open.",
            ),
            "error": (
                f"It raised {text}",
                _ERROR_HINTS.get(text.partition(":")[0], "What do the names on this line hold?"),
            ),
            "exit": (
                f"It ended the whole program ({text}).",
                "A function should hand its answer back to its caller, and leave Python running.",
            ),
            "time": (
                f"It was still {'waiting' if text == 'waiting' else 'running'} "
                f"after {written(float(seconds))} s, like an endless loop.",
                "What is meant to end it, and does anything bring that about? "
                "A centre that has become NaN, for want of points, can also keep a loop going.",
            ),
            "memory": (
                "It asked for more than 1 GB of memory.",
                "Does something grow in a loop that never ends?",
            ),
        }[kind]
        return Mistake(kind, problem, hint)


def missing(function: str) -> Wrong:
    return Wrong(
        Mistake(
            "missing",
            f"The file does not define {function}.",
            "Keep the template's names, or write a plain kmeans(points, k) that returns labels.",
        )
    )


def _place(place: list[Any] | None) -> Place | None:
    return Place(place[0], place[1], quoted(place[2])) if place else None
