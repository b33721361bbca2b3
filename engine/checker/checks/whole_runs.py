"""Checks of a whole k-means: its own work, the best of its repeats, empty clusters, and iris."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.checker import cases
from engine.checker.cases import Case
from engine.checker.discover.program import Program
from engine.checker.discover.runs import Clustering, converged_share, run, runs
from engine.checker.finding import Diagram, Uncheckable, Wrong, written
from engine.checker.reference import TOLERANCE, best_labels, means, nearest, sum_of_squares
from engine.data.arrays import Floats

_EMPTYING_ORDERS = 20
# Even starts anywhere in iris's box keep three clusters more than half of the time.
_IRIS_ORDERS = 60
# The check of iris is passed with 5 finished runs, unless 3 unfinished ones come first.
_FINISHED_RUNS, _UNFINISHED_RUNS = 5, 3
# Iris has ten times the points of the other cases.
_IRIS_EFFORT = 3
# If one more iteration lowers the sum of squares by this share, no tolerance explains the stop.
_UNFINISHED = 0.05
_ORDERS = 60
# At even odds, this many misses in 60 orders happen 3 times in 10^14.
_ALWAYS = 57
# A miss with few repeats is tried again with many. If one start in five finds the best, all of
# those miss it 4 times in 10^20.
_FEW_REPEATS, _MANY_REPEATS = 20, 200
# One start finds the best split of a rectangle two times in three; the worst of ten starts does so
# one time in 58. At even odds, fewer than 15 in 150 happens less than once in 10^25.
_RECTANGLES, _ENOUGH_BEST = 150, 15
_MOST_RECTANGLES = 600
# One repeat converges on the rectangle in two or three calls of find_clusters.
_CALLS_OF_SEVERAL_REPEATS = 10
_KEEPING = (
    "Do all repeats run, each from new random points? Is the lowest sum the one kept and "
    "remembered? Can a later repeat change the centres that you kept?"
)


def check_own_work(program: Program) -> None:
    """A library's k-means may serve as a start or for comparison, but not as the answer."""
    found = run(program, cases.small_cases()[1])
    if not program.library:
        return
    wrong = program.wrong(
        f"Its answer comes from the k-means of {program.library}.",
        "The task is to write the loop yourself: assign the points, move the centres, repeat.",
        found.got,
        "clusters that the program finds itself",
        found.diagram,
    )
    program.ask("mislead", on=True)
    is_own = converged_share(program) > 0.5
    program.ask("mislead", on=False)
    if not is_own:
        raise wrong


def check_empty_cluster(program: Program) -> bool:
    """An endless loop is a mistake. An exception is only a note: running again avoids it."""
    if program.call and program.call.width == 2:
        return False
    emptying = [(cases.iris()[rows], 3) for rows in cases.EMPTYING]
    for case in program.trials(cases.reordered(_EMPTYING_ORDERS, *emptying)):
        try:
            with suppress(Uncheckable):
                run(program, case)
        except Wrong as wrong:
            mistake = wrong.mistake
            if mistake.check in ("time", "memory"):
                problem = "It never ends on these flowers of iris, where a cluster can empty."
                hint = (
                    "The mean of no points is NaN, which equals nothing, not even itself. "
                    "Give such a cluster its old centre, or a new point."
                )
                mistake = replace(mistake, check=program.check, problem=problem, hint=hint)
                raise Wrong(mistake) from None
            program.notes.append(
                f"When a cluster empties, as it sometimes does on iris, it fails. "
                f"{mistake.problem} ({mistake.place})"
            )
            return False
    return True


def check_iris(program: Program) -> bool:
    finished, unfinished, wrong = 0, 0, None
    if program.call and program.call.width == 2:
        program.notes.append(
            "It takes points with two coordinates only, so it cannot cluster iris."
        )
        return False
    for case in program.trials(cases.reordered(_IRIS_ORDERS, (cases.iris(), 3))):
        try:
            found = run(program, case, effort=_IRIS_EFFORT)
        except Wrong as failure:
            wrong = failure
            if not failure.is_exception:
                raise
            continue  # A cluster may have emptied, which has its own check.
        got = sum_of_squares(found.points, found.labels)
        lower = sum_of_squares(found.points, nearest(found.points, found.means))
        if found.full and lower > got * (1 - _UNFINISHED) and not found.centers_are_points:
            if (finished := finished + 1) == _FINISHED_RUNS:
                return True
            continue
        wrong = program.wrong(
            "On iris, it does not end in three stable clusters.",
            "Does each point join its nearest centre, and does it go on until nothing changes? "
            "Do the starts lie among the points?",
            f"sizes {written(np.bincount(found.labels))}, sum of squares {written(got)}",
            "at best, sizes [50, 62, 38], sum of squares 78.8514",
            found.diagram,
        )
        if (unfinished := unfinished + found.full) == _UNFINISHED_RUNS:
            raise wrong
    if wrong and not finished:
        raise wrong
    return finished > unfinished


def check_repeats(program: Program) -> bool:
    """Whether it could be shown that the best is kept. A plain kmeans need not repeat at all."""
    if program.call and "centers" in program.call.roles:
        return False
    if program.call and "repeats" not in program.call.roles:
        _refuse_keeping_the_worst(program)
        return False
    _refuse_fixed_repeats(program)
    for case in (cases.RECTANGLE, cases.SIX):
        if _miss(program, case, _FEW_REPEATS) and (wrong := _miss(program, case, _MANY_REPEATS)):
            raise wrong
    return True


def _refuse_fixed_repeats(program: Program) -> None:
    """Ten fixed repeats nearly always find the best, so count the calls of find_clusters."""
    one = run(program, cases.RECTANGLE, 1).answer.get("assignments", 0)
    if one < _CALLS_OF_SEVERAL_REPEATS:
        return
    many = run(program, cases.RECTANGLE, _MANY_REPEATS)
    if (calls := int(many.answer["assignments"])) < _MANY_REPEATS:
        raise program.wrong(
            "It makes about as many repeats whatever number is asked for.",
            "What decides how often it starts again?",
            f"{calls} calls of find_clusters, and {int(one)} with one repeat",
            f"at least {_MANY_REPEATS} calls",
            many.diagram,
        )


def _miss(program: Program, case: Case, repeats: int) -> Wrong | None:
    problem = f"After {repeats} repeats, it returns a clustering that is not the best."
    best, emptied = means(case[0], best_labels(*case)), list[Wrong]()
    for found in runs(program, cases.reordered(_ORDERS, case), repeats=repeats):
        if wrong := _not_best(program, found, best, problem, _KEEPING):
            if found.full:
                return wrong
            emptied.append(wrong)
    # The NaN sum of an empty cluster can upset the comparison sometimes, but not always.
    return emptied[0] if len(emptied) >= _ALWAYS else None


def _refuse_keeping_the_worst(program: Program) -> None:
    misses: list[Wrong] = []
    hits = 0
    problem = "It nearly always returns the worse of two local optima; one start does better."
    hint = "If you repeat, which result do you keep? If not, how do you choose the start?"
    for found in runs(program, cases.rectangles(_MOST_RECTANGLES)):
        best = means(found.points, best_labels(found.points, 2))
        if not (wrong := _not_best(program, found, best, problem, hint)):
            hits += 1
        elif found.full and found.converged:
            misses.append(wrong)
        if hits == _ENOUGH_BEST:
            break
        if hits + len(misses) == _RECTANGLES:
            raise misses[0]
    if misses:
        program.notes.append(
            "Some runs ended in a local optimum that is not the best. One start can do that; "
            "the textbook makes ten and keeps the best."
        )


def _not_best(
    program: Program, found: Clustering, centers: Floats, problem: str, hint: str
) -> Wrong | None:
    """The mistake, if `found` is worse than the clustering around the best `centers`."""
    best = nearest(found.points, centers)
    got, lowest = (sum_of_squares(found.points, each) for each in (found.labels, best))
    if got <= lowest + TOLERANCE:
        return None
    expected = f"labels {written(best)}" if program.call else f"centres {written(centers)}"
    return program.wrong(
        problem,
        hint,
        f"{found.got}, sum of squares {written(got)}",
        f"{expected}, sum of squares {written(lowest)}",
        found.diagram,
        Diagram("the best", found.points, best, centers),
    )
