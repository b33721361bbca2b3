"""Whole runs must end in k clusters that one more step would leave as they are."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from engine.checker import cases
from engine.checker.cases import Case
from engine.checker.finding import Mistake, Place, Sketch, Uncheckable, Wrong, written
from engine.checker.reference import means, nearest, same_rows
from engine.checker.runs import Run, fitting, run
from engine.checker.student import Student
from engine.data.arrays import Floats
from engine.wording import count

# Even starts drawn with replacement differ nine times in ten on the larger of these.
_SIZES = (*range(6, 40, 3), *range(40, 400, 12))
_FEW_ORDERS, _MANY_ORDERS = 5, 24
# A cap under 20, as in range(5), range(1, 6), rounds = 5 or n < 5; and a tolerance.
_CAP = re.compile(rb"(?:range\((?:\d, *)?|[=<>] *)([1-9]|1\d)(?![\w.])")
_TOLERANCE = re.compile(rb"(?<![\w.])(\d*\.\d+(?:e-\d+)?|\de-\d+)")
_MOST_NUMBERS_TRIED = 8
# What stands before a number in its line says what it counts. The likeliest signs come first.
_SIGNS = (
    rb"(?i)(iter|round|epoch|step|loop|max|tol|eps|thresh)[^,]*$",
    rb"range|[<>]|^ *def |^ *[\w.]+ *= *$",
)
_ABOUT_REPEATS = re.compile(rb"(?i)(repeat|start|n_init|trial|runs)[^,]*$")
# On points this much further apart, no centre moves by less than a usual tolerance.
_MAGNIFIED = 100


def check_result(student: Student) -> None:
    run(student, cases.one_to_spare(2))


def check_clusters(student: Student) -> None:
    for k in (2, 3, 4):
        first = run(student, cases.one_to_spare(k))
        wrong = student.wrong(
            "clusters",
            f"It gives fewer than {k} clusters, here and on {len(_SIZES)} larger inputs.",
            "Do you start from k different points, and can each of them win points of its own?",
            first.got,
            f"{k} clusters, each with points",
            first.sketch,
        )
        larger = (run(student, (cases.scatter(size), k)) for size in _SIZES)
        if not any(each.full for each in chain([first], larger)):
            # Its starts may be drawn for its author's data, far from these points.
            moved = (
                run(student, (cases.scatter(40) * size + size * 5, k)) for size in (0.1, 10, 100)
            )
            if any(each.full for each in moved):
                raise Uncheckable(
                    "It finds k clusters only where the points lie in a certain range."
                )
            raise wrong


def check_stable(student: Student) -> None:
    failed = _first_unstable(student)
    if not failed:
        return
    (case, mistake), asked = failed, student.asked
    rival = _rival(student) if student.way else None
    if not rival:
        if cap := _curing_number(student, case, _CAP, b"50"):
            place, number = cap
            rounds = number - ("range(1," in place.text)
            problem = f"Its cap of {count(int(rounds), 'round')} is too low: it stops early."
            hint = "With a higher cap it finishes. Allow 100, or stop when nothing changes."
            raise Wrong(replace(mistake, problem=problem, hint=hint, place=place))
        if _has_small_tolerance(student, case):
            student.note("It stops while the centres still move a little. Lower its tolerance.")
            return
        if asked:
            raise Uncheckable("It asks for a number, and with the answer 10 it stops early.")
    mistake = _shrunk(student, case, mistake)
    if rival:
        mistake = replace(mistake, check=rival.check, hint=rival.hint)
    elif student.way:
        mistake = replace(
            mistake, hint=f"{mistake.hint} If not that, test your distance and means."
        )
    raise Wrong(mistake)


def _first_unstable(student: Student, scale: float = 1) -> tuple[Case, Mistake] | None:
    for series in (
        cases.traps(_FEW_ORDERS),
        cases.scatters(),
        cases.reordered(cases.one_to_spare(4), _FEW_ORDERS),
        cases.reordered(cases.SIX, _FEW_ORDERS),
        cases.reordered(cases.SLOW, _MANY_ORDERS),
    ):
        for points, k in student.trials(fitting(student, series)):
            if mistake := _unstable(student, (points * scale, k)):
                return (points, k), mistake
    return None


def _has_small_tolerance(student: Student, case: Case) -> bool:
    """Small, as most runs do finish; a tolerance, as a lower one or larger moves cure the rest."""
    runs = [run(student, each, 1) for each in cases.probes()]
    if sum(each.full and not each.stable for each in runs) >= len(runs) / 2:
        return False
    is_cured = _curing_number(student, case, _TOLERANCE, b"1e-12")
    return bool(is_cured) or not _first_unstable(student, _MAGNIFIED)


def _curing_number(
    student: Student, case: Case, pattern: re.Pattern[bytes], value: bytes
) -> tuple[Place, float] | None:
    """A number in the source, found by `pattern`, whose change to `value` cures `case`."""
    files = student.files
    source = files.contents[files.main]
    before = {
        match: source[: match.start(1)].rpartition(b"\n")[2] for match in pattern.finditer(source)
    }
    numbers = [match for match, text in before.items() if not _ABOUT_REPEATS.search(text)]
    numbers.sort(key=lambda match: [not re.search(sign, before[match]) for sign in _SIGNS])
    trials = [*cases.reordered(case, _MANY_ORDERS), *cases.reordered(cases.SLOW, _FEW_ORDERS)]
    for match in numbers[:_MOST_NUMBERS_TRIED]:
        head, tail = source[: match.start(1)], source[match.end(1) :]
        with suppress(Wrong, Uncheckable), student.rewritten(head + value + tail):
            if _all_stable(student, trials):
                break
    else:
        return None
    return files.place(files.main, len((head + value).splitlines())), float(match[1])


def _all_stable(student: Student, trials: Iterable[Case]) -> bool:
    full = 0
    for case in student.trials(trials):
        found = run(student, case, 1, effort=0.1)
        if found.full and not found.stable:
            return False
        full += found.full
    return full >= _FEWEST_TO_TELL


def _unstable(student: Student, case: Case) -> Mistake | None:
    found = run(student, case, 1)
    if found.stable or not found.full:
        return None
    points, hint = found.points, "When does your loop stop? It takes more rounds on some data."
    own = means(points, found.labels)
    if not found.settled:
        labels, centers = nearest(points, own), own
        stray = int(np.flatnonzero(labels != found.labels)[0])
        problem = f"The point {written(points[stray])} is nearer to another cluster's mean."
        expected = f"each point with its nearest mean, of {written(centers)}"
    else:
        labels, centers = found.labels, own
        problem = "The centres are not the means of the points nearest to them."
        expected = f"centres that stay put; these would move on to {written(centers)}"
        hint += " And are the centres that you return those of the last round?"
        if all((points == center).all(axis=1).any() for center in found.centers):
            hint = (
                "Your centres are still on the points where they began. Does the loop stop too "
                "soon, or are the new means not the ones that are used and returned?"
            )
    further = Sketch("one step further", points, labels, centers)
    return student.wrong(
        "stable", problem, hint, found.got, expected, found.sketch, further
    ).mistake


def _shrunk(student: Student, case: Case, mistake: Mistake) -> Mistake:
    """The same mistake on fewer points: drop each point that it can be shown without."""
    points, k = case
    with suppress(Wrong, Uncheckable):
        for index in student.trials(reversed(range(len(points)))):
            fewer = np.delete(points, index, axis=0)
            if len(fewer) > k:
                orders = cases.reordered((fewer, k), _FEW_ORDERS)
                again = next(filter(None, (_unstable(student, each) for each in orders)), None)
                if again:
                    points, mistake = fewer, again
    return mistake


@dataclass(frozen=True)
class _Rival:
    """A rule that is easily written in place of k-means' own."""

    check: str
    hint: str
    distance: Callable[[Floats], Floats] = np.square
    """Each coordinate's part of the distance, from the differences."""
    center: Callable[[Floats, int], Floats] = lambda own, _: own.mean(axis=0)
    """From a cluster's points, and the number of all points."""

    def explains(self, found: Run) -> bool:
        points, labels = found.points, found.labels
        centers = np.array(
            [self.center(points[labels == j], len(points)) for j in np.unique(labels)]
        )
        distances = self.distance(points[:, None] - centers).sum(axis=2)
        if found.has_centers and not same_rows(found.centers, centers):
            return False
        return bool(np.allclose(distances[range(len(points)), labels], distances.min(axis=1)))


_LEFT_OUT = "Your answers fit a distance that leaves a dimension out. Does every coordinate count?"
_WHOLE = "Your answers fit centres without fractions. Is a division for whole numbers only?"
_MEDIANS = "Your answers fit medians, not means."
_ALL_POINTS = "Your answers fit sums divided by the number of all points. What do you divide by?"
_ALL_AXES = "Your answers fit centres with one mean for all coordinates. Each needs its own."
_RIVALS = (
    _Rival("distance", _LEFT_OUT, lambda gaps: gaps[..., :2] ** 2),
    _Rival("distance", _LEFT_OUT, lambda gaps: gaps[..., :-1] ** 2),
    _Rival("distance", _LEFT_OUT, lambda gaps: gaps[..., 1:] ** 2),
    _Rival("distance", _LEFT_OUT, lambda gaps: gaps[..., :1] ** 2),
    _Rival("distance", _LEFT_OUT, lambda gaps: gaps[..., -1:] ** 2),
    _Rival("distance", "Your answers fit a distance along the axes, not in a straight line.", abs),
    _Rival("means", _WHOLE, center=lambda own, _: np.floor(own.mean(axis=0))),
    _Rival("means", _WHOLE, center=lambda own, _: np.trunc(own.mean(axis=0))),
    _Rival("means", _MEDIANS, center=lambda own, _: np.median(own, axis=0)),
    _Rival("means", _ALL_POINTS, center=lambda own, size: own.sum(axis=0) / size),
    _Rival("means", _ALL_AXES, center=lambda own, _: np.full(own.shape[1], own.mean())),
)
# A wrong rule may go round in circles, so a few of its runs do not fit even itself.
_MOST_UNEXPLAINED = 0.2
_FEWEST_TO_TELL = 3


def _rival(student: Student) -> _Rival | None:
    """Labels do not show which step went wrong, but many runs may all fit one wrong rule."""
    runs: list[Run] = []
    with suppress(Wrong, Uncheckable):
        series = chain(cases.traps(_FEW_ORDERS), cases.scatters())
        for case in student.trials(fitting(student, series)):
            runs.append(run(student, case))
    runs = [each for each in runs if each.full]
    misfits = {rival: sum(not rival.explains(each) for each in runs) for rival in _RIVALS}
    rival = min(misfits, key=misfits.__getitem__)
    unstable = sum(not each.stable for each in runs)
    fits = unstable >= _FEWEST_TO_TELL and misfits[rival] <= _MOST_UNEXPLAINED * unstable
    return rival if fits else None
