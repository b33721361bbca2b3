"""What the course's next task needs: to cluster iris, and to read a true report on it."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from engine.checker import cases
from engine.checker.finding import Mistake, Sketch, Uncheckable, Wrong, quoted, written
from engine.checker.reference import means, nearest, sum_of_squares
from engine.checker.runs import fitting, run
from engine.checker.student import Student

_ORDERS = 20
# Even starts anywhere in iris's box keep three clusters more than half of the time.
_IRIS_ORDERS, _IRIS_RUNS = 60, 2
# Iris has ten times the points of the other cases.
_IRIS_EFFORT = 3
# A further round that lowers the sum of squares by this share shows more than a tolerance.
_UNFINISHED = 0.05


def check_own_work(student: Student) -> None:
    """A library's k-means may serve as a start or for comparison, but not as the answer."""
    found = run(student, cases.probes()[1])
    library = student.library
    if not library:
        return
    wrong = student.wrong(
        "own_work",
        f"Its answer comes from the k-means of {library}.",
        "The task is to write the rounds yourself: assign the points, move the centres, repeat.",
        found.got,
        "clusters that the program finds itself",
        found.sketch,
    )
    student.ask("mislead", on=True)
    try:
        runs = [run(student, case) for case in cases.probes()]
    except (Wrong, Uncheckable):
        runs = []
    student.ask("mislead", on=False)
    if sum(each.stable for each in runs) <= len(runs) / 2:
        raise wrong


def check_final_clusters(student: Student) -> bool:
    judged = False
    for case in student.trials(cases.reordered(cases.SIX, _ORDERS)):
        found = run(student, case)
        left = [repr(label) for label in found.answer["left"]]
        pairs = set(zip(left, found.labels.tolist(), strict=True))
        judged = judged or (found.full and found.stable)
        if found.full and found.stable and not len(pairs) == len(set(left)) == case[1]:
            yours = np.unique(left, return_inverse=True)[1]
            raise student.wrong(
                "final_clusters",
                "The points are not left in the clusters of the centres returned, so the course's "
                "report would be wrong.",
                "Which repeat set each point's cluster last? Assign them again before returning.",
                f"{found.got}, points in clusters {quoted(found.answer['left'])}",
                f"points in clusters {written(found.labels)}",
                Sketch("yours", found.points, yours, found.centers),
                replace(found.sketch, title="expected"),
            )
    return judged


def check_histories(student: Student) -> None:
    found = run(student, cases.SLOW)
    for history, name in zip(found.answer["result"][1:], ("points", "centres"), strict=True):
        if _is_empty(history):
            raise student.wrong(
                "histories",
                f"The history of {name} is empty, so the course's animations would show nothing.",
                "Add a copy to each history in every round, and keep those of the best repeat.",
                quoted(history),
                "an entry for each round",
                found.sketch,
            )


def _is_empty(value: Any) -> bool:
    return value is None or (isinstance(value, list) and all(map(_is_empty, value)))


def check_empty_cluster(student: Student) -> bool:
    """An endless loop is a mistake. An exception is a note: it is seen, and a new run cures it."""
    emptying = list(fitting(student, cases.emptying(_ORDERS)))
    for case in student.trials(emptying):
        try:
            with suppress(Uncheckable):
                run(student, case)
        except Wrong as wrong:
            mistake = wrong.mistake
            if mistake.check in ("time", "memory"):
                problem = "It never ends on these flowers of iris, where a cluster can empty."
                hint = (
                    "The mean of no points is NaN, which equals nothing, not even itself. "
                    "Give such a cluster its old centre, or a new point."
                )
                raise Wrong(
                    replace(mistake, check="empty_cluster", problem=problem, hint=hint)
                ) from None
            student.note(
                f"When a cluster empties, as it now and then does on iris, it fails. "
                f"{mistake.problem} ({mistake.place})"
            )
            return False
    return bool(emptying)


def check_iris(student: Student) -> None:
    points, good, wrong = cases.iris(), 0, None
    if student.way and student.way.width == 2:
        problem = "It works for points with two coordinates only, and iris has four."
        hint = "Where does it take x and y by name or by number? Go over all coordinates there."
        raise Wrong(Mistake("iris", problem, hint, place=student.place(student.function)))
    for case in student.trials(cases.reordered((points, 3), _IRIS_ORDERS)):
        try:
            found = run(student, case, effort=_IRIS_EFFORT)
        except Wrong as failure:
            wrong = failure
            if failure.mistake.check != "error":
                raise
            continue  # A cluster may have emptied, which has its own check.
        further = nearest(found.points, means(found.points, found.labels))
        got, lower = (sum_of_squares(found.points, each) for each in (found.labels, further))
        good += found.full and lower > got * (1 - _UNFINISHED)
        if good == _IRIS_RUNS:
            return
        wrong = student.wrong(
            "iris",
            "On iris, it does not end in three stable clusters.",
            "Do the starts lie among the points, and does it allow for any number of points?",
            f"sizes {written(np.bincount(found.labels))}, sum of squares {written(got)}",
            "at best, sizes [50, 62, 38], sum of squares 78.8514",
            found.sketch,
        )
    if wrong and not good:
        raise wrong
