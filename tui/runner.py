"""The explorer's work, from a recipe to a report. Plain Python, run in a worker thread."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import engine
from engine import Step
from engine.analysis.agreement import cross_table, match_labels
from engine.progress import Progress
from engine.recipe import Recipe
from tui.plots.axes import load_plotext
from tui.plots.plot import Scene
from tui.state import Shown

# A run that ends sooner is replayed from its start; a longer one is shown as it goes.
_LIVE_AFTER_SECONDS = 0.7
_FRAME_SECONDS = 0.1


@dataclass(frozen=True)
class Steps:
    """Steps to play. `begins` is set on the first batch of a run."""

    steps: list[Step]
    begins: Shown | None = None
    replay: str = ""
    """Names the restart, when one is replayed beside the result."""


Update = Steps | Shown


def run(recipe: Recipe, before: Shown | None, progress: Progress) -> Iterator[Update]:
    """Steps as they come, then the scored result. What `before` has in common is reused."""
    scene = _scene(recipe, before, progress)
    plan = recipe.plan(scene.data)
    shown = Shown(recipe, scene, plan.method.resolved(scene.data), plan.notes)
    load_plotext()
    for index, batch in enumerate(_batches(engine.stream(scene.data, plan.method, progress))):
        yield Steps(batch, None if index else shown)
    assert batch[-1].result
    yield replace(shown, report=engine.evaluate(scene.data, batch[-1].result, progress))


def replay(shown: Shown, restart: int, progress: Progress) -> Iterator[Update]:
    """One restart again, numbered so that its clusters look like the result's."""
    assert shown.report
    best = shown.report.result
    *steps, last = engine.stream(shown.data, best.restarts[restart].method, progress)
    assert last.result
    shape = (best.clusters, best.clusters)
    numbers = match_labels(cross_table(best.labels, last.result.labels, shape))
    result = replace(last.result, labels=numbers[last.result.labels], renumbering=numbers)
    last = replace(last.renumbered(numbers), result=result)
    yield Steps([*steps, last], shown, f"restart {restart + 1}")


def _scene(recipe: Recipe, before: Shown | None, progress: Progress) -> Scene:
    table = None
    if before and before.data.source:
        old = before.recipe
        if (old.source, old.table_options) == (recipe.source, recipe.table_options):
            if (old.column_options, old.metric) == (recipe.column_options, recipe.metric):
                return before.scene
            table = before.data.source.table
    if table is None:
        table = recipe.read(progress)
    progress("preparing", 0)
    return Scene.of(recipe.prepare(table))


def _batches(steps: Iterator[Step]) -> Iterator[list[Step]]:
    due, batch = time.monotonic() + _LIVE_AFTER_SECONDS, []
    for step in steps:
        batch.append(step)
        if step.result or time.monotonic() >= due:
            yield batch
            due, batch = time.monotonic() + _FRAME_SECONDS, []
