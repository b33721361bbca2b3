"""For methods that find their answer first, and then retell it in the textbook's order."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from engine.data.dataset import Dataset
from engine.methods.base import Choices, Method, Step
from engine.methods.charts import Stage
from engine.progress import Progress


@dataclass(frozen=True)
class Retold(Method):
    """It needs only the distances between rows, and has a setting `metric` for them."""

    @classmethod
    def suited_to(cls, data: Dataset, chosen: Choices) -> Choices:
        return {"metric": data.metric, **chosen}

    def steps(self, data: Dataset, progress: Progress) -> Iterator[Step]:
        return self._steps(data, progress, narrated=False)

    def narrated_steps(self, data: Dataset, progress: Progress) -> Iterator[Step]:
        return self._steps(data, progress, narrated=True)

    @abstractmethod
    def _steps(self, data: Dataset, progress: Progress, narrated: bool) -> Iterator[Step]:
        """The same result either way; with more to see if `narrated`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class StagedStep(Step):
    """A step that also moves the method's chart on."""

    stage: Stage


def stage_of(step: Step) -> Stage | None:
    return step.stage if isinstance(step, StagedStep) else None
