"""One row of a result's table run again, to be watched beside the result."""

from dataclasses import replace

from engine.analysis.agreement import cross_table, match_labels
from engine.analysis.report import Report
from engine.methods.base import Method, Step
from engine.progress import Progress


def replay(report: Report, method: Method, progress: Progress) -> list[Step]:
    """The steps of `method`, numbered so that its clusters look like the report's."""
    *steps, last = method.narrated_steps(report.data, progress)
    best, again = report.result, last.result
    assert again
    numbers = match_labels(cross_table(best.labels, again.labels, (best.clusters, again.clusters)))
    of_steps = numbers if again.renumbering is None else numbers[again.renumbering]
    result = replace(again, labels=numbers[again.labels], renumbering=of_steps)
    return [*steps, replace(last.renumbered(numbers), result=result)]
