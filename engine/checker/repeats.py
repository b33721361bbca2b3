"""Of many repeats, the best must be kept. Only here could luck make a right program look wrong."""

from engine.checker import cases
from engine.checker.cases import Case
from engine.checker.finding import Sketch, Wrong, written
from engine.checker.reference import TOLERANCE, best_labels, means, sum_of_squares
from engine.checker.runs import Run, run
from engine.checker.student import Student

_ORDERS = 60
# Of those orders. By luck, at even odds, so many come up 3 times in 10^14.
_ALWAYS = 57
# A miss with few repeats only raises suspicion. To accuse takes a miss with many: if one start in
# five finds the best, all of them miss it 4 times in 10^20.
_FEW_REPEATS, _MANY_REPEATS = 20, 200
# One start finds the best split of a rectangle two times in three; the worst of ten starts does so
# one time in 58. At even odds, fewer than 15 in 150 happens less than once in 10^25.
_RECTANGLES, _ENOUGH_BEST = 150, 15
_MOST_RECTANGLES = 600
# One repeat settles the rectangle in two or three calls of find_clusters.
_CALLS_OF_SEVERAL_REPEATS = 10
_KEEPING = (
    "Do all repeats run, each from new random points? Is the lowest sum the one kept and "
    "remembered? Can a later repeat change the very centres that you kept?"
)


def check_repeats(student: Student) -> bool:
    """Whether it could be shown that the best is kept. A plain kmeans need not repeat at all."""
    if student.way and student.way.takes_start:
        return False
    if student.way and "repeats" not in student.way.roles:
        _refuse_keeping_the_worst(student)
        return False
    _refuse_fixed_repeats(student)
    for case in (cases.RECTANGLE, cases.SIX):
        if _miss(student, case, _FEW_REPEATS):
            wrong = _miss(student, case, _MANY_REPEATS)
            if wrong:
                raise wrong
    return True


def _refuse_fixed_repeats(student: Student) -> None:
    """Ten repeats miss the best too seldom to be caught missing it, but their work shows."""
    one = run(student, cases.RECTANGLE, 1).answer.get("assignments", 0)
    if one < _CALLS_OF_SEVERAL_REPEATS:
        return
    many = run(student, cases.RECTANGLE, _MANY_REPEATS)
    if (calls := int(many.answer["assignments"])) < _MANY_REPEATS:
        raise student.wrong(
            "repeats",
            "It makes about as many repeats whatever number is asked for.",
            "What decides how often it starts anew?",
            f"{calls} calls of find_clusters, and {int(one)} with one repeat",
            f"at least {_MANY_REPEATS} calls",
            many.sketch,
        )


def _miss(student: Student, case: Case, repeats: int) -> Wrong | None:
    lowest = sum_of_squares(case[0], best_labels(*case))
    emptied: list[Wrong] = []
    for order in student.trials(cases.reordered(case, _ORDERS)):
        found = run(student, order, repeats)
        if sum_of_squares(found.points, found.labels) > lowest + TOLERANCE:
            problem = f"After {repeats} repeats, it returns a clustering that is not the best."
            wrong = _not_best(student, found, case[1], problem, _KEEPING)
            if found.full:
                return wrong
            emptied.append(wrong)
    # A NaN sum from an empty cluster can upset the comparison now and then, but not always.
    return emptied[0] if len(emptied) >= _ALWAYS else None


def _refuse_keeping_the_worst(student: Student) -> None:
    misses: list[Wrong] = []
    hits = 0
    problem = "It nearly always returns the worse of two stable clusterings; one start does better."
    hint = "If you repeat, which result do you keep? If not, how do you choose the start?"
    for case in student.trials(cases.rectangles(_MOST_RECTANGLES)):
        found = run(student, case)
        lowest = sum_of_squares(found.points, best_labels(found.points, 2))
        if sum_of_squares(found.points, found.labels) <= lowest + TOLERANCE:
            hits += 1
        elif found.full:
            misses.append(_not_best(student, found, 2, problem, hint))
        if hits == _ENOUGH_BEST:
            break
        if hits + len(misses) == _RECTANGLES:
            raise misses[0]
    if misses:
        student.note(
            "Some runs ended in a stable clustering that is not the best. One start can do that; "
            "the textbook makes ten and keeps the best."
        )


def _not_best(student: Student, found: Run, k: int, problem: str, hint: str) -> Wrong:
    points = found.points
    best = best_labels(points, k)
    centers = means(points, best)
    expected = f"labels {written(best)}" if student.way else f"centres {written(centers)}"
    return student.wrong(
        "repeats",
        problem,
        hint,
        f"{found.got}, sum of squares {written(sum_of_squares(points, found.labels))}",
        f"{expected}, sum of squares {written(sum_of_squares(points, best))}",
        found.sketch,
        Sketch("the best", points, best, centers),
    )
