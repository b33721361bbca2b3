"""Find the k-means in a file, by trying what it offers on a few small inputs."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine.checker import cases
from engine.checker.answers import Reading, readings
from engine.checker.calling import Call, Entry, ways_to_call
from engine.checker.cases import Case
from engine.checker.finding import Uncheckable, Wrong, quoted
from engine.checker.reference import means, same_rows
from engine.checker.runs import Run, ask, read_run
from engine.checker.student import Student
from engine.data.arrays import Floats
from engine.wording import listing

_K_MEANS = re.compile(r"k_?mean|lloyd", re.IGNORECASE)
# Any other word may make it a part or a variant, as in kmeans_step and kmeans_manhattan.
_NEUTRAL = re.compile(
    r"(k_?means?|lloyds?|my|own|custom|simple|basic|naive|from|scratch|run|do|perform|fit|train"
    r"|cluster(ing|er|s)?|algo(rithm)?|model|[\d_])+",
    re.IGNORECASE,
)
_SOMETHING_ELSE = re.compile(
    r"init|plus|pp$|step|assign|update|plot|draw|show|elbow|test|seed|random|closest|near"
    r"|medoid|median|modes|fuzzy|soft|batch|online|bisect|kernel|spectral|gmm|mixture|agglom"
    r"|hierarch|manhattan|cosine",
    re.IGNORECASE,
)
_RESTARTING = re.compile(r"best|restart|repeat", re.IGNORECASE)
_OUTDATED = re.compile(r"old|prev|init|hist|last|start", re.IGNORECASE)
_PANDAS = re.compile(r"pandas|\.iloc|\.values\b(?!\()|\.iterrows|\.columns|\.to_numpy")
# These do not depend on the form in which the points are given.
_PLAIN_ERRORS = re.compile(r"It raised (Name|UnboundLocal|ZeroDivision|NotImplemented|Recursion)")
# A slice that leaves out a heading, a row's number or its class.
_PART = r"\)?(\.iloc|\.values)?\[(:, *)?([1-9]\d*:-?\d*|:-\d)\].*"
_IRIS_WIDTH = 4
_MOST_READINGS = 100
# Shares of the time for one call: for a guess, and for the whole search.
_GUESS_EFFORT, _SEARCH_EFFORT = 0.1, 2
_MOST_TIMEOUTS, _WAYS_WITHOUT_A_LOOP, _TRIES = 2, 3, 3
_SCALINGS: tuple[Callable[[Floats], Floats], ...] = (
    lambda x: (x - x.mean(axis=0)) / x.std(axis=0),
    lambda x: (x - x.mean(axis=0)) / x.std(axis=0, ddof=1),
    lambda x: (x - x.min(axis=0)) / np.ptp(x, axis=0),
    lambda x: x / x.max(axis=0),
    lambda x: x / np.linalg.norm(x, axis=1, keepdims=True),
)


@dataclass
class Trial:
    """One way of calling, with the points in one form."""

    way: Call
    form: str
    runs: list[Run] = field(default_factory=list)
    failure: Wrong | Uncheckable | None = None
    returned: Any = None
    library: str | None = None

    @property
    def merit(self) -> tuple[int, int]:
        return _merit(self.runs)

    @property
    def standing(self) -> tuple[Any, ...]:
        sure = bool(self.runs) and self.is_sure
        has_both = bool(self.way.labels and self.way.centers)
        return self.is_flawless, self.works, sure, -self.way.doubt, has_both, self.merit

    @property
    def is_flawless(self) -> bool:
        return self.works and not self.failure and self.merit[0] == self.merit[1]

    @property
    def works(self) -> bool:
        """Whether it mostly ends as k-means does, and for more than one k."""
        good = [len(run.centers) for run in self.runs if run.full and run.stable]
        return len(set(good)) > 1 and len(good) > self.merit[1] / 2

    @property
    def is_sure(self) -> bool:
        """Whether a bad answer can be put down to the program, and not to the call."""
        plain = self.way.guessed <= {"points", "k"} and "csv" not in self.way.roles
        return plain and bool(self.way.steps) and self.way.doubt < 2.5


def find_call(student: Student, function: str | None) -> None:
    """Set `student.way`, and the form of points that suits it."""
    name, _, method = (function or "").partition(".")
    if function and name not in student.entries:
        raise Uncheckable(f"It does not define {quoted(name)}. {_offered(student)}")
    entries = [student.entries[name]] if function else _ranked(student)
    best = _chosen(student, entries, method or None, bool(function))
    student.way, student.form = best.way, best.form
    if best.failure and not best.runs:
        raise best.failure
    if not best.way.width and not _takes_more_coordinates(student, best.way):
        student.way = replace(best.way, width=2)
    used = {best.way.name, *student.entries[best.way.name].reaches}
    others = [quoted(each.name) for each in entries if _says_so(each) and each.name not in used]
    if others:
        student.note(f"It also defines {listing(others)}; --function chooses what is checked.")


def _chosen(
    student: Student, entries: list[Entry], method: str | None, is_asked_for: bool
) -> Trial:
    """The first that works, or is named as the k-means; else a suspect; else a library's."""
    until, seen = student.spent + _SEARCH_EFFORT * student.seconds, []
    suspects, borrowed = [], []
    for entry in entries:
        trials = list(_trials(student, entry, method, until))
        if not trials:
            continue
        best = max(trials, key=lambda each: each.standing)
        is_meant = is_asked_for or _is_meant(entry, student, best)
        is_suspect = is_meant and best.runs and best.is_sure
        if best.library and (best.works or is_suspect):
            borrowed.append(best)  # It may only be there for comparison.
        elif best.works or (is_suspect and (_is_named(entry) or "repeats" in best.way.roles)):
            return best
        elif is_suspect:
            suspects.append(best)
        elif is_meant and (crash := _own_crash(entry, trials, is_asked_for)):
            suspects.append(replace(crash, runs=[]))
            if _is_named(entry):
                break
        else:
            seen.append(_what_happened(trials))
    if not (suspects or borrowed):
        raise Uncheckable(
            " ".join(["No k-means was found.", *seen[:1], _offered(student)]) + " Write a "
            "kmeans(points, k) that returns a label for each point, or name yours with --function."
        )
    return (suspects or borrowed)[0]


def refuse_other_points(student: Student) -> None:
    """A k-means of a part of its table, or of rescaled points, is no mistake; but no check fits."""
    way, answers = student.way, []
    assert way
    name = next((re.escape(each.name) for each in way.arguments if each.role == "points"), None)
    if part := name and re.search(rf"(?m)^ +\w+ = (\S+\()?{name}{_PART}", student.files.source):
        raise Uncheckable(f"It takes only a part of the table that it gets: {quoted(part[0])}")
    for points, k in cases.probes():
        for case in ((points * [1, 0.1], k), (points * [0.1, 1] + [0, 3], k)):
            with suppress(Wrong):
                answers.append((case, ask(student, way, case, None, _GUESS_EFFORT)))
    others = [
        (reading, each) for each in _SCALINGS for reading in (way, replace(way, centers=None))
    ]
    if way.centers:  # Labels alone show no shift.
        others.append((way, lambda x: x - x.mean(axis=0)))
    for reading, scaling in others:
        runs = [read_run(reading, answer, case, scaling(case[0])) for case, answer in answers]
        stable, full = _merit([run for run in runs if run])
        if stable == full > len(cases.probes()):
            raise Uncheckable("It rescales the points first. Give --function the k-means itself.")
    runs = [read_run(way, answer, case) for case, answer in answers]
    off = [run for run in runs if run and run.full and run.has_centers and not run.stable]
    rounded = sum(same_rows(run.centers, means(run.points, run.labels).round(1)) for run in off)
    if rounded > len(off) / 2 + 1:  # Not all: a mean that lies halfway is rounded either way.
        raise Uncheckable("It rounds its centres too coarsely to judge. Return them as they are.")


def _merit(runs: list[Run]) -> tuple[int, int]:
    return sum(run.full and run.stable for run in runs), sum(run.full for run in runs)


def _says_so(entry: Entry) -> bool:
    return bool(_K_MEANS.search(entry.name)) and not _SOMETHING_ELSE.search(entry.name)


def _is_named(entry: Entry) -> bool:
    """Whether its name says k-means, and nothing more."""
    return _says_so(entry) and bool(_NEUTRAL.fullmatch(entry.name))


def _ranked(student: Student) -> list[Entry]:
    """What restarts a k-means comes first, then what is named so; and callers before the called."""
    entries = list(student.entries.values())

    def rank(entry: Entry) -> tuple[Any, ...]:
        callers = sum(
            entry.name in other.reaches for other in entries if other.parameters is not None
        )
        named = _restarts(entry, student), _is_named(entry), _says_so(entry)
        is_function = entry.parameters is not None
        usual = *named, entry.loops, is_function, not _SOMETHING_ELSE.search(entry.name)
        return *(not sign for sign in usual), callers, -entry.place[1]

    return sorted(entries, key=rank)


def _restarts(entry: Entry, student: Student) -> bool:
    names = " ".join([entry.name, *(each.name for each in entry.parameters or ())])
    inner = (student.entries[name] for name in entry.reaches if name in student.entries)
    return bool(_RESTARTING.search(names)) and any(map(_says_so, inner))


def _is_meant(entry: Entry, student: Student, best: Trial) -> bool:
    """Whether it is meant as the k-means, though it does not act like one."""
    if entry.looped and not entry.has_rounds:
        return False  # A single step.
    if _says_so(entry):
        return True
    if _restarts(entry, student):
        return "repeats" in best.way.roles
    others = student.entries.values()
    if any(map(_says_so, others)) or _SOMETHING_ELSE.search(entry.name) or not entry.loops:
        return False
    if any(method.name in ("fit", "fit_predict") for method in entry.methods):
        return True
    # A start gives centres alone, which lie on points.
    gives_clusters = best.way.labels or not any(_on_points(run) for run in best.runs)
    return bool(best.merit[1] and gives_clusters and entry.has_rounds and not entry.looped)


def _on_points(run: Run) -> bool:
    return all((run.points == center).all(axis=1).any() for center in run.centers)


def _forms(student: Student) -> list[str]:
    forms, source = student.plain_forms, student.files.source
    if "pandas" in student.installed and _PANDAS.search(source):
        forms.append("frame")
    if "array" in forms and re.search(r"mat(rix)?\(", source):
        forms.append("matrix")
    for entry in student.entries.values():
        required = sum(each.required for each in entry.parameters or ())
        if entry.is_class and not _K_MEANS.search(entry.name) and required <= 2:
            forms += [entry.name, f"{entry.name}*"] if required < 2 else [f"{entry.name}*"]
    return [*forms, "numbers"]


def _trials(student: Student, entry: Entry, method: str | None, until: float) -> Iterator[Trial]:
    ways = ways_to_call(entry, student.entries, method)
    ways = ways if entry.loops or _says_so(entry) else ways[:_WAYS_WITHOUT_A_LOOP]
    likeliest = ways[:_WAYS_WITHOUT_A_LOOP]
    ways += [replace(way, spare_column=each) for each in ("class", "number") for way in likeliest]
    ways += [replace(way, width=_IRIS_WIDTH) for way in likeliest]
    timeouts, answered = 0, False
    # Once these steps give clusters, much less likely arguments for them are not tried.
    most_doubt: dict[tuple[str, ...], float] = {}
    for way in ways:
        if way.doubt > most_doubt.get(way.steps, np.inf) or (way.width and answered):
            continue
        for form in _forms(student):
            if student.spent > until or timeouts == _MOST_TIMEOUTS:
                return
            is_first = way is ways[0] and not timeouts
            trial = _try(student, way, form, is_first and _says_so(entry))
            timeouts += isinstance(trial.failure, Wrong) and trial.failure.mistake.check != "error"
            answered = answered or bool(trial.runs)
            yield trial
            if trial.is_flawless:
                return
            if trial.works or (trial.is_sure and trial.merit[1]):
                most_doubt.setdefault(way.steps, way.doubt + 1)


def _try(student: Student, way: Call, form: str, is_patient: bool) -> Trial:
    trial, answers = Trial(way, form), list[tuple[Case, Any]]()
    student.way, student.form = way, form
    found: Counter[Reading] = Counter()
    for index, case in enumerate(cases.probes()):
        try:
            answer = ask(student, way, case, None, 1 if is_patient else _GUESS_EFFORT, not index)
        except (Wrong, Uncheckable) as failure:
            trial.failure = trial.failure or failure
            # An empty cluster may be bad luck; anything else will happen again.
            is_error = isinstance(failure, Wrong) and failure.mistake.check == "error"
            is_luck = answers or (
                index < _TRIES and re.search("Zero|Index|Value|Key", str(failure))
            )
            if is_error and is_luck:
                continue
            break
        trial.returned, trial.library = answer.get("result"), student.library
        if form == "numbers":  # Tried only to tell this from a mistake.
            trial.failure = Uncheckable("It takes single numbers, and not points.")
            break
        answers.append((case, answer))
        found.update(readings(answer, case, way.width or case[0].shape[1]))
        if not found:
            break
    common = found.most_common(_MOST_READINGS)
    steady = [reading for reading, times in common if times > len(answers) * 2 / 3]
    trial.way = _with_best_readings(way, steady, answers)
    if trial.way.centers or not way.spare_column:
        runs = (read_run(trial.way, answer, case) for case, answer in answers)
        trial.runs = [run for run in runs if run]
    if way.spare_column == "class" and not any(run.centers[:, -1].any() for run in trial.runs):
        trial.runs = []  # It took the class, which is always 0, for a coordinate.
    if trial.way.labels and not trial.runs and not way.spare_column:  # Its labels are NaN.
        points = answers[0][0][0]
        trial.runs = [Run(points, np.zeros(len(points), int), points[:0], "", False, False)]
    return trial


def _with_best_readings(way: Call, found: list[Reading], answers: list[tuple[Case, Any]]) -> Call:
    def alone(reading: Reading) -> Call:
        is_centers = reading.kind.startswith("centres")
        return replace(way, centers=reading) if is_centers else replace(way, labels=reading)

    merits = {}
    for reading in found:
        runs = (read_run(alone(reading), answer, case) for case, answer in answers)
        merits[reading] = _merit([run for run in runs if run])

    def rank(reading: Reading) -> tuple[Any, ...]:
        names = " ".join(map(str, reading.path))
        is_current = not _OUTDATED.search(names)
        signs = reading.is_returned, "best" in names, is_current, -len(reading.path)
        return merits[reading][0] > len(answers) / 2, is_current, merits[reading], *signs

    # A part that is never right may be anything, such as the start, unless it is plainly returned.
    right = [reading for reading in found if merits[reading][0] > len(answers) / 2]
    full = [reading for reading in found if merits[reading][1] and reading.path[0] != "centers"]
    returned = [reading for reading in found if reading.is_returned and len(reading.path) <= 2]
    if right:
        meant = [*right, *(reading for reading in returned if reading in full)]
    else:
        meant = full or [reading for reading in returned if reading.kind != "centres by column"]
    # The first point of each group is k points too, but no centres.
    groups = {reading.path for reading in meant if reading.kind == "groups"}
    inside = [r for r in meant if any(r.path[:end] in groups for end in range(len(r.path)))]
    meant = [reading for reading in meant if reading in right or reading not in inside]
    meant.sort(key=rank, reverse=True)
    centers = [reading for reading in meant if reading.kind.startswith("centres")]
    labels = [reading for reading in meant if reading not in centers]
    return replace(way, labels=next(iter(labels), None), centers=next(iter(centers), None))


def _takes_more_coordinates(student: Student, way: Call) -> bool:
    for case in cases.probes(_IRIS_WIDTH):
        try:
            found = read_run(way, ask(student, way, case, None, 1), case)
        except (Wrong, Uncheckable) as failure:
            if isinstance(failure, Wrong) and failure.mistake.check != "error":
                raise
            continue
        if found and (found.has_centers or not way.centers):
            return True
    return False


def _own_crash(entry: Entry, trials: list[Trial], is_chosen: bool) -> Trial | None:
    """The trial that shows a failure which no other form of the points would mend."""
    first = [each for each in trials if each.way.arguments == trials[0].way.arguments]
    is_sure = trials[0].is_sure and "none" not in trials[0].way.roles
    if not is_sure or not all(isinstance(each.failure, Wrong) for each in first):
        return None
    failures = {
        each.form: each.failure for each in reversed(first) if isinstance(each.failure, Wrong)
    }
    furthest = max(first, key=lambda each: failures[each.form].lines_run)
    failure = failures[furthest.form]
    if failure.mistake.check != "error" or _PLAIN_ERRORS.match(str(failure)):
        return furthest
    usual = [failures[form] for form in ("list", "array", "tuple") if form in failures]
    # A large number in the line may be the size of its author's data.
    has_size = failure.mistake.place and re.search(r"\b\d\d+\b", failure.mistake.place.text)
    if entry.methods or has_size or re.match("It raised (Key|Attribute)", str(failure)):
        return None
    is_same = len({(str(each), each.mistake.place) for each in usual}) == 1
    # The documented signature takes lists or an array. If one got well in, it was the right one.
    is_promised = is_chosen or entry.name == "kmeans"
    got_in = failure in usual and failure.lines_run > min(each.lines_run for each in usual) + 1
    return furthest if (is_same and failure in usual) or (is_promised and got_in) else None


def _what_happened(trials: list[Trial]) -> str:
    def progress(trial: Trial) -> float:
        if isinstance(trial.failure, Wrong):
            return trial.failure.lines_run + (trial.form == "array") / 2
        return np.inf

    trial = max((each for each in trials if each.way.doubt == trials[0].way.doubt), key=progress)
    outcome = f"It returned {quoted(trial.returned)}."
    if isinstance(trial.failure, Wrong):
        outcome = f"{trial.failure} ({trial.failure.mistake.place})."
    elif trial.failure:
        outcome = str(trial.failure)
    return f"Tried {trial.way.text()}: {outcome}"


def _offered(student: Student) -> str:
    names = [quoted(each.name) for each in student.entries.values() if each.parameters is not None]
    return f"The file defines {listing(names) if names else 'no function'}."
