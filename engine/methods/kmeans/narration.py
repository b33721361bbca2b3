"""What k-means shows to someone who watches or asks. No result needs it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.data.arrays import Floats
from engine.methods.base import Step
from engine.methods.kmeans.refine import SAME_OPTIMUM
from engine.methods.overlays import Overlay, Points, Regions, Rows, Segments
from engine.methods.reasons import Reason
from engine.wording import number


def regions(centers: Floats) -> Regions:
    return Regions("border", centers, labels=np.arange(len(centers)))


def with_regions(steps: Iterator[Step]) -> Iterator[Step]:
    """Each step with its centres' regions, and the points that it moved to another cluster."""
    before = ""
    for step in steps:
        shown: list[Overlay] = []
        if step.centers is not None and not step.result:
            shown.append(regions(step.centers))
        if len(step.changed) and before != "start":
            shown.append(Rows("changed sides", step.changed))
        before = step.kind
        yield replace(step, overlays=(*shown, *step.overlays))


def beside_best(steps: Iterator[Step], search: Iterator[Step]) -> Iterator[Step]:
    """The steps from one start, judged against where a thorough `search` ends."""
    (best,) = deque(search, maxlen=1)
    assert best.centers is not None and best.objective is not None
    best_known = Points("best known", best.centers)
    for step in steps:
        sentence = step.sentence
        if step.result and step.result.converged and step.objective is not None:
            sentence = _against_best(step.objective, best.objective)
        yield replace(step, sentence=sentence, overlays=(*step.overlays, best_known))


def _against_best(total: float, lowest: float) -> str:
    if total > lowest * (1 + SAME_OPTIMUM):
        return (
            f"Stuck in a local optimum: {number(total, 6)}, where {number(lowest, 6)} is possible."
        )
    return f"Done: this start reached the best known sum of squares, {number(total, 6)}."


def nearest_centers(point: Floats, centers: Floats, own: int) -> Reason:
    distances = np.hypot.reduce(centers - point, axis=1, initial=0)
    ranked = [own, *(int(each) for each in distances.argsort(kind="stable") if each != own)][:2]
    lines = Segments(
        "two nearest", np.tile(point, (len(ranked), 1)), centers[ranked], labels=np.array(ranked)
    )
    near, far = distances[own], distances[ranked[-1]]
    if len(ranked) == 1:
        return Reason(f"Centre {own} is the only one, {number(near, 3)} away.", None, (lines,))
    # Enough digits to tell the two apart.
    digits = next((n for n in range(3, 10) if number(near, n) != number(far, n)), None)
    second = ranked[1]
    if digits is None:
        sentence = f"Centres {own} and {second} tie: both are {number(near, 3)} away."
    elif near < far:
        sentence = (
            f"Centre {own} is the nearest, {number(near, digits)} away. "
            f"Centre {second} comes second, at {number(far, digits)}."
        )
    else:
        sentence = (
            f"Centre {own} is {number(near, digits)} away, and centre {second} only "
            f"{number(far, digits)}: the run stopped before this point could change sides."
        )
    return Reason(sentence, second, (lines,))
