"""How far k-means has come, although nobody knows how many iterations a run will take."""

import math
from collections.abc import Iterator

from engine.methods.base import Step
from engine.progress import Progress

# Placing the centres takes from a tenth to a half of a restart's time.
_STARTING = 0.25


class Meter:
    """The work is in `parts`: each restart, then the refinement. The fraction never falls."""

    def __init__(self, progress: Progress, parts: int, rows: int) -> None:
        self._progress, self._parts, self._rows = progress, parts, rows
        self._task, self._part, self._share = "", 0, 0.0

    def tick(self) -> None:
        self._progress(self._task, (self._part + self._share) / self._parts)

    def begin(self, task: str, part: int) -> None:
        self._task, self._part, self._share = task, part, 0.0
        self.tick()

    def advance(self, share: float) -> None:
        """Say how much of the present part is done."""
        self._share = max(self._share, share)
        self.tick()

    def starting(self, share: float) -> None:
        """Say how much of the placing of the centres is done."""
        self.advance(_STARTING * share)

    def following(self, steps: Iterator[Step]) -> Iterator[Step]:
        """The points that change dwindle about geometrically, so their logarithm keeps time."""
        for step in steps:
            if step.kind == "assign":
                left = math.log1p(len(step.changed)) / math.log1p(self._rows)
                self.advance(1 - (1 - _STARTING) * left)
            yield step
