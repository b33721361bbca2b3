"""One whole run of the student's k-means, in either form, read into one shape."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from engine.checker.cases import Case
from engine.checker.finding import Sketch, quoted, written
from engine.checker.pieces import refuse_moved_points
from engine.checker.reference import (
    TOLERANCE,
    close,
    means,
    nearest,
    numbers,
    same_rows,
    squared_distances,
)
from engine.checker.student import PLAIN, TEMPLATE, Student
from engine.data.arrays import Floats, Ints

USUAL_REPEATS = 10
_NAMES_FOR_REPEATS = ("n_repeats", "num_repeats", "restarts", "n_restarts", "n_init")


@dataclass(frozen=True, eq=False)
class Run:
    points: Floats
    labels: Ints
    centers: Floats
    """As returned; for a plain kmeans, the means of its clusters."""
    got: str
    full: bool
    """Whether k clusters came out. One that emptied is no mistake, and the run shows nothing."""
    stable: bool
    lowest: float = np.inf
    """The lowest sum of squares that find_clusters gave on the way."""
    overwritten: bool = False
    """Whether the centres that had that sum are, by now, the ones returned."""
    assignments: int = 0
    """How often it called find_clusters."""

    @property
    def sketch(self) -> Sketch:
        return Sketch("yours", self.points, self.labels, self.centers)


def repeats_parameter(student: Student) -> str | None:
    """The argument by which a plain kmeans can be asked for more repeats."""
    # With a large default, "repeats" may well count iterations.
    if 0 < student.defaults.get("repeats", 0) <= USUAL_REPEATS:
        return "repeats"
    return next((name for name in _NAMES_FOR_REPEATS if name in student.defaults), None)


def run(student: Student, case: Case, repeats: int | None = None) -> Run:
    effort = max(1, (repeats or 0) / USUAL_REPEATS)
    form = _run_plain if student.function == PLAIN else _run_template
    return form(student, *case, repeats, effort)


def _run_template(
    student: Student, points: Floats, k: int, repeats: int | None, effort: float
) -> Run:
    call = f"{TEMPLATE}(data, {k}{f', {repeats}' if repeats else ''})"
    given = call, f"data = {written(points)}"
    answer = student.call("template", TEMPLATE, given, effort, points=points, k=k, repeats=repeats)
    result = answer["result"]
    centers = _centers_in(result, k, points.shape[1])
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
    labels = nearest(points, centers)
    stable = _centred(points, centers)
    full = len(set(labels)) == k and (stable or not _excused(points, centers))
    got = f"centres {quoted(result[0])}"
    heard = {name: answer[name] for name in ("lowest", "overwritten", "assignments")}
    return Run(points, labels, centers, got, full, stable, **heard)


def _centers_in(result: Any, k: int, dimensions: int) -> Floats | None:
    """The centres, less any that stand for empty clusters by being None, empty or NaN."""
    if not (isinstance(result, list) and len(result) == 3 and isinstance(result[0], list)):
        return None
    found = numbers([row for row in result[0] if row not in (None, [], [None] * dimensions)])
    if found is None or found.shape[1:] != (dimensions,) or len(found) > k:
        return None
    found = found[(np.abs(found) < 1e100).all(axis=1)]
    return found if len(found) else None


def _centred(points: Floats, centers: Floats) -> bool:
    return close(centers, means(points, nearest(points, centers)))


def _excused(points: Floats, centers: Floats) -> bool:
    """Whether a tie, or a centre placed anew at the last moment, could explain the centres."""
    first, second = np.sqrt(np.sort(squared_distances(points, centers))[:, :2].T)
    fewer = (rows for size in range(1, len(centers)) for rows in combinations(centers, size))
    tied = bool((second - first < 2 * TOLERANCE).any())
    return tied or any(_centred(points, np.array(rows)) for rows in fewer)


def _run_plain(student: Student, points: Floats, k: int, repeats: int | None, effort: float) -> Run:
    name = repeats_parameter(student)
    options = {name: repeats} if name and repeats else {}
    call = f"{PLAIN}(points, {k}{f', {name}={repeats}' if options else ''})"
    given = call, f"points = {written(points)}"
    answer = student.call("plain", PLAIN, given, effort, points=points, k=k, options=options)
    names = _labels_in(answer["result"], len(points), k)
    if names is None:
        raise student.wrong(
            "result",
            "It does not return a label for each point.",
            "Is the function finished, and does it return each point's cluster, in their order?",
            quoted(answer["result"]),
            f"{len(points)} labels, with {k} different values",
            Sketch("given", points),
        )
    known = sorted(set(names), key=str)
    labels, got = np.array([known.index(name) for name in names]), f"labels {quoted(names)}"
    # If it shuffled the caller's points, the labels may be in either order.
    orders = (
        [points, np.array(answer["points"])] if same_rows(answer["points"], points) else [points]
    )
    points = next((order for order in orders if _settled(order, labels)), points)
    return Run(
        points, labels, means(points, labels), got, len(known) == k, _settled(points, labels)
    )


def _labels_in(result: Any, size: int, k: int) -> list[Any] | None:
    """The labels, whether alone or returned with other things."""
    if not isinstance(result, list):
        return None
    for part in (result, *result):
        if isinstance(part, list) and len(part) == size:
            flat = [item[0] if isinstance(item, list) and len(item) == 1 else item for item in part]
            if all(isinstance(item, int | float | str) for item in flat) and len(set(flat)) <= k:
                return flat
    return None


def _settled(points: Floats, labels: Ints) -> bool:
    distances = np.sqrt(squared_distances(points, means(points, labels)))
    own = distances[range(len(points)), labels]
    return bool((own - distances.min(axis=1) < 4 * TOLERANCE).all())
