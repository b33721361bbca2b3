"""Whole runs must end in k clusters that one more step would leave as they are."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from engine.checker import cases
from engine.checker.cases import Case
from engine.checker.finding import Mistake, Sketch, Wrong, written
from engine.checker.reference import means, nearest
from engine.checker.runs import Run, run
from engine.checker.student import PLAIN, Student
from engine.data.arrays import Floats

# Even starts drawn with replacement differ nine times in ten on the larger of these.
_SIZES = (*range(6, 40, 3), *range(40, 400, 12))
_FEW_ORDERS, _MANY_ORDERS = 5, 24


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
            raise wrong


def check_stable(student: Student) -> None:
    for series in (
        cases.traps(_FEW_ORDERS),
        cases.scatters(),
        cases.reordered(cases.one_to_spare(4), _FEW_ORDERS),
        cases.reordered(cases.SIX, _FEW_ORDERS),
        cases.reordered(cases.SLOW, _MANY_ORDERS),
    ):
        for case in student.trials(series):
            mistake = _unstable(student, case)
            if mistake:
                mistake = _shrunk(student, case, mistake)
                raise Wrong(_diagnosed(student, mistake) if student.function == PLAIN else mistake)


def _unstable(student: Student, case: Case) -> Mistake | None:
    is_plain = student.function == PLAIN
    found = run(student, case, None if is_plain else 1)
    if found.stable or not found.full:
        return None
    points, hint = found.points, "When does your loop stop? It takes more rounds on some data."
    if is_plain:
        labels, centers = nearest(points, found.centers), found.centers
        stray = int(np.flatnonzero(labels != found.labels)[0])
        problem = f"The point {written(points[stray])} is nearer to another cluster's mean."
        expected = f"each point with its nearest mean, of {written(centers)}"
    else:
        labels, centers = found.labels, means(points, found.labels)
        problem = "The centres are not the means of the points nearest to them."
        expected = f"centres that stay put; these would move on to {written(centers)}"
        hint += " And are the centres that you return those of the last round?"
        if all((points == center).all(axis=1).any() for center in found.centers):
            hint = (
                "Your centres are still on the points where they began. Does the loop stop too "
                "soon, or are the new means not the ones that are used and returned?"
            )
    further = Sketch("one step further", points, labels, centers)
    problem += " The run has not finished."
    return student.wrong(
        "stable", problem, hint, found.got, expected, found.sketch, further
    ).mistake


def _shrunk(student: Student, case: Case, mistake: Mistake) -> Mistake:
    """The same mistake on fewer points: drop each point that it can be shown without."""
    points, k = case
    with suppress(Wrong):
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


def _diagnosed(student: Student, mistake: Mistake) -> Mistake:
    """Labels do not show which step went wrong, but many runs may all fit one wrong rule."""
    runs: list[Run] = []
    with suppress(Wrong):
        for case in student.trials(chain(cases.traps(_FEW_ORDERS), cases.scatters())):
            runs.append(run(student, case))
    runs = [each for each in runs if each.full]
    misfits = {rival: sum(not rival.explains(each) for each in runs) for rival in _RIVALS}
    rival = min(misfits, key=misfits.__getitem__)
    unstable = sum(not each.stable for each in runs)
    if unstable < _FEWEST_TO_TELL or misfits[rival] > _MOST_UNEXPLAINED * unstable:
        return replace(
            mistake, hint=f"{mistake.hint} If it is not that, test your distance and means."
        )
    problem = mistake.problem.removesuffix(" The run has not finished.")
    return replace(mistake, check=rival.check, problem=problem, hint=rival.hint)
