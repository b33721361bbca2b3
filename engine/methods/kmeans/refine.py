"""Escaping a local optimum: try the centres elsewhere, and keep what lowers the sum of squares."""

from collections.abc import Callable, Generator, Iterator
from itertools import chain, islice

from engine.methods.base import Step
from engine.methods.kmeans.lloyd import lloyd
from engine.methods.kmeans.partition import Partition
from engine.methods.kmeans.proposals import jumps, nudge

# Sums of squares closer than this share are the same optimum, apart from rounding.
SAME_OPTIMUM = 1e-9

# Up to this many rows, single points matter and trials are cheap.
_SMALL_DATA = 2500
_TRIALS_ON_SMALL_DATA = 12
_TRIALS_ON_LARGE_DATA = 3
# A trial is given up when this many more iterations at its present pace would not pay.
_PATIENCE = 8
_MOST_ROUNDS = 50


def refine(
    run: Partition, max_iter: int, advance: Callable[[float], None]
) -> Generator[Step, None, Partition]:
    """Yields the steps of the trials that paid, and returns where the last one ended."""
    small = run.points.rows <= _SMALL_DATA
    trials = _TRIALS_ON_SMALL_DATA if small else _TRIALS_ON_LARGE_DATA
    for done in range(_MOST_ROUNDS):
        if not run.settled or len(run.centers) == 1 or run.sum_of_squares == 0:
            break
        proposals = chain(nudge(run) if small else (), islice(jumps(run), trials))
        for tried, proposal in enumerate(proposals):
            # Most refinements end within three rounds.
            advance(1 - 0.6 ** (done + tried / (trials + 1)))
            trial = run.with_centers(proposal.centers)
            jump = trial.step("relocate", proposal.sentence)
            steps = lloyd(trial, max_iter)
            if opening := _until_below(run.sum_of_squares * (1 - SAME_OPTIMUM), trial, steps):
                yield from chain([jump], opening, steps)
                run = trial
                break
        else:
            break
    return run


def _until_below(target: float, trial: Partition, steps: Iterator[Step]) -> list[Step]:
    """The steps that take a trial's sum of squares below `target`; none if it is given up."""
    taken, before = [], float("inf")
    for step in steps:
        taken.append(step)
        if step.kind == "move":
            now = trial.sum_of_squares
            if now < target:
                return taken
            if now - target > _PATIENCE * (before - now):
                break
            before = now
    return []
