"""The checks in their order, on one program."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from engine.checker import pieces, readiness, repeats, search, stability
from engine.checker.finding import CHECKS, FAULTS, Finding, Mistake, Uncheckable, Wrong, quoted
from engine.checker.student import TEMPLATE, Student
from engine.wording import listing

_ASSIGNING, _WHOLE = ("find_clusters",), (TEMPLATE,)
# Each raises Wrong, or passes; one that returns False had nothing to go on. Beside it are the
# functions that it needs if it is for the template alone.
_CHECKS: dict[str, tuple[Callable[[Student], bool | None], tuple[str, ...]]] = {
    "distance": (pieces.check_distance, ("Point",)),
    "assignment": (pieces.check_assignment, _ASSIGNING),
    "changed": (pieces.check_changed, _ASSIGNING),
    "sum_of_squares": (pieces.check_sum_of_squares, _ASSIGNING),
    "means": (pieces.check_means, ("calculate_cluster_centers",)),
    "result": (stability.check_result, ()),
    "own_work": (readiness.check_own_work, ()),
    "clusters": (stability.check_clusters, ()),
    "stable": (stability.check_stable, ()),
    "repeats": (repeats.check_repeats, ()),
    "final_clusters": (readiness.check_final_clusters, _WHOLE),
    "histories": (readiness.check_histories, _WHOLE),
    "empty_cluster": (readiness.check_empty_cluster, ()),
    "iris": (readiness.check_iris, ()),
}
_FORMS = {"list": "lists", "tuple": "tuples", "array": "a NumPy array"}
_FORMS |= {"matrix": "a NumPy matrix", "frame": "a DataFrame"}


def examine(student: Student, blank: Finding, function: str | None, every: bool) -> Finding:
    """Fill in `blank`. With `every`, go on after a mistake, for partial credit."""
    try:
        student.load()
        finding = _checked(student, blank, function)
        if every and finding.mistake:
            finding = _run_checks(student, finding, stop=False)
    except Wrong as wrong:
        finding = _described(student, replace(blank, mistakes=(wrong.mistake,)))
    except Uncheckable as refusal:
        finding = replace(blank, reason=str(refusal))
    return replace(finding, notes=(*_remarks(student), *finding.notes))


def _checked(student: Student, blank: Finding, function: str | None) -> Finding:
    """Up to the first mistake."""
    names = student.entries.keys()
    if names >= {"Point", TEMPLATE} and function in (None, TEMPLATE):
        return _best_attempt(student, blank)
    try:
        search.find_call(student, function)
    except Uncheckable:
        if function or not names >= {"Point", *_ASSIGNING}:
            raise
        student.way = None
        return _best_attempt(student, blank)
    finding = _run_checks(student, blank, stop=True)
    if finding.mistake and finding.mistake.check in ("clusters", "stable", "distance", "means"):
        search.refuse_other_points(student)
    return finding


def _best_attempt(student: Student, blank: Finding) -> Finding:
    """A template need work with only one form of points; else it is shown where it got furthest."""
    forms = student.plain_forms
    likely = "array" if "numpy" in student.files.source and "array" in forms else "list"
    attempts: dict[tuple[int, ...], tuple[str, Finding]] = {}
    for form in forms:
        student.form, student.answers, student.notes = form, 0, []
        finding = _run_checks(student, blank, stop=True)
        if finding.mistake is None:
            return finding
        kind = finding.mistake.check
        answered, is_likely = kind not in FAULTS, form == likely
        ended = not answered and kind != "error"
        merit = len(finding.passed), answered, 0 if answered else student.answers, ended, is_likely
        attempts.setdefault(merit, (form, finding))
        if ended or (answered and is_likely) or kind == "empty_cluster":
            break
    student.form, finding = attempts[max(attempts)]
    return finding


def _run_checks(student: Student, so_far: Finding, stop: bool) -> Finding:
    """The checks that `so_far` has not come to; if `stop`, up to the first mistake."""
    checks, mistakes, reason = dict(so_far.checks), list(so_far.mistakes), None
    for index, (key, (check, needs)) in enumerate(_CHECKS.items()):
        if mistakes and (stop or mistakes[-1].check in ("time", "memory", "empty_cluster")):
            break
        if key in checks or (needs and (student.way or not student.entries.keys() >= set(needs))):
            continue
        if not needs and student.function not in student.entries:
            reason = f"It does not define {TEMPLATE}, and no other k-means was found."
            break
        if index > list(_CHECKS).index("result") and checks.get("result") is False:
            break
        student.stage = f"checking: {CHECKS[key]}", index / len(_CHECKS)
        try:
            if check(student) is not False:
                checks[key] = True
        except Wrong as wrong:
            checks[key] = False
            if wrong.mistake.check in CHECKS:
                checks[wrong.mistake.check] = False
            if not any(_is_same(wrong.mistake, each) for each in mistakes):
                mistakes.append(wrong.mistake)
        except Uncheckable as refusal:
            reason = str(refusal)
            break
    reason, notes = None if mistakes else reason, tuple(student.notes)
    finding = replace(so_far, checks=checks, mistakes=tuple(mistakes), reason=reason, notes=notes)
    return _described(student, finding)


def _is_same(one: Mistake, other: Mistake) -> bool:
    return (one.problem, one.place) == (other.problem, other.place)


def _described(student: Student, finding: Finding) -> Finding:
    way = student.way
    if student.function not in student.entries:
        return finding
    form = _FORMS.get(student.form) or f"{quoted(student.form.rstrip('*'))} objects"
    called = f"{TEMPLATE}(data, k), with coordinates as {form}"
    if way:
        parts = [f"{way.text()}, with the points as {form}", way.labels, way.centers]
        parts += [f"each row also held a {way.spare_column}"] if way.spare_column else []
        called = "; ".join(str(part) for part in parts if part)
    return replace(finding, function=quoted(student.function), called=called)


def _remarks(student: Student) -> Iterator[str]:
    files = student.files
    if len(files.contents) > 1:
        yield f"It was given copies of {listing(map(quoted, files.contents))}."
    if files.notebook and files.notebook.broken:
        yield f"Not Python, and left out: code cell {listing(map(str, files.notebook.broken))}."
    if place := student.first_skipped:
        start = f"cell {place.cell}" if place.cell else f"line {place.line}"
        yield f"Script code from {start} on was left out of the check."
