"""Which step is showing."""

from collections.abc import Iterable

import numpy as np

from engine import Result, Step
from engine.data.arrays import Ints
from engine.methods.base import UNASSIGNED
from tui.plots.frame import Frame

SPEEDS = (0.25, 0.5, 1.0, 2.0, 4.0)
_REPLAY_SECONDS = 4.5
_LONGEST_PAUSE = 0.7
_SHORTEST_PAUSE = 0.15


class Playback:
    """Holds one array of labels, and rebuilds it from the steps' changes to go back."""

    def __init__(self, rows: int) -> None:
        self.steps: list[Step] = []
        self.index = -1
        self.playing = True
        self.result: Result | None = None
        self._labels = np.full(rows, UNASSIGNED, dtype=np.int32)
        self._restarts: dict[int, list[Step]] = {}

    def receive(self, steps: Iterable[Step]) -> None:
        """Take steps from the engine. A run not yet shown replays; one shown live is followed."""
        for step in steps:
            kept = (step.restart, step.best_restart)
            self._restarts = {restart: self._restarts.get(restart, []) for restart in kept}
            newest = self._restarts[step.restart]
            newest.append(step)
            self.result = step.result
        if self.result:
            watched_live = self.index >= 0
            self._show(_renumbered(newest[:-1], self.result.renumbering) + newest[-1:])
            self._restarts = {}
            self.seek(len(self.steps) - 1 if watched_live else 0)
            self.playing = not self.at_end
        elif self.playing:
            if newest is not self.steps:
                self._show(newest)
            self.seek(len(self.steps) - 1)

    def _show(self, steps: list[Step]) -> None:
        self.steps, self.index = steps, -1
        self._labels.fill(UNASSIGNED)

    def seek(self, index: int) -> None:
        index = max(0, min(index, len(self.steps) - 1))
        if index < self.index:
            self._show(self.steps)
        for step in self.steps[self.index + 1 : index + 1]:
            self._labels[step.changed] = step.joined
        self.index = index

    def pause_at(self, index: int) -> None:
        self.playing = False
        self.seek(index)

    def toggle(self) -> None:
        self.playing = not self.playing
        if self.playing and self.at_end:
            self.seek(0)

    def advance(self, speed: float) -> None:
        """Move on by as many steps as keep the replay on time."""
        self.seek(self.index + max(1, round(self.pause(speed) / self._pace(speed))))
        self.playing = not self.at_end

    def pause(self, speed: float) -> float:
        """Seconds until the next `advance`."""
        return max(self._pace(speed), _SHORTEST_PAUSE)

    def _pace(self, speed: float) -> float:
        return min(_REPLAY_SECONDS / len(self.steps), _LONGEST_PAUSE) / speed

    @property
    def at_end(self) -> bool:
        return self.result is not None and self.index == len(self.steps) - 1

    @property
    def frame(self) -> Frame:
        return Frame(self.steps[: self.index + 1], self._labels, self.result)


def _renumbered(steps: list[Step], numbers: Ints | None) -> list[Step]:
    return steps if numbers is None else [step.renumbered(numbers) for step in steps]
