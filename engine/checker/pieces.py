"""The template's small functions, each on its own. Inputs go from small to large, without ties."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.checker.finding import Sketch, quoted, written
from engine.checker.reference import close, means, nearest, numbers, same_rows, squared_distances
from engine.checker.student import Student
from engine.data.arrays import Floats, Ints

_PAIRS = (
    [[0, 0], [3, 4]],
    [[4, 1], [1, 5]],
    [[-1.5, 2], [1, -1]],
    [[1, 2, 3], [2, 4, 7]],
    [[1, 0, 2, 5, -3], [2, 3, 0, 1, 2.5]],
    [[2, 3], [2, 3]],
)
# Points, and centres.
_ASSIGNMENTS = (
    ([[1, 1]], [[0, 0], [5, 5]]),
    ([[4, 3.5]], [[0, 0], [5, 5]]),
    ([[1, 2], [7, 4.5]], [[0, 0], [5, 5]]),
    ([[2, 1]], [[9, 9], [0, 0], [5, 5]]),
    ([[2, 1]], [[0, 0], [9, 9], [5, 5]]),
    ([[0, 0]], [[3, 0], [2, 2]]),
    ([[0, 0]], [[2.5, 2.5], [3, 0]]),
    ([[0, 0]], [[0.5, 0.5], [0, 0.5]]),
    ([[5, 5], [0, 0]], [[0, 0], [5, 5]]),
    ([[0, 0, 5]], [[0, 0, 0], [1, 1, 4]]),
    ([[300, 10]], [[0, 0], [20, 10]]),
    ([[1, 1], [-6, 2], [8, 7.5], [2, -5], [0, 2]], [[7, 7], [0, 0], [-5, 3], [3, -6]]),
)
_THREE = np.array([[1, 2], [7, 4.5], [-2, 0.5]]), np.array([[0.0, 0], [5, 5]])
# Points, and their clusters.
_CLUSTERS = (
    ([[1, 2], [2, 5], [8, 7]], [0, 0, 1]),
    ([[8, 7], [1, 2], [9.5, 4], [2, 5]], [1, 0, 1, 0]),
    ([[0, -1], [1, -2], [6.5, -9], [8, 7]], [0, 0, 0, 1]),
    ([[1, 2, 3], [2, 5, 8], [8, 7, 1]], [0, 0, 1]),
    ([[1, 1], [9, 0], [5, 8], [2, 0], [6, 9], [8, 2]], [2, 0, 1, 2, 1, 0]),
)


def check_distance(student: Student) -> bool:
    if not student.place("sq_distance"):
        return False  # The later checks cover distances, wherever the student keeps them.
    for pair in _PAIRS:
        points = np.array(pair, dtype=float)
        given = (f"Point({written(points[0])}).sq_distance(Point({written(points[1])}))",)
        got = student.call("distance", "sq_distance", given, points=points)
        gaps = points[0] - points[1]
        if not close(got, gaps @ gaps):
            problem, hint = "The squared distance is wrong.", _distance_hint(got, gaps)
            shown = quoted(got), written(gaps @ gaps)
            raise student.wrong("distance", problem, hint, *shown, Sketch("given", points))
    return True


def _distance_hint(got: Any, gaps: Floats) -> str:
    squares = gaps**2
    if close(got, np.sqrt(squares.sum())):
        return "This is the distance itself, and k-means works with its square."
    if any(close(got, part) for part in (*squares, *squares.cumsum(), squares[1:].sum())):
        return "A dimension is left out. Every coordinate counts, however many there are."
    if any(close(got, total) for total in (abs(gaps).sum(), gaps.sum(), -gaps.sum())):
        return "The differences are added as they are. What does Pythagoras do with them first?"
    return "Work it out on paper, one coordinate at a time, and compare each step with yours."


def check_assignment(student: Student) -> None:
    for points, centers in _arrays():
        names, right = _numbering(student, len(centers)), nearest(points, centers)
        _, got = _assign(student, points, centers)
        expected = [names[label] for label in right]
        if got != expected:
            yours = np.array([names.index(name) if name in names else -2 for name in got])
            raise student.wrong(
                "assignment",
                "A point's cluster is not that of its nearest centre.",
                "Follow that point past each centre. What do you remember of the nearest so far, "
                "what does that start as, and where do you store the answer?",
                f"clusters {quoted(got)}",
                f"clusters {written(expected)}",
                Sketch("yours", points, yours, centers),
                Sketch("expected", points, right, centers),
            )


def check_changed(student: Student) -> None:
    names, (all_points, centers) = _numbering(student, 2), _THREE
    for size, moved in ((1, []), (1, [0]), (2, []), (2, [0]), (2, [1]), (2, [0, 1]), (3, [1])):
        points = all_points[:size]
        right = nearest(points, centers)
        before = np.where(np.isin(range(size), moved), 1 - right, right)
        result, _ = _assign(student, points, centers, [names[label] for label in before])
        got = _pair(student, result, points)[0]
        if bool(got) != bool(moved):
            problem = "No point changed its cluster, but the flag says that one did."
            hint = "Compare each point's final cluster with the one that it came in with."
            if moved:
                problem = "A point changed its cluster, but the flag says that none did."
                if size > 1:
                    hint = "One point is enough. Can a later point undo what an earlier one set?"
            raise student.wrong(
                "changed",
                problem,
                hint,
                f"changed = {quoted(got)}",
                f"changed = {bool(moved)}",
                Sketch("before", points, before, centers),
                Sketch("after", points, right, centers),
            )


def check_sum_of_squares(student: Student) -> None:
    for points, centers in _arrays():
        right, distances = nearest(points, centers), squared_distances(points, centers)
        names, own = _numbering(student, len(centers)), distances.min(axis=1)
        for before in ([], [names[label] for label in right]):
            got = _pair(student, _assign(student, points, centers, before)[0], points)[1]
            if not close(got, own.sum()):
                raise student.wrong(
                    "sum_of_squares",
                    "The sum of squares is wrong.",
                    _sum_hint(got, distances),
                    f"sum of squares {quoted(got)}",
                    f"sum of squares {written(own.sum())}",
                    Sketch("given", points, right, centers),
                )


def _sum_hint(got: Any, distances: Floats) -> str:
    own = distances.min(axis=1)
    if close(got, np.sqrt(own).sum()):
        return "This adds up distances, and not their squares."
    if close(got, own.mean()):
        return "This is the average, and not the sum."
    if close(got, own[-1]):
        return "Only the last point counts. When should the sum start from nothing?"
    if isinstance(got, int | float) and got > distances.sum() + 1 and got != own @ own:
        return "It is too large for these points. Does the sum start afresh at every call?"
    return "Every point counts once, moved or not, with the squared distance to its own centre."


def check_means(student: Student) -> None:
    for rows, clusters in _CLUSTERS:
        points, labels, k = np.array(rows, dtype=float), np.array(clusters), max(clusters) + 1
        names = _numbering(student, k)
        answer = _means(student, points, [names[label] for label in labels], k)
        got, expected = answer["result"], means(points, labels)
        refuse_moved_points(student, "means", points, answer["points"])
        if not same_rows(got, expected):
            raise student.wrong(
                "means",
                "A centre is not the mean of its cluster's points.",
                _means_hint(got, expected, np.bincount(labels)),
                f"centres {quoted(got)}",
                f"centres {written(expected)}",
                Sketch("yours", points, labels, numbers(got) if _shaped(got, expected) else None),
                Sketch("expected", points, labels, expected),
            )


def _shaped(got: Any, expected: Floats) -> bool:
    found = numbers(got)
    return found is not None and found.shape == expected.shape


def _means_hint(got: Any, expected: Floats, sizes: Ints) -> str:
    totals = expected * sizes[:, None]
    if not _shaped(got, expected):
        return "There should be one centre for each cluster, with as many coordinates as a point."
    if any(close(got, whole(expected)) for whole in (np.floor, np.round)):
        return "The fractions are lost. Is a division, or an array, for whole numbers only?"
    if close(got, totals):
        return "These are the sums of the points. One step is left to make them means."
    if any(close(got, totals / count) for count in (sizes.sum(), len(sizes))):
        return "What do you divide by? Each cluster has its own number of points."
    return "Does each cluster start its own sums and count afresh, and use all of its points?"


def refuse_moved_points(student: Student, check: str, points: Floats, after: Any) -> None:
    if not same_rows(after, points):
        raise student.wrong(
            check,
            "The data itself was changed.",
            "Does a centre share its coordinates with a data point, so that moving one moves both?",
            f"data afterwards {quoted(after)}",
            "the data as it was",
            Sketch("given", points),
        )


def _arrays() -> Iterator[tuple[Floats, Floats]]:
    for points, centers in _ASSIGNMENTS:
        yield np.array(points, dtype=float), np.array(centers, dtype=float)


def _assign(
    student: Student, points: Floats, centers: Floats, before: list[Any] | None = None
) -> tuple[Any, list[Any]]:
    """What find_clusters returns, and the clusters that it leaves."""
    given = ["find_clusters(data, centers)", f"data = {written(points)}"]
    given += [f"in clusters {written(before)}"] if before else []
    given += [f"centers = {written(centers)}"]
    arguments = {"points": points, "centers": centers, "before": before or []}
    answer = student.call("assign", "find_clusters", tuple(given), 1, **arguments)
    return answer["result"], answer["labels"]


def _means(student: Student, points: Floats, labels: list[Any], k: int) -> dict[str, Any]:
    function = "calculate_cluster_centers"
    given = f"{function}(data, {k})", f"data = {written(points)}", f"in clusters {written(labels)}"
    return student.call("means", function, given, points=points, labels=labels, k=k)


def _pair(student: Student, result: Any, points: Floats) -> list[Any]:
    if isinstance(result, list) and len(result) == 2 and not isinstance(result[1], bool):
        return result
    raise student.wrong(
        "result",
        "find_clusters does not return a flag and then a number.",
        "Its callers take two things from it, in this order.",
        quoted(result),
        "whether anything changed, and the sum of squares",
        Sketch("given", points),
    )


def _numbering(student: Student, k: int) -> list[Any]:
    """Each centre's cluster: 0, 1 and so on, unless the student's functions agree on others."""
    points = np.array([[10.0 * index, 10.0] for index in range(k)])
    with student.probing():
        _, names = _assign(student, points, points)
        if names != list(range(k)) and close(_means(student, points, names, k)["result"], points):
            return names
    return list(range(k))
