"""The student's program as the checks see it: functions to call, which may go wrong."""

import base64
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from engine.checker.calling import Call, Entry
from engine.checker.finding import Mistake, Place, Sketch, Uncheckable, Wrong, quoted, written
from engine.checker.launching import Launcher
from engine.checker.process import Child
from engine.checker.submissions import Files
from engine.progress import Progress

Case = TypeVar("Case")

TEMPLATE = "k_means_clustering_algorithm"
# CPU time for one series of trials. The textbook in plain Python needs about a tenth of it.
_SERIES_SECONDS = 1.5
_FEWEST_TRIALS = 7
# The child keeps its own time, but a program could stop that clock. So on the wall, a call has
# this many times its CPU time, and a whole submission this many times that of one call.
_CALL_PATIENCE, _TOTAL_PATIENCE, _START_SECONDS = 10, 24, 30
_PYTHON_2 = re.compile(r"Missing parentheses in call|name '(xrange|raw_input|reduce|unicode)'")
_REFUSAL = re.compile(r"\b(assert|raise)\b(?! NotImplemented)")
_UNDEFINED = re.compile(r"NameError: name '(\w+)'")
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
    def __init__(
        self, files: Files, launcher: Launcher, seconds: float, progress: Progress
    ) -> None:
        self.files, self.seconds = files, seconds
        self._launcher, self._progress = launcher, progress
        self.stage = "loading", 0.0
        self._child: Child | None = None
        self._deadline = time.monotonic() + _START_SECONDS + _TOTAL_PATIENCE * seconds
        self._given: tuple[str, ...] = ()
        self._function = ""
        self._points: Any = None
        self._lacking: dict[str, str] = {}
        self._bound: list[str] = []
        self.entries: dict[str, Entry] = {}
        self.way: Call | None = None
        """How its k-means is called, unless it is the template's."""
        self.form = "list"
        """What holds the points, or in the template a point's coordinates."""
        self.library: str | None = None
        """Whose ready-made k-means the latest call used."""
        self.asked = False
        """Whether the latest call took a number from input()."""
        self.spent = 0.0
        self.answers = 0
        self.first_skipped: Place | None = None
        self.notes: list[str] = []

    def load(self) -> None:
        self._child = Child(self._launcher, lambda: self._progress(*self.stage))
        files = {
            name: base64.b64encode(text).decode() for name, text in self.files.contents.items()
        }
        confined = not self._launcher.unconfined
        loaded = self.ask("load", files=files, main=self.files.main, confined=confined)
        self.entries = {each["name"]: Entry.read(each) for each in loaded["entries"]}
        self._lacking, self._bound = loaded["lacking"], loaded["bound"]
        self.installed: list[str] = loaded["installed"]
        self.first_skipped = loaded["first_skipped"] and self.files.place(
            self.files.main, loaded["first_skipped"]
        )

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child = None

    @property
    def function(self) -> str:
        return self.way.name if self.way else TEMPLATE

    @property
    def plain_forms(self) -> list[str]:
        """Lists go first: array code fails on them at once, but list code may spoil an array."""
        return ["list", "array", "tuple"] if "numpy" in self.installed else ["list", "tuple"]

    def place(self, function: str) -> Place | None:
        methods = (method for entry in self.entries.values() for method in entry.methods)
        entry = self.entries.get(function) or next((m for m in methods if m.name == function), None)
        return self.files.place(*entry.place) if entry else None

    def call(
        self, call: str, function: str, given: tuple[str, ...], effort: float = 1, **arguments: Any
    ) -> Any:
        """Make the child's `call`, which runs `function` as `given` describes."""
        self._function, self._given = function, given
        self._points = arguments.get("values", arguments)["points"]
        sent = {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in arguments.items()}
        return self.ask(call, effort, form=self.form, **sent)

    def wrong(
        self, check: str, problem: str, hint: str, got: str, expected: str, *sketches: Sketch
    ) -> Wrong:
        """A mistake in the answer to the latest call."""
        place = self.place(self._function)
        return Wrong(Mistake(check, problem, hint, self._given, got, expected, place, sketches))

    def trials(self, cases: Iterable[Case]) -> Iterator[Case]:
        """As many of `cases` as there is time for: being slow is no mistake."""
        until = self.spent + _SERIES_SECONDS
        for index, case in enumerate(cases):
            if index >= _FEWEST_TRIALS and self.spent > until:
                self.note("The program is slow, so it had fewer trials; a rare fault could hide.")
                return
            yield case

    @contextmanager
    def rewritten(self, source: bytes) -> Iterator[None]:
        """Meanwhile, the program is `source`."""
        contents, main = self.files.contents, self.files.main
        original, contents[main] = contents[main], source
        try:
            self.close()
            self.load()
            yield
        finally:
            self.close()
            contents[main] = original

    @contextmanager
    def probing(self) -> Iterator[None]:
        """For calls that only gather information: an exception in them is not reported."""
        try:
            yield
        except Wrong as wrong:
            if wrong.mistake.check != "error":
                raise

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def ask(self, call: str, effort: float = 1, /, **arguments: Any) -> Any:
        """`effort` multiplies the time allowed."""
        if self._child is None:
            self.load()
        assert self._child
        seconds, started = self.seconds * effort, time.monotonic()
        deadline = min(self._deadline, started + _START_SECONDS + _CALL_PATIENCE * seconds)
        try:
            reply = self._child.ask({"call": call, "with": arguments, "seconds": seconds}, deadline)
        except Uncheckable:
            self.close()
            raise
        self.spent += max(0, min(time.monotonic() - started, reply.get("seconds", seconds)))
        self.library = reply.get("library") and quoted(reply["library"])
        self.asked = bool(reply.get("asked"))
        if "fault" not in reply:
            self.answers += 1
            return reply["value"]
        fault = reply["fault"]
        kind, text = fault["kind"], quoted(fault["text"])
        if kind not in ("error", "module"):
            self.close()
        place = self.files.place(*fault["place"]) if fault.get("place") else None
        self._excuse(kind, text, place)
        mistake = self._explain(kind, text, seconds)
        sketches = () if self._points is None else (Sketch("given", np.array(self._points)),)
        place = place or self.place(self._function)
        mistake = replace(mistake, given=self._given, place=place, sketches=sketches)
        raise Wrong(mistake, int(fault.get("ran", 0)))

    def _excuse(self, kind: str, text: str, place: Place | None) -> None:
        """Refuse a verdict on what may work where it was written."""
        name = next(iter(_UNDEFINED.findall(text)), None)
        module = text if kind == "module" else name and self._lacking.get(name)
        if module := module or (name and self._lacking.get("*")):
            raise Uncheckable(
                f"It imports {quoted(module)}, which is neither among its files nor in "
                f"{self._launcher.python}. Name the Python that it runs with: --python python3"
            )
        seen = f"{text} ({place})" if place else text
        if _PYTHON_2.search(text):
            raise Uncheckable(f"It seems to be written for Python 2: {seen}")
        if name in self._bound or (name and self.files.notebook):
            raise Uncheckable(f"It needs a value that its script could not give here: {seen}")
        if text.startswith(("FileNotFound", "Permission", "URLError", "EOFError")):
            raise Uncheckable(f"It needs a file or a connection that it does not have here: {seen}")
        if kind == "time" and place and re.match(r"for .* in range\(", place.text):
            raise Uncheckable(f"It is slow, in a loop that would end ({place}). Raise --seconds.")
        if kind == "error" and self.way and place and _REFUSAL.search(place.text):
            raise Uncheckable(f"It refuses the input: {seen}")

    def _explain(self, kind: str, text: str, seconds: float) -> Mistake:
        python = f"Python {self._launcher.version}"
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
