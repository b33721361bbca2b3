"""Check one file, or mark a class."""

import os
import threading
from collections.abc import Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from engine.checker.checking import examine
from engine.checker.finding import Finding, Uncheckable, quoted
from engine.checker.launching import Launcher, find_launcher
from engine.checker.student import Student
from engine.checker.submissions import Files, Submission, find_submissions
from engine.errors import DataError, GroupupError, SettingError
from engine.progress import Progress, unwatched

SECONDS = 10.0
"""CPU time for one call. The textbook in plain Python needs about a thousandth of it."""
_SECONDS_RANGE = (0.1, 3600)
# Each may take a gigabyte.
_MOST_AT_ONCE = 4
_POLL_SECONDS = 0.1
# A program shares its process with the code that reports on it, and so can garble any reply.
_GARBLED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


@dataclass(frozen=True)
class _Checker:
    launcher: Launcher
    seconds: float
    function: str | None
    every: bool
    """Whether to go on after a mistake, for partial credit."""

    @staticmethod
    def prepare(
        python: str | None, seconds: float, function: str | None, trust: bool, every: bool
    ) -> "_Checker":
        if not _SECONDS_RANGE[0] <= seconds <= _SECONDS_RANGE[1]:
            raise SettingError("seconds", "seconds must be from {} to {}.".format(*_SECONDS_RANGE))
        launcher = find_launcher(python, trust)
        return _Checker(launcher, seconds, function, every)

    def check(self, submission: Submission, progress: Progress = unwatched) -> Finding:
        """The first of its programs that can be checked."""
        blank = Finding(submission.name, self.launcher.unconfined)
        findings = []
        for program in submission.programs:
            finding = self._check(program, submission.folder, blank, progress)
            if len(submission.programs) > 1:
                which = f"Of its programs, {quoted(program.name)} was checked."
                finding = replace(finding, notes=(which, *finding.notes))
            if finding.right is not None:
                return finding
            findings.append(finding)
        nothing = "It has no .py or .ipynb file. An archive must be unpacked first."
        return findings[0] if findings else replace(blank, reason=nothing)

    def check_all(self, submissions: list[Submission], progress: Progress) -> list[Finding]:
        """Several at a time, each in its own process."""
        cancelled = threading.Event()

        def stop_if_cancelled(task: str, fraction: float) -> None:
            if cancelled.is_set():
                raise CancelledError

        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_AT_ONCE))
        try:
            jobs = [pool.submit(self.check, each, stop_if_cancelled) for each in submissions]
            while left := wait(jobs, _POLL_SECONDS).not_done:
                done = len(jobs) - len(left)
                progress(f"{done} of {len(jobs)} marked", done / len(jobs))
            return [job.result() for job in jobs]
        finally:
            cancelled.set()
            pool.shutdown(cancel_futures=True)

    def _check(
        self, program: Path, folder: Path | None, blank: Finding, progress: Progress
    ) -> Finding:
        try:
            student = Student(Files(program, folder), self.launcher, self.seconds, progress)
            with closing(student), np.errstate(all="ignore"):
                return examine(student, blank, self.function, self.every)
        except Uncheckable as refusal:
            return replace(blank, reason=str(refusal))
        except (*_GARBLED, OSError) as error:
            return replace(blank, reason=f"Its answers could not be read: {quoted(repr(error))}")


def check_file(
    file: str | os.PathLike[str],
    python: str | None = None,
    seconds: float = SECONDS,
    progress: Progress = unwatched,
    *,
    function: str | None = None,
    trust: bool = False,
) -> Finding:
    """Run `file` under `python` (by default this one), and find the first thing wrong with it."""
    checker = _Checker.prepare(python, seconds, function, trust, every=False)
    if os.path.isdir(file):
        raise DataError(f"{file} is a folder. Name a file, or use check_class.")
    return checker.check(find_submissions([os.fspath(file)])[0], progress)


def check_class(
    paths: Iterable[str | os.PathLike[str]],
    python: str | None = None,
    seconds: float = SECONDS,
    progress: Progress = unwatched,
    *,
    function: str | None = None,
    trust: bool = False,
) -> list[Finding]:
    """Run every check that can be run on each submission in `paths`."""
    checker = _Checker.prepare(python, seconds, function, trust, every=True)
    submissions = find_submissions(os.fspath(path) for path in paths)
    if len(submissions) > 1 and checker.launcher.unconfined and not trust:
        raise GroupupError(
            f"Other people's programs must be confined, but {checker.launcher.unconfined}. "
            "To run them with your own rights instead, give --trust."
        )
    return checker.check_all(submissions, progress)
