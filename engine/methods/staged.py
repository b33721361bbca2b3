"""For methods that find their answer first, and then retell it in the textbook's order."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from engine.data.dataset import Dataset
from engine.methods.base import Choices, Method, Step
from engine.methods.charts import Chart, Stage
from engine.progress import Progress
from engine.settings import setting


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


def sample_setting() -> Any:
    about = (
        "Cluster a seeded sample of this many rows, and put every other row with the nearest of "
        "them. 0 clusters all rows."
    )
    return setting(int, 0, "Sample rows", about, minimum=0, in_form=False)


class Sampling(Retold):
    """It can work on a sample. Its `resolved` leaves `sample_rows` at 0 where all rows are used."""

    sample_rows: int
    """Each method declares it with `sample_setting`, after its own settings."""

    def brings(self, kind: type[Chart]) -> bool:
        return super().brings(kind) and not self.sample_rows

    def _steps(self, data: Dataset, progress: Progress, narrated: bool) -> Iterator[Step]:
        from engine.methods.sampled import steps_on_sample

        if (settings := self.resolved(data)).sample_rows:
            yield from steps_on_sample(settings, data, settings.sample_rows, progress)
        else:
            yield from settings._whole(data, progress, narrated)

    @abstractmethod
    def _whole(self, data: Dataset, progress: Progress, narrated: bool) -> Iterator[Step]:
        """The steps on all rows, of settings that are resolved."""


@dataclass(frozen=True, eq=False, kw_only=True)
class StagedStep(Step):
    """A step that also moves the method's chart on."""

    stage: Stage


def stage_of(step: Step) -> Stage | None:
    return step.stage if isinstance(step, StagedStep) else None
