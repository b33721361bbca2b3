"""The explorer's work, from a recipe to a report. Plain Python, run in a worker thread."""

import time
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from functools import partial

import engine
from engine import KMeans, Result, Step
from engine.analysis.agreement import cross_table, match_labels
from engine.methods.kmeans import SAME_OPTIMUM
from engine.progress import Progress
from engine.recipe import Plan, Recipe
from engine.wording import number
from tui.explorer.state import Shown
from tui.plots.axes import load_plotext
from tui.plots.plot import Scene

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
    load_plotext()
    plan = recipe.plan(scene.data, progress, wait=False)
    shown = yield from _run_plan(recipe, scene, plan, progress)
    if plan.provisional:
        settled = recipe.plan(scene.data, progress)
        if settled.method == plan.method:
            yield replace(shown, reasons=settled.notes)
        else:
            yield from _run_plan(recipe, scene, settled, progress)


def _run_plan(
    recipe: Recipe, scene: Scene, plan: Plan, progress: Progress
) -> Generator[Update, None, Shown]:
    data, method = scene.data, plan.method
    steps, best = engine.stream(data, method, progress), None
    if isinstance(method, KMeans) and method.starts_given:
        best = engine.cluster(data, KMeans(method.k), progress)
        steps = map(partial(_against, best), steps)
    batches = _batches(steps)
    batch = next(batches)  # Before `resolved`: this can be cancelled while it chooses an eps.
    shown = Shown(recipe, scene, method.resolved(data), plan.notes, best_known=best)
    yield Steps(batch, shown)
    for batch in batches:
        yield Steps(batch)
    assert batch[-1].result
    shown = replace(shown, report=engine.evaluate(data, batch[-1].result, progress))
    yield shown
    return shown


def _against(best: Result, step: Step) -> Step:
    """The last step of a start by hand says how it compares with the best known."""
    total, lowest = step.sum_of_squares, best.sum_of_squares
    if not (step.result and step.result.converged) or total is None or lowest is None:
        return step
    if total > lowest * (1 + SAME_OPTIMUM):
        sentence = (
            f"Stuck in a local optimum: {number(total, 6)}, where {number(lowest, 6)} is possible."
        )
    else:
        sentence = f"Done: your start reached the best known sum of squares, {number(total, 6)}."
    return replace(step, sentence=sentence)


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
        if old.reads_same_table(recipe):
            if (old.column_options, old.metric) == (recipe.column_options, recipe.metric):
                return before.scene
            table = before.data.source.table
    if table is None:
        table = recipe.read(progress)
    return Scene.of(recipe.prepare(table, progress))


def _batches(steps: Iterator[Step]) -> Iterator[list[Step]]:
    due, batch = time.monotonic() + _LIVE_AFTER_SECONDS, []
    for step in steps:
        batch.append(step)
        if step.result or time.monotonic() >= due:
            yield batch
            due, batch = time.monotonic() + _FRAME_SECONDS, []
