"""How each start ended, so that the local optima can be compared."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.data.dataset import Dataset
from engine.methods.base import Method, Result, ResultTable
from engine.methods.kmeans.narration import nearest_centers
from engine.methods.kmeans.refine import SAME_OPTIMUM
from engine.methods.reasons import Reason
from engine.wording import number

if TYPE_CHECKING:
    from engine.methods.rules import Rule


@dataclass(frozen=True, eq=False)
class Restart:
    method: Method
    """Settings that run this restart alone, for a replay."""
    sum_of_squares: float
    iterations: int
    converged: bool


@dataclass(frozen=True, eq=False, kw_only=True)
class KMeansResult(Result):
    ended: tuple[Restart, ...]

    @property
    def restarts(self) -> tuple[Restart, ...]:
        return self.ended

    def rule(self, data: Dataset) -> "Rule":
        from engine.methods.rules import Nearest

        return Nearest.center(data, self.centers, self.metric)

    def explain(self, data: Dataset, row: int) -> Reason:
        return nearest_centers(data.values[row], self.centers, int(self.labels[row]))


def restarts_table(restarts: tuple[Restart, ...], best: float) -> ResultTable:
    """`best` is the result's sum of squares, which refining may have brought below them all."""
    lowest = min(restart.sum_of_squares for restart in restarts)

    def ending(restart: Restart) -> str:
        total = restart.sum_of_squares
        if not restart.converged:
            return "stopped before it settled"
        if total <= best * (1 + SAME_OPTIMUM):
            return "the best found"
        worse = f", {number(100 * (total / best - 1), 3)} % worse" if best else ""
        return f"a local optimum{worse}{'; then refined' if total == lowest else ''}"

    rows = [
        (str(place), number(each.sum_of_squares, 6), str(each.iterations), ending(each))
        for place, each in enumerate(restarts, 1)
    ]
    headers = ("restart", "sum of squares", "moves", "ended in")
    return ResultTable("Restarts", headers, rows, (0, 3), [each.method for each in restarts])
