"""Escaping a local optimum: try the centres elsewhere, and keep what lowers the sum of squares."""

from collections.abc import Callable, Generator, Iterator
from itertools import chain

from engine.data.arrays import Floats
from engine.methods.base import Step
from engine.methods.kmeans.jumps import Jumps
from engine.methods.kmeans.lloyd import lloyd
from engine.methods.kmeans.nudges import nudged_centers
from engine.methods.kmeans.partition import Partition

# Sums of squares closer than this share are the same optimum, apart from rounding.
SAME_OPTIMUM = 1e-9

# Up to this many rows and this much work, single points matter and trials are cheap.
_SMALL_ROWS = 2500
_SMALL_CELLS = 20_000_000
_TRIALS_ON_SMALL_DATA = 8
_TRIALS_ON_LARGE_DATA = 5
# A trial is given up when this many more iterations at its present pace would not pay.
_PATIENCE = 8
# Two centres in one large group can circle for hundreds of iterations. A run cut short with no
# more than this share of its points still changing is near enough to its end to be judged.
_CREEPING = 0.01
_MOST_ROUNDS = 50

_ONE_JUMPED = "A centre was wasted beside its neighbour, and jumped to split a wide cluster."


def refine(
    run: Partition, max_iter: int, advance: Callable[[float], None]
) -> Generator[Step, None, Partition]:
    """Yields the steps of the trials that paid, and returns where the last one ended."""
    for done in range(_MOST_ROUNDS):
        for tried, (centers, sentence) in enumerate(_proposals(run)):
            # Most refinements end within three rounds.
            advance(1 - 0.6 ** (done + tried / (tried + _TRIALS_ON_LARGE_DATA)))
            trial = run.with_centers(centers)
            jump = trial.step("relocate", sentence)
            steps = lloyd(trial, max_iter)
            if opening := _until_below(run.sum_of_squares * (1 - SAME_OPTIMUM), trial, steps):
                yield from chain([jump], opening, steps)
                run = trial
                break
        else:
            break
    return run


def _proposals(run: Partition) -> Iterator[tuple[Floats, str]]:
    """Centres to try, each with the sentence that explains it."""
    rows = run.points.rows
    if len(run.centers) == 1 or run.sum_of_squares == 0 or run.changes > _CREEPING * rows:
        return
    jumps = Jumps(run)
    if sure := jumps.sure():
        several = f"{len(sure):,} centres were wasted, and jumped to split wide clusters."
        yield jumps.centers_after(sure), several if len(sure) > 1 else _ONE_JUMPED
    if not run.settled:
        return
    small = rows <= _SMALL_ROWS and rows * run.centers.size <= _SMALL_CELLS
    if small and (centers := nudged_centers(run)) is not None:
        yield centers, "Centres shifted a little, so that points on a border can change sides."
    for jump in jumps.uncertain()[: _TRIALS_ON_SMALL_DATA if small else _TRIALS_ON_LARGE_DATA]:
        yield jumps.centers_after([jump]), _ONE_JUMPED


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
