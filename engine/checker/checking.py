"""The checks in their order, tried with each way of holding coordinates."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from engine.checker import pieces, repeats, stability
from engine.checker.finding import CHECKS, FAULTS, Finding, Wrong
from engine.checker.process import start_child
from engine.checker.student import PLAIN, TEMPLATE, Student, missing
from engine.errors import DataError, GroupupError, SettingError
from engine.progress import Progress, unwatched

SECONDS = 10.0
"""CPU time for one call. The textbook in plain Python needs about a thousandth of it."""
_SECONDS_RANGE = (0.1, 3600)

Checks = dict[str, Callable[[Student], bool | None]]
"""Each raises Wrong, or passes; one that returns False had nothing to go on."""

_PIECES: Checks = {
    "distance": pieces.check_distance,
    "assignment": pieces.check_assignment,
    "changed": pieces.check_changed,
    "sum_of_squares": pieces.check_sum_of_squares,
    "means": pieces.check_means,
}
_WHOLE: Checks = {
    "result": stability.check_result,
    "clusters": stability.check_clusters,
    "stable": stability.check_stable,
    "repeats": repeats.check_repeats,
}
# A hundred times the template: anything larger was named by mistake.
_LARGEST_FILE = 2**22


def check_file(
    file: str | os.PathLike[str],
    python: str | None = None,
    seconds: float = SECONDS,
    progress: Progress = unwatched,
) -> Finding:
    """Run `file` under `python` (by default this one), and find the first thing wrong with it."""
    name, path = os.fspath(file), Path(os.path.realpath(file))
    if os.name != "posix":
        raise GroupupError("Checking needs Linux or macOS. On Windows, run it in WSL.")
    if not _SECONDS_RANGE[0] <= seconds <= _SECONDS_RANGE[1]:
        raise SettingError("seconds", "seconds must be from {} to {}.".format(*_SECONDS_RANGE))
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        raise DataError(f"There is no file to read at {name}. Name the .py file with the k-means.")
    if path.suffix == ".ipynb" or path.stat().st_size > _LARGEST_FILE:
        raise DataError(f"{name} is a notebook or over 4 MB. Name a .py file with the k-means.")
    with start_child(path, python or sys.executable) as child:
        progress("loading", 0)
        try:
            student = Student(child, seconds)
        except Wrong as wrong:
            return Finding(name, None, mistake=wrong.mistake)
        finding = _with_fitting_holder(student, name, progress)
    if student.first_skipped:
        note = f"Script code from line {student.first_skipped} on was left out of the check."
        finding = replace(finding, notes=(note, *finding.notes))
    return finding


def _with_fitting_holder(student: Student, name: str, progress: Progress) -> Finding:
    """A program need only work with lists or with arrays. If neither, report where it got furthest.

    Lists go first: code for arrays fails on them at once, while code for lists may spoil an array
    and hang.
    """
    attempts: dict[tuple[int, ...], Finding] = {}
    for holder in ("list", "array", "tuple") if student.has_numpy else ("list", "tuple"):
        student.holder, student.answers, student.notes = holder, 0, []
        finding = _run_checks(student, name, progress)
        if finding.mistake is None:
            return finding
        answered = finding.mistake.check not in FAULTS
        likely = holder == ("array" if student.uses_numpy and student.has_numpy else "list")
        calls = 0 if answered else student.answers
        merit = len(finding.passed), answered, calls, student.ended, likely
        attempts.setdefault(merit, finding)
        if student.ended or (answered and likely):
            break
    return attempts[max(attempts)]


def _run_checks(student: Student, name: str, progress: Progress) -> Finding:
    checks = _WHOLE if student.function == PLAIN else _PIECES | _WHOLE
    passed: list[str] = []
    try:
        if not student.places:
            raise missing(f"{TEMPLATE} or {PLAIN}")
        for index, (key, check) in enumerate(checks.items()):
            progress(f"checking: {CHECKS[key]}", index / len(checks))
            if check(student) is not False:
                passed.append(key)
    except Wrong as wrong:
        passed = [key for key in passed if key != wrong.mistake.check]
        return Finding(name, student.function, tuple(passed), wrong.mistake)
    return Finding(name, student.function, tuple(passed), notes=tuple(student.notes))
