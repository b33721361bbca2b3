"""One whole run of the student's k-means, in any form, read into one shape."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any

import numpy as np

from engine.checker.answers import Reading, centers_in, is_label, labels_in
from engine.checker.calling import USUAL_REPEATS, Call
from engine.checker.cases import Case
from engine.checker.finding import Sketch, Uncheckable, quoted, written
from engine.checker.pieces import refuse_moved_points
from engine.checker.reference import TOLERANCE, close, means, nearest, same_rows, squared_distances
from engine.checker.student import TEMPLATE, Student
from engine.data.arrays import Floats, Ints

_MOST_POINTS_SHOWN = 50


@dataclass(frozen=True, eq=False)
class Run:
    points: Floats
    labels: Ints
    centers: Floats
    """As returned if `has_centers`; else the means of its clusters."""
    got: str
    full: bool
    """Whether k clusters came out. One that emptied is no mistake, and the run shows nothing."""
    stable: bool
    has_centers: bool = True
    settled: bool = True
    """False if the labels that it gave put a point with a mean that is not the nearest."""
    answer: dict[str, Any] = field(default_factory=dict)
    """All that the child told."""

    @property
    def sketch(self) -> Sketch:
        return Sketch("yours", self.points, self.labels, self.centers)


def fitting(student: Student, cases: Iterable[Case]) -> Iterator[Case]:
    """Those that have no more coordinates than the program takes."""
    width = student.way and student.way.width
    return (case for case in cases if not width or case[0].shape[1] <= width)


def run(student: Student, case: Case, repeats: int | None = None, effort: float = 1) -> Run:
    effort *= max(1, (repeats or 0) / USUAL_REPEATS)
    way, (points, k) = student.way, case
    if not way:
        return _run_template(student, case, repeats, effort)
    answer = ask(student, way, case, repeats, effort)
    labels = way.labels and labels_in(way.labels.kind, way.labels.part(answer, points), case)
    if labels and not all(map(is_label, labels)):
        raise student.wrong(
            "result",
            "A point is left without a cluster: NaN and None are no labels.",
            "Is every point assigned, and can a mean of no points have crept in?",
            f"labels {quoted(labels)}",
            f"{len(points)} labels, with {k} different values",
            Sketch("given", points),
        )
    found = read_run(way, answer, case)
    if found is None:
        returned = quoted(answer.get("result"))
        raise Uncheckable(f"For {len(points)} points it gave no clusters. It returned {returned}.")
    return found


def ask(
    student: Student,
    way: Call,
    case: Case,
    repeats: int | None,
    effort: float,
    traced: bool = False,
) -> dict[str, Any]:
    request = way.request(case, repeats)
    given = [way.text(request["values"]), f"points = {_shown(case[0])}"]
    given += [f"centers = {written(case[0][: case[1]])}"] if way.takes_start else []
    return student.call("program", way.name, tuple(given), effort, traced=traced, **request)


def read_run(
    way: Call, answer: dict[str, Any], case: Case, space: Floats | None = None
) -> Run | None:
    """`space` stands for the points, where the program may have rescaled them."""
    points, k = case
    names = way.labels and labels_in(way.labels.kind, way.labels.part(answer, points), case)
    centers = None
    if way.centers:
        part = way.centers.part(answer, points)
        centers = centers_in(way.centers.kind, part, case, way.width or points.shape[1])
    if not (way.labels and names and all(map(is_label, names))):
        points = points if space is None else space
        return None if centers is None else _from_centers(points, k, centers)
    labels = np.unique([repr(name) for name in names], return_inverse=True)[1]
    got = f"{way.labels.kind} {quoted(_as_given(way.labels, answer, points))}"
    # If it shuffled the points, the labels may be in that order.
    returned = answer.get("result")
    tables = (answer.get("points"), *(returned[:4] if isinstance(returned, list) else ()))
    shuffled = [np.array(table, dtype=float) for table in tables if same_rows(table, points)]
    orders = [points, *shuffled] if space is None else [space]
    points = next((order for order in orders if _settled(order, labels)), orders[0])
    own, settled = means(points, labels), _settled(points, labels)
    if centers is None:
        return Run(points, labels, own, got, len(own) == k, settled, False, settled)
    stable = settled and same_rows(centers, own)
    got = f"{got}, centres {quoted(centers)}"
    return Run(points, labels, centers, got, len(own) == len(centers) == k, stable, True, settled)


def _as_given(reading: Reading, answer: dict[str, Any], points: Floats) -> Any:
    """The student's own mapping or table, rather than the column that was read from it."""
    path = reading.path
    while len(path) > 1 and str(path[-1]).startswith(("(", "[:]")):
        path = path[:-1]
    return replace(reading, path=path).part(answer, points)


def _shown(points: Floats) -> str:
    if len(points) <= _MOST_POINTS_SHOWN:
        return written(points)
    return f"{written([*points[:3], '...'])}, {len(points)} in all"


def _run_template(student: Student, case: Case, repeats: int | None, effort: float) -> Run:
    points, k = case
    given = f"{TEMPLATE}(data, {k}{f', {repeats}' if repeats else ''})", f"data = {_shown(points)}"
    answer = student.call("template", TEMPLATE, given, effort, points=points, k=k, repeats=repeats)
    result = answer["result"]
    is_triple = isinstance(result, list) and len(result) == 3
    centers = centers_in("centres", result[0], case, points.shape[1]) if is_triple else None
    if centers is None:
        raise student.wrong(
            "result",
            "It does not return the centres and the two histories.",
            "Is the function finished, and does every way through it return all three, "
            "the centres first?",
            quoted(result),
            f"a list of {k} centres, a history of points and a history of centres",
            Sketch("given", points),
        )
    refuse_moved_points(student, "result", points, answer["points"])
    return replace(_from_centers(points, k, centers), answer=answer)


def _from_centers(points: Floats, k: int, centers: Floats) -> Run:
    if not len(centers):
        return Run(points, np.zeros(len(points), int), centers, "centres of NaN", False, False)
    labels, stable = nearest(points, centers), _centred(points, centers)
    full = len(set(labels)) == k and (stable or not _excused(points, centers))
    return Run(points, labels, centers, f"centres {quoted(centers)}", full, stable)


def _centred(points: Floats, centers: Floats) -> bool:
    return close(centers, means(points, nearest(points, centers)))


def _excused(points: Floats, centers: Floats) -> bool:
    """Whether a tie, or a centre placed anew at the last moment, could explain the centres."""
    first, second = np.sqrt(np.sort(squared_distances(points, centers))[:, :2].T)
    fewer = (rows for size in range(1, len(centers)) for rows in combinations(centers, size))
    tied = bool((second - first < 2 * TOLERANCE).any())
    return tied or any(_centred(points, np.array(rows)) for rows in fewer)


def _settled(points: Floats, labels: Ints) -> bool:
    distances = np.sqrt(squared_distances(points, means(points, labels)))
    own = distances[range(len(points)), labels]
    return bool((own - distances.min(axis=1) < 4 * TOLERANCE).all())
