"""The steps that led to a result, found by running its method again."""

from engine import Dataset, Result, Step
from engine.progress import Progress


def steps_to_result(data: Dataset, result: Result, progress: Progress) -> list[Step]:
    """Those of the start that won, with the clusters numbered as they are in the end."""
    runs: dict[int, list[Step]] = {}
    for step in result.method.narrated_steps(data, progress):
        runs = {kept: runs.get(kept, []) for kept in (step.restart, step.best_restart)}
        runs[step.restart].append(step)
    *steps, last = runs[step.restart]
    assert last.result
    numbers = last.result.renumbering
    return [*(each if numbers is None else each.renumbered(numbers) for each in steps), last]
